"""What a sweep's rows depend on, and whether that has changed since they were made."""

import os
import sys
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from puzzlelab.lab.inspection import fingerprint, opened_files

VERSION = {"the record's version": ["2"]}  # of `attrs["uses"]`. The first had no files
FILE = "the file "  # what a file's name starts with in the record
_EMPTY: tuple[object, ...] = (None, 0, [], {}, set())  # what a log, a counter or a memo starts as


class Record:
    """A function and all that it uses, for the sweep in `path`.

    `digests` has those that each name may have. None is for a log, a counter or a memo.
    """

    def __init__(self, function: Callable[..., Any], path: Path) -> None:
        self._function = function
        self._path = path.resolve()
        self._start = fingerprint.uses(function)
        self._start["Python's version"] = "{}.{}".format(*sys.version_info)  # bytecode changes
        self.digests: dict[str, list[str] | None] = {n: [d] for n, d in self._start.items()}
        self.digests |= VERSION

    def resume(self, earlier: Any) -> str:
        """Take over a file's record, and say what has changed since."""
        if not isinstance(earlier, dict) or any(earlier.get(k) != v for k, v in VERSION.items()):
            return "was made by an earlier release, whose record can't show every edit"
        now = dict(self._start)
        for name in earlier:
            if name.startswith(FILE):
                file = self._path.parent / Path(name.removeprefix(FILE)).expanduser()
                now[name] = opened_files.digest(file)
        changed = []
        for name in filter(earlier.__contains__, now):
            if earlier[name] is None or now[name] in earlier[name]:
                self.digests[name] = earlier[name]
            else:
                self.digests[name] = [now[name]]
                changed.append(name)
        return f"was made with another version of {', '.join(changed)}" if changed else ""

    def add_files(self, read: Mapping[Path, str]) -> bool:
        """Take in the files that a point read. True if that adds to the record."""
        count = len(self.digests)
        for file, digest in read.items():
            if file.resolve() != self._path:
                self.digests.setdefault(FILE + self._name(file.resolve()), [digest])
        return len(self.digests) > count

    def finish(self) -> bool:
        """Allow for what the function itself changed as it ran. True if that adds to the record."""
        empty = list(map(fingerprint.digest, _EMPTY))
        before = dict(self.digests)
        for name, digest in fingerprint.uses(self._function).items():
            known = self.digests.get(name)
            if known and digest != self._start[name]:
                self.digests[name] = None if known[0] in empty else [known[0], digest]
        return self.digests != before

    def _name(self, file: Path) -> str:
        """The way from the sweep's folder, so that both can move, or from an unnamed home."""
        home = Path.home().resolve()
        if file.is_relative_to(home) and not self._path.is_relative_to(home):
            return f"~/{file.relative_to(home).as_posix()}"
        with suppress(ValueError):  # on another drive
            file = Path(os.path.relpath(file, self._path.parent))
        return file.as_posix()
