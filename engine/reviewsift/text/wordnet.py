"""The WordNet table that scripts/build_wordnet_table.py builds."""

import gzip
from functools import cache

from reviewsift.settings import get_resource_path


@cache
def load_adjective_nouns() -> dict[str, list[str]]:
    """Map each adjective to the nouns related to it, to its synonyms and to its antonyms."""
    lines = gzip.decompress(get_resource_path("assets/topics/wordnet_nouns.tsv.gz").read_bytes()).decode().splitlines()
    return {adjective: nouns for adjective, *nouns in map(str.split, lines)}
