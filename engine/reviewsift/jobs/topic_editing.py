"""Edits to a saved analysis. Each is applied to the latest save under a lock, so concurrent edits are kept."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from reviewsift.analysis import load
from reviewsift.core.summary import Summary
from reviewsift.errors import UserError
from reviewsift.pipeline.updates.saved import lock_analysis
from reviewsift.storage.analysis_store import read_summary, write_summary
from reviewsift.storage.manifest import read_manifest
from reviewsift.storage.migrations import FORMAT_VERSION
from reviewsift.topics.edits.edit_file import EditFile

# Each history entry holds a whole edits file, and every page reads the history.
MAX_HISTORY_CHARACTERS = 1_000_000
MIN_HISTORY_ENTRIES = 10


def edit_topics(directory: Path, description: str, change: Callable[[EditFile], EditFile]) -> str:
    """Apply `change` to the saved edits, and return a description of its effect, which the history also records."""
    from reviewsift.topics.edits.report import describe_edit_result  # slow to import

    with _lock_existing(directory):
        analysis = load(directory)
        previous_edits = EditFile.parse(analysis.summary.topic_edits)
        edited = analysis.with_topics(edits := change(previous_edits))
        result = describe_edit_result(analysis.mentions, edited.mentions, edited.summary.notes)
        if edits.corrections != previous_edits.corrections:
            result += f" Corrections: {len(edits.corrections):,}, from {len(previous_edits.corrections):,}."
        summary = _record_edit(edited.summary, f"{description}. {result}", previous_edits.text)
        replace(edited, summary=summary).save(directory, with_csv=False)
        return result


def edit_corrections(directory: Path, description: str, change: Callable[[EditFile], EditFile]) -> None:
    """Like `edit_topics`, for a `change` of the corrections only. It neither reads nor writes the tables."""
    with _lock_existing(directory):
        summary = read_summary(directory)
        edits = change(EditFile.parse(summary.topic_edits))
        _save_edits(directory, _record_edit(summary, description, summary.topic_edits), edits)


def undo_edit(directory: Path, expected: list[str]) -> None:
    """`expected` is the last entry of `edit_history`, as the user saw it."""
    _move_entry(directory, expected, "edit_history", "redo_history")


def redo_edit(directory: Path, expected: list[str]) -> None:
    """`expected` is the last entry of `redo_history`, as the user saw it."""
    _move_entry(directory, expected, "redo_history", "edit_history")


def _move_entry(directory: Path, expected: list[str], source: str, destination: str) -> None:
    """Restore the edits of the last entry of the history `source`, and append the current ones to `destination`."""
    with _lock_existing(directory):
        summary = read_summary(directory)
        if getattr(summary, source)[-1:] != [expected]:
            raise UserError("The analysis was edited in another tab meanwhile, so nothing was changed.")
        description, text = expected
        histories = {
            source: getattr(summary, source)[:-1],
            destination: [*getattr(summary, destination), [description, summary.topic_edits]],
        }
        _save_edits(directory, replace(summary, **histories), EditFile.parse(text))


def _record_edit(summary: Summary, description: str, previous_text: str) -> Summary:
    history = [*summary.edit_history, [description, previous_text]]
    while len(history) > MIN_HISTORY_ENTRIES and sum(len(text) for _, text in history) > MAX_HISTORY_CHARACTERS:
        del history[0]
    return replace(summary, edit_history=history, redo_history=[])


def _save_edits(directory: Path, summary: Summary, edits: EditFile) -> None:
    """Save `summary` with `edits` in place of its own. Loading applies corrections, so they need no new tables."""
    has_same_topics = edits.list_scopes() == EditFile.parse(summary.topic_edits).list_scopes()
    if has_same_topics and read_manifest(directory).format_version == FORMAT_VERSION:
        write_summary(directory, replace(summary, topic_edits=edits.text))
    else:
        replace(load(directory), summary=summary).with_topics(edits).save(directory, with_csv=False)


@contextmanager
def _lock_existing(directory: Path) -> Iterator[None]:
    if not directory.is_dir():
        raise UserError("This analysis was deleted.")
    with lock_analysis(directory):
        yield
