import json
import threading

import pytest

from puzzlelab.show.tetromino.editing import worths
from puzzlelab.tetromino import Pattern, Program, load
from puzzlelab.tetromino.pattern_worth import Appraisal

MENDED = load("starter")[:11] + load("starter")[12:]
SPOILED = Program([Pattern("Z", "oo?/?oo"), *MENDED, MENDED[0]])


@pytest.fixture
def appraising(opened, monkeypatch):
    monkeypatch.setattr(worths, "PRECISIONS", (0.1,))
    monkeypatch.setattr(worths, "SECONDS", 1000.0)
    return opened


def idle(hands):
    hands.settled().jobs._idle_time.wait()
    return hands.settled()


def test_cards_and_the_hint_name_a_harmful_pattern_and_an_edit_clears_them(appraising):
    hands = idle(appraising(SPOILED))
    cards = json.loads(json.dumps(hands.play["worth"], allow_nan=False))
    assert cards["Z"][0]["caption"].startswith("▼ costs")
    assert [cards["Z"][1]["kind"], cards["S"][0]["kind"]] == ["useless", "useful"]
    assert cards["I"][3]["words"] == "It can never fire."
    hint = hands.play["hint"]
    assert hint["text"] == f"Switching off Z 1 gains {cards['Z'][0]['caption'].split()[-1]}."
    with hands.lock:
        for step in hint["steps"]:
            hands.do(*step)
        assert hands.play["worth"]["Z"] == [None] * 3
    assert idle(hands).score["verdict"] == "better"
    assert hands.play["worth"]["Z"][1]["kind"] == "useful"


def test_a_verdict_never_waits_for_a_worth(appraising, monkeypatch):
    begun, released, stops = threading.Event(), threading.Event(), []

    def stuck(_self, _number, _precision, runner):
        stops.append(runner.stop)
        begun.set()
        released.wait()

    monkeypatch.setattr(Appraisal, "refine", stuck)
    hands = appraising()
    assert begun.wait(60)
    try:
        assert hands.do("toggle", "off").settled().score["verdict"] == "better"
        assert [stop.is_set() for stop in stops] == [True]
    finally:
        released.set()


def test_an_error_stays_on_show_while_worths_are_measured(appraising, monkeypatch):
    monkeypatch.setattr(worths, "SECONDS", 0.0)
    hands = idle(appraising(MENDED))
    monkeypatch.setattr(worths, "SECONDS", 1000.0)
    assert "not 5000" in idle(hands.do("improve", 5000)).message


def test_once_time_is_up_only_the_cards_on_show_are_filled_in(appraising, monkeypatch):
    monkeypatch.setattr(worths, "SECONDS", 0.0)
    hands = idle(appraising(MENDED))
    assert [piece for piece, cards in hands.play["worth"].items() if any(cards)] == ["I"]
    assert all(idle(hands.do("select", "T")).play["worth"]["T"])


@pytest.mark.slow
def test_a_gain_that_never_ends_is_a_bound(appraising):
    program = Program.parse("O .oo./.oo.\nO #oo/#oo")
    hands = idle(appraising(program).do("rules", {"pieces": "O", "width": 4}))
    assert hands.play["hint"]["text"].startswith("Switching off O 1 gains at least")
    assert hands.play["worth"]["O"][0]["caption"] == "▼ harmful"
