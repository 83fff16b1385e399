"""This module reads FLEx's interlinear XML, the `.flextext` format."""

from collections import Counter
from collections.abc import Iterator
from xml.etree.ElementTree import Element

from treeling.errors import InputError
from treeling.interlinear.roles import Choices, account_of, check_names
from treeling.interlinear.sentences import described
from treeling.interlinear.utterances import Document, Morpheme, Utterance, Word
from treeling.readers import parse_xml

# FLEx has an item for each writing system. These are the roles whose language can be chosen.
_ITEMS = {
    "text": ("word", "txt"),
    "gloss": ("morph", "gls"),
    "class": ("word", "pos"),
    "translation": ("phrase", "gls"),
}
# How a morpheme is written, for files in which only its type says so.
_AFFIXES = {
    "prefix": "{}-",
    "suffix": "-{}",
    "infix": "-{}-",
    "proclitic": "{}=",
    "enclitic": "={}",
}


def read_flex(data: bytes, name: str, choices: Choices) -> Document:
    """Return the phrases of all the texts in a file. `choices` name writing systems."""
    root = parse_xml(data, name)
    if extra := choices.keys() - _ITEMS.keys():
        raise InputError(
            f"{name}: FLEx's files have no choice of {min(extra)}. Give --tier a writing system "
            f"for one of: {', '.join(_ITEMS)}."
        )
    check_names(choices, sorted({i.get("lang", "") for i in root.iter("item")}), name, "language")
    languages = {}
    for role, (tag, kind) in _ITEMS.items():
        items = root.iterfind(f".//{tag}/item[@type='{kind}']")
        for language, _ in Counter(i.get("lang", "") for i in items if i.text).most_common(1):
            languages[role] = language
    languages |= choices
    texts = _Texts(languages, unwanted={role for role, choice in choices.items() if not choice})
    utterances = [each for text in root.iter("interlinear-text") for each in texts.phrases(text)]
    return Document(utterances, f"FLEx's writing systems {account_of(languages)}")


class _Texts:
    def __init__(self, languages: dict[str, str], unwanted: set[str]) -> None:
        self.languages, self.unwanted = languages, unwanted

    def phrases(self, text: Element) -> Iterator[Utterance]:
        title: str | None = self._value(text, "title")
        short_title = self._value(text, "title-abbreviation") or title
        # Older versions of FLEx call a phrase `word` too.
        for number, phrase in enumerate(text.iterfind(".//phrases/*"), 1):
            segment = self._value(phrase, "segnum") or str(number)
            reference = f"{short_title} {segment}".strip()
            words = [*map(self._word, phrase.iterfind("words/word"))]
            yield Utterance(
                f"phrase {reference}",
                self._value(phrase, "txt", "text"),
                [word._replace(form=word.spelling) for word in words if word.spelling],
                reference,
                self._comments(phrase),
                title=title,
            )
            title = None

    def _comments(self, phrase: Element) -> list[tuple[str, str]]:
        comments = []
        items = phrase.findall("item")
        items.sort(key=lambda item: item.get("lang") != self.languages.get("translation"))
        for item in items:
            kind, language = item.get("type", ""), item.get("lang", "")
            if kind == "gls" and "translation" not in self.unwanted:
                comments.append((f"text_{language}" if language else "translation", _text(item)))
            elif kind not in ("gls", "txt", "segnum"):
                comments.append((kind, _text(item)))
        times = (phrase.get(f"{edge}-time-offset", "") for edge in ("begin", "end"))
        return comments + described("", phrase.get("speaker", ""), *times)

    def _word(self, word: Element) -> Word:
        morphemes = map(self._morpheme, word.iterfind("morphemes/morph"))
        return Word(
            self._value(word, "txt", "text") or self._value(word, "punct", "text"),
            tuple(filter(any, morphemes)),
            self._value(word, "gls", "gloss"),
            self._value(word, "pos", "class"),
        )

    def _morpheme(self, morph: Element) -> Morpheme:
        form = self._value(morph, "txt", "text") or self._value(morph, "cf", "text")
        if form and form == form.strip("-=~"):
            form = _AFFIXES.get(morph.get("type", ""), "{}").format(form)
        # An irregular form has its inflection around the gloss, as in `go` and `.pst`.
        parts = (self._value(morph, kind, "gloss") for kind in ("glsPrepend", "gls", "glsAppend"))
        return Morpheme(form, "".join(parts), self._value(morph, "msa", "class"))

    def _value(self, element: Element, kind: str, role: str = "") -> str:
        """Return an item's text in the role's language, or else in the first that has one."""
        if role in self.unwanted:
            return ""
        items = [item for item in element if item.get("type") == kind and _text(item)]
        chosen = (item for item in items if item.get("lang") == self.languages.get(role))
        return _text(next(chosen, items[0])) if items else ""


def _text(item: Element) -> str:
    return "".join(item.itertext()).strip()
