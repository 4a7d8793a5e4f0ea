"""run.py, with pip replaced by a recorder, and the files that describe the environment."""

import importlib.util
import re
import shutil
import subprocess
import sys
import tomllib
from contextlib import suppress
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]


def load_script(folder, monkeypatch, pip=lambda *arguments: True):
    """The run.py in `folder`. Its venvs are real, but have no pip; `installs` counts them."""
    spec = importlib.util.spec_from_file_location("run", folder / "run.py")
    script = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(script)
    script.installs, succeeds = 0, script.succeeds

    def without_pip(*command, quiet=False):
        script.installs += "venv" in command
        return succeeds(*command, *["--without-pip"] * ("venv" in command), quiet=quiet)

    monkeypatch.setattr(script, "succeeds", without_pip)
    monkeypatch.setattr(script, "pip_install", lambda *arguments, quiet=False: pip(*arguments))
    monkeypatch.setattr(script, "hand_over", lambda arguments: arguments)
    return script


@pytest.fixture
def checkout(tmp_path):
    folder = tmp_path / "my puzzles"
    folder.mkdir()
    for name in ("run.py", "pyproject.toml"):
        shutil.copy(ROOT / name, folder)
    return folder


def test_it_installs_once_and_passes_options_on(checkout, monkeypatch):
    script = load_script(checkout, monkeypatch)
    assert script.main(["--no-browser"])[-3:] == [
        "lab",
        str(checkout.resolve() / "notebooks"),
        "--no-browser",
    ]
    assert script.main(["test", "-k", "bingo"])[-2:] == ["-k", "bingo"]
    assert script.main(["test", "--all"])[-1] == "-m slow or not slow"
    assert script.main(["setup"]) == 0
    assert script.installs == 1


@pytest.mark.parametrize("change", ["moved", "python removed", "new requirements"])
def test_it_makes_a_stale_venv_again(checkout, monkeypatch, change):
    script = load_script(checkout, monkeypatch)
    script.main(["setup"])
    if change == "moved":
        checkout = checkout.rename(checkout.with_name("elsewhere"))
    elif change == "python removed":
        script.PYTHON.unlink()
    else:
        (checkout / "pyproject.toml").write_text("# changed")
    script = load_script(checkout, monkeypatch)
    script.main(["setup"])
    assert (script.is_ready(), script.installs) == (True, 1)
    assert [folder.name for folder in checkout.glob(".venv*")] == [".venv"]


@pytest.mark.parametrize("is_online", [False, True])
def test_a_venv_that_the_user_made_is_left_alone(checkout, monkeypatch, is_online):
    (checkout / ".venv").mkdir()
    (checkout / ".venv/mine").touch()
    with suppress(SystemExit):
        load_script(checkout, monkeypatch, lambda *arguments: is_online).main(["setup"])
    assert [file.name for file in (checkout / ".venv").iterdir()] == ["mine"]
    assert load_script(checkout, monkeypatch).is_ready() == is_online


def test_a_link_to_another_checkouts_venv_is_left_alone(checkout, monkeypatch, tmp_path):
    (tmp_path / "other").mkdir()
    (tmp_path / "other/puzzlelab-installed").write_text("theirs")
    (checkout / ".venv").symlink_to(tmp_path / "other")
    load_script(checkout, monkeypatch).main(["setup"])
    assert [file.read_text() for file in (tmp_path / "other").iterdir()] == ["theirs"]


def test_it_rebuilds_after_an_interrupted_install(checkout, monkeypatch):
    def interrupted(*arguments):
        raise KeyboardInterrupt

    with pytest.raises(SystemExit, match="interrupted"):
        load_script(checkout, monkeypatch, interrupted).main(["setup"])
    script = load_script(checkout, monkeypatch)
    script.main(["setup"])
    assert (script.installs, script.VENV.name) == (1, ".venv")


def test_a_failed_install_gives_advice(checkout, monkeypatch):
    script = load_script(checkout, monkeypatch, lambda *arguments: False)
    with pytest.raises(SystemExit, match=r"connection.*Intel Macs.*environment\.yml"):
        script.main(["setup"])
    assert not script.is_ready()


def test_missing_peers_stop_nothing(checkout, monkeypatch, capsys):
    script = load_script(checkout, monkeypatch, lambda *arguments: arguments[-1] != ".[peers]")
    assert script.main(["setup"]) == 0
    assert "leave them out" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("disguise", "advice"),
    [
        ("sys.version_info = (3, 9, 2)", "3.11 or later, and this is 3.9"),
        ("sys.modules['ensurepip'] = None", "-venv"),
    ],
)
def test_an_unfit_python_is_told_what_to_do(checkout, disguise, advice):
    program = f"import runpy, sys; {disguise}; runpy.run_path('run.py', run_name='__main__')"
    result = subprocess.run(
        [sys.executable, "-c", program], cwd=checkout, capture_output=True, text=True
    )
    assert result.returncode == 1
    assert advice in result.stderr
    assert not (checkout / ".venv").exists()


def test_conda_gets_the_same_packages_as_pip():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    listed = re.findall(r"^ +- (\S+)$", (ROOT / "environment.yml").read_text("utf-8"), re.MULTILINE)
    assert set(project["dependencies"]) <= {
        name.replace("matplotlib-base", "matplotlib") for name in listed
    }
    assert f"python{project['requires-python']}" in listed
