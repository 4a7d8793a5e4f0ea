import threading

import pytest

from puzzlelab import InputError
from puzzlelab.show.controls import Field, menu
from puzzlelab.show.panel import Panel, free_name
from puzzlelab.show.picture import Picture


@pytest.fixture
def busy():
    """A panel whose first job runs until `release` is set."""
    panel = Panel("pl-test")
    release = threading.Event()
    panel.background.enqueue(lambda stop: release.wait(60))
    yield panel, release
    release.set()


def test_of_the_jobs_that_wait_only_the_newest_is_run(busy):
    panel, release = busy
    ran = []
    for name in "abc":
        panel.background.start(lambda stop, name=name: ran.append((name, stop.is_set())))
    release.set()
    panel.background.wait()
    assert ran == [("c", False)]


def test_stop_reaches_every_queued_job_and_no_later_one(busy):
    panel, release = busy
    ran = []
    for name in "ab":
        panel.background.enqueue(lambda stop, name=name: ran.append((name, stop.is_set())))
    panel.stop.click()
    panel.background.enqueue(lambda stop: ran.append(("later", stop.is_set())))
    release.set()
    panel.background.wait()
    assert ran == [("a", True), ("b", True), ("later", False)]


def test_a_jobs_failure_is_shown_as_text():
    def job(stop):
        raise KeyError("<b>")

    panel = Panel("pl-test")
    panel.background.start(job)
    panel.background.wait()
    assert panel.status.failed
    assert "KeyError: &#x27;&lt;b&gt;" in panel.status.widget.value


def test_enter_acts_on_the_text_that_it_carries():
    entered = []
    field = Field("Name", "old", on_enter=lambda: entered.append(field.value))
    field._handle_custom_msg(["рисунок.s", False, 0.1], [])
    field._handle_custom_msg(["рисунок.svg", True, 0.2], [])
    assert entered == ["рисунок.svg"]


def test_a_menu_keeps_its_choice_if_asked_for_one_that_it_no_longer_offers():
    paper = menu("Paper", ["A4", "Letter"], "Letter")
    paper._handle_custom_msg(["Legal", False, 0.3], [])
    assert (paper.value, paper.answered) == ("Letter", 0.3)


def test_a_picture_is_hidden_when_the_next_one_fails():
    picture = Picture(1, 1)
    with picture.drawing():
        pass
    assert picture.widget.layout.display is None
    with pytest.raises(InputError), picture.drawing():
        raise InputError("no figure")
    assert picture.widget.layout.display == "none"


def test_a_taken_name_gets_the_first_free_number():
    taken = {"a", "a-2", "a-4"}
    assert [free_name(stem, taken.__contains__) for stem in "ab"] == ["a-3", "b"]
