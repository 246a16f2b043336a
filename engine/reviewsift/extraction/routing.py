"""Sends English reviews to one extractor and all others to another."""

from collections.abc import Callable
from dataclasses import dataclass

import polars as pl

from reviewsift.core.schemas import IS_ENGLISH
from reviewsift.extraction.extractor import Extracted, Extractor


@dataclass(frozen=True)
class LanguageRouter:
    english: Extractor
    get_multilingual: Callable[[], Extractor]  # called only if a review needs it

    def extract(self, reviews: pl.DataFrame) -> Extracted:
        if (others := reviews.filter(~IS_ENGLISH)).is_empty():
            return self.english.extract(reviews)
        first, second = self.english.extract(reviews.filter(IS_ENGLISH)), self.get_multilingual().extract(others)
        return Extracted(
            pl.concat([first.sentences, second.sentences]).sort("row", maintain_order=True),
            pl.concat([first.mentions, second.mentions]).sort("row", maintain_order=True),
            first.read | second.read,
        )
