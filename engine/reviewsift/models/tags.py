"""The words that get tags, the tag schemas, and a sentence's tag probabilities."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from reviewsift.core.types import SENTIMENTS, Span

# Aspects are tagged O, B, I. Opinions are tagged O and then B, I for each sentiment (U-ASO's schema).
OUTSIDE, BEGIN, INSIDE = 0, 1, 2
ASPECT_TAGS = 3
OPINION_TAGS = 1 + 2 * len(SENTIMENTS)
IMPLICIT: Span = (0, 0)  # the aspect slot of opinions that name no aspect

type Probabilities = NDArray[np.float32]


class AspectSlot(NamedTuple):
    aspect: Span  # in words
    probability: float
    opinion_tags: Probabilities  # word, tag
    # U-ASO has none of the rest, and S-ASO only the last.
    key_instance: Probabilities | None  # word
    word_sentiments: Probabilities | None  # word, sentiment
    sentiments: Probabilities | None  # of the aspect itself; multi-label


class TaggedSentence(NamedTuple):
    words: list[Span]
    slots: list[AspectSlot]

    def convert_to_characters(self, span: Span) -> Span:
        return self.words[span[0]][0], self.words[span[1] - 1][1]


def remove_sentiment(tags: Probabilities) -> Probabilities:
    """Reduce tags of either schema to O, B, I."""
    return np.stack([tags[:, OUTSIDE], tags[:, BEGIN::2].sum(1), tags[:, INSIDE::2].sum(1)], 1)


def add_sentiment(tags: Probabilities, sentiments: Probabilities) -> Probabilities:
    """Expand O, B, I to opinion tags, given `sentiments` for each word or for all."""
    by_sentiment = tags[:, None, BEGIN:] * sentiments[..., None]
    return np.hstack([tags[:, :BEGIN], by_sentiment.reshape(len(tags), -1)])
