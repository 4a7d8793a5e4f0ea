"""The rules that keep the package's parts apart."""

import ast
import importlib
import inspect
from pathlib import Path

import pytest

import puzzlelab

PACKAGE = Path(puzzlelab.__file__).parent
PUZZLES = ["tetromino", "bingo", "arithmetic", "words", "balda"]
MAY_IMPORT = {
    "lab": set(),
    **{puzzle: {"lab"} for puzzle in PUZZLES},
    "balda": {"lab", "words"},
    "show": {"lab", *PUZZLES},
}
DISPLAY_LIBRARIES = {"matplotlib", "ipywidgets", "IPython", "anywidget"}


def sources(part):
    return [(path, ast.parse(path.read_text("utf-8"))) for path in (PACKAGE / part).rglob("*.py")]


def imported(tree):
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from ((node, alias.name) for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from ((node, f"{node.module}.{alias.name}") for alias in node.names)


@pytest.mark.parametrize("part", MAY_IMPORT)
def test_imports_run_one_way(part):
    for path, tree in sources(part):
        printing = [
            node
            for node in ast.walk(tree)
            if getattr(node, "name", "") == "write_pdf" and part == "bingo"
        ]
        lazy = {inner for node in printing for inner in ast.walk(node)}
        for node, name in imported(tree):
            top, _, rest = name.partition(".")
            assert part == "show" or top not in DISPLAY_LIBRARIES, path
            if top == "puzzlelab" and node not in lazy:
                assert rest.partition(".")[0] in {
                    part,
                    "errors",
                    "__version__",
                    *MAY_IMPORT[part],
                }, (path, name)


def test_the_package_imports_itself_only_in_the_form_that_the_kernel_cache_follows():
    for path, tree in sources("."):
        for node, name in imported(tree):
            assert not getattr(node, "level", 0), path
            assert not (isinstance(node, ast.Import) and name.startswith("puzzlelab")), path


@pytest.mark.parametrize("puzzle", PUZZLES)
def test_puzzles_have_one_shape_and_their_references_use_no_kernel(puzzle):
    trees = {path.name: tree for path, tree in sources(puzzle)}
    assert {"__init__.py", "rules.py", "reference.py", "study.py"} <= set(trees)
    for _, name in imported(trees["reference.py"]):
        if name.startswith("puzzlelab."):
            module = PACKAGE.parent / f"{name.rpartition('.')[0].replace('.', '/')}.py"
            assert not module.exists() or "@kernel" not in module.read_text("utf-8"), name


@pytest.mark.parametrize("part", ["lab", *PUZZLES, *(f"show.{name}" for name in ["lab", *PUZZLES])])
def test_public_names_have_docstrings(part):
    module = importlib.import_module(f"puzzlelab.{part}")
    for name in module.__all__:
        public = getattr(module, name)
        if inspect.isclass(public):
            for member, value in vars(public).items():
                if not member.startswith("_") and (
                    inspect.isfunction(value) or isinstance(value, property)
                ):
                    assert inspect.getdoc(getattr(public, member)), f"{name}.{member}"
        assert not (callable(public) or inspect.ismodule(public)) or public.__doc__, name
