"""Reviews to sentences."""

import re

import polars as pl

from reviewsift.core.types import TEXT_FIELDS
from reviewsift.text.cleaning import strip_markup
from reviewsift.text.offsets import Sentence
from reviewsift.text.sentences import split_sentences

_BULLET = re.compile(r"^[-+*•=>\s]+")


def split_reviews(reviews: pl.DataFrame) -> list[Sentence]:
    sentences = []
    for review in reviews.iter_rows(named=True):
        row, product, category = review["row"], review["product"], review["category"]
        for field in TEXT_FIELDS:
            cell = "" if field == "title" and _is_excerpt(review["title"], review["text"]) else review.get(field, "")
            for cleaned in split_sentences(cell):
                start, end = cleaned.origin((0, len(cleaned.text)))
                quote = " ".join(_BULLET.sub("", strip_markup(cell[start:end])).split())
                sentences.append(Sentence(row, product, category, field, cell, cleaned, quote))
    return sentences


def _is_excerpt(title: str, text: str) -> bool:
    """Shops make up a missing title by cutting a piece out of the text."""
    cut = title.strip(" .…").casefold()
    is_marked_as_cut = title.rstrip().endswith(("...", "…")) or title.startswith(("...", "…"))
    return cut == text.strip(" .").casefold() or (is_marked_as_cut and cut in strip_markup(text).casefold())
