from dataclasses import replace

import polars as pl


def test_uncounted_mentions_count_nowhere(kettle):
    null = pl.lit(None, pl.String)
    uncounted = replace(kettle, mentions=kettle.mentions.with_columns(topic=null, placed_by=null))
    assert kettle.find_reviews(sentiment="negative").height > 0
    assert kettle.overall_sentiment()["positive"] > 0
    assert uncounted.find_reviews(sentiment="negative").is_empty()
    assert set(uncounted.overall_sentiment().values()) == {0}
    assert uncounted.evidence(None, None).is_empty()
    assert uncounted.pros_cons().is_empty()
    pieces = uncounted.highlighted(uncounted.reviews)["text_pieces"].explode()
    assert pieces.struct.field("mark").count() == 0
