"""What holds for any table and parameters. The examples are the same on every run."""

import pickle
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import shardboost as sb

pytestmark = pytest.mark.filterwarnings("ignore")
seeded = settings(
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=100,
    suppress_health_check=list(HealthCheck),
)

PARAMETERS = st.fixed_dictionaries(
    {"rounds": st.integers(1, 6), "max_depth": st.integers(1, 5), "seed": st.integers(0, 99)},
    optional={
        "grow_policy": st.sampled_from(["depthwise", "lossguide", "symmetric"]),
        "max_bin": st.sampled_from([2, 3, 255, 256, 257, 4096]),
        "min_child_weight": st.just(0),
        "reg_lambda": st.sampled_from([0, 10]),
        "subsample": st.just(0.5),
        "colsample_bynode": st.just(0.5),
    },
)
QUANTITIES = st.floats(-1e100, 1e100)
LABELS = {
    "reg:squarederror": QUANTITIES,
    "reg:absoluteerror": QUANTITIES,
    "count:poisson": st.integers(0, 1000),
    "binary:logistic": st.text(min_size=1, max_size=3),
    "multi:softprob": st.integers(-5, 5),
}


@dataclass
class Job:
    X: pd.DataFrame
    y: np.ndarray
    weight: np.ndarray
    parameters: dict[str, Any]

    def train(self, **changes: Any) -> sb.Model:
        arguments = {"X": self.X, "y": self.y, "weight": self.weight, **self.parameters} | changes
        return sb.train(arguments.pop("X"), arguments.pop("y"), **arguments)


@st.composite
def jobs(draw: st.DrawFn) -> Job:
    """Each column is drawn from a few values, so that awkward ones meet often."""
    rows = draw(st.integers(2, 200))
    random = np.random.default_rng(draw(st.integers(0, 999)))

    def column(values: st.SearchStrategy[Any], dtype: type) -> np.ndarray:
        return random.choice(np.array(draw(st.lists(values, min_size=1, max_size=9)), dtype), rows)

    X = pd.DataFrame(index=range(rows))
    for name in draw(st.lists(st.text(max_size=3), min_size=1, max_size=4, unique=True)):
        is_text = draw(st.booleans())
        X[name] = (
            pd.Categorical(column(st.text(max_size=3), object))
            if is_text
            else column(st.floats(), float)
        )
    objective = draw(st.sampled_from(list(LABELS)))
    most = 2 if objective == "binary:logistic" else 5
    labels = draw(st.lists(LABELS[objective], min_size=2, max_size=most, unique=True))
    y = np.array(labels, object if most == 2 else None)[np.arange(rows) % len(labels)]
    weight = column(st.sampled_from([0, 1e-4, 1, 3, 1e4]), float)
    weight[:2] = 1
    return Job(X, y, weight, draw(PARAMETERS) | {"objective": objective})


def text_of(model: sb.Model, folder: Path) -> bytes:
    model.save(folder / "model.json")
    return (folder / "model.json").read_bytes()


@seeded
@given(job=jobs())
def test_training_gives_one_finite_model_on_any_shards(job: Job, tmp_path: Path) -> None:
    model = job.train(devices="cpu", threads=1)
    assert np.isfinite(model.predict(job.X)).all()
    assert text_of(job.train(devices="cpu,cpu,cpu"), tmp_path) == text_of(model, tmp_path)


@seeded
@given(job=jobs())
def test_rows_of_weight_zero_and_the_unit_of_weight_change_nothing(job: Job) -> None:
    stand_ins = np.where(job.weight == 0, 0, np.arange(len(job.y)))
    other = job.train(X=job.X.iloc[stand_ins], y=job.y[stand_ins], weight=job.weight / 1024)
    np.testing.assert_array_equal(other.predict(job.X), job.train().predict(job.X))


@seeded
@given(job=jobs(), cut=st.floats(0, 0.99))
def test_saving_loses_nothing_and_a_cut_is_noticed(job: Job, cut: float, tmp_path: Path) -> None:
    model = job.train()
    text = text_of(model, tmp_path)
    for copy in (sb.load(tmp_path / "model.json"), pickle.loads(pickle.dumps(model))):
        assert text_of(copy, tmp_path) == text
        np.testing.assert_array_equal(copy.predict(job.X.iloc[:, ::-1]), model.predict(job.X))
    (tmp_path / "cut.json").write_bytes(text[: int(cut * len(text))])
    with pytest.raises(ValueError, match=r"cut\.json"):
        sb.load(tmp_path / "cut.json")
