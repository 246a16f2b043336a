from dataclasses import replace

import polars as pl

from corrected_reviews import build_hashed_analysis, correct
from problem_reviews import LATCH, PRAISE, SPARKS, Clause
from reviewsift.core.labels import CLAUSE_CLASSES
from reviewsift.corpora.readers import read_labelled
from reviewsift.export.training_labels import format_training_labels
from reviewsift.training.examples import create_examples

CHEAP = Clause("It is cheap and loud", "Price and value", "Price and value", flags="return")
LOUD = CHEAP._replace(topic="Noise", attribute="Noise")
UGLY = Clause("but it is ugly.", "Appearance", "Appearance")


def read_download(analysis, tmp_path):
    (path := tmp_path / "corrections.jsonl").write_text(format_training_labels(analysis), encoding="utf-8")
    return read_labelled(path)


def list_clauses(document):
    return [
        (document.text[slice(*clause.span)], [tuple(label) for label in clause.labels], clause.flags)
        for clause in document.labellings[0]
    ]


def test_corrected_clause_keeps_its_other_labels_and_flags(tmp_path):
    analysis = build_hashed_analysis([("Oven", 2, [CHEAP, LOUD, UGLY]), ("Oven", 5, [PRAISE])])
    text = pl.col("text").str.replace(f"{CHEAP.text} {LOUD.text}", CHEAP.text)
    analysis = replace(analysis, reviews=analysis.reviews.with_columns(text, title=pl.lit("Größe 😀")))
    [document] = read_download(correct(analysis, "r1-1", sentiment="positive"), tmp_path)
    expected_labels = [("Price and value", "positive", ""), ("Noise", "negative", "")]
    assert list_clauses(document) == [(CHEAP.text, expected_labels, ["return"])]

    [example] = create_examples(document, {}, reads_context=True)
    assert example.targets.clause_weights.tolist() == [0, 1, 0]
    assert example.targets.clause_sentiments[1, CLAUSE_CLASSES.index("Price and value")].tolist() == [1, 0, 0]


def test_each_kind_of_correction_becomes_a_label(tmp_path):
    praise = Clause("Love it.", None, "overall", sentiment="positive")
    analysis = build_hashed_analysis([("Oven", 2, [PRAISE, LATCH, SPARKS, praise]), ("Oven", 1, [LATCH])])
    placed_by = pl.col("placed_by").fill_null("overall")
    analysis = replace(analysis, mentions=analysis.mentions.with_columns(placed_by))
    analysis = correct(correct(analysis, "r1-1", drop=True), "r1-2", topic="Build quality")
    analysis = correct(correct(analysis, "r1-3", problem="latch breaks"), "r1-4", topic="Door")
    [document] = read_download(analysis, tmp_path)
    assert list_clauses(document) == [
        (PRAISE.text, [], []),
        (LATCH.text, [("Build quality", "negative", "")], []),
        (SPARKS.text, [("Safety", "negative", "latch breaks")], ["harm"]),
        (praise.text, [("Reliability", "positive", "")], []),
    ]
