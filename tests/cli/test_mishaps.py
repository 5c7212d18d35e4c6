"""Each mishap with values or models has one right result, from the command and from Python."""

from __future__ import annotations

import os
import re
import warnings
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
import pytest

import shardboost as sb

if TYPE_CHECKING:
    from conftest import Cli

ROWS = 400
RANDOM = np.random.default_rng(0)
X = RANDOM.uniform(size=ROWS).round(4)
Y = np.sin(6 * X) + RANDOM.normal(size=ROWS) / 20
TABLE = pd.DataFrame({"x": X, "y": Y})


@dataclass
class Front:
    """Trains on the column `y`. The columns `weight` and `offset` have those roles."""

    cli: Cli | None
    said: str = ""
    roles: list[str] = field(default_factory=list)

    def train(self, table: pd.DataFrame, **parameters: Any) -> None:
        parameters = {"rounds": 20, "learning_rate": 0.3, **parameters}
        self.roles = [role for role in ("weight", "offset") if role in table]
        if self.cli:
            flags = parameters | {role: role for role in self.roles}
            words = [f"--{name.replace('_', '-')}={value}" for name, value in flags.items()]
            self._run("train", table, "--target", "y", "-q", *words)
            return
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            features = table.drop(columns=["y", *self.roles])
            roles = {role: table[role] for role in self.roles}
            sb.train(features, table["y"], **roles, **parameters).save("model.json")
        self.said = "\n".join(str(warning.message) for warning in caught)

    def predict(self, table: pd.DataFrame) -> np.ndarray:
        """The value, or the probability of the last class."""
        if not self.cli:
            return sb.load("model.json").predict(table, offset=table.get("offset"))
        self._run("predict", table, "--output", "out.parquet")
        return pd.read_parquet("out.parquet").iloc[:, -1].to_numpy()

    def fit(self, table: pd.DataFrame, **parameters: Any) -> np.ndarray:
        self.train(table, **parameters)
        return self.predict(table)

    def row(self, row: int) -> str:
        return f"line {row + 2}:" if self.cli else f"row {row}:"

    def _run(self, command: str, table: pd.DataFrame, *flags: str) -> None:
        assert self.cli
        table.to_csv("table.csv", index=False)
        done = self.cli.run(command, "table.csv", "--model", "model.json", *flags, status=None)
        self.said = done.stderr
        assert done.returncode in (0, 2), done.stderr
        if done.returncode:
            raise ValueError(done.stderr)


@pytest.fixture(params=["command", "python"])
def front(request: pytest.FixtureRequest, cli: Cli) -> Front:
    return Front(cli if request.param == "command" else None)


def error(predictions: np.ndarray, truth: Any) -> float:
    return float(np.sqrt(np.mean((predictions - truth) ** 2)))


@pytest.mark.parametrize(
    ("column", "value"),
    [
        ("y", np.nan),
        ("y", np.inf),
        ("y", -1),
        ("weight", np.nan),
        ("weight", np.inf),
        ("weight", -1),
        ("offset", np.nan),
        ("offset", -np.inf),
    ],
)
def test_a_bad_value_is_named_with_its_first_row(front: Front, column: str, value: float) -> None:
    table = TABLE.assign(y=np.exp(Y), weight=X + 1, offset=X)
    table.loc[[17, 300], column] = value
    with pytest.raises(ValueError, match=f'{front.row(17)} .*"{column}"'):
        front.train(table, objective="count:poisson")


@pytest.mark.parametrize(
    ("table", "problem"),
    [
        (TABLE.assign(weight=0.0), "zero"),
        (TABLE[:0], "no rows"),
        (TABLE.assign(y="yes"), "one class"),
        (TABLE[["x", "x", "y"]], "duplicate"),
    ],
    ids=["weights", "rows", "classes", "names"],
)
def test_an_unusable_table_says_why(front: Front, table: pd.DataFrame, problem: str) -> None:
    with pytest.raises(ValueError, match=problem):
        front.train(table)


def test_the_scale_of_weights_and_rows_of_weight_zero_change_nothing(front: Front) -> None:
    weight = np.where(np.arange(ROWS) % 4, X + 0.5, 0)
    table = TABLE.assign(word=np.where(Y > 0, "a", "b"), weight=weight)
    expected = front.fit(table)
    front.train(table.assign(weight=weight / weight.sum()))
    np.testing.assert_allclose(front.predict(table), expected, atol=1e-4)
    changed = table.copy()
    changed.loc[weight == 0, ["x", "word", "y"]] = [1e9, "c", -1e9]
    front.train(changed)
    np.testing.assert_array_equal(front.predict(table), expected)


@pytest.mark.parametrize(("scale", "shift"), [(1e-30, 0), (1e45, 0), (1, 1e12)])
def test_any_units_of_the_target_fit_as_well(front: Front, scale: float, shift: float) -> None:
    fitted = (front.fit(TABLE.assign(y=Y * scale + shift)) - shift) / scale
    assert error(fitted, Y) < 1.1 * error(front.fit(TABLE), Y)


@pytest.mark.parametrize(
    "values",
    [
        1_700_000_000 + np.arange(4),
        2**53 - 4 + np.arange(4),
        np.array([-np.inf, 1e300, 2e300, np.inf]),
        pd.date_range("2024-01-31", periods=4, freq="ms"),
    ],
    ids=["epoch", "ids", "huge", "dates"],
)
def test_features_past_float32_are_told_apart_in_order(front: Front, values: Any) -> None:
    rank = np.arange(ROWS) % 4
    table = pd.DataFrame({"x": values[rank], "y": rank / 2})
    front.train(table, monotone_constraints="(1)")
    assert "rounded" not in front.said
    assert error(front.predict(table), rank / 2) < 0.01


def test_whole_numbers_past_a_double_are_never_merged(front: Front) -> None:
    with pytest.raises(ValueError, match='"serial" cannot be told apart'):
        front.train(TABLE.assign(serial=2**60 + np.arange(ROWS) % 4))
    front.train(TABLE.assign(serial=2**60 + 1 + np.arange(ROWS) % 4 * 1000))
    assert 'past 2^53 in "serial" are rounded' in front.said


def test_constant_and_empty_columns_change_nothing(front: Front) -> None:
    settings = {"max_depth": 3, "max_bin": 4096}
    fitted = front.fit(TABLE.assign(one=1, word="a", empty=np.nan), **settings)
    np.testing.assert_array_equal(fitted, front.fit(TABLE, **settings))


def test_an_offset_leaves_the_intercept_fitted_and_is_needed_again(front: Front) -> None:
    table = pd.DataFrame({"x": 0.0, "offset": 3 * X, "y": 3 * X + 100})
    np.testing.assert_allclose(front.fit(table, rounds=1), table["y"], rtol=1e-6)
    with pytest.raises(ValueError, match="offset"):
        front.predict(table[["x"]])


def test_columns_and_categories_are_matched_by_name_and_value(front: Front) -> None:
    codes = np.arange(ROWS) % 3 + 6
    table = TABLE.assign(code=np.where(codes == 6, "six", codes.astype(str)), y=Y + codes)
    table = pd.concat([table, table[codes == 6]], ignore_index=True)
    expected = front.fit(table)
    sevens = table["code"] == "7"
    other = table[sevens].assign(code=7.0, extra="?")[["extra", "code", "x"]]
    np.testing.assert_array_equal(front.predict(other), expected[sevens])
    unseen = front.predict(table.assign(code="nine"))
    np.testing.assert_array_equal(unseen, front.predict(table.assign(code=None)))
    with pytest.raises(ValueError, match='"code"'):
        front.predict(table[["x"]])


def test_dates_and_a_spreadsheets_day_numbers_are_not_confused(front: Front) -> None:
    days = np.arange(ROWS) % 50
    dates = TABLE.assign(x=pd.Timestamp("2024-01-01") + pd.to_timedelta(days, "D"))
    serials = TABLE.assign(x=45292 + days)
    for trained, given, problem in ((dates, serials, "numbers"), (serials, dates, "dates")):
        front.train(trained)
        with pytest.raises(ValueError, match=f'{front.row(0)} the column "x" holds {problem}'):
            front.predict(given)


def test_a_model_of_a_file_predicts_the_same_from_a_frame(cli: Cli) -> None:
    instants = pd.Timestamp("1969-12-25") + pd.to_timedelta((X * 1e9).astype(int), "ms")
    table = TABLE.assign(x=instants, flag=Y > 0.5, word=np.where(Y > 0, "None", "b"))
    expected = Front(cli).fit(table)
    np.testing.assert_array_equal(Front(None).predict(table), expected)


@pytest.mark.parametrize(
    ("old", "new", "problem"),
    [
        ('"\n}', "", "ends early"),
        ('"scale": ', '"scale": 1', "changed since it was saved"),
        ('"version": 1', '"version": 99', "upgrade"),
        ('"left":[1,', '"left":[0,', "damaged"),
    ],
)
def test_a_spoilt_model_is_refused(front: Front, old: str, new: str, problem: str) -> None:
    front.train(TABLE)
    Path("model.json").write_text(Path("model.json").read_text().replace(old, new))
    with pytest.raises(ValueError, match=f"model.json: .*{problem}"):
        front.predict(TABLE)


def test_the_time_zone_changes_nothing(cli: Cli) -> None:
    TABLE.assign(x=np.where(Y > 0, "2024-07-01 12:00", "2024-01-01")).to_csv(
        "data.csv", index=False
    )
    expected = cli.train("data.csv")
    abroad = os.environ | {"TZ": "EST5EDT"}
    cli.run("train", "data.csv", "--target", "y", "--model", "other", "--rounds", 5, env=abroad)
    assert Path("other").read_text() == expected


@pytest.mark.parametrize(
    ("name", "values", "doubt"),
    [
        ("line", np.arange(ROWS) + 1, "an id"),
        ("userId", RANDOM.choice(10**9, ROWS, replace=False), "an id"),
        ("note", [f"n{row}" for row in range(ROWS)], "an id"),
        ("log", -np.exp(Y), "a copy of the target"),
        ("paid", RANDOM.choice(10**9, ROWS, replace=False), None),
        ("close", Y + RANDOM.normal(size=ROWS) / 20, None),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_ids_and_copies_of_the_target_are_announced(
    front: Front, name: str, values: Any, doubt: str | None
) -> None:
    front.train(TABLE.assign(**{name: values}), rounds=1)
    assert re.findall('"(.*)" looks like ([^,;]*)', front.said) == [(name, doubt)] * bool(doubt)


@pytest.mark.parametrize(
    ("values", "doubt"),
    [
        (["tbd", *map(str, X[1:])], 'numbers apart from "tbd"'),
        ([f"2024-01-{row % 20 + 10}" for row in range(ROWS)], "dates as text"),
    ],
    ids=["stray", "dates"],
)
def test_values_that_a_frame_holds_as_text_are_announced(values: list[str], doubt: str) -> None:
    with pytest.warns(UserWarning, match=f'"x" is read as categories, but holds {doubt}'):
        sb.train(pd.DataFrame({"x": values}), Y, rounds=1)


def test_a_copy_of_the_classes_under_other_names_is_announced(front: Front) -> None:
    front.train(TABLE.assign(y=np.where(Y > 0, "yes", "no"), end=np.where(Y > 0, "won", "lost")))
    assert '"end" looks like a copy of the target' in front.said


def test_a_learning_rate_that_overshoots_is_announced(front: Front) -> None:
    front.train(TABLE, learning_rate=2.5, rounds=3)
    assert "learning_rate" in front.said


def test_the_run_says_how_it_took_counts_and_what_memory_it_needs(cli: Cli) -> None:
    TABLE.assign(y=RANDOM.poisson(0.7, ROWS)).to_csv("data.csv", index=False)
    said = cli.run("cv", "data.csv", "--target", "y", "--rounds", 2).stderr
    assert re.search("multi:softprob, since .* if these are counts, .* count:poisson", said)
    assert re.search(r"about [\d.]+ MiB", said)
