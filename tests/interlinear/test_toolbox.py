import unicodedata

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from glossed import column
from treeling import InputError

WORDS = [  # each word's form, and its morphemes with their glosses and classes
    ("ñúmaŋa", [("ñúma", "dog", "n"), ("-ŋa", "-ERG", "-sfx")]),
    ("kɨʔɨ", [("kɨʔɨ", "fish", "n")]),
    ("atɔ̃ri", [("a-", "3-", "pfx-"), ("tɔ̃", "eat", "vt"), ("=ri", "PST", "cl")]),
]
GLOSSES = "dog-ERG fish 3-eat=PST"
WIDTHS = {
    "characters": len,
    "bytes": lambda text: len(text.encode()),
    "visible": lambda text: sum(not unicodedata.combining(c) for c in text),
    "ragged": lambda text: 3 * len(text) % 5,
}


def bundle(words, width=len, markers=("tx", "mb", "ge", "ps")):
    def padded(cells):
        most = max(map(width, cells))
        return [cell + " " * (most - width(cell) + 1) for cell in cells]

    columns = []
    for form, morphemes in words:
        below = ["".join(cells) for cells in zip(*map(padded, morphemes), strict=True)]
        columns.append(padded([form, *below]))
    lines = ("".join(cells).rstrip() for cells in zip(*columns, strict=True))
    return "".join(f"\\{marker} {line}\n" for marker, line in zip(markers, lines, strict=True))


@pytest.mark.parametrize("width", WIDTHS)
def test_wrapped_lines_in_any_padding(width, imported):
    parts = (bundle(words, WIDTHS[width]) for words in (WORDS[:2], WORDS[2:]))
    record = "\n".join(parts) + "\n\\ft The dog ate\nthe fish.\n\\nt told twice\n"
    text = f"\\_sh v3.0  400  Text\n\\id Dogs\n\\ref d 1\n{record}\n\\ref d 2\n{record}"
    first, second = imported(text.replace("\n", "\r\n").encode("utf-8-sig"))
    for sentence in (first, second):
        assert column(sentence, "form") == "ñúmaŋa kɨʔɨ atɔ̃ri"
        assert column(sentence, "Gloss") == column(sentence, "MGloss") == GLOSSES
        assert column(sentence, "MSeg") == "ñúma-ŋa kɨʔɨ a-tɔ̃=ri"
        assert column(sentence, "xpos") == "n n vt"
        assert sentence.metadata["translation"] == "The dog ate the fish."
        assert sentence.metadata["nt"] == "told twice"
    assert first.metadata["title"] == "Dogs"
    assert second.metadata["sent_id"].startswith("d-2-")


@pytest.mark.parametrize("width", ["characters", "bytes", "visible"])
def test_columns_place_gaps_and_glosses_of_two_words(width, imported):
    words = [
        ("ñúmaŋa", [("ñúma", "", "n"), ("ŋa", "ERG", "sfx")]),
        ("kɨʔɨ", [("", "", "")]),
        ("tɔ̃", [("tɔ̃", "eat up", "vt")]),
    ]
    [sentence] = imported(bundle(words, WIDTHS[width]))
    assert [(word["misc"] or {}).get("Gloss") for word in sentence] == ["_-ERG", None, "eat up"]
    assert column(sentence, "MSeg") == "ñúma-ŋa _ tɔ̃"


@pytest.mark.parametrize(
    ("lines", "glosses", "kept"),
    [
        ("\\m sa nuri-ka tem\n\\g I go-PST", "_ _ _", "I go-PST"),
        ("\\m sa nuri-ka tem\n\\g I go-PST to home", "_ _ _", "I go-PST to home"),
        ("\\m sa nuri-ka tem\n\\g go-PST my home", "_ _ _", "go-PST my home"),
        ("\\m sa nuri -ka tem\n\\g go -PST my home", "_ _ _", "go -PST my home"),
        ("\\m sa nuri-ka te-m\n\\g I-ERG go at-home", "_ _ _", "I-ERG go at-home"),
        ("\\m sa nuri-ka tem\n\\g I-ERG go at-home", "I-ERG go at-home", None),
        ("\\m sa tem\n\\g I home", "I _ home", "I home"),
        ("\\m sa nuri-ka wol tem\n\\g I go-PST again home", "I go-PST home", "I go-PST again home"),
        ("\\m nuri-ka tem wol\n\\g go-PST home again", "_ go-PST home", "go-PST home again"),
        ("\\m sa nuri ka tem\n\\g I go PST home", "I go-PST home", None),
        ("\\m sa nuri - ka tem\n\\g I go - PST home", "I go-PST home", None),
        ("\\m sa nuri -ka tem\n\\g I go-PST home", "I go-PST home", None),
        ("\\m sa nuri -ka tem\n\\g I *** -PST home", "I _-PST home", None),
        ("\\m sa\tnuri-ka\ttem\n\\g I\t\thome", "I _ home", None),
        ("\\g I go-PST home", "I go-PST home", None),
        ("\\m\n\\g", "_ _ _", None),
    ],
)
def test_lines_that_differ_are_never_shifted(lines, glosses, kept, imported, caplog):
    [sentence] = imported(f"\\t sa nurika tem\n{lines}\n\\l I went home.\n")
    assert column(sentence, "form") == "sa nurika tem"
    assert column(sentence, "Gloss") == glosses
    assert sentence.metadata.get("unaligned_gloss") == kept
    assert ("do not fit their words" in caplog.text) == bool(kept)


@pytest.mark.parametrize(
    "lines",
    [
        "\\tx pɔ́жɔ́ mɨŋopo\n\\mb pɔ́жɔ́ mɨŋo -po\n\\ge small       tree   -PST",
        "\\tx kale           tamu\n\\mb ka -le ta -mu\n\\ge a  -PL tree -PST",
    ],
)
def test_columns_that_fit_by_chance_shift_nothing(lines, imported):
    assert column(imported(lines)[0], "Gloss").endswith(" tree-PST")


def test_a_fault_stays_in_its_own_part_of_a_wrapped_sentence(imported):
    text = "\\ref 1\n\\tx a b\n\\ge A\n\n\\tx c\n\\ge C\n\n\\tx d e\n\\ge D E F\n"
    assert column(imported(text)[0], "Gloss") == "_ _ C _ _"


def test_each_line_may_wrap_by_itself(imported):
    text = "\\ref 1\n\\tx sa nurika\ntem\n\\mb sa nuri\n\\mb -ka tem\n\\ge I go -PST\n\\ge home\n"
    assert column(imported(text)[0], "Gloss") == "I go-PST home"


@pytest.mark.parametrize("glosses", ["I say-PST go", "I say-PST , “ go ! ”", "I say-PST, “go!”"])
def test_punctuation_is_a_token_and_has_no_gloss(glosses, imported):
    [sentence] = imported(f"\\t Sa k'ita(n), “nuri'!”\n\\g {glosses}\n")
    assert column(sentence, "form") == "Sa k'ita(n) , “ nuri' ! ”"
    assert column(sentence, "Gloss") == "I say-PST _ _ go _ _"


def test_a_colon_that_is_used_inside_words_is_a_letter(imported):
    assert column(imported("\\t ka:n ma:t ta:\n\\l x")[0], "form") == "ka:n ma:t ta:"
    assert column(imported("\\t kan mat ta:\n\\l x")[0], "form") == "kan mat ta :"


def test_sigmorphon_records_need_no_translation(imported):
    text = "\\t xkoj\n\\m x-k-oj\n\\p TAM-PERS-VT\n\\g COM-3-use\n\n\\t re\n\\g he\n\\l He.\n"
    first, second = imported(text)
    assert (column(first, "xpos"), column(first, "MPos")) == ("VT", "TAM-PERS-VT")
    assert second.metadata["translation"] == "He."


def test_without_references_a_translation_ends_a_sentence(imported):
    text = "\\sp Ana\n\\tx a\n\\ge A\n\n\\tx b\n\\ge B\n\\ft ab\n\n\\sp Bo\n\\tx c\n\\ft c\n"
    found = [(column(each, "form"), each.metadata["speaker"]) for each in imported(text)]
    assert found == [("a b", "Ana"), ("c", "Bo")]


@pytest.mark.parametrize(
    "record",
    [
        "\\ft {0}\n\\tx {0}\n\\ge {0}\n",
        "\\tx {0}\n\\ge {0}\n\\ft {0}\n\\ref {0}\n",
        "\\t {0}\n\\lx {0}\n\\g {0}\n\\f {0}\n",
    ],
)
def test_fields_stay_with_their_sentence_in_any_order(record, imported):
    sentences = imported("\n".join(map(record.format, "abc")))
    for sentence, own in zip(sentences, "abc", strict=True):
        assert column(sentence, "Gloss") == sentence.metadata["translation"] == own
        assert sentence.metadata.get("ref", own) == own


def test_sentences_are_not_merged_for_want_of_a_reference_or_a_translation(imported):
    text = "\\tx a.\n\n\\tx b\n\\ft B\n\n\\tx c\n\\ft C\n\n\\tx d\n\\ft D\n"
    for head in ("", "\\ref Smith 1990\n"):
        found = [each.metadata.get("translation") for each in imported(head + text)]
        assert found == [None, "B", "C", "D"]


@pytest.mark.parametrize(
    ("text", "morphemes", "glosses", "expected"),
    [
        ("sa ka tem", "sa =ka tem", "I =TOP home", "I =TOP home"),
        ("sa sumulat tem", "sa -um- sulat tem", "I -AV- write home", "I -AV-write home"),
        ("sa sumulat tem", "sa sulat -um- tem", "I write -AV- home", "I write-AV- home"),
        ("sa susulat tem", "sa su~ sulat tem", "I IPFV~ write home", "I IPFV~write home"),
    ],
)
def test_clitics_infixes_and_reduplicants_find_their_words(
    text, morphemes, glosses, expected, imported
):
    [sentence] = imported(f"\\tx {text}\n\\mb {morphemes}\n\\ge {glosses}\n")
    assert column(sentence, "Gloss") == expected


def test_a_quotation_mark_is_a_token_of_its_own(imported):
    assert column(imported("\\t « sa .» tem ?!\n\\l x")[0], "form") == "« sa . » tem ?!"


def test_elans_export_has_times_and_speakers(imported):
    times = "\\ELANBegin 1.5\n\\ELANEnd 00:01:02.250\n\\ELANParticipant Ana\n"
    [sentence] = imported(f"\\block 1\n{times}\\tx@Ana sa\n\\ge@Ana I\n")
    found = [sentence.metadata[key] for key in ("start_time", "end_time", "speaker")]
    assert found == ["1500", "62250", "Ana"]


def test_markers_may_name_speakers_and_id_may_be_a_line_of_the_analysis(imported):
    record = "\\ref 1\n\\gw@{0} nurika\n\\mph@{0} nuri -ka\n\\id 7 -9\n\\mgl@{0} go -PST\n"
    sentences = imported(record.format("Ana") + record.format("Bo"))
    found = [(each.metadata["speaker"], column(each, "Gloss")) for each in sentences]
    assert found == [("Ana", "go-PST"), ("Bo", "go-PST")]


def test_a_record_without_text_is_kept_on_the_next(imported, caplog):
    [sentence] = imported("\\ref 1\n\\tx\n\\ft Lost words.\n\\ref 2\n\\tx sa\n\\draft yes\n")
    assert sentence.metadata["without_text"] == "ref: 1; translation: Lost words."
    assert sentence.metadata["source_draft"] == "yes"
    assert "1 record(s) have no text" in caplog.text


def test_markers_can_be_chosen(imported):
    text = "\\ref 1\n\\zz sa\n\\ge I\n\\gn yo\n"
    assert column(imported(text)[0], "Gloss") == "I"
    [sentence] = imported(text, tiers={"gloss": "\\gn"})
    assert (column(sentence, "Gloss"), sentence.metadata["ge"]) == ("yo", "I")
    with pytest.raises(InputError, match=r"no marker 'gx'\. Choose from: ref, zz, ge, gn"):
        imported(text, tiers={"gloss": "gx"})
    with pytest.raises(InputError, match="--tier text=MARKER"):
        imported("\\aa sa\n\\bb I\n")


CELLS = st.text('ab|_=-.,"(#:\u0301\u00a0\u2028\x07\t  ', max_size=12)


@settings(max_examples=30, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(lines=st.lists(st.tuples(st.sampled_from(["tx", "mb", "ge", "ps", "ft", "ref"]), CELLS)))
def test_any_lines_give_valid_conllu_with_all_the_text(lines, imported):
    text = "\\_sh\n\\tx a\n" + "".join(f"\\{marker} {line}\n" for marker, line in lines)
    letters = "".join(column(sentence, "form") for sentence in imported(text))
    assert letters.count("b") >= sum(line.count("b") for marker, line in lines if marker == "tx")
