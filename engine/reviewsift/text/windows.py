"""Groups a review's sentences into windows, each of which the encoder reads in one pass."""

from collections.abc import Iterator, Sequence
from math import ceil
from typing import NamedTuple

from reviewsift.core.languages import ENGLISH
from reviewsift.core.types import Span
from reviewsift.text.clauses import split_clauses

WINDOW_BYTES = 1000  # about 230 English tokens


class Window(NamedTuple):
    """Spans count characters of `text`, which holds the sentences and any header or separator between them."""

    text: str
    category: str
    sentences: list[Span]
    clauses: list[Span]

    def select_sentences(self, start_index: int, end_index: int) -> Window:
        """Return a window of only the sentences from `start_index` up to `end_index`."""
        start, end = self.sentences[start_index][0], self.sentences[end_index - 1][1]
        sentences, clauses = (
            [(first - start, last - start) for first, last in spans if start <= first and last <= end]
            for spans in (self.sentences, self.clauses)
        )
        return Window(self.text[start:end], self.category, sentences, clauses)


def build_window(
    sentences: Sequence[str], category: str = "", headers: Sequence[str] = (), language: str = ENGLISH
) -> Window:
    """Join cleaned `sentences`. A header, such as "Cons", is written before the first sentence that has it."""
    text, previous_header = "", ""
    sentence_spans: list[Span] = []
    clause_spans: list[Span] = []
    for sentence, header in zip(sentences, headers or [""] * len(sentences), strict=True):
        if text:  # a title or a list item has no final punctuation to mark its end
            text += " " if text[-1] in ".!?:。！？؟।۔，、" else ". "
        if header and header != previous_header:
            text += f"{header}: "
        offset, previous_header = len(text), header
        sentence_spans.append((offset, offset + len(sentence)))
        clause_spans += ((offset + start, offset + end) for start, end in split_clauses(sentence, language))
        text += sentence
    return Window(text, category.lower(), sentence_spans, clause_spans)


def build_windows(
    sentences: Sequence[str], category: str = "", headers: Sequence[str] = (), language: str = ENGLISH
) -> list[Window]:
    """Return one review's windows, which hold all its `sentences` in order."""
    return [
        build_window(sentences[part], category, headers[part], language) for part in _partition_sentences(sentences)
    ]


def _partition_sentences(sentences: Sequence[str]) -> Iterator[slice]:
    """Balance the windows' sizes, so that the last sentence of a long review is not left without context."""
    sizes = [len(sentence.encode()) + 1 for sentence in sentences]
    target_size = sum(sizes) / max(ceil(sum(sizes) / WINDOW_BYTES), 1)
    start_index = window_size = 0
    for index, size in enumerate(sizes):
        window_size += size
        if window_size >= target_size or index == len(sizes) - 1:
            yield slice(start_index, index + 1)
            start_index, window_size = index + 1, 0
