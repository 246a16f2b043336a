"""The digest on the dashboard: its summary on the overview, and the dialog of a product's new or earlier reviews."""

from datetime import date

import polars as pl
import streamlit as st

from reviewsift.errors import UserError
from reviewsift.export.digest import Digest, build_digest
from reviewsift.export.html import format_count
from reviewsift_app import url
from reviewsift_app.components import markup
from reviewsift_app.components.corrections import Corrector, prepare_dialog
from reviewsift_app.components.pagination import paginate
from reviewsift_app.components.text import escape_markdown, show_section
from reviewsift_app.state import AnalysisSession

MAX_HIGHLIGHTS = 5
PAGE_SIZE = 10
_DIALOG_PARAMS = ("reviews_of", "in_new", "in_page")


def get_digest(session: AnalysisSession, since: date | None = None) -> Digest:
    return _build_digest(session, (session.job.directory, session.version, repr(session.filters)), since)


def create_digest_corrector(session: AnalysisSession, since: date | None) -> Corrector:
    """A digest quotes only new reviews."""
    analysis = session.filter_reviews()
    return Corrector(
        session, analysis, pl.col("row").is_in(analysis.where_new(True, since=since).reviews["row"].implode())
    )


def show_changes_summary(session: AnalysisSession) -> None:
    """Show the most urgent changes of the last addition, if there is one."""
    if session.unfiltered.summary.additions:
        digest = get_digest(session)
        show_section("What changed", f"{digest.baseline} {digest.headline}")
        markup.show_template(
            "change_highlights",
            findings=digest.list_highlights(MAX_HIGHLIGHTS),
            **create_digest_corrector(session, None).template_arguments,
        )
        show_product_reviews(session, None)


def show_product_reviews(session: AnalysisSession, since: date | None) -> None:
    """Open the dialog if the URL has `reviews_of`, which names a product."""
    if (product := st.query_params.get("reviews_of")) is not None:
        title = escape_markdown(product) or "Reviews"
        st.dialog(title, width="medium", on_dismiss=_close_dialog)(_show_dialog)(session, product, since)


@st.cache_resource(max_entries=6, show_spinner=False)
def _build_digest(_session: AnalysisSession, session_key: tuple[object, ...], since: date | None) -> Digest:
    return build_digest(_session.filter_reviews(), since)


def _close_dialog() -> None:
    url.update_params(dict.fromkeys(_DIALOG_PARAMS))


def _show_dialog(session: AnalysisSession, product: str, since: date | None) -> None:
    session = prepare_dialog(session)
    is_new = st.query_params.get("in_new") != "no"
    try:
        analysis = session.filter_reviews(product=product).where_new(is_new, since=since)
    except UserError as error:  # an old link can name a product whose addition was undone
        st.error(escape_markdown(str(error)))
        return
    reviews = analysis.find_reviews()
    page = paginate(reviews.height, PAGE_SIZE, "in_page")
    page.show_template(
        "reviews",
        count=format_count(reviews.height, "new review" if is_new else "earlier review"),
        has_query=False,
        reviews=analysis.highlighted(page.select_rows(reviews)).to_dicts(),
        with_product=False,
        **Corrector(session, analysis).template_arguments,
    )
