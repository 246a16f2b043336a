"""Tian and White's route from implicit opinions ("costly", "cheap") to an explicit aspect ("price")."""

from collections.abc import Iterable, Mapping

from reviewsift.text.wordnet import load_adjective_nouns


def find_explicit_aspect(adjectives: Iterable[str], aspect_counts: Mapping[str, int]) -> str | None:
    """Return the most frequent aspect among the nouns related to `adjectives`, or None."""
    matches = {noun for word in adjectives for noun in load_adjective_nouns().get(word, []) if noun in aspect_counts}
    return min(matches, key=lambda noun: (-aspect_counts[noun], noun), default=None)
