"""The model-labelled training gists, which supply well-formed names. scripts/build_gist_lexicon.py writes them."""

import gzip
import json
from dataclasses import dataclass
from functools import cache

from reviewsift.problems.words import Stems, extract_stems
from reviewsift.settings import get_resource_path

LEXICON_PATH = "assets/problems/gist_lexicon.json.gz"
DEFAULT_COPY_RATE = 0.85  # of a stem that the training data lacks


@dataclass(frozen=True)
class Lexicon:
    gists: dict[str, Stems]
    frequencies: dict[str, int]  # by gist
    predicates: dict[str, Stems]  # what gists say of several parts: "stops working", "too short"
    # By stem, how often the sentence has it when its gist does: nearly always for "zipper", seldom for "unhelpful".
    copy_rates: dict[str, float]


@cache
def load_lexicon() -> Lexicon:
    data = json.loads(gzip.decompress(get_resource_path(LEXICON_PATH).read_bytes()))
    return Lexicon(
        {text: frozenset(stems) for text, stems, _ in data["gists"]},
        {text: frequency for text, _, frequency in data["gists"]},
        {text: extract_stems(text) for text in data["predicates"]},
        data["copy_rates"],
    )
