"""How well the multilingual model reads each language, from the F1 scores that ship with it."""

import json
from functools import cache

from reviewsift.core.languages import ENGLISH
from reviewsift.settings import get_resource_path

MULTILINGUAL_MODEL = "multilingual"
LANGUAGE_SCORES_FILE = "languages.json"
MIN_RELATIVE_F1 = 0.7  # of the same model's F1 in English, on complaints and on praise


@cache
def load_language_scores() -> dict[str, dict[str, float]]:
    """Return the F1 of "complaints" and of "praise" for each measured language."""
    path = get_resource_path(f"assets/models/{MULTILINGUAL_MODEL}/{LANGUAGE_SCORES_FILE}")
    scores: dict[str, dict[str, float]] = json.loads(path.read_bytes())
    return scores


def is_measured(language: str) -> bool:
    return language == ENGLISH or language in load_language_scores()


def list_inaccurate_languages() -> list[str]:
    scores = load_language_scores()
    return [
        language
        for language, own in scores.items()
        if any(own[side] < MIN_RELATIVE_F1 * scores[ENGLISH][side] for side in ("complaints", "praise"))
    ]
