"""`Analysis`, with the methods that edit, update and save it."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import polars as pl

from reviewsift.analysis.queries import AnalysisQueries
from reviewsift.core.schemas import STORED_TABLES
from reviewsift.core.shards import ShardedTable
from reviewsift.core.summary import Summary
from reviewsift.core.types import DEVICES, SENTIMENTS, Device
from reviewsift.core.validation import parse_boolean, parse_choice, parse_path
from reviewsift.insights.outputs import Rankings
from reviewsift.insights.quotes import list_topic_phrases
from reviewsift.models.runtime.devices import resolve_device
from reviewsift.storage.analysis_store import check_output_directory, read_analysis, write_analysis
from reviewsift.storage.output_files import create_output_writers
from reviewsift.topics.edits.edit_file import EditFile

if TYPE_CHECKING:  # they import SciPy and the model runtime, which most queries do not need
    from reviewsift.core.types import ProgressCallback
    from reviewsift.ingestion.sources import Source
    from reviewsift.topics.inspection import TopicTree


@dataclass(frozen=True, repr=False, eq=False)
class Analysis(AnalysisQueries):
    """The results for one set of reviews. Tables are polars frames, whose columns docs/reference.md describes."""

    # Topics

    @cached_property
    def topics(self) -> pl.DataFrame:
        """Each topic over all products, the most frequent first, with the `phrases` that can be split off it."""
        counts = self.pooled().topic_counts.select("topic", "reviews", *SENTIMENTS)
        topics = counts.join(list_topic_phrases(self.mentions), on="topic", how="left")
        return topics.sort("reviews", "topic", descending=[True, False])

    def topic_tree(self, category: str, tree: str = "explicit") -> TopicTree:
        """Return the clustering of a category's aspects ("explicit") or aspectless opinions ("implicit")."""
        from reviewsift.topics.inspection import TopicTree

        category = parse_choice("category", category, self._list_names("category"))
        tree = parse_choice("tree", tree, ("explicit", "implicit"))
        return TopicTree.from_tables([self.topic_phrases, self.topic_merges, self.topic_cuts], category, tree)

    def implied_topics(self, category: str) -> pl.DataFrame:
        """Return the topic of each aspectless opinion ("loud") in `category`, and the rule that assigned it."""
        category = parse_choice("category", category, self._list_names("category"))
        return self.topic_tree(category, "implicit").count_destinations(self.mentions.filter(category=category))

    def with_topics(self, file: str | Path | EditFile, device: Device = "auto") -> Analysis:
        """Return a copy with the edits of a topics file, replacing any earlier edits. It runs no extraction."""
        from reviewsift.topics.edits.apply import apply_edits
        from reviewsift.topics.trees import Trees

        resolved_device = resolve_device(parse_choice("device", device, DEVICES))
        edits = file if isinstance(file, EditFile) else EditFile.read(parse_path("file", file))
        reviews, mentions = map(ShardedTable.from_frame, (self.reviews, self.mentions))
        trees = Trees(self.topic_phrases, self.topic_merges, self.topic_cuts)
        summary, mentions = apply_edits(self.summary, reviews, mentions, trees, edits, resolved_device)
        return replace(self, summary=summary, mentions=mentions.collect_table())

    # Updates. Each returns a new analysis; the pipeline is imported on use, because it depends on this class.

    def add_reviews(self, source: Source, *, progress: ProgressCallback | None = None, **options: Any) -> Analysis:
        """Return a copy with the new reviews of `source`. `options`, as for `analyze`, override the stored ones."""
        from reviewsift.pipeline.updates.add import add_reviews

        return add_reviews(self, source, progress, options)

    def undo_addition(self, *, progress: ProgressCallback | None = None) -> Analysis:
        """Return a copy without the last addition. Edits made since are kept."""
        from reviewsift.pipeline.updates.undo import undo_addition

        return undo_addition(self, progress)

    def regroup(self, *, progress: ProgressCallback | None = None, device: Device = "auto") -> Analysis:
        """Return a copy whose parts and problems are found anew from all mentions, with the edits applied again."""
        from reviewsift.pipeline.updates.rebuild import regroup_mentions

        return regroup_mentions(self, progress, device)

    def reanalyze(self, *, progress: ProgressCallback | None = None, **options: Any) -> Analysis:
        """Return a copy with the stored reviews run through the model again, and the edits applied again."""
        from reviewsift.pipeline.updates.rebuild import reanalyze_reviews

        return reanalyze_reviews(self, progress, options)

    def replace_summary(self, summary: Summary) -> Analysis:
        """Return a copy with `summary`, whose edits may differ from the applied ones only in their corrections."""
        edits, mentions = EditFile.parse(summary.topic_edits), self.mentions
        if edits.corrections or mentions["uncorrected"].count():
            from reviewsift.topics.edits.corrections.apply import apply_corrections

            mentions = apply_corrections(edits, self.reviews, mentions)
        return replace(self, summary=summary, mentions=mentions)

    def replace_tables(self, tables: Mapping[str, pl.DataFrame]) -> Analysis:
        return replace(self, **tables)  # type: ignore[arg-type]

    # Storage

    def save(self, folder: str | Path, *, with_csv: bool = True) -> None:
        """Write the CSV files and the tables that `load` reads. Other files in `folder` are left unchanged."""
        tables = {name: getattr(self, name).lazy() for name in STORED_TABLES}
        rankings = self.rankings if parse_boolean("with_csv", with_csv) else None
        save_tables(parse_path("folder", folder), self.summary, tables, rankings)

    @cached_property
    def rankings(self) -> Rankings:
        """The tables that `save` writes and `reviewsift analyze` prints."""
        return Rankings(self._pros_cons, self.problems(), self.flag_counts)


def load(folder: str | Path) -> Analysis:
    """Open an analysis written by `Analysis.save` or `reviewsift analyze`."""
    summary, tables = read_analysis(parse_path("folder", folder))
    analysis = Analysis(summary, **tables)  # type: ignore[arg-type]
    return analysis.replace_summary(summary)  # a correction saves only the summary


def save_tables(
    output_directory: Path, summary: Summary, tables: Mapping[str, pl.LazyFrame], rankings: Rankings | None
) -> None:
    """Save `tables`, and with `rankings` also the CSV files."""
    check_output_directory(output_directory)
    writers = {}
    if rankings is not None:
        ranked_tables = {"pros_cons": rankings.pros_cons.lazy(), "problems": rankings.problems.lazy()}
        writers = create_output_writers(summary, {**tables, **ranked_tables})
    write_analysis(output_directory, summary, tables, writers)
