from __future__ import annotations

import json
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
import pytest

import shardboost as sb

if TYPE_CHECKING:
    from conftest import Cli

ROWS = np.arange(300)
DAYS = pd.date_range("2024-01-01", periods=300, freq="D")
CV = ("cv", "data.csv", "--target", "y", "--rounds", 3, "--out", "out")
TUNE = ("tune", *CV[1:], "--folds", 2)


def report() -> dict[str, Any]:
    return json.loads(Path("out/report.json").read_text())


@pytest.mark.parametrize(
    ("extra", "flags", "options"),
    [
        (2**60 + ROWS % 17, ["--group"], {"group": ROWS % 17}),
        (DAYS, ["--gap", "1w", "--time"], {"time": DAYS, "gap": pd.Timedelta(days=7)}),
        (ROWS % 4 - 1, ["--fold-column"], {"fold_column": ROWS % 4 - 1}),
        (ROWS, ["--repeats", "2", "--drop"], {"repeats": 2}),
        (ROWS, ["--fold-method", "modulo", "--drop"], {"fold_method": "modulo"}),
        (ROWS, ["--strict-bins", "--drop"], {"strict_bins": True}),
        (ROWS / 8, ["--offset"], {"offset": ROWS / 8}),
    ],
)
def test_flags_do_what_pythons_keywords_do(
    cli: Cli, frame: pd.DataFrame, extra: Any, flags: list[str], options: dict[str, Any]
) -> None:
    frame.assign(extra=extra).to_csv("data.csv", index=False)
    cli.run(*CV, *flags, "extra")
    expected = sb.cv(frame.drop(columns="y"), frame["y"], rounds=3, **options)
    oof = pd.read_csv("out/oof.csv")
    np.testing.assert_allclose(oof.pop("prediction"), expected.oof, rtol=1e-12)
    np.testing.assert_array_equal(oof.fillna(-1).to_numpy().T.squeeze(), expected.fold_ids)
    expected.save_report("expected.html")
    assert Path("out/report.html").read_bytes() == Path("expected.html").read_bytes()


def test_pure_noise_scores_as_chance(cli: Cli) -> None:
    random = np.random.default_rng(0)
    table = pd.DataFrame({"x": random.random(6000), "id": random.integers(0, 2000, 6000)})
    table.assign(y=random.random(6000) < 0.5).to_csv("data.csv", index=False)
    cli.run(*CV, "--categorical", "id", "--metric", "logloss", "--metric", "auc")
    assert list(report()["scores"]) == ["logloss", "auc"]
    assert report()["score"] == pytest.approx(0.5, abs=0.03)


def test_held_out_labels_do_not_change_their_predictions(cli: Cli, frame: pd.DataFrame) -> None:
    def predictions(labels: pd.Series) -> pd.Series:
        frame.assign(y=labels, fold=ROWS % 3).to_csv("data.csv", index=False)
        cli.run(*CV, "--fold-column", "fold")
        return pd.read_csv("out/oof.csv")["prediction"]

    same = predictions(frame["y"]) == predictions(frame["y"].where(ROWS % 3 != 0, 1000))
    assert same.tolist() == (ROWS % 3 == 0).tolist()


def test_queries_stay_whole_and_reach_validation(cli: Cli, frame: pd.DataFrame) -> None:
    frame.assign(y=frame["count"] // 2, q=[f"q{row // 10}" for row in ROWS]).to_csv(
        "data.csv", index=False
    )
    ranking = ("--query", "q", "--objective", "rank:ndcg")
    cli.run(*CV, *ranking)
    assert (pd.read_csv("out/oof.csv").groupby(ROWS // 10)["fold"].nunique() == 1).all()
    assert report()["score"] > 0.95
    done = cli.run("train", *CV[1:6], *ranking, "--valid", "data.csv", "--model", "model.json")
    assert float(done.stdout.splitlines()[1].split()[1]) > 0.95


def test_each_validation_set_has_its_own_score_and_errors(cli: Cli, frame: pd.DataFrame) -> None:
    train = ("train", *CV[1:6], "--model", "model.json", "--valid", "data.csv", "--valid", "b.csv")
    frame.assign(y=frame["y"] + 100).to_csv("b.csv", index=False)
    metric, first, second = cli.run(*train).stdout.splitlines()[1].split()
    assert (metric, float(first) < 5, float(second) > 95) == ("rmse", True, True)
    frame.assign(y=frame["y"].where(ROWS != 7)).to_csv("b.csv", index=False)
    assert "b.csv, line 9" in cli.error(*train)


def test_a_missing_group_is_named_by_its_line(cli: Cli, frame: pd.DataFrame) -> None:
    frame.assign(g=frame["count"].where(ROWS != 7)).to_csv("data.csv", index=False)
    assert 'data.csv, line 9: the group "g" is missing' in cli.error(*TUNE, "--group", "g")


@pytest.mark.usefixtures("frame")
def test_tune_prints_and_saves_the_best_trial(cli: Cli) -> None:
    search = ("--trials", 5, "--search", "max-depth=1,2", "--search", "eta=0.3..0.9")
    summary = json.loads(cli.run(*TUNE, *search, "--json").stdout)
    trials = report()["trials"]
    best = trials[summary["best_trial"]]
    assert summary["score"] == best["score"] == min(trial["score"] for trial in trials)
    assert summary["parameters"].items() >= best["parameters"].items()
    assert sb.load("out/model.json").parameters.items() >= best["parameters"].items()
    printed = cli.run(*TUNE, *search).stdout
    rate = str(best["parameters"]["learning_rate"])
    assert ["learning_rate", rate] in [line.split() for line in printed.splitlines()]


@pytest.mark.usefixtures("frame")
def test_tune_resumes_from_a_journal_that_was_cut_short(cli: Cli) -> None:
    cli.run(*TUNE, "--trials", 20)
    expected = report()
    journal = Path("out/trials.jsonl")
    whole = journal.read_bytes()
    cli.run(*TUNE, "--trials", 20)
    assert journal.read_bytes() == whole
    journal.write_bytes(whole[: len(whole) // 2])
    cli.run(*TUNE, "--trials", 20)
    assert report() == expected


@pytest.mark.usefixtures("frame")
@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((*CV, "--gap", "3"), "a gap needs a time"),
        ((*CV, "--time", "count", "--gap", "3y"), "one of s, m, h, d and w"),
        ((*CV, "--time", "colour"), "cannot be read as a number"),
        ((*CV, "--time", "size", "--group", "count"), "both a group and a time"),
        ((*CV, "--group", "size", "--drop", "size"), "both --group and --drop"),
        ((*CV, "--fold-method", "modul"), 'did you mean "modulo"'),
        ((*CV, "--fold-column", "flag", "--folds", 2), "no number of folds"),
        ((*TUNE, "--trials", 0), "1 or more"),
        ((*TUNE, "--search", "max-depth"), "must name a parameter and its values"),
        ((*TUNE, "--search", "max-dept=2,3"), "max_depth"),
    ],
)
def test_wrong_usage(cli: Cli, arguments: tuple[str, ...], message: str) -> None:
    assert message in cli.error(*arguments)


@pytest.mark.usefixtures("frame")
def test_train_goes_on_from_a_model_that_it_may_not_replace(cli: Cli) -> None:
    train = ("train", *CV[1:4], "--valid", "data.csv")
    cli.run(*train, "--rounds", 3, "--model", "first.json")
    more = (*train, "--rounds", 4, "--init-model", "first.json", "--model")
    whole = cli.run(*train, "--rounds", 7, "--model", "whole.json")
    assert cli.run(*more, "longer.json").stdout == whole.stdout
    assert Path("longer.json").read_text() == Path("whole.json").read_text()
    assert "input" in cli.error(*more, "first.json")


@pytest.mark.usefixtures("frame")
def test_the_parameters_that_tune_prints_give_its_best_trial(cli: Cli) -> None:
    lines = cli.run(*TUNE, "--search", "subsample=0.5,0.7").stdout.splitlines()
    after_best = [line.split() for line in lines[5:]]
    flags = [f"--{name.replace('_', '-')}={value}" for name, value in after_best]
    assert cli.run(*CV, "--folds", 2, *flags).stdout.split() == " ".join(lines[:4]).split()
