import os
import signal

import pytest
from hypothesis import HealthCheck, settings

from puzzlelab import balda, words
from puzzlelab.lab.jit.decorators import KERNELS
from tests.effort import cases

os.environ["MPLBACKEND"] = "agg"
# A shell starts background jobs with Ctrl-C ignored, and the tests of interrupts would then wait for ever.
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
