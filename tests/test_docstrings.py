"""Shift+Tab is the manual: a public call explains each parameter and its result, by an example."""

import doctest
import importlib
import inspect
import re

import matplotlib as mpl
import matplotlib.pyplot as plt
import pytest

PARTS = ["lab", "tetromino", "bingo", "arithmetic", "words", "balda"]
PACKAGES = ["bench", "show", *PARTS, *(f"show.{part}" for part in PARTS)]


def public_calls():
    for package in PACKAGES:
        module = importlib.import_module(f"puzzlelab.{package}")
        for name in module.__all__:
            call = getattr(module, name)
            if inspect.isfunction(call) or inspect.isclass(call):
                yield pytest.param(call, id=f"{package}.{name}")


def members(call):
    """The public methods and properties that a class has from this package."""
    for owner in getattr(call, "__mro__", ()):
        if owner.__module__.startswith("puzzlelab."):
            for name in vars(owner):
                member = inspect.getattr_static(call, name)
                is_code = inspect.isroutine(member) or isinstance(member, property)
                if is_code and (not name.startswith("_") or name == "__call__"):
                    yield name, getattr(call, name)


def explained(docstring):
    """The names that head an indented entry, as in "    width, height: the field's size"."""
    entries = re.findall(r"^ +([\w*, ]+):(?: |$)", docstring, re.MULTILINE)
    return {name.strip(" *") for entry in entries for name in entry.split(",")}


def unexplained(call):
    docstring = inspect.getdoc(call) or ""
    missing = [] if docstring else ["a docstring"]
    if callable(call):
        signature = inspect.signature(call)
        parameters = {name for name in signature.parameters if not name.startswith("_")}
        missing += sorted(parameters - {"self"} - explained(docstring))
        has_result = not inspect.isclass(call) and signature.return_annotation not in (None, "None")
        if has_result and "Returns:" not in docstring:
            missing.append("Returns:")
    return missing


@pytest.mark.parametrize("call", list(public_calls()))
def test_every_parameter_and_the_result_are_explained(call):
    missing = {name: unexplained(member) for name, member in [("itself", call), *members(call)]}
    assert {name: gaps for name, gaps in missing.items() if gaps} == {}


@pytest.mark.parametrize("call", list(public_calls()))
def test_the_example_runs_and_gives_what_it_shows(call, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    parts = [call, *(member for _, member in members(call))]
    text = "\n\n".join(inspect.getdoc(part) or "" for part in parts)
    example = doctest.DocTestParser().get_doctest(text, {"__name__": "__main__"}, "it", None, 0)
    runner = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE)
    with mpl.rc_context():
        failed, attempted = runner.run(example)
    plt.close("all")
    assert attempted > 0
    assert failed == 0
