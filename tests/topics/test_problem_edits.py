import polars as pl
import pytest

from problem_reviews import LATCH, PRAISE, SPARKS, build_analysis, build_ovens
from reviewsift import UserError
from reviewsift.topics.edits.edit_file import EditFile
from reviewsift.topics.edits.problems import dismiss_incident, rename_problems, restore_incident, set_hidden_problems

OVENS = build_ovens()
FOUND = ["SE error code", "sparks inside", "no light", "latch breaks"]
NO_EDITS = EditFile.parse("")


def count_problems(file):
    file = EditFile.parse(file) if isinstance(file, str) else file
    return dict(OVENS.with_topics(file).problems("Alpha")["problem", "reviews"].rows())


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('[rename_problems]\n"se error code" = "SE"', {"SE": 4, "no light": 2, "sparks inside": 1}),
        ('[merge_problems]\n"se error code" = ["sparks inside"]', {"SE error code": 4, "no light": 2}),
        ('[rename_problems]\n"no light" = "Sparks inside"', {"SE error code": 4, "Sparks inside": 3}),
        ('hide_problems = ["no light", "SE error code"]', {"sparks inside": 1}),
        (
            'hide_problems = ["no light", "B"]\n[rename_problems]\n"no light" = "A"\n"sparks inside" = "B"',
            {"SE error code": 4},
        ),
        ('[category.ovens]\nhide_problems = ["no light"]', {"SE error code": 4, "sparks inside": 1}),
        ('[category.pans]\nhide_problems = ["no light"]', {"SE error code": 4, "no light": 2, "sparks inside": 1}),
    ],
)
def test_file_edits_problems(text, expected):
    assert count_problems(text) == expected


def test_unknown_problem_is_reported():
    edited = OVENS.with_topics(EditFile.parse('hide_problems = ["rust"]'))
    assert edited.summary.notes[-1].endswith('the problem "rust".')


def test_operations_take_displayed_names():
    file = rename_problems(NO_EDITS, ["no light"], "dark", FOUND)
    file = rename_problems(file, ["dark", "sparks inside"], "lamp", FOUND)
    assert count_problems(file) == {"SE error code": 4, "lamp": 3}
    hidden = set_hidden_problems(file, ["lamp"])
    assert count_problems(hidden) == {"SE error code": 4}
    with pytest.raises(UserError, match="is hidden"):
        rename_problems(hidden, ["SE error code"], "Lamp", FOUND)
    assert count_problems(set_hidden_problems(hidden, [], ["lamp"])) == count_problems(file)


def test_hiding_a_problem_keeps_its_incidents():
    assert OVENS.with_topics(set_hidden_problems(NO_EDITS, FOUND)).incidents().height == 3


def test_dismissal_is_reversible_and_leaves_other_reviews():
    file = dismiss_incident(NO_EDITS, "R4", [SPARKS.text])
    edited = OVENS.with_topics(file)
    assert edited.incidents()["review_id"].to_list() == ["R21", "R5"]
    assert edited.problems("Alpha")["harm"].sum() == 0
    assert edited.evidence(None, flag="dismissed")["review_id"].to_list() == ["R4"]
    assert edited.with_topics(restore_incident(file, "R4", [SPARKS.text])).mentions.equals(
        OVENS.with_topics(NO_EDITS).mentions
    )


def test_dismissal_does_not_match_another_review_with_the_same_id():
    other = build_analysis([("Oven", 5, [PRAISE]), ("Oven", 1, [LATCH._replace(flags="harm return")])])
    assert other.with_topics(dismiss_incident(NO_EDITS, "R2", [SPARKS.text])).incidents().height == 1
    dismissed = other.with_topics(dismiss_incident(NO_EDITS, "R2", [LATCH.text]))
    assert dismissed.mentions.filter(pl.col("row") == 2)["flags"].item() == "dismissed return"
