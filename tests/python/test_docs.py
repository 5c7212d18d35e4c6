import re
from pathlib import Path

import pytest

import shardboost as sb

ROOT = Path(__file__).parents[2]
PAGES = [
    "README.md",
    "docs/python.md",
    "docs/cross-validation.md",
    "docs/explaining.md",
    "docs/trees.md",
    "docs/xgboost.md",
]


@pytest.mark.parametrize("page", PAGES)
def test_python_examples_run(page: str, tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    examples = re.findall(r"^```python\n(.*?)^```", (ROOT / page).read_text("utf-8"), re.M | re.S)
    monkeypatch.chdir(tmp_path)
    names: dict[str, object] = {}
    exec("\n".join(examples), names)
    assert any(isinstance(value, sb.Model | sb.CvResult) for value in names.values())


def test_the_changelog_has_this_version() -> None:
    assert f"## {sb.__version__}" in (ROOT / "CHANGELOG.md").read_text("utf-8")
