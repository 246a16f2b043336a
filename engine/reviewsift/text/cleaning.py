"""Removes markup and boilerplate from a cell and normalizes the rest, keeping offsets."""

import html
import re

import ftfy

from reviewsift.core.languages import ENGLISH
from reviewsift.text.contractions import expand_contractions
from reviewsift.text.notices import BRAND_REPLY, DISCLOSURE_TAG, FREE_PRODUCT
from reviewsift.text.offsets import Replacement, TracedText

_NOTICE = rf"(?:{FREE_PRODUCT}|the media could not be loaded)"
TRANSLATION_MARKER = re.compile(r"\(Translated by Google\)", re.IGNORECASE)
_ENTITY = re.compile(r"&(?:amp;)*(#?\w{2,8};)", re.IGNORECASE)
_EMOJI = "\u2600-\u27bf\u2b00-\u2bff\U0001f000-\U0001faff\u200d\ufe0f"
# It starts with a character class, which the regex engine scans for far faster than it tries lookbehinds.
_ATTACHED_EMOJI = rf"[{_EMOJI}](?:(?<=\w.)[{_EMOJI}]*|(?<![{_EMOJI}].)[{_EMOJI}]*+(?=\w))"
_URL_END = r'\s<>"\u3000-\u9fff\uff00-\uffef'  # Chinese and Japanese continue without a space
_AUTOMATIC_TITLE = r"\A\s*(?:one|two|three|four|five) stars?\s*\Z"
_READ_MORE = r"(?:(?<=[.!?…])|^) ?(?-i:Read [Mm]ore|READ MORE)\s*\Z"
_VOTES = r"\b(?:[\d,]+ people|one person) found this helpful\.?(?:\s*Helpful)?(?:\s*Report(?: abuse)?)?"


def _compile_pattern(source: str) -> re.Pattern[str]:
    return re.compile(source, re.IGNORECASE | re.MULTILINE)


def _separate_emoji(match: re.Match[str]) -> str:
    """Tokenizers turn a word that touches an emoji into one unknown token."""
    before, after = match.string[match.start() - 1 : match.start()], match.string[match.end() : match.end() + 1]
    return " " * before.isalnum() + match[0] + " " * after.isalnum()


_MARKUP: list[tuple[re.Pattern[str], Replacement]] = [
    (_compile_pattern(r"[^\x00-\x7f]{2,60}"), lambda match: ftfy.fix_encoding(match[0])),
    (_ENTITY, lambda match: decode_entities(match[0])),
    (_compile_pattern(r"_x00([01][0-9a-f])_"), lambda match: chr(int(match[1], 16))),  # xlsx's escapes
    (_compile_pattern(r"</?(?:br|p|div|li|ul|ol|h\d)\b[^<>]{0,500}>"), "\n"),
    (_compile_pattern(r"</?(?:a|b|i|u|em|strong|span|font|img|input)(?:\s[^<>=]{1,30}=[^<>]{0,500})?/?>"), ""),
    (_compile_pattern(r"\x1b\[[\d;]*m"), ""),
    (_compile_pattern(r"\[\[VIDEOID:\w+\]\]|\[\[ASIN:\w+ ?|\]\]"), ""),
]
# Google Maps has the original text before the translation, or after it under "(Original)".
_TRANSLATION: list[tuple[re.Pattern[str], Replacement]] = [
    (_compile_pattern(rf"(?s)\A.*?{TRANSLATION_MARKER.pattern}|\(Original\).*"), ""),
]
_NOISE: list[tuple[re.Pattern[str], Replacement]] = [
    (_compile_pattern(rf"(?<![a-z\d_])(?:https?://|www\.)[^{_URL_END}]*[^{_URL_END}.,!?)\]]"), ""),
    (_compile_pattern(BRAND_REPLY), ""),
    (_compile_pattern(r"(?:[☐⬜🔲◻]|^ *\[ \])[^\n☐☑☒✅✔✓⬜🔲◻]*"), ""),  # unticked options of a review template
    (_compile_pattern(_ATTACHED_EMOJI), _separate_emoji),
    (_compile_pattern(rf"\[?\b{_NOTICE}\.?\]?|{DISCLOSURE_TAG}|{_AUTOMATIC_TITLE}|{_READ_MORE}|{_VOTES}"), ""),
    (_compile_pattern("[\u2018\u2019\u00b4`]"), "'"),
    (_compile_pattern("[\u201c\u201d]"), '"'),
    (_compile_pattern("[\x00-\x08\x0e-\x1b\x7f\u00ad\u200b\u200e\u200f\u202a-\u202e\u2066-\u2069\ufeff\ufe0f]"), ""),
    (_compile_pattern(r"\s{2,}|[^\S \n]"), lambda match: "\n" if {"\n", "\r"} & set(match[0]) else " "),
]


def clean_text(cell: str, language: str = ENGLISH) -> TracedText:
    text = TracedText.from_source(cell)
    for pattern, replacement in _MARKUP + _TRANSLATION * bool(TRANSLATION_MARKER.search(cell)) + _NOISE:
        text = text.replace(pattern, replacement)
    return expand_contractions(text) if language == ENGLISH else text  # French "dont" is no contraction


def decode_entities(text: str) -> str:
    """Unlike `html.unescape`, require the semicolon ("R&D&copy") and undo repeated escaping."""
    return _ENTITY.sub(lambda match: html.unescape("&" + match[1]), text)


def strip_markup(excerpt: str) -> str:
    """Return `excerpt` without HTML, entities and mojibake, for display."""
    for pattern, replacement in _MARKUP:
        excerpt = pattern.sub(replacement, excerpt)
    return excerpt
