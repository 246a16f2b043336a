"""Finds and verifies a pretrained base model: in a named directory, on disk, or on the Hugging Face hub."""

import json
import os
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from reviewsift.core.files import compute_file_digest
from reviewsift.errors import UserError
from reviewsift.settings import get_resource_path

if TYPE_CHECKING:
    from transformers import PreTrainedModel

BASE_MODEL_FILES = ("config.json", "tokenizer.json", "model.safetensors")
_LFS_POINTER = b"version https://git-lfs"


def get_base_model_directory(name: str) -> Path:
    if Path(name).is_dir():
        return _verify_directory(Path(name), name)
    if Path(name).is_absolute():
        raise UserError(f'The base model directory {name} is missing. Move it back, or correct "base" in model.json.')
    if parent_directory := os.environ.get("REVIEWSIFT_BASE_MODELS"):
        return _verify_directory(Path(parent_directory, name.rpartition("/")[2]).expanduser(), name)

    from huggingface_hub import snapshot_download

    from reviewsift.models.downloads import create_progress_class

    # The copy on disk comes first, so that nothing contacts the network after the first run.
    is_damaged = False
    with suppress(OSError, UserError):
        directory = Path(snapshot_download(name, allow_patterns=[*BASE_MODEL_FILES], local_files_only=True))
        is_damaged = all((directory / file_name).is_file() for file_name in BASE_MODEL_FILES)
        return _verify_directory(directory, name)
    try:
        directory = Path(
            snapshot_download(
                name,
                allow_patterns=[*BASE_MODEL_FILES],
                force_download=is_damaged,
                tqdm_class=create_progress_class(name),
            )
        )
    except Exception as error:  # the hub client lets its HTTP library's own errors through
        raise UserError(
            f"Could not download the base model {name} from huggingface.co ({type(error).__name__}). "
            f"Check the connection and try again, or put its {', '.join(BASE_MODEL_FILES)} in a directory called "
            f"{name.rpartition('/')[2]} and set REVIEWSIFT_BASE_MODELS to that directory's parent."
        ) from error
    return _verify_directory(directory, name)


def compute_base_digest(name: str) -> str:
    """Identify a base model by its contents. A shipped model's base is verified when it is loaded, not here."""
    if checksums := _load_checksums().get(name):
        return "".join(checksums[file_name] for file_name in BASE_MODEL_FILES)
    directory = get_base_model_directory(name)
    return "".join(compute_file_digest(directory / file_name) for file_name in BASE_MODEL_FILES)


def load_encoder(name: str, **config: Any) -> PreTrainedModel:
    from transformers import AutoModel
    from transformers.utils import logging

    logging.set_verbosity_error()
    logging.disable_progress_bar()
    encoder: PreTrainedModel = AutoModel.from_pretrained(get_base_model_directory(name), **config)
    encoder.pooler = None  # type: ignore[assignment]
    return encoder


def check_not_lfs_pointer(path: Path) -> None:
    with path.open("rb") as file:
        if file.read(len(_LFS_POINTER)) == _LFS_POINTER:
            raise UserError(f"{path} is a Git LFS pointer, not the file itself. Run `git lfs pull` in its repository.")


def _verify_directory(directory: Path, name: str) -> Path:
    if missing := [file_name for file_name in BASE_MODEL_FILES if not (directory / file_name).is_file()]:
        raise UserError(
            f"The base model directory {directory} lacks {', '.join(missing)}. Copy them from huggingface.co."
        )
    for file_name in BASE_MODEL_FILES:
        check_not_lfs_pointer(directory / file_name)
    for file_name, checksum in _load_checksums().get(name, {}).items():
        if compute_file_digest(directory / file_name) != checksum:
            raise UserError(
                f"{directory / file_name} is damaged or from another model: its SHA-256 is not {checksum}. "
                f"Download it again from huggingface.co/{name}."
            )
    return directory


@cache
def _load_checksums() -> dict[str, dict[str, str]]:
    checksums: dict[str, dict[str, str]] = json.loads(
        get_resource_path("assets/models/base_checksums.json").read_bytes()
    )
    return checksums
