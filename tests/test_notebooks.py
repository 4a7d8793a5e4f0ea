"""Each notebook runs alone in an empty folder, and is stored so that it reads well unexecuted."""

import json
import re
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

FOLDER = Path(__file__).parents[1] / "notebooks"
NOTEBOOKS = sorted(FOLDER.glob("*.ipynb"))
TOUR = NOTEBOOKS[0]
each_notebook = pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)


def outputs(notebook):
    return [output for cell in notebook.cells for output in cell.get("outputs", [])]


@pytest.mark.parametrize(
    "path",
    [
        pytest.param(path, id=path.stem, marks=[] if path == TOUR else pytest.mark.slow)
        for path in NOTEBOOKS
    ],
)
def test_it_runs_and_no_widget_reports_a_failure(path, tmp_path, monkeypatch):
    monkeypatch.delenv("MPLBACKEND")
    notebook = nbformat.read(path, as_version=4)
    NotebookClient(notebook, timeout=900, resources={"metadata": {"path": tmp_path}}).execute()
    assert [
        output for output in outputs(notebook) if output.output_type == "error"
    ] == []  # a callback's, too
    assert [
        output.text for output in outputs(notebook) if "Warning" in output.get("text", "")
    ] == []
    assert any("image/png" in output.get("data", {}) for output in outputs(notebook))
    widgets = json.dumps(notebook.metadata.get("widgets", {}))
    assert re.findall(r'class=\\"pl-error.{,500}', widgets) == []


@each_notebook
def test_it_is_stored_with_figures_and_without_widgets(path):
    notebook = nbformat.read(path, as_version=4)
    nbformat.validate(notebook)
    kinds = {kind for output in outputs(notebook) for kind in output.get("data", {})}
    assert "image/png" in kinds
    assert "widgets" not in notebook.metadata
    assert [kind for kind in kinds if "widget" in kind] == []


@each_notebook
def test_its_links_lead_to_notebooks_that_are_copied_with_it(path):
    prose = "\n".join(
        cell.source
        for cell in nbformat.read(path, as_version=4).cells
        if cell.cell_type == "markdown"
    )
    targets = set(re.findall(r"\]\((?!https?:|#)([^)#]+)", prose))
    assert targets <= {notebook.name for notebook in FOLDER.glob("*.ipynb")}
