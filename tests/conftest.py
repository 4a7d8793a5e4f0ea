import os
import signal
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import pytest
from hypothesis import HealthCheck, settings

from puzzlelab import balda, warmup, words
from puzzlelab.lab.jit.decorators import KERNELS
from tests.effort import cases

os.environ["MPLBACKEND"] = "agg"
# A shell starts background jobs with Ctrl-C ignored: the tests of interrupts would wait for ever.
signal.signal(signal.SIGINT, signal.default_int_handler)

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=cases(50),
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")


def pytest_sessionstart(session):
    """Compile once, before the workers start, or each of them would compile everything."""
    options = session.config.option
    if getattr(options, "numprocesses", None) and not options.collectonly:
        with ProcessPoolExecutor(min(options.numprocesses, 4), get_context("spawn")) as pool:
            for job in [pool.submit(compile_puzzle, True) for compile_puzzle in warmup.PUZZLES]:
                job.result()


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(config, items):
    """Unless asked for by path, the browser's tests count as slow, but for a smoke test."""
    if config.args_source == pytest.Config.ArgsSource.TESTPATHS:
        for item in items:
            if "chromium" in item.fixturenames and not item.get_closest_marker("smoke"):
                item.add_marker("slow")


@pytest.fixture(scope="session")
def process_pool():
    with ProcessPoolExecutor(2, get_context("spawn")) as pool:
        yield pool


@pytest.fixture(scope="session")
def dask_client(tmp_path_factory):
    from distributed import Client, LocalCluster  # slow to import

    options = {
        "host": "127.0.0.1",
        "dashboard_address": "127.0.0.1:0",
        "worker_dashboard_address": "127.0.0.1:0",
        "local_directory": str(tmp_path_factory.mktemp("dask")),
    }
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, **options) as cluster,
        Client(cluster, set_as_default=False) as client,
    ):
        yield client


@pytest.fixture(scope="session")
def dask_executor(dask_client):
    return dask_client.get_executor(pure=False)


@pytest.fixture(autouse=True)
def each_kernel_has_one_signature():
    """Two signatures of one kernel can cross in numba's cache, so no call may bring a second."""
    before = {kernel: len(kernel.signatures) for kernel in KERNELS}
    yield
    grown = [kernel for kernel in KERNELS if len(kernel.signatures) > max(1, before.get(kernel, 0))]
    assert not grown, {kernel.__name__: kernel.signatures for kernel in grown}


@pytest.fixture(scope="session")
def nouns():
    return words.load("ru")


@pytest.fixture(scope="session")
def solver(nouns):
    return balda.Solver(nouns)


@pytest.fixture(scope="session")
def tournaments(solver):
    return {
        tie: solver.tournament(tie_break=tie, seed=1, progress=False)
        for tie in ("first", "last", "random")
    }
