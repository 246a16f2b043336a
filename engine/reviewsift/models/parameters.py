"""Reads a model's parameters as NumPy arrays, under the network's `state_dict` keys."""

import json
from pathlib import Path

import numpy as np
from safetensors import SafetensorError, safe_open

from reviewsift.models.hub import get_base_model_directory
from reviewsift.models.model_files import WEIGHTS_FILE, ModelConfig, create_damaged_weights_error
from reviewsift.models.runtime.backend import Arrays

LORA_SCALE = 2  # alpha divided by rank
_LORA_DOWN, _LORA_UP = ".lora_A.default.weight", ".lora_B.default.weight"


def read_base_parameters(base: str, overrides: Arrays | None = None) -> Arrays:
    directory, parameters = get_base_model_directory(base), dict(overrides or {})
    prefix = json.loads((directory / "config.json").read_bytes()).get("model_type", "") + "."
    with safe_open(directory / "model.safetensors", "np") as file:
        for key in file.keys():  # noqa: SIM118
            if (name := f"encoder.{key.removeprefix(prefix)}") not in parameters and file.get_slice(
                key
            ).get_dtype() in ("F32", "F16"):
                parameters[name] = file.get_tensor(key).astype(np.float32, copy=False)
    return parameters


def read_parameters(directory: Path) -> Arrays:
    """Return the base's parameters with the trained ones over them, and any LoRA adapter merged."""
    try:
        with safe_open(directory / WEIGHTS_FILE, "np") as file:
            trained = {key: file.get_tensor(key).astype(np.float32) for key in file.keys()}  # noqa: SIM118
    except (OSError, SafetensorError) as error:
        raise create_damaged_weights_error(directory, str(error)) from error
    parameters = read_base_parameters(ModelConfig.read(directory).base, trained)
    for layer in [key.removesuffix(_LORA_DOWN) for key in trained if key.endswith(_LORA_DOWN)]:
        if (name := f"{layer}.weight") in parameters:
            parameters[name] = parameters[name] + LORA_SCALE * trained[layer + _LORA_UP] @ trained[layer + _LORA_DOWN]
    return parameters
