"""Clusters one category's distinct complaints by average linkage. Each cluster is a problem."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import chain

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import squareform

from reviewsift.problems.affinity import Complaints, Phrases, build_stem_matrix, compute_affinities
from reviewsift.problems.candidates import create_part_fault, drop_restatements, propose_phrases
from reviewsift.problems.faults import Fault, load_faults
from reviewsift.problems.leaves import Leaf, select_leaves
from reviewsift.problems.names import choose_name
from reviewsift.problems.opposites import find_conflicts
from reviewsift.problems.parts import Parts
from reviewsift.problems.text_encoder import normalize_vectors
from reviewsift.problems.words import extract_supported_stems

MAX_DISTANCE = 0.15  # the mean cosine distance at which clusters merge
MEMBER_WEIGHT = 0.3  # of its complaints in a leaf's vector, relative to its phrase
_SEPARATED = 1e6  # the distance between leaves that must not merge, which no mean can bring under the cut

type Wordings = Mapping[str, str]  # each phrase's problem


def find_problems(sample: pl.DataFrame, stored: Wordings) -> dict[str, str]:
    """Return the phrases to add to `stored` for the complaints of `sample`, which fit none of its problems."""
    complaints, parts = Complaints.from_table(sample), Parts.from_table(sample)
    part_faults = [*map(create_part_fault, parts.terms.values())]
    faults = {phrase: fault for fault in part_faults for phrase in fault.phrases} | load_faults().by_phrase
    clauses = sample.filter("is_english")["clause"].to_list()
    proposed = propose_phrases(complaints, clauses, chain(*parts.terms.values()))
    phrases = Phrases.from_texts(sorted({*faults, *drop_restatements(proposed, faults, parts)} - stored.keys()))
    affinities = compute_affinities(complaints, phrases)
    is_new = sample["is_new"].to_numpy()
    leaves = [leaf for leaf in select_leaves(complaints, phrases, affinities, faults) if is_new[leaf.members].any()]
    if not leaves:
        return {}
    stored_phrases = Phrases.from_texts(stored)
    leaf_vectors = [
        MEMBER_WEIGHT * normalize_vectors(complaints.vectors[leaf.members].mean(0))
        + phrases.vectors[leaf.columns][affinities.scores[np.ix_(leaf.members, leaf.columns)].argmax(1)].mean(0)
        for leaf in leaves
    ]
    vectors = normalize_vectors(np.vstack([*leaf_vectors, stored_phrases.vectors])).astype(np.float64)
    distances = (1 - vectors @ vectors.T).clip(0).round(4)
    for first, second in _list_implications(leaves, phrases):
        distances[first, second] = distances[second, first] = distances[first, second] / 2
    distances[_find_separated_pairs(leaves, phrases, stored, stored_phrases, parts, faults)] = _SEPARATED
    wordings: dict[str, str] = {}
    for indices in _cut_dendrogram(distances):
        if own := [leaves[index] for index in indices if index < len(leaves)]:
            if indices[-1] >= len(leaves):
                name = stored[stored_phrases.texts[indices[-1] - len(leaves)]]
            else:
                name = choose_name(own, complaints, phrases, affinities)
            wordings |= {phrases.texts[column]: name for leaf in own for column in leaf.columns}
    return wordings


def _list_implications(leaves: Sequence[Leaf], phrases: Phrases) -> Iterator[tuple[int, int]]:
    """Yield the pairs of leaves of which one has all the words of the other: "too sweet" and "scent too sweet"."""
    columns = {index: leaf.columns[0] for index, leaf in enumerate(leaves) if not leaf.fault}
    for first, column in columns.items():
        stems = extract_supported_stems(phrases.texts[column])
        yield from ((first, second) for second, other in columns.items() if phrases.stems[other] <= stems)


def _find_separated_pairs(
    leaves: Sequence[Leaf],
    phrases: Phrases,
    stored: Wordings,
    stored_phrases: Phrases,
    parts: Parts,
    faults: Mapping[str, Fault],
) -> NDArray[np.bool_]:
    """Return, for `leaves` and then the stored phrases, which pairs state opposites or differ in fault or part."""
    stems = [frozenset(chain(*(phrases.stems[column] for column in leaf.columns))) for leaf in leaves]
    topics = [*map(parts.find_topics, [*stems, *stored_phrases.stems])]
    matrix = build_stem_matrix(topics, {topic: index for index, topic in enumerate(set(chain(*topics)))})
    adds_part = (matrix @ matrix.T).toarray() < matrix.sum(1)[:, None]  # the row has a part that the column lacks
    # A listed fault and a stored problem each have an id, and the other leaves have 0.
    keys = [*(leaf.fault for leaf in leaves), *(faults.get(text, name) for text, name in stored.items())]
    key_ids = {key: index for index, key in enumerate(dict.fromkeys([None, *keys]))}
    ids = np.array([key_ids[key] for key in keys])
    poles = np.sign(np.vstack([*(phrases.poles[leaf.columns].sum(0) for leaf in leaves), stored_phrases.poles]))
    is_separated = (ids[:, None] != ids) & (np.outer(ids, ids) > 0)
    is_separated |= adds_part & (adds_part.T | (ids > 0))
    return np.asarray(is_separated | is_separated.T | find_conflicts(poles, poles))


def _cut_dendrogram(distances: NDArray[np.float64]) -> Iterator[list[int]]:
    """Yield the ascending indices of each cluster, in the order of their first index."""
    labels = np.ones(1)
    if len(distances) > 1:
        labels = fcluster(linkage(squareform(distances, checks=False), "average"), MAX_DISTANCE, "distance")
    for label in dict.fromkeys(labels.tolist()):
        yield np.flatnonzero(labels == label).tolist()
