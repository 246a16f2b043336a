import pytest
import torch
from safetensors.torch import load_file

import reviewsift
from labelled_data import write_labels
from reviewsift.cli.main import main
from reviewsift.models.model_files import ModelConfig
from reviewsift.training.pruning import select_neurons


def test_redundant_neurons_are_removed_without_changing_the_output():
    generator = torch.Generator().manual_seed(0)
    first, second, third = torch.randn(3, 500, generator=generator).double()
    ones = torch.ones_like(first)
    inputs = torch.stack([first, 2 * first, second, 3 * ones, third, ones], 1)
    weight = torch.randn(4, 6, generator=generator).double()
    kept, refitted = select_neurons(weight, inputs.T @ inputs, 3)
    assert kept.tolist() in ([0, 2, 4], [1, 2, 4])
    torch.testing.assert_close(inputs[:, [*kept, -1]] @ refitted.T, inputs @ weight.T, atol=0.1, rtol=0)


@pytest.mark.slow
def test_pruned_model_is_narrower_and_still_reads_reviews(tmp_path):
    texts = ["The handle is sturdy.", "It arrived late and the box was torn.", "I like the colour, but not the smell."]
    file = write_labels(tmp_path / "own.jsonl", *({"text": text, "sentiment": "neutral"} for text in texts))
    assert main(["train", str(file), "--out", str(out := tmp_path / "model"), "--prune", "500", "--epochs", "1"]) == 0
    assert ModelConfig.read(out).feed_forward_width == 500
    assert load_file(out / "weights.safetensors")["encoder.encoder.layer.0.output.dense.weight"].shape == (384, 500)
    assert reviewsift.Reader(out)("The battery is excellent.")["attribute"].to_list() == ["Battery and charging"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--prune", "384"], "between 385 and 512"),
        (["--prune", "513"], "between 385 and 512"),
        (["--prune", "500", "--from", "multilingual"], "without an adapter"),
        (["--prune", "500", "--recipe", "fast"], "narrows a trained model"),
    ],
)
def test_impossible_pruning_is_refused(tmp_path, capsys, options, message):
    file = write_labels(tmp_path / "own.jsonl", {"text": "I do.", "sentiment": "neutral"})
    assert main(["train", str(file), "--out", str(tmp_path / "model"), *options]) == 2
    assert message in capsys.readouterr().err
