from dataclasses import replace

import polars as pl
from polars.testing import assert_frame_equal

from reviewsift.insights.pros_cons import build_pros_cons


def test_result_does_not_depend_on_sharding(shop):
    shards = (shop.mentions.filter(pl.col("row") % 20 == index) for index in range(20))
    assert_frame_equal(build_pros_cons(shards, shop.reviews.lazy()), shop.pros_cons())


def test_complaint_share_counts_only_complaints(shop):
    merged = replace(shop, mentions=shop.mentions.with_columns(topic=pl.col("topic").str.replace(".+", "All")))
    assert merged.complaints("Steel").select("negative", "share").rows() == [(15, 0.125)]
    assert merged.overview.filter(product="Steel").select("top_con", "top_complaint").rows() == [(None, "All")]
