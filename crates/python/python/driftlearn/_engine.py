"""A compiled model, with the labels that stand for its classes."""

import json
from collections.abc import Mapping
from typing import Any

from ._aims import aims
from ._cells import column_name
from ._core import Model
from ._labels import Draft, Labels
from ._tables import Grid, Table


class Engine:
    def __init__(self, model: Model) -> None:
        self.model = model
        note = json.loads(model.note() or "{}")
        literals = note.get("labels") or []
        self._labels = Labels.from_literals(model.classes(), literals)
        self._expected: Draft | None = None
        #: The columns of the wide, sparse matrices that it takes as dicts, if it does.
        self.hashed_width: int | None = note.get("hashed_width")
        #: The column with the rows' weights.
        self.weight: str | None = json.loads(model.aims())["weight"]

    @property
    def labels(self) -> Labels:
        if draft := self._expected:
            names = self.model.classes()
            given = {code: label for code, label in draft.given.items() if code < len(names)}
            self._labels = Labels(names, self._labels.given | given)
            self._expected = None
        return self._labels

    def restore(self, given: dict[int, Any]) -> None:
        """Takes the labels that a pickle has kept."""
        self._labels = Labels(self._labels.names, given)

    def draft(self) -> Draft:
        return Draft(self.labels, self.model.find_class)

    def expect(self, draft: Draft) -> None:
        """Call it just before the model gets a draft's classes.

        Their labels are taken for those that the model then has, whenever they are next needed. So
        Ctrl-C cannot come between a class and its label.
        """
        if draft.given:
            self._expected = draft

    def aim(self, arguments: Mapping[str, Any]) -> None:
        """Follows those of a model's arguments that say what to find, flag, weigh and assume."""
        draft = self.draft()
        if self.model.task() == "classify":
            draft.code(arguments["assume"])
        self.expect(draft)
        self.model.aim(json.dumps(aims(arguments)))
        self.weight = json.loads(self.model.aims())["weight"]

    def array_names(self) -> list[str]:
        """The columns so far, in the order in which an array must have them."""
        if self.hashed_width:
            return [column_name(position) for position in range(self.hashed_width)]
        return self.model.names()

    def table(self, X: Grid, are_dicts: bool = False) -> Table:
        """The columns of `X` that the model reads."""
        read = self.model.names()
        known = self.model.all_names()
        owner = "Regressor" if self.model.task() == "regress" else "Classifier"
        if self.hashed_width and not X.names:
            names = X.names_beside(self.array_names(), owner)
            table = X.table(names, names)
            table.skips_zeros = True
            table.are_dicts = are_dicts
            return table
        # An array may have the ignored columns, or not.
        names = X.names_beside(known if X.width == len(known) else read, owner)
        nested = X.nested()
        if self.model.is_closed() and not (are_dicts or nested):
            weight = [name for name in names if name == self.weight and name not in read]
            return X.table(names, read + weight)
        unread = set(known) - set(read)
        if self.model.is_closed():
            unread = set(names) - {*read, *nested, self.weight}
        table = X.table(names, [name for name in names if name not in unread])
        table.are_dicts = are_dicts
        return table

    def noted(self) -> Model:
        """The model, once it has been told the labels, which its checkpoint is to keep."""
        note: dict[str, Any] = {"labels": self.labels.literals()}
        if self.hashed_width:
            note["hashed_width"] = self.hashed_width
        self.model.set_note(json.dumps(note))
        return self.model
