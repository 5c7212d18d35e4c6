"""Jobs across two hosts, which are network namespaces joined by a virtual cable."""

import json
import os
import re
import shutil
import signal
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import numpy as np
import pytest

pytestmark = pytest.mark.usefixtures("mpi_settings")

ADDRESSES = ["192.0.2.1", "192.0.2.2"]


def ip(*arguments: str) -> str:
    return subprocess.run(["ip", *arguments], check=True, stdout=subprocess.PIPE, text=True).stdout


class Hosts:
    """n.a and n.b, which reach each other and nothing else."""

    def __init__(self, folder: Path) -> None:
        self.spaces = [f"shardboost-{os.getpid()}-{side}" for side in "ab"]
        self.shells = [folder / side for side in "ab"]
        for space, shell in zip(self.spaces, self.shells, strict=True):
            # Stands in for ssh: takes a host's address and a command line.
            shell.write_text(
                f"#!/bin/sh\nshift\nexec ip netns exec {space} unshare --uts --mount --ipc sh -c "
                f'"hostname n.{shell.name}; mount -t tmpfs none /dev/shm; TMPDIR=/dev/shm; '
                'export TMPDIR; $*"\n'
            )
            shell.chmod(0o755)

    def connect(self) -> None:
        near, far = self.spaces
        ip("-n", near, "link", "add", "cable", "type", "veth", "peer", "cable", "netns", far)
        for space, address in zip(self.spaces, ADDRESSES, strict=True):
            ip("-n", space, "address", "add", f"{address}/24", "dev", "cable")
            ip("-n", space, "link", "set", "lo", "up")
            ip("-n", space, "link", "set", "cable", "up")

    def cut(self) -> None:
        ip("-n", self.spaces[1], "link", "set", "cable", "down")

    def mend(self) -> None:
        ip("-n", self.spaces[1], "link", "set", "cable", "up")

    def processes(self) -> set[int]:
        return {int(pid) for space in self.spaces for pid in ip("netns", "pids", space).split()}

    @contextmanager
    def launch(self, ranks: int, *command: object) -> Iterator[subprocess.Popen[str]]:
        """Deals the ranks round-robin, and kills whatever is left on the hosts afterwards."""
        options = ["--host", ",".join(f"{address}:2" for address in ADDRESSES), "--map-by", "node"]
        options += ["--bind-to", "none", "--mca", "plm_rsh_agent", self.shells[1]]
        options += ["--mca", "mpi_yield_when_idle", "1", "-x", "SHARDBOOST_TIMEOUT=5"]
        words = [self.shells[0], "-", "timeout", 120, "mpirun.openmpi", "-n", ranks, *options]
        with subprocess.Popen(
            list(map(str, [*words, *command])),
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        ) as launcher:
            try:
                yield launcher
            finally:
                for process in self.processes():
                    with suppress(ProcessLookupError):
                        os.kill(process, signal.SIGKILL)


@pytest.fixture
def hosts(tmp_path: Path) -> Iterator[Hosts]:
    if os.geteuid() != 0 or not all(map(shutil.which, ["ip", "mpirun.openmpi"])):
        pytest.skip("needs root, iproute2 and Open MPI")
    pair = Hosts(tmp_path)
    if subprocess.run(["ip", "netns", "add", pair.spaces[0]], check=False).returncode != 0:
        pytest.skip("network namespaces are not allowed here")
    ip("netns", "add", pair.spaces[1])
    try:
        pair.connect()
        yield pair
    finally:
        for space in pair.spaces:
            ip("netns", "delete", space)


def test_hosts_whose_names_start_alike_are_two_nodes(hosts: Hosts, build: Path) -> None:
    with hosts.launch(3, build / "cli/shardboost", "devices", "--devices", "cpu") as launcher:
        output, _ = launcher.communicate()
    rows = re.findall(r"^(\d) +(\d) +(\d) .* (\S+)$", output, re.M)
    assert rows == [("0", "0", "0", "n.a"), ("2", "0", "1", "n.a"), ("1", "1", "0", "n.b")], output


def test_rows_go_by_node_and_then_by_gpu(hosts: Hosts, job: Path) -> None:
    with hosts.launch(3, job, "map") as launcher:
        output, _ = launcher.communicate()
    assert sorted(output.splitlines()) == [
        "rank 0 node 0 local 0 cuda:6,cuda:1 rows 0-500",
        "rank 1 node 1 local 0 cuda:2 rows 750-1000",
        "rank 2 node 0 local 1 cuda:4 rows 500-750",
    ]


def wait_until(condition: Callable[[], bool], failure: str) -> None:
    for _ in range(3000):
        if condition():
            return
        time.sleep(0.02)
    pytest.fail(failure)


def is_rank(process: int) -> bool:
    with suppress(OSError):
        return Path(f"/proc/{process}/comm").read_text() == "shardboost\n"
    return False


@pytest.mark.parametrize("fault", ["kill", "freeze", "cut"])
def test_every_rank_ends_after_a_fault_and_the_run_resumes(
    hosts: Hosts, command: Path, tmp_path: Path, fault: str
) -> None:
    data, model, state = (tmp_path / name for name in ("data.csv", "model.json", "state"))
    values = np.random.default_rng(0).normal(size=(2000, 4))
    np.savetxt(data, values, delimiter=",", header="a,b,c,y", comments="", fmt="%.4f")
    train = [command, "train", data, "--target", "y", "--model", model, "--max-depth", 2]
    saving = [*train, "--devices", "cpu", "--checkpoint", state, "--checkpoint-seconds", 0]

    with hosts.launch(2, *saving, "--rounds", 1_000_000) as launcher:
        assert launcher.stdout is not None
        wait_until(state.exists, "no checkpoint was saved")
        ranks = set(filter(is_rank, hosts.processes()))
        assert len(ranks) == 2
        if fault == "cut":
            hosts.cut()
        else:
            os.kill(max(ranks), signal.SIGKILL if fault == "kill" else signal.SIGSTOP)
        causes = re.compile("SHARDBOOST_TIMEOUT|signal 9|MPI failed")
        assert any(map(causes.search, launcher.stdout))
        wait_until(lambda: hosts.processes().isdisjoint(ranks), "a rank outlived the job")
    assert not model.exists()

    saved = len(json.loads(state.read_text().partition("\n")[0])["score_bits"])
    hosts.mend()
    with hosts.launch(3, *saving, "--rounds", saved + 3) as launcher:
        output, _ = launcher.communicate()
    assert f"resuming after round {saved}\n" in output
    resumed = model.read_bytes()
    subprocess.run(list(map(str, [*train, "--quiet", "--rounds", saved + 3])), check=True)
    assert resumed == model.read_bytes()
