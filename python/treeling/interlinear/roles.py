"""This module guesses from its name what a tier or a backslash marker holds."""

import re
from collections.abc import Collection, Mapping
from fnmatch import fnmatchcase
from functools import lru_cache
from typing import TypeAlias

from treeling.errors import InputError
from treeling.lexicon.keys import without_accents

ROLES = (
    *("text", "words", "morphemes", "gloss", "class", "translation"),
    *("ref", "speaker", "start", "end"),
)
OTHER = "other"  # known to have none of the roles
Choices: TypeAlias = Mapping[str, str]
"""The user's choice of a tier, marker or column for some roles. An empty name chooses none."""

# Where a name has words of several roles, the first role counts: `word-gls` holds glosses.
_WORDS = {
    OTHER: """note notes nota notas notiz comment comments comentario commentaire kommentar remarks
        ipa phon phone phones phoneme phonemes phonetic phonetics syll syllable syllables tone
        prosody gesture gestures gaze noise lit literal lemma type title source date variant
        комментарий""",
    "translation": """translation translations translated transl trans free trad traduccion
        traducao traduction ubersetzung terjemahan перевод fte ftn fts ftr ftf ftg tns""",
    "class": """pos xpos msa partofspeech wordclass class category cat wortart categoria categorie
        rps""",
    "gloss": """gloss glosses gls glo mgl meaning glosa glosas glose gloses glosse glossen rge
        глосса глоссы""",
    "morphemes": """morph morphs morpheme morphemes morphem morfema morfemas mor mph morf
        segmentation grammunits морфемы""",
    "words": "word words wrd wort worter mot mots palabra palabras palavra token tokens слова",
    "ref": "ref reference segnum number block utteranceid sentenceid",
    "start": "elanbegin begin start",
    "end": "elanend end",
    "text": """text txt texto texte transcription transcript transcripcion transcricao
        transkription trs orth ortho orthography orthographic utterance utterances utt sentence
        phrase spch speech satz ausserung текст""",
    "speaker": "elanparticipant speaker participant spkr spk",
}
_ABBREVIATIONS = {
    OTHER: "nt cm co cf hn lx ph dt so",
    "translation": "ft fn fe fr tf tl tn te f l e en eng english spanish french russian",
    "class": "ps p",
    "gloss": "ge gl gn gr gs gf g",
    "morphemes": "mb mr mo md m",
    "words": "wd wo gw w",
    "ref": "rf id",
    "speaker": "sp",
    "text": "tx t po or ut",
}
_ENGLISH = {"ge", "en", "eng", "english"}
_INITIALS = re.compile(r"[A-Z][A-Za-z][-_ ](.+)")  # as in `MD_tx`
_TABLES = [
    {role: set(without_accents(names).split()) for role, names in table.items()}
    for table in (_WORDS, _ABBREVIATIONS)
]


@lru_cache(1024)
def role_of(name: str) -> str | None:
    """Return the role that a name suggests, if any. A speaker's name after `@` does not count."""
    if (named := _INITIALS.fullmatch(name)) and (role := role_of(named[1])):
        return role
    parts = name_parts(name.partition("@")[0])
    if len(parts) > 1:  # a single letter beside other parts is a speaker's initial
        parts = [part for part in parts if len(part) > 1] + ["".join(parts)]
    for table in _TABLES:
        for role, names in table.items():
            if names.intersection(parts):
                return role
    return None


def name_parts(name: str) -> list[str]:
    """Return the words of a name such as `A_morph-gls` or `freeTranslation`, in lower case."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)
    return re.findall(r"[^\W\d_]+", without_accents(spaced.casefold()))


def is_english(name: str) -> bool:
    """Return whether a name says that its glosses are in English."""
    return not _ENGLISH.isdisjoint(name_parts(name.partition("@")[0]))


def is_chosen(name: str, choice: str) -> bool:
    """Return whether a choice means this name. It may leave out `@SPEAKER`, and may have a `*`."""
    pattern = choice.removeprefix("\\").replace("[", "[[]")
    return any(fnmatchcase(each, pattern) for each in (name, name.partition("@")[0]))


def check_choices(choices: Choices) -> None:
    """Refuse a role that does not exist."""
    for role in choices:
        if role not in ROLES:
            raise InputError(f"--tier has no role {role!r}. Choose from: {', '.join(ROLES)}.")


def check_names(choices: Choices, names: Collection[str], file: str, noun: str) -> None:
    """Refuse a choice that means none of a file's names."""
    for choice in filter(None, choices.values()):
        if not any(is_chosen(name, choice) for name in names):
            raise InputError(f"{file}: has no {noun} {choice!r}. Choose from: {', '.join(names)}.")


def account_of(chosen: Mapping[str, str]) -> str:
    """Return the names that were chosen for the roles, as `--tier` takes them."""
    return ", ".join(f"{role}={name}" for role, name in chosen.items())
