"""Run the notebooks and store their static output: `python run.py notebooks [01 02 ...]`.

Widget output is dropped, since it shows as "model not found" when a notebook is reopened.
"""

import json
import os
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import nbformat
from nbclient import NotebookClient

ROOT = Path(__file__).resolve().parents[1]
METADATA = {
    "kernelspec": {"display_name": "Python 3 (ipykernel)", "language": "python", "name": "python3"},
    "language_info": {"name": "python"},
}


def is_static(output: Any) -> bool:
    if "data" in output:  # a progress bar leaves an output with none
        return bool(output.data) and not any("widget" in kind for kind in output.data)
    return bool(output.get("name") != "stderr")


def refresh(path: Path) -> None:
    notebook = nbformat.read(path, as_version=4)
    notebook.metadata = nbformat.from_dict(METADATA)
    options: dict[str, Any] = {
        "record_timing": False,
        "store_widget_state": False,
        "coalesce_streams": True,
    }
    with tempfile.TemporaryDirectory() as folder:  # so that no draft or result of yours is touched
        NotebookClient(notebook, resources={"metadata": {"path": folder}}, **options).execute()
    for cell in notebook.cells:
        for output in cell.get("outputs", []):
            if output.get("name") == "stderr":
                print(f"{path.name}, left out: {output.text}", file=sys.stderr)
        if cell.cell_type == "code":
            cell.outputs = [output for output in cell.outputs if is_static(output)]
    notebook.metadata = nbformat.from_dict(METADATA)
    text = nbformat.writes(notebook)
    for local in (ROOT, Path.home(), Path(tempfile.gettempdir())):
        as_in_json = json.dumps(f"{local}{os.sep}").strip('"')
        if as_in_json in text:
            sys.exit(f"{path.name} was not stored: its output names the folder {local}")
    path.write_text(text + "\n", encoding="utf-8", newline="\n")


def main(prefixes: list[str]) -> None:
    notebooks = sorted(ROOT.glob("notebooks/*.ipynb"))
    paths = [path for path in notebooks if path.name.startswith(tuple(prefixes) or "")]
    if not paths:
        sys.exit(f"no notebook's name starts with {' or '.join(prefixes)}")
    for path in paths:
        started = time.monotonic()
        refresh(path)
        print(f"{path.name}: {time.monotonic() - started:.0f} s")


if __name__ == "__main__":
    main(sys.argv[1:])
