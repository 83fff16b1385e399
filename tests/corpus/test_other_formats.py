"""Text inside other formats is read without them, or the format is refused by name."""

import json
import os

import pytest
from hypothesis import given
from hypothesis import strategies as st
from ufal import udpipe

import treeling
from treeling import corpus
from treeling.errors import InputError
from treeling.rawtext.filtering import FilterStats, SentenceFilter, read_excluded

WORDS = [["Той", "пие", "чай", "."], ["Тя", "спи", "."]]
READ = {
    "JSON Lines": '{"url": "a b", "text": "Той пие чай."}\n\n{"text": "Тя спи.", "n": [1]}\n',
    "escaped JSON": json.dumps({"id": "1", "text": "Той пие чай.\nТя спи."}),
    "WikiExtractor": '<doc id="1" url="u" title="Чай">\nТой пие чай.\n\nТя спи.\n</doc>\n',
    "Leipzig": "1\tТой пие чай.\n2\tТя спи.\n",
    "list": "1.\tТой пие чай.\n2.\tТя спи.\n",
    "Tatoeba": "77\tbul\tТой пие чай.\n903\tbul\tТя спи.\n",
    "Tatoeba, detailed": "7\tbul\tТой пие чай.\tivo\t\\N\t2011-02-03 10:00:00\n"
    "9\tbul\tТя спи.\t\\N\t\\N\t\\N\n",
    "Tatoeba, pairs": "7\tТой пие чай.\t5\tHe drinks tea.\n9\tТя спи.\t6\tShe sleeps.\n",
    "vertical": '<doc id="1">\n<s n="1">\nТой\tP\nпие\tV\n<term>\nчай\tN\n</term>\n<g/>\n.\tZ\n'
    "</s>\n<s>\nТя\tP\nспи\tV\n.\tZ\n</s>\n</doc>\n",
    "bare vertical": "<s>\nТой\nпие\nчай\n.\n</s>\n\n<s>\nТя\nспи\n.\n</s>\n",
}
REFUSED = [
    ("XML", '<?xml version="1.0"?>\n<TEI><p>Тя спи.</p>'),
    ("XML", "<text>\n<s>\n<w>Тя</w>\n<w>спи</w>\n</s>\n</text>\n"),
    ("XML", '<s id="1">\n<t word="Тя"/>\n</s>\n'),
    ("XML", "<corpus>" + "<s>Тя спи, а той пие чай.</s>" * 5000),
    ("HTML", "<!DOCTYPE html>\n<title>Чай</title>\n<p>Тя спи."),
    ("RTF", "{\\rtf1\\ansi Tya spi.\\par}"),
    ("JSON", '{"sentence": "Тя спи."}\n{"sentence": "Той пие."}\n'),
    ("JSON", json.dumps([{"text": "Тя спи."}] * 5000, indent=1)),
    ("JSON", json.dumps({"text": "Тя спи."}, indent=1)),
    ("JSON", '["Тя спи.", "Той пие."]'),
]
INTERLINEAR = [
    ("flextext", '<document version="2">\n<interlinear-text>\n</interlinear-text>\n</document>'),
    ("ELAN", '<?xml version="1.0"?>\n<ANNOTATION_DOCUMENT AUTHOR="">\n'),
    ("backslash", "\\_sh v3.0  400  Text\n\n\\ref 1\n\\tx Тя спи\n\\ge she sleeps\n"),
    ("backslash", "\\t Тя спи\n\\g she sleep.3SG\n\\l She sleeps.\n"),
]
PROSE = [
    "<laughs> Тя спи.\n<cough>\n",
    "<<Тя спи>>, каза той.",
    "<i>Тя</i> спи.",
    "<3 за всички",
    "{смях} Тя спи.",
    '{"Тя спи"}, каза той.',
    '{"text": "a"} е пример.',
    '[1] "Тя спи."',
    "\\o/ Ура!\n\\o/ Ура!",
    "\\n е нов ред.\nТя спи.",
    "1984 е роман.\n2001 е филм.",
    "1\tУвод\nТя спи.\nТой пие.",
]


def forms(sentences):
    return [sentence.forms for sentence in sentences]


def tokens(sentences):
    return "".join(form for sentence in sentences for form in sentence.forms)


@pytest.mark.parametrize("name", READ)
def test_only_the_text_is_read(name, saved):
    path = saved(READ[name].replace("\n", "\r\n").encode("utf-8-sig"))
    assert forms(corpus.read_input(path)) == forms(corpus.from_text(READ[name], "auto")) == WORDS
    assert forms(SentenceFilter().sentences(path, FilterStats())) == WORDS
    assert treeling.analyze(path).words == 7
    pool = saved("Той пие чай.\nТя спи.\nАз чета.\n", "pool")
    assert forms(SentenceFilter(read_excluded(path)).sentences(pool, FilterStats())) == [
        ["Аз", "чета", "."]
    ]


@pytest.mark.parametrize(("name", "text"), REFUSED, ids=range(len(REFUSED)))
def test_other_formats_are_refused_by_name(name, text, saved):
    path = saved(text)
    for read in (corpus.read_input, corpus.read, read_excluded):
        with pytest.raises(InputError, match=f"input, line 1: the file is .*{name}"):
            list(read(path))
    with pytest.raises(InputError, match=name):
        list(SentenceFilter().sentences(path, FilterStats()))


@pytest.mark.parametrize(("name", "text"), INTERLINEAR, ids=range(len(INTERLINEAR)))
def test_interlinear_text_is_not_taken_for_a_treebank(name, text, saved):
    with pytest.raises(InputError, match=f"the file is .*{name}.*`treeling import`"):
        list(corpus.read(saved(text)))


@pytest.mark.parametrize("text", [*READ.values(), *(t for _, t in REFUSED if len(t) < 999)])
def test_the_format_text_reads_anything_as_prose(text, saved):
    assert tokens(corpus.read_input(saved(text), "text")) == "".join(text.split())
    assert list(read_excluded(saved(text), "text"))


@pytest.mark.parametrize("text", PROSE)
def test_prose_that_only_starts_like_another_format_is_prose(text):
    assert tokens(corpus.from_text(text, "auto")) == "".join(text.split())


def test_a_numbered_line_is_one_sentence():
    assert len(corpus.from_text("1\tД-р. Иво спи\n2\tТя спи\n", "auto")) == 2


def test_numbered_lines_may_have_a_title():
    assert forms(corpus.from_text(f"Примери\n{READ['Leipzig']}", "auto")) == [["Примери"], *WORDS]


def test_conllu_plus_is_not_taken_for_numbered_lines():
    text = "# global.columns = ID FORM\n" + "".join(f"{n}\tда\n" for n in range(1, 20))
    assert forms(corpus.from_text(text, "auto")) == [["да"] * 19]


def test_numbered_words_are_damaged_conllu():
    with pytest.raises(InputError, match="expected 10 columns"):
        corpus.from_text("1\tТя\n2\tспи\n\n1\tТой\n2\tпие\n", "auto")


def test_a_vertical_file_has_glue_entities_and_paragraphs():
    text = "<p>\n<s>\nR&amp;D\n<g/>\n,\n&lt;\n</s>\n<s>\n<\n</s>\n</p>\n<p>\n<s>\nb\n</s>\n</p>"
    sentences = corpus.from_text(text, "auto")
    assert [*map(corpus.text_of, sentences)] == ["R&D, <", "<", "b"]
    assert ["newpar" in sentence.comments for sentence in sentences] == [True, False, True]


def test_a_json_record_may_be_longer_than_the_beginning(saved):
    record = json.dumps({"text": "Тя спи. " * 20_000})
    assert forms(corpus.read_input(saved(f"{record}\n{record}\n"))) == [WORDS[1]] * 40_000


@pytest.mark.parametrize("damaged", ['{"text": "Аз че', '{"text": null}'])
def test_a_damaged_json_line_is_an_error_but_does_not_end_a_raw_corpus(damaged, saved):
    path, stats = saved(READ["JSON Lines"].replace("\n\n", f"\n{damaged}\n")), FilterStats()
    with pytest.raises(InputError, match="line 2: this line of JSON Lines"):
        list(corpus.read_input(path))
    assert forms(SentenceFilter().sentences(path, stats)) == WORDS
    assert stats.skipped == {"malformed": 1}


def test_a_stray_file_in_a_folder_is_named(saved, tmp_path, caplog):
    saved(READ["Leipzig"], "text.txt")
    saved('{\n "licence": "free for all"\n}', "about.json")
    assert forms(SentenceFilter().sentences(tmp_path, FilterStats())) == WORDS
    assert "about.json, line 1: the file is JSON" in caplog.text
    with pytest.raises(InputError, match=r"about\.json"):
        list(read_excluded(tmp_path))


def test_a_file_name_need_not_be_utf_8(saved, treebank):
    try:
        path = saved(treebank, os.fsdecode(b"caf\xe9.conllu"))
    except (OSError, UnicodeError):
        pytest.skip("this system has no such names")
    assert len(corpus.read_treebanks([path])) == 2
    with pytest.raises(InputError, match="2 problems"):
        corpus.read_treebanks([saved("1\tcut", path.name), path.with_suffix(".absent")])
    assert treeling.translit.romanize("ё", saved("ё\tyo\n", path.name)) == "yo"


def with_tree(sentence):
    rest = len(sentence) - 1
    return sentence.annotated(
        upos=["X"] * len(sentence), heads=[0] + [1] * rest, deprels=["root"] + ["dep"] * rest
    )


GAPS = st.lists(st.sampled_from([" ", "\t", "\u200b", "\u00a0 ", " \u202f\t"]), max_size=3)


@given(gaps=st.lists(GAPS.map("".join) | st.sampled_from("\u00a0\u2003\u3000"), max_size=4))
def test_udpipe_rebuilds_the_spaces_and_the_validator_agrees(gaps, violations):
    text = "a" + "".join(f"{gap}b" for gap in gaps)
    [sentence] = corpus.from_text(text)
    reader, read = udpipe.InputFormat.newConlluInputFormat(), udpipe.Sentence()
    reader.setText(str(sentence))
    assert reader.nextSentence(read)
    assert udpipe.OutputFormat.newOutputFormat("plaintext").writeSentence(read) == f"{text} "
    assert not violations([with_tree(sentence)])


@pytest.mark.parametrize("gap", ["\u00a0\u00a0\u00a0", "\u2028", "\x0b", "\x85"])
def test_spaces_that_cannot_stand_in_a_file_are_escaped(gap, violations):
    [sentence] = corpus.from_text(f"a{gap}b", "lines")
    assert str(sentence).splitlines() == str(sentence).split("\n")[:-1]
    assert not violations([with_tree(sentence)])
