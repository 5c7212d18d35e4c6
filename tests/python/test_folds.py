import datetime
import pickle
from typing import Any

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GroupKFold, ShuffleSplit, StratifiedKFold, TimeSeriesSplit

import shardboost as sb

ROWS = np.arange(600)
GROUP = ROWS * 7 % 40
DAYS = pd.Series(pd.date_range("2024-01-01", periods=600, freq="D"))


def run(X: Any, y: Any, **options: Any) -> sb.CvResult:
    return sb.cv(X, y, **{"rounds": 3, "refit": False, **options})


@pytest.mark.parametrize(
    "group",
    [GROUP + 2**60, GROUP.astype(str), pd.Series(GROUP).astype("category"), DAYS[GROUP]],
    ids=["long ids", "text", "category", "dates"],
)
def test_groups_of_any_type_give_the_same_folds(X: np.ndarray, y: np.ndarray, group: Any) -> None:
    ids = run(X, y, group=group).fold_ids
    assert len(set(zip(GROUP, ids, strict=True))) == 40
    np.testing.assert_array_equal(ids, run(X, y, group=GROUP).fold_ids)


@pytest.mark.parametrize(
    ("time", "gap"),
    [
        (ROWS, 10),
        (DAYS, datetime.timedelta(days=10)),
        (DAYS.dt.tz_localize("Asia/Tokyo"), pd.Timedelta("10D")),
        (list(DAYS.dt.date), np.timedelta64(10, "D")),
    ],
    ids=["numbers", "dates", "zoned", "objects"],
)
def test_time_folds_are_scikit_learns(X: np.ndarray, y: np.ndarray, time: Any, gap: Any) -> None:
    ours = run(X, y, folds=3, time=time, gap=gap)
    np.testing.assert_array_equal(ours.oof, run(X, y, folds=TimeSeriesSplit(3, gap=10)).oof)
    assert np.isnan(ours.oof[:150]).all()
    assert ours.fold_ids.tolist() == np.repeat([-1, 0, 1, 2], 150).tolist()


def test_all_ways_to_name_the_same_folds_agree(X: np.ndarray, y: np.ndarray) -> None:
    expected = run(X, y, folds=3, fold_method="modulo")
    masks = [(fold != ROWS % 3, fold == ROWS % 3) for fold in range(3)]
    for options in (
        {"fold_column": np.array(["a", "b", "c"])[ROWS % 3]},
        {"folds": masks},
        {"folds": ((list(ROWS[train]), ROWS[test]) for train, test in masks)},
    ):
        result = run(X, y, **options)
        np.testing.assert_array_equal(result.fold_ids, ROWS % 3)
        np.testing.assert_array_equal(result.oof, expected.oof)


@pytest.mark.parametrize("binned", [False, True])
def test_splitters_get_the_labels_and_groups(
    X: np.ndarray, thirds: np.ndarray, binned: bool
) -> None:
    data = (sb.Dataset(X, thirds), None) if binned else (X, thirds)
    for splitter, group in ((StratifiedKFold(3), None), (GroupKFold(4), GROUP)):
        ids = run(*data, folds=splitter, group=group).fold_ids
        for fold, (_, test) in enumerate(splitter.split(X, thirds, group)):
            np.testing.assert_array_equal(np.flatnonzero(ids == fold), test)


def test_a_row_tested_often_gets_the_mean(X: np.ndarray, y: np.ndarray) -> None:
    splits = list(ShuffleSplit(4, test_size=0.3, random_state=0).split(X))
    result = run(X, y, folds=splits)
    each = np.ma.masked_all((4, 600))
    for fold, (_, test) in enumerate(splits):
        each[fold, test] = result.fold_models[fold].predict(X[test])
    np.testing.assert_allclose(result.oof, each.mean(axis=0).filled(np.nan))


def test_repeats_have_their_own_folds_and_curves(X: np.ndarray, y: np.ndarray) -> None:
    result = run(X, y, folds=3, repeats=2)
    assert (result.fold_ids.shape, result.fold_curves.shape) == ((2, 600), (6, 3))
    assert result.folds == "3 shuffled folds, repeated 2 times"
    np.testing.assert_array_equal(result.fold_curves[:, -1], result.fold_scores)
    mean = np.mean([model.predict(X) for model in result.fold_models], axis=0)
    np.testing.assert_allclose(result.fold_models.predict(X), mean)


@pytest.mark.parametrize("options", [{}, {"group": GROUP}, {"group": GROUP // 2}, {"time": -ROWS}])
def test_queries_are_never_cut(X: np.ndarray, thirds: np.ndarray, options: dict[str, Any]) -> None:
    options = {name: np.sort(values) for name, values in options.items()}
    query = np.sort(GROUP)
    ids = run(X, thirds, objective="rank:ndcg", query=query, folds=6, **options).fold_ids
    assert len(set(zip(query, ids, strict=True))) == 40


def test_folds_that_cut_a_query_are_refused(X: np.ndarray, thirds: np.ndarray) -> None:
    with pytest.raises(ValueError, match="row 1: fold 0 parts this row from the rest of its query"):
        run(X, thirds, objective="rank:ndcg", query=ROWS // 10, fold_column=ROWS % 2)


@pytest.mark.parametrize("options", [{}, {"strict_bins": True}, {"group": np.arange(6000) // 3}])
def test_pure_noise_scores_as_chance(options: dict[str, Any]) -> None:
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.normal(size=(6000, 3)))
    frame["id"] = pd.Categorical(random.integers(0, 2000, size=6000))
    labels = random.random(6000) < 0.5
    result = sb.cv(frame, labels, rounds=30, metric="auc", **options)
    assert result.score == pytest.approx(roc_auc_score(labels, result.oof), abs=1e-3)
    assert result.score == pytest.approx(0.5, abs=0.03)
    assert roc_auc_score(labels, result.model.predict(frame)) > 0.65


@pytest.mark.parametrize("classes", [False, True])
def test_held_out_labels_do_not_reach_their_folds_model(
    X: np.ndarray, y: np.ndarray, thirds: np.ndarray, classes: bool
) -> None:
    frame = pd.DataFrame(X).assign(shop=GROUP.astype(str))
    labels = thirds if classes else y
    changed = np.where(ROWS % 3 == 0, (labels + 1) % 3 if classes else 1e6 * labels, labels)
    before, after = (
        run(frame, each, fold_column=ROWS % 3, subsample=0.8).fold_models
        for each in (labels, changed)
    )
    assert pickle.dumps(before[0]) == pickle.dumps(after[0])
    assert pickle.dumps(before[1]) != pickle.dumps(after[1])


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"folds": 2.5}, TypeError, "whole number"),
        ({"folds": "5"}, TypeError, "whole number"),
        ({"folds": ROWS % 3}, TypeError, "use fold_column"),
        ({"folds": iter(())}, ValueError, "only once"),
        ({"folds": [([0.5], [1])]}, TypeError, "row numbers"),
        ({"folds": [([0, 1], [1])]}, ValueError, "both for training and for testing"),
        ({"folds": 3, "fold_column": ROWS % 3}, ValueError, "no number of folds"),
        ({"fold_method": "stratified"}, ValueError, "need classes"),
        ({"group": GROUP[1:]}, ValueError, "group has 599 values"),
        ({"group": [None, *"ab" * 299, "c"]}, ValueError, "row 0: .* is missing"),
        ({"group": GROUP, "time": ROWS}, ValueError, "both a group and a time"),
        ({"time": DAYS, "gap": 7}, TypeError, "must be a timedelta"),
        ({"time": ROWS, "gap": datetime.timedelta(1)}, TypeError, "must be a number"),
        ({"time": DAYS.where(ROWS != 4)}, ValueError, "row 4: .* is missing"),
        ({"time": DAYS.dt.strftime("%Y%m%d")}, TypeError, "like 2024-01-31"),
        ({"time": np.ma.masked_array(DAYS, ROWS == 4)}, ValueError, "row 4: .* is missing"),
        ({"time": ["soon"] * 600}, TypeError, "numbers or dates"),
    ],
)
def test_bad_folds_are_refused(
    X: np.ndarray, y: np.ndarray, options: dict[str, Any], error: type[Exception], message: str
) -> None:
    with pytest.raises(error, match=message):
        run(X, y, **options)
