import os
import re
import shutil
import subprocess
import sys
import threading

import numpy as np
import pypdf
import pytest
from matplotlib.figure import Figure
from pypdf.annotations import Text

from puzzlelab import InputError, bingo, lab, show
from tests.bingo.known import CASES, TICKET

WRITERS = {"csv": bingo.write_csv, "pdf": bingo.write_pdf}


@pytest.mark.parametrize(
    ("options", "pages", "size"),
    [({}, 2, (595, 842)), ({"paper": "Letter", "large": True}, 6, (792, 612))],
)
def test_the_pdf_has_the_title_as_typed_and_every_number_as_text(tmp_path, options, pages, size):
    strips, title = bingo.strips(2, seed=3), r"Лото: $5 < $10 & a_b \$"
    bingo.write_pdf(strips, tmp_path / "cards.pdf", title=title, **options)
    pdf = pypdf.PdfReader(tmp_path / "cards.pdf")
    assert len(pdf.pages) == pages
    for page, tickets in zip(pdf.pages, strips.reshape(pages, -1, 3, 9), strict=True):
        assert (round(page.mediabox.width), round(page.mediabox.height)) == size
        assert not page.images
        heading, body = page.extract_text().split("\n", 1)
        assert heading == title
        assert re.sub(r"Strip \d, ticket \d", " ", body).split() == [
            str(n) for n in tickets[tickets > 0]
        ]


def test_a_failed_export_leaves_the_old_file(tmp_path):
    path, stop = tmp_path / "cards", threading.Event()
    path.write_text("old")
    for cards, options, reason in [
        (TICKET[::-1], {}, "ticket 1 is not valid: a column does not ascend"),
        (np.zeros((0, 3, 9)), {}, "from 1 to 6,000"),
        (np.zeros((6001, 3, 9)), {}, "from 1 to 6,000"),
        (TICKET, {"title": "賓果"}, "cannot print"),
        (TICKET, {"title": "x" * 101}, "length"),
        (TICKET, {"paper": "A5"}, "'Letter'"),
    ]:
        with pytest.raises(InputError, match=reason):
            bingo.write_pdf(cards, path, overwrite=True, **options)
    with pytest.raises(InputError, match="not valid"):
        bingo.write_csv(TICKET[::-1], path)
    stop.set()
    with pytest.raises(lab.Interrupted):
        bingo.write_pdf(TICKET, path, overwrite=True, stop=stop)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


def assert_kept_unless_told(write, path, reason):
    before = path.read_bytes()
    with pytest.raises(InputError, match=f"{reason}.*overwrite=True"):
        write(TICKET, path)
    assert path.read_bytes() == before
    write(TICKET, path, overwrite=True)
    assert path.read_bytes() != before


@pytest.mark.parametrize("kind", WRITERS)
def test_a_writer_replaces_its_own_files_of_any_release_unless_read_only(tmp_path, kind):
    path = shutil.copyfile(CASES / f"format-1.{kind}", tmp_path / "cards")
    for cards in (bingo.tickets(1, seed=1), bingo.strips(1, seed=2)):
        before = path.read_bytes()
        WRITERS[kind](cards, path)
        assert path.read_bytes() != before
    path.chmod(0o444)
    assert_kept_unless_told(WRITERS[kind], path, "read-only")


def test_a_pdf_is_ours_in_any_layout(tmp_path):
    bingo.write_pdf(
        TICKET, path := tmp_path / "cards.pdf", paper="Letter", large=True, title="Лото"
    )
    bingo.write_pdf(bingo.strips(2, seed=1), path)
    assert len(pypdf.PdfReader(path).pages) == 2


@pytest.mark.parametrize("kind", WRITERS)
def test_a_writer_keeps_everything_else(tmp_path, kind):
    ours = (CASES / "format-1.csv").read_text()
    (tmp_path / "thesis").write_text("Chapter 1")
    (tmp_path / "with-names").write_text(ours.replace("c9", "c9,guest"))
    (tmp_path / "with-a-note").write_text(ours + "Ann has paid\n")
    (tmp_path / "newer").write_text(ours.replace("format 1", "format 2"))
    shutil.copyfile(
        CASES / ("format-1.pdf" if kind == "csv" else "format-1.csv"), tmp_path / "twin"
    )
    figure = Figure()
    show.bingo.cards(TICKET, ax=figure.subplots())
    figure.savefig(tmp_path / "figure.pdf", metadata={"Title": "Bingo", "CreationDate": None})
    for incremental in (False, True):
        writer = pypdf.PdfWriter(CASES / "format-1.pdf", incremental=incremental)
        writer.add_annotation(0, Text(text="Ann", rect=(0, 0, 9, 9)))
        writer.write(tmp_path / f"annotated-{incremental}.pdf")
    for path in list(tmp_path.iterdir()):
        assert_kept_unless_told(WRITERS[kind], path, "is not an unedited bingo")


@pytest.mark.slow
@pytest.mark.skipif(os.name != "posix", reason="fills the disk by a limit on file sizes")
def test_a_full_disk_is_explained(tmp_path):
    script = """
import resource, sys
from puzzlelab import InputError, bingo
from puzzlelab.show.bingo import printing
cards = bingo.tickets(60, seed=1)
resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000))
for write in (bingo.write_pdf, bingo.write_csv):
    try:
        write(cards, sys.argv[1], **{"progress": False} if write is bingo.write_pdf else {})
    except InputError as error:
        print(error)
"""
    path = tmp_path / "cards"
    result = subprocess.run([sys.executable, "-c", script, path], capture_output=True, text=True)
    assert result.stdout.splitlines() == [f"cannot write {path}: File too large"] * 2
    assert "Traceback" not in result.stderr
    assert not list(tmp_path.iterdir())
