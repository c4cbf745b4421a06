"""A compiled model, with the names behind its numbers."""

import json
from typing import Any

from ._columns import Columns
from ._core import Model
from ._labels import Labels
from ._names import Draft


def new_layout(features: list[dict[str, Any]], spare: int, target: str) -> str:
    schema = {"features": features, "target": target, "classes": []}
    plain: dict[str, Any] = {"literal": [], "unused": [], "id": None, "decimal": "Point"}
    return json.dumps({"schema": schema, "spare": spare, **plain})


class Engine:
    def __init__(self, model: Model) -> None:
        self.model = model
        self.facts = json.loads(model.describe())
        layout = self.facts["layout"]
        schema = layout["schema"]
        unused = [*layout["unused"], layout["id"], schema["target"]]
        self.columns = Columns(schema["features"], layout["spare"], unused)
        self.labels = Labels(schema["classes"], self.facts["note"])

    def commit(self, draft: Draft) -> None:
        self.columns.commit(draft)
        self.labels.refresh()

    def admit(self, draft: Draft) -> None:
        """Commits before work that may be interrupted, if the model has room for the classes."""
        self.model.check_classes(len(draft.all(self.labels.names)))
        self.commit(draft)

    def schema(self) -> dict[str, Any]:
        names = {"features": self.columns.features(), "classes": self.labels.names.names}
        return {**self.facts["layout"]["schema"], **names}

    def named(self) -> Model:
        """The model, once it has been told the names so far."""
        spare = self.columns.width - len(self.columns.keys.names)
        layout = {**self.facts["layout"], "schema": self.schema(), "spare": spare}
        note = self.labels.note() or (self.facts["note"] and "{}")
        self.model.set_names(json.dumps(layout), note)
        return self.model

    def __getstate__(self) -> tuple[bytes, dict[int, Any]]:
        return self.named().to_bytes(), self.labels.names.values

    def __setstate__(self, state: tuple[bytes, dict[int, Any]]) -> None:
        Engine.__init__(self, Model.from_bytes(state[0]))
        self.labels.names.values.clear()
        for code, label in state[1].items():
            self.labels.names.adopt(label, code)
        self.labels.refresh()
