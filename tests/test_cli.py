import json
import os
import signal
import subprocess
import sys
import time
import urllib.error
import urllib.request
from contextlib import contextmanager, suppress

import psutil
import pytest

from puzzlelab import __version__, cli, launch

DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))


def test_help_version_and_unknown_commands(capsys):
    assert cli.main([]) == cli.main(["--version"]) == cli.main(["lab", "--help"]) == 0
    printed = capsys.readouterr().out
    assert "puzzlelab bench" in printed
    assert f"puzzlelab {__version__}" in printed
    assert launch.DEFAULT_FOLDER in printed
    assert cli.main(["labs"]) == 2
    assert "no command 'labs'" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("words", "folder", "options"),
    [
        ("", launch.DEFAULT_FOLDER, ""),
        ("mine --port 9000", "mine", "--port 9000"),
        ("--port 9000", launch.DEFAULT_FOLDER, "--port 9000"),
        ("--port 9000 mine", "mine", "--port 9000"),
        ("--port=9000 --no-browser mine -y", "mine", "--port=9000 --no-browser -y"),
    ],
)
def test_the_folder_is_told_from_an_options_value(words, folder, options):
    assert launch.split_arguments(words.split()) == (folder, options.split())


def test_copying_fills_gaps_and_overwrites_nothing(tmp_path):
    folder = tmp_path / "my notes" / "тетрадки"
    assert launch.copy_notebooks(folder) == []
    first, second, *_ = copies = sorted(folder.iterdir())
    assert [path.name for path in copies] == [path.name for path in launch.shipped_notebooks()]
    first.write_text("my work")
    second.unlink()
    assert launch.copy_notebooks(folder) == [launch.START]
    assert first.read_text() == "my work"
    assert second.read_bytes() == launch.shipped_notebooks()[1].read_bytes()


def test_a_file_is_refused_as_the_folder(tmp_path, capsys):
    (tmp_path / "taken").write_text("mine")
    assert cli.main(["lab", str(tmp_path / "taken")]) == 2
    assert "cannot use" in capsys.readouterr().err


@pytest.mark.skipif(os.name != "posix", reason="moves the home folder by HOME")
def test_a_home_that_cannot_be_written_is_explained(tmp_path):
    (tmp_path / "file").touch()  # modes would not stop root
    moved = ("JUPYTER", "XDG")
    inherited = {name: value for name, value in os.environ.items() if not name.startswith(moved)}
    result = subprocess.run(
        [sys.executable, "-m", "puzzlelab", "lab", tmp_path / "mine", "--no-browser", "--port=0"],
        env=inherited | {"HOME": str(tmp_path / "file/home")},
        capture_output=True,
        text=True,
        timeout=180,
    )
    assert result.returncode == 2
    assert "set HOME" in result.stderr
    assert "Traceback" not in result.stderr


@contextmanager
def running_lab(home):
    folders = {
        f"JUPYTER_{name.upper()}_DIR": str(home / name) for name in ("config", "data", "runtime")
    }
    options = ["--no-browser", "--allow-root", "--port=0", "--LabApp.extension_manager=readonly"]
    process = subprocess.Popen(
        [sys.executable, "-m", "puzzlelab", "lab", "mine", *options],
        cwd=home,
        env=os.environ | folders | {"PUZZLELAB_CACHE": str(home / "cache")},
    )
    try:
        info, deadline = None, time.monotonic() + 180
        while info is None:
            assert process.poll() is None
            assert time.monotonic() < deadline
            time.sleep(0.2)
            with suppress(
                StopIteration, ValueError, OSError
            ):  # not yet written, or not yet listening
                found = json.loads(next((home / "runtime").glob("jpserver-*.json")).read_text())
                DIRECT.open(f"http://127.0.0.1:{found['port']}/api").close()
                info = found
        yield process, info
    finally:
        process.kill()
        process.wait()


@pytest.mark.skipif(os.name != "posix", reason="stops the server with a signal")
def test_lab_serves_the_copies_on_loopback_with_a_token_whatever_jupyter_is_set_to(tmp_path):
    (tmp_path / "config").mkdir()
    careless = {"ServerApp": {"ip": "127.0.0.2"}, "IdentityProvider": {"token": ""}}
    (tmp_path / "config/jupyter_server_config.json").write_text(json.dumps(careless))
    with running_lab(tmp_path) as (process, info):
        assert info["hostname"] == "127.0.0.1"
        start = f"{info['url']}api/contents/{launch.START}"
        with pytest.raises(urllib.error.HTTPError, match="403"):
            DIRECT.open(start)
        cells = json.load(DIRECT.open(f"{start}?token={info['token']}"))["content"]["cells"]
        assert {cell["metadata"]["trusted"] for cell in cells if cell["cell_type"] == "code"} == {
            True
        }
        assert info["root_dir"] == str((tmp_path / "mine").resolve())
        (compiler,) = [
            child
            for child in psutil.Process(process.pid).children()
            if "puzzlelab.warmup" in child.cmdline()
        ]
        process.send_signal(signal.SIGTERM)
        assert process.wait(60) == 0
        assert not compiler.is_running()


def test_the_warm_up_compiles_every_kernel_that_notebooks_wait_for():
    script = """
import importlib, pkgutil, puzzlelab
from puzzlelab import warmup
from puzzlelab.lab.compiled import KERNELS
for module in pkgutil.walk_packages(puzzlelab.__path__, "puzzlelab."):
    importlib.import_module(module.name)
warmup.compile_kernels()
print(*(f"{kernel.__module__}.{kernel.__name__}" for kernel in KERNELS if not kernel.signatures))
"""
    missed = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    ).stdout
    assert missed.split() == []
