"""What a result was measured on."""

import platform
import re
import subprocess
import sys
from contextlib import suppress
from datetime import UTC, datetime
from importlib import metadata
from pathlib import Path
from typing import Any

from puzzlelab import __version__
from puzzlelab.lab.running.runner import usable_cores

LIBRARIES = ("numba", "llvmlite", "numpy", "pandas", "scipy")


def describe(*packages: str) -> dict[str, Any]:
    """The date, the hardware, and the versions of our libraries and of these packages. No names or paths."""
    versions = {"puzzlelab": __version__, "python": platform.python_version()}
    for package in (*LIBRARIES, *packages):
        with suppress(metadata.PackageNotFoundError):
            versions[package] = metadata.version(package)
    return {
        "date": datetime.now(UTC).isoformat(timespec="seconds"),
        "processor": _processor(),
        "cores": usable_cores(),
        "system": f"{platform.system()} {platform.machine()}",
        "versions": versions,
    }


def _processor() -> str:
    with suppress(OSError):
        if sys.platform == "darwin":
            return subprocess.getoutput("/usr/sbin/sysctl -n machdep.cpu.brand_string")
        if found := re.search(
            r"^model name\s*:\s*(.+)", Path("/proc/cpuinfo").read_text("utf-8"), re.MULTILINE
        ):
            return found[1]
    return platform.processor() or platform.machine()
