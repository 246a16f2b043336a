"""Reduces names and reviews to stems, so that a name can be checked against the text that it describes."""

import re
import tomllib
from collections import defaultdict
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import pairwise
from typing import NamedTuple

from Stemmer import Stemmer

from reviewsift.settings import get_resource_path

type Stems = frozenset[str]

_WORD = re.compile(r"[^\W_]+")
_TOKEN = re.compile(r"[^\W_]+|[,.;:!?]")
_NEGATIONS = {"not", "no", "never", "nothing", "without", "barely", "hardly", "unable", "lack", "lacks"}
_SCOPE_ENDS = {*",.;:!?", "but", "and", "because", "my", "i"}
NEGATED, _EXCESSIVE = "not_", "too_"
CACHE_SIZE = 20_000  # texts; a sample is tokenized once to fit and to assign


@dataclass(frozen=True)
class WordLists:
    function_words: frozenset[str]
    vague_words: frozenset[str]
    verdict_words: frozenset[str]
    degree_words: frozenset[str]
    subjects: list[str]
    rewrites: list[tuple[re.Pattern[str], str]]
    implied_stems: dict[str, set[str]]  # by the stem of a review's word


@cache
def load_word_lists() -> WordLists:
    lists = tomllib.loads(get_resource_path("assets/problems/words.toml").read_text(encoding="utf-8"))
    implied_stems = defaultdict[str, set[str]](set)
    for name_words, review_words in lists["synonyms"].items():
        for word in review_words.split():
            implied_stems[_stem_entry(word)].update(map(_stem_entry, name_words.split()))
    rewrites = [(re.compile(pattern), replacement) for pattern, replacement in lists["rewrites"]]
    function, vague, verdict, degree = (
        frozenset(lists[key].split()) for key in ("function", "vague", "verdict", "degree")
    )
    return WordLists(
        function,
        vague,
        verdict,
        degree,
        lists["subjects"],
        rewrites,
        dict(implied_stems),
    )


def _stem_entry(entry: str) -> str:
    prefix, separator, word = entry.rpartition("_")
    return prefix + separator + stem_word(word)


@lru_cache(maxsize=100_000)
def stem_word(word: str) -> str:
    return str(Stemmer("english", 0).stemWord(word))  # a stemmer is not thread-safe, so it is not shared


def split_words(text: str) -> list[str]:
    return _WORD.findall(text.lower())


def extract_content_words(text: str) -> set[str]:
    return set(split_words(text)) - load_word_lists().function_words


class Tokens(NamedTuple):
    terms: tuple[str, ...]  # every word's stem, in order
    stems: Stems  # of the content words
    verdicts: (
        Stems  # the stems that follow a copula or a degree word, or stand alone: "is small", but not "small kitchen"
    )


@lru_cache(maxsize=CACHE_SIZE)
def rewrite_text(text: str) -> str:
    text = text.lower()
    for pattern, replacement in load_word_lists().rewrites:
        text = pattern.sub(replacement, text)
    return text


@lru_cache(maxsize=CACHE_SIZE)
def tokenize_text(text: str) -> Tokens:
    """Stem the words of `text`. A negated word is another stem, "not_last", and an excess adds one, "too_small"."""
    lists = load_word_lists()
    terms, stems, verdicts, prefix = [], set(), set(), ""
    for previous, word in pairwise([".", *_TOKEN.findall(rewrite_text(text))]):
        if word in _NEGATIONS:
            prefix = NEGATED
        elif word in _SCOPE_ENDS:
            prefix = ""
        elif word not in lists.function_words:
            word, prefix = prefix + stem_word(word), ""  # noqa: PLW2901
            stems.add(word)
            if previous in ("too", "runs"):
                stems.add(_EXCESSIVE + word)
            if previous in lists.degree_words:
                verdicts.add(word)
        terms.append(word)
    return Tokens(tuple(terms), frozenset(stems), frozenset(verdicts))


def extract_stems(text: str) -> Stems:
    return tokenize_text(text).stems


@lru_cache(maxsize=CACHE_SIZE)
def extract_supported_stems(text: str) -> Stems:
    """Return the stems that a name of `text` may use: its own, and their synonyms."""
    _, stems, verdicts = tokenize_text(text)
    return _add_synonyms(stems).union(_EXCESSIVE + stem for stem in _add_synonyms(verdicts))


def _add_synonyms(stems: Stems) -> Stems:
    implied_stems = load_word_lists().implied_stems
    return stems.union(*(implied_stems[stem] for stem in stems if stem in implied_stems))


def is_vague(phrase: str) -> bool:
    """Return whether `phrase` only passes a verdict: "does not work well", "poor sound"."""
    lists, words = load_word_lists(), extract_content_words(phrase)
    return words <= lists.vague_words or not words.isdisjoint(lists.verdict_words)
