import json
import zipfile

import numpy as np
import pytest

from puzzlelab import InputError, tetromino
from tests.tetromino.samples import CASES, STARTER

FROZEN = CASES / "learned-format-1.npz"
EXACT = 6.580058


def test_format_1_opens_whole_and_plays_as_it_did():
    player = tetromino.load(FROZEN)
    assert player.rules == tetromino.Rules(width=4, height=4, ending="overflow")
    assert (player.seed, len(player.curve)) == (1, 3)
    assert player.mean.low < EXACT < player.mean.high
    assert tetromino.exact_mean(player, rules=player.rules) == pytest.approx(EXACT)


@pytest.mark.parametrize("name", ["mine.npz", "мой игрок", "mine.txt"])
def test_a_saved_player_comes_back_whatever_its_name(name, tmp_path):
    for player in (tetromino.load(FROZEN), tetromino.load(FROZEN).with_lookahead()):
        player.save(tmp_path / name)
        back = tetromino.load(tmp_path / name)
        assert (back, repr(back), back.seed) == (player, repr(player), player.seed)
        assert back.curve.equals(player.curve)
    assert [path.name for path in tmp_path.iterdir()] == [name]


def test_a_player_and_a_program_do_not_replace_each_other(tmp_path):
    player = tetromino.load(FROZEN)
    for first, second in ((player, STARTER), (STARTER, player)):
        first.save(tmp_path / "mine", overwrite=True)
        with pytest.raises(InputError, match="overwrite"):
            second.save(tmp_path / "mine")
        assert tetromino.load(tmp_path / "mine") == first


@pytest.mark.parametrize(
    "damage",
    [
        lambda content: b"",
        lambda content: content[: len(content) // 2],
        lambda content: content[:5000] + bytes([content[5000] ^ 1]) + content[5001:],
        lambda content: content.replace(b"\n", b"\r\n"),
    ],
    ids=["empty", "cut short", "one bit", "line endings"],
)
def test_a_damaged_file_is_refused(damage, tmp_path):
    (tmp_path / "mine.npz").write_bytes(damage(FROZEN.read_bytes()))
    with pytest.raises(InputError, match=r"mine\.npz.*damaged"):
        tetromino.load(tmp_path / "mine.npz")


def test_a_later_format_and_a_pickle_are_refused(tmp_path):
    with np.load(FROZEN) as archive:
        about, weights = json.loads(str(archive["about"])), archive["weights"]
    np.savez(tmp_path / "later.npz", about=json.dumps(about | {"format": 2}), weights=weights)
    with pytest.raises(InputError, match=r"format 2.*upgrade"):
        tetromino.load(tmp_path / "later.npz")
    np.savez(tmp_path / "pickle.npz", about=json.dumps(about), weights=weights.astype(object))
    assert zipfile.is_zipfile(tmp_path / "pickle.npz")
    with pytest.raises(InputError, match="not a learned player"):
        tetromino.load(tmp_path / "pickle.npz")
