from __future__ import annotations

import gzip
import json
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import dump_svmlight_file

import shardboost as sb

if TYPE_CHECKING:
    from conftest import Cli

RANDOM = np.random.default_rng(0)
X = (RANDOM.normal(size=(300, 5)) * (RANDOM.random((300, 5)) < 0.4)).round(2)
X[:, 2] = 0
Y = (X @ [1, 2, 0, -1, 3]).round(2)


def save(name: str, first: int, rows: slice = slice(None)) -> str:
    dump_svmlight_file(X[rows], Y[rows], name, zero_based=first == 0, comment="made: today")
    return name


def save_dense(first: int) -> pd.DataFrame:
    table = pd.DataFrame(X, columns=[f"f{first + k}" for k in range(5)]).assign(y=Y)
    table.to_csv("dense.csv", index=False)
    return table


@pytest.mark.parametrize("first", [0, 1])
def test_libsvm_gives_the_model_and_predictions_of_the_csv(cli: Cli, first: int) -> None:
    save_dense(first)
    expected = cli.train("dense.csv", "--valid", "dense.csv")
    parts = save("a", first, slice(100)), save("b", first, slice(100, None))
    assert cli.train(*parts, "--valid", save("all", first)) == expected
    lines = [line.split() for line in Path("all").read_text().splitlines() if line[0] != "#"]
    untidy = "".join("\t".join([row[0], *row[:0:-1]]) + " # 9:9\r\n\n" for row in lines)
    Path("untidy").write_bytes(gzip.compress(untidy.encode("utf-8-sig")))
    assert cli.train("untidy", "--valid", "dense.csv") == expected
    assert cli.predict("untidy", "--shap").equals(cli.predict("dense.csv", "--shap"))


def test_queries_select_ranking_and_can_be_kept(cli: Cli) -> None:
    table = save_dense(1).assign(y=(Y > 0) + 1 * (Y > 2), qid=np.arange(300) // 10)
    table.to_csv("dense.csv", index=False)
    dump_svmlight_file(X, list(table["y"]), "rank", zero_based=False, query_id=list(table["qid"]))
    assert cli.train("rank") == cli.train("dense.csv", "--query", "qid")
    assert list(cli.predict("rank", "--keep", "qid")["qid"]) == list(table["qid"])
    result = json.loads(cli.run("cv", "rank", "--rounds", 2, "--json").stdout)
    assert (result["objective"], result["features"]) == ("rank:ndcg", 5)
    assert "rank:" not in cli.train("rank", "--drop", "qid")


def test_a_model_of_an_array_takes_indices_from_where_they_are_shown_to_start(cli: Cli) -> None:
    model = sb.train(X, Y, rounds=5)
    model.save("model.json")
    for first in (0, 1):
        np.testing.assert_allclose(cli.predict(save("all", first))["prediction"], model.predict(X))
    Path("middle").write_text("2:1.5\n")
    assert "give --first-index 0 or" in cli.error("predict", "middle", "--model", "model.json")
    predicted = cli.predict("middle", "--first-index", 1)["prediction"]
    np.testing.assert_allclose(predicted, model.predict([[0, 1.5, 0, 0, 0]]))
    Path("wide").write_text("0 1:1\n\n0 6:1\n")
    message = cli.error("predict", "wide", "--model", "model.json")
    assert "wide, line 3: the index 6 is outside the model's features, 1 to 5" in message


def test_far_indices_cost_nothing_and_unknown_ones_are_announced(cli: Cli) -> None:
    Path("hashed").write_text("0.5 7:1\n9.5 2000000000:1\n" * 50)
    assert len(json.loads(cli.train("hashed"))["schema"]["features"]) == 2
    Path("new").write_text("0 7:1 8:1\n0 7:1\n")
    done = cli.run("predict", "new", "--model", "model.json")
    assert len(set(done.stdout.split()[1:])) == 1
    assert "left out 1 value of indices that training did not have, such as 8" in done.stderr


def test_rows_survive_the_ends_of_batches(cli: Cli) -> None:
    cli.train(save("all", 1))
    expected = cli.predict("all")["prediction"]
    padded = Path("all").read_text().replace("\n", f" #{'.' * 999}\n")
    Path("long").write_text(padded * 70)
    np.testing.assert_array_equal(cli.predict("long")["prediction"], np.tile(expected, 70))


@pytest.mark.parametrize(
    ("row", "problem"),
    [
        ("1 3:x", '"3:x" is not a LibSVM entry'),
        ("1 -3:1", '"-3:1" is not a LibSVM entry'),
        ("1 99999999999:1", "an index from 0 to 2147483647"),
        ("1 3:1 2:1 3:2", "the index 3 occurs twice"),
        ("1,2 3:1", 'the label "1,2" is not a number'),
        ("1 qid:4 3:1", "some rows have a qid"),
        ("3:1", "the target"),
    ],
)
def test_a_bad_row_is_named(cli: Cli, row: str, problem: str) -> None:
    Path("bad").write_text(f"# note\n0.5\n2 1:1\n{row}\n")
    message = cli.train_error("bad")
    assert "bad, line 4: " in message
    assert problem in message
