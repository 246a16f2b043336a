"""Corrections, given in the topic and problem names currently displayed, as changes to an edits file."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import polars as pl

from reviewsift.core.labels import OVERALL
from reviewsift.core.types import SENTIMENTS
from reviewsift.core.validation import parse_choice
from reviewsift.errors import UserError
from reviewsift.topics.edits.corrections.apply import resolve_names
from reviewsift.topics.edits.corrections.entry import Override
from reviewsift.topics.edits.corrections.matching import compute_keys, match_keys, select_reviews
from reviewsift.topics.edits.edit_file import EditFile


def correct_mentions(
    file: EditFile, reviews: pl.DataFrame, mentions: pl.DataFrame, mention_ids: Sequence[str], change: Override | None
) -> EditFile:
    """Add `change` to the corrections of `mention_ids`, which belong to one review. None removes their corrections."""
    rows = mentions["row"].filter(mentions["mention_id"].is_in(mention_ids))
    mentions = mentions[mentions["row"].is_in(rows.implode()).arg_true()]
    mention_keys = compute_keys(mentions, reviews[reviews["row"].is_in(rows.implode()).arg_true()])
    selected = {index: key for index, key in mention_keys.items() if mentions["mention_id"][index] in mention_ids}
    if not selected:
        raise UserError("This sentence is no longer in the analysis. Reload the page.")

    # An entry that matches only approximately is replaced by one for each mention, so that the others keep it.
    corrections = dict(file.corrections)
    matches = [*match_keys(corrections, mention_keys)]
    for key, _ in matches:
        corrections.pop(key, None)
    corrections |= {mention_keys[index]: file.corrections[key] for key, index in matches}

    values = {} if change is None else _convert_change(file, change, mentions["category"][0])
    for key in selected.values():
        earlier = corrections.pop(key, Override())
        if change is not None:
            corrections[key] = replace(earlier, **values)  # type: ignore[arg-type]
    return file.replace_corrections(corrections)


def count_unmatched(file: EditFile, reviews: pl.DataFrame, mentions: pl.DataFrame) -> int:
    mention_keys = compute_keys(mentions, select_reviews(reviews, file.corrections))
    return len(file.corrections.keys() - {key for key, _ in match_keys(file.corrections, mention_keys)})


def _convert_change(file: EditFile, change: Override, category: str) -> dict[str, object]:
    """Return the fields that `change` sets, with the names that the edits of `file` turn into the displayed ones."""
    edits = file.list_edits(category)
    values: dict[str, object] = {name: value for name, value in vars(change).items() if value is not None}
    if change.sentiment is not None:
        values["sentiment"] = parse_choice("sentiment", change.sentiment, SENTIMENTS)
    if change.topic and change.topic != OVERALL:
        old_names = (name for own in edits for name in own.rename)
        values["topic"] = _find_source_name(file, category, "topic", change.topic, old_names)
    if change.problem:
        old_names = (name for own in edits for name in own.rename_problems)
        values["problem"] = _find_source_name(file, category, "problem", change.problem, old_names)
    return values


def _find_source_name(file: EditFile, category: str, column: str, name: str, old_names: Iterable[str]) -> str:
    """Prefer an old name, which later renames keep in the file while they drop the current one."""
    candidates = [*old_names, name]
    table = pl.DataFrame({"topic": candidates, "problem": candidates}).with_columns(category=pl.lit(category))
    resolved = resolve_names(file, table)[column]
    if name not in resolved:
        raise UserError(f'The {column} "{name}" is hidden or was renamed. Choose another.')
    return candidates[resolved.to_list().index(name)]
