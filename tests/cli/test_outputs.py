from __future__ import annotations

import os
import pty
import resource
import signal
import subprocess
from pathlib import Path
from typing import TYPE_CHECKING

import pytest

if TYPE_CHECKING:
    from conftest import Cli

pytestmark = pytest.mark.usefixtures("frame")

CV = ("cv", "data.csv", "--target", "y")
PREDICT = ("predict", "data.csv", "--model", "model.json")
ENDLESS = ("--rounds", 1_000_000)


def files_here() -> dict[Path, bytes | None]:
    return {path: path.read_bytes() if path.is_file() else None for path in Path().rglob("*")}


@pytest.mark.parametrize(
    "arguments",
    [
        ("train", "data.csv", "--target", "y", "--model", "./data.csv"),
        ("train", "data.csv", "--target", "y", "--model", "oof.csv"),
        (*CV, "--out", "."),
        (*PREDICT, "--output", "model.json"),
    ],
)
def test_an_input_is_never_overwritten(cli: Cli, arguments: tuple[str, ...]) -> None:
    cli.train("data.csv")
    Path("oof.csv").symlink_to("data.csv")
    before = files_here()
    assert "is also an input" in cli.error(*arguments)
    assert files_here() == before


def test_outputs_are_checked_before_the_data_is_read(cli: Cli) -> None:
    absent = ("absent.csv", "--target", "y")
    assert "nowhere/m.json" in cli.error("train", *absent, "--model", "nowhere/m.json")
    assert "data.csv" in cli.error("cv", *absent, "--out", "data.csv/out")


@pytest.mark.parametrize("out", ["old", "new/deeper"])
def test_a_failed_write_changes_nothing(cli: Cli, out: str) -> None:
    cli.run(*CV, "--rounds", 2, "--out", "old")
    before = files_here()

    def fit_all_but_the_model() -> None:
        resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))

    done = cli.run(*CV, "--rounds", 100, "--out", out, status=1, preexec_fn=fit_all_but_the_model)
    assert "model.json" in done.stderr.splitlines()[-1]
    assert done.stdout == ""
    assert files_here() == before


def test_a_terminal_shows_progress_and_an_interrupt_leaves_nothing(cli: Cli) -> None:
    before = files_here()
    screen, terminal = pty.openpty()
    with subprocess.Popen(
        cli.command(*CV, *ENDLESS, "--out", "new/deeper"),
        stderr=terminal,
        env={**os.environ, "TERM": "xterm"},
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        os.close(terminal)
        shown = b""
        while b"/1000000  rmse " not in shown:
            shown += os.read(screen, 1024)
        process.send_signal(signal.SIGINT)
    os.close(screen)
    assert process.returncode == -signal.SIGINT
    assert files_here() == before


def test_a_signal_while_writing_leaves_nothing(cli: Cli) -> None:
    # The pipe holds the command up after it has staged oof.csv.
    Path("out").mkdir()
    os.mkfifo("out/model.json")
    before = files_here()
    with (
        subprocess.Popen(cli.command(*CV, "--rounds", 500, "--out", "out")) as process,
        open("out/model.json", "rb") as pipe,
    ):
        assert len(files_here()) > len(before)
        process.terminate()
        pipe.read()
    assert process.returncode == -signal.SIGTERM
    assert files_here() == before


@pytest.mark.parametrize("arguments", [PREDICT, (*CV, "--rounds", "1"), ("devices",), ("--help",)])
def test_a_full_standard_output_is_a_failure(cli: Cli, arguments: tuple[str, ...]) -> None:
    cli.train("data.csv")
    with open("/dev/full", "w") as full:
        assert "standard output" in cli.run(*arguments, stdout=full, status=1).stderr


def test_a_closed_pipe_is_quiet(cli: Cli) -> None:
    cli.train("data.csv")
    reader, writer = os.pipe()
    os.close(reader)
    assert cli.run(*PREDICT, "--quiet", stdout=writer, status=-signal.SIGPIPE).stderr == ""
    os.close(writer)
