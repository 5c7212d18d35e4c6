"""What the program round the library does must not change its results."""

import locale
import os
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest

import shardboost as sb

X = np.random.default_rng(0).normal(size=(500, 4))
y = X @ [1000.5, 2, 0, -1]


@pytest.mark.skipif(not shutil.which("localedef"), reason="no locale can be made")
def test_a_locale_with_decimal_commas(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("LOCPATH", str(tmp_path))
    source = 'LC_NUMERIC\ndecimal_point ","\nthousands_sep "."\ngrouping 3\nEND LC_NUMERIC\n'
    subprocess.run(["localedef", "-c", "./commas"], input=source, text=True, capture_output=True)
    model = sb.train(X, y, rounds=3, learning_rate=0.25)
    model.save("plain.json")
    before = locale.setlocale(locale.LC_NUMERIC)
    try:
        locale.setlocale(locale.LC_NUMERIC, "commas")
        assert locale.str(1.5) == "1,5"
        sb.train(X, y, rounds=3, learning_rate=0.25).save("abroad.json")
        np.testing.assert_array_equal(sb.load("plain.json").predict(X), model.predict(X))
    finally:
        locale.setlocale(locale.LC_NUMERIC, before)
    assert Path("abroad.json").read_bytes() == Path("plain.json").read_bytes()


def test_a_thousand_fits_leave_memory_flat() -> None:
    def resident_after(fits: int) -> int:
        for _ in range(fits):
            sb.train(X, y, rounds=2, devices="cpu", threads=2).predict(X)
        return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGESIZE")

    warm = resident_after(50)
    assert resident_after(1000) - warm < 4 << 20
