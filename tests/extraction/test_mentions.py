import polars as pl

from reviewsift.core.labels import GIST_WIDTH
from reviewsift.extraction.mentions import build_mention_table
from reviewsift.models.predictions import ClauseLabel, ClausePrediction, SentencePrediction, Triplet
from reviewsift.text.reviews import split_reviews

TEXT = "The lid is weak, the fan is loud, the cord is nice but it died"


def find_span(words):
    return TEXT.index(words), TEXT.index(words) + len(words)


def create_label(attribute, sentiment, word, gist=None):
    return ClauseLabel(attribute, sentiment, 0.9, TEXT.index(word), gist)


def build_mentions(triplets, first_labels, second_labels, second_flags):
    review = pl.DataFrame({"row": 1, "product": "", "category": "", "title": "", "text": "<b>" + TEXT})
    first, second = (0, TEXT.index(" but")), find_span("but it died")
    clauses = [ClausePrediction(first, first_labels, []), ClausePrediction(second, second_labels, second_flags)]
    prediction = SentencePrediction(triplets, [0.1, 0.1, 0.8], 0.5, clauses)
    return build_mention_table(split_reviews(review).sentences, [prediction], [triplets])


def test_triplet_takes_nearest_label_of_its_sentiment():
    pairs = [("lid", "weak", "negative"), ("fan", "loud", "negative"), ("cord", "nice", "positive")]
    triplets = [Triplet(find_span(aspect), find_span(opinion), sentiment) for aspect, opinion, sentiment in pairs]
    labels = [create_label("Noise", "negative", "loud"), create_label("Build quality", "negative", "weak")]
    statement = create_label("Reliability", "negative", "died", bytes([255]) * GIST_WIDTH)
    mentions = build_mentions(triplets, labels, [statement], ["return"])
    assert mentions.select("aspect", "attribute", "sentiment", "flags").rows() == [
        ("lid", "Build quality", "negative", None),
        ("fan", "Noise", "negative", None),
        ("cord", None, "positive", None),
        (None, "Reliability", "negative", "return"),
    ]
    assert mentions["gist"].to_list() == [None, None, None, [-1] * GIST_WIDTH]
    assert ("<b>" + TEXT)[slice(*mentions.select("start", "end").row(-1))] == "but it died"


def test_clause_with_only_a_flag_has_no_attribute():
    mentions = build_mentions([], [], [], ["rival"])
    assert mentions.select("clause", "attribute", "flags").rows() == [("but it died", None, "rival")]
