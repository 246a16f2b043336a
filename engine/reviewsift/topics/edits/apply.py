"""Applies a topics file to the topics that were found, shard by shard. It runs no extraction."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial

import polars as pl

from reviewsift.core.shards import ShardedTable
from reviewsift.core.summary import Summary
from reviewsift.text.search import match_texts
from reviewsift.topics.edits.corrections.apply import apply_corrections, revert_corrections
from reviewsift.topics.edits.corrections.matching import select_reviews
from reviewsift.topics.edits.edit_file import EditFile, Edits
from reviewsift.topics.edits.matching import match_category, match_examples, match_phrases
from reviewsift.topics.edits.problems import (
    apply_dismissals,
    apply_problem_edits,
    list_found_problems,
    list_unmatched_problems,
)
from reviewsift.topics.edits.renaming import Reassignments, apply_step, apply_topic_names
from reviewsift.topics.edits.report import UNMATCHED_NOTE, list_unmatched_names
from reviewsift.topics.inspection import TopicTree
from reviewsift.topics.parts import format_topic_name
from reviewsift.topics.phrases import singularize
from reviewsift.topics.product_names import find_product_nouns
from reviewsift.topics.trees import Trees

_TOPIC = pl.col("topic")
_NO_TOPIC = pl.lit(None, pl.String)


def apply_edits(
    summary: Summary, reviews: ShardedTable, mentions: ShardedTable, trees: Trees, file: EditFile, device: str
) -> tuple[Summary, ShardedTable]:
    """Replace the edits in `summary`, which `mentions` reflects, with those of `file`."""
    # Format 1 has no clause labels, so there a row without a topic is unclassified rather than uncounted.
    is_eligible = pl.col("placed_by").is_not_null() | (not summary.has_clause_labels)
    regrouped_parts = _regroup_parts(trees, file)
    mentions = mentions.map_shards(lambda shard: _apply_cuts(regrouped_parts, revert_corrections(shard)))
    # Matching examples embeds every clause, so its result is kept while the examples stay the same.
    if _list_examples(file) != _list_examples(EditFile.parse(summary.topic_edits)):
        # A user's own topic may lie outside every attribute, so it also takes triplets that have no clause label.
        is_unlabelled_triplet = pl.col("opinion").is_not_null() & ~pl.col("flags").str.contains("rival").fill_null(
            False
        )
        is_candidate = is_eligible | is_unlabelled_triplet
        mentions = mentions.map_shards(
            partial(_apply_examples, file, is_candidate, find_product_nouns(reviews), device)
        )

    existing_topics = mentions.list_distinct("cut_topic").drop_nulls().to_series().sort()
    added_topics = [name for edits in file.list_edits() for name in (*edits.split, *edits.search, *edits.add)]
    # An existing topic keeps its spelling, so that "door" does not appear beside "Door".
    spellings = {name.lower(): name for name in (*added_topics, *existing_topics)}
    mentions = mentions.map_shards(partial(_apply_reassignments, file, is_eligible, spellings))
    found_problems = list_found_problems(mentions)
    mentions = mentions.map_shards(
        lambda shard: apply_dismissals(file, apply_problem_edits(file, found_problems, shard))
    )

    notes = [note for note in summary.notes if not note.startswith(UNMATCHED_NOTE)]
    if unmatched := [*list_unmatched_names(mentions, file), *list_unmatched_problems(file, found_problems)]:
        notes.append(f"{UNMATCHED_NOTE} {', '.join(unmatched)}.")
    if file.corrections:
        corrected_reviews = pl.concat(select_reviews(shard, file.corrections) for shard in reviews)
        mentions = mentions.map_shards(partial(apply_corrections, file, corrected_reviews))
    return replace(summary, topic_edits=file.text, notes=notes), mentions


def _regroup_parts(trees: Trees, file: EditFile) -> pl.DataFrame:
    """Return `category`, `key` and `regrouped_topic` for each part term of the categories that have a `cut`."""
    tables = [pl.DataFrame(schema=dict.fromkeys(["category", "key", "regrouped_topic"], pl.String))]
    for category in trees.phrases["category"].unique():
        if (cut := file.get_cut(category)) and (tree := TopicTree.from_tables([*trees], category)).phrases.height:
            topics = tree.regrouped(cut)["topic"]
            # A cut does not merge a hidden topic into another, where its mentions would count again.
            dissolved = [*(file.list_hidden_names(category) - {topic.lower() for topic in topics})]
            names = _TOPIC, pl.lit(pl.Series([*map(format_topic_name, tree.phrases["phrase"])]))
            topic = pl.coalesce(
                *(pl.when(name.str.to_lowercase().is_in(dissolved)).then(name) for name in names), topics
            )
            tables.append(tree.phrases.select("category", key=singularize(pl.col("phrase")), regrouped_topic=topic))
    return pl.concat(tables)


def _apply_cuts(regrouped_parts: pl.DataFrame, mentions: pl.DataFrame) -> pl.DataFrame:
    mentions = mentions.with_columns(cut_topic="found_topic")
    if regrouped_parts.is_empty():
        return mentions
    # Format 1 does not store the part that opens a clause as its `phrase`, so there the topic's name stands in.
    for words in (pl.when(placed_by="clause").then(pl.col("found_topic").str.to_lowercase()), pl.col("phrase")):
        key = pl.when(pl.col("placed_by").is_in(["cluster", "clause"])).then(singularize(words))
        keys = mentions.select("category", key=key)
        topics = keys.join(regrouped_parts, on=["category", "key"], how="left", maintain_order="left")
        mentions = mentions.with_columns(cut_topic=pl.coalesce(topics["regrouped_topic"], "cut_topic"))
    return mentions


def _list_examples(file: EditFile) -> dict[str | None, dict[str, list[str]]]:
    return {category: edits.add for category, edits in file.list_scopes() if edits.add}


def _apply_examples(
    file: EditFile, is_eligible: pl.Expr, product_nouns: pl.DataFrame, device: str, mentions: pl.DataFrame
) -> pl.DataFrame:
    mentions = mentions.with_columns(added_topic=_NO_TOPIC)
    for category, examples in _list_examples(file).items():
        candidates = mentions.select("product", clause=pl.when(is_eligible, match_category(category)).then("clause"))
        topics = match_examples(candidates, examples, product_nouns, device)
        mentions = mentions.with_columns(added_topic=pl.coalesce("added_topic", topics))
    return mentions


def _apply_reassignments(
    file: EditFile, is_eligible: pl.Expr, spellings: Mapping[str, str], mentions: pl.DataFrame
) -> pl.DataFrame:
    def move_matches(edits: Edits) -> Reassignments:
        for name, queries in edits.search.items():
            for query in queries:
                is_match = match_texts(mentions["clause"], query, mentions["language"])
                yield is_eligible & is_match, pl.lit(spellings[name.lower()])
        for name, phrases in edits.split.items():
            yield is_eligible & match_phrases(phrases), pl.lit(spellings[name.lower()])

    added_topic = (
        pl.col("added_topic").str.to_lowercase().replace_strict(spellings, default=None, return_dtype=pl.String)
    )
    mentions = mentions.with_columns(topic=pl.coalesce(added_topic, "cut_topic"))
    # A category's own split wins by going last.
    mentions = apply_topic_names(file, apply_step(move_matches, reversed(file.list_scopes()), mentions))
    return apply_step(_stop_phrases, file.list_scopes(), mentions)


def _stop_phrases(edits: Edits) -> Reassignments:
    if edits.stop:
        yield match_phrases(edits.stop), _NO_TOPIC
