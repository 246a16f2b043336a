"""Reduces a category's complaints to its distinct, frequent ones: the leaves of the dendrogram."""

import heapq
import math
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from reviewsift.problems import affinity
from reviewsift.problems.affinity import Affinities, Complaints, Phrases
from reviewsift.problems.complaints import MIN_REVIEWS
from reviewsift.problems.faults import Fault
from reviewsift.problems.lexicon import load_lexicon

MAX_LEAVES = 600
MIN_UNCHECKED_REVIEWS = 3  # to establish a phrase without an English complaint, whose words could confirm it
UNLISTED_MARGIN = 0.15  # over MIN_AFFINITY, for a complaint to establish a phrase that is not a listed fault
MIN_IMPROVEMENT = 0.04  # of a complaint's affinity, for it to count toward a further leaf
# A phrase that many training gists share is more often well formed. These scale a phrase's gain.
FREQUENCY_WEIGHT, FAULT_WEIGHT = 0.15, 2.0


class Leaf(NamedTuple):
    columns: list[int]  # of its phrases in the affinities
    fault: Fault | None
    members: NDArray[np.int64]  # the complaints that are nearest to it


def select_leaves(
    complaints: Complaints, phrases: Phrases, affinities: Affinities, faults: Mapping[str, Fault]
) -> list[Leaf]:
    """Select greedily the phrases that most raise the complaints' affinities. The phrases of a fault are one unit."""
    units: dict[Fault | str, list[int]] = {}
    for column, text in enumerate(phrases.texts):
        units.setdefault(faults.get(text, text), []).append(column)
    scores, is_supported = affinities.scores.T.copy(), affinities.is_supported.T.copy()
    is_near = scores >= affinity.MIN_AFFINITY
    margins = np.array([0 if text in faults else UNLISTED_MARGIN for text in phrases.texts], np.float32)
    is_evidence = is_supported & (scores >= affinity.MIN_AFFINITY + margins[:, None])
    evidence_counts = is_evidence.sum(1).tolist()
    candidates = []
    for unit, columns in units.items():
        if sum(evidence_counts[column] for column in columns) >= MIN_REVIEWS:
            indices = np.flatnonzero(is_near[columns].any(0))
            own = np.ix_(columns, indices)
            candidates.append(_Candidate(unit, columns, indices, scores[own].max(0), is_evidence[own].any(0)))
    selected = [*_select_greedily(candidates, complaints)]
    best_scores, owners = np.zeros(len(complaints.rows)), np.full(len(complaints.rows), -1)
    for owner, candidate in enumerate(selected):
        is_better = candidate.scores > best_scores[candidate.indices]
        best_scores[candidate.indices[is_better]] = candidate.scores[is_better]
        owners[candidate.indices[is_better]] = owner
    return [
        Leaf(candidate.columns, candidate.unit if isinstance(candidate.unit, Fault) else None, members)
        for owner, candidate in enumerate(selected)
        if len(members := np.flatnonzero(owners == owner))
    ]


class _Candidate(NamedTuple):
    unit: Fault | str
    columns: list[int]
    indices: NDArray[np.int64]  # of the complaints that are near enough; the other arrays follow it
    scores: NDArray[np.float32]
    is_supported: NDArray[np.bool_]

    def compute_weight(self) -> float:
        if isinstance(self.unit, Fault):
            return FAULT_WEIGHT
        return 1 + FREQUENCY_WEIGHT * math.log1p(load_lexicon().frequencies.get(self.unit, 0))


def _select_greedily(candidates: Sequence[_Candidate], complaints: Complaints) -> Iterator[_Candidate]:
    """Gains only fall, so a candidate's gain is computed again only when it reaches the top of the heap."""
    thresholds = np.full(len(complaints.rows), affinity.MIN_AFFINITY)
    heap, selected_count = [(-math.inf, index) for index in range(len(candidates))], 0
    while heap and selected_count < MAX_LEAVES:
        candidate = candidates[index := heapq.heappop(heap)[1]]
        gains = candidate.scores - thresholds[candidate.indices]
        evidence = candidate.indices[(gains >= 0) & candidate.is_supported]
        min_review_count = MIN_REVIEWS if complaints.is_english[evidence].any() else MIN_UNCHECKED_REVIEWS
        if complaints.count_reviews(evidence) < min_review_count:
            continue
        entry = -round(float(gains.clip(0).sum()) * candidate.compute_weight(), 4), index
        if heap and entry > heap[0]:
            heapq.heappush(heap, entry)
            continue
        thresholds[candidate.indices] = np.maximum(thresholds[candidate.indices], candidate.scores + MIN_IMPROVEMENT)
        selected_count += 1
        yield candidate
