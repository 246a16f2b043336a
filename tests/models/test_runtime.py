"""Batching, the two backends, and the integrity of graphs and base models."""

import json
import logging
import os
import random
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import torch

import reviewsift
from helpers import FIXTURES, KETTLE
from reviewsift.core.types import MINILM
from reviewsift.models import graphs
from reviewsift.models.embedding import load_default_embedder
from reviewsift.models.gists import embed_gists
from reviewsift.models.graphs import GraphSource, list_shipped_sources, load_backend
from reviewsift.models.hub import get_base_model_directory
from reviewsift.models.model_files import compute_results_digest, find_model
from reviewsift.models.predictor import OnePassPredictor
from reviewsift.models.runtime import devices
from reviewsift.models.runtime.backend import TORCH_BATCHING, run_batched
from reviewsift.models.tokenizer import load_tokenizer, pad_arrays
from reviewsift.pipeline.factory import load_predictor
from reviewsift.settings import get_resource_path
from reviewsift.text.sentences import split_sentences
from reviewsift.text.windows import build_window

NO_GPU = devices.resolve_device("auto") == "cpu"
DEVICES = ["cpu", pytest.param("cuda", marks=pytest.mark.skipif(NO_GPU, reason="no GPU"))]


def create_window(text, category=""):
    return build_window([sentence.text for sentence in split_sentences(text)], category)


def test_prediction_is_independent_of_batch():
    predictor = load_predictor(find_model("fast"), "cpu")
    texts = [
        *KETTLE,
        "[SEP] \u0301 ok",
        *(f"The {p} is {w}." for p in ("lid", "cord", "price") for w in ("good", "weak")),
    ]
    windows = [create_window(text, random.Random(text).choice(["", "small appliances"])) for text in texts]
    random.Random(0).shuffle(windows)
    alone = [prediction for window in windows for prediction in predictor.predict([window], "phrase")]
    assert predictor.predict(windows, "phrase") == alone


def test_window_with_too_many_tokens_is_read_in_parts():
    window = build_window(["Wow " + "*#" * 200, "Ok " + "%#" * 200, "The hinge is flimsy."])
    *_, last = load_predictor(find_model("fast"), "cpu").predict([window], "phrase")
    assert [triplet[:3] for triplet in last.triplets] == [((4, 9), (13, 19), "negative")]


@pytest.mark.parametrize("device", DEVICES)
def test_padded_torch_path_agrees_with_int8_onnx(device):
    windows = [create_window(text, "kettles") for text in KETTLE]
    predictors = (
        load_predictor(find_model("fast"), "cpu"),
        OnePassPredictor.load(find_model("fast"), device, use_onnx=False),
    )
    quantized, exact = (predictor.predict(windows, "phrase") for predictor in predictors)
    assert np.abs(np.subtract(*([p.probabilities for p in own] for own in (quantized, exact)))).mean() < 0.02
    for collect in (
        lambda prediction: [triplet[:3] for triplet in prediction.triplets],
        lambda prediction: [label[:2] for clause in prediction.clauses for label in clause.labels],
    ):
        first, second = ({(i, item) for i, p in enumerate(own) for item in collect(p)} for own in (quantized, exact))
        assert len(first & second) >= max(len(KETTLE), 0.85 * len(first | second))


@pytest.mark.parametrize("device", DEVICES)
def test_padded_torch_phrase_encoder_agrees_with_int8_onnx(device):
    phrases = ["ice maker", "it is way too loud"]
    token_ids = [np.array(item.ids) for item in load_tokenizer(get_base_model_directory(MINILM)).encode_batch(phrases)]
    inputs = {"token_ids": pad_arrays(token_ids), "token_counts": np.array([*map(len, token_ids)])}
    expected = load_backend(GraphSource("phrases"), device, use_onnx=False).run(inputs, ["embeddings"])["embeddings"]
    assert (load_default_embedder("cpu")(phrases) * expected).sum(1).min() > 0.98


def test_opposite_gists_are_farther_apart_than_paraphrases():
    gists = ["runs small", "runs large", "too tight", "not big enough"]
    small, large, *paraphrases = embed_gists(gists, load_default_embedder("cpu"))
    assert all(small @ paraphrase > small @ large for paraphrase in paraphrases)


def test_out_of_memory_batch_is_halved():
    def double(batch):
        if len(batch) > 2:
            raise MemoryError
        return [2 * number for number in batch]

    assert run_batched(TORCH_BATCHING["cuda"], double, range(7), [3] * 7) == [0, 2, 4, 6, 8, 10, 12]


def test_shipped_graphs_match_shipped_weights():
    names = {path.name for path in get_resource_path(graphs.SHIPPED_GRAPHS).iterdir()}
    assert names == {source.file_name for source in list_shipped_sources()}, "run scripts/export_graphs.py"


@pytest.mark.slow
def test_default_model_and_attention_run_without_torch(tmp_path):
    script = """
import sys
import reviewsift
from reviewsift.evaluation.inspection import compute_attention
from reviewsift.models.model_files import find_model
_, attention = compute_attention(find_model("fast"), "a b")
print(reviewsift.analyze(["The lid is flimsy."]).mentions["aspect"][0], attention.shape[1:])
assert not {"torch", "transformers", "onnx", "spacy"} & sys.modules.keys()
"""
    environment = {"HF_ASSETS_CACHE": str(tmp_path / "empty")}
    output = subprocess.check_output([sys.executable, "-c", script], env=os.environ | environment, text=True)
    assert output.strip() == "lid (12, 4, 4)"


@pytest.mark.slow
def test_damaged_cached_graph_is_exported_again(tmp_path, monkeypatch):
    monkeypatch.setattr(graphs, "HF_ASSETS_CACHE", tmp_path)

    def predict():
        return OnePassPredictor.load(FIXTURES / "model-format-1", "cpu").predict([create_window("Bad lid.")], "phrase")

    expected = predict()
    (path,) = tmp_path.glob("reviewsift/*")
    damaged = bytearray(path.read_bytes())
    damaged[len(damaged) // 2] ^= 1
    path.write_bytes(damaged)
    assert predict() == expected
    assert path.read_bytes() != damaged


@pytest.mark.parametrize(
    ("content", "message"), [(b"{}", "SHA-256"), (b"version https://git-lfs.github.com/spec/v1\n", "Git LFS pointer")]
)
def test_wrong_base_file_is_refused(tmp_path, monkeypatch, content, message):
    (directory := tmp_path / Path(MINILM).name).mkdir()
    for name in ("config.json", "model.safetensors"):
        (directory / name).symlink_to(get_base_model_directory(MINILM) / name)
    (directory / "tokenizer.json").write_bytes(content)
    monkeypatch.setenv("REVIEWSIFT_BASE_MODELS", str(tmp_path))
    with pytest.raises(reviewsift.UserError, match=f"tokenizer.json.*{message}"):
        OnePassPredictor.load(find_model("fast"), "cpu")


def test_cache_key_covers_base_files_and_moved_base_is_named(tmp_path):
    model = shutil.copytree(FIXTURES / "model-format-1", tmp_path / "model")
    digest = compute_results_digest(model)
    (model / "base/tokenizer.json").write_text(json.dumps(json.loads((model / "base/tokenizer.json").read_text())))
    assert compute_results_digest(model) != digest
    (model / "base").rename(tmp_path / "moved")
    with pytest.raises(reviewsift.UserError, match=r"base model directory .* is missing"):
        reviewsift.Reader(model)


def test_damaged_weights_are_refused(tmp_path):
    model = shutil.copytree(find_model("fast"), tmp_path / "model")
    with (model / "weights.safetensors").open("r+b") as file:
        file.seek(10**6)
        file.write(b"damage")
    with pytest.raises(reviewsift.UserError, match=r"weights\.safetensors is damaged"):
        reviewsift.Reader(model)


@pytest.mark.parametrize(
    ("error", "message"), [("no kernel image is available", "no kernel image"), (None, "1 MiB free")]
)
def test_unusable_gpu_falls_back_to_cpu(monkeypatch, caplog, error, message):
    def allocate(*arguments, **options):
        if error:
            raise RuntimeError(error)
        return torch.zeros(1)

    monkeypatch.setattr(devices, "has_nvidia_driver", lambda: True)
    monkeypatch.setattr(devices, "find_gpu_problem", devices.find_gpu_problem.__wrapped__)
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "mem_get_info", lambda: (2**20, 2**34))
    monkeypatch.setattr(torch, "ones", allocate)
    with caplog.at_level(logging.WARNING):
        assert devices.resolve_device("auto") == "cpu"
    assert message in caplog.text
    with pytest.raises(reviewsift.UserError, match=message):
        devices.resolve_device("cuda")
