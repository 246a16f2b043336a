"""The tables of `reviewsift report`. This module imports no library, so the command line can list them."""

from collections.abc import Callable
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import polars as pl

    from reviewsift.analysis import Analysis


def _select_public_mentions(analysis: Analysis) -> pl.DataFrame:
    from reviewsift.core.schemas import PUBLIC_MENTION_COLUMNS

    return analysis.mentions.select(PUBLIC_MENTION_COLUMNS)


TABLES: dict[str, Callable[[Analysis], pl.DataFrame]] = {
    "products": lambda analysis: analysis.overview,
    "incidents": lambda analysis: analysis.incidents(),
    "problems": lambda analysis: analysis.problems(),
    "returns": lambda analysis: analysis.returns(),
    "wishes": lambda analysis: analysis.wishes(),
    "rivals": lambda analysis: analysis.rivals(),
    "pros_cons": lambda analysis: analysis.pros_cons(),
    "complaints": lambda analysis: analysis.complaints(),
    "rating_impact": lambda analysis: analysis.rating_impact(),
    "alerts": lambda analysis: analysis.alerts,
    "changes": lambda analysis: analysis.changes(),
    "trends": lambda analysis: analysis.trends(),
    "comparison": lambda analysis: analysis.compare(),
    "mentions": _select_public_mentions,
    "sentences": lambda analysis: analysis.sentences,
    "reviews": lambda analysis: analysis.reviews,
    "skipped": lambda analysis: analysis.skipped,
}
# These are empty for an analysis without clause labels.
CLAUSE_LABEL_TABLES = ("incidents", "problems", "returns", "wishes", "rivals")


def get_table_title(name: str) -> str:
    return "Pros and cons" if name == "pros_cons" else name.replace("_", " ").capitalize()
