import os
import shutil
import subprocess
from collections.abc import Callable
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="session")
def build() -> Path:
    return Path(os.environ.get("SHARDBOOST_BUILD", ROOT / "build/release"))


@pytest.fixture(scope="session")
def job(build: Path) -> Path:
    return build / "tests/shardboost_test_job"


@pytest.fixture(scope="session")
def command(build: Path) -> Path:
    return (build / "cli/shardboost").absolute()


@pytest.fixture(scope="session")
def as_separate_hosts() -> list[str]:
    """Gives each rank a host of its own in NCCL's eyes, so that one GPU can play them all."""
    return ["sh", "-c", 'NCCL_HOSTID="host$OMPI_COMM_WORLD_RANK$PMI_RANK" exec "$@"', "sh"]


@pytest.fixture(scope="session")
def run() -> Callable[..., subprocess.CompletedProcess[str]]:
    """Runs a command with more environment variables. One that hangs fails the test."""

    def run_command(*command: object, **variables: object) -> subprocess.CompletedProcess[str]:
        environment = os.environ | {name: str(value) for name, value in variables.items()}
        words = ["timeout", "--kill-after=10", "240", *map(str, command)]
        result = subprocess.run(words, env=environment, capture_output=True, text=True, check=False)
        assert result.returncode != 124, f"it hung:\n{result.stdout}{result.stderr}"
        return result

    return run_command


@pytest.fixture(scope="session")
def mpich_module(build: Path, tmp_path_factory: pytest.TempPathFactory) -> Path:
    """The module as the user of a wheel would build it."""
    if shutil.which("mpicxx.mpich") is None:
        pytest.skip("MPICH is not installed")
    prefix = tmp_path_factory.mktemp("mpich")
    install = ["cmake", "--install", build, "--component", "command", "--prefix", prefix]
    subprocess.run(install, check=True, stdout=subprocess.DEVNULL)
    environment = os.environ | {"MPICXX": "mpicxx.mpich"}
    subprocess.run([prefix / "bin/shardboost-build-mpi"], env=environment, check=True)
    return prefix / "lib/shardboost/libshardboost_mpi.so"
