"""What a result was measured on."""

import platform
from contextlib import suppress
from datetime import UTC, datetime
from importlib import metadata
from typing import Any

from puzzlelab import __version__
from puzzlelab.lab.jit.host import processor_name
from puzzlelab.lab.running.runner import usable_cores

LIBRARIES = ("numba", "llvmlite", "numpy", "pandas", "scipy")


def describe(*packages: str) -> dict[str, Any]:
    """The date, the hardware, and versions: our libraries' and these. No names or paths."""
    versions = {"puzzlelab": __version__, "python": platform.python_version()}
    for package in (*LIBRARIES, *packages):
        with suppress(metadata.PackageNotFoundError):
            versions[package] = metadata.version(package)
    return {
        "date": datetime.now(UTC).isoformat(timespec="seconds"),
        "processor": processor_name(),
        "cores": usable_cores(),
        "system": f"{platform.system()} {platform.machine()}",
        "versions": versions,
    }
