"""Functions that correct the mentions of an analysis."""

from dataclasses import replace
from functools import partial

from problem_reviews import build_analysis
from reviewsift.core.review_hash import REVIEW_HASH
from reviewsift.topics.edits.corrections.entry import Override
from reviewsift.topics.edits.corrections.operations import correct_mentions
from reviewsift.topics.edits.edit_file import EditFile


def build_hashed_analysis(reviews):
    analysis = build_analysis(reviews)
    return replace(analysis, reviews=analysis.reviews.with_columns(review_hash=REVIEW_HASH))


def create_change(analysis, mention_id, **values):
    """Without `values`, the change removes the correction."""
    tables = {"reviews": analysis.reviews, "mentions": analysis.mentions}
    return partial(correct_mentions, **tables, mention_ids=[mention_id], change=Override(**values) if values else None)


def correct(analysis, mention_id, **values):
    change = create_change(analysis, mention_id, **values)
    return analysis.with_topics(change(EditFile.parse(analysis.summary.topic_edits)))
