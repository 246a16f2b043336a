"""Chooses ONNX or torch for each module, and finds its graph: shipped, cached, or exported now."""

import hashlib
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Literal

from huggingface_hub.constants import HF_ASSETS_CACHE

from reviewsift.core.files import write_atomically
from reviewsift.core.types import MINILM, MULTILINGUAL_MINILM
from reviewsift.errors import report_missing_extra
from reviewsift.models.hub import compute_base_digest
from reviewsift.models.model_files import ModelConfig, compute_weights_digest, list_shipped_models
from reviewsift.models.parameters import read_base_parameters, read_parameters
from reviewsift.models.runtime.backend import Arrays, InferenceBackend
from reviewsift.models.runtime.onnx_backend import READ_ERRORS, ExportedGraph, OnnxBackend
from reviewsift.settings import get_resource_path

# Part of each graph's file name. Raise it when a module's code or its export changes, and run scripts/export_graphs.py.
EXPORT_VERSION = "5"
SHIPPED_GRAPHS = "assets/graphs"
_EXPORT_LOCK = threading.Lock()  # torch's exporter keeps global state


@dataclass(frozen=True)
class GraphSource:
    kind: Literal["inference", "attention", "phrases"]
    model_directory: Path | None = None  # None for a phrase embedder, which is a base as published
    phrase_base: str = MINILM

    @property
    def base(self) -> str:
        return ModelConfig.read(self.model_directory).base if self.model_directory else self.phrase_base

    @property
    def file_name(self) -> str:
        weights_digest = compute_weights_digest(self.model_directory) if self.model_directory else ""
        identity = f"{EXPORT_VERSION}/{weights_digest}/{compute_base_digest(self.base)}"
        return f"{self.kind}-{hashlib.sha256(identity.encode()).hexdigest()[:16]}.npz"

    def read_parameters(self) -> Arrays:
        return read_parameters(self.model_directory) if self.model_directory else read_base_parameters(self.base)


def list_shipped_sources() -> list[GraphSource]:
    models = list_shipped_models().values()
    return [
        *(GraphSource("phrases", phrase_base=base) for base in (MINILM, MULTILINGUAL_MINILM)),
        *(GraphSource(kind, path) for path in models for kind in ("inference", "attention")),
    ]


def load_backend(source: GraphSource, device: str, *, use_onnx: bool = True) -> InferenceBackend:
    if device == "cpu" and use_onnx:
        parameters = source.read_parameters()
        return OnnxBackend(_find_graph(source.file_name, partial(export_source, source, parameters)), parameters)
    with report_missing_extra("Running a model on a GPU"):
        from reviewsift.models.modules import build_module
        from reviewsift.models.runtime.torch_backend import TorchBackend

    return TorchBackend(build_module(source.kind, source.model_directory, source.base, is_padded=True), device)


@report_missing_extra("The first use of a model that you trained")
def export_source(source: GraphSource, parameters: Arrays) -> ExportedGraph:
    from reviewsift.models.modules import build_module, create_calibration_inputs
    from reviewsift.models.runtime.export import export_graph

    with _EXPORT_LOCK:
        module = build_module(source.kind, source.model_directory, source.base, is_padded=False)
        examples = create_calibration_inputs(source.kind, source.model_directory, source.base)
        return export_graph(module, parameters, examples, quantize=source.kind != "attention")


def _find_graph(file_name: str, export: Callable[[], ExportedGraph]) -> ExportedGraph:
    # The cache is beside the downloaded base models, since it holds nothing of any review.
    cached_path = Path(HF_ASSETS_CACHE, "reviewsift", file_name)
    for path in (get_resource_path(SHIPPED_GRAPHS) / file_name, cached_path):
        with suppress(*READ_ERRORS):
            return ExportedGraph.read(path)
    graph = export()
    with suppress(OSError):  # the cache only saves time
        cached_path.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(cached_path, graph.serialize())
    return graph
