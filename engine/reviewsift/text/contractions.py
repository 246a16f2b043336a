"""Expands contractions, as in Tian and White."""

import re

from reviewsift.text.offsets import TracedText

_NEGATED = re.compile(
    r"\b(do|does|did|is|are|was|were|has|have|had|could|would|should|must|need|ca|wo|ai) ?n'?t\b|\b(can)not\b", re.I
)
_IRREGULAR = {"ca": "can", "wo": "will", "ai": "is"}
_ENDING = re.compile(r"(?<=[a-z])'(m|re|ve|ll)\b", re.I)
_ENDINGS = {"m": "am", "re": "are", "ve": "have", "ll": "will"}
# After any other word, 's may be a possessive.
_PRONOUN_S = re.compile(
    r"'(?:(?<=\b(?:it|he)')|(?<=\b(?:she|who)')|(?<=\b(?:that|what|here)')|(?<=\bthere'))s\b(?=( been\b| got\b)?)", re.I
)


def expand_contractions(text: TracedText) -> TracedText:
    # A negation is replaced as a whole word, so that no highlight starts in the middle of "don't".
    text = text.replace(_NEGATED, _expand_negation)
    text = text.replace(_ENDING, lambda match: _match_case(match[0], " " + _ENDINGS[match[1].casefold()]))
    return text.replace(_PRONOUN_S, lambda match: _match_case(match[0], " has" if match[1] else " is"))


def _expand_negation(match: re.Match[str]) -> str:
    verb = (match[1] or match[2]).lower()
    return _match_case(match[0], _IRREGULAR.get(verb, verb) + " not")


def _match_case(original: str, expansion: str) -> str:
    if original.isupper():
        return expansion.upper()
    return expansion.capitalize() if original[0].isupper() else expansion
