#!/usr/bin/env python3
"""Set the workbench up in .venv, and start it. This needs nothing but Python.

python3 run.py [OPTION...]            open JupyterLab; options go to it, such as --no-browser
python3 run.py test [OPTION...]       run the quick tests; options go to pytest
python3 run.py test --all             also every notebook, the browser and the slow tests
python3 run.py notebooks [NN...]      run the notebooks and store their figures
python3 run.py notebooks --html DIR   write the notebooks as web pages, for a class
python3 run.py setup                  install, and start nothing
"""

# Pythons too old for the package must still get as far as being told so: keep to 3.6's syntax.
# ruff: noqa: UP006, UP035

import hashlib
import importlib.util
import os
import platform
import shutil
import signal
import subprocess
import sys
from pathlib import Path
from typing import List, Set

OLDEST = (3, 11)
ROOT = Path(__file__).resolve().parent
MARK = "puzzlelab-installed"  # in a venv that we made; it is empty until the install has finished


def own_venv() -> Path:
    """.venv, unless somebody else made that."""
    usual = ROOT / ".venv"
    is_ours = not os.path.lexists(usual) or (not usual.is_symlink() and (usual / MARK).is_file())
    return usual if is_ours else ROOT / ".venv-puzzlelab"


VENV = own_venv()
PREVIOUS = ROOT / ".venv-puzzlelab-previous"  # kept until its successor works
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
STAMP = VENV / MARK
COMMANDS = {
    "lab": ["-m", "puzzlelab", "lab", str(ROOT / "notebooks")],
    "test": ["-m", "pytest", "--numprocesses=auto", "--maxprocesses=4", "--dist=worksteal"],
    "notebooks": [str(ROOT / "tools" / "refresh_notebooks.py")],
    "setup": [],
}


def version() -> str:
    return ".".join(map(str, sys.version_info[:2]))


def fingerprint() -> str:
    """All that an installation depends on. A venv holds absolute paths, so its place counts."""
    return hashlib.sha256(os.fsencode(ROOT) + (ROOT / "pyproject.toml").read_bytes()).hexdigest()


def succeeds(*command: object, quiet: bool = False) -> bool:
    sink = subprocess.DEVNULL if quiet else None
    words = [str(word) for word in command]
    try:
        return subprocess.call(words, cwd=str(ROOT), stdout=sink, stderr=sink) == 0
    except OSError:  # such as a link to a Python that has been removed
        return False


def pip_install(*arguments: str, quiet: bool = False) -> bool:
    return succeeds(
        PYTHON, "-m", "pip", "install", "--disable-pip-version-check", *arguments, quiet=quiet
    )


def is_ready() -> bool:
    return (
        STAMP.is_file()
        and STAMP.read_bytes() == fingerprint().encode()
        and succeeds(PYTHON, "-c", "", quiet=True)
    )


def check_python() -> None:
    if sys.version_info < OLDEST:
        sys.exit(
            f"puzzlelab needs Python {OLDEST[0]}.{OLDEST[1]} or later, and this is {version()}. "
            "Install a newer one from python.org and run this file with it, "
            "or use conda with environment.yml."
        )
    if not all(map(importlib.util.find_spec, ("venv", "ensurepip"))):
        sys.exit(
            f"This Python can't make virtual environments. On Debian or Ubuntu, run "
            f"'sudo apt install python{version()}-venv' and try again; "
            "or use conda with environment.yml."
        )


def is_finished() -> bool:
    return STAMP.is_file() and STAMP.stat().st_size > 0


def can_update() -> bool:
    """Whether the venv is whole, of this Python, and in its place: its scripts hold its path."""
    settings = VENV / "pyvenv.cfg"
    is_same = f"import sys; sys.exit(sys.version_info[:2] != {sys.version_info[:2]})"
    return (
        is_finished()
        and settings.is_file()
        and f" {VENV}" in settings.read_text("utf-8", "replace")
        and succeeds(PYTHON, "-c", is_same, quiet=True)
    )


def packages(venv: Path) -> Set[str]:
    """The packages that were asked for by name."""
    marks = venv.glob("**/site-packages/*.dist-info/REQUESTED")
    return {mark.parent.name.partition("-")[0] for mark in marks} - {"pip", "setuptools"}


def remove(venv: Path) -> None:
    """The mark goes last, so that a removal which is cut short leaves the folder known as ours."""
    if venv.exists():
        (venv / MARK).write_text("")
        for folder in venv.iterdir():
            if folder.is_dir() and not folder.is_symlink():
                shutil.rmtree(folder)
        shutil.rmtree(venv)


def rebuild() -> None:
    """Install into a new venv. If that fails, the old one is put back."""
    if is_finished():
        print(f"Rebuilding {VENV.name}: it has moved, or its Python has changed.", flush=True)
        remove(PREVIOUS)
        VENV.rename(PREVIOUS)
    remove(VENV)
    try:
        VENV.mkdir()
        STAMP.touch()
        outside = getattr(sys, "_base_executable", sys.executable)  # not the old venv's Python
        if not succeeds(outside, "-m", "venv", VENV):
            sys.exit(f"Could not make {VENV}. The message above says why.")
        install_packages()
    except BaseException:
        remove(VENV)
        if PREVIOUS.exists():
            PREVIOUS.rename(VENV)
        raise
    lost = packages(PREVIOUS) - packages(VENV)
    if lost:
        print(f"You had added {', '.join(sorted(lost))}. Install again what you need.", flush=True)
    remove(PREVIOUS)


def why_install_failed() -> str:
    def is_offered(package: str) -> bool:
        options = ["--dry-run", "--no-deps", "--ignore-installed", "--only-binary=:all:"]
        return pip_install(*options, package, quiet=True)

    # This one runs on every Python, so only the connection can be at fault.
    if not is_offered("platformdirs"):
        return "pip cannot download packages. Check your connection or proxy, and try again."
    if not is_offered("numba>=0.65,<0.69"):
        if (sys.platform, platform.machine()) == ("darwin", "x86_64"):
            return (
                "numba has no wheel for Intel Macs, on any Python. Use conda with environment.yml. "
                "If this Mac has Apple silicon, run this file with an arm64 Python instead."
            )
        return (
            f"numba has no build for Python {version()} on this computer: most likely this Python "
            "is too new for it. Run this file with an earlier one (python3.13 run.py), "
            "or use conda with environment.yml."
        )
    return "The install failed, and pip's message above says why."


def install_packages() -> None:
    print(f"Installing into {VENV.name}. This takes a minute or two, once.", flush=True)
    if not pip_install("--quiet", "--only-binary=numba,llvmlite", "--editable", ".[test]"):
        sys.exit(why_install_failed())
    if not pip_install("--only-binary=DAWG2,marisa-trie", "--editable", ".[peers]", quiet=True):
        print(
            "The peer libraries could not be installed, so benchmarks will leave them out.",
            flush=True,
        )
    STAMP.write_text(fingerprint())


def install() -> None:
    check_python()
    if VENV.name != ".venv":
        print("This script did not make .venv, so it leaves that alone.", flush=True)
    try:
        if can_update():
            install_packages()
        else:
            rebuild()
    except OSError as error:
        sys.exit(f"Cannot set up {VENV} ({error}). Close anything that uses it, and try again.")


def hand_over(arguments: List[str]) -> int:
    """Run the venv's Python in place of this one, so that Ctrl-C is its to handle."""
    os.environ["PATH"] = os.pathsep.join([str(PYTHON.parent), os.environ.get("PATH", "")])
    if os.name == "posix":
        os.execv(PYTHON, [str(PYTHON), *arguments])
    signal.signal(signal.SIGINT, lambda *_: None)  # Windows has no true exec
    return subprocess.call([str(PYTHON), *arguments])


def main(words: List[str]) -> int:
    if words[:1] in (["-h"], ["--help"]):
        print(__doc__)
        return 0
    command, *options = words if words and not words[0].startswith("-") else ["lab", *words]
    if command not in COMMANDS:
        sys.exit(f"There is no command {command!r}.\n\n{__doc__}")
    if command == "test":  # pyproject.toml selects the quick tests, and a later -m wins
        options = ["-m slow or not slow" if option == "--all" else option for option in options]
    try:
        if not is_ready():
            install()
    except KeyboardInterrupt:
        sys.exit("\nThe install was interrupted. Run this again to finish it.")
    if command != "notebooks":  # whose DIR is meant from where the user stands
        os.chdir(ROOT)
    return hand_over(COMMANDS[command] + options) if COMMANDS[command] else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
