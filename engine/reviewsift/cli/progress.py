"""A progress bar on standard error."""

import sys
import time
from collections import defaultdict
from typing import Any

from tqdm import tqdm


class ProgressBar:
    def __init__(self) -> None:
        self._bar: tqdm[Any] | None = None
        self._is_terminal = sys.stderr.isatty()
        self._stage_start = time.monotonic()
        self.seconds: defaultdict[str, float] = defaultdict(float)  # per stage

    def __call__(self, stage: str, done: int, total: int) -> None:
        if self._bar is None or self._bar.desc != stage:
            self.close()
            self._bar = tqdm(
                desc=stage,
                initial=done,
                total=total,
                unit=" reviews",
                bar_format=None if total else "{desc}…",
                leave=False,
                # Outside a terminal, show only stages with a total, every 10 seconds.
                disable=not (total or self._is_terminal),
                mininterval=0.1 if self._is_terminal else 10,
            )
            self._bar.desc = stage
        self._bar.update(done - self._bar.n)

    def close(self) -> None:
        if self._bar is not None:
            self.seconds[self._bar.desc] += time.monotonic() - self._stage_start
            self._bar.close()
        self._bar, self._stage_start = None, time.monotonic()
