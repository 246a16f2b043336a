"""Names the clusters of a category's part terms (turntable, chuck, zipper)."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import polars as pl

from reviewsift.settings import get_resource_path
from reviewsift.topics.phrases import singularize

_ACRONYMS = {"usb", "hdmi", "led", "lcd", "gps", "dvd", "tv", "sd", "fm", "ac", "pc", "cd", "hdr", "nfc", "ir"}


class Leaf(NamedTuple):
    key: str
    phrase: str
    reviews: int
    cluster: int
    # Set for a leaf of a stored tree, which keeps its topic.
    topic: str | None = None
    reason: str | None = None


def name_parts(leaves: Sequence[Leaf], stored_reasons: Sequence[str] = ()) -> tuple[list[str], list[str]]:
    """Return each leaf's topic and the reason for it. A leaf can only follow one that precedes it.

    Containment depends on counts, which additions change, so it is taken from `stored_reasons` if those are given.
    """
    containers = {f'contains "{leaf.phrase}"': index for index, leaf in enumerate(leaves)}
    indices = {leaf.key: index for index, leaf in enumerate(leaves)}
    first_in_cluster: dict[int, int] = {}
    topics: list[str] = []
    reasons: list[str] = []
    for index, leaf in enumerate(leaves):
        synonyms = [indices.get(key, index) for key in _load_synonyms().get(leaf.key, [])]
        candidates = {
            "listed as a synonym of": min(synonyms, default=index),
            "contains": containers.get(stored_reasons[index], index)
            if stored_reasons
            else _find_contained_part(index, leaves, indices),
            "clustered with": first_in_cluster.setdefault(leaf.cluster, index),
        }
        followed = [
            (topics[other], f'{relation} "{leaves[other].phrase}"')
            for relation, other in candidates.items()
            if other < index
        ]
        topic, reason = next(iter(followed), (format_topic_name(leaf.phrase), "most frequent phrase of its cluster"))
        topics.append(leaf.topic or topic)
        reasons.append(leaf.reason or reason)
    return topics, reasons


def format_topic_name(phrase: str) -> str:
    name = " ".join(word.upper() if word in _ACRONYMS else word for word in phrase.split())
    return name[:1].upper() + name[1:]


def _find_contained_part(index: int, leaves: Sequence[Leaf], indices: dict[str, int]) -> int:
    """Return the index of "door" for "door latch", if "door" is at least twice as frequent; otherwise `index`.

    The first word that is a part decides, so a "lens cover" never joins the other covers.
    """
    other = next((indices[word] for word in leaves[index].key.split() if word in indices), index)
    return other if leaves[other].reviews >= 2 * leaves[index].reviews else index


@cache
def _load_synonyms() -> dict[str, list[str]]:
    lines = get_resource_path("assets/topics/synonyms.txt").read_text(encoding="utf-8").splitlines()
    keyed = pl.select(singularize(pl.lit(pl.Series([line for line in lines if not line.startswith("#")])))).to_series()
    return {key: keys for keys in keyed.str.split(", ").to_list() for key in keys}
