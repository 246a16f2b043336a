"""Chooses the device that runs the models."""

import ctypes
import logging
import os
from functools import cache
from importlib.util import find_spec

from reviewsift.core.types import Device
from reviewsift.errors import UserError, create_missing_extra_error

MIN_FREE_GPU_BYTES = 2**30
_logger = logging.getLogger(__name__)


def resolve_device(device: Device) -> str:
    """With "auto", a GPU that cannot run the models is reported, and the CPU is used."""
    if device == "cpu":
        return "cpu"
    if not has_nvidia_driver():  # then there is no need to import torch
        if device == "cuda":
            raise UserError("No CUDA GPU is available on this machine. Use --device cpu.")
        return "cpu"
    if not (problem := find_gpu_problem()):
        return "cuda"
    if device == "cuda":
        raise UserError(f"{problem} Or use --device cpu.")
    _logger.warning("%s Using the CPU.", problem)
    return "cpu"


def has_nvidia_driver() -> bool:
    try:
        ctypes.CDLL("nvcuda.dll" if os.name == "nt" else "libcuda.so.1")
    except OSError:
        return False
    return True


@cache  # this process's own models use up memory later
def find_gpu_problem() -> str | None:
    if not find_spec("torch"):
        return str(create_missing_extra_error("The GPU", "torch"))
    import torch

    if not torch.cuda.is_available():  # it only counts devices
        return "The installed torch finds no CUDA GPU."
    try:
        (torch.ones(1, device="cuda") + 1).item()
        free_bytes = torch.cuda.mem_get_info()[0]
    except RuntimeError as error:  # no kernels for this GPU, or no memory for a context
        return f"The installed torch cannot use the GPU ({str(error).strip().splitlines()[0]})."
    return f"The GPU has only {free_bytes // 2**20} MiB free." if free_bytes < MIN_FREE_GPU_BYTES else None
