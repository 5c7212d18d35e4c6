"""Real MPI jobs on one machine."""

import os
import re
import signal
from collections.abc import Callable
from pathlib import Path
from subprocess import PIPE, CompletedProcess, Popen

import pytest

pytestmark = pytest.mark.usefixtures("mpi_settings")

Run = Callable[..., CompletedProcess[str]]


def collective_tests(build: Path, prefix: str = "Cpu") -> list[object]:
    return [
        build / "tests/shardboost_tests",
        "--gtest_brief=1",
        "--gtest_color=no",
        f"--gtest_filter={prefix}/CommunicatorCalls.*-*/cuda1_cuda1:*_cuda6",
    ]


def assert_passed(result: CompletedProcess[str], ranks: int) -> None:
    assert result.returncode == 0, result.stdout + result.stderr
    assert len(re.findall(r"PASSED  \] [1-9]", result.stdout)) == ranks


def lines(result: CompletedProcess[str]) -> list[str]:
    return sorted(result.stdout.splitlines())


@pytest.mark.parametrize("ranks", [2, 3, 5])
def test_collectives(run: Run, build: Path, ranks: int) -> None:
    assert_passed(run("mpirun", "-n", ranks, *collective_tests(build)), ranks)


def test_collectives_under_mpich(run: Run, build: Path, mpich_module: Path) -> None:
    result = run("mpirun.mpich", "-n", 2, *collective_tests(build), SHARDBOOST_MPI=mpich_module)
    assert_passed(result, 2)


@pytest.mark.gpu
@pytest.mark.parametrize("ranks", [2, 4])
def test_collectives_over_nccl(
    run: Run, build: Path, as_separate_hosts: list[str], ranks: int
) -> None:
    command = ["mpirun", "-n", ranks, *as_separate_hosts, *collective_tests(build, "Gpu")]
    result = run(*command, NCCL_SOCKET_IFNAME="lo", NCCL_DEBUG="VERSION")
    assert_passed(result, ranks)
    assert "NCCL version" in result.stdout


@pytest.mark.gpu
def test_processes_that_share_a_gpu_do_without_nccl(run: Run, build: Path) -> None:
    result = run("mpirun", "-n", 2, *collective_tests(build, "Gpu"), NCCL_DEBUG="VERSION")
    assert_passed(result, 2)
    assert "NCCL version" not in result.stdout


@pytest.mark.gpu
def test_an_exception_reaches_ranks_that_use_nccl(
    run: Run, job: Path, as_separate_hosts: list[str]
) -> None:
    command = ["mpirun", "-n", 2, *as_separate_hosts, job, "throw"]
    result = run(*command, NCCL_SOCKET_IFNAME="lo", JOB_DEVICES="cuda:0")
    assert re.search(r"input error: rank 1 on \S+: bad label", result.stdout)


@pytest.mark.gpu
def test_a_rank_that_freezes_among_nccl_transfers_ends_the_job(
    job: Path, as_separate_hosts: list[str]
) -> None:
    command = ["timeout", "60", "mpirun", "-n", "2", *as_separate_hosts, str(job), "for-ever"]
    settings = {"NCCL_SOCKET_IFNAME": "lo", "JOB_DEVICES": "cuda:0", "SHARDBOOST_TIMEOUT": "5"}
    with Popen(command, env=os.environ | settings, stdout=PIPE, stderr=PIPE, text=True) as launcher:
        assert launcher.stdout is not None
        process = next(line for line in launcher.stdout if line.startswith("running ")).split()[1]
        os.kill(int(process), signal.SIGSTOP)
        _, errors = launcher.communicate()
    assert launcher.returncode not in (0, 124)
    assert re.search("waited 5 s|NCCL failed", errors)


def test_messages_over_two_gibibytes(run: Run, job: Path) -> None:
    assert lines(run("mpirun", "-n", 2, job, "huge")) == 2 * ["broadcast"] + 2 * ["reduced"]


@pytest.mark.parametrize(
    ("scenario", "status", "message"),
    [
        ("throw", 2, r"input error: rank 2 on \S+: bad label"),
        ("throw-outside", 1, r"error: rank 2 on \S+: no such file"),
        ("differ", 1, r"error: rank 2 on \S+: shard 0 reached all_reduce .* reached barrier"),
        ("leave", 1, r"error: rank 0 .* but rank 2 on \S+ reached the end of its program"),
    ],
)
def test_every_rank_learns_the_cause(
    run: Run, job: Path, scenario: str, status: int, message: str
) -> None:
    result = run("mpirun", "-n", 3, job, scenario)
    assert result.returncode == status
    assert len(re.findall(f"^{message}", result.stdout, re.M)) == 2


def test_fused_buffers_of_different_lengths_are_refused(run: Run, job: Path) -> None:
    result = run("mpirun", "-n", 3, job, "differ-fused")
    assert result.returncode == 1
    message = r"^error: rank 0 on \S+ and rank 2 .* buffers that differ in length"
    assert len(re.findall(message, result.stdout, re.M)) == 3


@pytest.mark.parametrize("scenario", ["die", "exit"])
def test_a_rank_that_vanishes_ends_the_job(run: Run, job: Path, scenario: str) -> None:
    result = run("mpirun", "-n", 3, job, scenario)
    assert result.returncode != 0
    assert "rank 2" in result.stdout + result.stderr


def test_a_rank_that_stalls_is_named(run: Run, job: Path) -> None:
    result = run("mpirun", "-n", 3, job, "stall", SHARDBOOST_TIMEOUT=5)
    assert result.returncode != 0
    assert re.search(r"waited 5 s at all_reduce .* for rank 2 on \S+, which has", result.stderr)


def test_a_borrowed_mpi_keeps_its_order_and_keeps_running(run: Run, job: Path) -> None:
    result = run("mpirun", "-n", 2, job, "borrow")
    assert lines(result) == ["0 is 1 of 2", "1 is 0 of 2", "still running", "still running"]
    assert result.returncode == 0


def test_a_missing_module_is_an_error(run: Run, job: Path, tmp_path: Path) -> None:
    result = run("mpirun", "-n", 2, job, "well", SHARDBOOST_MPI=tmp_path / "absent.so")
    assert result.returncode == 2
    assert "run shardboost-build-mpi" in result.stdout


def test_another_mpis_launcher_is_an_error(run: Run, job: Path, mpich_module: Path) -> None:
    for result in (
        run("mpirun.openmpi", "-n", 2, job, "well", SHARDBOOST_MPI=mpich_module),
        run("mpirun.mpich", "-n", 2, job, "well"),
    ):
        assert result.returncode != 0
        assert "2 processes were started, but shardboost's MPI" in result.stdout


def test_a_slurm_batch_script_is_one_process_that_needs_no_mpi(run: Run, job: Path) -> None:
    batch = {"SLURM_JOB_ID": 7, "SLURM_NTASKS": 8, "SLURM_NPROCS": 8, "SLURM_PROCID": 0}
    assert run(job, "well", SHARDBOOST_MPI="absent.so", **batch).returncode == 0
    assert run(job, "well", SHARDBOOST_MPI="absent.so", SLURM_STEP_NUM_TASKS=8).returncode == 2


def test_the_command_prints_the_map_once(run: Run, build: Path) -> None:
    result = run("mpirun", "-n", 3, build / "cli/shardboost", "devices", "--devices", "cpu")
    heading, *rows, mpi, nccl = filter(None, result.stdout.splitlines())
    assert heading.split() == ["rank", "node", "local", "cores", "devices", "host"]
    assert [row.split()[:3] for row in rows] == [[rank, "0", rank] for rank in "012"]
    assert mpi.startswith("MPI")
    assert nccl.startswith("NCCL")
