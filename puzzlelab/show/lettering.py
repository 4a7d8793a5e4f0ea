"""Users' words in a figure, in whatever script they are written."""

import unicodedata
from contextlib import suppress
from functools import cache

from matplotlib import font_manager, rcParams
from matplotlib.font_manager import FontProperties

from puzzlelab.show import style


def lettering(text: str) -> tuple[str, list[str]]:
    """`text` for matplotlib, and the font families to draw it with.

    A character that no installed font has is written as its code point, such as <4E2D>.
    """
    usual = rcParams["font.family"]
    shown = ""
    families = dict.fromkeys(usual)
    for letter in text:
        if family := _family_with(letter, *usual):
            shown += letter
            families[family] = None
        else:
            shown += f"<{ord(letter):04X}>"
    return style.literal(shown), list(families)


def breadth(text: str) -> int:
    """About how many Latin letters would take as much room as `lettering` needs."""
    shown, _ = lettering(text)
    return sum(2 if unicodedata.east_asian_width(letter) in "WF" else 1 for letter in shown)


def lacks_font(letter: str) -> bool:
    """Whether `lettering` has to write a character's code point."""
    return not _family_with(letter, *rcParams["font.family"])


@cache
def _family_with(letter: str, *preferred: str) -> str | None:
    files = {name: str(font_manager.findfont(FontProperties(family=[name]))) for name in preferred}
    for font in sorted(font_manager.fontManager.ttflist, key=lambda font: font.name):
        is_regular = (font.style, font.weight) == ("normal", 400)
        if is_regular and not font.name.startswith("Last Resort"):  # which has nothing but boxes
            files.setdefault(font.name, font.fname)
    for family, path in files.items():
        with suppress(OSError):  # matplotlib's list outlives a font that was removed
            if font_manager.get_font(path).get_char_index(ord(letter)):
                return family
    return None
