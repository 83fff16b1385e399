from itertools import count
from xml.etree.ElementTree import Element, SubElement, tostring

import pytest

from glossed import column
from treeling import InputError

PART, SAME, TIMED = "Symbolic_Subdivision", "Symbolic_Association", "Time_Subdivision"
TEXT = "Sa nurika, tem."
WORDS = ["sa", "nurika", "tem"]
MORPHEMES, GLOSSES, CLASSES = (
    [["sa"], ["nuri", "-ka"], ["tem"]],
    ["I", "go", "PST", "home"],
    ["pro", "v", "sfx", "n"],
)


class Eaf:
    """An ELAN file under construction. A dependent tier has a list of values for each parent."""

    def __init__(self):
        self.root, self.ids, self.made = Element("ANNOTATION_DOCUMENT"), count(1), {}
        self.order = SubElement(self.root, "TIME_ORDER")
        for kind in (PART, SAME, TIMED):
            SubElement(self.root, "LINGUISTIC_TYPE", LINGUISTIC_TYPE_ID=kind, CONSTRAINTS=kind)

    def slot(self, time=None):
        slot = SubElement(self.order, "TIME_SLOT", TIME_SLOT_ID=f"ts{next(self.ids)}")
        if time is not None:
            slot.set("TIME_VALUE", str(time))
        return slot.get("TIME_SLOT_ID")

    def add(self, tier, value, tag="ALIGNABLE_ANNOTATION", **attributes):
        annotation = SubElement(SubElement(tier, "ANNOTATION"), tag, attributes)
        annotation.set("ANNOTATION_ID", f"a{next(self.ids)}")
        SubElement(annotation, "ANNOTATION_VALUE").text = value
        self.made.setdefault(tier.get("TIER_ID"), []).append(annotation)
        return annotation.get("ANNOTATION_ID")

    def top(self, name, values, start=0, **attributes):
        tier = SubElement(self.root, "TIER", attributes, TIER_ID=name, LINGUISTIC_TYPE_REF="lt")
        for time, value in zip(count(start, 1000), values):
            self.add(
                tier, value, TIME_SLOT_REF1=self.slot(time), TIME_SLOT_REF2=self.slot(time + 900)
            )
        return self

    def below(self, name, parent, kind, values):
        tier = SubElement(self.root, "TIER", TIER_ID=name, LINGUISTIC_TYPE_REF=kind)
        tier.set("PARENT_REF", parent)
        for owner, own in zip(self.made[parent], values, strict=False):
            own, links = [own] if isinstance(own, str) else own, {}
            inner = [self.slot() for _ in own[1:]]
            slots = [owner.get("TIME_SLOT_REF1"), *inner, owner.get("TIME_SLOT_REF2")]
            for value, first, last in zip(own, slots, slots[1:], strict=False):
                if kind == TIMED:
                    self.add(tier, value, TIME_SLOT_REF1=first, TIME_SLOT_REF2=last)
                else:
                    links["ANNOTATION_REF"] = owner.get("ANNOTATION_ID")
                    links["PREVIOUS_ANNOTATION"] = self.add(tier, value, "REF_ANNOTATION", **links)
        tier[:] = tier[::-1]  # the links give the order, and the file need not
        return self

    def analysis(self, parent, names, kind=PART, morphemes=MORPHEMES):
        words, parts, glosses, classes = names.split()
        self.below(words, parent, kind, [WORDS]).below(parts, words, kind, morphemes)
        return self.below(classes, parts, SAME, CLASSES).below(glosses, parts, SAME, GLOSSES)

    def __bytes__(self):
        return tostring(self.root, "utf-8")


def standard(kind=PART):
    eaf = Eaf().top("tx", [TEXT]).below("ft", "tx", SAME, ["I went home."])
    return eaf.analysis("tx", "wd mb gl ps", kind)


def numbered(text="po"):
    eaf = Eaf().top("ref", ["tale.001"]).below(text, "ref", SAME, [TEXT])
    return eaf.below("ft", text, SAME, ["I went home."])


def without_words(morphemes):
    eaf = numbered().below("mb", "po", PART, [morphemes])
    return eaf.below("ge", "mb", SAME, GLOSSES).below("ps", "mb", SAME, CLASSES)


def from_flex():
    eaf = Eaf().top("A_paragraph", [""]).below("A_phrase-segnum-en", "A_paragraph", TIMED, ["1"])
    eaf.below("A_phrase-gls-en", "A_phrase-segnum-en", SAME, ["I went home."])
    eaf.below("A_phrase-txt-gn", "A_phrase-segnum-en", SAME, [TEXT])
    names = "A_word-txt-gn A_morph-txt-gn A_morph-gls-en A_morph-msa-en"
    return eaf.analysis("A_phrase-segnum-en", names).top("interlinear-text-title-en", ["A tale"])


def whole_lines():
    eaf = numbered().below("mb", "po", SAME, ["sa nuri-ka tem"])
    return eaf.below("gl", "mb", SAME, ["I go-PST home"]).below("ps", "mb", SAME, ["pro v-sfx n"])


SHAPES = {
    "symbolic": standard,
    "timed, with unaligned slots": lambda: standard(TIMED),
    "no word tier": lambda: without_words(["sa", "nuri", "-ka", "tem"]),
    "no word tier and no hyphens": lambda: without_words(["sa", "nuri", "ka", "tem"]),
    "tx holds the words": lambda: numbered("or").analysis("ref", "tx mr ge ps"),
    "names say nothing": lambda: (
        Eaf()
        .top("one", ["17"])
        .below("two", "one", SAME, ["I went home."])
        .below("three", "one", SAME, [TEXT])
        .analysis("one", "four five six seven")
    ),
    "from FLEx": from_flex,
    "whole lines": whole_lines,
    "an independent translation": lambda: (
        Eaf()
        .top("Ana", [TEXT])
        .analysis("Ana", "Wort Morphem Glosse Wortart")
        .top("Free Translation", ["I went home."], start=40)
        .top("notes", ["a dog barks"])
    ),
}


@pytest.mark.parametrize("shape", SHAPES)
def test_tiers_are_found(shape, imported, caplog):
    [sentence] = imported(bytes(SHAPES[shape]()))
    assert column(sentence, "form") == "Sa nurika , tem ."
    assert column(sentence, "Gloss") == "I go-PST _ home _"
    assert column(sentence, "MSeg") == "sa nuri-ka _ tem _"
    assert column(sentence, "xpos") == "pro v _ n _"
    assert sentence.metadata["translation"] == "I went home."
    assert (sentence.metadata["start_time"], sentence.metadata["end_time"]) == ("0", "900")
    assert "warning" not in caplog.text


def two_speakers():
    eaf = Eaf()
    for speaker, start in (("Ana", 500), ("Bo", 0)):
        ref, tx, mr = (f"{name}@{speaker}" for name in ("ref", "tx", "mr"))
        eaf.top(ref, ["1", "2", "3"], start).below(tx, ref, PART, [WORDS, ["", "wol"], []])
        eaf.below(mr, tx, PART, MORPHEMES).below(f"ge@{speaker}", mr, SAME, ["I", "go", "", "home"])
        eaf.below(f"gn@{speaker}", mr, SAME, ["yo", "ir", "-PAS", "casa"])
    return bytes(eaf)


def test_speakers_take_turns_and_empty_annotations_shift_nothing(imported, caplog):
    caplog.set_level("INFO", "treeling")
    found = [(each.metadata["speaker"], column(each, "Gloss")) for each in imported(two_speakers())]
    assert found == [("Bo", "I go-_ home"), ("Ana", "I go-_ home"), ("Bo", "_"), ("Ana", "_")]
    for phrase in ("words=tx@Ana", "gloss=ge@Bo", "left out gn@Ana, gn@Bo"):
        assert phrase in caplog.text


def test_a_choice_holds_for_every_speaker(imported):
    sentences = imported(two_speakers(), tiers={"gloss": "gn"})
    assert [column(each, "Gloss") for each in sentences[:2]] == ["yo ir-PAS casa"] * 2
    assert column(imported(two_speakers(), tiers={"gloss": ""})[0], "Gloss") == "_ _ _"
    with pytest.raises(InputError, match=r"no tier 'gx'\. Choose from: ref@Ana"):
        imported(two_speakers(), tiers={"gloss": "gx"})


@pytest.mark.parametrize(
    ("english", "taken"), [(GLOSSES, "I go-PST home"), (["I"], "yo ir-PAS casa")]
)
def test_english_glosses_are_taken_unless_they_are_few(english, taken, imported):
    eaf = (
        Eaf().top("ref", ["1"]).below("tx", "ref", PART, [WORDS]).below("mr", "tx", PART, MORPHEMES)
    )
    eaf.below("gn", "mr", SAME, ["yo", "ir", "PAS", "casa"]).below("ge", "mr", SAME, english)
    assert column(imported(bytes(eaf))[0], "Gloss") == taken


def test_tiers_named_after_speakers(imported):
    eaf = standard().top("Bo", ["Wol nuri."], 950, PARTICIPANT="Bo").top("gestures", ["nod"])
    assert [column(each, "form") for each in imported(bytes(eaf))][1:] == ["Wol nuri ."]
    eaf = Eaf().top("Ana", ["Sa.", "Tem."]).top("Bo", ["Wol."], 500)
    assert [each.metadata["speaker"] for each in imported(bytes(eaf))] == ["Ana", "Bo", "Ana"]
    assert len(imported(bytes(eaf), tiers={"text": "Bo"})) == 1


@pytest.mark.parametrize(
    "names",
    [
        "Speaker 1,Speaker 2",
        "M,F",
        "Ana,Mo",
        "MD_tx,CM_tx",
        "Speaker1_text,Bo_text",
        "trans@A,trans@B",
    ],
)
def test_a_speakers_name_is_not_taken_for_a_role(names, imported):
    first, second = names.split(",")
    eaf = Eaf().top(first, ["Sa tem.", "%ignore%"]).top(second, ["Wol nuri."], 500)
    assert [each.metadata["text"] for each in imported(bytes(eaf))] == ["Sa tem.", "Wol nuri."]


def test_a_tier_that_takes_turns_in_the_same_language_is_a_speaker(imported):
    eaf = standard().top("Maria", ["Tem wol."], 1000).top("room", ["a dog barks"], 2000)
    sentences = imported(bytes(eaf.top("careful", [TEXT])))
    assert [each.metadata["text"] for each in sentences] == [TEXT, "Tem wol."]


def test_speakers_may_share_independent_tiers(imported, caplog):
    caplog.set_level("INFO", "treeling")
    eaf = Eaf().top("Ana", ["sa tem"]).top("Bo", ["wol nuri"], 400).top("Kai", ["tem"], 1000)
    eaf.top("Translation", ["I am home.", "Home."]).top("Gloss", ["again go"], 400)
    found = [
        (each.metadata.get("translation"), column(each, "Gloss")) for each in imported(bytes(eaf))
    ]
    assert found == [("I am home.", "_ _"), (None, "again go"), ("Home.", "_")]
    assert "left out" not in caplog.text


@pytest.mark.parametrize(
    ("unit", "forms", "kind", "glosses", "expected"),
    [
        ("wd", WORDS, SAME, "I go-PST home", "I go-PST _ home _"),
        ("wd", WORDS, PART, ["", "go-PST", "home"], "_ go-PST _ home _"),
        ("mb", ["sa", "nuri", "-ka", "tem"], PART, GLOSSES, "I go-PST _ home _"),
    ],
)
def test_glosses_may_stand_beside_their_words(unit, forms, kind, glosses, expected, imported):
    eaf = Eaf().top("tx", [TEXT]).below(unit, "tx", PART, [forms])
    [sentence] = imported(bytes(eaf.below("gl", "tx", kind, [glosses])))
    assert (column(sentence, "Gloss"), sentence.metadata.get("translation")) == (expected, None)


def test_words_that_differ_from_the_text_keep_it(imported):
    eaf = Eaf().top("tx", ["Sa eh nurika tem", "Sa nur'ka"])
    first, second = imported(bytes(eaf.below("wd", "tx", PART, [WORDS, WORDS[:2]])))
    assert column(first, "form") == "Sa eh nurika tem"
    assert (column(second, "form"), second.metadata["text_orig"]) == ("sa nurika", "Sa nur'ka")


def test_what_belongs_to_no_word_is_reported_and_kept(imported, caplog):
    eaf = without_words(["sa", "nuri", "-ka", "wol", "tem"]).top("English", ["Later."], 5000)
    [sentence] = imported(bytes(eaf), tiers={"translation": "English"})
    assert sentence.metadata["unaligned_morphemes"] == "sa nuri -ka wol tem"
    assert sentence.metadata["without_text"] == "English: Later."
    assert "0:05.000" in caplog.text


def test_a_file_without_speech_or_with_a_cycle_is_refused(imported):
    with pytest.raises(InputError, match=r"among: gestures.*--tier text=TIER"):
        imported(bytes(Eaf().top("gestures", ["nod"])))
    with pytest.raises(InputError, match="depends on"):
        imported(bytes(standard()).replace(b'PARENT_REF="tx"', b'PARENT_REF="mb"'))
