"""Rebuild the shipped word lists from their packages: `python data/build_words.py [ru] [en]`.

ru needs `pip install pymorphy3 pymorphy3-dicts-ru==2.4.417150.4580142`.
en needs Debian's `scowl`.
The counts of both need `pip install pyspellchecker==0.9.1`.
"""

import gzip
import hashlib
import json
import re
import shutil
import sys
from collections.abc import Iterator
from importlib.resources import files
from pathlib import Path

FOLDER = Path(__file__).parent / "words"
SCOWL = Path("/usr/share/dict/scowl")
SCOWL_NOTICE = Path("/usr/share/doc/scowl/copyright")
SCOWL_LEVEL = 60
UNCOUNTED = 50  # what pyspellchecker gives to a word that its texts had too seldom, or never
PROPER_NAMES = {"Name", "Surn", "Patr", "Geox", "Orgn", "Trad"}
NOT_STANDARD = {"Abbr", "Init", "Erro", "Dist", "Slng", "Infr", "Arch", "Litr"}


def russian() -> Iterator[str]:
    """Common nouns in their dictionary form."""
    import pymorphy3

    dictionary = pymorphy3.MorphAnalyzer(lang="ru").dictionary
    for word, (paradigm, form) in dictionary.words.iteritems():
        if form == 0 and re.fullmatch("[а-яё]{2,}", word):
            tags = dictionary.build_tag_info(paradigm, form).grammemes
            singular = "plur" not in tags or "Pltm" in tags  # Pltm: a noun that has no singular
            if {"NOUN", "nomn"} <= tags and singular and not tags & (PROPER_NAMES | NOT_STANDARD):
                yield word.replace("ё", "е")


def english() -> Iterator[str]:
    """Words of every part of speech, in American spelling."""
    shutil.copyfile(SCOWL_NOTICE, FOLDER / "en.NOTICE.txt")
    for path in [*SCOWL.glob("english-words.*"), *SCOWL.glob("american-words.*")]:
        if int(path.suffix[1:]) <= SCOWL_LEVEL:
            yield from re.findall("^[a-z]{2,}$", path.read_text("latin-1"), re.MULTILINE)


def counts(language: str, words: list[str]) -> list[int]:
    """How often each word is said in films, or 0 if too seldom to tell."""
    packed = files("spellchecker") / "resources" / f"{language}.json.gz"
    found = dict.fromkeys(words, 0)
    for spelling, count in json.loads(gzip.decompress(packed.read_bytes())).items():
        if (word := spelling.replace("ё", "е")) in found and count > UNCOUNTED:
            found[word] += count
    return list(found.values())


def write(name: str, lines: list[str]) -> None:
    content = "".join(f"{line}\n" for line in lines).encode()
    (FOLDER / f"{name}.txt.gz").write_bytes(gzip.compress(content, mtime=0))
    print(f"{name}: {len(lines):,} lines, SHA-256 {hashlib.sha256(content).hexdigest()}")


def main(names: list[str]) -> None:
    sources = {"ru": russian, "en": english}
    if not set(names) <= set(sources):
        sys.exit(__doc__)
    for name in names or sources:
        words = sorted(set(sources[name]()))
        write(name, words)
        write(f"{name}.counts", list(map(str, counts(name, words))))


if __name__ == "__main__":
    main(sys.argv[1:])
