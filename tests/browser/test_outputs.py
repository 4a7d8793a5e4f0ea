"""What ordinary cells display, as JupyterLab shows and saves it."""

from playwright.sync_api import expect

SLOW_CALL = """
import pathlib, time
from puzzlelab import lab

def wait(n, seed):
    time.sleep(0.3)
    while n == 7 and not pathlib.Path("seen").exists():
        time.sleep(0.05)
    return n

print(len(lab.sweep(wait, {"n": range(8)})), "rows")
"""


def test_a_progress_bar_leaves_nothing_in_the_saved_notebook(lab):
    page = lab.run("pass")
    page.evaluate(
        "text => jupyterapp.shell.currentWidget.model.cells.get(0).sharedModel.setSource(text)",
        SLOW_CALL,
    )
    page.evaluate("void jupyterapp.commands.execute('notebook:run-all-cells')")
    output = page.locator(".jp-OutputArea")
    expect(output).to_contain_text("88%|")
    lab.screenshot("progress-bar")
    (lab.folder / "seen").touch()
    expect(output).to_have_text("8 rows")
    lab.command("docmanager:save")
    saved = (lab.folder / "test.ipynb").read_text("utf-8")
    assert "8 rows" in saved
    assert "widget" not in saved
    page.reload()
    expect(output).to_have_text("8 rows")


def test_dollars_in_a_comment_are_not_typeset(lab):
    page = lab.run(
        "from puzzlelab import tetromino\n"
        "tetromino.Program.parse('O oo/oo ; costs $x$ or \\\\(y\\\\)')",
        "from IPython.display import HTML\nHTML('<p>$z$</p>')",
    )
    expect(page.locator("p mjx-container")).to_have_count(1)
    expect(page.locator(".jp-RenderedHTML svg > title")).to_have_text(
        "O oo/oo ; costs $x$ or \\(y\\)"
    )
