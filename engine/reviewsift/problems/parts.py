"""The parts that a category's complaints name. The same fault in two parts is two problems."""

from dataclasses import dataclass
from typing import Self

import polars as pl

from reviewsift.problems.complaints import MIN_REVIEWS
from reviewsift.problems.words import Stems, extract_stems, load_word_lists

MAX_PART_TERMS = 60


@dataclass(frozen=True)
class Parts:
    terms: dict[str, list[str]]  # by topic, the most frequent first
    topics: dict[str, str]  # by the stem of a term's last word

    @classmethod
    def from_table(cls, complaints: pl.DataFrame) -> Self:
        """`complaints` has `row`, `topic`, and the `part` term that is null unless the topic is a part."""
        counts = (
            complaints.filter(pl.col("part").str.contains(r"^[a-z]+(?:[ -][a-z]+)?$"))
            .group_by("topic", "part")
            .agg(pl.col("row").n_unique())
            .filter(pl.col("row").sum().over("topic") >= MIN_REVIEWS)
            .sort(-pl.col("row").cast(pl.Int64), "part", "topic")
            .head(MAX_PART_TERMS)
        )
        terms: dict[str, list[str]] = {}
        topics = {stem: subject for subject in load_word_lists().subjects for stem in extract_stems(subject)}
        for topic, term, _ in counts.iter_rows():
            if stems := extract_stems(term.split()[-1]):
                terms.setdefault(topic, []).append(term)
                topics = dict.fromkeys(stems, topic) | topics
        return cls(terms, topics)

    def find_topics(self, stems: Stems) -> frozenset[str]:
        return frozenset(self.topics[stem] for stem in stems if stem in self.topics)
