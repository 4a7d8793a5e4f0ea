"""Real JupyterLab in real Chromium. PUZZLELAB_SCREENSHOTS=DIR keeps a picture of each test."""

import ast
import os
from contextlib import contextmanager, nullcontext
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tools import live_lab

expect.set_options(timeout=live_lab.PATIENCE_MS)

KERNEL = "jupyterapp.shell.currentWidget.sessionContext.session.kernel"
SLEEPER = """
print(flush=True)
while not __import__("os").path.exists({alarm!r}):
    __import__("time").sleep(0.05)
"""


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

    @contextmanager
    def busy(self):
        """The kernel sleeps all through the block, and has read its messages once that is left."""
        alarm = self.folder.with_suffix(".alarm")
        alarm.unlink(missing_ok=True)
        self.page.evaluate(
            f"""code => new Promise((asleep) => {{
              {KERNEL}.requestExecute({{code}}).onIOPub = ({{content}}) => content.text && asleep();
            }})""",
            SLEEPER.format(alarm=str(alarm)),
        )
        try:
            yield
        finally:
            alarm.touch()
        self.value("None")

    def value(self, expression):
        """A Python literal, worked out in the kernel after all that the page has sent so far."""
        reply = self.page.evaluate(
            f"""async (it) => {{
              const request = {KERNEL}.requestExecute({{code: "", user_expressions: {{it}}}});
              return (await request.done).content.user_expressions.it;
            }}""",
            f"repr({expression})",
        )
        assert reply["status"] == "ok", reply
        return ast.literal_eval(ast.literal_eval(reply["data"]["text/plain"]))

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


@pytest.fixture
def idle_and_busy(chromium, server, request):
    """Runs a cell in two new notebooks, and does the same in each: in the second, a cell sleeps.

    `act(lab)` presses the keys, once `ready(lab)` has waited for the widget. What `outcome(lab)`
    then finds must be the same in both, and is returned.
    """

    def compare(cell, ready, act, outcome):
        outcomes = []
        for kernel in ("idle", "busy"):
            lab = Lab(chromium, server)
            try:
                lab.run(cell)
                ready(lab)
                with lab.busy() if kernel == "busy" else nullcontext():
                    act(lab)
                    lab.screenshot(f"{request.node.name}-{kernel}")
                outcomes.append(outcome(lab))
            finally:
                lab.close()
        assert outcomes[1] == outcomes[0]
        return outcomes[0]

    return compare
