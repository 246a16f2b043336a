"""Narrows a trained encoder's feed-forward layers, which take most of its time."""

import json
from collections.abc import Iterable

import torch
from torch import Tensor, nn

from reviewsift.errors import UserError
from reviewsift.models.hub import get_base_model_directory
from reviewsift.models.layers import create_length_mask
from reviewsift.models.model_files import ModelConfig
from reviewsift.models.network import Network
from reviewsift.models.runtime.backend import Arrays

_DAMPING = 1e-3  # as a fraction of the mean variance, so that the covariance of unused neurons can be inverted


def check_pruning_width(config: ModelConfig, width: int) -> None:
    encoder = json.loads((get_base_model_directory(config.base) / "config.json").read_bytes())
    if config.lora_rank or "intermediate_size" not in encoder:
        raise UserError("--prune needs a BERT-like model that was trained without an adapter. Use --from fast.")
    # Quantization recognizes a feed-forward layer by its being wider than the encoder.
    low, high = encoder["hidden_size"] + 1, config.feed_forward_width or encoder["intermediate_size"]
    if not low <= width <= high:
        raise UserError(f"--prune must be between {low} and {high} for this model, not {width}.")


def _list_feed_forward_layers(network: Network) -> list[tuple[nn.Linear, nn.Linear]]:
    """Return each widening layer with the narrowing layer that follows it."""
    layers = [module for module in network.encoder.modules() if isinstance(module, nn.Linear)]
    widening = (layer for layer in layers if layer.out_features > layer.in_features)
    return [*zip(widening, (layer for layer in layers if layer.out_features < layer.in_features), strict=True)]


@torch.no_grad()
def prune_network(network: Network, batches: Iterable[Arrays], width: int) -> None:
    """Keep `width` neurons in each feed-forward layer, and refit its output on `batches` by least squares."""
    pairs = _list_feed_forward_layers(network)
    moments = _measure_input_moments(network, [narrowing for _, narrowing in pairs], batches)
    for (widening, narrowing), moment in zip(pairs, moments, strict=True):
        kept, weight = select_neurons(torch.column_stack([narrowing.weight, narrowing.bias]).double(), moment, width)
        widening.weight, widening.bias = nn.Parameter(widening.weight[kept]), nn.Parameter(widening.bias[kept])
        narrowing.weight, narrowing.bias = nn.Parameter(weight[:, :-1].float()), nn.Parameter(weight[:, -1].float())


def select_neurons(weight: Tensor, moment: Tensor, count: int) -> tuple[Tensor, Tensor]:
    """Return the indices of `count` inputs, and the weight on them that best reproduces the layer's output.

    This is Optimal Brain Surgeon by columns (Kurtic et al. 2023, ZipLM): the input that the others replace best is
    removed, one at a time. The last input is the constant of the bias, and always stays.
    """
    inverse = torch.linalg.inv(moment + _DAMPING * moment.diagonal()[:-1].mean() * torch.eye(len(moment)))
    weight, is_kept = weight.clone(), torch.ones(len(moment), dtype=torch.bool)
    for _ in range(len(moment) - 1 - count):
        errors = (weight.square().sum(0) / inverse.diagonal()).masked_fill(~is_kept, torch.inf)
        index = int(errors[:-1].argmin())
        update = inverse[index] / inverse[index, index]
        weight.addr_(weight[:, index].clone(), update, alpha=-1)
        inverse.addr_(inverse[:, index].clone(), update, alpha=-1)
        is_kept[index] = False
    return is_kept[:-1].nonzero()[:, 0], weight[:, is_kept]


def _measure_input_moments(network: Network, layers: list[nn.Linear], batches: Iterable[Arrays]) -> list[Tensor]:
    """Return the uncentred covariance of each layer's inputs, with a constant input appended."""
    moments = {layer: torch.zeros(layer.in_features + 1, layer.in_features + 1).double() for layer in layers}

    def add_moment(layer: nn.Linear, arguments: tuple[Tensor, ...]) -> None:
        inputs = nn.functional.pad(arguments[0][mask], (0, 1), value=1)
        moments[layer] += inputs.T @ inputs

    hooks = [layer.register_forward_pre_hook(add_moment) for layer in layers]
    for batch in batches:
        mask = create_length_mask(torch.as_tensor(batch["token_counts"]), batch["token_ids"].shape[1])
        network.eval().encoder(torch.as_tensor(batch["token_ids"]), attention_mask=mask)
    for hook in hooks:
        hook.remove()
    return [*moments.values()]
