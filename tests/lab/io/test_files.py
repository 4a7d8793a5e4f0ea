import os
from pathlib import Path

import pytest

from puzzlelab import InputError
from puzzlelab.lab.io import files

posix_only = pytest.mark.skipif(os.name == "nt", reason="needs links and modes")


def test_a_name_means_the_shipped_item_and_a_path_means_a_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    named = {"ru": Path("shipped")}
    assert files.locate("ru", named) == Path("shipped")
    with pytest.raises(InputError, match="no file 'rus', and the shipped names are ru"):
        files.locate("rus", named)
    Path("ru").touch()
    assert files.locate(Path("ru"), named) == files.locate("./ru", named) == Path("ru")
    with pytest.raises(InputError, match="both a shipped name and a file"):
        files.locate("ru", named)


@pytest.mark.parametrize("path", [None, 3, "", " ", "a\0b", b"bytes"])
def test_what_is_no_path_is_refused(path):
    with pytest.raises(InputError, match="expected the path"):
        files.as_path(path)


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path):
    files.write_text(path := tmp_path / "file", "old\r\nя")
    with pytest.raises(KeyboardInterrupt), files.replacing(path) as temporary:
        temporary.write_text("half")
        raise KeyboardInterrupt
    with pytest.raises(InputError, match="not valid text"):
        files.write_text(path, "\ud800")
    assert list(tmp_path.iterdir()) == [path]
    assert path.read_bytes() == "old\r\nя".encode()


@pytest.mark.parametrize(
    ("name", "reason"), [(".", "a folder"), ("no/file", "does not exist"), ("x" * 300, "cannot")]
)
def test_a_place_that_cannot_be_written_is_explained(tmp_path, name, reason):
    with pytest.raises(InputError, match=reason):
        files.write_text(tmp_path / name, "text")


@posix_only
def test_a_link_is_written_through_and_the_mode_is_kept(tmp_path):
    (real := tmp_path / "real").touch(0o600)
    (link := tmp_path / "link").symlink_to(real)
    files.write_text(link, "new")
    assert (link.is_symlink(), real.read_text(), real.stat().st_mode & 0o777) == (
        True,
        "new",
        0o600,
    )


@posix_only
def test_a_private_file_is_private_while_it_is_written(tmp_path):
    (path := tmp_path / "diary").touch(0o600)
    with files.replacing(path) as temporary:
        temporary.write_text("secret")
        assert temporary.stat().st_mode & 0o777 == 0o600
