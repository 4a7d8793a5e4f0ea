"""`puzzlelab lab`: your own copy of the notebooks, in JupyterLab."""

import os
import secrets
import sqlite3
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, cast

import nbformat
from jupyter_core.paths import jupyter_runtime_dir
from jupyterlab.labapp import LabApp
from nbformat.sign import NotebookNotary

from puzzlelab.errors import InputError
from puzzlelab.lab.io import files

DEFAULT_FOLDER = "puzzlelab-notebooks"
START = "00_start.ipynb"
UPLOAD_BYTES = 600_000_000  # more than any reader takes; past its default of 10 MB, Jupyter drops an upload silently
USAGE = f"""\
usage: puzzlelab lab [DIR] [OPTION...]

Copy the notebooks into DIR (by default ./{DEFAULT_FOLDER}), keeping any that are there already, and
open JupyterLab on them. It listens on this computer only, and asks for its token or your password.
Options such as --no-browser or --port=8899 go to JupyterLab: see 'jupyter lab --help'."""


def main(arguments: list[str]) -> int:
    if {"-h", "--help"} & set(arguments):
        print(USAGE)
        return 0
    name, options = split_arguments(arguments)
    folder = files.as_path(name).resolve()
    if kept := copy_notebooks(folder):
        print(
            f"Kept your own {', '.join(kept)}. Rename one to get the shipped version beside it.",
            flush=True,
        )
    trust_shipped_notebooks()
    try:
        runtime = Path(jupyter_runtime_dir())  # tried first, or each extension logs a traceback
        runtime.mkdir(0o700, parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=runtime).close()
        server = server_for(folder, options)
        with compiling_kernels():
            server.start()
    except OSError as error:
        if error.filename is None:
            raise InputError(f"JupyterLab cannot start: {error}") from None
        raise InputError(
            f"JupyterLab cannot use {error.filename}: {error.strerror}. It keeps its files in your "
            "home folder: if that is read-only, set HOME to a folder that you can write to"
        ) from None
    return 0


def split_arguments(arguments: list[str]) -> tuple[str, list[str]]:
    """The folder, which is the first word that is not an option or an option's value, and the rest."""
    flags = LabApp().flags
    is_value = False
    for at, word in enumerate(arguments):
        if not word.startswith("-") and not is_value:
            return word, arguments[:at] + arguments[at + 1 :]
        is_value = word.startswith("-") and "=" not in word and word.lstrip("-") not in flags
    return DEFAULT_FOLDER, arguments


def shipped_notebooks() -> list[Path]:
    return sorted(files.shipped("notebooks").glob("*.ipynb"))


def copy_notebooks(folder: Path) -> list[str]:
    """Copy the notebooks that `folder` lacks. Returns the names of those that it has in another version."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(
            f"cannot use {folder} as the notebooks' folder: {error.strerror}"
        ) from None
    kept = []
    for source in shipped_notebooks():
        target, content = folder / source.name, source.read_bytes()
        if not os.path.lexists(target):
            with files.replacing(target) as temporary:
                temporary.write_bytes(content)
        elif (
            not os.access(target, os.R_OK) or not target.is_file() or target.read_bytes() != content
        ):
            kept.append(source.name)
    return kept


def trust_shipped_notebooks() -> None:
    """JupyterLab hides the drawings in a notebook that it has not run. A signature covers that exact content only."""
    with suppress(OSError, ValueError, sqlite3.Error):  # the drawings then come with the first run
        notary = NotebookNotary()
        for source in shipped_notebooks():
            notary.sign(nbformat.read(source, as_version=4))
        notary.store.close()


def server_for(folder: Path, options: list[str]) -> Any:
    """JupyterLab on loopback with a login, whatever Jupyter's own settings say. Only `options` overrule that."""
    given = {
        option.partition("=")[0].lstrip("-").rpartition(".")[2]
        for option in options
        if option.startswith("-")
    }
    ours = {
        "--ServerApp.ip=127.0.0.1": {"ip", "sock"},
        f"--ServerApp.root_dir={folder}": {"root_dir", "notebook-dir"},
        f"--LabApp.default_url=/lab/tree/{START}": {"default_url", "root_dir", "notebook-dir"},
    }
    defaults = [option for option, rivals in ours.items() if not rivals & given]
    server = cast(Any, LabApp).initialize_server(argv=defaults + options)
    server.web_app.settings.setdefault("websocket_max_message_size", UPLOAD_BYTES)
    login = server.identity_provider
    if not login.auth_enabled and "token" not in given:
        login.token, login.token_generated = secrets.token_hex(24), True
    return server


@contextmanager
def compiling_kernels() -> Iterator[None]:
    """Fill the kernel cache in another process, for as long as the block runs."""
    silent = subprocess.DEVNULL  # a failure would only cost time: a notebook compiles what it lacks
    process = subprocess.Popen(
        [sys.executable, "-m", "puzzlelab.warmup"], stdin=silent, stdout=silent, stderr=silent
    )
    try:
        yield
    finally:
        process.kill()
        process.wait()
