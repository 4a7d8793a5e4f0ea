"""Bingo: the exact law of generating cards by retrying, and tickets and strips that are fair."""

from puzzlelab.bingo.auditing.card_files import read_cards
from puzzlelab.bingo.auditing.report import Report, audit
from puzzlelab.bingo.counting import counts
from puzzlelab.bingo.dealing.cards import strips, tickets
from puzzlelab.bingo.export import write_csv, write_pdf
from puzzlelab.bingo.game_length import calls_law, room
from puzzlelab.bingo.retrying.generator import retry_counts, retry_pages
from puzzlelab.bingo.retrying.law import RetryLaw, page_law, retry_law
from puzzlelab.bingo.rules import Shape
from puzzlelab.bingo.study import compare_methods, rollbacks

__all__ = [
    "Report",
    "RetryLaw",
    "Shape",
    "audit",
    "calls_law",
    "compare_methods",
    "counts",
    "page_law",
    "read_cards",
    "retry_counts",
    "retry_law",
    "retry_pages",
    "rollbacks",
    "room",
    "strips",
    "tickets",
    "write_csv",
    "write_pdf",
]
