"""Converts windows to the padded arrays that the network takes."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from reviewsift.core.types import SPAN_STYLES, Span, SpanStyle
from reviewsift.text.windows import Window, build_window
from reviewsift.text.words import find_word_spans

type Indices = NDArray[np.int64]

MAX_TOKENS = 512
_MAX_CATEGORY_TOKENS = 16
_MAX_CATEGORY_CHARACTERS = 48


def load_tokenizer(base_directory: Path, max_token_count: int = MAX_TOKENS) -> Tokenizer:
    tokenizer = Tokenizer.from_file(str(base_directory / "tokenizer.json"))
    tokenizer.no_padding()
    tokenizer.enable_truncation(max_token_count)  # in place of a model's own lower limit
    tokenizer.encode_special_tokens = True  # "[SEP]" in a review is only text
    return tokenizer


@dataclass(frozen=True, slots=True)
class Tokenized:
    """A window's tokens. Each `*_tokens` array holds a span's first and last token index."""

    window: Window
    token_ids: Indices
    token_ends: Indices  # character offsets in the window's text, without the special tokens
    words: list[Span]  # of all sentences, in order
    word_counts: list[int]  # by sentence
    word_tokens: Indices
    sentence_tokens: Indices
    clause_tokens: Indices
    category_ids: list[int]


class WindowTokenizer:
    """Without `reads_context`, a window must hold one sentence, and the encoder does not see the category."""

    def __init__(self, base_directory: Path, *, reads_context: bool = False) -> None:
        self._tokenizer = load_tokenizer(base_directory)
        self._reads_context = reads_context

    def tokenize_sentence(self, sentence: str, category: str = "") -> Tokenized:
        return self.tokenize([build_window([sentence], category)])[0]

    def tokenize(self, windows: Sequence[Window]) -> list[Tokenized]:
        category_ids = {name: self._encode_category(name) for name in {window.category for window in windows}}
        prefixes = [self._create_prefix(window.category) for window in windows]
        encodings = self._tokenizer.encode_batch([p + w.text for p, w in zip(prefixes, windows, strict=True)])
        return [
            self._align(window, encoding.ids, encoding.offsets, len(prefix), category_ids[window.category])
            for window, prefix, encoding in zip(windows, prefixes, encodings, strict=True)
        ]

    def _create_prefix(self, category: str) -> str:
        """The final space makes a byte-level tokenizer treat the first word like any other."""
        return f" {category[:_MAX_CATEGORY_CHARACTERS]} | " if category and self._reads_context else " "

    def _encode_category(self, category: str) -> list[int]:
        ids: list[int] = self._tokenizer.encode(" " + category, add_special_tokens=False).ids if category else []
        return ids[:_MAX_CATEGORY_TOKENS]

    def _align(
        self, window: Window, token_ids: list[int], offsets: list[Span], prefix_length: int, category_ids: list[int]
    ) -> Tokenized:
        token_ends = np.array([end for _, end in offsets[1:-1]], np.int64) - prefix_length
        words_by_sentence = [find_word_spans(window.text, span) for span in window.sentences]
        words = [*chain.from_iterable(words_by_sentence)]
        spans = np.fromiter(chain(*words, *window.sentences, *window.clauses), np.int64).reshape(-1, 2)
        tokens = token_ends.searchsorted(spans - (0, 1), "right") + 1
        first_clause = len(words) + len(window.sentences)
        return Tokenized(
            window,
            np.array(token_ids, np.int64),
            token_ends,
            words,
            [*map(len, words_by_sentence)],
            tokens[: len(words)],
            tokens[len(words) : first_clause] if self._reads_context else np.array([[0, len(token_ids) - 1]]),
            tokens[first_clause:],
            category_ids,
        )


def create_network_inputs(batch: Sequence[Tokenized], styles: Sequence[SpanStyle]) -> dict[str, Indices]:
    """Return the fields of `NetworkInputs`. Token indices address the batch's flattened, padded tokens."""
    token_ids = pad_arrays([item.token_ids for item in batch])
    offsets = np.arange(len(batch)) * token_ids.shape[1]
    sentence_counts = [len(item.word_counts) for item in batch]
    word_counts = np.array([count for item in batch for count in item.word_counts])

    def flatten(token_spans: list[Indices]) -> Indices:
        return np.asarray(np.concatenate(token_spans) + offsets.repeat([*map(len, token_spans)])[:, None])

    clause_tokens = flatten([item.clause_tokens for item in batch])
    clause_lengths = clause_tokens[:, 1] - clause_tokens[:, 0] + 1
    return {
        "token_ids": token_ids,
        "token_counts": np.array([len(item.token_ids) for item in batch]),
        "category_ids": pad_arrays([np.array([*item.category_ids, 0]) for item in batch]),
        "category_counts": np.array([len(item.category_ids) for item in batch]),
        "sentence_windows": np.arange(len(batch)).repeat(sentence_counts),
        "sentence_tokens": flatten([item.sentence_tokens for item in batch]),
        "styles": np.array([SPAN_STYLES.index(style) for style in styles]).repeat(sentence_counts),
        "word_tokens": pad_rows(flatten([item.word_tokens for item in batch]), word_counts),
        "word_counts": word_counts,
        "clause_tokens": np.minimum(clause_tokens[:, :1] + np.arange(clause_lengths.max()), clause_tokens[:, 1:]),
        "clause_lengths": clause_lengths,
    }


def pad_arrays[Scalar: np.generic](arrays: Sequence[NDArray[Scalar]]) -> NDArray[Scalar]:
    return pad_rows(np.concatenate(arrays), np.array([*map(len, arrays)]))


def pad_rows[Scalar: np.generic](values: NDArray[Scalar], lengths: Indices) -> NDArray[Scalar]:
    """Cut `values` into rows of `lengths`, padded with zeros."""
    padded = np.zeros((len(lengths), lengths.max(initial=0), *values.shape[1:]), values.dtype)
    padded[np.arange(padded.shape[1]) < lengths[:, None]] = values
    return padded
