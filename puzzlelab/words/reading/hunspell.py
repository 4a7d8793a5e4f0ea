"""Hunspell's dictionaries, as hunspell(5) describes them: stems in a .dic, and flags in an .aff."""

import re
from collections import defaultdict

from puzzlelab.words.reading.line_shapes import visible

_ENTRY = re.compile(r"(?P<stem>(\\/|[^/])*)(/(?P<flags>\S*))?")
COUNT = re.compile(r"\s*\d+[ \t]*(#.*)?$", re.MULTILINE)  # of stems, on the first line
# Python knows "microsoft-cp1251" and "TIS620-2533" by shorter names.
_SET = re.compile(rb"(?m)^(?:\xef\xbb\xbf)?[ \t]*SET[ \t]+(?:microsoft-)?(TIS620|[-\w]+)")
_MORPHOLOGY = re.compile(r"\t| \w\w:| #")
_FLAG_PATTERNS = {"long": "..", "num": r"\d+"}
_BARS = {
    "FORBIDDENWORD": "forbidden by the .aff file",
    "ONLYINCOMPOUND": "only a part of compounds, says the .aff file",
}


def affix_name(name: str) -> str:
    """The name of a dictionary's .aff file. Any other name is returned as it is."""
    return re.sub(r"\.DIC$", ".AFF", re.sub(r"\.dic(\.gz)?$", ".aff", name))


def declared_encoding(affixes: bytes) -> str | None:
    """The encoding of both files, if the .aff has a SET line."""
    found = _SET.search(affixes)
    return found[1].decode() if found else None


class Affixes:
    """What an .aff file says about which stems are words by themselves."""

    def __init__(self, content: bytes, encoding: str) -> None:
        """`encoding` is the .dic file's. Flags may be bytes that are no character in it."""
        text = content.decode(encoding, "surrogateescape").lstrip("\ufeff")
        rules: dict[str, list[list[str]]] = defaultdict(list)
        for line in re.split("[\r\n]", text):
            fields = re.findall(r"[^ \t]+", line)
            if len(fields) > 1:
                rules[fields[0]].append(fields[1:])
        style = rules["FLAG"][0][0] if rules["FLAG"] else ""
        self._flag = re.compile(_FLAG_PATTERNS.get(style, "."))
        self._aliases = {str(number): rule[0] for number, rule in enumerate(rules["AF"]) if number}
        self._bars = {rule[0]: reason for key, reason in _BARS.items() for rule in rules[key]}
        self._needy = {rule[0] for rule in rules["NEEDAFFIX"] + rules["PSEUDOROOT"]}
        # A stem that needs an affix is a word all the same if it takes one that changes nothing.
        self._idle: set[str] = set()
        affix_rules = [rule for rule in rules["SFX"] + rules["PFX"] if len(rule) > 2]
        for flag, removed, affix, *_ in affix_rules:
            added, _, further = affix.partition("/")
            if removed == added and not self._flags(further) & {*self._bars, *self._needy}:
                self._idle.add(flag)

    def entry(self, line: str) -> tuple[str, str]:
        """The stem on a line of the .dic file, and why it is no word, if it isn't."""
        if line.startswith("\t") or COUNT.match(line):
            return "", "a comment, or the count of words"
        parts = _ENTRY.match(_MORPHOLOGY.split(visible(line), maxsplit=1)[0])
        assert parts  # it matches the empty string
        flags = self._flags(parts["flags"] or "")
        reasons = [reason for flag, reason in self._bars.items() if flag in flags]
        if flags & self._needy and not flags & self._idle:
            reasons.append("no word without an affix, says the .aff file")
        return parts["stem"].replace("\\/", "/").strip(), next(iter(reasons), "")

    def _flags(self, text: str) -> set[str]:
        return set(self._flag.findall(self._aliases.get(text, text)))
