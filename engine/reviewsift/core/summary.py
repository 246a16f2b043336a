"""The metadata of an analysis: its source, settings and row counts."""

from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any, TypedDict

from reviewsift.core.languages import DOWNLOAD_SIZE, ENGLISH, LANGUAGE_NAMES, MAX_OTHER_LANGUAGE_SHARE
from reviewsift.core.types import FileRecord, Role

# The skip reasons of additions. They are expected, so they do not make an analysis mostly skipped.
ALREADY_ADDED = "already in the analysis"
REPLACED = "replaced by a later version"
NOT_IN_ENGLISH = "not in English"
LANGUAGES_HINT = (
    "To include the reviews in other languages, analyze the file with --languages all, "
    f'or with "Analyze all languages" in the dashboard. The first use downloads {DOWNLOAD_SIZE}.'
)
PARTS_NOTE = (
    "Parts, such as a lid, are counted in English reviews only; other reviews count under attributes. "
    f"No parts are sought in a category with over {MAX_OTHER_LANGUAGE_SHARE:.0%} of its reviews in other languages."
)


class AdditionRecord(TypedDict):
    """One call of `add_reviews`. Its four counts add up to the rows of its files."""

    number: int  # from 1; the `addition` of its reviews
    created: str  # ISO 8601, in UTC
    source: str
    first_row: int
    added: int
    replaced: int
    known: int
    skipped: int


def describe_source_files(names: list[str]) -> str:
    return names[0] if len(names) == 1 else f"{names[0]} and {len(names) - 1} more"


def get_timestamp() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


@dataclass(frozen=True)
class Summary:
    source: str
    created: str  # ISO 8601, in UTC
    rows_read: int
    reviews_used: int
    skipped: dict[str, int]  # reason to count
    columns: dict[Role, str]  # role to header
    flag_columns: dict[Role, str]  # the same, for verified purchases and free products
    last_date: str | None  # of any review; trends count back from it
    sheet: str | None
    model: str
    model_sha256: str
    spans: str
    device: str
    sentences_extracted: int  # excludes cache hits and duplicates
    topic_edits: str  # the text of the topics file that was applied
    notes: list[str]  # warnings to show with the results
    edit_history: list[list[str]] = field(default_factory=list)  # each dashboard edit, and `topic_edits` before it
    redo_history: list[list[str]] = field(default_factory=list)  # each undone edit, and `topic_edits` after it
    filters: list[str] = field(default_factory=list)  # descriptions of the filters applied to this copy
    extractor: str = "model"
    embedder: str = ""  # empty for the default
    files: list[FileRecord] = field(default_factory=list)  # empty if migrated from format 1
    additions: list[AdditionRecord] = field(default_factory=list)
    # What an addition needs to treat its files like the first ones.
    read_options: dict[str, Any] = field(default_factory=dict)  # the fields of `ReadSettings` that the user set
    cache: bool = True
    model_path: str = ""  # empty for a shipped model
    results_sha256: str = ""  # of every model file that the mentions depend on
    has_clause_labels: bool = True  # False if migrated from format 1, which has no attributes, flags or problems
    languages: dict[str, int] = field(default_factory=dict)  # code to review count, descending; empty in format 1
    unmeasured_languages: list[str] = field(default_factory=list)  # those of `languages` without an accuracy figure
    multilingual_sha256: str = ""  # `results_sha256` for the reviews that are not in English

    @property
    def has_other_languages(self) -> bool:
        return any(code != ENGLISH for code in self.languages)

    def describe_unmeasured_languages(self) -> str:
        """Return a sentence, or "" if the accuracy of every language is known."""
        counts = ", ".join(f"{LANGUAGE_NAMES[code]} ({self.languages[code]:,})" for code in self.unmeasured_languages)
        return counts and f"Accuracy was not measured for the reviews in {counts}."

    @property
    def is_mostly_skipped(self) -> bool:
        """If true, the first of `notes` gives the main reason."""
        return sum(self.get_unusable_counts().values()) > self.reviews_used

    def get_unusable_counts(self) -> dict[str, int]:
        return {reason: count for reason, count in self.skipped.items() if reason not in (ALREADY_ADDED, REPLACED)}

    def describe_last_addition(self) -> str:
        record = self.additions[-1]
        counts = {"added": record["added"], "replaced": record["replaced"], ALREADY_ADDED: record["known"]}
        listed = ", ".join(f"{count:,} {label}" for label, count in counts.items())
        return f"Reviews in {record['source']}: {listed}, {record['skipped']:,} skipped."

    def accounting(self) -> str:
        reasons = "; ".join(f"{reason}: {count:,}" for reason, count in self.skipped.items())
        skipped = f"{self.rows_read - self.reviews_used:,} skipped" + (f" ({reasons})" if reasons else "")
        return f"{self.rows_read:,} rows read: {self.reviews_used:,} used, {skipped}."
