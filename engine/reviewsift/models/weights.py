"""Builds the network from a base model, and loads or saves what training added."""

from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file, save_file

from reviewsift.models.hub import load_encoder
from reviewsift.models.model_files import WEIGHTS_FILE, ModelConfig, create_damaged_weights_error
from reviewsift.models.network import Network
from reviewsift.models.parameters import LORA_SCALE


def build_network(config: ModelConfig) -> Network:
    """The parameters that require a gradient are exactly those that a model's directory stores."""
    sizes = {"num_hidden_layers": config.layer_count, "intermediate_size": config.feed_forward_width}
    # Pruned layers do not fit the base's weights, and get the model's own.
    options = {name: size for name, size in sizes.items() if size}
    encoder = load_encoder(config.base, **options, ignore_mismatched_sizes=bool(config.feed_forward_width))
    encoder.embeddings.requires_grad_(False)
    if config.lora_rank:
        from peft import LoraConfig, inject_adapter_in_model

        frozen = tuple(f"layer.{layer}." for layer in range(config.frozen_layers))
        adapted = [
            name
            for name, module in encoder.named_modules()
            if isinstance(module, torch.nn.Linear) and not any(layer in name for layer in frozen)
        ]
        lora = LoraConfig(r=config.lora_rank, lora_alpha=LORA_SCALE * config.lora_rank, target_modules=adapted)
        inject_adapter_in_model(lora, encoder)
    return Network(encoder, has_clause_heads=config.has_clause_heads)


def get_trained_parameters(network: torch.nn.Module) -> dict[str, torch.Tensor]:
    return {name: weight for name, weight in network.named_parameters() if weight.requires_grad}


def restore_network(directory: Path) -> Network:
    """Return the network with any adapter unmerged, ready for further training."""
    restore_weights(network := build_network(ModelConfig.read(directory)), directory)
    return network


def restore_weights(network: torch.nn.Module, directory: Path) -> None:
    try:
        weights = load_file(directory / WEIGHTS_FILE)
        if weights.keys() != get_trained_parameters(network).keys():
            raise SafetensorError("it holds another network's weights")
        network.load_state_dict(weights, strict=False)
    except (OSError, SafetensorError, RuntimeError) as error:
        raise create_damaged_weights_error(directory, str(error).splitlines()[0]) from error


def load_network(directory: Path) -> Network:
    network = restore_network(directory)
    modules: dict[str, Any] = dict(network.named_modules())
    for name, module in modules.items():
        if hasattr(module, "lora_A"):  # a merged adapter costs no time
            module.merge()
            network.set_submodule(name, module.base_layer)
    return network.eval()


def save_model(directory: Path, config: ModelConfig, weights: dict[str, torch.Tensor]) -> None:
    directory.mkdir(parents=True, exist_ok=True)
    save_file({name: weight.detach().cpu().half() for name, weight in weights.items()}, directory / WEIGHTS_FILE)
    config.write(directory)
