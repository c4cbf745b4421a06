"""Warnings about the rows."""

import inspect
import warnings


class DataWarning(UserWarning):
    """A cell could not be read and is taken as missing, or a column is new, gone or left out."""


def warn(message: str) -> None:
    """Warns at the line of the program that called the package."""
    frame = inspect.currentframe()
    level = 1
    while frame and frame.f_globals.get("__package__") == __package__:
        frame = frame.f_back
        level += 1
    warnings.warn(message, DataWarning, stacklevel=level)
