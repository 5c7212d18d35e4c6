import signal

import pytest

# Lets Open MPI 4 and 5 run as root and with more ranks than cores; MPICH needs no leave.
LAUNCH_SETTINGS = {
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_rmaps_base_oversubscribe": "1",
    "PRTE_MCA_rmaps_default_mapping_policy": ":oversubscribe",
    # These two only save time.
    "OMPI_MCA_pml": "ob1",
    "OMPI_MCA_odls_base_sigkill_timeout": "0",
}


@pytest.fixture
def mpi_settings(monkeypatch: pytest.MonkeyPatch) -> None:
    for name, value in LAUNCH_SETTINGS.items():
        monkeypatch.setenv(name, value)


@pytest.fixture(autouse=True, scope="session")
def ctrl_c_is_heard() -> None:
    """A run that a shell started in the background ignores it, as would its children."""
    signal.signal(signal.SIGINT, signal.default_int_handler)
