"""Detects the language of each review."""

import re
from collections import Counter
from collections.abc import Collection
from functools import cache
from math import log1p
from typing import NamedTuple
from unicodedata import normalize

from py3langid.langid import MODEL_FILE, LanguageIdentifier

from reviewsift.core.languages import ENGLISH, LANGUAGE_NAMES
from reviewsift.errors import UserError
from reviewsift.text.cleaning import TRANSLATION_MARKER, clean_text

# Identification is unreliable on short text, so another language needs a large log-odds margin over English,
# unless the file has clear cases of it.
_CLEAR_MARGIN = 12.0
_MIN_MARGIN = 2.0
_DOMINANT_SHARE, _PRESENT_SHARE = 0.3, 0.02  # of a file's reviews
# Priors, which decide between similar languages. The identifier's log-odds are overconfident by about this weight.
_PRIOR_WEIGHT = 4.0
_COMMON_LANGUAGES = frozenset({"ar", "de", "es", "fr", "id", "it", "ja", "ko", "nl", "pl", "pt", "ru", "tr", "zh"})
_COMMON_LANGUAGE_COUNT = 3  # as if the file had this many more clear cases of each
_SAMPLE_CHARACTERS = 300
_MAX_SHORT_WORDS = 6
_ENGLISH_OPINIONS = frozenset(
    re.findall(
        r"\w+",
        """great good best nice love loved lovely amazing awesome delicious tasty yummy fresh wonderful beautiful
        fantastic perfect excellent worst awful bland stale soggy dry greasy salty overcooked overpriced poor""",
    )
)
# Indic and South-East Asian words have combining marks, which `\w` lacks, and one Chinese character can be a word.
_WORD = re.compile(r"https?://\S+|([\u0900-\u0eff\u1000-\u109f\u1780-\u17ff]{2,}|[^\W\d_]{2,}|[\u4e00-\u9fff])")
_ENGLISH_WORDS = frozenset({"the", "and", "this", "with", "it", "not", "very", "but", "for", "great", "love", "works"})


class _Evidence(NamedTuple):
    words: list[str]  # distinct; empty if they are plainly English
    margins: dict[str, float]  # of the languages that exceed _MIN_MARGIN
    is_short_english: bool = False

    @property
    def is_clear(self) -> bool:
        return max(self.margins.values(), default=0) > _CLEAR_MARGIN and not self.is_short_english

    def has_foreign_words(self) -> bool:
        """Return whether at least half of the words are missing from an English dictionary."""
        if self.is_short_english or not self.words:
            return False
        from simplemma import is_known  # slow to import, and an English file does not need it

        return 2 * sum(is_known(word, ENGLISH) for word in self.words) <= len(self.words)


def detect_languages(texts: Collection[str], *, expects_others: bool = False) -> list[str]:
    """Return the ISO 639-1 code of each text. `texts` are one file's, whose clear cases decide the unclear ones.

    With `expects_others`, a short text may be in any common language, even if no other text is.
    """
    all_evidence = [*map(_collect_evidence, texts)]
    counts: Counter[str] = Counter()

    def choose_language(margins: dict[str, float]) -> str:
        def get_score(code: str) -> float:
            prior_count = counts[code] + _COMMON_LANGUAGE_COUNT * (code in _COMMON_LANGUAGES)
            return margins[code] + _PRIOR_WEIGHT * log1p(prior_count)

        return max(margins, key=get_score)

    counts.update([choose_language(evidence.margins) for evidence in all_evidence if evidence.is_clear])
    dominant = [code for code, count in counts.most_common() if count > _DOMINANT_SHARE * len(texts)]
    present = {code for code, count in counts.items() if count > max(_PRESENT_SHARE * len(texts), 1)}
    present |= _COMMON_LANGUAGES if expects_others else set()

    def decide_language(evidence: _Evidence) -> str:
        if evidence.is_clear or any(code in evidence.margins for code in dominant):
            return choose_language(evidence.margins)
        margins = {code: margin for code, margin in evidence.margins.items() if code in present}
        margins |= dict.fromkeys(dominant[:1], _MIN_MARGIN)  # slang and typos resemble no language
        return choose_language(margins) if margins and evidence.has_foreign_words() else ENGLISH

    return [*map(decide_language, all_evidence)]


def _collect_evidence(text: str) -> _Evidence:
    if TRANSLATION_MARKER.search(text):  # a translated review is judged by its translation
        text = clean_text(text).text
    # Deduplicate words: repetition inflates the margin of any language.
    words = [*dict.fromkeys(filter(None, _WORD.findall(normalize("NFC", text[:_SAMPLE_CHARACTERS].lower()))))]
    if len(_ENGLISH_WORDS.intersection(words)) >= min(3, len(words)):  # fast path
        return _Evidence([], {})
    scores = dict(_load_identifier().rank(" ".join(words)))
    margins = {code: margin for code in LANGUAGE_NAMES if (margin := scores[code] - scores[ENGLISH]) > _MIN_MARGIN}
    return _Evidence(words, margins, _is_short_english(text))


def _is_short_english(text: str) -> bool:
    """Return whether `text` is an English opinion of something with a foreign name, as in "Great chili con carne"."""
    words = re.findall(r"\w+", text[:_SAMPLE_CHARACTERS].lower())
    return len(words) <= _MAX_SHORT_WORDS and text.isascii() and not _ENGLISH_OPINIONS.isdisjoint(words)


@cache
def _load_identifier() -> LanguageIdentifier:
    try:
        return LanguageIdentifier.from_model_file(MODEL_FILE)
    except OSError as error:  # it unpacks its model there
        raise UserError(f"Could not write to the temporary directory: {error.strerror}. Free space there.") from error
