import numpy as np
import polars as pl
import pytest

from reviewsift.core import schemas
from reviewsift.core.labels import GIST_SCALE
from reviewsift.core.shards import ShardedTable
from reviewsift.models.embedding import load_default_embedder
from reviewsift.models.gists import embed_gists
from reviewsift.problems import complaints, model
from reviewsift.problems.model import ProblemModel

SCHEMA = pl.Schema({**schemas.EXTRACTED_MENTIONS, **schemas.TOPIC_ASSIGNMENTS})
# Each complaint is a sentence, its gist and its attribute.
LEAKS = [(text, "lid leaks", "Leaks and waterproofing") for text in ("The lid leaks.", "Its lid leaked.", "Lid leaks!")]
NOISE = [(text, "too loud", "Noise") for text in ("It is too loud.", "Very noisy.", "So loud.", "It roars.")]
RUST = [(text, "blade rusts", "Reliability") for text in ("The blade rusted.", "Rust on the blade.")]


def create_mentions(rows, category="Kettles", first_row=1):
    texts, gists, attributes = zip(*rows, strict=True)
    vectors = (embed_gists(gists, load_default_embedder("cpu")) * GIST_SCALE).round().astype(np.int8)
    records = [
        {"row": row, "category": category, "clause": text, "quote": text, "attribute": attribute, "gist": gist}
        for row, (text, attribute, gist) in enumerate(zip(texts, attributes, vectors.tolist(), strict=True), first_row)
    ]
    part = pl.col("clause").str.to_lowercase().str.extract(r"\b(lid|blade|keypad|buttons)\b")
    return pl.DataFrame(records, SCHEMA).with_columns(
        phrase=part,
        topic=part.replace("keypad", "buttons").fill_null(pl.col("attribute")),
        placed_by=pl.when(part.is_null()).then(pl.lit("opinion")).otherwise(pl.lit("cluster")),
        language=pl.lit("en"),
    )


def fit_model(*shards):
    return ProblemModel.fit(ShardedTable(SCHEMA).append_frames(shards))


def extend_model(fitted, mentions, earlier):
    tables = map(ShardedTable.from_frame, (mentions, fitted.assign(earlier)))
    return fitted.extend(*tables)


def find_problems(rows):
    mentions = create_mentions(rows)
    return fit_model(mentions).assign(mentions)["problem"].to_list()


def test_one_fault_is_one_problem_however_it_is_worded():
    assert find_problems(LEAKS + NOISE) == ["Lid leaks"] * 3 + ["Too loud"] * 4


def test_opposites_stay_apart_even_with_equal_gists():
    texts = [
        "It runs small.",
        "Way too small.",
        "I had to size up.",
        "It runs large.",
        "I got a small and it was huge.",
    ]
    problems = find_problems([(text, "runs small or large", "Size and fit") for text in texts] + LEAKS)
    assert problems[:5] == ["Runs small"] * 3 + ["Runs large"] * 2


def test_paraphrased_names_are_one_problem():
    fading = [("The scent fades.", "scent fades quickly", "Scent")] * 4
    lasting = [("It does not last.", "does not last", "Staying power")] * 3
    assert find_problems(fading + lasting + LEAKS)[:7] == ["Scent fades quickly"] * 7


def test_differently_worded_failures_of_a_part_are_one_problem():
    texts = ["The lid broke.", "Its lid snapped.", "The lid cracked."]
    problems = find_problems([(text, "lid breaks", "Reliability") for text in texts] + LEAKS)
    assert problems == ["Lid breaks"] * 3 + ["Lid leaks"] * 3


def test_defects_of_a_part_without_a_common_word_are_one_problem():
    texts = ["The lid came away.", "Its lid wobbles.", "The lid would not fasten."]
    problems = find_problems([(text, "lid breaks", "Reliability") for text in texts] + LEAKS)
    assert problems == ["Broken or faulty lid"] * 3 + ["Lid leaks"] * 3


def test_mention_of_water_is_not_a_leak():
    rows = [(text, "water line hard to read", "Accuracy") for text in ("I cannot read the water line.", "Water level?")]
    assert "Not waterproof" not in find_problems(rows)


def test_same_fault_of_two_parts_is_two_problems():
    rows = [(f"The {part} broke.", f"{part} breaks", "Reliability") for part in ("lid", "lid", "blade", "blade")]
    assert find_problems(rows) == ["Lid breaks"] * 2 + ["Blade breaks"] * 2


def test_name_has_each_common_synonym_of_a_part():
    texts = ["The keypad died.", "The buttons stopped working."] * 2
    problems = find_problems([(text, "keypad stops working", "Reliability") for text in texts])
    assert set(problems) == {"Buttons or keypad stops working"}


def test_complaint_without_the_words_of_a_name_does_not_join():
    texts = ["The scent is too strong.", "An overpowering smell.", "The scent is not for me."]
    problems = find_problems([(text, "scent too strong", "Scent") for text in texts])
    assert problems == ["Scent too strong"] * 2 + [None]


def test_repeated_words_name_a_fault_that_no_training_gist_has():
    texts = ["It smells like turpentine.", "Smelled like turpentine to me."]
    assert set(find_problems([(text, "smells like turpentine", "Scent") for text in texts])) == {
        "Smells like turpentine"
    }


@pytest.mark.parametrize("english_rows", [[], NOISE[:2]])
def test_complaints_in_another_language_get_an_english_name(english_rows):
    rows = [("Viel zu laut.", "too loud", "Noise"), ("Sehr laut!", "very noisy", "Noise")] * 2
    rows += [("Schlechte Qualität.", "poor quality", "Build quality")] * 2
    german = create_mentions(rows).with_columns(language=pl.lit("de"))
    mentions = pl.concat([german, create_mentions(english_rows + RUST, first_row=10)])
    expected = ["Too loud"] * 4 + [None] * 2 + ["Too loud"] * len(english_rows) + ["Blade rusts"] * 2
    assert fit_model(mentions).assign(mentions)["problem"].to_list() == expected


def test_vague_complaints_join_no_problem():
    vague = [
        ("Poor quality.", "poor quality", "Build quality"),
        ("Does not work well.", "does not work", "Performance"),
    ]
    assert find_problems(vague * 3 + LEAKS) == [None] * 6 + ["Lid leaks"] * 3


def test_name_omits_a_part_that_only_the_gists_have():
    rows = [(text, "lid leaks", "Leaks and waterproofing") for text in ("It leaks water.", "Water leaked out.")]
    assert set(find_problems(rows + NOISE)[:2]) == {"Leaks water"}


def test_each_repeated_error_code_is_a_problem():
    texts = [
        "It shows an SE error.",
        "Got the -5E- code.",
        "se error again",
        "Error E4 came up.",
        "E-4 error",
        "F9 error",
    ]
    problems = find_problems([(text, "shows error code", "Reliability") for text in texts])
    assert problems[:5] == ["SE error code"] * 3 + ["E4 error code"] * 2
    assert problems[5] not in problems[:5]


def test_abbreviation_is_not_an_error_code():
    texts = ["A USB error appeared."] * 2 + ["The USB port is loose."] * 3
    assert "USB error code" not in find_problems([(text, "usb port is loose", "Build quality") for text in texts])


def test_single_review_is_not_a_problem():
    mentions = create_mentions(LEAKS).with_columns(row=pl.lit(1, pl.Int64))
    assert fit_model(mentions).clusters.is_empty()


def test_mentions_without_gists_have_no_problem():
    mentions = create_mentions(LEAKS).with_columns(gist=pl.lit(None, SCHEMA["gist"]))
    assert fit_model(mentions).assign(mentions)["problem"].to_list() == [None] * 3
    assert fit_model().assign(SCHEMA.to_frame()).is_empty()


def test_categories_are_clustered_separately():
    mentions = pl.concat([create_mentions(LEAKS), create_mentions(LEAKS[:1], "Mugs", first_row=10)])
    assert fit_model(mentions).assign(mentions)["problem"].to_list() == ["Lid leaks"] * 3 + [None]


@pytest.mark.parametrize("sample_size", [9, 100])
def test_result_is_independent_of_row_order_and_sharding(monkeypatch, sample_size):
    monkeypatch.setattr(complaints, "MAX_SAMPLE_SIZE", sample_size)
    rows = LEAKS + NOISE + RUST + [(f"Rust on blade {number}.", *RUST[0][1:]) for number in (1, 2)]
    expected = fit_model(create_mentions(rows)).clusters
    assert set(expected["problem"].drop_nulls()) == {"Lid leaks", "Too loud", "Blade rusts"}
    assert fit_model(*create_mentions(rows[::-1]).iter_slices(2)).clusters.equals(expected)


def test_later_round_finds_the_faults_that_the_first_lacks(monkeypatch):
    monkeypatch.setattr(model, "ROUND_SIZE", 4)
    assert find_problems(NOISE * 5 + RUST)[-2:] == ["Blade rusts"] * 2


def test_extend_keeps_problems_and_adds_new_ones():
    earlier, added = create_mentions(LEAKS + NOISE), create_mentions(LEAKS[:1] + RUST, first_row=20)
    fitted = fit_model(earlier)
    extended = extend_model(fitted, added, earlier)
    assert extended.clusters.head(len(fitted.clusters)).equals(fitted.clusters)
    assert extended.assign(added)["problem"].to_list() == ["Lid leaks", "Blade rusts", "Blade rusts"]


def test_extend_counts_earlier_complaints_without_a_problem():
    earlier, added = create_mentions(NOISE + RUST[:1]), create_mentions(RUST[1:], first_row=20)
    assert extend_model(fit_model(earlier), added, earlier).assign(added)["problem"].to_list() == ["Blade rusts"]
