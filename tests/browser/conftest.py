"""Real JupyterLab in real Chromium. PUZZLELAB_SCREENSHOTS=DIR keeps a picture of each test."""

import json
import os
import secrets
import shutil
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from types import SimpleNamespace

import nbformat
import pytest
from playwright.sync_api import expect, sync_playwright

PATIENCE_MS = 180_000  # a first run compiles its kernels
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

expect.set_options(timeout=PATIENCE_MS)


@pytest.fixture(scope="session")
def chromium():
    names = [os.environ.get("PUZZLELAB_CHROMIUM", "chromium"), "chromium-browser", "google-chrome"]
    program = next(filter(None, map(shutil.which, names)), None)
    if program is None:
        reason = "Chromium is not on PATH (or set PUZZLELAB_CHROMIUM)"
        pytest.fail(reason) if os.environ.get("CI") else pytest.skip(reason)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program, args=OFFLINE_FLAGS)
        yield browser
        browser.close()


@pytest.fixture(scope="session")
def server(chromium, tmp_path_factory):
    home, root = tmp_path_factory.mktemp("jupyter"), tmp_path_factory.mktemp("notebooks")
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
        yield SimpleNamespace(url=_wait_for_url(process, home), token=token, root=root)
    finally:
        process.terminate()
        process.wait(60)


def _wait_for_url(process, home):
    deadline = time.monotonic() + PATIENCE_MS / 1000
    while process.poll() is None and time.monotonic() < deadline:
        for info in (home / "runtime").glob("jpserver-*.json"):
            with suppress(ValueError):  # still being written
                if "is running at" in (home / "log").read_text():
                    return json.loads(info.read_text())["url"]
        time.sleep(0.2)
    pytest.fail(f"JupyterLab did not start:\n{(home / 'log').read_text()}")


class Lab:
    """One browser tab. `page` is Playwright's, and `folder` is the notebook's working folder."""

    def __init__(self, page, server):
        self.page, self._server = page, server
        self.folder = server.root / secrets.token_hex(4)
        self.folder.mkdir()

    def run(self, *cells):
        """Open a new notebook of these code cells, and run it."""
        notebook = nbformat.v4.new_notebook(
            cells=[nbformat.v4.new_code_cell(cell) for cell in cells]
        )
        notebook.metadata.kernelspec = {
            "name": "python3",
            "display_name": "Python 3",
            "language": "python",
        }
        nbformat.write(notebook, self.folder / "test.ipynb")
        return self.open("test.ipynb")

    def open(self, name):
        """Open a notebook that is in `folder`, and run it."""
        place = f"lab/workspaces/{self.folder.name}/tree/{self.folder.name}/{name}"
        self.page.goto(f"{self._server.url}{place}?token={self._server.token}")
        self.page.wait_for_function(IDLE)
        self.page.evaluate("jupyterapp.restored.then(() => jupyterapp.shell.collapseLeft())")
        self.run_all()
        return self.page

    def run_all(self):
        self.command("notebook:run-all-cells")
        errors = self.page.locator(
            "[data-mime-type='application/vnd.jupyter.stderr']", has_text="Traceback"
        )
        assert errors.all_inner_texts() == []

    def restart(self):
        self.page.evaluate("jupyterapp.shell.currentWidget.sessionContext.restartKernel()")
        self.page.wait_for_function(IDLE)

    def command(self, name, **arguments):
        self.page.evaluate(
            "async ([name, args]) => { await jupyterapp.commands.execute(name, args) }",
            [name, arguments],
        )

    def type(self, field, text, *, then="Tab"):
        """Replace a field's text by real key presses, and press `then`. Tab must leave it."""
        field.click()
        self.page.keyboard.press("ControlOrMeta+a")
        self.page.keyboard.press("Backspace")
        self.page.keyboard.type(text)
        expect(field).to_have_value(text)
        if then:
            self.page.keyboard.press(then)
        if then == "Tab":
            expect(field).not_to_be_focused()

    def theme(self, name):
        """Switch to "Light" or "Dark"."""
        if self.page.locator("body").get_attribute("data-jp-theme-name") != f"JupyterLab {name}":
            self.command("apputils:change-theme", theme=f"JupyterLab {name}")
            expect(self.page.locator("body")).to_have_attribute(
                "data-jp-theme-name", f"JupyterLab {name}"
            )
            expect(self.page.locator("#jupyterlab-splash")).to_have_count(0)

    def screenshot(self, name, locator=None):
        if folder := os.environ.get("PUZZLELAB_SCREENSHOTS"):
            (locator or self.page).screenshot(path=Path(folder) / f"{name}.png")


@pytest.fixture
def lab(chromium, server, request):
    page = chromium.new_page(viewport={"width": 1280, "height": 1000})
    page.set_default_timeout(PATIENCE_MS)
    tab = Lab(page, server)
    yield tab
    tab.screenshot(request.node.name)
    page.evaluate("window.jupyterapp?.serviceManager.sessions.shutdownAll()")
    page.close()
