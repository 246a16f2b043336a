"""The modified sentence of section 4.2, which has # before the aspect and $ after it."""

from collections.abc import Sequence

import numpy as np
import torch
from numpy.typing import NDArray

from reviewsift.core.types import Span
from reviewsift.models.tokenizer import Tokenized, WindowTokenizer, pad_arrays
from reviewsift.papers.two_stage.networks import StageInputs


def mark_aspect(sentence: Tokenized, aspect: Span, tokenizer: WindowTokenizer) -> Tokenized:
    words, (start, end) = [sentence.window.text[slice(*word)] for word in sentence.words], aspect
    return tokenizer.tokenize_sentence(" ".join([*words[:start], "#", *words[start:end], "$", *words[end:]]), "")


def insert_marks(by_word: NDArray[np.float32], aspect: Span, filler: NDArray[np.float32]) -> NDArray[np.float32]:
    return np.insert(by_word, aspect, filler, axis=0)


def remove_marks(by_word: NDArray[np.float32], aspect: Span) -> NDArray[np.float32]:
    return np.delete(by_word, [aspect[0], aspect[1] + 1], axis=0)


def create_stage_inputs(
    sentences: Sequence[Tokenized], aspects: Sequence[Span | None], device: torch.device
) -> StageInputs:
    """`aspects` has the span that each sentence was marked with, or None."""
    in_aspect = np.zeros((len(sentences), max(len(sentence.words) for sentence in sentences)), bool)
    for row, aspect in zip(in_aspect, aspects, strict=True):
        if aspect:
            row[aspect[0] + 1 : aspect[1] + 1] = True
    arrays = (
        pad_arrays([np.array(sentence.token_ids) for sentence in sentences]),
        [len(sentence.token_ids) for sentence in sentences],
        pad_arrays([sentence.word_tokens for sentence in sentences]),
        [len(sentence.words) for sentence in sentences],
        in_aspect,
    )
    return StageInputs(*(torch.as_tensor(array, device=device) for array in arrays))
