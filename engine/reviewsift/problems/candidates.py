"""Proposes the phrases of a category: those whose words, or their synonyms, several reviews have in one clause."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence

from reviewsift.problems.affinity import Complaints
from reviewsift.problems.complaints import MIN_REVIEWS
from reviewsift.problems.faults import Fault, load_faults
from reviewsift.problems.lexicon import load_lexicon
from reviewsift.problems.parts import Parts
from reviewsift.problems.words import (
    Stems,
    extract_stems,
    extract_supported_stems,
    is_vague,
    load_word_lists,
)

MAX_NAME_WORDS = 6
MAX_SYNONYMS = 6  # of a part
MIN_UNCHECKED_FREQUENCY = 5  # of a training gist, for it to name complaints that are not English
_WORD = r"[a-z]+(?:-[a-z]+)?"
# A phrase from the reviews must state a fault: "too sensitive", but not "touch screen".
_EXCERPT = re.compile(rf"\b(too|(?:does not (?:smell|taste)|smells|tastes) like(?: an?)?) ({_WORD})(?: ({_WORD}))?")
_PAST_SMELL = re.compile(r"(?<!does not )\bsmel(?:led|t|l) like")


class StemIndex:
    """The complaints that have each stem in their clause."""

    def __init__(self, complaints: Complaints) -> None:
        self._complaints, self._indices = complaints, defaultdict[str, set[int]](set)
        for index, stems in enumerate(complaints.clause_stems):
            for stem in stems:
                self._indices[stem].add(index)
        self._repeated = {stem for stem, indices in self._indices.items() if len(indices) >= MIN_REVIEWS}

    def is_repeated(self, stems: Stems) -> bool:
        if not stems or not stems <= self._repeated:
            return False
        indices = set.intersection(*(self._indices[stem] for stem in stems))
        return len(indices) >= MIN_REVIEWS and len({self._complaints.rows[index] for index in indices}) >= MIN_REVIEWS


def propose_phrases(complaints: Complaints, clauses: Sequence[str], parts: Iterable[str]) -> list[str]:
    """Return training gists, their predicates after `parts`, and excerpts of the English `clauses`."""
    lexicon, index = load_lexicon(), StemIndex(complaints)
    phrases = {text for text, stems in lexicon.gists.items() if index.is_repeated(stems)}
    if not complaints.is_english.all():
        phrases.update(text for text, frequency in lexicon.frequencies.items() if frequency >= MIN_UNCHECKED_FREQUENCY)
    excerpt_counts = Counter(excerpt for clause in set(clauses) for excerpt in {*_list_excerpts(clause)})
    excerpts = [text for text, count in excerpt_counts.items() if count >= MIN_REVIEWS and not is_vague(text)]
    phrases.update(text for text in excerpts if index.is_repeated(extract_stems(text)))
    predicates = {text: stems for text, stems in lexicon.predicates.items() if index.is_repeated(stems)}
    predicates |= {text: extract_stems(text) for text in excerpts if text.startswith("too ")}
    for part in parts:
        part_stems, implied_stems = extract_stems(part), extract_supported_stems(part)
        phrases.update(
            join_predicate(part, text)
            for text, stems in predicates.items()
            if implied_stems.isdisjoint(stems) and index.is_repeated(part_stems | stems)
        )
    return sorted(text for text in phrases if len(text.split()) <= MAX_NAME_WORDS)


def create_part_fault(terms: Sequence[str]) -> Fault:
    """Return the failure of one part, which has the synonymous `terms`."""
    predicates, terms = load_faults().part_predicates, terms[:MAX_SYNONYMS]
    phrases = (join_predicate(term, predicate) for term in terms for predicate in predicates.phrases)
    return Fault(predicates.names, tuple(phrases), tuple(terms))


def drop_restatements(phrases: Iterable[str], fault_phrases: Iterable[str], parts: Parts) -> Iterator[str]:
    """Yield the phrases that are not vague and do more than restate a fault, as "too loud at night" does."""
    fault_stems = defaultdict(list)
    for text in fault_phrases:
        if stems := extract_stems(text):
            fault_stems[min(stems)].append(stems)
    vague_stems = {*map(extract_stems, load_faults().vague_phrases)}
    for text in (text for text in phrases if extract_stems(text) not in vague_stems):
        topics, supported = parts.find_topics(extract_stems(text)), extract_supported_stems(text)
        restated = (stems for stem in supported for stems in fault_stems.get(stem, ()) if stems <= supported)
        if not any(topics <= parts.find_topics(stems) for stems in restated):
            yield text


def join_predicate(part: str, predicate: str) -> str:
    """Make the singular verb of `predicate` agree with `part`."""
    verb, *rest = predicate.split()
    if re.search(r"[^su]s$", part):
        irregular = {"is": "are", "has": "have", "does": "do", "goes": "go", "dies": "die"}
        verb = irregular.get(verb) or re.sub(r"(?:(?<=ch|sh|ss)e)?s$", "", re.sub("ies$", "y", verb))
    return " ".join([part, verb, *rest])


def _list_excerpts(clause: str) -> Iterator[str]:
    function_words = load_word_lists().function_words
    clause = _PAST_SMELL.sub("smells like", clause.lower().replace("did not", "does not"))
    for opener, first, second in _EXCERPT.findall(clause):
        if first in function_words:
            continue
        is_complete = not second or second in function_words
        if opener == "too":
            yield from [f"too {first}"] if first not in ("many", "much", "few") else []
        elif is_complete:
            yield f"{opener} {first}"
        else:
            yield f"{opener} {first} {second}"
