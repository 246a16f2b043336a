"""Finds where the sentences of a line start."""

import re

import sentencex

from reviewsift.core.languages import ENGLISH

_OPENER = r"(?:The|This|They|It|I|We|However|My|But|Also|Not|Overall|Very|Update|Pros|Cons)[ :,]"
_ABBREVIATION = re.compile(
    r"(?<![\w'.-])(?:Mrs?|Ms|Dr|Prof|St|Mt|Jr|Inc|Ltd|Corp|Co|Bros|Jan|Feb|Mar|Apr|Jun|Jul|Aug|Sept?|Oct|Nov|Dec"
    r"|vs|[Aa]pprox|e\.g|i\.e|E\.g|I\.e|\d*[ap]\.m|(?:[A-Z]\.)*[A-Z])\Z"
)
_SENTENCE_OPENING = re.compile(rf" ?{_OPENER}")  # even after an abbreviation: "size M. It was tight"
_UNIT = re.compile(r"(?:(?<![a-z])(?:oz|lbs?|ft|qt|gal|cu|sq|fl|etc)|\d ?(?:in|mins?|hrs?|sec))\Z")
_CONTINUATION = re.compile(r" [a-z\d(]")
_MAX_ABBREVIATION_LENGTH = 12
# Marks that end a sentence, and what closes behind them. An opening bracket or quote goes with the next sentence.
_ENDING = re.compile(r"""[.!?。！？][.!?。！？)\]"'”’]*(?: [.!?)]+(?= ))*""")
_ELLIPSIS = re.compile(r"""\.[. ]*\.[)\]"']*""")  # the sentence continues after it
# "works.Then" lacks a space; "3.5" and "SHOP.COM" are not.
_UNSPACED_START = re.compile(r"[A-Z][a-z]|I |(?!COM|NET|ORG)[A-Z]{3}|[\u2600-\U0010ffff]")
_GAP = re.compile(r"[\u2600-\U0010ffff]{0,20} (?:[^\w\s]{1,20} ){0,20}")  # emoji belong to the sentence before them
# Where an export dropped a line break: "works greatThe lid leaks".
_MISSING_LINE_BREAK = re.compile(rf"[a-z]{{3}}(?={_OPENER})")
# `sentencex` expects edited prose, and misses these: "gut!!! super", "datang.tolong".
_INFORMAL_ENDING = re.compile(r"[!?]+ (?=[\w¿¡])|(?<=[^\W\d_]{4})[.!?]++(?!com\b|net\b|org\b)(?=[^\W\d_]{3})", re.I)


def find_sentence_starts(line: str, language: str = ENGLISH) -> list[int]:
    starts = _find_english_starts(line) if language == ENGLISH else _find_other_starts(line, language)
    return sorted({0, *starts} - {len(line)})


def _find_other_starts(line: str, language: str) -> set[int]:
    starts = {boundary["start_index"] for boundary in sentencex.get_sentence_boundaries(language, line)}
    starts.update(ending.end() for ending in _INFORMAL_ENDING.finditer(line))
    return {start + (line[start : start + 1] == " ") for start in starts}


def _find_english_starts(line: str) -> set[int]:
    starts = {found.end() for found in _MISSING_LINE_BREAK.finditer(line)}
    for ending in _ENDING.finditer(line):
        if _is_sentence_end(line, ending):
            starts.add((_GAP.match(line, ending.end()) or ending).end())
    return starts


def _is_sentence_end(line: str, ending: re.Match[str]) -> bool:
    (start, end), marks = ending.span(), ending[0]
    if marks[0] > "\x7f":  # these scripts use no spaces
        return True
    if _ELLIPSIS.fullmatch(marks):
        return False
    if marks == ".":
        before = line, max(start - _MAX_ABBREVIATION_LENGTH, 0), start
        if _ABBREVIATION.search(*before):
            return bool(_SENTENCE_OPENING.match(line, end))
        if _UNIT.search(*before) and _CONTINUATION.match(line, end):
            return False
    return line[end : end + 1] == " " or bool(_UNSPACED_START.match(line, end))
