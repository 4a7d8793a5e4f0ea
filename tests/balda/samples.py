"""Small random word lists and boards that have many moves."""

UKRAINIAN = "абвгґдеєжзиіїйклмнопрстуфхцчшщьюя"
WIDEST = "".join(map(chr, range(0x4E00, 0x4E00 + 250)))
ALPHABETS = ["ab", "abcde", UKRAINIAN, WIDEST]


def word_list(rng, alphabet, count, longest=6):
    """Words in a few letters, which are returned too. More words bring in the whole alphabet."""
    ordered = sorted(alphabet)
    letters = [*rng.sample(ordered, min(3, len(ordered))), *ordered[30:33], ordered[-1]]
    found = {"".join(rng.choices(letters, k=rng.randint(1, longest))) for _ in range(count)}
    return sorted(found | {alphabet[at : at + 50] for at in range(0, len(alphabet), 50)}), letters


def board(rng, size, letters, empty):
    cells = rng.choices(letters, k=size * size)
    for at in rng.sample(range(size * size), empty):
        cells[at] = "."
    return ["".join(cells[at : at + size]) for at in range(0, size * size, size)]


def placements(moves):
    """The moves without their paths, since a move may have several."""
    return [move[:4] for move in moves]


def any_move(game, rng):
    moves = game.moves()
    return moves[rng.integers(len(moves))]
