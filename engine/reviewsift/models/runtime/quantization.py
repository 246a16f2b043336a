"""Quantizes an encoder's linear layers to int8, in NumPy, so that loading a graph needs no torch.

Every scale is fixed from calibration data, so a window's result never depends on its batch.
"""

from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from reviewsift.models.runtime.backend import Arrays

_MAX_WEIGHT = 63  # seven bits: with eight, sums saturate on processors without VNNI
_MAX_INPUT = 255
_SMOOTHING_STRENGTH = 0.65
_GELU_MINIMUM = 0.17  # in absolute value
_RANGE_MARGIN = 1.15  # over the largest calibration activation
_EXTRA_CHANNELS = 64


def quantize_layers(parameters: Arrays, input_ranges: Arrays) -> dict[str, Arrays]:
    """Return the int8 tensors of each layer in `input_ranges`.

    `input_ranges` maps layer names, in execution order, to the largest absolute value of each input channel. A layer
    that narrows must directly follow the layer that widens, with a GELU between them.
    """
    weights = {name: parameters[f"{name}.weight"] for name in input_ranges}
    biases = {name: parameters.get(f"{name}.bias", np.zeros(len(weights[name]), np.float32)) for name in weights}
    layers: dict[str, Arrays] = {}
    for widening, narrowing in pairwise(input_ranges):
        if weights[narrowing].shape[0] < weights[narrowing].shape[1]:
            channels, offsets, limit = _split_outlier_channels(input_ranges[narrowing])
            weights[widening], biases[widening] = weights[widening][channels], biases[widening][channels] - offsets
            layers[narrowing] = _quantize(weights[narrowing][:, channels], biases[narrowing], _GELU_MINIMUM, limit)
    for name in input_ranges.keys() - layers.keys():
        # Move most of each channel's range into the weights, since a few channels have outliers (SmoothQuant).
        smoothing = input_ranges[name] ** np.float32(_SMOOTHING_STRENGTH)
        limit = float((input_ranges[name] / smoothing).max())
        layers[name] = _quantize(weights[name] * smoothing, biases[name], limit, limit) | {"smoothing": 1 / smoothing}
    return layers


def _split_outlier_channels(ranges: NDArray[np.float32]) -> tuple[NDArray[np.int64], NDArray[np.float32], float]:
    """Split outlier feed-forward channels, so that one uint8 scale covers all activations.

    Each copy of a channel starts where the previous one saturates. Return each channel's source and offset, and the
    activation at which all saturate.
    """
    limits = (ranges[:, None] * _RANGE_MARGIN / np.arange(1, _EXTRA_CHANNELS + 2)).ravel()
    order = np.argsort(-limits, kind="stable")
    limit = float(limits[order[_EXTRA_CHANNELS]])
    sources, copy_indices = np.divmod(order[:_EXTRA_CHANNELS], _EXTRA_CHANNELS + 1)
    offsets = np.concatenate([np.zeros(len(ranges)), (copy_indices + 1) * limit]).astype(np.float32)
    return np.concatenate([np.arange(len(ranges)), sources]), offsets, limit


def _quantize(weight: NDArray[Any], bias: NDArray[Any], negative_limit: float, positive_limit: float) -> Arrays:
    zero_point = np.ceil(_MAX_INPUT * negative_limit / (positive_limit + negative_limit))
    weight_scale = np.abs(weight).max(1).clip(1e-8) / _MAX_WEIGHT
    return {
        "input_scale": np.array(positive_limit / (_MAX_INPUT - zero_point), np.float32),
        "zero_point": np.array(zero_point, np.uint8),
        "int8_weight": np.ascontiguousarray(np.rint(weight / weight_scale[:, None]).astype(np.int8).T),
        "weight_scale": weight_scale,
        "output_bias": bias,
    }
