from __future__ import annotations

import json
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
import pytest

if TYPE_CHECKING:
    from conftest import Cli


def save_with_classes(frame: pd.DataFrame, labels: list[str]) -> pd.Series:
    classes = pd.qcut(frame["y"], len(labels), labels=labels).astype(str)
    frame.assign(y=classes).to_csv("classes.csv", index=False)
    return classes


@pytest.mark.parametrize(
    "labels",
    [["no", "yes"], ["FALSE", "TRUE"], ["1", "2"], ["-1", "1"], ["None", "a,b", 'say "c"']],
    ids=" ".join,
)
def test_classes_keep_their_spelling(cli: Cli, frame: pd.DataFrame, labels: list[str]) -> None:
    classes = save_with_classes(frame, labels)
    cli.run("cv", "classes.csv", "--target", "y", "--out", ".", "--rounds", 30)
    cli.run("predict", "data.csv", "--model", "model.json", "--output", "out.csv")
    for path, last in [("out.csv", []), ("oof.csv", ["fold"])]:
        table = pd.read_csv(path, dtype={"prediction": str}, keep_default_na=False)
        assert list(table) == ["prediction", *(f"probability_{c}" for c in labels), *last]
        probabilities = table.filter(like="probability_").to_numpy()
        assert probabilities.sum(axis=1) == pytest.approx(1, abs=1e-6)
        assert list(table["prediction"]) == [labels[i] for i in probabilities.argmax(axis=1)]
        assert (table["prediction"] == classes).mean() > 0.7


def test_booleans_match_categories_of_ones_and_zeros(cli: Cli, frame: pd.DataFrame) -> None:
    frame.astype({"flag": int}).to_csv("digits.csv", index=False)
    cli.train("digits.csv", "--categorical", "flag")
    done = cli.run("predict", "data.csv", "--model", "model.json", "--quiet")
    assert done.stderr == ""
    assert done.stdout == cli.run("predict", "digits.csv", "--model", "model.json").stdout


def test_raw_writes_margins(cli: Cli, frame: pd.DataFrame) -> None:
    save_with_classes(frame, ["a", "b"])
    cli.train("classes.csv")
    margins = cli.predict("data.csv", "--raw")["margin"]
    expected = cli.predict("data.csv")["probability_b"]
    assert np.allclose(1 / (1 + np.exp(-margins)), expected, atol=1e-6)

    save_with_classes(frame, ["a", "b", "c"])
    cli.train("classes.csv")
    assert list(cli.predict("data.csv", "--raw")) == ["margin_a", "margin_b", "margin_c"]


def test_formulas_stay_text(cli: Cli, frame: pd.DataFrame) -> None:
    save_with_classes(frame, ["=1+1", "@A1", "-2+3", "+1", "-"])
    cli.train("classes.csv")
    assert set(cli.predict("data.csv")["prediction"]) == {"'=1+1", "'@A1", "'-2+3", "+1", "-"}
    assert "as formulas" in cli.run("predict", "data.csv", "--model", "model.json").stderr


def test_columns_are_matched_by_name(cli: Cli, frame: pd.DataFrame) -> None:
    cli.train("data.csv")
    other = frame.drop(columns="y").iloc[:, ::-1].rename(columns=str.upper)
    other.assign(nested=[[1]] * len(frame)).to_parquet("other.parquet")
    assert cli.predict("other.parquet").equals(cli.predict("data.csv"))

    frame.drop(columns="count").to_csv("short.csv", index=False)
    assert 'no column "count"' in cli.error("predict", "short.csv", "--model", "model.json")


def test_a_space_in_a_name_matches_an_underscore(cli: Cli, frame: pd.DataFrame) -> None:
    frame.rename(columns={"y": "Sale Price"}).to_csv("spaced.csv", index=False)
    model = json.loads(cli.train("spaced.csv", target="sale_price"))
    assert model["schema"]["target"] == "Sale Price"


def test_one_column_does_not_stand_in_for_two(cli: Cli, frame: pd.DataFrame) -> None:
    frame.assign(SIZE=frame["count"]).to_csv("both.csv", index=False)
    cli.train("both.csv")
    assert '"size" and "SIZE"' in cli.error("predict", "data.csv", "--model", "model.json")


def test_a_model_without_names_takes_columns_in_order(cli: Cli, frame: pd.DataFrame) -> None:
    frame[["size", "count", "y"]].set_axis(["f0", "f1", "y"], axis=1).to_csv("f.csv", index=False)
    model = json.loads(cli.train("f.csv"))
    expected = cli.predict("f.csv")
    model["schema"]["named"] = False
    del model["checksum"]
    Path("model.json").write_text(json.dumps(model))
    frame[["size", "count"]].to_csv("two.csv", index=False)
    assert cli.predict("f.csv").equals(expected)
    assert cli.predict("two.csv").equals(expected)
    assert "has 5 columns" in cli.error("predict", "data.csv", "--model", "model.json")


def test_categories_are_matched_by_value(cli: Cli, frame: pd.DataFrame) -> None:
    cli.train("data.csv", "--categorical", "count,flag")
    expected = cli.predict("data.csv")
    floats = frame.astype({"count": float})
    floats.to_csv("floats.csv", index=False)
    floats.to_parquet("floats.parquet")
    assert cli.predict("floats.csv").equals(expected)
    assert cli.predict("floats.parquet").equals(expected)


def test_unseen_categories_count_as_missing(cli: Cli, frame: pd.DataFrame) -> None:
    cli.train("data.csv")
    frame.assign(colour="mauve").to_csv("unseen.csv", index=False)
    frame.assign(colour="").to_csv("missing.csv", index=False)
    assert cli.predict("unseen.csv").equals(cli.predict("missing.csv"))
    assert "mauve" in cli.run("predict", "unseen.csv", "--model", "model.json").stderr


def test_words_in_a_numeric_feature_are_refused(cli: Cli, frame: pd.DataFrame) -> None:
    cli.train("data.csv")
    frame.assign(size="large").to_csv("words.csv", index=False)
    message = cli.error("predict", "words.csv", "--model", "model.json")
    assert 'words.csv, line 2: "large" in the column "size"' in message


@pytest.mark.usefixtures("frame")
def test_every_row_gets_a_line(cli: Cli) -> None:
    cli.train("data.csv")
    header = "size,count,colour,flag\n"
    Path("gaps.csv").write_text(header + "1,2,red,true\n,,,\n\n1,2,red,true\n")
    Path("none.csv").write_text(header)
    first, _, last = cli.predict("gaps.csv")["prediction"]
    assert first == last
    assert cli.run("predict", "none.csv", "--model", "model.json").stdout == "prediction\n"


def test_many_rows_keep_their_order(cli: Cli, frame: pd.DataFrame) -> None:
    cli.train("data.csv")
    order = np.random.default_rng(0).integers(len(frame), size=150_000)
    frame.iloc[order].to_csv("many.csv", index=False)
    expected = cli.predict("data.csv")["prediction"].to_numpy()[order]
    assert np.array_equal(cli.predict("many.csv")["prediction"], expected)


def test_unseen_cells_are_counted_over_all_files(cli: Cli, frame: pd.DataFrame) -> None:
    cli.train("data.csv")
    frame.assign(colour=frame["count"] % 4).to_csv("codes.csv", index=False)
    frame[:4].assign(colour=["red", "", "gre\xa0en", "mauve"]).to_csv("few.csv", index=False)
    predict = ("predict", "--model", "model.json", "--quiet")
    assert '"colour" has 300 values' in cli.run(*predict, "codes.csv").stderr
    (warning,) = cli.run(*predict, "few.csv", "data.csv", "few.csv").stderr.splitlines()
    assert '"colour" has 4 values' in warning
    assert warning.count('"mauve"') == 1
    assert '"red"' not in warning

    valid = ("train", "data.csv", "--valid", "codes.csv", "--target", "y", "--rounds", 2)
    assert 'no value in the column "colour"' in cli.run(*valid, "--model", "other.json").stderr


def test_a_first_line_of_numbers_is_no_header(cli: Cli, frame: pd.DataFrame) -> None:
    frame[["size", "count", "y"]].set_axis(["f0", "f1", "y"], axis=1).to_csv("f.csv", index=False)
    model = json.loads(cli.train("f.csv"))
    model["schema"]["named"] = False
    del model["checksum"]
    Path("model.json").write_text(json.dumps(model))
    values = frame[["size", "count"]].to_numpy()
    np.savetxt("bare.csv", values, delimiter=",")
    assert "add a header" in cli.error("predict", "bare.csv", "--model", "model.json")
    pd.DataFrame(values).to_csv("numbered.csv", index=False)
    assert cli.predict("numbered.csv").equals(cli.predict("f.csv"))


@pytest.mark.usefixtures("frame")
@pytest.mark.parametrize("name", ["a.csv.gz", "a.csv.zst", "a.TSV", "a.arrow", "a.feather"])
def test_a_name_that_promises_another_format_is_refused(cli: Cli, name: str) -> None:
    cli.train("data.csv")
    predict = ("predict", "data.csv", "--model", "model.json", "--output", name)
    assert "--format" in cli.error(*predict)
    cli.run(*predict, "--format", "csv")
    assert Path(name).read_text().startswith("prediction\n")


def test_a_nested_feature_is_refused(cli: Cli, frame: pd.DataFrame) -> None:
    cli.train("data.csv")
    frame.assign(size=[[1]] * len(frame)).to_parquet("lists.parquet")
    message = cli.error("predict", "lists.parquet", "--model", "model.json")
    assert 'cannot predict from the column "size"' in message
    assert "--drop" not in message
