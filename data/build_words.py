"""Rebuild the shipped word lists from their packages: `python data/build_words.py [ru] [en]`.

ru needs `pip install pymorphy3 pymorphy3-dicts-ru==2.4.417150.4580142`.
en needs Debian's `scowl`.
"""

import gzip
import hashlib
import re
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path

FOLDER = Path(__file__).parent / "words"
SCOWL = Path("/usr/share/dict/scowl")
SCOWL_NOTICE = Path("/usr/share/doc/scowl/copyright")
SCOWL_LEVEL = 60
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


def main(names: list[str]) -> None:
    sources = {"ru": russian, "en": english}
    if not set(names) <= set(sources):
        sys.exit(__doc__)
    for name in names or sources:
        words = sorted(set(sources[name]()))
        content = "".join(f"{word}\n" for word in words).encode()
        (FOLDER / f"{name}.txt.gz").write_bytes(gzip.compress(content, mtime=0))
        print(f"{name}: {len(words):,} words, SHA-256 {hashlib.sha256(content).hexdigest()}")


if __name__ == "__main__":
    main(sys.argv[1:])
