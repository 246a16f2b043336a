"""Tells the user what an update did, on the command line and on the dashboard."""

from collections.abc import Collection
from typing import Literal

from reviewsift.core.summary import Summary

type Action = Literal["add", "undo", "regroup", "reanalyze"]


def list_new_notes(before: Summary, after: Summary) -> list[str]:
    return [note for note in after.notes if note not in before.notes]


def describe_update(before: Summary, after: Summary, actions: Collection[str]) -> list[str]:
    """Return sentences, which start with the new notes, such as that of a reanalysis. `actions` holds `Action`s."""
    lines = list_new_notes(before, after)
    if "undo" in actions:
        lines.append(f"Undid the addition of {before.additions[-1]['source']}.")
    if "reanalyze" in actions or ("regroup" in actions and not before.has_clause_labels):
        lines.append(f'Analyzed the stored reviews again with the model "{after.model}".')
    if "add" in actions:
        has_grown = len(after.additions) > len(before.additions)
        lines.append(
            after.describe_last_addition() if has_grown else "No new reviews: the analysis already has them all."
        )
    if "regroup" in actions:
        lines.append("Regrouped all mentions.")
    return [*lines, f"In total, {after.accounting()}"]
