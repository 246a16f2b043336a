"""Runs an exported graph with ONNX Runtime. A graph holds no large tensor: those come from safetensors files."""

import io
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from zipfile import BadZipFile

import numpy as np
import onnxruntime

from reviewsift.models.runtime.backend import ONNX_BATCHING, Arrays
from reviewsift.models.runtime.quantization import quantize_layers

READ_ERRORS = OSError, ValueError, KeyError, EOFError, BadZipFile, NotImplementedError, RuntimeError, zlib.error
MODULE_PREFIX = "network."  # of the initializers of a module that wraps the network
_RANGE_PREFIX = "input_range/"


@dataclass(frozen=True)
class ExportedGraph:
    """It is stored as a zip archive, whose checksums reveal a damaged file."""

    model: bytes  # ONNX
    external_names: list[str]  # of the initializers that `model` leaves out
    input_ranges: Arrays  # of the quantized layers

    @classmethod
    def read(cls, path: Path) -> ExportedGraph:
        with np.load(path) as archive:
            ranges = {name: archive[_RANGE_PREFIX + name] for name in archive["layer_names"].tolist()}
            return cls(archive["model"].tobytes(), archive["external_names"].tolist(), ranges)

    def serialize(self) -> bytes:
        arrays: Arrays = {_RANGE_PREFIX + name: values for name, values in self.input_ranges.items()}
        arrays["model"] = np.frombuffer(self.model, np.uint8)
        arrays["external_names"] = np.array(self.external_names, str)
        arrays["layer_names"] = np.array([*self.input_ranges], str)
        np.savez_compressed(buffer := io.BytesIO(), allow_pickle=False, **arrays)
        return buffer.getvalue()


def build_initializers(parameters: Arrays, input_ranges: Arrays) -> Arrays:
    """Return `parameters` and the quantized layers' tensors, under their `state_dict` keys."""
    layers = quantize_layers(parameters, input_ranges)
    return parameters | {f"{layer}.{key}": value for layer, tensors in layers.items() for key, value in tensors.items()}


class OnnxBackend:
    batching = ONNX_BATCHING

    def __init__(self, graph: ExportedGraph, parameters: Arrays) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # batches run side by side instead
        options.enable_mem_pattern = False  # a pattern is kept for every shape
        options.log_severity_level = 4
        initializers = build_initializers(parameters, graph.input_ranges)
        # The session may refer to these buffers for as long as it lives.
        self._external_values = [
            onnxruntime.OrtValue.ortvalue_from_numpy(initializers[name.removeprefix(MODULE_PREFIX)])
            for name in graph.external_names
        ]
        options.add_external_initializers(graph.external_names, self._external_values)
        self._session = onnxruntime.InferenceSession(graph.model, options, ["CPUExecutionProvider"])
        self._input_names = [argument.name for argument in self._session.get_inputs()]

    def run(self, inputs: Arrays, output_names: Sequence[str]) -> Arrays:
        outputs = self._session.run(output_names, {name: inputs[name] for name in self._input_names})
        return dict(zip(output_names, outputs, strict=True))
