"""The reviews behind a count, with their mentions highlighted."""

import polars as pl

from reviewsift.insights.counting import IS_COUNTED
from reviewsift.insights.flags import sort_newest_first
from reviewsift.insights.quotes import sort_by_quote_rank
from reviewsift.text.highlights import SPAN_COLUMNS, highlight_cells, highlight_sentences
from reviewsift.text.search import find_hit_spans


def list_evidence(
    mentions: pl.DataFrame,
    reviews: pl.DataFrame,
    predicate: pl.Expr,
    offset: int,
    limit: int | None,
    key: list[str],
    is_newest_first: bool = False,
) -> pl.DataFrame:
    """Return one row per `key` of the mentions that match `predicate`, the best quote or the newest first."""
    matching = sort_by_quote_rank(mentions, predicate)
    page = matching.select("row", "sentiment", "quote").unique(key, keep="first", maintain_order=True)
    if is_newest_first:
        page = sort_newest_first(page.join(reviews.select("row", "date"), on="row")).drop("date")
    page = page.slice(offset, limit)
    spans = matching.join(page, on=key, how="semi").group_by(key).agg(mentions=pl.struct(SPAN_COLUMNS))
    page = page.join(spans, on=key, maintain_order="left")
    return highlight_sentences(page.join(reviews, on="row", maintain_order="left"))


def highlight_reviews(mentions: pl.DataFrame, reviews: pl.DataFrame, query: str) -> pl.DataFrame:
    """Split each text cell of `reviews` into pieces, with the counted mentions and the hits of `query` marked."""
    counted = mentions.filter(pl.col("row").is_in(reviews["row"].implode()), IS_COUNTED)
    spans = counted.group_by("row").agg(mentions=pl.struct(SPAN_COLUMNS))
    hits = find_hit_spans(reviews, query).group_by("row").agg(hits=pl.struct("field", "start", "end"))
    for table in (spans, hits):
        reviews = reviews.join(table, on="row", how="left", maintain_order="left")
    return highlight_cells(reviews)
