"""Tests that take gigabytes, and so run only with SHARDBOOST_LARGE_TESTS=1."""

import os

import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view

import shardboost as sb

pytestmark = pytest.mark.skipif(
    not os.environ.get("SHARDBOOST_LARGE_TESTS"), reason="needs 8 GB; set SHARDBOOST_LARGE_TESTS"
)


@pytest.mark.filterwarnings("ignore:.*a copy of the target")
def test_a_shard_of_over_2_to_the_31_cells() -> None:
    """The target follows the last column, which lies wholly past cell 2^31."""
    rows, columns = 2**24, 130
    bits = np.random.default_rng(0).integers(2, size=rows + columns - 1, dtype=np.uint8)
    X = sliding_window_view(bits.astype(np.float32), columns)
    y = 0.5 + X[:, -1]
    model = sb.train(
        X, y, objective="reg:squarederror", rounds=1, max_depth=2, learning_rate=1, devices="cpu"
    )
    np.testing.assert_allclose(model.predict(X[-1000:]), y[-1000:], atol=1e-4)
