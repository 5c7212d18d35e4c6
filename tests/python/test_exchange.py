"""Models going to and coming from the real XGBoost."""

import json
import warnings
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pytest
import xgboost

import shardboost as sb

ROWS = 600
OBJECTIVES: list[dict[str, Any]] = [
    {"objective": "reg:squarederror"},
    {"objective": "reg:absoluteerror"},
    {"objective": "reg:pseudohubererror", "huber_slope": 25},
    {"objective": "reg:quantileerror", "quantile_alpha": 0.3},
    {"objective": "reg:quantileerror", "quantile_alpha": [0.1, 0.5, 0.9]},
    {"objective": "reg:logistic"},
    {"objective": "binary:logistic"},
    {"objective": "multi:softprob"},
    {"objective": "count:poisson"},
    {"objective": "reg:gamma"},
    {"objective": "reg:tweedie", "tweedie_variance_power": 1.3},
    {"objective": "rank:ndcg"},
    {"objective": "rank:pairwise"},
]
each_objective = pytest.mark.parametrize("params", OBJECTIVES, ids=lambda p: p["objective"])


@pytest.fixture
def path(tmp_path: Path) -> Path:
    return tmp_path / "model.json"


@pytest.fixture
def frame() -> pd.DataFrame:
    rng = np.random.default_rng(0)
    towns = ["Oslo", "Bern", "Lima", "Apia", "Rome", "Kyiv"]
    columns = {
        "x": rng.normal(size=ROWS),
        "gaps": rng.normal(size=ROWS).astype(np.float32),
        "town": pd.Categorical(rng.choice(towns, ROWS), towns),
        "small": pd.Categorical(rng.choice([2, 10, 11, 30], ROWS)),
        "zip": pd.Categorical(rng.choice([-5, 90210, 10001], ROWS)),
    }
    table = pd.DataFrame(columns)
    for name in ["gaps", "town"]:
        table.loc[rng.random(ROWS) < 0.2, name] = np.nan
    return table


def target(frame: pd.DataFrame, objective: str = "reg:squarederror") -> np.ndarray:
    effects = [
        frame["x"],
        frame["gaps"].fillna(3),
        2 * frame["town"].isin(["Oslo", "Lima"]) + frame["town"].isna(),
        2 * (frame["small"] == 10),
        2 * (frame["zip"] == 90210),
    ]
    score = np.sum([np.asarray(effect, float) for effect in effects], axis=0)
    ranks = (score.argsort().argsort() + 0.5) / ROWS
    if objective == "reg:logistic":
        return ranks
    if objective.startswith(("binary", "multi", "rank", "count")):
        return np.floor(ranks * (2 if objective.startswith("binary") else 4))
    return 20 + 3 * score


def queries(params: dict[str, Any]) -> np.ndarray | None:
    return np.arange(ROWS) // 20 if params["objective"].startswith("rank") else None


def matrix(X: Any, **options: Any) -> xgboost.DMatrix:
    return xgboost.DMatrix(X, enable_categorical=True, nthread=1, **options)


def boost(data: xgboost.DMatrix, rounds: int = 8, **params: Any) -> xgboost.Booster:
    if params.get("objective", "").startswith("multi"):
        params["num_class"] = 4
    with warnings.catch_warnings(action="ignore"):  # Of parameters that it has deprecated.
        return xgboost.train({"max_depth": 4, "nthread": 1} | params, data, rounds)


def imported(booster: Any, path: Path) -> sb.Model:
    booster.save_model(path)
    return sb.load(path)


def exported(model: sb.Model, path: Path) -> xgboost.Booster:
    with warnings.catch_warnings(action="error"):
        model.export_xgboost(path)
        return xgboost.Booster({"nthread": 1}, model_file=path)


def assert_close(ours: np.ndarray, theirs: np.ndarray) -> None:
    assert np.ptp(ours) > 0
    np.testing.assert_allclose(ours, theirs, rtol=1e-5, atol=1e-6 * np.abs(theirs).max())


def assert_agree(model: sb.Model, booster: xgboost.Booster, X: Any, **options: Any) -> None:
    data = matrix(X, **options)
    theirs = booster.predict(data)
    assert_close(
        model.predict(X),
        np.sort(theirs) if "quantile" in model.objective and theirs.ndim == 2 else theirs,
    )
    assert_close(model.shap(X), booster.predict(data, pred_contribs=True))


@each_objective
def test_import(params: dict[str, Any], frame: pd.DataFrame, path: Path) -> None:
    y = target(frame, params["objective"])
    booster = boost(matrix(frame, label=y, qid=queries(params)), **params)
    model = imported(booster, path)
    assert params.items() <= model.parameters.items() or "quantile_alpha" in params
    assert_agree(model, booster, frame)
    assert_agree(model, exported(model, path), frame)


@each_objective
def test_export(params: dict[str, Any], frame: pd.DataFrame, path: Path) -> None:
    query = {} if queries(params) is None else {"query": queries(params)}
    model = sb.train(frame, target(frame, params["objective"]), rounds=12, **query, **params)
    assert_agree(model, exported(model, path), frame)
    assert_close(sb.load(path).predict(frame), model.predict(frame))


def test_interactions_match_xgboosts(frame: pd.DataFrame, path: Path) -> None:
    y = target(frame, "multi:softprob")
    booster = boost(matrix(frame, label=y), objective="multi:softprob", max_depth=7)
    theirs = booster.predict(matrix(frame[:50]), pred_interactions=True)
    assert_close(imported(booster, path).shap_interactions(frame[:50]), theirs)


@pytest.mark.parametrize("policy", ["depthwise", "lossguide", "symmetric"])
def test_the_shap_package_explains_an_export(
    policy: str, X: np.ndarray, y: np.ndarray, path: Path
) -> None:
    import shap

    for labels in (y, y > y.mean()):
        model = sb.train(X, labels, rounds=10, grow_policy=policy, max_depth=8)
        booster, ours = exported(model, path), model.shap(X[:50])
        explanation = shap.TreeExplainer(booster)(X[:50])
        assert_close(ours, np.column_stack([explanation.values, explanation.base_values]))
        # With background rows it walks the trees itself.
        explanation = shap.TreeExplainer(booster, X[:20])(X[:50])
        assert_close(ours.sum(axis=1), explanation.values.sum(axis=1) + explanation.base_values)


def test_nodes_that_no_training_row_reached(frame: pd.DataFrame, path: Path) -> None:
    few = frame[:60]
    model = sb.train(few, target(frame)[:60], rounds=10, grow_policy="symmetric", max_depth=8)
    model.save(path)
    trees = json.loads(path.read_text())["trees"]
    assert any(
        cover == 0 and feature >= 0
        for tree in trees
        for cover, feature in zip(tree["cover"], tree["feature"], strict=True)
    )
    booster = exported(model, path)
    assert_agree(model, booster, frame)
    theirs = booster.predict(matrix(frame[50:99]), pred_interactions=True)
    assert_close(model.shap_interactions(frame[50:99]), theirs)


def test_xgboosts_classifier_loads_an_export(X: np.ndarray, thirds: np.ndarray, path: Path) -> None:
    model = sb.train(X, np.array(["low", "mid", "top"])[thirds], rounds=5)
    notes = model.export_xgboost(path)
    assert any('"low", "mid", "top"' in note for note in notes)
    assert any("sparse" in note and "missing" in note for note in notes)
    classifier = xgboost.XGBClassifier(n_jobs=1)
    classifier.load_model(path)
    assert_close(model.predict(X), classifier.predict_proba(X))


@pytest.mark.parametrize(
    "params",
    [
        {"booster": "dart", "rate_drop": 0.5},
        {"num_parallel_tree": 3, "subsample": 0.7, "objective": "multi:softprob"},
        {"tree_method": "exact", "gamma": 20},
        {"tree_method": "approx", "max_depth": 0, "max_leaves": 30, "grow_policy": "lossguide"},
        {"objective": "binary:logitraw"},
        {"objective": "reg:squaredlogerror", "min_child_weight": 0, "reg_lambda": 0},
        {"objective": "rank:map"},
        {"objective": "binary:logistic", "base_score": 0.9999, "min_child_weight": 0},
    ],
    ids=str,
)
@pytest.mark.parametrize("name", ["model.json", "model.ubj"])
def test_import_of_other_kinds(
    params: dict[str, Any], name: str, frame: pd.DataFrame, tmp_path: Path
) -> None:
    objective = params.get("objective", "").replace("rank:map", "binary")
    X = frame[["x", "gaps"]].to_numpy()
    booster = boost(matrix(X, label=target(frame, objective)), **params)
    assert_close(imported(booster, tmp_path / name).predict(X), booster.predict(matrix(X)))


def test_doubles_next_to_a_threshold_go_as_in_xgboost(frame: pd.DataFrame, path: Path) -> None:
    X = frame[["x"]].to_numpy()
    booster = boost(matrix(X, label=X[:, 0]))
    model = imported(booster, path)
    floats = X.astype(np.float32)
    halfway = (floats.astype(float) + np.nextafter(floats, -np.inf)) / 2
    near = np.vstack(
        [floats, halfway, np.nextafter(halfway, np.inf), np.nextafter(halfway, -np.inf)]
    )
    assert_agree(model, booster, near)
    assert_agree(model, exported(model, path), near)


def test_floats_next_to_a_threshold_go_as_in_the_export(path: Path) -> None:
    X = np.random.default_rng(0).normal(size=(ROWS, 1)).astype(np.float32)
    model = sb.train(X, X[:, 0], rounds=8)
    model.save(path)
    cuts = np.float32(
        [t for tree in json.loads(path.read_text())["trees"] for t in tree["threshold"]]
    )
    near = np.concatenate([cuts, np.nextafter(cuts, np.inf), np.nextafter(cuts, -np.inf)])
    assert_agree(model, exported(model, path), near[:, None])


def test_decimals_halfway_between_training_values_go_as_in_the_export(path: Path) -> None:
    X = np.arange(1, 400, 2)[:, None] / 10
    model = sb.train(X, np.sin(X[:, 0]), rounds=20)
    assert_agree(model, exported(model, path), np.arange(400)[:, None] / 10)


def test_splits_on_being_missing(path: Path) -> None:
    X = np.tile([np.nan, -1e30, 0, 1], 50)[:, None] / 1e24
    y = np.isnan(X[:, 0]) * 1.0
    others = np.array([[np.nan], [-3e38], [0.5], [3e38]])
    booster = boost(matrix(X, label=y))
    assert_agree(imported(booster, path), booster, others)
    model = sb.train(X, y, rounds=5)
    assert_agree(model, exported(model, path), others)


def test_categories_without_names_are_codes(path: Path) -> None:
    codes = np.tile([np.nan, *range(12)], 40)[:, None]
    y = np.nan_to_num(np.sin(codes[:, 0]) - (codes[:, 0] == 11), nan=1)
    for one_hot in (1, 100):
        booster = boost(matrix(codes, label=y, feature_types=["c"]), 2, max_cat_to_onehot=one_hot)
        model = imported(booster, path)
        for peer in (booster, exported(model, path)):
            assert_agree(model, peer, np.vstack([codes, [[40]]]), feature_types=["c"])
    with pytest.raises(ValueError, match="only their codes"):
        model.predict(pd.DataFrame({"f0": ["Oslo", "Bern"]}))


def test_small_whole_categories_are_their_own_codes(frame: pd.DataFrame, path: Path) -> None:
    model = sb.train(frame[["small"]], target(frame), rounds=5)
    values = np.array([[2], [10], [11], [30], [7], [1000], [np.nan]])
    theirs = exported(model, path).inplace_predict(values, validate_features=False)
    assert_close(model.predict(pd.DataFrame(values, columns=["small"])), theirs)


def test_an_offset_becomes_the_base_margin(frame: pd.DataFrame, path: Path) -> None:
    offset = np.linspace(-1, 1, ROWS)
    for objective in ("reg:squarederror", "count:poisson"):
        model = sb.train(frame, target(frame), objective=objective, offset=offset, rounds=5)
        theirs = exported(model, path).predict(matrix(frame, base_margin=offset))
        assert_close(model.predict(frame, offset=offset), theirs)


def test_an_import_stops_where_its_maker_did(X: np.ndarray, y: np.ndarray, path: Path) -> None:
    regressor = xgboost.XGBRegressor(early_stopping_rounds=5, learning_rate=0.9, n_jobs=1)
    regressor.fit(X[:300], y[:300], eval_set=[(X[300:], y[300:])], verbose=False)
    model = imported(regressor, path)
    assert model.rounds == regressor.best_iteration + 1
    assert_close(model.predict(X), regressor.predict(X))
    assert_agree(imported(regressor.get_booster(), path), regressor.get_booster(), X)


@pytest.mark.parametrize(
    ("values", "problem"),
    [(1.7e9 + np.arange(100), "cannot tell .* apart"), (1e300 * np.arange(100), "cannot hold")],
)
def test_thresholds_past_float32_prevent_an_export(
    values: np.ndarray, problem: str, path: Path
) -> None:
    model = sb.train(pd.DataFrame({"when": values}), np.arange(100) + 0.5, rounds=3)
    path.write_text("earlier")
    with pytest.raises(ValueError, match=f'{problem}.*"when"'):
        model.export_xgboost(path)
    assert path.read_text() == "earlier"


@pytest.mark.parametrize(
    ("name", "start", "mean", "problem"),
    [("t", 1.7e9, 0, 'coarse for "t"'), ("t", 0, 1e9, "standardise"), ("t<5", 0, 0, "no names")],
)
def test_an_inexact_export_warns(
    name: str, start: float, mean: float, problem: str, path: Path
) -> None:
    X = pd.DataFrame({name: start + np.arange(100.0)})
    model = sb.train(X, mean + 0.5 + (X.index > 50), objective="reg:squarederror", rounds=3)
    with pytest.warns(UserWarning, match=problem):
        model.export_xgboost(path)
    assert xgboost.Booster(model_file=path).num_boosted_rounds() == 3


@pytest.mark.parametrize(
    ("params", "targets", "problem"),
    [
        ({"booster": "gblinear"}, 1, "linear"),
        ({"objective": "survival:cox"}, 1, 'no objective "survival:cox"'),
        ({}, 2, "several targets"),
        ({"objective": "multi:softprob", "multi_strategy": "multi_output_tree"}, 1, "vectors"),
    ],
)
@pytest.mark.filterwarnings("ignore:.*deprecated")
def test_what_cannot_be_represented_is_named(
    params: dict[str, Any], targets: int, problem: str, X: np.ndarray, path: Path
) -> None:
    booster = boost(matrix(X, label=X[:, :targets] % 4), 2, **params)
    with pytest.raises(ValueError, match=f"cannot use this XGBoost model: .*{problem}"):
        imported(booster, path)


def test_an_import_has_no_made_up_parameters(X: np.ndarray, y: np.ndarray, path: Path) -> None:
    model = imported(boost(matrix(X, label=y), 2), path)
    assert model.parameters == {"objective": "reg:squarederror", "rounds": 2}


def test_a_tree_that_is_too_deep_is_named(path: Path) -> None:
    # Each split of a one-hot table sets one row apart.
    booster = boost(matrix(np.eye(160), label=np.arange(160) % 2), 1, max_depth=70, reg_lambda=0)
    with pytest.raises(ValueError, match=r"cannot use this XGBoost model: .*depth 70"):
        imported(booster, path)
