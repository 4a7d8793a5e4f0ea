"""Real JupyterLab in real Chromium, for the browser tests and for pictures of the widgets."""

import json
import os
import secrets
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

import nbformat
from playwright.sync_api import Browser, Page, sync_playwright

PATIENCE_MS = 300_000  # a first run compiles its kernels
NO_CHROMIUM = "Chromium is not on PATH (or set PUZZLELAB_CHROMIUM)"
OFFLINE_FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
]
SETTINGS = {
    "@jupyterlab/apputils-extension:notification": {"fetchNews": "false", "checkForUpdates": False},
    "@jupyterlab/notebook-extension:tracker": {"windowingMode": "none"},
}
IDLE = "window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel?.status === 'idle'"


class Server(NamedTuple):
    url: str
    token: str
    root: Path


def find_chromium() -> str | None:
    names = [os.environ.get("PUZZLELAB_CHROMIUM", "chromium"), "chromium-browser", "google-chrome"]
    return next(filter(None, map(shutil.which, names)), None)


@contextmanager
def launched(program: str) -> Iterator[Browser]:
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=OFFLINE_FLAGS)


@contextmanager
def serving(root: Path, home: Path) -> Iterator[Server]:
    """JupyterLab on the folder `root`, with all its own files in `home`."""
    for plugin, values in SETTINGS.items():
        path = home / "config/lab/user-settings" / f"{plugin.replace(':', '/')}.jupyterlab-settings"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(values))
    token = secrets.token_hex(16)
    folders = {
        f"JUPYTER_{name.upper()}_DIR": str(home / name) for name in ("config", "data", "runtime")
    }
    environment = {name: value for name, value in os.environ.items() if name != "MPLBACKEND"}
    options = [
        "--no-browser",
        "--allow-root",
        "--ip=127.0.0.1",
        "--port=0",
        "--LabApp.expose_app_in_browser=True",
        "--LabApp.extension_manager=readonly",
    ]
    with (home / "log").open("w") as log:
        process = subprocess.Popen(
            [sys.executable, "-m", "jupyterlab", *options],
            cwd=root,
            env=environment | folders | {"JUPYTER_TOKEN": token},
            stdout=log,
            stderr=log,
        )
    try:
        yield Server(_wait_for_url(process, home), token, root)
    finally:
        process.terminate()
        process.wait(60)


def _wait_for_url(process: subprocess.Popen[bytes], home: Path) -> str:
    deadline = time.monotonic() + PATIENCE_MS / 1000
    while process.poll() is None and time.monotonic() < deadline:
        for info in (home / "runtime").glob("jpserver-*.json"):
            with suppress(ValueError):  # still being written
                if "is running at" in (home / "log").read_text():
                    return str(json.loads(info.read_text())["url"])
        time.sleep(0.2)
    raise RuntimeError(f"JupyterLab did not start:\n{(home / 'log').read_text()}")


class Tab:
    """One browser tab. `page` is Playwright's, and `folder` is the notebook's working folder."""

    def __init__(self, browser: Browser, server: Server, height: int = 1000) -> None:
        self.page = browser.new_page(viewport={"width": 1280, "height": height})
        self.page.set_default_timeout(PATIENCE_MS)
        self._server = server
        self.folder = server.root / secrets.token_hex(4)
        self.folder.mkdir()

    def run(self, *cells: str) -> Page:
        """Open a new notebook of these code cells, and run it."""
        notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, cells)))
        notebook.metadata.kernelspec = {
            "name": "python3",
            "display_name": "Python 3",
            "language": "python",
        }
        nbformat.write(notebook, self.folder / "test.ipynb")
        return self.open("test.ipynb")

    def open(self, name: str) -> Page:
        """Open a notebook that is in `folder`, and run it."""
        place = f"lab/workspaces/{self.folder.name}/tree/{self.folder.name}/{name}"
        self.page.goto(f"{self._server.url}{place}?token={self._server.token}")
        self.page.wait_for_function(IDLE)
        self.page.evaluate("jupyterapp.restored.then(() => jupyterapp.shell.collapseLeft())")
        self.run_all()
        return self.page

    def run_all(self) -> None:
        self.command("notebook:run-all-cells")
        errors = self.page.locator(
            "[data-mime-type='application/vnd.jupyter.stderr']", has_text="Traceback"
        )
        if tracebacks := errors.all_inner_texts():
            raise RuntimeError("\n".join(tracebacks))

    def command(self, name: str, **arguments: object) -> None:
        self.page.evaluate(
            "async ([name, args]) => { await jupyterapp.commands.execute(name, args) }",
            [name, arguments],
        )

    def close(self) -> None:
        self.page.evaluate("window.jupyterapp?.serviceManager.sessions.shutdownAll()")
        self.page.close()
