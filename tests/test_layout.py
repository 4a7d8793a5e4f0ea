"""The rules that keep the package's parts apart."""

import ast
import graphlib
import re
from pathlib import Path

import pytest

import puzzlelab
from puzzlelab.lab.jit.cache import is_plumbing

PACKAGE = Path(puzzlelab.__file__).parent
PUZZLES = ["tetromino", "bingo", "arithmetic", "words", "balda"]
MAY_IMPORT = {
    "lab": set(),
    **{puzzle: {"lab"} for puzzle in PUZZLES},
    "balda": {"lab", "words"},
    "show": {"lab", *PUZZLES},
}
PARTS = [*MAY_IMPORT, "bench"]
# Public in spite of their underscores: a NamedTuple's, IPython's, and a numba dispatcher's cache.
# Documented in spite of the underscore. `_getvalue` is in numba's guide to extending it.
PROTOCOLS = {"_replace", "_asdict", "_fields", "_make", "_repr_html_", "_cache", "_getvalue"}
PROTOCOLS.add("_exit")  # the standard library's `os._exit`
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


def module_name(path):
    return ".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts)


@pytest.mark.parametrize("part", PARTS)
def test_no_module_reads_the_private_members_of_another(part):
    strays = []
    for path, tree in sources(part):
        nodes = list(ast.walk(tree))
        attributes = [node for node in nodes if isinstance(node, ast.Attribute)]
        own = {node.attr for node in attributes if ast.unparse(node.value) in ("self", "cls")}
        own |= {node.name for node in nodes if isinstance(node, ast.FunctionDef)}
        own |= {ast.unparse(node.target) for node in nodes if isinstance(node, ast.AnnAssign)}
        used = {node.attr for node in attributes} | {n.split(".")[-1] for _, n in imported(tree)}
        private = {name for name in used - own if re.fullmatch(r"_[a-zA-Z]\w*", name)}
        strays += [(path.name, name) for name in private - PROTOCOLS]
    assert strays == []


def test_no_modules_import_each_other():
    imports = {
        module_name(path): {name for _, name in imported(tree)} for path, tree in sources(".")
    }
    graph = {
        module: {name if name in imports else name.rpartition(".")[0] for name in names}
        & imports.keys()
        for module, names in imports.items()
    }
    assert set(graphlib.TopologicalSorter(graph).static_order()) == imports.keys()


@pytest.mark.parametrize("part", PARTS)
def test_only_one_folder_touches_the_internals_of_numba(part):
    for path, tree in sources(part):
        internal = ("numba.core", "numba.extending", "numba.cpython", "numba.np", "llvmlite")
        touched = [name for _, name in imported(tree) if name.startswith(internal)]
        assert not touched or path.parent == PACKAGE / "lab" / "jit", path


def test_no_kernel_uses_what_its_cache_key_leaves_out():
    for path, tree in sources("."):
        left_out = {name.split(".")[-1] for _, name in imported(tree) if is_plumbing(name)}
        for function in ast.walk(tree):
            decorators = map(ast.unparse, getattr(function, "decorator_list", []))
            if any(decorator.startswith(("kernel", "helper")) for decorator in decorators):
                nodes = (node for statement in function.body for node in ast.walk(statement))
                assert not is_plumbing(module_name(path)), path
                assert not left_out & {getattr(node, "id", "") for node in nodes}, function.name
