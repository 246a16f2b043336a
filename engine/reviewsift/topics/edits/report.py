"""Reports what a topics file did: the mentions that it moved, and the lines that matched nothing."""

from collections.abc import Sequence

import polars as pl

from reviewsift.core.shards import ShardedTable
from reviewsift.text.search import match_texts
from reviewsift.topics.edits.edit_file import EditFile
from reviewsift.topics.edits.matching import match_phrases
from reviewsift.topics.edits.problems import describe_problem_changes

UNMATCHED_NOTE = "The topics file names what these reviews do not have:"
_MAX_MOVES_LISTED = 5


def list_unmatched_names(edited_mentions: ShardedTable, file: EditFile) -> list[str]:
    """Return the topics, categories, phrases and added topics of `file` that match no mention."""
    all_edits = file.list_edits()
    values = edited_mentions.list_distinct("category", "cut_topic", "added_topic")
    categories, topics, added = ({name.lower() for name in column.drop_nulls().unique()} for column in values)
    topics |= {name.lower() for e in all_edits for name in (*file.list_created_names(), *e.rename.values())}
    names = [name for e in all_edits for names in (*e.merge.values(), e.rename, e.hide) for name in names]
    phrases = [*dict.fromkeys(phrase for e in all_edits for own in (*e.split.values(), e.stop) for phrase in own)]
    for shard in edited_mentions if phrases else ():
        candidates = shard.select("phrase", "aspect_words", "opinion_words", "placed_by", "found_topic").lazy()
        is_matched = candidates.select(match_phrases([p]).any().alias(str(i)) for i, p in enumerate(phrases)).collect()
        if not (phrases := [phrase for phrase, match in zip(phrases, is_matched.row(0), strict=True) if not match]):
            break
    queries = [query for e in all_edits for own in e.search.values() for query in own]
    for shard in edited_mentions if queries else ():
        queries = [query for query in queries if not match_texts(shard["clause"], query, shard["language"]).any()]
    unmatched = [
        *(name for name in names if name.lower() not in topics),
        *(name for name in file.by_category if name.lower() not in categories),
        *(f'the phrase "{phrase}"' for phrase in phrases),
        *(f'the search "{query}"' for query in queries),
        *(f"the examples of {name}" for e in all_edits for name in e.add if name.lower() not in added),
    ]
    return [*dict.fromkeys(unmatched)]


def describe_edit_result(old_mentions: pl.DataFrame, new_mentions: pl.DataFrame, notes: Sequence[str]) -> str:
    """Describe an edit from the mentions before and after it, and the `notes` of the edited analysis."""
    table = pl.DataFrame({"old": old_mentions["topic"], "new": new_mentions["topic"]})
    moves = table.filter(pl.col("old").ne_missing(pl.col("new"))).group_by("old", "new").len()
    moves = moves.sort("len", "old", "new", descending=[True, False, False])
    unchanged_counts = dict(table.filter(pl.col("old") == pl.col("new")).group_by("old").len().rows())
    descriptions = [
        f"{count:,} from {old or 'no topic'} to {new or 'no topic'}"
        + (f", which already had {unchanged_counts[new]:,}" if new in unchanged_counts else "")
        for old, new, count in moves.head(_MAX_MOVES_LISTED).rows()
    ]
    if other_count := moves["len"][_MAX_MOVES_LISTED:].sum():
        descriptions.append(f"{other_count:,} between other topics")
    total = moves["len"].sum()
    results = [f"Moved {total:,} mention{'s' * (total != 1)}: {'; '.join(descriptions)}."] if total else []
    result = " ".join([*results, *describe_problem_changes(old_mentions, new_mentions)]) or "No mention moved."
    return " ".join([result, *(note for note in notes if note.startswith(UNMATCHED_NOTE))])
