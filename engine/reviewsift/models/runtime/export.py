"""Exports a torch module to an ONNX graph whose encoder multiplies in int8."""

import io
import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np
import onnx
import torch
from torch import Tensor, nn

from reviewsift.models.runtime.backend import Arrays
from reviewsift.models.runtime.fusion import fuse_modules
from reviewsift.models.runtime.onnx_backend import MODULE_PREFIX, ExportedGraph, build_initializers
from reviewsift.models.runtime.quantization import quantize_layers

_MIN_EXTERNAL_SIZE = 256  # elements


def export_graph(module: nn.Module, parameters: Arrays, examples: Sequence[Arrays], *, quantize: bool) -> ExportedGraph:
    """Export `module`, which is unusable afterwards. Tensors that `parameters` can supply are left out of the graph.

    `examples` calibrate the quantization, and the first is traced.
    """
    module.eval().requires_grad_(False)
    root = getattr(module, MODULE_PREFIX.rstrip("."), module)
    inputs = [{name: torch.as_tensor(array) for name, array in example.items()} for example in examples]
    output_names = [*module(**inputs[0])]
    input_ranges = _measure_input_ranges(module, root, inputs) if quantize else {}
    # A base whose stored keys differ from its modules' names stays unquantized, with its weights in the graph.
    if not all(f"{name}.weight" in parameters for name in input_ranges):
        input_ranges = {}
    for name, tensors in quantize_layers(parameters, input_ranges).items():
        root.set_submodule(name, _QuantizedLinear(tensors))
    if quantize:
        fuse_modules(root)

    model = onnx.load_from_string(_trace(module, inputs[0], output_names))
    initializers, external_names = build_initializers(parameters, input_ranges), []
    for tensor in model.graph.initializer:
        if np.size(initializers.get(tensor.name.removeprefix(MODULE_PREFIX), ())) >= _MIN_EXTERNAL_SIZE:
            onnx.external_data_helper.set_external_data(tensor, "external")
            tensor.ClearField("raw_data")
            external_names.append(tensor.name)
    return ExportedGraph(model.SerializeToString(), external_names, input_ranges)


def _trace(module: nn.Module, example: dict[str, Tensor], output_names: list[str]) -> bytes:
    class Positional(nn.Module):
        def forward(self, *tensors: Tensor) -> tuple[Tensor, ...]:
            return tuple(module(**dict(zip(example, tensors, strict=True))).values())

    wrapper = Positional()
    buffer: Any = io.BytesIO()
    for name, child in module.named_children():  # so that initializers keep their `state_dict` keys
        wrapper.add_module(name, child)
    axes = {name: {axis: f"{name}{axis}" for axis in range(min(tensor.dim(), 2))} for name, tensor in example.items()}
    options: dict[str, Any] = {"input_names": [*example], "output_names": output_names, "dynamic_axes": axes}
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            wrapper.eval(), (*example.values(),), buffer, do_constant_folding=False, dynamo=False, **options
        )
    return bytes(buffer.getvalue())


def _measure_input_ranges(module: nn.Module, root: Any, inputs: list[dict[str, Tensor]]) -> Arrays:
    """Return the largest absolute value of each input channel, for each encoder layer that can be quantized."""
    has_gelu = getattr(root.encoder.config, "hidden_act", "gelu") == "gelu"
    names = {
        layer: name
        for name, layer in root.encoder.named_modules(prefix="encoder")
        if isinstance(layer, nn.Linear) and (has_gelu or layer.in_features <= layer.out_features)
    }
    ranges: Arrays = {}

    def record_range(layer: nn.Linear, arguments: tuple[Tensor, ...]) -> None:
        ranges[names[layer]] = np.maximum(
            arguments[0].abs().flatten(0, -2).amax(0).numpy(), ranges.get(names[layer], 1e-3)
        )

    hooks = [layer.register_forward_pre_hook(record_range) for layer in names]
    for example in inputs:
        module(**example)
    for hook in hooks:
        hook.remove()
    return ranges


class _QuantizedLinear(nn.Module):
    def __init__(self, tensors: Arrays) -> None:
        super().__init__()
        self.smoothing: Tensor | None
        for name, array in ({"smoothing": None} | tensors).items():
            self.register_buffer(name, None if array is None else torch.as_tensor(array))

    def forward(self, inputs: Tensor) -> Any:
        inputs = inputs if self.smoothing is None else inputs * self.smoothing
        tensors = self.input_scale, self.zero_point, self.int8_weight, self.weight_scale, self.output_bias
        return _QuantizedMatMul.apply(inputs, *tensors)


class _QuantizedMatMul(torch.autograd.Function):
    @staticmethod
    def forward(_: Any, inputs: Tensor, scale: Tensor, zero: Tensor, weight: Tensor, *rest: Tensor) -> Tensor:
        return inputs.new_zeros(*inputs.shape[:-1], weight.shape[1])  # tracing needs only the shape

    @staticmethod
    def symbolic(graph: Any, inputs: Any, scale: Any, zero: Any, weight: Any, weight_scale: Any, bias: Any) -> Any:
        width = weight.type().sizes()[1]
        weight_zero = graph.op("Constant", value_t=torch.zeros(width, dtype=torch.int8))
        arguments = graph.op("QuantizeLinear", inputs, scale, zero), weight, scale, weight_scale, zero, weight_zero
        product = graph.op("com.microsoft::MatMulIntegerToFloat", *arguments, bias)
        return product.setType(inputs.type().with_sizes([*[None] * (inputs.type().dim() - 1), width]))
