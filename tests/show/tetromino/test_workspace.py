import pytest

from puzzlelab import InputError
from puzzlelab.lab import Estimate
from puzzlelab.show.tetromino.editing import hints
from puzzlelab.show.tetromino.editing.workspace import MAX_SCORES, State, Version, Workspace
from puzzlelab.tetromino import Pattern, Program, Rules, load, simulate
from puzzlelab.tetromino.programs.reach import doubt

TEXT = "; Mine\n\n; The Ts\nT ooo/#o#  ; notch\nS ?oo/oo#\nT ?o?/ooo/###\n; The end\n"


def workspace(text=TEXT):
    program = Program.parse(text)
    return Workspace(State(Version(program, Rules(), "as loaded"), program))


def pictures(space, piece):
    return [pattern.picture for pattern in space.now.program.for_piece(piece)]


def test_reordering_moves_a_pattern_with_its_comment_and_leaves_the_rest_of_the_text():
    space = workspace()
    space.select("T")
    space.reorder(1)
    assert (
        str(space.now.program)
        == "; Mine\n\n; The Ts\nT ?o?/ooo/###\nS ?oo/oo#\nT ooo/#o#  ; notch\n; The end\n"
    )
    assert space.place == ("T", 1)
    space.reorder(1)
    assert len(space.past) == 1


@pytest.mark.parametrize(
    ("line", "image"),
    [
        ("S ?oo/oo#", "Z oo?/#oo"),
        ("Z oo?/#oo", "S ?oo/oo#"),
        ("J ooo/#?o", "L ooo/o?#"),
        ("L ooo/o?#", "J ooo/#?o"),
        ("T ooo/#o. nowalls", "T ooo/.o# nowalls"),
        ("I oooo#", "I #oooo"),
        ("O oo#/oo?", "O #oo/?oo"),
    ],
)
def test_mirroring_adds_the_image_once(line, image):
    space = workspace(line)
    space.select(line[0])
    space.mirror()
    assert str(space.now.program) == f"{line}\n{image}\n"
    with pytest.raises(InputError, match="already there"):
        space.mirror()


def test_add_duplicate_paint_and_delete():
    space = workspace()
    space.select("O")
    space.add()
    space.duplicate()
    space.paint("oo#/oo#")
    assert pictures(space, "O") == ["oo#/oo#", "oo/oo/##"]
    space.delete()
    assert pictures(space, "O") == ["oo/oo/##"]


def test_a_bad_picture_changes_nothing():
    space = workspace()
    space.select("T")
    with pytest.raises(InputError, match="wrong shape"):
        space.paint("oo/oo")
    assert str(space.now.program) == TEXT


def test_no_pattern_is_added_past_the_limit():
    space = workspace("I oooo\n" * 1999)
    space.add()
    with pytest.raises(InputError, match="limit of 2,000"):
        space.add()
    assert len(space.now.program) == 2000


@pytest.mark.parametrize(
    ("edit", "expected"),
    [
        (("add",), "T ?o?/ooo/###\nS ?oo/oo#\nO oo/oo\nI oooo\nI oooo/####\n"),
        (("delete",), "T ?o?/ooo/###\nS ?oo/oo#\nO oo/oo\n"),
        (("paint", "oooo/#??#"), "T ?o?/ooo/###\nS ?oo/oo#\nO oo/oo\nI oooo/#??#\n"),
    ],
)
def test_an_edit_outlives_the_mending_of_a_typo(edit, expected):
    space = workspace("T ?o?/ooo/###\nS ?oo/oo#\nI oooo\n")
    space.set_text("T ?o?/ooo/###\nS ?oo/oo#\nO oo/o!\nI oooo\n", space.text)
    getattr(space, edit[0])(*edit[1:])
    space.set_text(space.text.replace("o!", "oo"), space.text)
    assert sorted(str(space.now.program).splitlines()) == sorted(expected.splitlines())


def test_typing_over_an_outdated_text_keeps_the_edits_that_it_did_not_show():
    space = workspace(shown := "I oooo\nO oo/oo\n")
    space.toggle("off")
    for line in ("t OOO/#O# ;a", "t OOO/#O# ;a no", "t OOO/#O# ;a notch"):
        space.set_text(typed := f"I oooo\nO oo/oo\n{line}", shown)
        shown = typed
    assert space.text == "I oooo off\nO oo/oo\nT ooo/#o#  ; a notch\n"


def test_a_full_history_keeps_the_best_and_the_baseline():
    space = workspace()
    space.record(space.now, Estimate(5, 4, 6, 100))
    for number in range(MAX_SCORES + 5):
        space.add()
        space.record(space.now, Estimate(99 if number == 0 else 10, 0, 100, 100))
    assert len(space.scores) == MAX_SCORES
    assert [score.mean.value for score in space.scores[:3]] == [5, 99, 10]


def test_history_keeps_a_versions_most_precise_score():
    space = workspace()
    for arm in (2, 0.5, 1):
        space.record(space.now, Estimate(10, 10 - arm, 10 + arm, 100))
    assert [score.mean.high for score in space.scores] == [10.5]


def test_patterns_that_can_never_match_are_doubted_and_no_others():
    assert "open sky" in doubt(Pattern("O", "#?/oo/oo"), Rules())
    assert "too big" in doubt(Pattern("I", "#oooo#", nowalls=True), Rules(width=5))
    assert not doubt(Pattern("I", "#oooo#"), Rules(width=4))
    assert not any(doubt(pattern, Rules()) for pattern in load("starter"))


@pytest.mark.parametrize("name", hints.CHALLENGES)
def test_every_challenge_can_be_passed_and_the_starter_passes_only_the_easiest(name):
    challenge = hints.CHALLENGES[name]

    def passes(program):
        run = simulate(
            load(program),
            rules=challenge.rules,
            games=100,
            max_pieces=6 * challenge.lines + 500,
            seed=1,
        )
        return challenge.is_passed(run.mean)

    assert passes("starter") == (name in ("Only O", "All seven: beginner"))
    assert passes("starter") or passes("champion")
