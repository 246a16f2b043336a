"""Splits a cell into cleaned sentences that fit the encoder."""

import re
import threading
from collections.abc import Iterator
from itertools import pairwise

from reviewsift.core.languages import ENGLISH
from reviewsift.text.boundaries import find_sentence_starts
from reviewsift.text.cleaning import clean_text
from reviewsift.text.offsets import TracedText
from reviewsift.text.words import find_word_spans, has_unspaced_script

# A token holds at least one byte, so a piece this long fits an encoder's 512 positions.
MAX_SENTENCE_BYTES = 480

# A break between lower-case words after a long line is a wrapped line; any other ends a sentence.
_WRAPPED_LINE = re.compile(r"\n(?<=[^\n]{49}[a-z,]\n)(?=[a-z])")
# A very long unbroken run is no word, so it stands alone.
_LINE = re.compile(r"(?:\S{1,200}(?: |$))+|\S{200}", re.MULTILINE)
_UNSPACED_LINE = re.compile(r"\S[^\n]{0,1999}")  # in other languages, a long run may be a paragraph
_EMOJI = re.compile("[\u231a-\u2bff\U0001f000-\U0001faff][\u200d\u231a-\u2bff\U0001f000-\U0001faff]*")
_EMOJI_LOCK = threading.Lock()
_MAX_EMOJI_PER_RUN = 3
_HAS_WORD = re.compile(r"[^\W_]")


def split_sentences(cell: str, language: str = ENGLISH) -> list[TracedText]:
    text = clean_text(cell, language).replace(_WRAPPED_LINE, " ")
    sentences: list[TracedText] = []
    for line in (_LINE if language == ENGLISH else _UNSPACED_LINE).finditer(text.text):
        for start, end in pairwise([*find_sentence_starts(line[0], language), len(line[0])]):
            sentence = text.get_slice(line.start() + start, line.start() + end - (line[0][end - 1] == " "))
            pieces = _split_to_fit(sentence.replace(_EMOJI, _spell_emoji))
            sentences += (piece for piece in pieces if _HAS_WORD.search(piece.text))
    return sentences


def _spell_emoji(match: re.Match[str]) -> str:
    """Replace a run of emoji by their names: a WordPiece tokenizer maps an emoji and any adjacent word to [UNK]."""
    import emoji  # slow to import, and most files have none

    with _EMOJI_LOCK:  # the library fills its search tree on first use, and another thread would see it incomplete
        found = [*dict.fromkeys(item["emoji"] for item in emoji.emoji_list(match[0]))]
    if not found:
        return match[0]
    names = " ".join(emoji.demojize(character) for character in found[:_MAX_EMOJI_PER_RUN])
    before, after = match.string[: match.start()][-1:], match.string[match.end() :][:1]
    return " " * bool(before.strip()) + names + " " * bool(after.strip())


def _split_to_fit(text: TracedText) -> Iterator[TracedText]:
    """Split a run-on sentence, at a clause boundary where there is one and else between words."""
    start, end = 0, len(text.text)
    while start < end:
        window = text.text[start : min(end, start + MAX_SENTENCE_BYTES)]
        window = window.encode()[:MAX_SENTENCE_BYTES].decode(errors="ignore")
        length = len(window)
        if start + length < end:
            cuts = (window.rfind(mark, length // 2) for mark in ("; ", ".. ", " but ", ", ", " and ", " "))
            length = next((window.index(" ", cut) for cut in cuts if cut > 0), 0) or _find_unspaced_cut(window)
        yield text.get_slice(start, start + length)
        start += length + (text.text[start + length : start + length + 1] == " ")


def _find_unspaced_cut(window: str) -> int:
    """Return the offset after the last comma in the second half of `window`, or else the start of its last word."""
    half = len(window) // 2
    comma_end = max(window.rfind(comma, half) for comma in "，、；") + 1
    if comma_end or not has_unspaced_script(window[half:]):
        return comma_end or len(window)
    return max(find_word_spans(window)[-1][0], half)
