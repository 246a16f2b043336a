"""The size and removal of the cache directory."""

import shutil
from contextlib import suppress
from pathlib import Path

from reviewsift.errors import UserError
from reviewsift.settings import get_data_directory


def get_cache_directory() -> Path:
    return get_data_directory() / "cache"


def get_cache_megabytes() -> float:
    byte_count = 0
    for directory, _, file_names in get_cache_directory().walk():
        for file_name in file_names:
            with suppress(FileNotFoundError):  # removed by a concurrent analysis
                byte_count += (directory / file_name).lstat().st_size
    return byte_count / 1e6


def clear_caches() -> None:
    """Empty the cache directory. The directory itself stays, because it may be a symlink or a mount point."""
    directory = get_cache_directory()
    try:
        for path in directory.iterdir() if directory.exists() else ():
            if path.is_dir(follow_symlinks=False):
                shutil.rmtree(path)
            else:
                path.unlink(missing_ok=True)
    except OSError as error:
        raise UserError(
            f"Could not clear the cache in {directory}: {error.strerror}. "
            "Check that the directory is writable and that no analysis is running."
        ) from error
