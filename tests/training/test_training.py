import gzip
import json
import os
from dataclasses import replace
from pathlib import Path

import pytest
import torch
from safetensors.torch import load_file

import reviewsift
from helpers import ROOT
from labelled_data import create_mention, write_labels, write_public_sets
from reported_sentences import REPORTED_SENTENCES
from reviewsift.cli.main import main
from reviewsift.core.labels import CLAUSE_CLASSES
from reviewsift.corpora.document import Document, Label, LabelledClause
from reviewsift.corpora.splits import collect_test_fingerprints, compute_fingerprint, read_public_splits, read_splits
from reviewsift.evaluation.metrics import evaluate_model
from reviewsift.models.model_files import ModelConfig, find_model
from reviewsift.models.predictions import Triplet
from reviewsift.pipeline.factory import load_predictor
from reviewsift.text.sentences import split_sentences
from reviewsift.training import loop, trainer
from reviewsift.training.calibration import calibrate_model
from reviewsift.training.distillation import sample_unlabelled
from reviewsift.training.examples import create_examples
from reviewsift.training.loop import Schedule


@pytest.fixture
def data(tmp_path):
    return write_public_sets(tmp_path)


@pytest.mark.skipif("REVIEWSIFT_LABELLED_DATA" not in os.environ, reason="REVIEWSIFT_LABELLED_DATA is not set")
def test_training_examples_exclude_public_test_text():
    data = Path(os.environ["REVIEWSIFT_LABELLED_DATA"])
    splits = read_splits([data, ROOT / "training_data/written_triplets.jsonl"], [], 1)
    unlabelled = sample_unlabelled([*data.parent.glob("unlabelled/*")], 70_000, splits, 1)
    windows = [example.window for example in trainer.create_training_examples(splits, unlabelled, {}, True, "cpu")]
    trained = {compute_fingerprint(window.text[slice(*span)]) for window in windows for span in window.sentences}
    assert len(trained) > 20_000
    assert not trained & collect_test_fingerprints(data)


def test_unlabelled_reviews_lose_test_and_dev_sentences(data):
    (path := data / "pots.txt").write_text("5 #### Great price ! Tea is nice .\n1 #### The lid is good . Bad cord .\n")
    splits = read_public_splits(data)
    examples = trainer.create_training_examples(
        replace(splits, train=[]), sample_unlabelled([path], 9, splits, 1), {}, True, "cpu"
    )
    assert {example.window.text.rstrip(" .") for example in examples} == {"Tea is nice", "Bad cord"}


def test_written_training_data_excludes_reported_sentences():
    paths = (ROOT / "training_data").glob("written*.gz")
    lines = [line for path in paths for line in gzip.decompress(path.read_bytes()).splitlines()]
    trained = {compute_fingerprint(s.text) for line in lines for s in split_sentences(json.loads(line)["text"])}
    reported = [s.text for text, *_ in REPORTED_SENTENCES for s in split_sentences(text) if s.text.count(" ") > 1]
    assert len(trained) > 5000
    assert not trained & set(map(compute_fingerprint, reported))


def test_clause_labels_align_with_the_clauses_that_analysis_reads():
    text = "I got it. It isn't quiet, but it is cheap"
    noise = LabelledClause((10, 24), [Label("Noise", "negative", "loud")], ["return"])
    (example,) = create_examples(Document(text, labellings=[[noise]]), {"loud": 7}, reads_context=True)
    assert example.targets.clause_weights.tolist() == [0, 1, 0]
    assert example.targets.complaints.tolist() == [[1, CLAUSE_CLASSES.index("Noise")]]
    assert (example.targets.gist_ids.tolist(), example.targets.presence.sum(1).tolist()) == ([7], [0, 2, 0])


@pytest.mark.slow
def test_trained_model_runs_in_pipeline(data, tiny_base, capsys):
    out = str(data / "model")
    assert main(["train", str(data), "--out", out, "--base", tiny_base, "--epochs", "80"]) == 0
    mentions = reviewsift.analyze(["The lid is bad. So loud!"], model=out).mentions.drop_nulls("opinion")
    assert mentions.select("aspect", "opinion", "sentiment").rows() == [
        ("lid", "bad", "negative"),
        (None, "So loud", "negative"),
    ]
    assert main(["evaluate", str(data / "dmaste/home/train.txt"), "--model", out]) == 0
    assert "triplets: labelled=5" in capsys.readouterr().out


@pytest.mark.parametrize("lora_rank", [0, 2])
def test_resumed_run_has_identical_weights(data, tiny_base, lora_rank, monkeypatch):
    monkeypatch.setattr(loop, "CHECKPOINT_SECONDS", 0)
    recipe, splits = trainer.Recipe(ModelConfig(tiny_base, lora_rank), Schedule(3, 1e-3)), read_public_splits(data)

    def stop(message):
        raise KeyboardInterrupt

    trainer.train_model(recipe, splits, data / "whole", "cpu", print)
    with pytest.raises(KeyboardInterrupt):
        trainer.train_model(recipe, splits, data / "resumed", "cpu", stop)
    with pytest.raises(reviewsift.UserError, match="other settings"):
        trainer.train_model(replace(recipe, schedule=Schedule(3, 1e-3, seed=2)), splits, data / "resumed", "cpu", print)
    trainer.train_model(recipe, splits, data / "resumed", "cpu", print)
    whole, resumed = (load_file(data / name / "weights.safetensors") for name in ("whole", "resumed"))
    torch.testing.assert_close(resumed, whole, rtol=0, atol=0)


@pytest.mark.slow
def test_fine_tuning_learns_labels_and_keeps_other_heads(tmp_path, capsys):
    text = "The flange is glorped."
    records = [{"text": text, "category": "Pipes", "mentions": [create_mention("flange", "glorped", "neutral")]}]
    records += [
        {"text": "Great price.", "category": "Taps", "mentions": [create_mention("price", "Great", "positive")]}
    ]
    clause = {"text": "It is so frabjous.", "labels": [{"attribute": "noise", "sentiment": "negative", "gist": "loud"}]}
    records += [{"text": "It is so frabjous.", "category": "Fans", "clauses": [clause]}]
    file, out = str(write_labels(tmp_path / "own.jsonl", *records)), str(tmp_path / "model")
    assert main(["train", file, "--out", out, "--epochs", "40"]) == 0
    assert main(["evaluate", file, "--model", out]) == 0
    output = capsys.readouterr().out
    assert "Pipes: labelled=1 predicted=1 precision=100.0" in output
    assert "counts: reviews=1 complaints_f1=100.0" in output
    assert reviewsift.Reader(out)("The battery is excellent.")["attribute"].to_list() == ["Battery and charging"]
    (tmp_path / "model/checkpoint.pt").unlink()
    assert main(["train", file, "--out", out]) == 2
    assert "would be overwritten" in capsys.readouterr().err


@pytest.mark.slow
def test_student_learns_from_teacher(data, tiny_base):
    unlabelled = data / "pots.txt"
    unlabelled.write_text("5 #### The soup is great .\n1 #### The cord is bad .\n")
    labelled = write_labels(data / "own.jsonl", {"text": "I do.", "sentiment": "neutral"})
    command = ["train", str(labelled), "--out", str(data / "student"), "--base", tiny_base, "--epochs", "150"]
    assert main([*command, "--teacher", "fast", "--unlabelled", str(unlabelled), "--seed", "2"]) == 0
    mentions = reviewsift.Reader(data / "student")("The cord is bad.").drop_nulls("opinion")
    assert mentions.select("aspect", "opinion", "sentiment").rows() == [("cord", "bad", "negative")]


def test_calibration_transfers_to_held_out_documents():
    """The labels confirm half of the confident triplets, so a calibrated model must report about 50%."""
    parts = [
        "lid",
        "cord",
        "screen",
        "handle",
        "price",
        "strap",
        "battery",
        "case",
        "remote",
        "fabric",
        "motor",
        "door",
    ]
    opinions = ["great", "good", "excellent", "nice", "perfect", "beautiful", "sturdy", "amazing", "awesome", "solid"]
    documents = [
        Document(text, "", "phrase", [Triplet((4, 4 + len(part)), (8 + len(part), len(text) - 1), sentiment)])
        for part in parts
        for opinion in opinions
        for text in [f"The {part} is {opinion}."]
        for sentiment in ("positive", "neutral")
    ]
    dev, held_out = documents[:200], documents[200:]
    predictor = load_predictor(find_model("fast"), "cpu")
    before = evaluate_model(predictor, held_out)["triplets"]
    after = evaluate_model(replace(predictor, config=calibrate_model(predictor, dev)), held_out)["triplets"]
    assert before["calibration_error"] > 20 > 8 > after["calibration_error"]
