"""Runs a module with torch, in half precision on a GPU."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import torch
from torch.nn.attention import SDPBackend, sdpa_kernel

from reviewsift.models.runtime.backend import TORCH_BATCHING, Arrays

# cuDNN's attention builds a plan for each new shape, which costs more than a batch.
ATTENTION_KERNELS = [SDPBackend.FLASH_ATTENTION, SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH]


@contextmanager
def enter_mixed_precision(device: str) -> Iterator[None]:
    with torch.autocast(device, torch.float16, enabled=device == "cuda"):
        yield


@contextmanager
def enter_inference_mode(device: str) -> Iterator[None]:
    try:
        with torch.inference_mode(), enter_mixed_precision(device), sdpa_kernel(ATTENTION_KERNELS):
            yield
    except torch.OutOfMemoryError as error:  # so that callers need not import torch to retry
        raise MemoryError from error


class TorchBackend:
    def __init__(self, module: torch.nn.Module, device: str) -> None:
        self._module = module.to(device).eval()
        self._device = device
        self.batching = TORCH_BATCHING[device]

    def run(self, inputs: Arrays, output_names: Sequence[str]) -> Arrays:
        with enter_inference_mode(self._device):
            outputs = self._module(**{name: torch.as_tensor(a, device=self._device) for name, a in inputs.items()})
            return {
                name: (tensor.float() if (tensor := outputs[name]).is_floating_point() else tensor).cpu().numpy()
                for name in output_names
            }
