"""Each objective fits as well as XGBoost's, from a fitted intercept, in any units."""

from typing import Any

import numpy as np
import pytest
import xgboost as xgb
from sklearn import metrics

import shardboost as sb

ROWS = 8000
RNG = np.random.default_rng(0)
X = RNG.random((ROWS, 6))
SIGNAL = np.sin(6 * X[:, 0] * X[:, 1]) + 4 * (X[:, 2] - 0.5) ** 2 + X[:, 3] - 1
SKEWED = SIGNAL + RNG.lognormal(-1, 1, ROWS)
COUNTS = RNG.poisson(np.exp(SIGNAL))
AMOUNTS = RNG.gamma(3, np.exp(SIGNAL))
FRACTIONS = RNG.binomial(10, 1 / (1 + np.exp(-SIGNAL))) / 10
RELEVANCE = np.digitize(SIGNAL + RNG.normal(0, 0.4, ROWS), [0.5, 1, 1.5])
QUERY = np.arange(ROWS) // 50
OFFSET = RNG.normal(-12, 1, ROWS)
WEIGHT = RNG.uniform(0, 3, ROWS)
TRAIN, TEST = slice(0, ROWS // 2), slice(ROWS // 2, ROWS)
TREES: dict[str, Any] = {
    "max_depth": 4, "learning_rate": 0.1, "reg_lambda": 1, "min_child_weight": 1,
}  # fmt: skip
# Trees that change nothing, which leaves the intercept.
INTERCEPT: dict[str, Any] = {"rounds": 1, "learning_rate": 1e-30}


def ranking_loss(y: np.ndarray, scores: np.ndarray) -> float:
    return float(1 / metrics.ndcg_score((2.0**y - 1).reshape(-1, 50), scores.reshape(-1, 50), k=10))


def pinball(y: np.ndarray, p: np.ndarray) -> float:
    return float(np.mean((p - y[:, None]) * ((p > y[:, None]) - np.array([0.05, 0.5, 0.9]))))


CASES: dict[str, tuple[np.ndarray, dict[str, Any], Any]] = {
    "reg:absoluteerror": (SKEWED, {}, metrics.mean_absolute_error),
    "reg:pseudohubererror": (
        SKEWED,
        {"huber_slope": 1},
        lambda y, p: np.mean(np.hypot(1, y - p) - 1),
    ),
    "reg:quantileerror": (SKEWED, {"quantile_alpha": [0.05, 0.5, 0.9]}, pinball),
    "reg:logistic": (FRACTIONS, {}, metrics.mean_squared_error),
    "binary:logistic": (
        COUNTS > 2,
        {"scale_pos_weight": 4},
        lambda y, p: metrics.log_loss(y, p, sample_weight=1 + 3 * y),
    ),
    "count:poisson": (COUNTS, {}, metrics.mean_poisson_deviance),
    "reg:gamma": (AMOUNTS, {}, metrics.mean_gamma_deviance),
    "reg:tweedie": (
        COUNTS * AMOUNTS,
        {"tweedie_variance_power": 1.3},
        lambda y, p: metrics.mean_tweedie_deviance(y, p, power=1.3),
    ),
    "rank:ndcg": (RELEVANCE, {}, ranking_loss),
    "rank:pairwise": (RELEVANCE, {}, ranking_loss),
}


@pytest.mark.parametrize("objective", CASES)
def test_held_out_loss_reaches_that_of_xgboost(objective: str) -> None:
    y, own, loss = CASES[objective]
    parameters = TREES | own | {"objective": objective}
    query = QUERY[TRAIN] if "rank" in objective else None
    ours = sb.train(X[TRAIN], y[TRAIN], query=query, rounds=80, **parameters)
    theirs = xgb.train(parameters | {"nthread": 1}, xgb.DMatrix(X[TRAIN], y[TRAIN], qid=query), 80)
    # XGBoost 3.2, the last for Python 3.11, refits each leaf to its quantile; 3.4 and we do not.
    refits_leaves = objective == "reg:quantileerror" and xgb.__version__.startswith(
        ("3.0.", "3.1.", "3.2.")
    )
    slack = 1.03 if refits_leaves else 1.015
    assert loss(y[TEST], ours.predict(X[TEST])) < slack * loss(
        y[TEST], theirs.inplace_predict(X[TEST])
    )


@pytest.mark.parametrize("objective", list(CASES)[3:])
def test_with_the_same_cuts_and_start_the_trees_are_those_of_xgboost(objective: str) -> None:
    y, own, _ = CASES[objective]
    few, offset = np.floor(8 * X), X[:, 4]
    parameters = TREES | own | {"objective": objective}
    query = QUERY if "rank" in objective else None
    given = parameters | {"query": query, "offset": offset}
    start = sb.train(few, y, **given | INTERCEPT).predict(few, offset=offset, raw=True)
    ours = sb.train(few, y, rounds=2, **given).predict(few, offset=offset, raw=True)
    matrix = xgb.DMatrix(few, y, qid=query, base_margin=start)
    expected = xgb.train(parameters | {"nthread": 1}, matrix, 2).predict(matrix, output_margin=True)
    np.testing.assert_allclose(ours, expected, atol=1e-4)


@pytest.mark.parametrize("offset", [None, OFFSET], ids=["plain", "offset"])
@pytest.mark.parametrize(
    ("objective", "y", "own", "slope"),
    [
        ("reg:squarederror", SKEWED, {}, lambda y, p: p - y),
        ("reg:pseudohubererror", SKEWED, {"huber_slope": 2},
         lambda y, p: (p - y) / np.hypot(2, p - y)),
        ("reg:absoluteerror", SKEWED, {}, lambda y, p: np.sign(p - y)),
        ("reg:quantileerror", SKEWED, {"quantile_alpha": 0.8}, lambda y, p: (p > y) - 0.8),
        ("reg:logistic", FRACTIONS, {}, lambda y, p: p - y),
        ("binary:logistic", COUNTS > 2, {"scale_pos_weight": 4},
         lambda y, p: (p - y) * (1 + 3 * y)),
        ("count:poisson", COUNTS, {}, lambda y, p: p - y),
        ("reg:gamma", AMOUNTS * 1e30, {}, lambda y, p: 1 - y / p),
        ("reg:tweedie", COUNTS * AMOUNTS, {}, lambda y, p: (p - y) / np.sqrt(p)),
    ],
)  # fmt: skip
def test_the_loss_is_flat_at_the_intercept(
    objective: str, y: np.ndarray, own: dict[str, Any], slope: Any, offset: np.ndarray | None
) -> None:
    model = sb.train(X, y, weight=WEIGHT, offset=offset, objective=objective, **own, **INTERCEPT)
    slopes = WEIGHT * slope(y, model.predict(X, offset=offset))
    assert abs(slopes.sum()) < 2e-3 * np.abs(slopes).sum()


@pytest.mark.parametrize(
    ("objective", "factor", "shift"),
    [
        (objective, factor, shift)
        for objective in list(CASES)[:3] + list(CASES)[5:8]
        for factor, shift in [(1e-100, 0), (1e100, 0), (1, 1e12)]
        if shift == 0 or "error" in objective
    ],
)
def test_any_units_fit_as_well(objective: str, factor: float, shift: float) -> None:
    y, own, loss = CASES[objective]
    parameters = TREES | own | {"objective": objective, "rounds": 60, "huber_slope": None}
    plain = sb.train(X[TRAIN], y[TRAIN], **parameters).predict(X[TEST])
    moved = sb.train(X[TRAIN], y[TRAIN] * factor + shift, **parameters).predict(X[TEST])
    assert loss(y[TEST], (moved - shift) / factor) < 1.01 * loss(y[TEST], plain)


@pytest.mark.parametrize("objective", list(CASES)[:3])
def test_an_outlier_does_not_spoil_a_robust_fit(objective: str) -> None:
    y, own, loss = CASES[objective]
    parameters = TREES | own | {"objective": objective, "rounds": 60}
    plain = sb.train(X[TRAIN], y[TRAIN], **parameters).predict(X[TEST])
    spoilt = sb.train(X[TRAIN], np.r_[1e9, y[TRAIN][1:]], **parameters).predict(X[TEST])
    assert loss(y[TEST], spoilt) < 1.02 * loss(y[TEST], plain)


@pytest.mark.parametrize("objective", [*list(CASES)[:4], *list(CASES)[5:8]])
def test_a_constant_target_is_predicted(objective: str) -> None:
    model = sb.train(X, np.full(ROWS, 0.25), objective=objective, rounds=20)
    np.testing.assert_allclose(model.predict(X), 0.25, rtol=1e-4)


def test_quantiles_do_not_cross_and_cover_their_share() -> None:
    levels = [0.1, 0.4, 0.5, 0.9]
    parameters = TREES | {"objective": "reg:quantileerror", "quantile_alpha": levels}
    predicted = sb.train(X[TRAIN], SKEWED[TRAIN], rounds=80, **parameters).predict(X[TEST])
    assert (np.diff(predicted) >= 0).all()
    np.testing.assert_allclose((SKEWED[TEST, None] <= predicted).mean(0), levels, atol=0.04)


def test_a_parameter_of_another_objective_is_pointed_out() -> None:
    with pytest.warns(UserWarning, match="quantile_alpha has no effect"):
        sb.train(X, SKEWED, quantile_alpha=0.9, rounds=1)
