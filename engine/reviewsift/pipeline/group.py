"""The stages after extraction: each fits a model on all shards, and then assigns the new mentions."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import polars as pl

from reviewsift.core import schemas
from reviewsift.core.shards import ShardedTable
from reviewsift.pipeline.factory import create_clusterer, get_topic_model_class
from reviewsift.pipeline.problem_extension import extend_problems
from reviewsift.problems.model import ProblemModel
from reviewsift.settings import ExtractSettings
from reviewsift.topics.model import TopicTables

# The inputs of edits: the topic as found, after another cut, and from a topic that the user added. None is corrected.
_UNEDITED_TOPICS = {"found_topic": "topic", "cut_topic": "topic", "added_topic": None, "uncorrected": None}


@dataclass(frozen=True, eq=False)
class Grouping:
    """Grouped mentions, and the stored tables of the models that grouped them. By default, the state before any."""

    mentions: ShardedTable = field(default_factory=lambda: ShardedTable(schemas.STORED_SCHEMAS["mentions"]))
    model_tables: Mapping[str, pl.DataFrame] = field(default_factory=dict)  # by name in schemas.MODEL_TABLES


def group_mentions(
    reviews: ShardedTable, mentions: ShardedTable, previous: Grouping, settings: ExtractSettings, device: str
) -> Grouping:
    """Extend the models of `previous` and assign `mentions`, which are new. The result holds only those.

    `reviews` includes the reviews of `previous`.
    """
    all_mentions = ShardedTable(mentions.schema).append_frames(previous.mentions).concat_table(mentions)
    stored_topics = TopicTables.from_stored_tables(previous.model_tables)
    clusterer = create_clusterer(settings, device)
    topic_model = get_topic_model_class(settings).fit(reviews, all_mentions, stored_topics, clusterer, device)
    mentions = mentions.map_shards(
        lambda shard: topic_model.assign(shard).with_columns(**_UNEDITED_TOPICS), schemas.TOPIC_ASSIGNMENTS
    )
    stored_problems = ProblemModel(previous.model_tables.get("problem_clusters", schemas.PROBLEM_CLUSTERS.to_frame()))
    problem_model = extend_problems(stored_problems, mentions, previous.mentions, stored_problems.extend)
    mentions = mentions.map_shards(problem_model.assign, schemas.PROBLEM_ASSIGNMENTS)
    return Grouping(mentions, {**topic_model.tables.to_stored_tables(), "problem_clusters": problem_model.clusters})
