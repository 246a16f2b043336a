"""Word boundaries in any script."""

import re
from itertools import accumulate, chain, pairwise

import regex
from icu4py.breakers import WordBreaker

from reviewsift.core.types import Span

UNSPACED_SCRIPTS = r"\p{Han}\p{Hiragana}\p{Katakana}ー\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"

_LATIN_WORD = re.compile(r"\w+(?:-\w+)*|'s\b|[^\w\s]")
# Below U+0300 there is no combining mark, which `re` does not count as part of a word, and no unspaced script.
_OTHER_SCRIPT = re.compile("[\u0300-\u1dff\u200c\u2e80-\uffff\U00020000-\U0003ffff]")
_UNSPACED_RUN = rf"(?:[{UNSPACED_SCRIPTS}]\p{{M}}*)+"
_SPACED_CHARACTER = rf"[\w--[{UNSPACED_SCRIPTS}]]"
_WORD = regex.compile(rf"(?V1)({_UNSPACED_RUN})|{_SPACED_CHARACTER}+(?:-{_SPACED_CHARACTER}+)*|'s\b|[^\w\s]")
_UNSPACED = regex.compile(_UNSPACED_RUN)


def find_word_spans(text: str, span: Span | None = None) -> list[Span]:
    """Split `text`, or its `span`, into words. They do not depend on the encoder, so any model can teach another."""
    start, end = span or (0, len(text))
    if text.isascii() or not _OTHER_SCRIPT.search(text, start, end):
        return [match.span() for match in _LATIN_WORD.finditer(text, start, end)]
    matches = _WORD.finditer(text, start, end)
    return [*chain.from_iterable(_segment_run(match) if match[1] else [match.span()] for match in matches)]


def count_words(text: str, start: int, end: int) -> int:
    """Count by spaces, and in a script without them by dictionary."""
    count = text.count(" ", start, end) + 1
    if text.isascii() or not has_unspaced_script(text[start:end]):
        return count
    return sum(text[first].isalnum() for first, _ in find_word_spans(text, (start, end)))


def has_unspaced_script(text: str) -> bool:
    return bool(_UNSPACED.search(text))


def _segment_run(run: regex.Match[str]) -> list[Span]:
    """ICU chooses its dictionary by script, so it needs no locale."""
    word_lengths = map(len, WordBreaker(run[0], "und"))  # its own offsets count UTF-16 code units
    return [*pairwise(accumulate(word_lengths, initial=run.start()))]
