"""Regular expressions for a search term's whole words and their inflections, in any script.

The patterns are valid both in polars and in the `regex` package's version 1. They avoid `\\b`, which polars cannot
evaluate with its fast engine on non-ASCII text.
"""

import unicodedata
from collections import defaultdict
from functools import cache

import polars as pl
import regex
from Stemmer import Stemmer, algorithms

from reviewsift.core.languages import ENGLISH, LANGUAGE_NAMES
from reviewsift.text.wordnet import load_adjective_nouns

# These scripts put no spaces between words, or attach particles that no stemmer removes, so they match as substrings.
_UNSEGMENTED = r"[\p{Han}\p{Hiragana}\p{Katakana}ー\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}\p{Hangul}\p{Hebrew}]"
_ALPHANUMERIC = r"\p{L}\p{N}\p{M}"
_WORD_CHARACTER = rf"[[{_ALPHANUMERIC}]--{_UNSEGMENTED}]"
_BOUNDARY = rf"[[^{_ALPHANUMERIC}]{_UNSEGMENTED}]"
_WORD_START = rf"(?:^|{_BOUNDARY})\p{{M}}*"  # an emoji can end in a combining mark
_DIACRITIC = "[\u0300-\u036f\u0591-\u05bd\u05bf\u05c1\u05c2\u05c7\u064b-\u065f\u0670]"
_TOKEN = regex.compile(rf"(?V1)(?P<word>[\p{{L}}\p{{N}}--{_UNSEGMENTED}]{_WORD_CHARACTER}*)|{_UNSEGMENTED}+")
_STEMMER_BY_SCRIPT = {"ARABIC": "arabic", "CYRILLIC": "russian", "DEVANAGARI": "hindi", "GREEK": "greek"}
_PREFIXING_LANGUAGES = ("arabic", "indonesian")  # their stemmers remove prefixes too


def build_term_pattern(term: str, texts: pl.Series, language: str = ENGLISH) -> tuple[str, str, str]:
    """Return the patterns for the left boundary, `term` with the inflections in `texts`, and the right boundary."""
    tokens = list(_TOKEN.finditer(unicodedata.normalize("NFC", term)))
    if not tokens:  # an emoji or other symbols
        return "", pl.escape_regex(term), ""
    pattern = ""
    for index, token in enumerate(tokens):
        if index:
            needs_separator = bool(token["word"] and tokens[index - 1]["word"])
            pattern += f"[^{_ALPHANUMERIC}]" * needs_separator + r"[^\p{L}\p{N}]*"
        if token["word"]:
            inflections = "|".join(map(pl.escape_regex, _list_inflections(token[0], texts, language)))
            pattern += f"(?:{inflections})"
            if index + 1 < len(tokens):  # the next word need only be looked up where this one occurs
                texts = texts.filter(texts.str.contains(inflections))
        else:
            pattern += _build_accent_pattern(_fold_accents(token[0]))
    return _WORD_START * bool(tokens[0]["word"]), pattern, f"(?:$|{_BOUNDARY})" * bool(tokens[-1]["word"])


def _list_inflections(word: str, texts: pl.Series, text_language: str) -> list[str]:
    """Return `word` and its inflections and -y adjective in `texts`. Only words that contain its root are stemmed."""
    default = name if (name := LANGUAGE_NAMES[text_language].lower()) in algorithms() else "english"
    language = _STEMMER_BY_SCRIPT.get(unicodedata.name(word[0], "").partition(" ")[0], default)
    stemmer = Stemmer(language)  # not thread-safe, so not shared

    def get_stem(spelling: str) -> str:
        normalized = _fold_accents(spelling) if language == "english" else unicodedata.normalize("NFC", spelling)
        stem = stemmer.stemWord(normalized.lower())
        # The Arabic stemmer removes fewer suffixes from a word with the article, so it takes a second pass.
        return _fold_accents(stemmer.stemWord(stem) if language == "arabic" else stem)

    stem, folded = get_stem(word), _fold_accents(word)

    def is_word_form(spelling: str) -> bool:
        lowercase = _fold_accents(spelling)
        # The stemmer keeps the suffix -y. WordNet relates "rusty" to "rust", but not "battery" to "batter".
        nouns = load_adjective_nouns().get(lowercase, []) if language == "english" and lowercase.endswith("y") else []
        # An omitted accent can change the stem: "bateria" and "baterías".
        return get_stem(lowercase) == get_stem(folded) or stem in map(get_stem, [spelling, *nouns])

    root = regex.sub("(?<=.)(?:ie|[eily])$", "", stem)  # the English stemmer rewrites these: dying, die; easy, easi
    prefix = f"{_WORD_CHARACTER}*" if language in _PREFIXING_LANGUAGES else _WORD_START
    roots = "|".join(map(_build_accent_pattern, {root, root if folded.startswith(root) else folded}))
    extracted = pl.col("text").str.extract_all(f"(?i){prefix}(?:{roots}){_WORD_CHARACTER}*").explode()
    matches = texts.to_frame("text").lazy().select(extracted).drop_nulls().unique().collect().to_series()
    candidates = {token[0] for match in matches for token in _TOKEN.finditer(match)}
    return sorted({word, *filter(is_word_form, candidates)})


def _fold_accents(text: str) -> str:
    return unicodedata.normalize("NFC", regex.sub(_DIACRITIC, "", unicodedata.normalize("NFD", text.lower())))


def _build_accent_pattern(folded: str) -> str:
    """Match `folded` with any diacritics, composed or decomposed."""
    variants = _get_accented_variants()
    spellings = ({letter, unicodedata.normalize("NFD", letter), *variants.get(letter, ())} for letter in folded)
    return "".join(f"(?:{'|'.join(map(pl.escape_regex, sorted(options)))}){_DIACRITIC}*" for options in spellings)


@cache
def _get_accented_variants() -> dict[str, list[str]]:
    variants = defaultdict(list)
    for letter in filter(unicodedata.decomposition, map(chr, range(0xC0, 0x2000))):
        variants[_fold_accents(letter)].append(letter)
    return variants
