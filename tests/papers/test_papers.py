"""The papers' own methods and experiments, on a five-token encoder."""

import json
import os
from pathlib import Path

import numpy as np
import pytest
import torch

import reviewsift
from reviewsift.cli.main import main
from reviewsift.core.types import ASOTE_SETS, PAPER_METHODS
from reviewsift.corpora.readers import read_asote
from reviewsift.evaluation.inspection import inspect_text
from reviewsift.models.runtime.devices import resolve_device
from reviewsift.models.tokenizer import WindowTokenizer
from reviewsift.papers.asote_tables import count_corpus, find_corpus_file
from reviewsift.papers.results import SYSTEMS, build_asote_table, build_gate_table, load_shipped_runs
from reviewsift.papers.two_stage.marking import mark_aspect
from reviewsift.papers.two_stage.predictor import decode_greedily
from reviewsift.papers.two_stage.training import create_part_examples
from reviewsift.pipeline.factory import load_predictor
from reviewsift.training import loop
from reviewsift.training.examples import create_sentence_examples


def format_line(text, aspect, polarity, **opinions):
    words = text.split()

    def create_term(word):
        return {"start": words.index(word), "end": words.index(word) + 1}

    pairs = [{"opinion_term": create_term(word), "polarity": sentiment} for word, sentiment in opinions.items()]
    return json.dumps({"words": words, "polarity": polarity, "aspect_term": create_term(aspect), "opinions": pairs})


BOTH = "the lid is good but loud ."
TWO = "great soup but bad cord !"
LINES = [
    format_line(BOTH, "lid", "conflict", good="positive", loud="negative"),
    format_line(TWO, "soup", "positive", great="positive"),
    format_line(TWO, "cord", "negative", bad="negative"),
    format_line("the cord is good .", "cord", "positive", good="positive"),
    format_line("the soup is loud .", "soup", "negative", loud="negative"),
    format_line("i like the lid .", "lid", "neutral"),
]


@pytest.fixture
def data(tmp_path):
    reviews = ["so good .####[([-1], [1], 'POS')]####Pots", "so bad .####[([-1], [1], 'NEG')]####Pans"]
    files = {f"asote/rest15/{split}.txt": LINES for split in ("train", "dev")}
    files |= {"asote/rest15/test.txt": [LINES[3], format_line("the lid is bad .", "lid", "negative", bad="negative")]}
    files |= {"dmaste/home/train.txt": reviews, "dmaste/home/test.txt": [r.replace("so", "is") for r in reviews]}
    for name, lines in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text("\n".join(lines))
    return tmp_path


def train_model(data, *options):
    assert main(["train", str(data / "asote/rest15/train.txt"), "--out", str(data / "model"), *options]) == 0
    return data / "model"


def extract_triplets(model, text):
    mentions = reviewsift.analyze([text], model=model).mentions.drop_nulls("opinion")
    return mentions.select("aspect", "opinion", "sentiment").rows()


@pytest.mark.slow
@pytest.mark.parametrize("method", PAPER_METHODS)
def test_each_method_learns_and_runs_in_the_pipeline(data, tiny_base, method, capsys):
    model = train_model(data, "--method", method, "--base", tiny_base, "--epochs", "180")
    assert extract_triplets(model, "Great soup but bad cord!") == [
        ("soup", "Great", "positive"),
        ("cord", "bad", "negative"),
    ]
    both = extract_triplets(model, BOTH)
    assert [opinion for _, opinion, _ in both] == ["good", "loud"]
    if method != "mil-aso":  # which must infer the words' sentiments, and needs more than six examples for that
        assert (both[0][2] == both[1][2]) == (method == "s-aso")

    (view,) = inspect_text(load_predictor(model, "cpu"), BOTH, "", "word")
    assert (view.aspects[0].sentiment == "conflict") == (method == "mil-aso")
    assert main(["evaluate", str(data / "asote/rest15/train.txt"), "--model", str(model)]) == 0
    assert "triplets: labelled=6" in capsys.readouterr().out
    assert main(["train", str(data / "asote/rest15/train.txt"), "--out", str(data / "next"), "--from", str(model)]) == 2


@pytest.mark.parametrize("method", PAPER_METHODS)
def test_only_u_aso_targets_depend_on_pair_sentiment(tmp_path, tiny_base, method):
    tokenizer = WindowTokenizer(Path(tiny_base))

    def create_targets(good, loud):
        (tmp_path / "one.txt").write_text(format_line(BOTH, "lid", "conflict", good=good, loud=loud))
        (example,) = create_sentence_examples(read_asote(tmp_path / "one.txt")[0], tokenizer)
        (own,) = create_part_examples(method, "opinions", *example, tokenizer)
        return own.tags.tolist(), own.sentiments is None or own.sentiments.tolist()

    assert (create_targets("positive", "negative") != create_targets("neutral", "positive")) == (method == "u-aso")
    assert (create_targets("positive", "negative")[1] == [1, 0, 1]) == (method == "mil-aso")


@pytest.mark.parametrize("order", [1, -1])
def test_training_refuses_to_overwrite_another_method(data, tiny_base, order):
    first, second = [[], ["--method", "u-aso"]][::order]
    weights = train_model(data, "--base", tiny_base, "--epochs", "1", *first) / "weights.safetensors"
    before = weights.read_bytes()
    command = ["train", str(data / "asote/rest15/train.txt"), "--out", str(weights.parent), "--base", tiny_base]
    for other in second, ["--method", "s-aso"]:
        assert main([*command, "--epochs", "1", *other]) == 2
    assert weights.read_bytes() == before


@pytest.mark.skipif(resolve_device("auto") == "cpu", reason="no GPU")
def test_training_runs_on_a_gpu(data, tiny_base):
    model = train_model(data, "--method", "mil-aso", "--base", tiny_base, "--epochs", "180", "--device", "cuda")
    assert extract_triplets(model, "The cord is good.") == [("cord", "good", "positive")]


def test_mark_aspect_inserts_markers(tiny_base):
    tokenizer = WindowTokenizer(Path(tiny_base))
    sentence = mark_aspect(tokenizer.tokenize_sentence("The ice-maker's lid costs $5."), (1, 4), tokenizer)
    assert [sentence.window.text[slice(*word)] for word in sentence.words] == [
        "The",
        "#",
        "ice-maker",
        "'s",
        "lid",
        "$",
        "costs",
        "$",
        "5",
        ".",
    ]


def test_greedy_decoder_takes_most_probable_tags():
    tags = np.array([[0.3, 0.4, 0.3], [0.3, 0.3, 0.4], [0.5, 0.1, 0.4], [0.1, 0.1, 0.8], [0, 1, 0]], np.float32)
    assert decode_greedily(tags) == [((0, 2), pytest.approx(0.4)), ((4, 5), 1)]


def test_glove_model_is_relocatable(data, capsys):
    words = sorted({word for text in LINES for word in json.loads(text)["words"]} | {"#", "$", ". . ."}, reverse=True)
    vectors = np.random.default_rng(0).normal(size=(len(words), 12)).round(3)
    lines = [f"{word} {' '.join(map(str, vector))}" for word, vector in zip(words, vectors, strict=True)]
    (glove := data / "glove.txt").write_text("\n".join(lines))
    moved = train_model(data, "--method", "u-aso", "--glove", str(glove), "--epochs", "90").rename(data / "moved")
    assert extract_triplets(moved, "The cord is good.") == [("cord", "good", "positive")]

    glove.write_text("these are words\nand no numbers")
    assert (
        main(
            [
                "train",
                str(data / "asote/rest15/dev.txt"),
                "--out",
                str(data / "x"),
                "--method",
                "u-aso",
                "--glove",
                str(glove),
            ]
        )
        == 2
    )
    assert "not a GloVe file" in capsys.readouterr().err


def test_reproduce_asote_runs_and_resumes(data, tiny_base, capsys):
    command = ["reproduce", "asote", str(data), "--out", str(data / "out"), "--base", tiny_base, "--sets", "rest15"]
    assert main([*command, "--seeds", "2", "--epochs", "2"]) == 0
    runs = json.loads((data / "out/asote.json").read_text())
    assert len({(run["method"], run["encoder"], run["seed"]) for run in runs}) == 12
    assert str(data) not in runs[0]["command"]
    assert "±" in capsys.readouterr().out.splitlines()[-2]

    assert main([*command, "--seeds", "2", "--epochs", "2"]) == 0
    assert "Epoch" not in capsys.readouterr().out
    assert json.loads((data / "out/asote.json").read_text()) == runs
    assert main([*command, "--sets", "rest14"]) == 2
    assert "lacks asote/rest14/train.txt" in capsys.readouterr().err


def test_gate_comparison_excludes_test_sentences(data, tiny_base):
    assert main(["reproduce", "gate", str(data), "--out", str(data / "out"), "--base", tiny_base, "--seeds", "1"]) == 0
    runs = json.loads((data / "out/gate.json").read_text())
    # Of the seven training sentences, two have mixed opinions and one is also a test sentence.
    assert [(run["system"], run["train"], run["test"]) for run in runs] == [(system, 4, 4) for system in SYSTEMS]


def test_win_requires_highest_precision():
    right = {"Conv+LSTM": (9, 9, 9), "trained separately": (5, 1, 2), "trained together": (4, 3, 2), "gated": (4, 3, 6)}
    runs = [
        {"system": system, "seed": 1, "accuracy": 50, "mcc": 0, "kappa": 0}
        | {"categories": {"Pots": {"positive": [a, 10], "neutral": [b, 10], "negative": [c, 10]}}}
        for system, (a, b, c) in right.items()
    ]
    wins = build_gate_table(runs).select("positive", "neutral", "negative").rows()
    assert wins == [(None, None, None), (1, 0, 0), (0, 0, 0), (0, 0, 1)]


def test_docs_match_shipped_figures():
    page = (Path(__file__).parents[2] / "docs/papers.md").read_text(encoding="utf-8")
    for row in [
        *build_asote_table(load_shipped_runs("asote")).drop("encoder").rows(),
        *build_gate_table(load_shipped_runs("gate")).rows(),
    ]:
        assert " | ".join("" if cell is None else str(cell) for cell in row).replace("  ", " ").rstrip("| ") in page


def test_table_1_counts(data):
    counts = count_corpus(data / "asote/rest15/train.txt")
    assert [*counts.values()] == [5, 6, 6, 1, 4, 1, 1, 0]


@pytest.mark.skipif("REVIEWSIFT_LABELLED_DATA" not in os.environ, reason="REVIEWSIFT_LABELLED_DATA is not set")
def test_corpus_counts_match_paper():
    """The sums of its Table 1's columns."""
    files = [
        find_corpus_file(Path(os.environ["REVIEWSIFT_LABELLED_DATA"]), name, split)
        for name in ASOTE_SETS
        for split in ("train", "dev", "test")
    ]
    totals = np.sum([[*count_corpus(file).values()] for file in files], axis=0)
    assert totals.tolist() == [7415, 11945, 10563, 2877, 7774, 1294, 189, 141]


def test_out_of_memory_batch_accumulates_equal_gradients(tmp_path):
    def train_weights(max_batch_size):
        def compute_loss(network, batch):
            if len(batch) > max_batch_size:
                raise torch.OutOfMemoryError
            return network(torch.tensor(batch)[:, None]).square().sum()

        task = loop.TrainingTask(
            "", lambda: torch.nn.Linear(1, 1), lambda rng: [1.0, 2.0, 3.0, 4.0, 5.0], lambda _: 1, compute_loss
        )
        return loop.run_training_loop(task, loop.Schedule(3, 0, 0.1), tmp_path / f"{max_batch_size}.pt", "cpu", print)

    torch.testing.assert_close(train_weights(2), train_weights(5))
