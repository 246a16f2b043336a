"""Names a cluster with the phrase that is true of most of its complaints."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from reviewsift.models.embedding import Vectors
from reviewsift.problems.affinity import Affinities, Complaints, Phrases
from reviewsift.problems.candidates import MAX_NAME_WORDS, join_predicate
from reviewsift.problems.faults import Fault
from reviewsift.problems.leaves import Leaf
from reviewsift.problems.lexicon import load_lexicon
from reviewsift.problems.words import extract_stems

FREQUENCY_BONUS = 0.015  # times the logarithm of a phrase's frequency as a training gist
MIN_PHRASE_SHARE = 0.6
MIN_STEM_SHARE = 0.5  # of the English complaints, that must have each word which a fault's other name adds
MIN_ALTERNATIVE_SHARE = 0.75  # instead, for "catches fire" to replace "smoke, sparks or burning"
ADDED_STEM_BONUS = 0.1  # such a name is more concrete than the default
MIN_SECOND_TERM_SHARE = 0.25  # for a synonym of a part to be named too: "keypad or buttons"


def choose_name(leaves: Sequence[Leaf], complaints: Complaints, phrases: Phrases, affinities: Affinities) -> str:
    """Return the name of the cluster of `leaves`."""
    members = np.concatenate([leaf.members for leaf in leaves])
    english = members[complaints.is_english[members]]
    if fault := next((leaf.fault for leaf in leaves if leaf.fault), None):
        counts = Counter(chain(*(complaints.sentence_stems[index] for index in english)))
        shares = {stem: count / len(english) for stem, count in counts.items()}
        if fault.terms:
            name = _compose_part_name(fault, shares)
        else:
            shares |= dict.fromkeys(complaints.common_stems, 1.0)
            name = _choose_fault_name(fault, shares, complaints.vectors[members].mean(0))
    else:
        name = _choose_phrase(leaves, phrases, affinities, english if len(english) else members)
    return name[0].upper() + name[1:]


def _choose_phrase(leaves: Sequence[Leaf], phrases: Phrases, affinities: Affinities, members: NDArray[np.int64]) -> str:
    """Among the phrases that most of `members` support, the one nearest to its supporters wins: the most detailed."""

    def score_column(column: int) -> tuple[float, float]:
        is_supported = affinities.is_supported[members, column]
        mean_score = affinities.scores[members, column][is_supported].sum() / max(1, is_supported.sum())
        bonus = FREQUENCY_BONUS * math.log1p(load_lexicon().frequencies.get(phrases.texts[column], 0))
        return min(is_supported.mean(), MIN_PHRASE_SHARE), mean_score + bonus

    return phrases.texts[max((leaf.columns[0] for leaf in leaves), key=score_column)]


def _choose_fault_name(fault: Fault, shares: Mapping[str, float], centroid: Vectors) -> str:
    """`shares` has the share of the complaints that support each stem."""
    if len(fault.names) == 1:
        return fault.names[0]
    names = Phrases.from_texts(fault.names)
    added_stems = [stems - names.stems[0] for stems in names.stems]
    min_share = MIN_ALTERNATIVE_SHARE if " or " in fault.names[0] else MIN_STEM_SHARE
    is_true = [all(shares.get(stem, 0) >= min_share for stem in stems) for stems in added_stems]
    scores = names.vectors @ centroid + ADDED_STEM_BONUS * np.array([*map(bool, added_stems)])
    return fault.names[np.where(is_true, scores.round(4), -1).argmax()]


def _compose_part_name(fault: Fault, shares: Mapping[str, float]) -> str:
    def get_share(text: str) -> float:
        return min(shares.get(stem, 0) for stem in extract_stems(text))

    def get_term_key(term: str) -> tuple[int, float]:
        return len(term.split()) if get_share(term) >= MIN_STEM_SHARE else 0, get_share(term)

    first, *others = sorted(fault.terms, key=get_term_key, reverse=True)
    seconds = [
        term for term in others if get_share(term) >= MIN_SECOND_TERM_SHARE and get_share(first) < MIN_ALTERNATIVE_SHARE
    ]
    second = next((term for term in seconds if extract_stems(term).isdisjoint(extract_stems(first))), None)
    # "Broke" also supports "stops working", so the more specific predicate, the last, goes first.
    predicate = next((text for text in reversed(fault.names) if get_share(text) >= MIN_STEM_SHARE), None)
    subject = f"{first} or {second}" if second else first
    if predicate is None:
        return f"faulty {subject}" if second else f"broken or faulty {first}"
    name = join_predicate(subject, predicate)
    return name if len(name.split()) <= MAX_NAME_WORDS else join_predicate(first, predicate)
