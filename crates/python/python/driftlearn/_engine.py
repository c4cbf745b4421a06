"""A compiled model, with the labels that stand for its classes."""

import json

from ._core import Model
from ._labels import Draft, Labels
from ._tables import Grid, Table


class Engine:
    def __init__(self, model: Model) -> None:
        self.model = model
        literals = json.loads(model.note() or "{}").get("labels") or []
        self.labels = Labels.from_literals(model.classes(), literals)

    def draft(self) -> Draft:
        return Draft(self.labels, self.model.find_class)

    def adopt(self, draft: Draft) -> None:
        """Takes a draft's labels for those of its classes that the model has by now."""
        names = self.model.classes()
        given = {code: label for code, label in draft.given.items() if code < len(names)}
        if given:
            self.labels = Labels(names, self.labels.given | given)

    def table(self, X: Grid) -> Table:
        """The columns of `X` that the model reads."""
        read = self.model.names()
        known = self.model.all_names()
        # An array may have the ignored columns, or not.
        names = X.names_beside(known if len(X.columns) == len(known) else read)
        if self.model.is_closed():
            return X.table(names, read)
        ignored = set(known) - set(read)
        return X.table(names, [name for name in names if name not in ignored])

    def noted(self) -> Model:
        """The model, once it has been told the labels, which its checkpoint is to keep."""
        self.model.set_note(json.dumps({"labels": self.labels.literals()}))
        return self.model
