from reviewsift.corpora.document import Document, Label, LabelledClause
from reviewsift.evaluation.counts import score_counts
from reviewsift.evaluation.metrics import derive_sentence_labels
from reviewsift.evaluation.quality import build_precision_table
from reviewsift.models.predictions import Triplet


def test_sentence_label_requires_agreeing_opinions():
    opinions = [((0, 4), "positive"), ((6, 9), "negative"), ((15, 19), "positive")]
    document = Document("Good. Bad, but nice. A box.", "", "phrase", [Triplet(None, *opinion) for opinion in opinions])
    assert [(d.text, d.sentiment) for d in derive_sentence_labels(document)] == [("Good.", "positive")]


def test_counts_score_review_attribute_pairs_against_each_labelling():
    def label(*attributes, span=(0, 5)):
        return [LabelledClause(span, [Label(attribute, "negative") for attribute in attributes], [])]

    documents = [Document("Loud. Fine.", labellings=[label("Noise"), label("Noise", "Power")])]
    metrics = score_counts(documents, [label("Noise") + label("Power", span=(6, 11))])
    assert (metrics["complaints_f1"], metrics["unfounded"]) == (round((200 / 3 + 100) / 2, 1), 50)
    table = build_precision_table({"file": {"counts": metrics}}, "counts").filter(sentiment="negative")
    assert table.select("category", "right", "predicted").rows() == [("Noise", 1, 1), ("Power", 0, 1)]
