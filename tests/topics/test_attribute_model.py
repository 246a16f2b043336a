import polars as pl
import pytest
from polars.testing import assert_frame_equal

import reviewsift
from marked_reviews import analyze_marked, use_marked_extraction
from reviewsift.clustering.dendrogram import Clusterer
from reviewsift.clustering.distances import DistanceBackend
from reviewsift.core.shards import ShardedTable
from reviewsift.models.embedding import load_default_embedder
from reviewsift.topics import trees
from reviewsift.topics.attribute_model import AttributeTopicModel
from reviewsift.topics.model import TopicTables
from reviewsift.topics.term_classifier import TERM_KINDS, load_labelled_terms, predict_term_kinds

DOOR = ["the [door] {sticks} =Ease of use-", "{nice} [doors] =Appearance+", "the [door] {broke} =Reliability-"]


@pytest.fixture(autouse=True)
def marked_extraction(monkeypatch):
    use_marked_extraction(monkeypatch)


def list_topics(*texts, **options):
    return analyze_marked(texts, **options).mentions["topic"].to_list()


def create_complaints(*terms):
    return [f"the [{term}] is {{bad}} =Build quality-" for term in terms]


@pytest.mark.parametrize(
    ("text", "topic", "placed_by", "phrase"),
    [
        ("the [door latch] {broke} =Reliability-", "Door", "cluster", "door latch"),
        ("the door fell off =Reliability-", "Door", "clause", "door"),
        ("it fell off when i opened the door =Reliability-", "Reliability", "opinion", None),
        ("the [turntable] is {loud} =Noise-", "Noise", "opinion", "loud"),  # not established
        ("{fair} [prices] =Price and value+", "Price and value", "aspect", None),
        ("it is {too expensive} =Price and value-", "Price and value", "wordnet", "expensive"),
        ("it is {cheap} =Build quality-", "Build quality", "opinion", "cheap"),  # WordNet disagrees
        ("the [door] {cut my finger} =Safety-", "Safety", "opinion", None),
        ("the door arrived dented =Delivery-", "Delivery", "opinion", None),
        ("i {love} the [door] =overall+", "Door", "cluster", "door"),
        ("i {love} it =overall+", None, "overall", "love"),
        ("my old [door] was {awful}", None, None, None),
    ],
)
def test_mention_is_assigned_by_first_matching_rule(text, topic, placed_by, phrase):
    mention = analyze_marked([*DOOR, "{good} [price] =Price and value+", text]).mentions.row(-1, named=True)
    assert (mention["topic"], mention["placed_by"]) == (topic, placed_by)
    assert phrase in (None, mention["phrase"])


def test_assignment_keeps_every_row_and_sentiment():
    mentions = analyze_marked(["{weak} [motor] =Power-. it runs for an hour =Power. {odd}"]).mentions
    assert mentions["sentiment"].to_list() == ["negative", "neutral", "neutral"]


def test_part_is_established_by_three_counted_reviews():
    assert set(list_topics(*DOOR)) == {"Door"}
    assert "Door" not in list_topics(
        ". ".join(DOOR), DOOR[0], "my old [door] was {awful}", "{pricey} [door] =Price and value-"
    )


def test_spellings_of_one_part_share_a_topic():
    terms = ["turntable", "turntables", "turn table", "turntalbe", "turntable"]
    assert set(list_topics(*create_complaints(*terms))) == {"Turntable"}


@pytest.mark.parametrize("pair", [("ice maker", "egg tray"), ("collar", "cord"), ("door", "handle")])
def test_different_parts_stay_apart(pair):
    assert list_topics(*create_complaints(*pair * 3))[:2] == [term.capitalize() for term in pair]


@pytest.mark.parametrize("term", ["microwave", "product", "Acme", "Zorblax", "husband", "stepdaughter", "quality"])
def test_product_brand_person_and_attribute_word_are_not_parts(term):
    assert set(list_topics(*create_complaints(*[term] * 3))) == {"Build quality"}


def test_classifier_generalizes_to_unlabelled_terms():
    expected = {"drain spigot": "part", "stepdaughter": "other", "overall sturdiness": "attribute"}
    assert not expected.keys() & load_labelled_terms().keys()
    assert [TERM_KINDS[index] for index in predict_term_kinds([*expected], "cpu").argmax(1)] == [*expected.values()]


def test_part_in_product_name_is_still_a_part():
    assert list_topics(*create_complaints(*["jar"] * 3), product="Acme Blender, 48 oz, with Glass Jar") == ["Jar"] * 3


def test_compound_follows_its_first_part():
    assert list_topics(*create_complaints("lens cover", *["lens"] * 3, *["cover"] * 9))[0] == "Lens"


def test_parts_are_established_per_category():
    topics = list_topics(*DOOR, DOOR[0], "the door fell off =Reliability-", category=[*"aaabb"], product=[*"xxxyy"])
    assert topics == ["Door", "Door", "Door", "Ease of use", "Reliability"]


def test_result_is_independent_of_review_order():
    texts = [*DOOR, "{so loud} =Noise-", *create_complaints("display", "display", "displays", "screen")]
    forward, backward = analyze_marked(texts), analyze_marked(texts[::-1])
    assert forward.mentions["topic"].to_list() == backward.mentions["topic"].reverse().to_list()
    assert_frame_equal(forward.topic_phrases, backward.topic_phrases)


def test_stored_model_reproduces_assignment(tmp_path):
    analyze_marked([*DOOR, "the door fell off =Reliability-", "{so loud} =Noise-"]).save(tmp_path / "saved")
    analysis = reviewsift.load(tmp_path / "saved")
    model = AttributeTopicModel(TopicTables.from_stored_tables(vars(analysis)))
    assigned = model.assign(analysis.mentions.drop("topic", "placed_by"))
    assert assigned["topic", "placed_by"].rows() == analysis.mentions["topic", "placed_by"].rows()


def test_refit_keeps_stored_parts_and_attaches_new_terms():
    first_texts = create_complaints(*["screen"] * 3, "cord", "hinge")
    stored = TopicTables.from_stored_tables(vars(analyze_marked(first_texts)))
    later = analyze_marked([*first_texts, *create_complaints(*["display"] * 9, *["handle"] * 3)])
    reviews, mentions = map(ShardedTable.from_frame, (later.reviews, later.mentions))
    clusterer = Clusterer(load_default_embedder("cpu"), DistanceBackend())
    model = AttributeTopicModel.fit(reviews, mentions, stored, clusterer, "cpu")
    topics = dict(model.assign(later.mentions)["aspect", "topic"].rows())
    assert later.mentions["topic"][0] == "Display"
    assert (topics["screen"], topics["display"], topics["handle"]) == ("Screen", "Screen", "Handle")
    assert_frame_equal(model.tables.trees.merges, stored.trees.merges)


def test_tree_stores_merges_silhouettes_and_reasons():
    tree = analyze_marked(create_complaints("door", "door", "door latch", "cord")).topic_tree("")
    assert dict(tree.phrases["phrase", "reason"].rows())["door latch"] == 'contains "door"'
    assert tree.merges.height == tree.phrases.height - 1
    assert tree.cuts.filter("chosen")["silhouette"].item() == tree.cuts["silhouette"].max()


def test_wordnet_maps_the_papers_adjectives_to_their_aspects():
    expected = dict.fromkeys(["expensive", "costly", "cheap", "economical"], "price")
    expected |= dict.fromkeys(["noisy", "loud", "quiet"], "noise")
    expected |= dict.fromkeys(["wide", "large", "big", "spacious"], "space")
    counts = pl.DataFrame({"key": [*expected], "phrase": [*expected], "category": "", "tree": trees.IMPLICIT})
    names = ["price", "cost", "noise", "space"]
    aspects = pl.DataFrame({"phrase": names, "topic": names, "mentions": [9, 2, 5, 4], "category": ""})
    result = trees.build_adjective_trees(
        counts.with_columns(reviews=1, mentions=1),
        aspects,
        TopicTables.from_stored_tables({}).trees,
        Clusterer(load_default_embedder("cpu"), DistanceBackend()),
    )
    assert dict(result.phrases["phrase", "topic"].rows()) == expected


def test_polars_query_count_is_independent_of_category_count(monkeypatch):
    def count_queries(category_count):
        texts = [*DOOR, "{dim} [display] =Brightness-", "{loud} =Noise-", "{cheap} =Price and value+"] * 40
        categories = [f"category {index // 6 % category_count}" for index in range(len(texts))]
        queries, collect = [], pl.LazyFrame.collect
        with monkeypatch.context() as patch:
            patch.setattr(
                pl.LazyFrame, "collect", lambda *args, **kwargs: queries.append(1) or collect(*args, **kwargs)
            )
            analyze_marked(texts, product=categories, category=categories)
        return len(queries)

    assert 0 < count_queries(40) <= count_queries(2) + 10
