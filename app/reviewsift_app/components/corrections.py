"""The editor beside a quoted sentence, and the bar that reports a correction and offers undo and redo."""

from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import polars as pl
import streamlit as st

from reviewsift.analysis import Analysis
from reviewsift.core.labels import ATTRIBUTES, OVERALL
from reviewsift.errors import UserError
from reviewsift.jobs.topic_editing import edit_corrections
from reviewsift.topics.edits.corrections.apply import resolve_names
from reviewsift.topics.edits.corrections.entry import Override
from reviewsift.topics.edits.corrections.labels import list_labels, list_quoted_labels
from reviewsift.topics.edits.corrections.operations import correct_mentions
from reviewsift.topics.edits.edit_file import EditFile
from reviewsift_app.components import markup
from reviewsift_app.components.edit_actions import step_history
from reviewsift_app.state import AnalysisSession

_BAR_STATE = "correction_bar"
_SIDES = {"positive": "for", "neutral": "neutral", "negative": "against"}


@dataclass(frozen=True)
class Corrector:
    """The data source and action handler of `show_editor` in correction_macros.html."""

    session: AnalysisSession
    analysis: Analysis  # the reviews on view
    predicate: pl.Expr = field(default_factory=lambda: pl.lit(True))  # the mentions whose sentences are quoted
    _select_options: dict[str, list[str]] = field(default_factory=dict)

    @property
    def template_arguments(self) -> dict[str, Any]:
        """Arguments for `markup.show_template`."""
        return {
            "corrector": self,
            "on_action": partial(_run_action, self.session),
            "select_options": self._select_options,
        }

    def list_labels(self, **columns: object) -> list[dict[str, Any]]:
        return list_quoted_labels(self.analysis.mentions, self.predicate, columns).to_dicts()

    def register_options(self, column: str, category: str) -> str:
        """Add the topics or problems of `category` to the select options, and return their key."""
        if (key := f"{column}/{category}") not in self._select_options:
            self._select_options[key] = _list_names(
                self.session, self.session.job.id, self.session.version, column, category
            )
        return key


def prepare_dialog(session: AnalysisSession) -> AnalysisSession:
    """Show the bar in a dialog with editors, and return `session` at the latest version.

    A correction reruns only the dialog, with its original arguments. The page follows when the dialog closes, because
    a full rerun would reset the dialog's scroll position.
    """
    session = replace(session, version=session.read_current_version())
    show_correction_bar(session, "dialog")
    return session


def show_correction_bar(session: AnalysisSession, location: str = "page") -> None:
    """Report the last action, until the user dismisses it or the analysis is changed in another way."""
    bar = st.session_state.get(_BAR_STATE)
    if bar and bar["version"] == session.version and bar["url"] == st.context.url:
        summary = session.unfiltered.summary
        markup.show_template(
            "correction_bar",
            f"correction-bar-{location}",
            on_action=partial(_run_action, session),
            **bar,
            can_undo=bool(summary.edit_history),
            can_redo=bool(summary.redo_history),
        )
    else:
        st.empty()  # keeps the index of the elements after it, which would otherwise be remounted and lose their state


@st.cache_resource(max_entries=64, show_spinner=False)
def _list_names(_session: AnalysisSession, job_id: str, version: str, column: str, category: str) -> list[str]:
    analysis = _session.unfiltered
    values = pl.coalesce(column, pl.col("uncorrected").struct[column]).filter(pl.col("category") == category)
    names = set(analysis.mentions.select(values.unique()).to_series())
    if column == "topic":
        attributes = pl.DataFrame({"topic": ATTRIBUTES}).with_columns(category=pl.lit(category), problem=pl.lit(""))
        names |= set(resolve_names(EditFile.parse(analysis.summary.topic_edits), attributes)["topic"])
    return sorted(names - {None}, key=str.lower)


def _run_action(session: AnalysisSession, action: dict[str, Any]) -> None:
    """`action` has a `command` of the bar, or `mention_ids` and the fields of an `Override`."""
    command, summary = action.pop("command", None), session.unfiltered.summary
    if command == "dismiss":
        st.session_state.pop(_BAR_STATE, None)
        return
    try:
        if command:
            step_history(session, command)
            history = summary.edit_history if command == "undo" else summary.redo_history
            message = f"{'Undone' if command == 'undo' else 'Redone'}: {history[-1][0]}"
        else:
            message = _save_correction(session, action.pop("mention_ids"), Override(**action) if action else None)
        is_error = False
    except UserError as error:
        message, is_error = str(error), True
    version = session.read_current_version()
    st.session_state[_BAR_STATE] = {"message": message, "is_error": is_error, "version": version, "url": st.context.url}


def _save_correction(session: AnalysisSession, mention_ids: list[str], change: Override | None) -> str:
    reviews, mentions = session.unfiltered.reviews, session.unfiltered.mentions
    description = _describe_correction(session.unfiltered, mention_ids, change)
    edit_corrections(
        session.job.directory, description, lambda file: correct_mentions(file, reviews, mentions, mention_ids, change)
    )
    return description


def _describe_correction(analysis: Analysis, mention_ids: list[str], change: Override | None) -> str:
    labels = list_labels(analysis.mentions[analysis.mentions["mention_id"].is_in(mention_ids).arg_true()])
    if labels.is_empty():
        raise UserError("This sentence is no longer in the analysis. Reload the page.")
    label = labels.row(0, named=True)
    words = f"“{', '.join(label['words'])[:80]}”"
    match change:
        case None:
            description = f"Restored {words}."
        case Override(drop=True):
            description = f"Dropped {words}."
        case Override(sentiment=str(sentiment)):
            description = f"{words} now counts as {_SIDES[sentiment]}."
        case Override(topic=str(topic)):
            description = f"Moved {words} to {'the product as a whole' if topic == OVERALL else topic}."
        case _:
            description = f"Moved {words} to {change.problem or 'no problem'}."
    hashes = analysis.reviews["review_hash"]
    copy_count = hashes.is_in(hashes.filter(analysis.reviews["row"] == label["row"]).implode()).sum()
    return description + (f" This applies to {copy_count:,} reviews with the same text." if copy_count > 1 else "")
