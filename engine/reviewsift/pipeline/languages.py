"""Records the languages of an analysis in its summary, with the notes that follow from them."""

from dataclasses import replace

from reviewsift.core.languages import LANGUAGE_NAMES
from reviewsift.core.shards import ShardedTable
from reviewsift.core.summary import LANGUAGES_HINT, NOT_IN_ENGLISH, PARTS_NOTE, Summary
from reviewsift.models.language_support import is_measured

_LANGUAGES_PREFIX = "Reviews by language:"


def update_languages(summary: Summary, reviews: ShardedTable) -> Summary:
    counts = reviews.sum_counts(lambda shard: shard.group_by("language").len(), ["language"])
    languages: dict[str, int] = dict(counts.sort("len", "language", descending=[True, False]).rows())
    unmeasured = [code for code in languages if not is_measured(code)]
    summary = replace(summary, languages=languages, unmeasured_languages=unmeasured)
    notes = [note for note in summary.notes if not note.startswith((LANGUAGES_HINT, _LANGUAGES_PREFIX, PARTS_NOTE))]
    if NOT_IN_ENGLISH in summary.skipped and summary.read_options.get("languages") != "all":
        notes.append(LANGUAGES_HINT)
    if summary.has_other_languages:
        listed = ", ".join(f"{LANGUAGE_NAMES[code]} {count:,}" for code, count in languages.items())
        notes += f"{_LANGUAGES_PREFIX} {listed}. {summary.describe_unmeasured_languages()}".strip(), PARTS_NOTE
    return replace(summary, notes=notes)
