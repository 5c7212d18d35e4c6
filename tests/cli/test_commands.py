from __future__ import annotations

import json
import re
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
import pytest

if TYPE_CHECKING:
    from conftest import Cli

pytestmark = pytest.mark.usefixtures("frame")

CV = ("cv", "data.csv", "--target", "y")


def rmse(predicted: pd.Series, actual: pd.Series) -> float:
    return float(np.sqrt(np.mean((predicted - actual) ** 2)))


def test_cv_scores_the_predictions_that_it_writes(cli: Cli, frame: pd.DataFrame) -> None:
    summary = json.loads(cli.run(*CV, "--folds", 3, "--out", "a/b", "--json").stdout)
    oof = pd.read_csv("a/b/oof.csv")
    report = json.loads(Path("a/b/report.json").read_text())

    assert list(oof) == ["prediction", "fold"]
    assert (summary["objective"], summary["metric"]) == ("reg:squarederror", "rmse")
    assert (summary["rows"], summary["features"]) == (300, 4)
    assert summary["score"] == pytest.approx(rmse(oof["prediction"], frame["y"]), rel=1e-4)
    assert summary["score"] < frame["y"].std() / 2
    folds = [rmse(part["prediction"], frame["y"][part.index]) for _, part in oof.groupby("fold")]
    assert summary["fold_scores"] == pytest.approx(folds, rel=1e-4)
    assert report.items() >= summary.items()
    assert report["curve"][summary["best_round"] - 1] == pytest.approx(summary["score"])
    refitted = cli.predict("data.csv", model="a/b/model.json")
    assert rmse(refitted["prediction"], frame["y"]) < summary["score"]


def test_cv_prints_results_and_says_where_it_wrote(cli: Cli) -> None:
    done = cli.run(*CV, "--rounds", 7)
    assert re.fullmatch(
        r"objective +reg:squarederror\nrmse +[\d.]+\nper fold( +[\d.]+){5}\nbest round +7\n",
        done.stdout,
    )
    assert "read 300 rows of 4 features from data.csv" in done.stderr
    assert "to shardboost-cv" in done.stderr
    assert "\x1b" not in done.stderr
    written = {path.name for path in Path("shardboost-cv").iterdir()}
    assert written == {"model.json", "oof.csv", "report.json", "report.html"}
    assert cli.run(*CV, "--rounds", 7, "--quiet").stderr == ""


def test_no_refit_writes_no_model_and_points_out_an_old_one(cli: Cli) -> None:
    cli.run(*CV, "--rounds", 2, "--no-refit")
    assert not Path("shardboost-cv/model.json").exists()
    cli.run(*CV, "--rounds", 2)
    assert "from an earlier run" in cli.run(*CV, "--rounds", 3, "--no-refit").stderr


@pytest.mark.parametrize(
    "resources",
    [
        ("--threads", "2"),
        ("--devices", "cpu,cpu,cpu"),
        pytest.param(("--devices", "cuda:0"), marks=pytest.mark.gpu),
        pytest.param(("--devices", "cpu,cuda:0"), marks=pytest.mark.gpu),
    ],
    ids=" ".join,
)
def test_results_do_not_depend_on_resources(cli: Cli, resources: tuple[str, ...]) -> None:
    def results(*flags: str) -> list[str]:
        printed = cli.run(*CV, "--subsample", "0.8", "--json", *flags).stdout
        return [printed, *(path.read_text() for path in sorted(Path("shardboost-cv").iterdir()))]

    assert results(*resources) == results("--devices", "cpu", "--threads", "1")


def test_validation_stops_early_at_the_printed_score(cli: Cli, frame: pd.DataFrame) -> None:
    noisy = frame["y"] + np.random.default_rng(1).normal(scale=3, size=len(frame))
    frame.assign(y=noisy)[:200].to_csv("train.csv", index=False)
    frame[200:].iloc[:, ::-1].assign(extra="x").to_parquet("valid.parquet")
    done = cli.run(
        "train", "--valid", "valid.parquet", "train.csv", "--target", "y", "--model", "model.json"
    )
    printed = dict(line.split() for line in done.stdout.splitlines())
    actual = frame["y"][200:].reset_index(drop=True)
    assert int(printed["rounds"]) < 1000
    assert float(printed["rmse"]) == pytest.approx(
        rmse(cli.predict("valid.parquet")["prediction"], actual), rel=1e-4
    )


def test_column_roles(cli: Cli, frame: pd.DataFrame) -> None:
    frame.assign(**{"a,b": 1, "w": 1.0}).to_csv("wide.csv", index=False)
    roles = ("--drop", "size,FLAG", "--drop", "a,b", "--categorical", "count", "--weight", "w")
    cli.run("cv", *roles, "wide.csv", "--target", "Y", "--rounds", 1)
    report = json.loads(Path("shardboost-cv/report.json").read_text())
    assert report["target"] == "y"
    columns = [(column["name"], column["categorical"]) for column in report["columns"]]
    assert columns == [("count", True), ("colour", True)]


def test_rows_of_weight_zero_do_not_count(cli: Cli, frame: pd.DataFrame) -> None:
    def predictions(ignored_label: float) -> pd.DataFrame:
        counted = frame.index % 2 == 0
        table = frame.assign(w=counted.astype(int), y=frame["y"].where(counted, ignored_label))
        table.to_csv("weighted.csv", index=False)
        cli.train("weighted.csv", "--weight", "w")
        return cli.predict("data.csv")

    assert predictions(0.5).equals(predictions(100.5))


def test_parameters_are_flags_with_aliases(cli: Cli) -> None:
    cli.run(*CV, "--eta", "0.25", "--max-depth=3", "--n-estimators", 2)
    parameters = json.loads(Path("shardboost-cv/report.json").read_text())["parameters"]
    assert parameters.items() >= {"learning_rate": 0.25, "max_depth": 3, "rounds": 2}.items()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((), "name a command"),
        (("trian",), 'did you mean "train"'),
        (("cv", "data.csv"), "--target is required"),
        (("cv", "data.csv", "--targt", "y"), 'did you mean "--target"'),
        ((*CV, "--max-dept", "3"), 'did you mean "--max-depth"'),
        ((*CV, "--max_depth=3"), 'did you mean "--max-depth"'),
        ((*CV, "--max-depth", "deep"), "max_depth"),
        ((*CV, "--subsample", "-1"), "subsample"),
        ((*CV, "--folds", "1"), "2 or more"),
        ((*CV, "--out", ""), "must not be empty"),
        ((*CV, "--devices", "cuda:999"), "cuda:999"),
        ((*CV, "--drop", "color"), 'did you mean "colour"'),
        ((*CV, "--weight", "y"), "both --target and --weight"),
        ((*CV, "--drop", "size,count,colour,flag"), "no column is left"),
        (("cv", "absent.csv", "--target", "y"), "absent.csv: No such file"),
        (("cv", ".", "--target", "y"), "in the input folder"),
        (("predict", "data.csv", "--model", "data.csv"), "model"),
    ],
)
def test_wrong_usage(cli: Cli, arguments: tuple[str, ...], message: str) -> None:
    assert message in cli.error(*arguments)


def test_version_and_devices(cli: Cli) -> None:
    assert re.fullmatch(r"shardboost \d+\.\d+\.\d+\n", cli.run("--version").stdout)
    assert re.fullmatch(r"cpu +\d+ cores?\n(cuda:\d+ .*\n)*", cli.run("devices").stdout)


@pytest.mark.parametrize("command", ["cv", "tune", "train", "predict"])
def test_the_manual_has_every_flag(cli: Cli, command: str) -> None:
    manual = (Path(__file__).parents[2] / "docs/command-line.md").read_text("utf-8")
    own_help = cli.run(command, "--help").stdout.partition("Parameters:")[0]
    flags = set(re.findall(r"--[a-z-]+", own_help))
    assert "--threads" in flags
    assert flags <= set(re.findall(r"--[a-z-]+", manual))
