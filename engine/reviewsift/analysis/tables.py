"""The stored tables of an analysis, and its filtered, grouped and pooled copies."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import date
from functools import cached_property
from typing import Any, Self

import polars as pl

from reviewsift.core.labels import FLAGS
from reviewsift.core.schemas import IS_IMPLICIT
from reviewsift.core.summary import Summary
from reviewsift.core.types import ALL_REVIEWS, COUNT_BY
from reviewsift.core.validation import parse_boolean, parse_choice, parse_text
from reviewsift.insights import (
    changes,
    counting,
    overview,
    selection,
)


@dataclass(frozen=True, repr=False, eq=False)
class AnalysisTables:
    summary: Summary
    reviews: pl.DataFrame
    replaced_reviews: pl.DataFrame
    undo_state: pl.DataFrame
    skipped: pl.DataFrame
    segments: pl.DataFrame
    sentences: pl.DataFrame
    mentions: pl.DataFrame
    topic_terms: pl.DataFrame
    topic_phrases: pl.DataFrame
    topic_merges: pl.DataFrame
    topic_cuts: pl.DataFrame
    problem_clusters: pl.DataFrame
    # Of a filtered copy: its source, whose names remain valid arguments.
    _unfiltered: Self | None = field(default=None, kw_only=True)
    # Of a pooled copy: each `row` with its real product as `stratum`, by which the tests are adjusted.
    _strata: pl.DataFrame | None = field(default=None, kw_only=True)

    def __repr__(self) -> str:
        return (
            f"<Analysis of {self.summary.source}: {self.reviews.height:,} reviews, {self.mentions.height:,} mentions>"
        )

    def where(self, **conditions: Any) -> Self:
        """Filter a copy by product, category, stars, since, until, verified, free_product, language or text."""
        if not (parsed := selection.parse_conditions(conditions, self._list_names)):
            return self
        last_date = self.summary.last_date and min(self.summary.last_date, str(parsed.get("until", date.max)))
        return self._keep_reviews(selection.filter_reviews(self.reviews, parsed), parsed, last_date)

    def where_group(self, column: str, value: object) -> Self:
        """Return a copy with the reviews that have `value` in `column`, which is one of `groupings`."""
        source = self._unfiltered or self
        column = selection.parse_grouping(column, source.segments)
        label = selection.parse_group(column, value, source._get_group_labels(column))
        reviews = self.reviews.filter(self._get_group_labels(column) == label)
        return self._keep_reviews(reviews, {column: label}, self.summary.last_date)

    def where_flag(self, flag: str) -> Self:
        """Return a copy with the reviews that have `flag`: harm, return, wish or rival."""
        rows = counting.list_matching_rows(
            self.mentions, counting.match_flag(flag := parse_choice("flag", flag, FLAGS))
        )
        reviews = self.reviews.filter(pl.col("row").is_in(rows.implode()))
        return self._keep_reviews(reviews, {"flag": flag}, self.summary.last_date)

    def where_new(self, is_new: bool = True, *, since: date | str | None = None) -> Self:
        """Return a copy with the reviews that `changes(since)` calls new, or with the earlier ones."""
        is_new = parse_boolean("is_new", is_new)
        reviews = self.reviews.filter(changes.match_new_reviews(self.summary, since) == is_new)
        return self._keep_reviews(reviews, {"new reviews": is_new}, self.summary.last_date)

    def where_implied(self, phrase: str) -> Self:
        """Return a copy with only the implicit mentions of `phrase`, a word of `implied_topics`."""
        return replace(self, mentions=self.mentions.filter(IS_IMPLICIT, phrase=parse_text("phrase", phrase)))

    def grouped_by(self, column: str) -> Self:
        """Return a copy whose products are the values of `column`, which is one of `groupings`."""
        column = selection.parse_grouping(column, (self._unfiltered or self).segments)
        return self if column == "product" else self._relabel_products(self._get_group_labels(column))

    def pooled(self, name: str = ALL_REVIEWS) -> Self:
        """Return a copy in which all reviews belong to the product `name`."""
        labels = pl.repeat(parse_text("name", name), self.reviews.height, dtype=pl.String, eager=True)
        return self._relabel_products(labels)

    @cached_property
    def groupings(self) -> list[str]:
        return selection.list_groupings(self.reviews, self.segments)

    @cached_property
    def products(self) -> pl.DataFrame:
        """One row per product, the most reviewed first. Star groups are in ascending order."""
        return selection.sort_groups(overview.list_products(self.reviews))

    @property
    def is_view(self) -> bool:
        """Whether this is a filtered, grouped or pooled copy, which cannot be updated."""
        return bool(self.summary.filters) or self._strata is not None

    @property
    def last_date(self) -> date:
        """The date from which trends and alerts count back."""
        return date.fromisoformat(self.summary.last_date) if self.summary.last_date else date.today()

    @property
    def _stratified_reviews(self) -> pl.DataFrame:
        return self.reviews if self._strata is None else self.reviews.join(self._strata, "row", maintain_order="left")

    def _get_group_labels(self, column: str) -> pl.Series:
        return selection.get_group_labels(self.reviews, self.segments, column)

    def _list_names(self, column: str) -> list[str]:
        """Return the valid values of `column`: product, category, topic or problem."""
        table = self.mentions if column in COUNT_BY else self.reviews
        names = table[column].unique(maintain_order=True).drop_nulls()
        if column in COUNT_BY:  # a name stays valid when its last mention is corrected
            names = pl.concat([names, table["uncorrected"].struct[column].drop_nulls()])
        return list(dict.fromkeys([*names, *(self._unfiltered._list_names(column) if self._unfiltered else ())]))

    def _select_product(self, product: str | None) -> Self:
        if product is None or (isinstance(product, str) and self.products["product"].to_list() == [product]):
            return self
        return self.where(product=product)

    def _keep_reviews(self, reviews: pl.DataFrame, conditions: Mapping[str, object], last_date: str | None) -> Self:
        filters = [*self.summary.filters, *(selection.describe_condition(*item) for item in conditions.items())]
        summary = replace(self.summary, filters=filters, last_date=last_date)
        is_kept = pl.col("row").is_in(reviews["row"].implode())
        tables = {name: getattr(self, name).filter(is_kept) for name in ("segments", "sentences", "mentions")}
        return replace(self, summary=summary, reviews=reviews, _unfiltered=self._unfiltered or self, **tables)

    def _relabel_products(self, labels: pl.Series) -> Self:
        indices = self.reviews["row"].search_sorted(self.mentions["row"])
        return replace(
            self,
            reviews=self.reviews.with_columns(product=labels),
            mentions=self.mentions.with_columns(product=labels[indices]),
            _strata=counting.add_strata(self._stratified_reviews).select("row", "stratum"),
            _unfiltered=None,
        )
