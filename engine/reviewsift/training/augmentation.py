"""Varies tidy corpus text in the ways that customers type. No character moves, so the labels stay valid."""

import random
import re
from dataclasses import replace

from reviewsift.corpora.document import Document
from reviewsift.training.examples import Example

_PUNCTUATION = re.compile(r"[.,;!](?=\s|$)")
_CATEGORY_DROPOUT = 0.3  # many exports have no category column


def augment_document(document: Document, rng: random.Random) -> Document:
    text = document.text
    if rng.random() < 0.06:
        text = _PUNCTUATION.sub(lambda match: " " if rng.random() < 0.7 else match[0], text)
    if rng.random() < 0.1:
        text = text.rstrip(".")
    return replace(document, text=text)


def augment_example(example: Example, rng: random.Random) -> Example:
    """Change only what leaves the window's words where they are, so that it applies to soft labels too."""
    text = example.window.text
    if text.isascii() and "'s" not in text.lower():  # the word pattern matches 's in lower case only
        (text,) = rng.choices([text, text.lower(), text.upper()], weights=[84, 12, 4])
    category = "" if rng.random() < _CATEGORY_DROPOUT else example.window.category
    return replace(example, window=example.window._replace(text=text, category=category))
