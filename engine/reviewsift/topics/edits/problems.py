"""Edits of problems and incidents. Their keys are fitted names and reviews, so they hold when reviews are added."""

from collections.abc import Sequence
from dataclasses import replace

import polars as pl

from reviewsift.core.labels import DISMISSED_FLAG
from reviewsift.core.shards import ShardedTable
from reviewsift.errors import UserError
from reviewsift.topics.edits.edit_file import EditFile, Edits
from reviewsift.topics.edits.matching import match_category

_PROBLEM = pl.col("problem")
_KEY = _PROBLEM.str.to_lowercase()


def apply_problem_edits(file: EditFile, spellings: Sequence[str], mentions: pl.DataFrame) -> pl.DataFrame:
    """Derive `problem` from `found_problem`: merge, rename, then hide. `spellings` lists the fitted names."""
    spelling_by_key = {name.lower(): name for name in spellings}
    merges, renames, hidden = [], [], []
    for category, edits in file.list_scopes():  # a category's own edit comes first, and wins
        in_scope = match_category(category)
        merged = {old.lower(): new for new, others in edits.merge_problems.items() for old in (new, *others)}
        merges.append(_map_names(in_scope, {old: spelling_by_key.get(new.lower(), new) for old, new in merged.items()}))
        renamed = {old.lower(): new for old, new in edits.rename_problems.items()}
        renames.append(_map_names(in_scope, {new.lower(): new for new in renamed.values()} | renamed))
        hidden.append(in_scope & _KEY.is_in([name.lower() for name in edits.hide_problems]))
    is_hidden = pl.any_horizontal(hidden)
    # A hidden name also hides the problem that had it before renaming, unless another problem has taken that name.
    new_names = [name.lower() for edits in file.list_edits() for name in edits.rename_problems.values()]
    return (
        mentions.with_columns(problem="found_problem")
        .with_columns(problem=pl.coalesce(*merges, _PROBLEM))
        .with_columns(problem=pl.when(~is_hidden | _KEY.is_in(new_names)).then(pl.coalesce(*renames, _PROBLEM)))
        .with_columns(problem=pl.when(~is_hidden).then(_PROBLEM))
    )


def apply_dismissals(file: EditFile, mentions: pl.DataFrame) -> pl.DataFrame:
    """Replace the flag `harm` by `DISMISSED_FLAG` in the sentences of `dismiss_incidents`, and restore it elsewhere.

    The sentence is part of the key, because in a file without ids the same row number is another review.
    """
    restored = pl.col("flags").str.replace(DISMISSED_FLAG, "harm", literal=True)
    key = pl.concat_str("review_id", pl.when(restored.is_not_null()).then("quote"), separator="\n")
    is_dismissed = pl.any_horizontal(
        match_category(category)
        & key.is_in(
            [f"{review_id}\n{quote}" for review_id, quotes in edits.dismiss_incidents.items() for quote in quotes]
        )
        for category, edits in file.list_scopes()
    )
    dismissed = restored.str.replace("harm", DISMISSED_FLAG, literal=True)
    return mentions.with_columns(flags=pl.when(is_dismissed).then(dismissed).otherwise(restored))


def list_found_problems(mentions: ShardedTable) -> list[str]:
    return mentions.list_distinct("found_problem").drop_nulls().to_series().sort().to_list()


def list_unmatched_problems(file: EditFile, found: Sequence[str]) -> list[str]:
    all_edits = file.list_edits()
    created = [*file.list_created_problems(), *(name for edits in all_edits for name in edits.rename_problems.values())]
    known = {name.lower() for name in (*found, *created)}
    groups = (own for e in all_edits for own in (*e.merge_problems.values(), e.rename_problems, e.hide_problems))
    return [*dict.fromkeys(f'the problem "{name}"' for names in groups for name in names if name.lower() not in known)]


def rename_problems(file: EditFile, problems: Sequence[str], name: str, found: Sequence[str]) -> EditFile:
    """Rename the displayed `problems` to `name`, which merges them. `found` lists the fitted names."""
    edits = file.everywhere
    if not (name := " ".join(name.split())):
        raise UserError("Give the problem a name.")
    if name.lower() in map(str.lower, edits.hide_problems):
        raise UserError(f'"{name}" is hidden. Show it again first, or choose another name.')
    selected = {problem.lower() for problem in problems}
    renames = {old: name if new.lower() in selected else new for old, new in edits.rename_problems.items()}
    unlisted = {old.lower() for old in (*found, *file.list_created_problems())} - {old.lower() for old in renames}
    renames |= {problem: name for problem in problems if problem.lower() in unlisted}
    return file.replace_edits(replace(edits, rename_problems={old: new for old, new in renames.items() if old != new}))


def set_hidden_problems(file: EditFile, hidden: Sequence[str], restored: Sequence[str] = ()) -> EditFile:
    names = [name for name in dict.fromkeys([*file.everywhere.hide_problems, *hidden]) if name not in restored]
    return file.replace_edits(replace(file.everywhere, hide_problems=names))


def dismiss_incident(file: EditFile, review_id: str, sentences: Sequence[str]) -> EditFile:
    dismissals = file.everywhere.dismiss_incidents
    sentences = [*dict.fromkeys([*dismissals.get(review_id, []), *sentences])]
    return file.replace_edits(replace(file.everywhere, dismiss_incidents=dismissals | {review_id: sentences}))


def restore_incident(file: EditFile, review_id: str, sentences: Sequence[str]) -> EditFile:
    def remove_sentences(edits: Edits) -> Edits:
        remaining = [own for own in edits.dismiss_incidents.get(review_id, []) if own not in sentences]
        dismissals = edits.dismiss_incidents | {review_id: remaining}
        return replace(edits, dismiss_incidents={key: own for key, own in dismissals.items() if own})

    by_category = {category: remove_sentences(edits) for category, edits in file.by_category.items()}
    return file.replace_edits(remove_sentences(file.everywhere), by_category)


def _map_names(in_scope: pl.Expr, names: dict[str, str]) -> pl.Expr:
    """Return the new name of each problem that is a key of `names`, and null for the others."""
    return pl.when(in_scope).then(_KEY.replace_strict(names, default=None, return_dtype=pl.String))


def describe_problem_changes(old: pl.DataFrame, new: pl.DataFrame) -> list[str]:
    """Return a sentence for the problems and one for the incidents, if they differ between two mention tables."""
    sentences = []
    if review_count := old["row"].filter(old["problem"].ne_missing(new["problem"])).n_unique():
        sentences.append(f"Changed the problems of {review_count:,} review{'s' * (review_count != 1)}.")
    old_count, new_count = (
        table.filter(pl.col("flags").str.contains("harm"))["row"].n_unique() for table in (old, new)
    )
    if old_count != new_count:
        sentences.append(f"Reviews that report possible harm: {new_count:,}, from {old_count:,}.")
    return sentences
