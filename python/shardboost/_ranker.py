"""The estimator that ranks."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.metrics import ndcg_score

from shardboost._gpu_arrays import to_host
from shardboost._sklearn import Estimator, EvalSets, PerSet
from shardboost._tables import column_names


class Ranker(Estimator):
    """Boosted trees that order the rows of each query."""

    def fit(
        self,
        X: Any,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        *,
        qid: ArrayLike | None = None,
        group: ArrayLike | None = None,
        eval_set: EvalSets = None,
        eval_qid: PerSet = None,
        eval_group: PerSet = None,
        sample_weight_eval_set: PerSet = None,
        verbose: object = None,
    ) -> "Ranker":
        """Trains `model_`, stopping early as `Regressor.fit` does.

        Give either `qid`, each row's query, or `group`, the number of rows in each query; or a
        frame with a column `qid`, which a grid search then divides and scores by.
        """
        queries = _queries(X, qid, group)
        if eval_group is not None:
            eval_qid = [_queries_of(sizes) for sizes in eval_group]
        elif eval_qid is None:
            eval_qid = [_queries(rows, None, None) for rows, _ in eval_set or ()]
        return self._fit(
            self._features(X, reset=True),
            self._target(y),
            "rank:ndcg",
            {"weight": sample_weight, "query": queries},
            eval_set,
            {"weight": sample_weight_eval_set, "query": eval_qid},
        )

    def predict(self, X: Any) -> NDArray[np.float64]:
        """Scores: within a query, the highest comes first."""
        return self._predict(X, None)

    def score(self, X: Any, y: ArrayLike, qid: ArrayLike | None = None) -> float:
        """The mean NDCG of the queries, which are `qid` or the column of that name."""
        ids, labels = np.asarray(to_host(_queries(X, qid, None))), np.asarray(to_host(y), float)
        gains = labels if self.ndcg_exp_gain is False else 2**labels - 1
        order = np.argsort(ids, kind="stable")
        starts = np.flatnonzero(ids[order][1:] != ids[order][:-1]) + 1
        scores = to_host(self.predict(X))[order]
        pairs = zip(np.split(gains[order], starts), np.split(scores, starts), strict=True)
        # As in training, a query that has no wrong order counts as perfect.
        return float(
            np.mean([ndcg_score([gain], [found]) if np.ptp(gain) else 1 for gain, found in pairs])
        )

    def _features(self, X: Any, *, reset: bool = False) -> Any:
        if "qid" in column_names(X):
            kept = [name for name in column_names(X) if name != "qid"]
            X = X.select(kept) if hasattr(type(X), "select") else X[kept]
        return super()._features(X, reset=reset)


def _queries(X: Any, qid: ArrayLike | None, group: ArrayLike | None) -> Any:
    if qid is None and group is None and "qid" in column_names(X):
        return X["qid"]
    if (qid is None) == (group is None):
        raise ValueError("give one of qid and group, or a frame with a column qid")
    return _queries_of(group) if qid is None else qid


def _queries_of(sizes: Any) -> NDArray[np.int64]:
    return np.repeat(np.arange(len(sizes), dtype=np.int64), to_host(sizes))
