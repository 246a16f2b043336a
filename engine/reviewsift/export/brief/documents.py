"""Renders the pages of a brief as PDF or HTML."""

import json
from dataclasses import asdict

from reviewsift.export.brief.charts import get_template_environment, render_svg
from reviewsift.export.brief.page import COLORS, Page
from reviewsift.settings import get_resource_path


def render_pdf(pages: list[Page]) -> bytes:
    """The pages reach Typst as JSON strings, which it never evaluates as markup."""
    import typst

    data = [asdict(page) | {"images": [render_svg(chart) for chart in page.charts]} for page in pages]
    inputs = {"pages": json.dumps(data), "colors": json.dumps(COLORS)}
    return typst.compile(get_resource_path("assets/report/brief.typ"), sys_inputs=inputs, format="pdf")


def render_html(pages: list[Page]) -> bytes:
    template = get_template_environment().get_template("brief.html")
    return template.render(pages=pages, colors=COLORS, render_svg=render_svg).encode()
