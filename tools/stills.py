"""Still pictures of the notebooks' widgets, for readers who have no kernel.

A stored widget shows as "model not found", so its picture stands in its place. The pictures are
files named after their notebook and cell, so only taking them again needs a browser.
"""

import base64
import sys
import tempfile
from pathlib import Path

import nbformat
from nbformat import NotebookNode
from playwright.sync_api import Locator

from tools import live_lab

FOLDER = Path(__file__).resolve().parents[1] / "docs" / "images" / "widgets"
WIDGET = "application/vnd.jupyter.widget-view+json"
CAPTION = "A still picture of a widget. Run this cell to use it."
TALLEST = 2400  # pixels: JupyterLab paints only what its window shows
SETTLED_MS, LOOKS = 3000, 20
# Without it, readers would click on the picture.
ADD_CAPTION = """(output, text) => output.prepend(Object.assign(document.createElement("div"), {
    textContent: text, style: "background: #fdf3d0; padding: 4px 8px; margin-bottom: 6px"
}))"""


def picture_of(path: Path, cell: NotebookNode) -> Path:
    return FOLDER / f"{path.stem}-{cell.id}.png"


def shows_widget(output: NotebookNode) -> bool:
    """Whether a cell's value is a widget. Progress bars are displayed, and are no cell's value."""
    return bool(output.output_type == "execute_result" and WIDGET in output.data)


def widget_cells(notebook: NotebookNode) -> list[NotebookNode]:
    return [cell for cell in notebook.cells if any(map(shows_widget, cell.get("outputs", [])))]


def replace_widgets(path: Path, notebook: NotebookNode) -> None:
    """Put its picture in place of each widget, and drop what else needs a kernel."""
    notebook.metadata.pop("widgets", None)
    for cell in widget_cells(notebook):
        data = {"text/plain": CAPTION}
        if (picture := picture_of(path, cell)).exists():
            data["image/png"] = base64.b64encode(picture.read_bytes()).decode()
        else:
            print(f"{path.name}: cell {cell.id} has no picture: use --stills", file=sys.stderr)
        next(filter(shows_widget, cell.outputs)).data = nbformat.from_dict(data)
    for cell in notebook.cells:
        if cell.cell_type == "code":
            cell.outputs = [output for output in cell.outputs if not _is_progress_bar(output)]


def _is_progress_bar(output: NotebookNode) -> bool:
    return "data" in output and (not output.data or WIDGET in output.data)  # or a closed one


def take(path: Path, notebook: NotebookNode) -> None:
    """Photograph, in JupyterLab, the widgets of a notebook that has been run."""
    program = live_lab.find_chromium() or sys.exit(live_lab.NO_CHROMIUM)
    code = [cell for cell in notebook.cells if cell.cell_type == "code"]
    wanted = [code.index(cell) for cell in widget_cells(notebook)]
    pictures = {}
    if wanted:
        with (
            tempfile.TemporaryDirectory() as root,
            tempfile.TemporaryDirectory() as home,
            live_lab.serving(Path(root), Path(home)) as server,
            live_lab.launched(program) as browser,
        ):
            tab = live_lab.Tab(browser, server, TALLEST)
            page = tab.run(*(cell.source for cell in code[: wanted[-1] + 1]))
            for at in wanted:
                output = page.locator(".jp-CodeCell").nth(at).locator(".jp-OutputArea-output")
                output.last.evaluate(ADD_CAPTION, CAPTION)
                pictures[picture_of(path, code[at])] = _once_settled(output.last)
            tab.close()
    FOLDER.mkdir(exist_ok=True)
    for old in FOLDER.glob(f"{path.stem}-*.png"):
        old.unlink()
    for file, picture in pictures.items():
        file.write_bytes(picture)


def _once_settled(widget: Locator) -> bytes:
    """A widget's picture when its work in the background no longer changes it."""
    picture = b""
    for _ in range(LOOKS):
        before, picture = picture, widget.screenshot()
        if picture == before:
            break
        widget.page.wait_for_timeout(SETTLED_MS)
    return picture
