"""The kernels' disk cache.

numba's own cache looks at one file only, so it serves stale code after a helper or a constant in
another file changes. Here the cache folder is named after every source that a kernel can reach.
"""

import ast
import hashlib
import os
import re
import shutil
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, cast

import numba
import platformdirs
from numba.core import config
from numba.core.caching import FunctionCache

UNUSED_SECONDS = 30 * 24 * 3600
_PACKAGE = __name__.partition(".")[0]
_ROOT = Path(__file__).parents[3]
_settings = cast(Any, config)  # numba makes its settings at run time, out of mypy's sight


class _CheckedCache(cast(Any, FunctionCache)):  # type: ignore[misc]
    """One kernel's folder, with a checksum: damaged machine code can load, and then crash Python.

    A damaged entry or a full disk costs a compilation.
    """

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        folder = Path(self.cache_path)
        with suppress(OSError):
            if (folder / "checksum").read_bytes() == _checksum(folder):
                return super().load_overload(sig, target_context)
        with suppress(OSError):
            self.flush()  # or saving would read the damaged index
        return None

    def save_overload(self, sig: Any, data: Any) -> None:
        folder = Path(self.cache_path)
        with suppress(OSError):
            super().save_overload(sig, data)
            (folder / "checksum").write_bytes(_checksum(folder))


def _checksum(folder: Path) -> bytes:
    entries = sorted(folder.glob("*.nb[ic]"))
    return hashlib.sha256(b"".join(entry.read_bytes() for entry in entries)).digest()


def attach_cache(compiled: Any, function: Callable[..., Any]) -> None:
    """Have numba keep the code that it compiles for `function`, if any folder can be written."""
    folder = _cache_folder(function.__module__)
    if folder is None:
        return
    # numba keeps entries for each Python. Apart, one Python's checksum can't pass another's damage.
    own = f"{function.__name__}-{sys.implementation.cache_tag}"
    users_folder = _settings.CACHE_DIR
    _settings.CACHE_DIR = str(folder / own)
    try:
        with suppress(RuntimeError):  # numba found no folder that it can write to
            compiled._cache = _CheckedCache(function)
    finally:
        _settings.CACHE_DIR = users_folder


@cache
def _cache_folder(module: str) -> Path | None:
    """Where `module`'s kernels are cached; None outside the package or with no writable folder."""
    sources = _reachable_sources(module)
    if not sources:
        return None
    digest = hashlib.sha256(f"{numba.__version__} {bool(_settings.BOUNDSCHECK)}".encode())
    for source in sorted(sources):
        digest.update(source.read_bytes())
    try:
        folder = _kernels_folder() / f"{module}-{digest.hexdigest()[:16]}"
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
        os.utime(folder)
    except OSError:
        return None
    return folder


@cache
def _kernels_folder() -> Path:
    """The parent of the cache folders, less those that nothing has used for a month."""
    home = os.environ.get("PUZZLELAB_CACHE") or platformdirs.user_cache_dir(_PACKAGE)
    parent = Path(home) / "kernels"
    for folder in parent.glob(f"{_PACKAGE}.*-*"):
        with suppress(OSError):
            if time.time() - folder.stat().st_mtime > UNUSED_SECONDS:
                shutil.rmtree(folder)
    return parent


def is_plumbing(module: str) -> bool:
    """Is this a part of `lab` that no kernel uses? Editing one then recompiles nothing."""
    return module.startswith(f"{_PACKAGE}.lab.") and not module.startswith(f"{_PACKAGE}.lab.jit")


def _reachable_sources(module: str) -> set[Path]:
    found: set[Path] = set()
    todo = [module]
    while todo:
        name = todo.pop()
        source = _source_of(name)
        if source and source not in found and not is_plumbing(name):
            found.add(source)
            todo += _imports_of(source)
    return found


@cache
def _source_of(module: str) -> Path | None:
    if module.partition(".")[0] != _PACKAGE:
        return None
    stem = _ROOT.joinpath(*module.split("."))
    candidates = [stem.with_suffix(".py"), stem / "__init__.py"]
    return next(filter(Path.is_file, candidates), None)


@cache
def _imports_of(source: Path) -> list[str]:
    """The modules named by a file's `from puzzlelab... import` lines, the only form in use."""
    bracketed = r"\((?:#.*|[^)#])*\)"  # a comment among the names may hold brackets
    statement = rf"^from {_PACKAGE}\S* import (?:{bracketed}|.*)"
    statements = re.findall(statement, source.read_text("utf-8"), re.MULTILINE)
    modules = []
    for node in cast(list[ast.ImportFrom], ast.parse("\n".join(statements)).body):
        for alias in node.names:
            submodule = f"{node.module}.{alias.name}"
            modules.append(submodule if _source_of(submodule) else str(node.module))
    return modules
