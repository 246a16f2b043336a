"""Scores how well a phrase, such as "lid leaks", states the fault of a complaint."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import chain
from typing import NamedTuple, Self

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy.sparse import csr_array

from reviewsift.core.labels import GIST_WIDTH
from reviewsift.models.embedding import Vectors
from reviewsift.problems.alignment import embed_aligned
from reviewsift.problems.faults import load_faults
from reviewsift.problems.lexicon import DEFAULT_COPY_RATE, load_lexicon
from reviewsift.problems.opposites import Poles, detect_name_poles, detect_poles, find_conflicts
from reviewsift.problems.text_encoder import load_text_encoder, normalize_vectors
from reviewsift.problems.words import Stems, extract_stems, extract_supported_stems

# An affinity is the cosine similarity of a complaint and a phrase, with the terms below. scripts/tune_problems.py
# measures the effect of each constant.
MIN_AFFINITY = 0.37  # for a complaint to count under a phrase
TEXT_WEIGHT = 0.5  # of the text encoder's gist in a complaint's vector; the rest is the network's
CLAUSE_BONUS = 0.06  # for each stem of the phrase, if the clause has them all
UNSUPPORTED_PENALTY = 0.24  # if the sentence lacks a stem of a listed fault; other phrases need them all
COPY_RATE_PENALTY = 0.15  # and for each such stem, times its copy rate
UNCHECKED_PENALTY = 0.11  # instead of these two, for a complaint that is not English
ALIGNED_WEIGHT = 0.4  # in such a complaint's similarity, of its clause's aligned vector; the rest is its gist
VAGUE_MARGIN = 0.05  # by which a phrase whose words are not found must be more similar than any vague phrase
DOUBT_PENALTY = 0.05  # times one less the confidence in the attribute

MIN_IMPLYING_CONFIDENCE = 0.4  # of an attribute, for it to stand in for words
COMMON_SHARE = 0.5  # of a category's complaints, for a stem to go without saying
_BATCH_SIZE = 256  # complaints; it bounds the temporary arrays


@dataclass(frozen=True, eq=False)
class Complaints:
    rows: NDArray[np.int64]
    is_english: NDArray[np.bool_]
    confidences: NDArray[np.float32]
    vectors: Vectors
    poles: Poles
    clause_stems: list[Stems]  # with their synonyms; empty unless English
    sentence_stems: list[Stems]  # also those that the attribute implies
    other_clauses: list[str]  # empty if English

    @classmethod
    def from_table(cls, table: pl.DataFrame) -> Self:
        """`table` has `row`, `clause`, `quote`, `attribute`, `attribute_confidence`, `gist` and `is_english`."""
        encoder, is_english = load_text_encoder(), table["is_english"].to_numpy()
        english = table.select(pl.when("is_english").then(pl.col("clause", "quote")).otherwise(pl.lit("")).name.keep())
        clauses, sentences, attributes = (column.to_list() for column in (*english, table["attribute"]))
        gists = encoder.project_gists(table["gist"].list.to_array(GIST_WIDTH).to_numpy().astype(np.float32))
        weights = TEXT_WEIGHT * is_english[:, None]
        vectors = weights * encoder.encode_complaints(clauses, sentences, attributes) + (1 - weights) * gists
        clause_stems, implied = [*map(extract_supported_stems, clauses)], load_faults().by_attribute
        confidences = table["attribute_confidence"].fill_null(1).to_numpy().astype(np.float32)
        sentence_stems = [
            stems | extract_supported_stems(sentence) | extract_stems("poor " + implied.get(attribute, "") * is_certain)
            for stems, sentence, attribute, is_certain in zip(
                clause_stems, sentences, attributes, (confidences >= MIN_IMPLYING_CONFIDENCE).tolist(), strict=True
            )
        ]
        rows, vectors, poles = table["row"].to_numpy(), normalize_vectors(vectors), detect_poles(clauses)
        others = table.select(pl.when("is_english").then(pl.lit("")).otherwise("clause")).to_series().to_list()
        return cls(rows, is_english, confidences, vectors, poles, clause_stems, sentence_stems, others)

    @cached_property
    def common_stems(self) -> list[str]:
        """The stems that go without saying, such as "scent" among perfumes."""
        counts = Counter(chain(*self.sentence_stems))
        return [stem for stem, count in counts.items() if count >= COMMON_SHARE * len(self.rows)]

    def count_reviews(self, selection: NDArray[np.bool_] | NDArray[np.int64]) -> int:
        return len(set(self.rows[selection].tolist()))


@dataclass(frozen=True, eq=False)
class Phrases:
    texts: list[str]
    stems: list[Stems]
    vectors: Vectors
    poles: Poles
    is_paraphrasable: NDArray[np.bool_]  # whether a complaint without its words can count under it

    @classmethod
    def from_texts(cls, texts: Iterable[str]) -> Self:
        texts = [*texts]
        faults = [*map(load_faults().by_phrase.get, texts)]
        # Opposites lie close together, so a fault that has one always needs its words.
        has_opposite = detect_name_poles([fault.names[0] if fault else "" for fault in faults]).any(1)
        is_paraphrasable = np.array([*map(bool, faults)], bool) & ~has_opposite
        vectors = load_text_encoder().encode_names(texts)
        return cls(texts, [*map(extract_stems, texts)], vectors, detect_name_poles(texts), is_paraphrasable)

    @cached_property
    def aligned_vectors(self) -> Vectors:
        return embed_aligned(self.texts)


class Affinities(NamedTuple):
    """Each array has a row for each complaint and a column for each phrase."""

    scores: NDArray[np.float32]
    is_supported: NDArray[np.bool_]  # whether the sentence has all the stems of the phrase, or is not English


def compute_affinities(complaints: Complaints, phrases: Phrases) -> Affinities:
    stem_ids = {stem: index for index, stem in enumerate(sorted(set(chain(*phrases.stems))))}
    phrase_stems, clause_stems, sentence_stems = (
        build_stem_matrix(stems, stem_ids)
        for stems in (phrases.stems, complaints.clause_stems, complaints.sentence_stems)
    )
    copy_rates = np.array([load_lexicon().copy_rates.get(stem, DEFAULT_COPY_RATE) for stem in stem_ids], np.float32)
    weighted_stems, stem_counts = phrase_stems * copy_rates, phrase_stems.sum(1)
    vague_similarities = _compute_similarities(complaints, _load_vague_phrases(), slice(None)).max(1, keepdims=True)

    def compute_batch(rows: slice) -> Affinities:
        scores, is_english = _compute_similarities(complaints, phrases, rows), complaints.is_english[rows, None]
        missing = weighted_stems.sum(1) - (sentence_stems[rows] @ weighted_stems.T).toarray()
        has_stems = (missing < 1e-4) & is_english
        is_concrete = scores >= vague_similarities[rows] + VAGUE_MARGIN
        is_allowed = has_stems | (is_concrete & (phrases.is_paraphrasable | ~is_english))
        is_allowed &= ~find_conflicts(complaints.poles[rows], phrases.poles)
        scores -= ~has_stems * np.where(
            is_english, UNSUPPORTED_PENALTY + COPY_RATE_PENALTY * missing, UNCHECKED_PENALTY
        )
        scores += ((clause_stems[rows] @ phrase_stems.T).toarray() == stem_counts) * (CLAUSE_BONUS * stem_counts)
        scores -= DOUBT_PENALTY * (1 - complaints.confidences[rows, None])
        return Affinities((scores * is_allowed).round(4), has_stems | ~is_english)

    batches = (
        compute_batch(slice(start, start + _BATCH_SIZE)) for start in range(0, len(complaints.rows), _BATCH_SIZE)
    )
    return Affinities(*map(np.concatenate, zip(*batches, strict=True)))


def _compute_similarities(complaints: Complaints, phrases: Phrases, rows: slice) -> NDArray[np.float32]:
    similarities, is_other = complaints.vectors[rows] @ phrases.vectors.T, ~complaints.is_english[rows]
    if is_other.any():  # the gist alone mostly tells attributes apart
        aligned = embed_aligned(complaints.other_clauses[rows])[is_other] @ phrases.aligned_vectors.T
        similarities[is_other] += ALIGNED_WEIGHT * (aligned - similarities[is_other])
    return np.asarray(similarities, np.float32)


@cache
def _load_vague_phrases() -> Phrases:
    return Phrases.from_texts(load_faults().vague_phrases)


def build_stem_matrix(stem_sets: Sequence[Stems], stem_ids: Mapping[str, int]) -> csr_array:
    """Return a 0/1 matrix with a row for each set. Stems outside `stem_ids` are ignored."""
    rows = [sorted(stem_ids[stem] for stem in stems if stem in stem_ids) for stems in stem_sets]
    ids, offsets = np.fromiter(chain(*rows), np.int32), np.cumsum([0, *map(len, rows)])
    return csr_array((np.ones(len(ids), np.float32), ids, offsets), (len(rows), len(stem_ids)))
