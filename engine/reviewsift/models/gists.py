"""The space in which complaints are clustered. The gist head is trained to predict these vectors."""

import re
from collections.abc import Sequence

import numpy as np

from reviewsift.models.embedding import Embedder, Vectors

# A sentence embedder puts "runs small" beside "runs large", so each pair of opposites gets an axis of its own.
OPPOSITES = [
    ("small smaller tight snug narrow tiny cramped", "large larger big bigger loose wide huge baggy oversized bulky"),
    ("short shorter", "long longer"),
    ("thin sheer watery runny", "thick"),
    ("hot warm overheats", "cold cool lukewarm"),
    ("loud noisy", "quiet"),
    ("bright", "dim dark"),
    ("strong overpowering", "weak faint"),
    ("stiff firm", "soft mushy"),
    ("fast", "slow"),
    ("heavy", "lightweight"),
    ("dry dries", "oily greasy"),
    ("high", "low"),
]
_AXIS_WEIGHT = 0.6
_NEGATION = re.compile(r"\b(?:not|never)\b")
_DURATION = re.compile(r"\b(?:lasts?|takes?|wait)\b")  # "does not last long" is not about length


def embed_gists(gists: Sequence[str], embed: Embedder) -> Vectors:
    """Return unit vectors in which opposite faults lie apart. `embed` must be the default embedder."""
    vectors = embed([gist.lower() for gist in gists])
    word_sets = [set() if _DURATION.search(gist.lower()) else set(re.findall(r"\w+", gist.lower())) for gist in gists]
    signs = np.array([-1 if _NEGATION.search(gist.lower()) else 1 for gist in gists])
    for poles in OPPOSITES:
        first, second = (pole.split() for pole in poles)
        sides = np.array([(not words.isdisjoint(first)) - (not words.isdisjoint(second)) for words in word_sets])
        if sides.any():
            axis = embed([f"too {w}" for w in first]).mean(0) - embed([f"too {w}" for w in second]).mean(0)
            vectors += np.outer(sides * signs, _AXIS_WEIGHT * axis / np.linalg.norm(axis))
    return np.asarray(vectors / np.linalg.norm(vectors, axis=1, keepdims=True), np.float32)
