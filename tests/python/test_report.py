import json
import pickle
import re
from html.parser import HTMLParser
from pathlib import Path
from typing import Any

import matplotlib.figure
import numpy as np
import pandas as pd
import pytest
from sklearn import metrics

import shardboost as sb

MARKUP = "</style><img src=x onerror='alert(1)'>\"&amp;$\\frac$"


class Page(HTMLParser):
    def __init__(self, html: str) -> None:
        super().__init__()
        self.tags: set[str] = set()
        self.attributes: list[tuple[str, str | None]] = []
        self.texts: list[str] = []
        self.feed(html)

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self.tags.add(tag)
        self.attributes += attrs

    def handle_data(self, data: str) -> None:
        self.texts.append(data)


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.chdir(tmp_path)


def saved(result: sb.CvResult, name: str) -> str:
    result.save_report(name)
    return Path(name).read_text("utf-8")


def figures(result: sb.CvResult) -> dict[str, Any]:
    return json.loads(saved(result, "report.json"))


def test_figures_of_two_classes(X: np.ndarray, y: np.ndarray) -> None:
    labels, weight = y > 0, X[:, 3]
    result = sb.cv(X, labels, weight=weight, rounds=3, max_depth=2)
    found = figures(result)["diagnostics"]
    assert found["rows"] == np.count_nonzero(weight)
    for name, score in (
        ("auc", metrics.roc_auc_score),
        ("average_precision", metrics.average_precision_score),
    ):
        assert found[name] == pytest.approx(score(labels, result.oof, sample_weight=weight))


def test_figures_of_many_classes(X: np.ndarray, thirds: np.ndarray) -> None:
    result = sb.cv(X, thirds, rounds=3)
    found, likeliest = figures(result)["diagnostics"], result.oof.argmax(axis=1)
    confusion = metrics.confusion_matrix(thirds, likeliest, normalize="true")
    np.testing.assert_allclose(found["confusion"]["shares"], confusion)
    precision = metrics.precision_score(thirds, likeliest, average=None)
    np.testing.assert_allclose([each["precision"] for each in found["classes"]], precision)


def test_figures_of_a_quantity_leave_out_untested_rows(X: np.ndarray, y: np.ndarray) -> None:
    result = sb.cv(X, y, time=np.arange(600), rounds=9, metric=["mae", "rmse"])
    report = figures(result)
    assert report["diagnostics"]["r_squared"] == pytest.approx(
        metrics.r2_score(y[100:], result.oof[100:])
    )
    assert report["metrics"]["mae"]["fold_curves"] == result.metrics["mae"].fold_curves.tolist()
    shares = [column["importance"] for column in report["columns"]]
    assert (np.argmax(shares), sum(shares)) == (1, pytest.approx(1))


def test_a_large_table_is_sampled_without_losing_a_rare_class() -> None:
    random = np.random.default_rng(0)
    X = random.normal(size=(600_000, 1))
    labels = X[:, 0] + random.normal(size=len(X)) > 4.5
    result = sb.cv(X, labels, folds=2, rounds=3, refit=False)
    found = figures(result)["diagnostics"]
    assert found["rows"] < 250_000
    assert found["auc"] == pytest.approx(metrics.roc_auc_score(labels, result.oof), abs=0.002)
    assert len(saved(result, "report.html")) < 60_000


def test_users_text_stays_text_and_nothing_is_loaded(X: np.ndarray, thirds: np.ndarray) -> None:
    metric = sb.Metric(lambda y, prediction: 1.0, higher_is_better=True, name=MARKUP)
    frame = pd.DataFrame(X, columns=[MARKUP, "b", "c", "d"])
    result = sb.tune(frame, np.array([MARKUP, "é", "z"])[thirds], trials=2, rounds=2, metric=metric)
    for html in (saved(result, "report.html"), result._repr_html_()):
        page = Page(html)
        assert MARKUP in page.texts
        assert not page.tags & {"img", "script", "link", "a", "iframe"}
        assert not {name for name, _ in page.attributes} & {"src", "href", "onerror"}
        assert not re.search(r"url\(|@import|https?:", html)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    ("labels", "options"),
    [
        (np.full(600, 2.5), {"objective": "reg:squarederror"}),
        (np.linspace(1e150, 1e151, 600), {}),
        (1e15 + np.arange(600) / 8, {}),
        (np.arange(600) < 2, {"metric": "auc"}),
        (np.arange(600) % 150, {"objective": "multi:softprob", "folds": 2}),
        (np.arange(600) / 7, {"objective": "reg:quantileerror", "quantile_alpha": [0.1, 0.5, 0.9]}),
        (np.arange(600) % 4, {"objective": "rank:ndcg", "query": np.arange(600) // 30}),
        (np.arange(600) / 7, {"folds": [([0, 1], [2])], "rounds": 1}),
        (np.arange(600) / 7, {"folds": 120}),
    ],
)
def test_odd_results_draw_only_numbers(
    X: np.ndarray, labels: np.ndarray, options: dict[str, Any]
) -> None:
    result = sb.cv(X, labels, **{"rounds": 2, **options})
    page = Page(saved(result, "report.html"))
    drawn = " ".join([*page.texts, *(value or "" for _, value in page.attributes)])
    assert not re.search(r"(?<![a-z])(nan|inf)(?![a-z])", drawn)
    assert figures(result)["rows"] == 600


def test_a_result_prints_and_pickles_with_its_report(X: np.ndarray, y: np.ndarray) -> None:
    result = sb.cv(X, y, rounds=2)
    copy = pickle.loads(pickle.dumps(result))
    assert f"rmse        {result.score:.6g}" in str(copy)
    assert saved(copy, "copy.html") == saved(result, "report.html")


def test_plots(X: np.ndarray, y: np.ndarray) -> None:
    frame = pd.DataFrame(X, columns=["a", MARKUP, "c", "d"])
    figure = matplotlib.figure.Figure()
    folds, sets, bars = figure.subplots(3)
    result = sb.cv(frame, y, rounds=4)
    model = sb.train(frame, y, rounds=4, valid=[(frame, y), (frame, -y)])
    np.testing.assert_array_equal(
        sb.plot_curves(result, ax=folds).lines[5].get_ydata(), result.curve
    )
    np.testing.assert_array_equal(sb.plot_curves(model, ax=sets).lines[1].get_ydata(), model.curve)
    names = [
        label.get_text() for label in sb.plot_importance(model, top=2, ax=bars).get_yticklabels()
    ]
    assert names == [MARKUP, "a"]
    figure.savefig("plots.png")
