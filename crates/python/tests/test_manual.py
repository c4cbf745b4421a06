import re
from pathlib import Path

import pytest

PACKAGE = Path(__file__).parents[1]


@pytest.mark.parametrize(
    "page", ["README.md", "../../README.md", "../../docs/python.md", "../../docs/changes.md"]
)
def test_the_snippets_run(page, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    snippets = re.findall(r"```python\n(.*?)```", (PACKAGE / page).read_text("utf-8"), re.DOTALL)
    exec("\n".join(snippets), {})  # noqa: S102
    assert capsys.readouterr().out
