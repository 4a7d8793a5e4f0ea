"""The files that the user's code reads, as Python's audit events show them."""

import hashlib
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from puzzlelab.lab.inspection import fingerprint, user_code

_CACHES = ("*.pyc", "*.nb[ic]", "kernels/puzzlelab.*/*/*/checksum")  # Python's, numba's and ours
_logs: dict[int, dict[Path, str]] = {}


@contextmanager
def reads() -> Iterator[dict[Path, str]]:
    """After the block, the digest of each file that was read on any thread, and not written."""
    _listen()
    found: dict[Path, str] = {}
    _logs[id(found)] = {}
    try:
        yield found
    finally:
        log = _logs.pop(id(found)).copy()
        found |= {path: content for path, content in log.items() if content and path.exists()}


def digest(path: Path) -> str:
    """A digest of a file's contents, or "" if it is empty or can't be read."""
    try:
        status = path.stat()  # devices, pipes and the system's live files have no size
        return _digest(path, status.st_mtime_ns, status.st_size) if status.st_size else ""
    except OSError:
        return ""


@lru_cache
def _digest(path: Path, modified: int, size: int) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[: fingerprint.DIGITS]


@cache
def _listen() -> None:
    sys.addaudithook(_on_event)  # a hook can't be removed, so there is only ever this one


def _on_event(event: str, arguments: tuple[Any, ...]) -> None:
    if event != "open" or not _logs or isinstance(arguments[0], int):
        return
    path = Path(os.fsdecode(arguments[0])).absolute()
    is_written = arguments[2] & (os.O_WRONLY | os.O_CREAT)
    for log in list(_logs.values()):
        is_new = path not in log
        if is_new or is_written:
            log[path] = ""  # first, as what follows opens files too
        if is_new and not (is_written or _is_code(path)):
            log[path] = digest(path)


def _is_code(path: Path) -> bool:
    return user_code.is_library(path) or any(map(path.match, _CACHES))
