"""Word lists, twelve ways to look a word up, and the experiments that compare them."""

from puzzlelab.words.lexicon import KINDS, Lexicon, build
from puzzlelab.words.random_typing import monkeys
from puzzlelab.words.reading.word_files import load
from puzzlelab.words.rules import WordList
from puzzlelab.words.study import compare, frontier, recommend
from puzzlelab.words.timing.workloads import WORKLOADS, resized, workload

__all__ = [
    "KINDS",
    "WORKLOADS",
    "Lexicon",
    "WordList",
    "build",
    "compare",
    "frontier",
    "load",
    "monkeys",
    "recommend",
    "resized",
    "workload",
]
