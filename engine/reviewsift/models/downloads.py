"""Progress of base model downloads, for callers that have no terminal."""

import io
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any

from tqdm.auto import tqdm


@dataclass(frozen=True)
class DownloadProgress:
    model_name: str
    done_bytes: int
    total_bytes: int

    def describe(self) -> str:
        return f"Downloading {self.model_name}: {self.done_bytes / 1e6:,.0f} of {self.total_bytes / 1e6:,.0f} MB"


type DownloadCallback = Callable[[DownloadProgress], object]

_MIN_REPORTED_BYTES = 10**6  # the total grows as each file starts
_callback: ContextVar[DownloadCallback | None] = ContextVar("download_callback", default=None)


@contextmanager
def report_downloads(callback: DownloadCallback) -> Iterator[None]:
    """Report the downloads that this thread starts in the block. `callback` runs in the download threads."""
    with _callback.set(callback):
        yield


def create_progress_class(model_name: str) -> type[tqdm[Any]] | None:
    """Return the `tqdm_class` for `snapshot_download`. Outside `report_downloads` it is None, the terminal's bars."""
    if (current_callback := _callback.get()) is None:
        return None
    callback: DownloadCallback = current_callback
    byte_bars: list[tqdm[Any]] = []  # one counts the bytes received, and one the bytes written

    class CallbackProgress(tqdm):  # type: ignore[type-arg]
        def __init__(self, *args: Any, **kwargs: Any) -> None:
            kwargs.update(file=io.StringIO(), disable=False, miniters=1)
            super().__init__(*args, **kwargs)
            if self.unit == "B":
                byte_bars.append(self)

        def display(self, msg: str | None = None, pos: int | None = None) -> None:
            if (total := int(max((bar.total or 0 for bar in byte_bars), default=0))) >= _MIN_REPORTED_BYTES:
                callback(DownloadProgress(model_name, min(int(max(bar.n for bar in byte_bars)), total), total))

        def close(self) -> None:
            self.disable = True  # otherwise garbage collection would report once more, in a later stage

    return CallbackProgress
