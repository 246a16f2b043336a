"""The edits that depend only on a topic's name: merge, rename and hide."""

from collections.abc import Callable, Iterable, Iterator

import polars as pl

from reviewsift.topics.edits.edit_file import EditFile, Edits
from reviewsift.topics.edits.matching import match_category

_TOPIC = pl.col("topic")
_NO_TOPIC = pl.lit(None, pl.String)

type Reassignments = Iterator[tuple[pl.Expr, pl.Expr]]  # a condition on mentions, and their new topic


def apply_topic_names(file: EditFile, table: pl.DataFrame) -> pl.DataFrame:
    """Merge, rename and hide the `topic` of `table`, which also has a `category`."""
    # Every scope takes each step before any takes the next, so that a name has one meaning throughout a file.
    # A category's own edit wins by going first, because these steps consume a name.
    for step in (_merge_topics, _hide_by_old_name, _rename_topics, _hide_topics):
        table = apply_step(step, file.list_scopes(), table)
    return table


def apply_step(
    step: Callable[[Edits], Reassignments], scopes: Iterable[tuple[str | None, Edits]], table: pl.DataFrame
) -> pl.DataFrame:
    for category, edits in scopes:
        for condition, topic in step(edits):
            table = table.with_columns(
                topic=pl.when(match_category(category) & condition).then(topic).otherwise(_TOPIC)
            )
    return table


def _merge_topics(edits: Edits) -> Reassignments:
    return ((_match_topics([name, *others]), pl.lit(name)) for name, others in edits.merge.items())


def _rename_topics(edits: Edits) -> Reassignments:
    names = {old.lower(): new for old, new in edits.rename.items()}
    if names:  # all at once, so that two names can swap; renaming to an existing name merges the two topics
        names = {new.lower(): new for new in names.values()} | names
        yield _match_topics(names), _TOPIC.str.to_lowercase().replace(names)


def _hide_by_old_name(edits: Edits) -> Reassignments:
    """Skip a name that `rename` gives to another topic."""
    new_names = {name.lower() for name in edits.rename.values()}
    if names := [name for name in edits.hide if name.lower() not in new_names]:
        yield _match_topics(names), _NO_TOPIC


def _hide_topics(edits: Edits) -> Reassignments:
    if edits.hide:
        yield _match_topics(edits.hide), _NO_TOPIC


def _match_topics(names: Iterable[str]) -> pl.Expr:
    return _TOPIC.str.to_lowercase().is_in([name.lower() for name in names])
