"""How a fit behaves among threads, signals and forks."""

import copy
import multiprocessing
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import shardboost as sb

# The fit would run for hours. The signal comes from a Python thread that wakes once the engine has
# logged, so it is sent only if the GIL is released.
INTERRUPTED_FIT = """
import logging, signal, threading
import numpy as np
import shardboost as sb

signal.signal(signal.SIGINT, signal.default_int_handler)
interrupter = threading.Timer(0.2, signal.raise_signal, [signal.SIGINT])
log = logging.getLogger("shardboost")
log.setLevel(logging.INFO)
log.addFilter(lambda record: interrupter.ident or interrupter.start())

X, y = np.random.default_rng(0).random((2, 100_000, 1))
try:
    sb.{call}(X, y, rounds=1_000_000, devices="{devices}")
except KeyboardInterrupt:
    print("interrupted;", sb.train(X, y, rounds=2).rounds, "rounds after")
"""

# Python dawdles while it exits, so that the thread is sure to ask for the GIL then.
EXIT_DURING_WORK = """
import sys, threading, time
import numpy as np
import shardboost as sb

X, y = np.random.default_rng(0).random((2, 100_000, 1))
model = sb.train(X, y, rounds=2)

def work():
    while True:
        {call}

class Dawdler:
    def __del__(self, sleep=time.sleep):
        sleep(0.3)

sys.modules["dawdler"] = Dawdler()
threading.Thread(target=work, daemon=True).start()
time.sleep(0.2)
"""


@pytest.mark.parametrize("call", ["sb.train(X, y, rounds=1_000_000)", "model.predict(X)"])
def test_python_exits_cleanly_while_a_daemon_thread_works(call: str) -> None:
    command = [sys.executable, "-c", EXIT_DURING_WORK.format(call=call)]
    done = subprocess.run(command, capture_output=True, text=True, timeout=120)
    assert (done.returncode, done.stderr) == (0, "")


@pytest.mark.parametrize(("call", "devices"), [("train", "cpu"), ("cv", "cpu,cpu")])
def test_ctrl_c_ends_a_fit_and_leaves_the_process_usable(call: str, devices: str) -> None:
    script = INTERRUPTED_FIT.format(call=call, devices=devices)
    output = subprocess.check_output([sys.executable, "-c", script], text=True, timeout=120)
    assert output == "interrupted; 2 rounds after\n"


def fit_and_predict(X: np.ndarray, y: np.ndarray, seed: int) -> np.ndarray:
    return sb.train(X, y, rounds=20, subsample=0.5, seed=seed, devices="cpu").predict(X)


def test_fits_from_several_threads_give_the_serial_results(X: np.ndarray, y: np.ndarray) -> None:
    with ThreadPoolExecutor(4) as pool:
        together = list(pool.map(lambda seed: fit_and_predict(X, y, seed), range(8)))
    np.testing.assert_array_equal(together, [fit_and_predict(X, y, seed) for seed in range(8)])


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_child_forked_after_a_fit_can_fit(X: np.ndarray, y: np.ndarray) -> None:
    expected = fit_and_predict(X, y, 0)
    child = multiprocessing.get_context("fork").Process(
        target=lambda: np.testing.assert_array_equal(fit_and_predict(X, y, 0), expected),
        daemon=True,
    )
    child.start()
    child.join(timeout=120)
    assert child.exitcode == 0


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@pytest.mark.parametrize("method", ["predict", "shap"])
def test_a_child_forked_during_the_first_call_can_make_it(
    X: np.ndarray, y: np.ndarray, method: str
) -> None:
    trained = sb.train(X, y, rounds=300, max_depth=8, learning_rate=0.01)
    table = X if method == "predict" else X[:4]
    getattr(trained, method)(table)
    with ThreadPoolExecutor(1) as pool:
        for _ in range(10):
            call = getattr(copy.copy(trained), method)  # A copy has compiled nothing.
            first = pool.submit(call, table)
            time.sleep(0.001)
            child = multiprocessing.get_context("fork").Process(
                target=call, args=(table,), daemon=True
            )
            child.start()
            child.join(timeout=60)
            first.result()
            assert child.exitcode == 0


def test_a_fit_lets_go_of_its_arrays(X: np.ndarray, y: np.ndarray) -> None:
    before = sys.getrefcount(X), sys.getrefcount(y)
    model = sb.train(X, y, weight=y * y, valid=(X, y), rounds=2)
    model.predict(X)
    assert (sys.getrefcount(X), sys.getrefcount(y)) == before
