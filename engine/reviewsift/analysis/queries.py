"""The read-only methods of `Analysis`. They validate arguments, and delegate to `insights`."""

from collections.abc import Sequence
from datetime import date
from functools import cached_property

import polars as pl

from reviewsift.analysis.tables import AnalysisTables
from reviewsift.core.labels import DISMISSED_FLAG, FLAGS
from reviewsift.core.periods import PERIODS
from reviewsift.core.types import COUNT_BY, SENTIMENTS, CountBy, Sentiment
from reviewsift.core.validation import parse_choice, parse_integer, parse_list, parse_text
from reviewsift.insights import (
    changes,
    comparison,
    counting,
    evidence,
    flags,
    overview,
    rating_impact,
    search,
    selection,
    trends,
)
from reviewsift.insights.in_brief import write_summary
from reviewsift.insights.problems import add_problem_quotes, count_problems, count_topic_problems
from reviewsift.insights.pros_cons import add_sampled_topic_quotes, build_complaints, build_pros_cons
from reviewsift.insights.ranking import count_topics, rank_topics
from reviewsift.text.search import find_hit_spans, search_reviews


class AnalysisQueries(AnalysisTables):
    # Products and their topics

    @cached_property
    def overview(self) -> pl.DataFrame:
        """`products`, with the flag counts, top problem, recent rating change, top pro and con, and alert count."""
        table = overview.build_overview(self.products, self.rating_changes, self.topic_counts, self.alerts)
        return overview.add_problem_columns(
            table, self.problem_counts, self.flag_counts, self.summary.has_clause_labels
        )

    @cached_property
    def rating_changes(self) -> pl.DataFrame:
        """The `recent_change` and `change_is_clear` of `overview`, for the products with enough ratings."""
        return overview.compute_rating_changes(self._stratified_reviews, self.last_date)

    @cached_property
    def topic_counts(self) -> pl.DataFrame:
        """Every topic of every product, ranked or not."""
        return count_topics(self.mentions, self.reviews)

    def pros_cons(self, product: str | None = None) -> pl.DataFrame:
        """Return the ranked pros, cons and mixed topics of `product`, or of each product."""
        return self._select_product(product)._pros_cons.clone()

    @cached_property
    def sampled_pros_cons(self) -> pl.DataFrame:
        """The ranking of `pros_cons()`. In a large analysis its quotes and phrases come from a sample, for speed."""
        return add_sampled_topic_quotes(rank_topics(self.topic_counts), self.mentions)

    def complaints(self, product: str | None = None) -> pl.DataFrame:
        """Return topics by their count of negative reviews, whatever their side."""
        selected = self._select_product(product)
        return build_complaints(selected.topic_counts, selected.mentions)

    def in_brief(self, product: str | None = None) -> str:
        """Return a short summary of `product`, or of all reviews together."""
        selected = self._select_product(product)
        pooled = selected if selected.products.height == 1 else selected.pooled()
        incident_count = int(pooled.flag_counts["incidents"].sum())
        return write_summary(pooled.reviews.height, incident_count, pooled.topic_counts, pooled.problem_counts)

    def overall_sentiment(self, product: str | None = None) -> dict[Sentiment, int]:
        """Count the reviews that judge the product as a whole ("great product", "do not buy")."""
        return self._select_product(product).count_evidence(None)

    # Problems and flags. Their tables are empty unless `summary.has_clause_labels`.

    def problems(self, product: str | None = None, *, limit: int | None = None) -> pl.DataFrame:
        """Return the problems of `product`, or of each product, the most reported first, and at most `limit` each."""
        selected = self._select_product(product)
        is_listed = pl.lit(True) if limit is None else pl.col("rank") <= parse_integer("limit", limit)
        return add_problem_quotes(selected.problem_counts.filter(is_listed), selected.mentions)

    @cached_property
    def problem_counts(self) -> pl.DataFrame:
        """`problems()` without the quotes."""
        return count_problems(self.mentions, self._stratified_reviews)

    @cached_property
    def topic_problems(self) -> pl.DataFrame:
        """The problems that make up each topic's complaints, per product."""
        return count_topic_problems(self.mentions)

    def incidents(self, product: str | None = None) -> pl.DataFrame:
        """Return every review that reports possible harm and was not dismissed, the newest first."""
        return self._select_product(product)._list_flagged_reviews("harm")

    def returns(self, product: str | None = None) -> pl.DataFrame:
        """Return the reviews that report a return or a refund, with the problems that they name."""
        return self._select_product(product)._list_flagged_reviews("return")

    def rivals(self, product: str | None = None) -> pl.DataFrame:
        """Return the reviews with a clause about another product."""
        return self._select_product(product)._list_flagged_reviews("rival")

    def wishes(self, product: str | None = None) -> pl.DataFrame:
        """Return what buyers ask for, counted by the problem that they name."""
        return flags.rank_wishes(self._select_product(product).mentions)

    @cached_property
    def flag_counts(self) -> pl.DataFrame:
        """The reviews with each flag, for the products that have any."""
        return flags.count_flagged_reviews([self.mentions])

    # Statistics

    def rating_impact(self, product: str | None = None, *, count_by: CountBy = "topic") -> pl.DataFrame:
        """Return each complaint's frequency and rating gap, adjusted for the product and the other complaints."""
        selected = self._select_product(product)
        return rating_impact.estimate_rating_impact(
            selected.mentions, selected._stratified_reviews, _parse_count_by(count_by)
        )

    def trends(
        self, product: str | None = None, period: str | None = None, *, count_by: CountBy = "topic"
    ) -> pl.DataFrame:
        """Return each topic's or problem's share of complaints by calendar week, month, quarter or year."""
        selected = self._select_product(product)
        return trends.compute_trends(
            selected.mentions,
            selected.reviews,
            self.last_date,
            selected.choose_period(period),
            _parse_count_by(count_by),
        )

    def choose_period(self, period: str | None = None) -> str:
        """Return `period` validated, or the default for the dates of these reviews."""
        if period is None:
            return trends.choose_period(self.reviews, self.last_date)
        return parse_choice("period", period, PERIODS)

    @cached_property
    def alerts(self) -> pl.DataFrame:
        """Each product's new or rising complaints, at a false discovery rate of 5%."""
        return trends.detect_alerts(self.mentions, self._stratified_reviews, self.last_date)

    @cached_property
    def problem_alerts(self) -> pl.DataFrame:
        """`alerts`, by problem."""
        return trends.detect_alerts(self.mentions, self._stratified_reviews, self.last_date, "problem")

    def changes(self, since: date | str | None = None) -> pl.DataFrame:
        """Compare the last addition, or the reviews from `since` on, with the earlier reviews of each product."""
        is_new = changes.match_new_reviews(self.summary, since)
        # A filter must not make a product look new.
        known_products = (self._unfiltered or self).reviews.filter(~is_new.fill_null(False))["product"]
        return changes.detect_changes(self.mentions, self._stratified_reviews, is_new, known_products)

    def compare(
        self, names: Sequence[object] | None = None, by: str = "product", *, count_by: CountBy = "topic"
    ) -> pl.DataFrame:
        """Test products against the rest of their category, or the groups of `by` against all other reviews.

        `names` defaults to the first five. Tests between groups are adjusted for product mix.
        """
        groups, count_by = self.grouped_by(by), _parse_count_by(count_by)
        labels = groups.products["product"]
        requested = labels.head(5) if names is None else parse_list("names", names)
        selected = dict.fromkeys(selection.parse_group(by.strip().lower(), name, labels) for name in requested)
        table = comparison.compare_products(self.mentions, groups._stratified_reviews, list(selected), count_by)
        return flags.add_compared_incidents(table, groups.mentions, count_by, self.summary.has_clause_labels)

    # Evidence and search

    def evidence(
        self,
        product: str | None,
        topic: str | None = None,
        sentiment: Sentiment | None = None,
        *,
        problem: str | None = None,
        flag: str | None = None,
        offset: int = 0,
        limit: int | None = None,
        per_review: bool = False,
    ) -> pl.DataFrame:
        """Return one row per review counted under `topic` and `sentiment`, the best quote first.

        `pieces` splits its sentences into runs marked aspect, opinion, statement or None. The topic None is
        overall sentiment, or with a `problem` or a `flag`, any topic. A review has a row for each of its
        sentiments, unless `per_review` is set. With a `flag` it has one, and the newest is first.
        """
        predicate, per_review = self._match_evidence(topic, sentiment, problem, flag), per_review or flag is not None
        offset, limit = parse_integer("offset", offset), None if limit is None else parse_integer("limit", limit)
        mentions, key = self._select_product(product).mentions, ["row"] if per_review else ["row", "sentiment"]
        return evidence.list_evidence(
            mentions, self.reviews, predicate, offset, limit, key, is_newest_first=flag is not None
        )

    def count_topic_reviews(self, topic: str | None, *, problem: str | None = None, flag: str | None = None) -> int:
        """Count the reviews of `evidence` with these arguments and any sentiment."""
        return counting.list_matching_rows(self.mentions, self._match_evidence(topic, None, problem, flag)).len()

    def count_evidence(self, topic: str | None) -> dict[Sentiment, int]:
        return counting.count_reviews_by_sentiment(self.mentions, self._parse_topic(topic))

    def find_reviews(
        self, words: str | None = "", topic: str | None = None, sentiment: Sentiment | None = None
    ) -> pl.DataFrame:
        """Return the reviews that match the query `words` and have `topic` and `sentiment`, the newest first."""
        topic, sentiment = self._parse_topic(None if topic == "" else topic), _parse_sentiment(sentiment)
        reviews = counting.filter_by_mentions(self.reviews, self.mentions, topic, sentiment)
        reviews = search_reviews(reviews, _parse_words(words))
        return reviews.sort("date", descending=True, nulls_last=True, maintain_order=True)

    def highlighted(self, reviews: pl.DataFrame, words: str = "") -> pl.DataFrame:
        """Return some rows of `self.reviews` with `<field>_pieces`, whose `is_hit` marks the terms of `words`."""
        reviews = selection.parse_reviews(reviews, self.reviews)
        return evidence.highlight_reviews(self.mentions, reviews, _parse_words(words))

    def find_hits(self, words: str, reviews: pl.DataFrame | None = None) -> pl.DataFrame:
        """Return the offsets of the terms of `words` in `reviews`, by default in all matching reviews."""
        reviews = self.find_reviews(words) if reviews is None else selection.parse_reviews(reviews, self.reviews)
        return find_hit_spans(reviews, _parse_words(words))

    def count_hits(self, words: str, by: str = "product") -> pl.DataFrame:
        """Count the reviews that match `words`, by product, week, month, quarter or year."""
        return self.count_matches(self.find_reviews(words), by)

    def count_matches(self, reviews: pl.DataFrame, by: str = "product") -> pl.DataFrame:
        """Like `count_hits`, for some rows of `self.reviews`, such as a result of `find_reviews`."""
        by, matching = (
            parse_choice("grouping", by, ["product", *PERIODS]),
            selection.parse_reviews(reviews, self.reviews),
        )
        if by == "product":
            return search.count_hits_by_product(matching, self.reviews)
        return search.count_hits_by_period(matching, self.reviews, self.last_date, by)

    @cached_property
    def _pros_cons(self) -> pl.DataFrame:
        return build_pros_cons([self.mentions], self.reviews.lazy())

    def _parse_topic(self, topic: object) -> str | None:
        return None if topic is None else selection.parse_topic(topic, self._list_names("topic"))

    def _match_evidence(self, topic: object, sentiment: object, problem: object, flag: object) -> pl.Expr:
        return counting.match_evidence(
            self._parse_topic(topic),
            _parse_sentiment(sentiment),
            None if problem is None else parse_choice("problem", problem, self._list_names("problem")),
            None if flag is None else parse_choice("flag", flag, [*FLAGS, DISMISSED_FLAG]),
        )

    def _list_flagged_reviews(self, flag: str) -> pl.DataFrame:
        return flags.list_flagged_reviews(self.mentions, self.reviews, counting.match_flag(flag))


def _parse_count_by(count_by: object) -> CountBy:
    return parse_choice("count_by", count_by, COUNT_BY)


def _parse_sentiment(sentiment: object) -> Sentiment | None:
    return None if sentiment is None else parse_choice("sentiment", sentiment, SENTIMENTS)


def _parse_words(words: object) -> str:
    return "" if words is None else parse_text("words", words)
