"""A line on standard error that follows long work."""

import sys
import time
from datetime import timedelta

#: Work that ends within so many seconds shows nothing.
_PATIENCE = 1.0


def is_watched() -> bool:
    """Whether standard error is a terminal or a notebook's cell, where a line can be rewritten."""
    return "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())


class Progress:
    """Call it with the rows that are done."""

    def __init__(self, rows: int) -> None:
        self._rows = rows
        self._start = time.monotonic()
        self._width = 0

    def __call__(self, done: int) -> None:
        spent = time.monotonic() - self._start
        if spent >= _PATIENCE and done:
            left = timedelta(seconds=round(spent * (self._rows - done) / done))
            self._show(f"{done:,} of {self._rows:,} rows, {left} left")

    def clear(self) -> None:
        if self._width:
            self._show("")

    def _show(self, line: str) -> None:
        print(f"\r{line:<{self._width}}\r", end="", file=sys.stderr, flush=True)
        self._width = len(line)
