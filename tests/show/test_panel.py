import threading

import pytest

from puzzlelab import InputError
from puzzlelab.show.panel import Panel, free_name
from puzzlelab.show.picture import Picture
from puzzlelab.show.text_field import Field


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


def test_stop_reaches_every_queued_job_and_is_enabled_until_the_last_has_ended(busy):
    panel, release = busy
    ran = []
    for name in "ab":
        panel.background.enqueue(lambda stop, name=name: ran.append((name, stop.is_set())))
    assert not panel.stop.disabled
    panel.stop.click()
    panel.background.enqueue(lambda stop: ran.append(("later", stop.is_set())))
    release.set()
    panel.background.wait()
    assert ran == [("a", True), ("b", True), ("later", False)]
    assert panel.stop.disabled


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
    field._handle_custom_msg({"text": "рисунок.s", "enter": False}, [])
    field._handle_custom_msg({"text": "рисунок.svg", "enter": True}, [])
    assert entered == ["рисунок.svg"]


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
