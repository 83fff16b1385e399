import csv
import io
import json
import pickle

import pytest
from hypothesis import given
from hypothesis import strategies as st

from treeling.errors import InputError
from treeling.lexicon import Entry, Lexicon
from treeling.lexicon.tables import format_table, read_table
from treeling.lexicon.word_classes import to_upos

LIFT = """<?xml version="1.0"?>
<lift version="0.13">
<entry id="1"><lexical-unit><form lang="x"><text>tamu</text></form></lexical-unit>
  <variant><form lang="x"><text>tam</text></form></variant>
  <sense><grammatical-info value="Noun"/><gloss lang="es"><text>sueño</text></gloss>
    <gloss lang="en"><text>dream</text></gloss></sense>
  <sense><grammatical-info value="Intransitive verb"/>
    <definition><form lang="en"><text>to <span>sleep</span></text></form></definition></sense>
</entry>
<entry><lexical-unit><form lang="x"><text>ik</text></form></lexical-unit>
  <trait name="morph-type" value="suffix"/>
  <sense><grammatical-info value="Verb"/><gloss lang="en"><text>PST</text></gloss></sense></entry>
<entry><lexical-unit><form lang="x"><text>dobu</text></form></lexical-unit>
  <relation type="_component-lexeme" ref="1"/></entry>
<entry dateDeleted="2020"><lexical-unit><form lang="x"><text>gone</text></form></lexical-unit>
  <sense><gloss lang="en"><text>deleted</text></gloss></sense></entry>
</lift>"""
TOOLBOX = r"""\_sh v3.0  400  MDF 4.0

\lx tamu
\a tam
\ps n
\gn sueño
\ge dream
\ps vi
\sn 1
\de to
sleep

\lx -ik
\ge PST
\ps v

\lx dobu
\mn tamu
"""
TABLE = """Our words;;;
Word;Meaning;Part of speech;Lemma
tamu;dream;n.;tamu
tamu;to sleep;v.i.;tamu
tam;dream;n.;tamu
tam;to sleep;v.i.;tamu
'-ik;PST;v;
dobu;dream;Noun;tamu
"""


@pytest.fixture
def load(tmp_path):
    def load(text, encoding="utf-8"):
        (tmp_path / "words").write_text(text, encoding)
        return Lexicon.load(tmp_path / "words")

    return load


def readings(lexicon, form):
    return [(s.gloss, s.upos, s.lemma, s.match) for s in lexicon.lookup(form)]


@pytest.mark.parametrize("text", [LIFT, TOOLBOX, TABLE], ids=["lift", "toolbox", "table"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_each_format_gives_senses_allomorphs_variants_and_affixes(load, text, encoding):
    lexicon = load(text, encoding)
    assert readings(lexicon, "Tamu") == [
        ("dream", "NOUN", "tamu", "form"),
        ("sleep", "VERB", "tamu", "form"),
    ]
    assert readings(lexicon, "tamik")[0] == ("sleep-PST", "VERB", "tamu", "affixes")
    assert readings(lexicon, "dobu")[0] == ("dream", "NOUN", "tamu", "form")
    assert lexicon.lookup("gone") == lexicon.lookup("ik") == ()


@pytest.mark.parametrize(
    "text",
    [
        "1,kasi,n,dog\n2,lomu,v,word\n",
        "kasi\tdog\tNOUN\nlomu\tword\tVERB\n",
        "Tamuan,English,Category\nkasi,dog,noun\nlomu,word,verb\n",
        "lemma,glosa,categoría\nkasi,dog,sustantivo\nlomu,word,verbo\n",
    ],
)
def test_columns_are_found_with_any_header_or_none(load, text):
    found = [entry[:3] for entry in load(text).entries]
    assert found == [("kasi", "dog", "NOUN"), ("lomu", "word", "VERB")]


def test_a_cell_may_hold_several_senses_and_features_in_any_order(load):
    lexicon = load("form,pos,gloss,features\nka,n/v,a; b,Number=Plur Case=Erg\nlo,,dog,pl\n")
    assert [s.upos + s.gloss for s in lexicon.lookup("ka")] == ["NOUNa", "NOUNb", "VERBa", "VERBb"]
    assert lexicon.lookup("ka")[0].feats == "Case=Erg|Number=Plur"
    assert lexicon.lookup("lo")[0].gloss == "dog.PL"


def test_word_classes_are_known_by_their_usual_names():
    expected = {
        "Proper Noun": "PROPN",
        "nom propre": "PROPN",
        "n.m.": "NOUN",
        "Verbal noun": "NOUN",
        "v. aux": "AUX",
        "Demonstrative pronoun": "PRON",
        "Subordinating connective": "SCONJ",
        "прил.": "ADJ",
        "Präposition": "ADP",
        "noun suffix": "",
        "zq": None,
    }
    assert {name: to_upos(name) for name in expected} == expected


def test_unknown_word_classes_are_reported_and_their_entries_kept(load, caplog):
    assert readings(load("form,pos,gloss\nka,zq,dog\n"), "ka") == [("dog", "", "", "form")]
    assert "zq (1)" in caplog.text


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("ka\nlo\n", "no form with a gloss"),
        ("", "no form with a gloss"),
        ("form,gloss\n#NAME?,PL\n", "line 2: .* formula"),
        ("<document><a/></document>", "not a LIFT"),
        ("\\t ka lo\n\\g dog go\n", "interlinear text"),
        ("1\tka" + "\t_" * 8 + "\n2\tlo" + "\t_" * 8 + "\n", "CoNLL-U"),
    ],
)
def test_what_is_no_dictionary_is_refused_with_its_cause(load, text, cause):
    with pytest.raises(InputError, match=cause):
        load(text)


def test_words_are_matched_by_every_kind_of_affix_or_by_a_shared_stem():
    lexicon = Lexicon(
        [
            Entry("sulat", "write", "VERB"),
            Entry("kitab-", "book", "NOUN"),
            Entry("ırmaklar", "river-PL", "NOUN", "ırmak", "Number=Plur"),
            Entry("-um-", "AV"),
            Entry("ni-", "1SG", feats="Person=1"),
            Entry("-ta", "PST", feats="Tense=Past"),
            Entry("-ci", "AGT", "NOUN"),
            Entry("ke-...-an", "NMLZ"),
            Entry("=mo", "Q", "PART"),
        ]
    )
    expected = {
        "nisulattamo": ("1SG-write-PST-Q", "VERB", "sulat", "affixes"),
        "sumulat": ("AV-write", "VERB", "sulat", "affixes"),
        "kesulatan": ("NMLZ-write", "VERB", "sulat", "affixes"),
        "sulat-ci": ("write-AGT", "NOUN", "sulat", "affixes"),
        "nikitab": ("1SG-book", "NOUN", "kitab", "affixes"),
        "mo": ("Q", "PART", "", "form"),
        "Irmaklar": ("river-PL", "NOUN", "ırmak", "form"),
        "ırmakta": ("river", "NOUN", "ırmak", "stem"),
    }
    assert {form: readings(lexicon, form)[0] for form in expected} == expected
    assert lexicon.lookup("nisulatta")[0].feats == "Person=1|Tense=Past"
    assert lexicon.lookup("nita") == lexicon.lookup("ni" * 5000) == ()


def test_a_lexicon_is_stored_sorted_and_a_newer_one_replaces_its_forms():
    old = Lexicon([Entry("lo", "go"), Entry("ka", "hound"), Entry("ka", "dog")])
    assert [row[1] for row in old.to_json()] == ["hound", "dog", "go"]
    assert Lexicon.from_json(json.loads(json.dumps(old.to_json()))) == old
    assert pickle.loads(pickle.dumps(old)).lookup("ka") == old.lookup("ka")
    assert [entry.gloss for entry in (old + Lexicon([Entry("Ka", "cat")])).entries] == ["cat", "go"]


@given(st.lists(st.text("'\"=+-@1/2,;ae", min_size=1), min_size=1), st.sampled_from(",\t"))
def test_written_forms_are_no_formulas_and_are_read_back(forms, delimiter):
    rows = [["form", "upos"], *([form, "X"] for form in forms)]
    text = format_table(rows, delimiter)
    for cell, _ in csv.reader(io.StringIO(text), delimiter=delimiter):
        assert cell[0] not in "=+-@12"
    assert [entry.form for entry in read_table(text, "t")] == forms


def test_a_class_after_its_gloss_is_not_given_to_the_next_sense(load):
    lexicon = load("\\lx tem\n\\ge home\n\\ps n\n\\ge stay\n\\ps v\n")
    assert [(s.gloss, s.upos) for s in lexicon.lookup("tem")] == [
        ("home", "NOUN"),
        ("stay", "VERB"),
    ]


def test_a_table_says_what_it_leaves_out(load, caplog):
    caplog.set_level("INFO", "treeling")
    lexicon = load("ID,Form,Language_ID,pos\na-1,tem,lez,n\na-2,,lez,v\n")
    assert readings(lexicon, "tem") == [("", "NOUN", "", "form")]
    assert "ignoring the column(s) ID, Language_ID" in caplog.text
    assert "1 row(s) have no form and are left out, the first on line 3" in caplog.text
    assert [entry.gloss for entry in load("ID,Form,Nepali\na-1,tem,ghar\n").entries] == ["ghar"]


def test_spellings_and_features_are_read_as_people_type_them(load):
    lexicon = load("form\tfeats\ntem, tam\tnumber = plur; Case=Nom, Case=Acc\n")
    assert [(entry.form, entry.feats) for entry in lexicon.entries] == [
        (form, "Case=Acc,Nom|Number=Plur") for form in ("tam", "tem")
    ]
