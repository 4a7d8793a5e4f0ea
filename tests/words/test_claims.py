"""The article's claims about look-ups. These count the work that explains the times."""

from bisect import bisect_left

import numpy as np
import pytest

from puzzlelab import InputError, words
from puzzlelab.words import reference
from puzzlelab.words.rules import POOR_BITS, POOR_FACTOR, POOR_STEP


@pytest.fixture(scope="module")
def queries(nouns):
    return {name: words.workload(nouns, name, 3000, seed=1) for name in ("random", "words")}


def trie_walks(nouns, queries):
    """For each query, the children that the trie tries at each letter."""
    trie = words.build(nouns, "trie").tables
    alphabet = sorted(set("".join(nouns)))
    for query in queries:
        node, walk = 0, []
        for code in map(alphabet.index, query):
            first = int(trie.first[node])
            letters = trie.letter[first : first + int(trie.children[node])].tolist()
            walk.append(range(first, first + min(bisect_left(letters, code) + 1, len(letters))))
            if code not in letters:
                break
            node = walk[-1][-1]
        yield walk


def test_the_sparse_trie_has_32_slots_for_each_node(nouns):
    """The article's trie has 169,693 nodes, and its sparse one a root and 5,430,176 slots."""
    shortest_first = sorted(reference.prefixes(nouns), key=lambda prefix: (len(prefix), prefix))
    held = shortest_first[1:169_693]
    assert words.build(held, "trie").tables.first.size == 169_693
    assert words.build(held, "sparse").tables.slots.size == 5_430_176


def test_the_7_percent_depends_on_how_the_index_is_searched(nouns, queries):
    def places(query):
        return [bisect_left(nouns.words, it) for it in (query[:2], query, query[:2] + "\uffff")]

    first, wanted, last = np.array(list(map(places, queries["random"]))).T
    scanned = (wanted - first + 1).mean()
    bisected = np.log2(last - first + 1).mean() + 1
    trie = np.mean([sum(map(len, walk)) for walk in trie_walks(nouns, queries["random"])])
    assert 5 * bisected < trie < scanned / 1.07  # comparisons of letters or words


def test_the_sparse_trie_wins_on_random_strings_because_they_fail_near_the_root(nouns, queries):
    walks = list(trie_walks(nouns, queries["random"]))
    steps = np.mean(list(map(len, walks)))  # the sparse trie reads one slot for each
    tries = np.mean([sum(map(len, walk)) for walk in walks])
    assert steps < 3.5
    assert tries > 3 * steps


def test_real_words_go_deep_into_the_sparse_trie_where_its_rows_are_nearly_empty(nouns, queries):
    sparse = words.build(nouns, "sparse").tables
    rows = sparse.slots.reshape(-1, sparse.letters)
    alphabet = sorted(set("".join(nouns)))

    def rows_read(texts):
        for text in texts:
            node = 0
            for letter in text:
                yield node
                node = int(rows[node, alphabet.index(letter)]) >> 1
                if not node:
                    break

    for_words, for_random = (list(rows_read(queries[name])) for name in ("words", "random"))
    assert len(for_words) > 9 * len(queries["words"])
    assert len(set(for_words)) > 10 * len(set(for_random))
    assert np.median(np.count_nonzero(rows[sorted(set(for_words))], axis=1)) == 1
    assert np.median(np.count_nonzero(rows[for_random], axis=1)) > 16


def test_the_direct_array_ends_at_six_letters(nouns):
    assert words.build([word for word in nouns if len(word) <= 6], "direct").nbytes < 140e6
    with pytest.raises(InputError, match=r"would need 4\.43 GB"):
        words.build([word for word in nouns if len(word) <= 7], "direct")


def test_the_lever_is_no_law(nouns):
    """Both read one slot a letter, so by the rule they should cost the same memory."""
    sparse, double = (words.build(nouns, kind) for kind in ("sparse", "double-array"))
    assert sparse.nbytes > 100 * double.nbytes
    assert sparse.bits > 50 * double.bits


def test_the_poor_generator_is_visual_basics():
    first = (0x50000 * POOR_FACTOR + POOR_STEP) % 2**POOR_BITS / 2**POOR_BITS
    assert round(first, 7) == 0.7055475


def test_monkeys_meet_the_expectation_but_not_to_three_hundredths_of_a_percent(nouns):
    table = words.monkeys(nouns, 10_000_000, seed=1).set_index("length")
    assert table.loc[4:6, ["found_z", "distinct_z"]].abs().max().max() < 3
    at_100_million = 10 * table.expected
    assert at_100_million[4] ** -0.5 > 30 * 0.0003
    assert at_100_million[6] > 10
    assert at_100_million.loc[7:].sum() < 1.5


def test_counting_distinct_words_exposes_the_poor_generator(nouns):
    assert words.monkeys(nouns, 10_000_000, generator="poor", seed=1).distinct_z[0] < -10
