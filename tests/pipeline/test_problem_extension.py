import polars as pl
import pytest

from problem_reviews import Clause, build_analysis
from reviewsift.core.labels import GIST_WIDTH
from reviewsift.core.schemas import PROBLEM_CLUSTERS
from reviewsift.core.shards import ShardedTable
from reviewsift.pipeline import problem_extension
from reviewsift.problems.model import ProblemModel

# An error code is matched by its text, so the result does not depend on an embedding.
FAULT = Clause("It shows error E3.", "Keypad", "Reliability")
CLUSTERS = pl.DataFrame([{"category": "Ovens", "problem": "E3 error code", "code": "E3"}], PROBLEM_CLUSTERS)


def extend_empty_model(earlier_count, new_count, extend):
    mentions = build_analysis([("A", 1, [FAULT])] * (earlier_count + new_count)).mentions
    mentions = mentions.with_columns(gist=pl.lit([1] * GIST_WIDTH).cast(mentions.schema["gist"]))
    new, earlier = map(ShardedTable.from_frame, (mentions.tail(new_count), mentions.head(earlier_count)))
    return problem_extension.extend_problems(ProblemModel(CLUSTERS.clear()), new, earlier, extend)


@pytest.mark.parametrize(
    ("earlier_count", "new_count", "is_kept"),
    [(0, 2, True), (2, 1, True), (3, 5, False), (3, 6, True), (100, 10, False)],
)
def test_long_standing_fault_does_not_become_a_new_problem(earlier_count, new_count, is_kept):
    model = extend_empty_model(earlier_count, new_count, lambda new, earlier: ProblemModel(CLUSTERS))
    assert model.clusters["problem"].to_list() == ["E3 error code"] * is_kept


def test_only_latest_earlier_complaints_are_clustered_but_all_are_counted(monkeypatch):
    def extend(new, earlier):
        assert earlier.collect_table()["row"].to_list() == [8, 9]
        return ProblemModel(CLUSTERS)

    monkeypatch.setattr(problem_extension, "MAX_EVIDENCE_COMPLAINTS", 2)
    assert extend_empty_model(9, 4, extend).clusters.is_empty()
