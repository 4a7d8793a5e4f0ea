"""Users' words in a figure, in whatever script they are written."""

import unicodedata
from functools import cache

from matplotlib import font_manager, rcParams

from puzzlelab.show import style


def lettering(text: str) -> tuple[str, list[str]]:
    """`text` for matplotlib, and the font families to draw it with.

    A character that no installed font has is written as its code point, such as <4E2D>.
    """
    found = [_family_with(letter, *rcParams["font.family"]) for letter in text]
    shown = (it if family else f"<{ord(it):04X}>" for it, family in zip(text, found, strict=True))
    families = dict.fromkeys([*rcParams["font.family"], *filter(None, found)])
    return style.literal("".join(shown)), list(families)


def breadth(text: str) -> int:
    """About how many Latin letters would take as much room as `lettering` needs."""
    shown, _ = lettering(text)
    return sum(2 if unicodedata.east_asian_width(letter) in "WF" else 1 for letter in shown)


def lacks_font(letter: str) -> bool:
    """Whether `lettering` has to write a character's code point."""
    return not _family_with(letter, *rcParams["font.family"])


@cache
def _family_with(letter: str, *preferred: str) -> str | None:
    upright = (font for font in font_manager.fontManager.ttflist if font.style == "normal")
    # The Last Resort font has a box for every character.
    installed = sorted({font.name for font in upright if not font.name.startswith("Last Resort")})
    for family in (*preferred, *installed):
        path = font_manager.findfont(font_manager.FontProperties(family=[family]))
        if font_manager.get_font(path).get_char_index(ord(letter)):
            return family
    return None
