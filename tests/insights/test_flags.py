from dataclasses import replace
from datetime import date

from problem_reviews import DOOR_FIRE, PRAISE, SPARKS, build_analysis, build_ovens
from reviewsift.cli.main import main
from reviewsift.cli.summary import format_summary

OVENS = build_ovens()


def test_every_incident_is_listed_newest_first():
    assert OVENS.incidents().select("product", "review_id", "date", "rating", "quote").rows() == [
        ("Beta", "R21", date(2025, 3, 2), 1, "It sparked."),
        ("Alpha", "R5", date(2025, 1, 13), 1, "The door caught fire."),
        ("Alpha", "R4", date(2025, 1, 10), 1, "It sparked."),
    ]
    assert dict(OVENS.overview["product", "incidents"].rows()) == {"Alpha": 2, "Beta": 1, "Gamma": 0}
    assert OVENS.evidence(None, flag="harm", limit=2)["review_id"].to_list() == ["R21", "R5"]


def test_incident_quote_has_an_ellipsis_only_for_omitted_text():
    analysis = build_analysis([("Oven", 1, [SPARKS, DOOR_FIRE]), ("Oven", 1, [SPARKS, PRAISE, DOOR_FIRE])])
    assert analysis.incidents()["quote"].to_list() == [
        "It sparked. … The door caught fire.",
        "It sparked. The door caught fire.",
    ]


def test_hiding_a_topic_keeps_its_incidents(tmp_path):
    (tmp_path / "topics.toml").write_text('hide = ["Safety", "Door"]')
    assert OVENS.with_topics(tmp_path / "topics.toml").incidents().height == 3


def test_returns_wishes_and_rivals():
    assert OVENS.returns()["problems"].to_list() == [[], ["SE error code", "sparks inside"]]
    assert OVENS.wishes("Alpha").select("rank", "wish", "reviews").rows() == [(1, "no light", 2), (2, None, 1)]
    assert OVENS.rivals()["quote"].to_list() == ["My old one was better."]
    assert OVENS.overview.filter(product="Alpha").select("returns", "wishes", "rivals").row(0) == (2, 3, 1)


def test_comparison_never_calls_a_product_with_incidents_safer():
    safety = OVENS.compare().filter(topic="Safety", sentiment="negative", product="Beta").row(0, named=True)
    assert safety["q_value"] < 0.05
    assert safety["share"] < safety["rest_share"]
    assert (safety["difference"], safety["incidents"]) == (None, 1)
    assert OVENS.compare().filter(topic="Safety", product="Gamma")["difference"].item() == "higher"


def test_terminal_summary_lists_incidents_before_products():
    text = format_summary(OVENS.summary, OVENS.rankings)
    assert text.index("3 reviews report possible harm") < text.index("Gamma (60 reviews)")
    assert "Alpha (20 reviews)\n  2 reviews report possible harm.\n  Problems: SE error code (4), no light (2)" in text


def test_report_prints_every_incident(tmp_path, capsys):
    OVENS.save(tmp_path / "out")
    assert main(["report", str(tmp_path / "out"), "incidents", "--product", "Alpha"]) == 0
    output = capsys.readouterr().out
    assert output.startswith("2 reviews report possible harm.")
    assert "2025-01-13, 1 star, review R5: The door caught fire." in output


def test_analysis_without_clause_labels_never_counts_zero_incidents(tmp_path, capsys):
    analysis = OVENS.where(product="Gamma")
    analysis = replace(analysis, summary=replace(analysis.summary, has_clause_labels=False))
    assert analysis.overview["incidents"].to_list() == [None]
    assert analysis.compare()["incidents"].is_null().all()
    assert "lower" not in replace(OVENS, summary=analysis.summary).compare().filter(topic="Safety")["difference"]
    analysis.save(tmp_path / "out")
    assert main(["report", str(tmp_path / "out"), "incidents"]) == 0
    output = capsys.readouterr().out
    assert "--reanalyze" in output
    assert "0 reviews" not in output
