"""The fitted problems of each category: its error codes, and the phrases by which each problem is worded."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import polars as pl

from reviewsift.core.schemas import IS_ENGLISH, PROBLEM_CLUSTERS
from reviewsift.core.shards import ShardedTable
from reviewsift.problems import affinity, codes
from reviewsift.problems.affinity import Complaints, Phrases, compute_affinities
from reviewsift.problems.clusters import Wordings, find_problems
from reviewsift.problems.complaints import IS_COMPLAINT, MIN_REVIEWS, sample_complaints

MAX_ROUNDS = 3
ROUND_SIZE = 3000  # complaints that are clustered at once; the affinities have a row for each
_ASSIGN_BATCH_SIZE = 2048
_ASSIGN_COLUMNS = "category row field sentence_start clause quote attribute attribute_confidence gist"


@dataclass(frozen=True, eq=False)
class ProblemModel:
    clusters: pl.DataFrame  # schemas.PROBLEM_CLUSTERS

    @classmethod
    def fit(cls, mentions: ShardedTable) -> Self:
        """`mentions` must have their topics."""
        return cls(PROBLEM_CLUSTERS.to_frame()).extend(mentions, ShardedTable(mentions.schema))

    def extend(self, mentions: ShardedTable, earlier: ShardedTable) -> Self:
        """Return a model with the same problems, and new ones from those of `mentions` that fit none.

        The `earlier` mentions that have no problem count as evidence for a new one.
        """
        model = self._add_codes(ShardedTable(mentions.schema).append_frames(earlier).concat_table(mentions))
        sample = sample_complaints(model._select_unassigned(mentions, earlier))
        return model._append_records(
            [
                {"category": category, "problem": problem, "phrase": phrase}
                for (category,), complaints in sample.group_by("category", maintain_order=True)
                for phrase, problem in _find_new_wordings(complaints, model._wordings.get(category, {})).items()
            ]
        )

    def assign(self, mentions: pl.DataFrame) -> pl.DataFrame:
        """Add `found_problem` and `problem`. A review's result does not depend on the other reviews."""
        names = pl.repeat(None, len(mentions), dtype=pl.String, eager=True)
        table = mentions.select(_ASSIGN_COLUMNS.split(), is_english=IS_ENGLISH).with_row_index("index")
        for (category,), group in table.group_by("category"):
            if wordings := self._wordings.get(category):
                for indices, nearest_names in _find_nearest_problems(group.filter(IS_COMPLAINT), wordings):
                    names.scatter(indices, nearest_names)
            # The earliest code takes precedence, so it is written last.
            for code, name in reversed(self._codes.get(category, {}).items()):
                names.scatter(group.filter(codes.match_code(code))["index"], name)
        return mentions.with_columns(found_problem=names, problem=names)

    @cached_property
    def _wordings(self) -> dict[str, dict[str, str]]:
        return self._group_problems("phrase")

    @cached_property
    def _codes(self) -> dict[str, dict[str, str]]:
        return self._group_problems("code")

    def _group_problems(self, key: str) -> dict[str, dict[str, str]]:
        """Map each category and each of its values in the column `key` to a problem."""
        problems: dict[str, dict[str, str]] = {}
        for category, value, problem in self.clusters.drop_nulls(key).select("category", key, "problem").iter_rows():
            problems.setdefault(category, {})[value] = problem
        return problems

    def _select_unassigned(self, mentions: ShardedTable, earlier: ShardedTable) -> Iterator[pl.DataFrame]:
        is_unassigned = IS_COMPLAINT & pl.col("found_problem").is_null()
        for shard in mentions:
            yield self.assign(shard).filter(is_unassigned).with_columns(is_new=True)
        in_categories = pl.col("category").is_in(mentions.list_distinct("category")["category"].implode())
        for shard in filter(len, earlier):
            yield shard.filter(in_categories, is_unassigned).with_columns(is_new=False)

    def _add_codes(self, mentions: ShardedTable) -> Self:
        return self._append_records(
            [
                {"category": category, "problem": codes.format_code_name(code), "code": code}
                for category, code in codes.find_codes(mentions).iter_rows()
                if codes.normalize_code(code) not in map(codes.normalize_code, self._codes.get(category, ()))
            ]
        )

    def _append_records(self, records: list[dict[str, str]]) -> Self:
        return replace(self, clusters=pl.concat([self.clusters, pl.DataFrame(records, PROBLEM_CLUSTERS)], rechunk=True))


def _find_new_wordings(sample: pl.DataFrame, stored: Wordings) -> Wordings:
    """Cluster `sample` in rounds. A round takes the complaints that fit no problem yet, so it finds rarer faults."""
    found: dict[str, str] = {}
    remaining = sample.with_row_index("index")
    for _ in range(MAX_ROUNDS):
        complaints, others = remaining.head(ROUND_SIZE), remaining.slice(ROUND_SIZE)
        if complaints["row"].n_unique() >= MIN_REVIEWS and complaints["is_new"].any():
            found |= find_problems(complaints, {**stored, **found})
        if others.is_empty():
            break
        remaining = pl.concat([others, complaints])
        if found:
            assigned = pl.concat(indices for indices, _ in _find_nearest_problems(remaining, found))
            remaining = remaining.filter(~pl.col("index").is_in(assigned.implode()))
    return found


def _find_nearest_problems(complaints: pl.DataFrame, wordings: Wordings) -> Iterator[tuple[pl.Series, pl.Series]]:
    """Yield batches of the `index` of the complaints that are near a phrase, with its problem."""
    phrases, problems = Phrases.from_texts(wordings), pl.Series([*wordings.values()], dtype=pl.String)
    for batch in complaints.iter_slices(_ASSIGN_BATCH_SIZE):
        scores = compute_affinities(Complaints.from_table(batch), phrases).scores
        is_near = scores.max(1) >= affinity.MIN_AFFINITY
        yield batch["index"].filter(is_near), problems.gather(scores.argmax(1)[is_near])
