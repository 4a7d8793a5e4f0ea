"""A panel that draws the structures for the words that you type."""

import re

import ipywidgets

from puzzlelab import words
from puzzlelab.lab import checks
from puzzlelab.lab.units import bytes_text, count_text
from puzzlelab.show.controls import WIDE, Field, menu
from puzzlelab.show.lettering import lacks_font
from puzzlelab.show.panel import Panel
from puzzlelab.show.picture import Picture
from puzzlelab.show.words.structures import Drawing


class _StructureExplorer(Panel):
    def __init__(self, text: str, query: str) -> None:
        super().__init__("pl-words-structures")
        self.words = Field("Words", text, live=True, layout=WIDE)
        self.kind = menu("Structure", words.KINDS, "trie")
        self.query = Field("Look up", query, live=True)
        self.picture = Picture()
        self.arrange(self.words, [self.kind, self.query], self.status.widget, self.picture.widget)
        self.follow([self.words, self.kind, self.query], self._draw)

    def _draw(self) -> None:
        chosen = re.findall(r"[^\s,，、]+", self.words.value)
        query = self.query.value.strip()
        with self.picture.hidden_on_failure():
            drawing = Drawing(chosen, self.kind.value, query)
        self.picture.size = drawing.inches
        with self.picture.drawing() as ax:
            drawing.draw(ax)
        lexicon = drawing.lexicon
        size = count_text(len(lexicon), "word")
        text = f"{lexicon.kind}: {size} in {bytes_text(lexicon.nbytes)}."
        if query:
            text += f" “{query}” is {'one' if query in lexicon else 'not one'} of them."
        if any(lacks_font(letter) for letter in "".join([*chosen, query])):
            text += " Characters that matplotlib has no font for are drawn as their code points."
        self.status.say(text)


def structure_explorer(
    text: str = "bar bars bat bats cab car cars cat cats", query: str = "cars"
) -> ipywidgets.VBox:
    """Type a few words and a query, choose a structure, and see the look-up's path through it.

    Args:
        text: The words that it opens with, between spaces or commas: up to 12, of up to 16 letters.
        query: The word that it looks up at first. With "" nothing is lit.

    Returns:
        The panel. End a notebook's cell with it to show it.

    Example:
        >>> from puzzlelab import show
        >>> panel = show.words.structure_explorer("tea ten to", "ten")
    """
    text = checks.instance("text", text, str)
    query = checks.instance("query", query, str)
    return _StructureExplorer(text, query)
