"""Real JupyterLab in real Chromium. PUZZLELAB_SCREENSHOTS=DIR keeps a picture of each test."""

import os
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tools import live_lab

expect.set_options(timeout=live_lab.PATIENCE_MS)


@pytest.fixture(scope="session")
def chromium():
    program = live_lab.find_chromium()
    if program is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(live_lab.NO_CHROMIUM)
    with live_lab.launched(program) as browser:
        yield browser


@pytest.fixture(scope="session")
def server(chromium, tmp_path_factory):
    root, home = tmp_path_factory.mktemp("notebooks"), tmp_path_factory.mktemp("jupyter")
    with live_lab.serving(root, home) as server:
        yield server


class Lab(live_lab.Tab):
    def restart(self):
        self.page.evaluate("jupyterapp.shell.currentWidget.sessionContext.restartKernel()")
        self.page.wait_for_function(live_lab.IDLE)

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
    tab = Lab(chromium, server)
    yield tab
    tab.screenshot(request.node.name)
    tab.close()
