import gzip
import subprocess
import sys

import pytest

import treeling
from glossed import column
from support import assert_refused, benchmark_data, run_cli
from treeling import InputError, corpus, interlinear
from treeling.rawtext.filtering import FilterStats, SentenceFilter, read_excluded

BACKSLASH = "\\t Иван пие чай.\n\\p n v n\n\\g Ivan drink.3SG tea\n\\l Ivan drinks tea.\n"


def items(**values):
    """FLEx's items, from keys such as `gls_en`."""
    pairs = ((key.split("_"), value) for key, value in values.items())
    return "".join(f'<item type="{kind}" lang="{lang}">{v}</item>' for (kind, lang), v in pairs)


def mark(punctuation):
    return f"<word>{items(punct_x=punctuation)}</word>"


FLEX = f"""<?xml version="1.0" encoding="utf-8"?>
<document version="2"><interlinear-text>{items(title_en="A tale")}<paragraphs><paragraph><phrases>
<phrase speaker="Ana" begin-time-offset="10" end-time-offset="900">{items(segnum_en="1.1")}<words>
{mark('"')}<word>{items(txt_x="Sa", txt_ipa="sʌ", gls_en="I|me", gls_es="yo")}</word>{mark(",")}
<word>{items(txt_x="nurika", gls_en="went", pos_en="intr verb")}<morphemes>
<morph type="stem">{items(txt_x="nuri", gls_en="go", gls_es="ir", msa_en="v")}</morph>
<morph type="enclitic">{items(txt_x="ka", gls_en="PST", msa_en="prt")}</morph></morphemes></word>
<word>{items(txt_x="wol tem")}</word>{mark("!")}{mark('"')}
</words>{items(gls_es="Fui.", gls_en="I went &amp;&#10;came.", note_en="slow")}</phrase>
<phrase><words/></phrase><phrase>{items(txt_x="Not yet analysed.")}<words/></phrase>
</phrases></paragraph></paragraphs></interlinear-text></document>"""


def test_flex(imported):
    first, second = imported(FLEX)
    assert first.metadata["text"] == '"Sa, nurika wol tem!"'
    assert column(first, "Gloss") == "_ I\\pme _ went _ _ _"
    assert [column([first[3]], key) for key in ("MSeg", "MGloss", "xpos")] == [
        *("nuri=ka", "go=PST", "intr_verb")
    ]
    expected = {"text_en": "I went & came.", "text_es": "Fui.", "speaker": "Ana", "note": "slow"}
    assert (expected | {"start_time": "10"}).items() <= first.metadata.items()
    assert column(second, "form") == "Not yet analysed ."
    spanish = imported(FLEX, tiers={"gloss": "es", "text": "ipa"})[0]
    assert spanish[1]["form"] == "sʌ"
    assert (spanish[1]["misc"]["Gloss"], spanish[3]["misc"]["MGloss"]) == ("yo", "ir=PST")


@pytest.mark.parametrize(
    "table",
    [
        "ID,Primary_Text,Analyzed_Word,Gloss,Translated_Text\n"
        'e1,"Sa, nurika.",sa\tnuri-ka,I\tgo-PST,I went.\n',
        "ID,Primary_Text,Analyzed_Word,Gloss,Translated_Text\n"
        'e1,"Sa, nurika.",sa\\tnuri-ka,I\\tgo-PST,I went.\n',
        "My examples;;\n\nFree translation;Sentence;Morphemes;Glosses\n"
        "I went.;Sa, nurika.;sa nuri -ka;I go -PST\n;;;\n",
        "text\tphrase\tgloss\ttranslation\nTale\tSa, nurika.\tI go-PST\tI went.\n",
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_tables(table, encoding, imported):
    *_, sentence = imported(table.encode(encoding))
    assert (column(sentence, "form"), column(sentence, "Gloss")) == (
        "Sa , nurika .",
        "I _ go-PST _",
    )
    assert sentence.metadata["translation"] == "I went."


def test_words_come_from_the_analysis_where_the_text_shows_none(imported):
    table = "Primary_Text,Analyzed_Word,Gloss\n我吃了。,我\t吃-了,I\teat-PFV\n"
    table += ",sa\tØ-nuri-ka,I\t3-go-PST\n"
    first, second = imported(table)
    assert (first.metadata["text"], column(first, "Gloss")) == ("我吃了。", "I eat-PFV _")
    assert column(second, "form") == "sa nurika"


def test_flex_keeps_the_inflection_of_an_irregular_form(imported):
    irregular = FLEX.replace(items(msa_en="v"), items(glsAppend_en=".pl", msa_en="v"))
    assert column([imported(irregular)[0][3]], "MGloss") == "go.pl=PST"


def test_tabs_place_empty_glosses_at_the_ends_of_a_cell(imported):
    table = "Analyzed_Word,Gloss\nsa\tnuri\ttem,\tgo\thome\nsa\tnuri\ttem\twol,\tgo\thome\t\n"
    assert [column(each, "Gloss") for each in imported(table)] == ["_ go home", "_ go home _"]


def test_a_column_of_glosses_may_name_its_language(imported):
    table = "Text,Gloss (Spanish),gloss_en,Gloss (French)\nsa,yo,I,je\n"
    assert column(imported(table)[0], "Gloss") == "I"
    assert column(imported(table, tiers={"gloss": "Gloss (French)"})[0], "Gloss") == "je"


def test_columns_can_be_chosen(imported):
    table = "Kera,Word by word\nsa nurika,I go-PST\n"
    with pytest.raises(InputError, match=r"Kera, Word by word.*--tier text=COLUMN"):
        imported(table, "examples.csv")
    [sentence] = imported(table, tiers={"text": "Kera", "gloss": "Word by word"})
    assert column(sentence, "Gloss") == "I go-PST"


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("\\t señor\n\\g sir\n".encode("cp1252"), "line 1: not UTF-8.*code page"),
        ("\\_sh v3.0  400  MDF 4.0\n\\lx sa\n\\ge I\n", "Toolbox dictionary.*--lexicon"),
        ('<?xml version="1.0"?>\n<lift version="0.13"></lift>', "LIFT dictionary.*--lexicon"),
        ("form,gloss,pos\nsa,I,pro\n", "table of words.*--lexicon"),
        ("# text = sa tem\n^sa/sa<prn>$\n^tem/tem<n>$\n", "morphological analyser"),
        ('"<sa>"\r\n\t"sa" prn\r\n"<tem>"\r\n\t"tem" n\r\n', "morphological analyser"),
        (FLEX[:400], "not well-formed"),
        (FLEX.replace("<document", '<!DOCTYPE d [<!ENTITY a "b">]><document'), "entities"),
        ("1\tsa\t_\t_\t_\t_\t_\t_\t_\t_\n\n", "CoNLL-U already"),
        ("\n", "has no text"),
        ("tx@A\tA\t0.5\t1.2\tSa nuri.\n", "as ELAN exports it"),
        (b"PK\x03\x04\x14\x00", "workbook"),
    ],
    ids=range(12),
)
def test_other_files_are_refused_with_the_cause(content, cause, imported):
    with pytest.raises(InputError, match=cause):
        imported(content)


@pytest.mark.parametrize(
    "content", ["No, example, no.\n", "1\tword\tword\tNOUN\tPOS\t_\t0\troot\t_\t_\n\n"]
)
def test_prose_and_conllu_are_not_taken_for_tables(content, tmp_path):
    (source := tmp_path / "source").write_text(content, encoding="utf-8")
    [sentence] = interlinear.read_input(source)
    assert str(sentence) == str(next(corpus.read_input(source)))


def test_files_are_joined_with_stable_and_unique_ids(tmp_path):
    first, second, prose = (tmp_path / name for name in ("a.txt.gz", "b.flextext", "c.txt"))
    first.write_bytes(gzip.compress(BACKSLASH.encode()))
    second.write_text(FLEX, encoding="utf-8")
    prose.write_text("Тя спи. Той чете.", encoding="utf-8")

    def ids(*sources, stdin=None):
        output = run_cli("import", *sources, stdin=stdin).stdout
        return [sentence.sent_id for sentence in corpus.from_text(output, "conllu")]

    joined = ids(first, second, prose, first)
    assert joined[:3] == ids("-", stdin=BACKSLASH) + ids(second)
    assert joined[3:] == [*(s.sent_id for s in corpus.read_input(prose)), f"{joined[0]}-2"]


def test_an_edited_output_is_not_replaced(tmp_path):
    source, output = tmp_path / "a.txt", tmp_path / "a.conllu"
    for text in (BACKSLASH, BACKSLASH.replace("чай", "вода")):
        source.write_text(text, encoding="utf-8")
        treeling.import_files([source, source], output)
    edited = output.read_text(encoding="utf-8").replace("Gloss=tea", "Gloss=water")
    output.write_text(edited, encoding="utf-8")
    assert_refused(run_cli("import", source, "-o", output), "--force")
    assert_refused(run_cli("import", output, source, "-o", source, "--force"), "is an input too")
    assert output.read_text(encoding="utf-8") == edited


def test_a_model_cuts_plain_text_without_torch(model, parser, tmp_path):
    (source := tmp_path / "a.txt").write_text("Тя спи. Той чете.", encoding="utf-8")
    script = (
        "import sys, treeling; treeling.import_files(sys.argv[1], model=sys.argv[2]);"
        "assert 'torch' not in sys.modules"
    )
    output = subprocess.check_output([sys.executable, "-c", script, source, model])
    expected = corpus.read_input(source, segmenter=parser.segmenter)
    assert output.decode() == "".join(map(str, expected))
    assert_refused(run_cli("import", source, "-m", tmp_path), "not a model")


def test_raw_text_and_exclusions_may_be_interlinear(tmp_path):
    (source := tmp_path / "a.txt").write_text(f"{BACKSLASH}\n\\t Тя спи.\n", encoding="utf-8")
    (other := tmp_path / "b.txt").write_text("Иван пие чай. Той чете.", encoding="utf-8")
    (tmp_path / "old.db").write_bytes("\\t señor\n\\g sir\n".encode("cp1252"))  # it is skipped
    found = SentenceFilter().sentences(tmp_path, FilterStats())
    assert [*map(corpus.text_of, found)] == ["Иван пие чай.", "Тя спи.", "Той чете."]
    rest = SentenceFilter(read_excluded(source)).sentences(other, FilterStats())
    assert [*map(corpus.text_of, rest)] == ["Той чете."]


@pytest.mark.parametrize(
    ("name", "n_sentences"),
    {
        "apalai.flextext": 61,
        "cldf-examples.csv": 14,
        "gestures.eaf": 22,
        "lez-dev-track2-uncovered.txt": 88,
        "pem_txt_tb.txt": 2,
        "qiang-igt.tsv": 39,
        "turkish.eaf": 9,
    }.items(),
)
def test_public_files_have_all_their_sentences(name, n_sentences, imported, caplog):
    sentences = imported((benchmark_data() / "interlinear" / name).read_bytes(), name)
    assert len(sentences) == n_sentences
    assert "warning" not in caplog.text


def test_parse_and_select_read_what_import_reads(parser, tmp_path):
    source, once, twice = (tmp_path / name for name in ("a.txt", "a.conllu", "b.conllu"))
    source.write_text(BACKSLASH, encoding="utf-8")
    treeling.import_files(source, once)
    [expected] = corpus.read(once)
    parser.parse_file(source, once, force=True)
    parser.parse_file(once, twice)
    for sentence in (*corpus.read(once), *corpus.read(twice), *treeling.select(source, parser)):
        assert (sentence.sent_id, sentence.xpos) == (expected.sent_id, ["n", "v", "n", "_"])
        assert "Gloss=drink.3SG" in sentence.misc[1]
        assert 0 in sentence.heads


def test_a_treebanks_xpos_is_not_passed_off_as_a_prediction(parser):
    gold = corpus.from_words(["спи"], "1").annotated(upos=["VERB"], xpos=["v"], heads=[0])
    assert next(parser.annotate([gold])).xpos == ["_"]
