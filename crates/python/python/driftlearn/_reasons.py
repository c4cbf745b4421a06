"""Why a row got its answer."""

import json
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Reason:
    """One column's part in an answer. `str` gives it as `driftlearn --reasons` does."""

    column: str
    #: The row's value as text; empty for a gap.
    value: str
    #: The words of a text that count most.
    words: list[str]
    #: By how much the answer is higher than with other rows' values in this column.
    effect: float
    _text: str = field(repr=False, compare=False)

    def __str__(self) -> str:
        return self._text


def reasons_in(listed: str) -> list[Reason]:
    return [Reason(**reason, _text=text) for reason, text in json.loads(listed)]
