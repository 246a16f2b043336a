"""Prepares users' text for a page: one line of printable characters, of bounded width."""

import unicodedata
from collections.abc import Sequence
from itertools import accumulate

import regex

from reviewsift.text.words import count_words

# Control characters and noncharacters are invalid in XML, and a direction override would reverse the text after it.
_UNPRINTABLE = regex.compile(r"[\p{Cc}\p{Noncharacter_Code_Point}\u202a-\u202e\u2066-\u2069]")
_STARTS_RIGHT_TO_LEFT = regex.compile(r"\P{L}*+[\p{Bidi_Class=R}\p{Bidi_Class=AL}]")
_EMOJI = regex.compile(r"\p{Extended_Pictographic}")  # a box in the PDF unless an emoji font is installed
_WORD_STEM = regex.compile(r"\b\w{3,4}")
_MAX_WORD_WIDTH = 20  # a longer word is cut, not dropped
_MIN_QUOTE_WORDS = 5


def measure_width(text: str) -> int:
    """Return the width of `text` in average Latin characters."""
    return len(text) if text.isascii() else sum(map(_measure_character, text))


def is_right_to_left(text: str) -> bool:
    return bool(_STARTS_RIGHT_TO_LEFT.match(text))


def shorten_text(text: str, max_width: int) -> str:
    text = _normalize_text(text)
    return text if measure_width(text) <= max_width else f"{_take_prefix(text, max_width - 1)}…"


def shorten_name(name: str, max_width: int) -> str:
    """Like `shorten_text`, but keep the end, where the variants of a product differ."""
    name = _normalize_text(name)
    if measure_width(name) <= max_width:
        return name
    suffix = _take_prefix(name[::-1], max_width // 3)[::-1]
    return f"{_take_prefix(name, max_width - measure_width(suffix) - 3)} … {suffix}"


def choose_quote(quotes: Sequence[str], name: str, used: set[str], max_width: int) -> str:
    """Return the one of `quotes` that reads best under the heading `name`, and add it to `used`."""
    stems = set(_WORD_STEM.findall(name.lower()))

    def get_sort_key(quote: str) -> tuple[bool, ...]:
        is_unrelated = stems.isdisjoint(_WORD_STEM.findall(quote.lower()))
        return (
            quote in used,
            is_unrelated,
            bool(_EMOJI.search(quote)),
            count_words(quote, 0, len(quote)) < _MIN_QUOTE_WORDS,
            measure_width(quote) > max_width,
        )

    used.add(quote := min(quotes, key=get_sort_key, default=""))
    return shorten_text(quote, max_width)


def _normalize_text(text: str) -> str:
    return " ".join(_UNPRINTABLE.sub(" ", text).split())


def _measure_character(character: str) -> int:
    return 2 if unicodedata.east_asian_width(character) in "WF" else 1


def _take_prefix(text: str, max_width: int) -> str:
    length = sum(width <= max_width for width in accumulate(map(_measure_character, text[:max_width])))
    boundary = text.rfind(" ", max(length - _MAX_WORD_WIDTH, length // 4), length + 1)
    return text[: boundary if boundary > 0 else length].rstrip(" ,;:")
