import json
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

import treeling
from segmenting import NAMES, annotated, learned
from support import benchmark_data, run_cli
from treeling import corpus
from treeling.corpus import Segmenter


def cut(text, segmenter, format="text"):
    sentences = corpus.from_text(text, format, segmenter=segmenter, quiet=True)
    return " | ".join("/".join(sentence.forms) for sentence in sentences)


@pytest.mark.parametrize(
    ("patterns", "text", "expected"),
    [
        (["We met Prof. {0}|."], "Ask Prof. Zed. Go!", "Ask/Prof./Zed/. | Go/!"),
        (["See {1}|-|like things|."], "A well-known cat, no?", "A/well/-/known/cat/,/no/?"),
        (["{0}|'s cat does|n't|."], "Zed's dog doesn't", "Zed/'s/dog/does/n't"),
        (["{0} has 10_000 of 25_000|."], "Pay 30 000 to 2 men", "Pay/30 000/to/2/men"),
        (["{0} va au=à+le parc|."], "Au bord du lac, AU fond", "À/le/bord/du/lac/,/À/LE/fond"),
        (["{0} came|;", "{0} left|;"], "Zed came; Yan left.", "Zed/came/; | Yan/left/."),
        (["{0} came|;|", "{0} left|;|"], "Zed came; Yan left.", "Zed/came/; | Yan/left/."),
        (["{0} İSTANBUL'dadır=İSTANBUL'da+dır"], "İSTANBUL'dadır", "İSTANBUL'da/dır"),
        (["Ve {1}lar={1}+lar oldu|."], "Ve zeytinlar oldu", "Ve/zeytin/lar/oldu"),
    ],
)
def test_a_few_sentences_teach_a_convention_and_leave_the_rest_to_the_rules(
    patterns, text, expected
):
    assert cut(text, None) != expected == cut(text, learned(*patterns))


def test_an_affix_may_begin_inside_an_ethiopic_syllable():
    tokens = ["ምግቡን=ምግብ+ኡ+ን", "ቤቱን=ቤት+ኡ+ን", "ልጁን=ልጅ+ኡ+ን", "በሩን=በር+ኡ+ን", "ወንዙን=ወንዝ+ኡ+ን"]
    segmenter = Segmenter.learn([annotated(f"{token} ነው ።") for token in tokens])
    assert cut("መጽሐፉን ነው።", segmenter) == "መጽሐፍ/ኡ/ን/ነው/።"


def test_spaces_are_taken_from_the_text_comment_where_misc_lacks_them():
    typed = [annotated(f"{name} does n't sleep") for name in NAMES]
    with_text = [s.annotated(comments=f"# text = {s.forms[0]} doesn't sleep\n") for s in typed]
    assert cut("Zed doesn't.", Segmenter.learn(typed)) == "Zed/doesn't/."
    assert cut("Zed doesn't.", Segmenter.learn(with_text)) == "Zed/does/n't/."


def test_without_punctuation_only_long_stretches_are_cut():
    segmenter = learned("and {1} sleeps", "and {1} eats bread")
    assert cut("and zed sleeps and yan sleeps", segmenter).count("|") == 0
    assert cut("and zed sleeps " * 30, segmenter).count("|") == 29


def test_given_words_are_final():
    segmenter = learned("{0} va au=à+le parc|.")
    assert cut("au  parc. 10\u00a0000\r\n\nb\tc", segmenter, "words") == "au/parc./10 000 | b/c"
    assert cut("au\tADP\n10 000 \n\n\nb", segmenter, "vertical") == "au/10 000 | b"
    assert cut("copied\u00a0from\u00a0the\u00a0web", segmenter, "words") == "copied/from/the/web"


def rebuilt(sentence):
    def gap(misc):
        if misc.startswith("SpacesAfter="):
            spaces = misc.removeprefix("SpacesAfter=").partition("|")[0]
            return json.loads('"' + spaces.replace(r"\s", " ") + '"')
        return "" if misc == "SpaceAfter=No" else " "

    return "".join(form + gap(misc) for form, _, misc in sentence.tokens)


EVERYTHING = learned("Dr. {0}|'s {1}-like 10_000 au=à+le {1}lar={1}+lar|;", "ቤቱን=ቤት+ኡ+ን {1}")
PARTS = st.sampled_from([*"aZ.;-'0字ቱ \t\u00a0\u200b", "Dr. ", "au ", "analar", "10 000", "ቱን "])


@given(st.lists(PARTS, max_size=30).map("".join), st.sampled_from([None, EVERYTHING]))
def test_a_line_can_be_rebuilt_exactly(text, segmenter):
    sentences = corpus.from_text(text, segmenter=segmenter)
    assert "".join(map(rebuilt, sentences)).strip() == text.strip(" \t\u00a0\u200b")
    for sentence in sentences:
        assert corpus.text_of(sentence) == " ".join(
            rebuilt(sentence).replace("\u200b", " ").split()
        )


@given(st.lists(PARTS | st.characters(exclude_categories=["Cs"]), max_size=30).map("".join))
def test_any_text_makes_valid_conllu(violations, text):
    flat = (
        s.annotated(
            upos=["X"] * len(s), heads=range(len(s)), deprels=["root"] + ["dep"] * (len(s) - 1)
        )
        for s in corpus.from_text(text, segmenter=EVERYTHING, quiet=True)
    )
    assert violations(flat) == ""


def test_a_long_paragraph_is_cut_like_its_sentences(saved):
    generator = random.Random(0)
    parts = [f"Dr. {generator.choice(NAMES)}'s  cat went au {n}; " for n in range(10_000)]
    found = corpus.read_input(saved("".join(parts)), segmenter=learned("Dr. {0} au=à+le 1|;"))
    assert [rebuilt(sentence) for sentence in found] == parts


def test_a_model_keeps_its_segmenter(train, tmp_path):
    tagged = [annotated(f"{name} va au=à+le parc|.").annotated(upos=["X"] * 6) for name in NAMES]
    corpus.write(tagged, tmp_path / "train.conllu")
    train(tmp_path / "train.conllu", tmp_path / "model")
    [sentence] = treeling.load(tmp_path / "model").parse("Zed va au lit.")
    assert [token["form"] for token in sentence] == ["Zed", "va", "au", "à", "le", "lit", "."]


def test_a_model_keeps_the_word_letters_and_the_abbreviations_of_raw_text(train, tmp_path):
    tagged = [annotated(f"{name} va|.").annotated(upos=["X"] * 3) for name in NAMES]
    corpus.write(tagged, tmp_path / "train.conllu")
    lines = [f"{name} va chez Prof. Li ou {name} va." for name in NAMES]
    (tmp_path / "raw.txt").write_text("\n".join([*lines, *["Il va uniq. ou pas."] * 2]))
    settings = {"raw.labelled_words": 0, "raw.vector_size": 0}
    with corpus.using_word_letters("!"):
        train(
            tmp_path / "train.conllu", tmp_path / "m", raw=tmp_path / "raw.txt", settings=settings
        )
    segmenter = treeling.load(tmp_path / "m").segmenter
    assert cut("Va Prof. Zed !a!.", segmenter) == "Va/Prof./Zed/!a!/."
    assert "uniq" not in segmenter.to_json()


def test_a_command_takes_word_letters(saved):
    result = run_cli("import", saved("!Xoo n!ai."), "--word-letters", "!")
    assert corpus.from_text(result.stdout, "conllu")[0].forms == ["!Xoo", "n!ai", "."]


def test_other_languages_and_artificial_sentences_teach_nothing(train, tmp_path):
    def saved(name, marked, comments=""):
        sentence = annotated(marked)
        tagged = sentence.annotated(upos=["X"] * len(sentence), comments=comments)
        corpus.write([tagged], tmp_path / name)
        return tmp_path / name

    treebanks = [
        saved("fr_mine-ud-train.conllu", "va au=à+le parc"),
        saved("batch.conllu", "près du=de+le lac"),
        saved("de_other-ud-train.conllu", "im=in+dem Park"),
        saved("cyrillic.conllu", "вот=во+т дом"),
        saved(
            "made.conllu", "aux=à+les parcs", "# annotation = model-labelled by Treeling, self\n"
        ),
    ]
    assert cut("au du im вот aux", train(treebanks).segmenter) == "à/le/de/le/im/вот/aux"


@pytest.mark.parametrize(
    ("language", "metric", "least"),
    [("ug", "Sentences", 75), ("cu", "Sentences", 30), ("myv", "Words", 99), ("am", "Words", 80)],
)
def test_real_treebanks_are_cut_better_than_by_the_rules(language, metric, least):
    split = benchmark_data() / "splits" / language / "0"
    text = " ".join(map(corpus.text_of, corpus.read(split / "dev.conllu")))
    ruled, taught = (
        treeling.evaluate(split / "dev.conllu", corpus.from_text(text, segmenter=segmenter))[metric]
        for segmenter in (None, Segmenter.learn(list(corpus.read(split / "train.conllu"))))
    )
    assert taught > max(least, ruled)
