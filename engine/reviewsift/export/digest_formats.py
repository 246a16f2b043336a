"""Renders a digest as plain text, Markdown or JSON."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from reviewsift.core.validation import parse_choice
from reviewsift.export.destination import write_report_file
from reviewsift.export.digest import Digest
from reviewsift.export.html import format_count
from reviewsift.export.markdown import escape_markdown

MAX_QUIET_PRODUCTS = 20  # listed without a finding; JSON lists all


class _Style(NamedTuple):
    """`escape` is applied to every value, and the other fields are format strings."""

    escape: Callable[[str], str]
    title: str
    product: str
    finding: str
    quote: str


_TEXT = _Style(lambda text: " ".join(text.split()), "What changed: {}", "\n{}\n  {}", "  {}: {}", '    "{}"')
_MARKDOWN = _Style(escape_markdown, "# What changed: {}\n", "\n## {}\n\n{}\n", "- **{}:** {}", "  > {}")


def render_text(digest: Digest) -> str:
    return _render_outline(digest, _TEXT)


def render_markdown(digest: Digest) -> str:
    return _render_outline(digest, _MARKDOWN) + "\n"


def render_json(digest: Digest) -> str:
    document = {name: getattr(digest, name) for name in ("source", "since", "baseline", "headline", "notes")}
    document["changes"] = [row for product in digest.products for row in product.rows]
    return json.dumps(document, ensure_ascii=False, indent=2, default=str) + "\n"


DIGEST_RENDERERS: dict[str, Callable[[Digest], str]] = {".md": render_markdown, ".json": render_json}


def get_digest_renderer(path: Path) -> Callable[[Digest], str]:
    return DIGEST_RENDERERS[parse_choice("digest file extension", path.suffix, DIGEST_RENDERERS)]


def write_digest(digest: Digest, path: Path) -> None:
    write_report_file(path, get_digest_renderer(path)(digest).encode(), digest.source)


def _render_outline(digest: Digest, style: _Style) -> str:
    def format_line(template: str, *values: str) -> str:
        return template.format(*map(style.escape, values))

    lines = [format_line(style.title, digest.headline), *map(style.escape, [digest.baseline, *digest.notes])]
    # The products with findings come first.
    listed_count = sum(bool(product.findings) for product in digest.products) + MAX_QUIET_PRODUCTS
    for product in digest.products[:listed_count]:
        lines.append(format_line(style.product, product.product, product.summary))
        for finding in product.findings:
            lines.append(format_line(style.finding, finding.label, finding.text))
            if finding.quote:
                lines.append(format_line(style.quote, finding.quote))
    if omitted := digest.products[listed_count:]:
        lines.append(f"\nNothing was found for {format_count(len(omitted), 'more product')}.")
    return "\n".join(lines)
