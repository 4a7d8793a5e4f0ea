"""The kernel cache, tried in fresh processes on a tiny copy of the package."""

import json
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest
from numba.core.errors import NumbaError

from puzzlelab.lab.jit import cache, decorators

SOURCES = {
    "__init__.py": "",
    "lab/__init__.py": "",
    "lab/jit/__init__.py": "",
    "toy/__init__.py": "",
    "toy/constants.py": "STEP = 1\n",
    "toy/unrelated.py": "",
    "toy/helpers.py": """
from puzzlelab.lab.jit.decorators import helper
from puzzlelab.toy import (  # a module (not a name)
    constants,
)

@helper
def following(x):
    return x + constants.STEP
""",
    "toy/kernels.py": """
from puzzlelab.lab.jit.decorators import kernel
from puzzlelab.toy.helpers import following

@kernel
def after(values, i):
    return following(values[i])
""",
}
PROBE = """
import json, numba, numpy as np
from puzzlelab.toy.kernels import after
try:
    value = after(np.array([10, 20])[:1], 1)  # out of bounds, but inside the memory behind the view
except IndexError:
    value = "IndexError"
cached = bool(after.stats.cache_hits)
print(json.dumps({"value": value, "cached": cached, "setting": numba.config.CACHE_DIR}))
"""


class Toy:
    def __init__(self, root):
        self.root, self.package, self.cache = root, root / "puzzlelab", root / "cache/kernels"

    def run(self, **settings):
        inherited = {
            name: value for name, value in os.environ.items() if not name.startswith("NUMBA_")
        }
        environment = inherited | {"PUZZLELAB_CACHE": str(self.cache.parent)} | settings
        command = [sys.executable, "-B", "-c", PROBE]
        return json.loads(subprocess.check_output(command, cwd=self.root, env=environment))

    def edit(self, name, old, new):
        path = self.package / "toy" / name
        path.write_text(path.read_text().replace(old, new))


@pytest.fixture(scope="module")
def warmed(tmp_path_factory):
    toy = Toy(tmp_path_factory.mktemp("toy"))
    for name, source in SOURCES.items():
        (toy.package / name).parent.mkdir(parents=True, exist_ok=True)
        (toy.package / name).write_text(source)
    for module in (cache, decorators):
        shutil.copy(module.__file__, toy.package / "lab/jit")
    assert toy.run() == {"value": 21, "cached": False, "setting": ""}
    return toy, Path(shutil.copytree(toy.root, tmp_path_factory.mktemp("copy") / "toy"))


@pytest.fixture
def toy(warmed):
    """The toy package with a warm cache, put back in its place, as numba's keys hold the path."""
    toy, copy = warmed
    for part in toy.root.iterdir():
        shutil.rmtree(part)
    shutil.copytree(copy, toy.root, dirs_exist_ok=True)
    return toy


def test_a_warm_cache_survives_unrelated_edits_and_leaves_numbas_settings_alone(toy):
    toy.edit("unrelated.py", "", "X = 1")
    users = str(toy.root / "users")
    assert toy.run(NUMBA_CACHE_DIR=users) == {"value": 21, "cached": True, "setting": users}
    assert not Path(users).exists()


@pytest.mark.parametrize(
    ("name", "old", "new", "value"), [("constants.py", "1", "5", 25), ("helpers.py", "+", "-", 19)]
)
def test_an_edit_in_another_file_is_seen(toy, name, old, new, value):
    toy.edit(name, old, new)
    assert toy.run()["value"] == value


def test_bounds_checks_apply_on_a_warm_cache(toy):
    assert toy.run(NUMBA_BOUNDSCHECK="1")["value"] == "IndexError"


def test_it_runs_with_no_writable_folder(toy):
    assert toy.run(PUZZLELAB_CACHE=str(toy.package / "__init__.py")) == {
        "value": 21,
        "cached": False,
        "setting": "",
    }
    assert not list(toy.package.rglob("*.nb[ic]"))


@pytest.mark.slow
@pytest.mark.parametrize("pattern", ["*.nbi", "*.nbc", "checksum"])
def test_a_damaged_entry_is_compiled_again_and_mended(toy, pattern):
    (entry,) = toy.cache.rglob(pattern)
    content = entry.read_bytes()
    at = min(1024, len(content) // 2)  # in the machine code, which unpickles whatever it holds
    entry.write_bytes(content[:at] + bytes(512) + content[at + 512 :])
    runs = [toy.run(), toy.run()]
    assert [(run["value"], run["cached"]) for run in runs] == [(21, False), (21, True)]


def increment(x):
    return x + 1


@pytest.fixture
def new_kernel(tmp_path, monkeypatch):
    """Makes a kernel that knows only what is on the disk, as in a new process."""
    monkeypatch.setattr(cache, "_cache_folder", lambda module: tmp_path)
    monkeypatch.setattr(decorators, "KERNELS", [])
    assert decorators.kernel(increment)(1) == 2
    return lambda: decorators.kernel(increment)


def test_no_damaged_byte_is_ever_loaded(new_kernel, tmp_path):
    for entry in sorted(tmp_path.rglob("*.nb[ic]")):
        for at in range(0, entry.stat().st_size, 512):
            content = entry.read_bytes()
            entry.write_bytes(content[:at] + bytes(512) + content[at + 512 :])
            kernel = new_kernel()
            assert (kernel(1), bool(kernel.stats.cache_hits)) == (2, False)
    kernel = new_kernel()
    assert (kernel(1), bool(kernel.stats.cache_hits)) == (2, True)


@pytest.mark.parametrize("step", ["load_overload", "save_overload"])
def test_the_cache_forgives_the_disk_and_hides_no_bug(new_kernel, monkeypatch, step):
    def fail(*arguments):
        raise failure

    monkeypatch.setattr(cache.FunctionCache, step, fail)
    failure = OSError("No space left on device")
    assert new_kernel()(0.5) == 1.5
    failure = TypeError("a bug")
    with pytest.raises(TypeError, match="a bug"):
        new_kernel()(1j)


def test_only_our_folders_unused_for_a_month_are_pruned(toy):
    (used,) = toy.cache.iterdir()
    for name, days in {
        "puzzlelab.old-1": 31,
        "puzzlelab.recent-1": 29,
        "theirs": 99,
        used.name: 20,
    }.items():
        (toy.cache / name).mkdir(exist_ok=True)
        os.utime(toy.cache / name, (time.time() - days * 86400,) * 2)
    assert toy.run()["cached"]
    assert {folder.name for folder in toy.cache.iterdir()} == {
        "puzzlelab.recent-1",
        "theirs",
        used.name,
    }
    assert time.time() - used.stat().st_mtime < 86400


def test_a_kernel_allocates_only_if_it_says_so_and_a_helper_stays_python():
    def total(n):
        return np.ones(n).size

    assert decorators.kernel(allocates=True)(total)(3) == decorators.helper(total)(3) == 3
    with pytest.raises(NumbaError):
        decorators.kernel(total)(3)
