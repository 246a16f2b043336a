"""Text with a mapping from each character to its offsets in the source cell."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from reviewsift.core.types import Span

Replacement = str | Callable[[re.Match[str]], str]


@dataclass(frozen=True, slots=True)
class TracedText:
    """`text[i]` maps to `original[starts[i]:ends[i]]`."""

    text: str
    starts: Sequence[int]
    ends: Sequence[int]

    @classmethod
    def from_source(cls, original: str) -> TracedText:
        return cls(original, range(len(original)), range(1, len(original) + 1))

    def get_source_span(self, span: Span) -> Span:
        return self.starts[span[0]], self.ends[span[1] - 1]

    def get_slice(self, start: int, end: int) -> TracedText:
        return TracedText(self.text[start:end], self.starts[start:end], self.ends[start:end])

    def replace(self, pattern: re.Pattern[str], replacement: Replacement) -> TracedText:
        """Like `re.sub` for non-empty matches. Each inserted character maps to the whole match."""
        pieces: list[str] = []
        starts: list[int] = []
        ends: list[int] = []
        copied_until = 0
        for match in pattern.finditer(self.text):
            new_text = replacement if isinstance(replacement, str) else replacement(match)
            if new_text == match[0]:
                continue
            start, end = self.get_source_span(match.span())
            pieces += self.text[copied_until : match.start()], new_text
            starts += [*self.starts[copied_until : match.start()], *[start] * len(new_text)]
            ends += [*self.ends[copied_until : match.start()], *[end] * len(new_text)]
            copied_until = match.end()
        if not copied_until:
            return self
        return TracedText(
            "".join(pieces) + self.text[copied_until:],
            [*starts, *self.starts[copied_until:]],
            [*ends, *self.ends[copied_until:]],
        )
