"""Detects which of two opposite faults a text states, such as "too small" or "runs large"."""

import re
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from reviewsift.models.gists import OPPOSITES
from reviewsift.problems.words import rewrite_text

type Poles = NDArray[np.float32]  # by text and pair of opposites: 1 for the first, -1 for the second, 0 for neither

_POLES = {
    word: (axis, sign)
    for axis, pair in enumerate(OPPOSITES)
    for sign, words in zip((1, -1), pair, strict=True)
    for word in words.split()
}
_ADJECTIVE = "|".join(_POLES)
# An adjective counts only as a verdict: "ordered a small" and "wish it were longer" state no fault of that name.
_VERDICT = re.compile(
    rf"(?<!\bnot )(?<!\bnot be )\b(?:too?|runs?|ran|fits?|is|are|was|were|very|so|bit|little|quite|really|super|rather"
    rf"|extremely|pretty|slightly|somewhat|kind of|way) ({_ADJECTIVE})\b(?<!er)(?! enough)"
    rf"|\b({_ADJECTIVE}) than\b"
)
_INSUFFICIENT = re.compile(rf"\b(?:not|n't)\b.*?\b({_ADJECTIVE}) enough\b")


def detect_poles(texts: Sequence[str]) -> Poles:
    poles = np.zeros((len(texts), len(OPPOSITES)), np.float32)
    for index, text in enumerate(map(rewrite_text, texts)):
        for match in _VERDICT.finditer(text):
            axis, sign = _POLES[match[1] or match[2]]
            poles[index, axis] += sign
        for axis, sign in map(_POLES.__getitem__, _INSUFFICIENT.findall(text)):
            poles[index, axis] -= sign
    return np.sign(poles)


def detect_name_poles(names: Sequence[str]) -> Poles:
    """Every adjective of a name is a verdict: "thin fabric"."""
    bare = [re.sub(rf"\b(?=(?:{_ADJECTIVE})\b)", "too ", name.lower()) for name in names]
    return detect_poles(
        [name if "not" in name.lower().split() else text for name, text in zip(names, bare, strict=True)]
    )


def find_conflicts(first: Poles, second: Poles) -> NDArray[np.bool_]:
    """Return whether each row of `first` states an opposite of each row of `second`."""
    return np.asarray(np.abs(first) @ np.abs(second).T > first @ second.T)
