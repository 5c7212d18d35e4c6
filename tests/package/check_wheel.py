"""Uses the wheel in dist/ as a user would: in a new environment, away from the checkout.

`make test-wheel` runs this. Its name keeps it out of `make test`, which builds no wheel.
"""

import json
import os
import re
import subprocess
import venv
from collections.abc import Callable
from pathlib import Path

import pyarrow.csv
import pyarrow.parquet
import pytest

ROOT = Path(__file__).parents[2]

CROSS_VALIDATE = """
import pyarrow.parquet
import shardboost as sb

table = pyarrow.parquet.read_table("diamonds.parquet")
sb.cv(table.drop_columns("price"), table["price"], rounds=20).model.save("from_python.json")
"""

Run = Callable[..., str]


@pytest.fixture(scope="module")
def wheel() -> Path:
    (path,) = (ROOT / "dist").glob("shardboost-*.whl")
    return path


@pytest.fixture(scope="module")
def home(tmp_path_factory: pytest.TempPathFactory) -> Path:
    folder = tmp_path_factory.mktemp("user")
    table = pyarrow.csv.read_csv(ROOT / "data/diamonds.csv.gz").slice(0, 5000)
    pyarrow.parquet.write_table(table, folder / "diamonds.parquet")
    return folder


@pytest.fixture(scope="module")
def run(home: Path, wheel: Path) -> Run:
    """Runs a command in an environment that has the wheel."""
    venv.create(home / "env", symlinks=True, with_pip=True)

    def run_command(*command: str | Path) -> str:
        environment = os.environ | {"PATH": f"{home}/env/bin:{os.environ['PATH']}"}
        for name in ("PYTHONPATH", "LD_LIBRARY_PATH"):
            environment.pop(name, None)
        return subprocess.check_output(command, cwd=home, env=environment, text=True, timeout=600)

    run_command("pip", "install", "--no-compile", wheel)
    return run_command


def test_it_is_under_60_mb(wheel: Path) -> None:
    assert wheel.stat().st_size < 60e6


def test_it_pulls_in_only_numpy(run: Run) -> None:
    assert "\nRequires: numpy\n" in run("pip", "show", "shardboost")


def test_it_links_nothing_of_cuda_nccl_mpi_or_the_checkout(run: Run, home: Path) -> None:
    (module,) = home.glob("env/lib/*/site-packages/shardboost/*.so")
    private = home.glob("env/lib/shardboost/*.so*")
    for binary in (home / "env/bin/shardboost", module, *private):
        libraries = run("ldd", binary)
        assert not re.search(r"libcuda|libnccl|libmpi|not found", libraries), libraries
        assert str(ROOT) not in libraries


def test_the_command_and_the_package_cross_validate_parquet(run: Run, home: Path) -> None:
    run("shardboost", "cv", "diamonds.parquet", "--target=price", "--rounds=20", "--out=results")
    run("pip", "install", "--no-compile", "pyarrow")
    run("python", "-c", CROSS_VALIDATE)
    from_command = json.loads((home / "results/model.json").read_bytes())
    from_python = json.loads((home / "from_python.json").read_bytes())
    assert from_command["trees"]
    assert from_command["trees"] == from_python["trees"]


@pytest.mark.usefixtures("mpi_settings")
def test_one_command_adds_mpi(run: Run, home: Path) -> None:
    module = home / "env/lib/shardboost/libshardboost_mpi.so"
    assert not module.exists()
    try:
        run("shardboost-build-mpi")
        device_map = run("mpirun", "-n", "2", "shardboost", "devices")
        assert re.findall(r"^\d+", device_map, re.M) == ["0", "1"]
    finally:
        module.unlink(missing_ok=True)
