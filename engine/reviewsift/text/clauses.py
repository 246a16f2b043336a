"""Splits a sentence into clauses, the unit that is labelled and counted."""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from typing import NamedTuple

from reviewsift.core.languages import ENGLISH
from reviewsift.core.types import Span
from reviewsift.text.conjunctions import CONJUNCTIONS, Conjunctions
from reviewsift.text.words import count_words, find_word_spans, has_unspaced_script

LONG_CLAUSE_WORDS = 30
_COMMAS, _SEMICOLONS = "，、،", "；؛"  # of other scripts, where no space need follow
_PHRASE_SEPARATOR = re.compile(
    rf"(?:[,;:](?!\d)|[()!{_COMMAS}{_SEMICOLONS}：（）！]|\.\.+|--+| -(?= )"
    r"| (?:but|and|although|though|however|except|because|plus)\b)+ ?",
    re.IGNORECASE,
)
_STATEMENT = r"(?:the|its) (?:[\w-]+ ){1,3}(?:is|are|was|were|feels?|looks?|seems?) "
# The group is the space between two statements that have subjects of their own.
_ENUMERATION = re.compile(
    rf"\b{_STATEMENT}[^,;]{{1,60}}?,?(?:(?<=,)|(?= and ))( )(?=(?:and )?{_STATEMENT})", re.IGNORECASE
)


class _Separators(NamedTuple):
    contrast: re.Pattern[str]
    coordination: re.Pattern[str]


def split_clauses(sentence: str, language: str = ENGLISH) -> list[Span]:
    """Split a cleaned sentence at each contrast, and a clause again if it is an enumeration or a run-on."""
    separators = _compile_separators(language)
    clauses: list[Span] = []
    contrasts = _find_separators(sentence, (0, len(sentence)), separators.contrast)
    contrasted = _split_span(sentence, (0, len(sentence)), contrasts, min_word_count=2)
    for clause in (statement for span in contrasted for statement in _split_enumeration(sentence, span)):
        if count_words(sentence, *clause) > LONG_CLAUSE_WORDS:
            coordinations = _find_separators(sentence, clause, separators.coordination)
            clauses += _split_span(sentence, clause, coordinations, min_word_count=9)
        else:
            clauses.append(clause)
    return clauses


def _split_enumeration(sentence: str, span: Span) -> Iterator[Span]:
    """In one clause, a clear verdict would hide the others that fit no attribute well."""
    separators = (match.span(1) for match in _ENUMERATION.finditer(sentence, *span))
    return _split_span(sentence, span, separators, min_word_count=4)


@cache
def _compile_separators(language: str) -> _Separators:
    words = CONJUNCTIONS.get(language, Conjunctions())
    contrast, coordination = ["(?<=;) "], ["(?<=,) "]
    if language != ENGLISH:
        contrast.append(f"(?<=[{_SEMICOLONS}]) ?")
        coordination.append(f"(?<=[{_COMMAS}]) ?")
    for patterns, alternatives in (contrast, words.contrast), (coordination, words.coordination):
        if alternatives and has_unspaced_script(alternatives):
            patterns.append(f" ?(?=(?:{alternatives}))")
        elif alternatives:  # `\b` fails after a combining mark
            patterns.append(rf" (?=(?:{alternatives})(?!\w))")
    if words.adverbial_contrast:
        contrast.append(rf"(?<=,) (?=(?:{words.adverbial_contrast})\b)")
    if words.final_contrast:
        contrast += (f"(?<={word}[{_COMMAS},]) ?|(?<={word}) " for word in words.final_contrast.split("|"))
    if language == "th":  # where a space stands for a comma or a full stop
        coordination.append(" ")
    return _Separators(*(re.compile("|".join(patterns), re.IGNORECASE) for patterns in (contrast, coordination)))


def _find_separators(sentence: str, span: Span, pattern: re.Pattern[str]) -> list[Span]:
    """Return the matches of `pattern` that are not inside a word, as "但" is in "不但"."""
    separators = [match.span() for match in pattern.finditer(sentence, *span)]
    if all(start < end for start, end in separators):
        return separators
    word_starts = {start for start, _ in find_word_spans(sentence, span)}
    return [(start, end) for start, end in separators if start < end or start in word_starts]


def _split_span(sentence: str, span: Span, separators: Iterable[Span], min_word_count: int) -> Iterator[Span]:
    start, end = span
    for first, last in separators:
        if (
            start < first
            and min(count_words(sentence, start, first), count_words(sentence, last, end)) >= min_word_count
        ):
            yield start, first
            start = last
    yield start, end


def get_phrase_around(sentence: str, span: Span) -> str:
    """Return the text around `span`, up to the nearest punctuation or conjunction on each side."""
    start, end = 0, len(sentence)
    for separator in _PHRASE_SEPARATOR.finditer(sentence):
        if separator.end() <= span[0]:
            start = separator.end()
        elif separator.start() >= span[1]:
            end = separator.start()
            break
    return sentence[start:end]
