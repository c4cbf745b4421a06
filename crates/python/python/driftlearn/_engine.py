"""A compiled model, with the labels that stand for its classes."""

import json
from collections.abc import Mapping
from typing import Any

from ._aims import aims
from ._core import Model
from ._labels import Draft, Labels
from ._tables import Grid, Table


class Engine:
    def __init__(self, model: Model) -> None:
        self.model = model
        literals = json.loads(model.note() or "{}").get("labels") or []
        self.labels = Labels.from_literals(model.classes(), literals)
        #: The column with the rows' weights.
        self.weight: str | None = json.loads(model.aims())["weight"]

    def draft(self) -> Draft:
        return Draft(self.labels, self.model.find_class)

    def adopt(self, draft: Draft) -> None:
        """Takes a draft's labels for those of its classes that the model has by now."""
        names = self.model.classes()
        given = {code: label for code, label in draft.given.items() if code < len(names)}
        if given:
            self.labels = Labels(names, self.labels.given | given)

    def aim(self, arguments: Mapping[str, Any]) -> None:
        """Follows those of a model's arguments that say what to find, flag, weigh and assume."""
        draft = self.draft()
        if self.model.task() == "classify":
            draft.code(arguments["assume"])
        self.model.aim(json.dumps(aims(arguments)))
        self.adopt(draft)
        self.weight = json.loads(self.model.aims())["weight"]

    def table(self, X: Grid) -> Table:
        """The columns of `X` that the model reads."""
        read = self.model.names()
        known = self.model.all_names()
        # An array may have the ignored columns, or not.
        names = X.names_beside(known if len(X.columns) == len(known) else read)
        if self.model.is_closed():
            weight = [name for name in names if name == self.weight and name not in read]
            return X.table(names, read + weight)
        ignored = set(known) - set(read)
        return X.table(names, [name for name in names if name not in ignored])

    def noted(self) -> Model:
        """The model, once it has been told the labels, which its checkpoint is to keep."""
        self.model.set_note(json.dumps({"labels": self.labels.literals()}))
        return self.model
