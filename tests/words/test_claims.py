"""The article's claims about look-ups. Time is the machine's, so these count the work that explains it."""

from bisect import bisect_left

import numpy as np
import pytest

from puzzlelab import InputError, words
from puzzlelab.words.rules import POOR_BITS, POOR_FACTOR, POOR_STEP

NOUNS = words.load("ru")
LETTERS = sorted(set("".join(NOUNS)))
RANDOM, REAL = (words.workload(NOUNS, name, 3000, seed=1) for name in ("random", "words"))


def trie_walks(queries):
    """For each query, the children that the trie tries at each letter. The sparse trie reads one slot for each."""
    trie = words.build(NOUNS, "trie").tables
    for query in queries:
        node, walk = 0, []
        for code in map(LETTERS.index, query):
            first = int(trie.first[node])
            letters = trie.letter[first : first + int(trie.children[node])].tolist()
            walk.append(range(first, first + min(bisect_left(letters, code) + 1, len(letters))))
            if code not in letters:
                break
            node = walk[-1][-1]
        yield walk


def test_the_sparse_trie_has_32_slots_for_each_node():
    assert 32 * 169_693 + 1 == 5_430_177  # the article's own two figures
    assert (
        words.build(NOUNS, "sparse").tables.slots.size
        == 32 * words.build(NOUNS, "trie").tables.first.size
    )


def test_the_7_percent_depends_on_how_the_index_is_searched():
    starts = np.array(
        [[bisect_left(NOUNS.words, it) for it in (q[:2], q, q[:2] + "\uffff")] for q in RANDOM]
    )
    scanned, bisected = (
        (starts[:, 1] - starts[:, 0] + 1).mean(),
        np.log2(starts[:, 2] - starts[:, 0] + 1).mean() + 1,
    )
    trie = np.mean([sum(map(len, walk)) for walk in trie_walks(RANDOM)])
    assert (
        5 * bisected < trie < scanned / 1.07
    )  # the trie makes fewer comparisons than one, and more than the other


def test_the_sparse_trie_wins_on_random_strings_because_they_fail_near_the_root():
    walks = list(trie_walks(RANDOM))
    steps, tries = np.mean(list(map(len, walks))), np.mean([sum(map(len, walk)) for walk in walks])
    assert steps < 3.5
    assert tries > 3 * steps


def test_on_real_words_the_sparse_trie_reads_far_more_memory():
    walks = list(trie_walks(REAL))
    nodes = np.array([step[-1] for walk in walks for step in walk])
    sparse_lines = np.unique(nodes).size  # each was found in a slot of its parent's 128-byte row
    trie_lines = np.unique(nodes // 16).size + 2 * np.unique(nodes // 64).size
    assert np.mean(list(map(len, walks))) > 9
    assert sparse_lines > 1.3 * trie_lines


def test_the_direct_array_ends_at_six_letters():
    assert words.build([word for word in NOUNS if len(word) <= 6], "direct").nbytes < 140e6
    with pytest.raises(InputError, match=r"would need 4\.43 GB"):
        words.build([word for word in NOUNS if len(word) <= 7], "direct")


def test_the_lever_is_no_law():
    """Both read one slot a letter, so by the rule they should cost the same memory."""
    sparse, double = (words.build(NOUNS, kind) for kind in ("sparse", "double-array"))
    assert sparse.nbytes > 100 * double.nbytes
    assert sparse.bits > 50 * double.bits


def test_the_poor_generator_is_visual_basics():
    first = (0x50000 * POOR_FACTOR + POOR_STEP) % 2**POOR_BITS / 2**POOR_BITS
    assert round(first, 7) == 0.7055475


def test_monkeys_meet_the_expectation_but_not_to_three_hundredths_of_a_percent():
    table = words.monkeys(NOUNS, 10_000_000, seed=1).set_index("length")
    assert table.loc[4:6, ["found_z", "distinct_z"]].abs().max().max() < 3
    at_100_million = 10 * table.expected
    assert at_100_million[4] ** -0.5 > 30 * 0.0003
    assert at_100_million[6] > 10
    assert at_100_million.loc[7:].sum() < 1.5


def test_counting_distinct_words_exposes_the_poor_generator():
    assert words.monkeys(NOUNS, 10_000_000, generator="poor", seed=1).distinct_z[0] < -10
