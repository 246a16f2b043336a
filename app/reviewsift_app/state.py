"""The open analysis and its cached, filtered copies."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NoReturn

import streamlit as st

from reviewsift.analysis import Analysis, load
from reviewsift.jobs.job import Job
from reviewsift.storage.analysis_store import get_saved_version
from reviewsift.storage.manifest import read_manifest
from reviewsift_app import pages, visitor


@dataclass(frozen=True)
class AnalysisSession:
    job: Job
    version: str
    filters: dict[str, Any] = field(default_factory=dict)

    @property
    def unfiltered(self) -> Analysis:
        return _load_analysis(self.job.directory, self.version)

    def read_current_version(self) -> str:
        return get_saved_version(self.job.directory)

    def filter_reviews(self, **conditions: Any) -> Analysis:
        """Apply `filters`, then `conditions`. The copy is cached, together with its computed properties."""
        steps = tuple(tuple(sorted(step.items())) for step in (self.filters, conditions) if step)
        return _filter_analysis(self.job.directory, self.version, steps) if steps else self.unfiltered

    def add_requested_topics(self, topics: Sequence[str], requested: Sequence[str], column: str = "topic") -> list[str]:
        """Append the `requested` topics that only other reviews have, so that a selection survives a filter."""
        missing = [topic for topic in dict.fromkeys(requested) if topic not in topics]
        return [*topics, *(topic for topic in missing if topic and topic in self.unfiltered.mentions[column])]


def open_analysis(job_id: str) -> NoReturn:
    st.switch_page(pages.get_script_path("overview"), query_params={"analysis": job_id})


def get_current_job() -> Job | None:
    return visitor.get_job_store().find_job(st.query_params.get("analysis", ""))


def create_session(job: Job) -> AnalysisSession:
    return AnalysisSession(job, get_saved_version(job.directory))


@st.cache_resource(max_entries=3, show_spinner=False)
def _load_tables(directory: Path, tables_directory: str) -> Analysis:
    """No page reads `gist`, which is the largest column and would be copied by every filter."""
    analysis = load(directory)
    return replace(analysis, mentions=analysis.mentions.with_columns(gist=None))


@st.cache_resource(max_entries=3, show_spinner=False)
def _load_analysis(directory: Path, version: str) -> Analysis:
    """A correction changes only the summary, so the tables are not read again."""
    while True:
        tables_directory = read_manifest(directory).tables_directory
        analysis = _load_tables(directory, tables_directory)
        if (manifest := read_manifest(directory)).tables_directory == tables_directory:  # no concurrent save
            return analysis if analysis.summary == manifest.summary else analysis.replace_summary(manifest.summary)


@st.cache_resource(max_entries=12, show_spinner=False)
def _filter_analysis(directory: Path, version: str, steps: tuple[tuple[tuple[str, Any], ...], ...]) -> Analysis:
    parent = _filter_analysis(directory, version, steps[:-1]) if len(steps) > 1 else _load_analysis(directory, version)
    return parent.where(**dict(steps[-1]))
