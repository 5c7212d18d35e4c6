import io
import os
import subprocess
import sys
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pytest

Argument = str | int | Path


class Cli:
    """Runs the command in the current folder."""

    program = Path(
        os.environ.get("SHARDBOOST_CLI") or Path(sys.executable).with_name("shardboost")
    ).absolute()

    def command(self, *arguments: Argument) -> list[str]:
        return [str(word) for word in (self.program, *arguments)]

    def run(
        self, *arguments: Argument, status: int | None = 0, **options: Any
    ) -> subprocess.CompletedProcess[str]:
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options}
        done = subprocess.run(self.command(*arguments), encoding="utf-8", timeout=120, **options)
        assert status in (None, done.returncode), done.stderr
        return done

    def error(self, *arguments: Argument) -> str:
        """The message of a run that must be refused, and must leave nothing behind."""
        before = set(Path().rglob("*"))
        done = self.run(*arguments, status=2)
        assert done.stdout == ""
        assert set(Path().rglob("*")) == before
        return done.stderr.splitlines()[-1]

    def train(self, *arguments: Argument, target: str = "y") -> str:
        """The text of a small model, which is left in model.json."""
        self.run("train", *arguments, "--target", target, "--model", "model.json", "--rounds", 5)
        return Path("model.json").read_text("utf-8")

    def train_error(self, *arguments: Argument, target: str = "y") -> str:
        return self.error("train", *arguments, "--target", target, "--model", "refused.json")

    def predict(self, *arguments: Argument, model: str = "model.json") -> pd.DataFrame:
        text = self.run("predict", *arguments, "--model", model).stdout
        return pd.read_csv(io.StringIO(text), keep_default_na=False)


@pytest.fixture
def cli(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> Cli:
    runner = Cli()
    monkeypatch.chdir(tmp_path)
    return runner


@pytest.fixture
def frame(cli: Cli) -> pd.DataFrame:
    """A table in which every column bears on `y`; also saved as data.csv."""
    random = np.random.default_rng(0)
    rows = 300
    table = pd.DataFrame(
        {
            "size": random.normal(size=rows).round(3),
            "count": random.integers(0, 9, size=rows),
            "colour": random.choice(["red", "green", "None", "NA"], size=rows),
            "flag": random.random(rows) < 0.5,
        }
    )
    effect = table["colour"].map({"red": 0, "green": 2, "None": -2, "NA": 4})
    noise = random.normal(size=rows) / 4
    table["y"] = (
        2 * table["size"] + table["count"] / 2 + effect + 2 * table["flag"] + noise
    ).round(3)
    table.to_csv("data.csv", index=False)
    return table
