"""This module reads LIFT, the XML in which FLEx and WeSay export dictionaries."""

from collections import Counter
from collections.abc import Iterator
from xml.etree.ElementTree import Element

from treeling.errors import InputError
from treeling.lexicon.entries import Entry, make_entries

# The marks before and after a morpheme of each type. LIFT may leave them out.
_BOUNDARIES = {
    "prefix": ("", "-"),
    "prefixing interfix": ("", "-"),
    "suffix": ("-", ""),
    "suffixing interfix": ("-", ""),
    "infix": ("-", "-"),
    "infixing interfix": ("-", "-"),
    "proclitic": ("", "="),
    "enclitic": ("=", ""),
}


def read_lift(root: Element, name: str) -> Iterator[Entry]:
    """Yield an entry for each sense of each headword, allomorph and variant."""
    if root.tag != "lift":
        raise InputError(
            f"{name}: is XML with the root <{root.tag}>, not a LIFT dictionary. "
            "In FLEx, export the lexicon as LIFT."
        )
    records = [record for record in root.iterfind("entry") if not record.get("dateDeleted")]
    by_id = {
        identifier: record
        for record in records
        for element in (record, *record.iter("sense"))
        for identifier in filter(None, (element.get("id"), element.get("guid")))
    }
    languages = Counter(gloss.get("lang", "") for gloss in root.iter("gloss"))
    for record in records:
        main = record
        if record.find("sense") is None:  # a variant, which points to its main entry
            links = record.iterfind("relation[@type='_component-lexeme']")
            main = next((by_id[ref] for link in links if (ref := link.get("ref")) in by_id), main)
        headwords = _texts(main, "lexical-unit/form") | _texts(main, "citation/form")
        for form, language, morph_type in _forms(record):
            is_affix = morph_type.endswith("fix")
            lemma = "" if is_affix else headwords.get(language, "").lstrip("*")
            for sense in (*main.iter("sense"), *main.iter("subsense")):
                word_class = _value(sense, "grammatical-info")
                # An inflectional affix has the class of the words that take it.
                derives = _value(sense, "grammatical-info/trait[@name='type']") == "derivAffix"
                for entry in make_entries(form, _gloss(sense, languages), word_class, lemma):
                    yield entry._replace(upos="") if is_affix and not derives else entry


def _forms(record: Element) -> Iterator[tuple[str, str, str]]:
    """Yield each spelling of an entry, with its writing system and its type of morpheme."""
    trait = "trait[@name='morph-type']"
    places = [(record, "lexical-unit/form"), (record, "citation/form")]
    for element, path in places + [(variant, "form") for variant in record.iterfind("variant")]:
        morph_type = _value(element, trait) or _value(record, trait)
        for language, form in _texts(element, path).items():
            if morph_type in _BOUNDARIES:
                before, after = _BOUNDARIES[morph_type]
                yield before + form.strip("-=") + after, language, morph_type
            else:
                yield form.lstrip("*"), language, morph_type  # `*` marks a bound root


def _gloss(sense: Element, languages: Counter[str]) -> str:
    """Return the gloss, or else the definition, in English or the dictionary's main language."""
    texts = _texts(sense, "gloss") or _texts(sense, "definition/form")
    best = max(texts, key=lambda language: (language == "en", languages[language]), default="")
    return texts.get(best, "")


def _texts(element: Element, path: str) -> dict[str, str]:
    """Return the first text in each writing system, apart from the names of sound files."""
    texts: dict[str, str] = {}
    for child in element.iterfind(path):
        language = child.get("lang", "")
        text = "".join(part for inner in child.iterfind("text") for part in inner.itertext())
        if text.strip() and not language.endswith("-audio"):
            texts.setdefault(language, text.strip())
    return texts


def _value(element: Element, path: str) -> str:
    child = element.find(path)
    return "" if child is None else child.get("value", "")
