"""This module gives the spellings by which a dictionary and a text are compared."""

import re
import unicodedata

from treeling.translit import LATEST_READING, normalize

BOUNDARIES = "-="
_FOLDED = str.maketrans("’‘ʼʻꞌ`´‐‑", "'''''''--")


def form_key(form: str) -> str:
    """Return a form as models see it, in lower case, and with one kind of apostrophe and hyphen."""
    [read] = normalize([form], LATEST_READING)
    return read.replace("İ", "i").casefold().translate(_FOLDED)


def lexical_part(gloss: str) -> str:
    """Return a gloss without its grammatical labels: `dog` for `3-dog.PL`."""
    parts = re.split(r"[-=.:;~<>\\\[\]()]+", gloss)
    return ".".join(p for p in parts if p and not p.isupper() and not p[0].isdigit())


def without_accents(key: str) -> str:
    """Return a key without accents, tone marks and vowel points."""
    letters = unicodedata.normalize("NFD", key)
    return "".join(letter for letter in letters if not unicodedata.combining(letter))
