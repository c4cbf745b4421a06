"""A compiled model, with the names behind its numbers."""

import json
from typing import Any

from ._columns import Columns
from ._core import Model
from ._labels import Labels
from ._names import Draft


class Engine:
    """`rules` are the arguments of `Columns` that a checkpoint keeps in its note."""

    def __init__(self, model: Model, rules: dict[str, bool] | None = None) -> None:
        self.model = model
        self.facts = json.loads(model.describe())
        schema, spare = self.facts["schema"], self.facts["spare"]
        note = json.loads(self.facts["note"] or "{}")
        self.rules = rules or {name: note.get(name, False) for name in ("zeros", "selects")}
        unused = [*self.facts["unused"], self.facts["id"]]
        # A label that nobody named must not keep a feature of that name out.
        unused += [] if spare and schema["target"] == "class" else [schema["target"]]
        self.columns = Columns(schema["features"], spare, filter(None, unused), **self.rules)
        self.labels = Labels(schema["classes"], note.get("labels"))

    def commit(self, draft: Draft) -> None:
        self.columns.commit(draft)
        self.labels.refresh()

    def admit(self, draft: Draft) -> None:
        """Commits before work that may be interrupted, if the model has room for the classes."""
        self.model.check_classes(len(draft.all(self.labels.names)))
        self.commit(draft)

    def schema(self) -> dict[str, Any]:
        names = {"features": self.columns.features(), "classes": self.labels.names.names}
        return {**self.facts["schema"], **names}

    def named(self) -> Model:
        """The model, once it has been told the names so far."""
        note = json.dumps({**self.rules, "labels": self.labels.literals()})
        self.model.set_names(json.dumps(self.schema()), self.columns.spare, note)
        return self.model
