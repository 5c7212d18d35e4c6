"""The commands that take only a model."""

from __future__ import annotations

import json
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd
import pytest

if TYPE_CHECKING:
    from conftest import Cli


@pytest.mark.usefixtures("frame")
def test_info_gives_schema_parameters_and_importance(cli: Cli) -> None:
    cli.train("data.csv", "--max-depth", 3)
    info = json.loads(cli.run("info", "--model", "model.json", "--json").stdout)
    assert (info["objective"], info["target"]) == ("reg:squarederror", "y")
    assert (info["rounds"], info["depth"], info["parameters"]["max_depth"]) == (5, 3, 3)
    features = {feature["name"]: feature for feature in info["features"]}
    assert features["colour"]["categories"] == ["NA", "None", "green", "red"]
    splits = sum(feature["importance"]["weight"] for feature in features.values())
    assert splits == info["leaves"] - info["trees"]

    lines = cli.run("info", "--model", "model.json").stdout.splitlines()
    assert ["max_depth", "3"] in [line.split() for line in lines]
    ranked = sorted(features, key=lambda name: -features[name]["importance"]["total_gain"])
    assert [line.split()[-1] for line in lines[-4:]] == ranked
    assert "data.csv" in cli.error("info", "--model", "data.csv")


def test_info_sends_a_terminal_no_commands(cli: Cli, frame: pd.DataFrame) -> None:
    frame.rename(columns={"size": "a\x1b[2Jb"}).to_csv("odd.csv", index=False)
    cli.train("odd.csv")
    assert "a\\x1b[2Jb" in cli.run("info", "--model", "model.json").stdout


@pytest.mark.usefixtures("frame")
def test_a_model_goes_to_xgboosts_format_and_back(cli: Cli) -> None:
    cli.train("data.csv")
    cli.run("export", "--model", "model.json", "--format", "xgboost", "--output", "theirs.json")
    assert "learner" in json.loads(Path("theirs.json").read_text())
    cli.run("export", "--model", "theirs.json", "--format", "shardboost", "--output", "back.json")
    assert json.loads(Path("back.json").read_text())["format"] == "shardboost"
    for model in ("theirs.json", "back.json"):
        predictions = cli.predict("data.csv", model=model)
        pd.testing.assert_frame_equal(predictions, cli.predict("data.csv"), atol=1e-4)
        info = json.loads(cli.run("info", "--model", model, "--json").stdout)
        assert info["parameters"] == {"objective": "reg:squarederror", "rounds": 5}
        assert "learning_rate" not in cli.run("info", "--model", model).stdout

    export = ("export", "--model", "model.json", "--format")
    assert "xgboost or shardboost" in cli.error(*export, "onnx")
    assert "also an input" in cli.error(*export, "xgboost", "--output", "model.json")
