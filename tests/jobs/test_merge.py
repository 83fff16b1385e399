"""Corrected batches go back into their corpus, and nothing is lost on the way."""

import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import tiny
import treeling
from support import assert_refused, run_cli, violations
from treeling import corpus, interlinear
from treeling.corpus.drafts import human_part, is_draft, with_draft_mark, without_draft_mark

TEXTS = ["the dog barks", "a cat sleeps on the mat", "birds sing", "it rains today"]
WORDS = [corpus.from_words(text.split(), f"s{n}") for n, text in enumerate(TEXTS, 1)]
AIDS = ("draft", "Prob=", "confidence", "highlight", "previous_text", "next_text")


def tagged(sentence, tag="X"):
    return sentence.annotated(upos=[tag] * len(sentence), heads=[*range(len(sentence))])


def piece(text, sent_id):
    return tagged(corpus.from_words(text.split(), sent_id))


def glossed(sentence, gloss):
    return sentence.annotated(misc=[f"Gloss={gloss}", *sentence.misc[1:]])


def text(sentences):
    return "".join(map(str, sentences))


def kinds(result):
    return [problem.kind for problem in result.problems]


@pytest.fixture
def merge(tmp_path):
    def merge(sentences, *batches, in_place=False, **options):
        paths = [tmp_path / f"{number}.conllu" for number in range(len(batches) + 1)]
        for path, content in zip(paths, [sentences, *batches], strict=True):
            corpus.write(content, path)
        result = treeling.merge(paths[0], paths[1:], paths[0] if in_place else None, **options)
        assert paths[0].read_text("utf-8") == text(result.sentences if in_place else sentences)
        return result

    return merge


@pytest.fixture(scope="module")
def selections(parser, tmp_path_factory):
    """For each kind of corpus: its file, its sentences, and a batch that `select` made of it."""
    gold, folder = list(corpus.read(tiny.TEST)), tmp_path_factory.mktemp("corpora")
    bare = [corpus.from_words(each.forms, each.sent_id) for each in gold]
    corpora = {
        "gold": gold,
        "bare": bare,
        "glossed": [
            glossed(s.annotated(upos=g.upos), "it") for s, g in zip(bare, gold, strict=True)
        ],
        "drafts": list(parser.annotate(bare, confidence=True)),
    }
    for name, sentences in corpora.items():
        corpus.write(sentences, folder / name)
    (folder / "text").write_text("\n".join(map(corpus.text_of, gold)), encoding="utf-8")
    return [
        (path, list(corpus.read_input(path)), treeling.select(path, parser, sentences=4))
        for path in sorted(folder.iterdir())
    ]


CELL_EDITS = st.tuples(st.integers(0, 3), st.integers(0, 20), st.integers(1, 9))


@settings(max_examples=120)
@given(kind=st.integers(0, 4), edits=st.lists(CELL_EDITS, max_size=6), data=st.data())
def test_select_edit_and_merge_loses_no_sentence_and_no_edit(selections, kind, edits, data):
    path, original, batch = selections[kind]
    batch, edited = [*batch], {}
    assert "next_text" in text(batch)
    for index in data.draw(st.sets(st.integers(0, 3))):
        batch[index] = batch[index].annotated(comments=f"{batch[index].comments}# text_en = yes\n")
    for number, (index, word, column) in enumerate(edits):
        lines = str(batch[index]).split("\n")
        at = [n for n, line in enumerate(lines) if line.split("\t")[0].isdigit()]
        word %= len(at)
        cells = lines[at[word]].split("\t")
        changed = {6: str((batch[index].heads[word] + 1) % len(at)), 9: f"Note={number}"}
        cells[column] = changed.get(column, f"e{number}")
        lines[at[word]] = "\t".join(cells)
        batch[index] = corpus.Sentence("\n".join(lines))
        edited[index, cells[0], column] = cells[column]
    shuffled, cut = data.draw(st.permutations(batch)), data.draw(st.integers(0, 4))
    files = [path.with_suffix(".a"), path.with_suffix(".b")]
    for file, part in zip(files, (shuffled[:cut], shuffled[cut:]), strict=True):
        corpus.write(part, file)

    merged = treeling.merge(path, files).sentences

    assert [each.sent_id for each in merged] == [each.sent_id for each in original]
    by_id = {each.sent_id: each for each in merged}
    for (index, row, column), value in edited.items():
        if is_draft(batch[index]) and column < 8:
            continue  # the edits have undone each other
        lines = str(by_id[batch[index].sent_id]).split("\n")
        assert [line.split("\t")[column] for line in lines if line.startswith(f"{row}\t")] == [
            value
        ]
    for each in batch:
        assert ("text_en" in by_id[each.sent_id].comments) == ("text_en" in each.comments)
    assert not any(aid in text(merged) for aid in AIDS[1:])
    corrected = {each.sent_id for each in batch if not is_draft(each)}
    for before, after in zip(original, merged, strict=True):
        if before.sent_id in corrected:
            assert not any(aid in str(after) for aid in AIDS)
        else:
            assert (is_draft(after), after.upos) == (is_draft(before), before.upos)
            assert human_part(after).heads == human_part(before).heads


FORMS = st.lists(st.sampled_from(["ka", "mi", "tona"]), min_size=2, max_size=4)
RECUTS = st.tuples(st.integers(0, 4), st.sampled_from(["keep", "split", "join", "rename"]))


@settings(max_examples=60)
@given(texts=st.lists(FORMS, min_size=6, max_size=6), recuts=st.lists(RECUTS, max_size=4))
def test_cutting_sentences_anew_loses_no_text_and_no_edit(tmp_path_factory, texts, recuts):
    folder, batches, lemmas = tmp_path_factory.mktemp("recut"), [], []
    corpus.write([corpus.from_words(w, f"s{n}") for n, w in enumerate(texts)], folder / "corpus")
    for number, (index, kind) in enumerate(recuts):
        forms, sent_id, batch = texts[index], f"s{index}", []
        pieces = {
            "keep": {sent_id: forms},
            "split": {sent_id: forms[:1], f"{sent_id}b": forms[1:]},
            "join": {sent_id: forms + texts[index + 1]},
            "rename": {"new": forms},
        }
        for name, words in pieces[kind].items():
            lemmas += [f"<{number}{name}{at}>" for at in range(len(words))]
            batch.append(corpus.from_words(words, name).annotated(lemmas=lemmas[-len(words) :]))
        batches.append(folder / f"batch{number}")
        corpus.write(batch, batches[-1])
    merged = treeling.merge(folder / "corpus", batches).sentences
    assert all(lemma in text(merged) for lemma in lemmas)
    remaining = iter(form for each in merged for form in each.forms)
    assert all(form in remaining for forms in texts for form in forms)  # in their order


def test_the_command_writes_a_clean_file_in_place_without_torch(parser, tmp_path):
    bare = [corpus.from_words(each.forms, each.sent_id) for each in corpus.read(tiny.TEST)]
    corpus.write(bare, path := tmp_path / "corpus.conllu")
    drafts = treeling.select(path, parser, sentences=len(bare))
    corpus.write(map(without_draft_mark, drafts), tmp_path / "batch.conllu")
    script = (
        "import sys, treeling; treeling.merge(*sys.argv[1:]); assert 'torch' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", script, path, tmp_path, path], check=True)
    merged = path.read_text("utf-8")
    assert violations(path) == ""
    assert not any(aid in merged for aid in AIDS)
    again = run_cli("merge", path, tmp_path / "batch.conllu")
    assert (again.stdout, "warning" in again.stderr) == (merged, False)


def test_inputs_and_other_work_are_not_replaced(tmp_path):
    (story := tmp_path / "story.txt").write_text("\n".join(TEXTS))
    corpus.write([tagged(WORDS[0])], batch := tmp_path / "batch.conllu")
    corpus.write([tagged(WORDS[1])], other := tmp_path / "other.conllu")
    for output in (story, batch):
        assert_refused(run_cli("merge", story, batch, "-o", output, "--force"), "is an input")
    assert_refused(run_cli("merge", story, batch, "-o", other), "would be lost")


def test_an_empty_file_does_not_pass_unnoticed(merge, caplog):
    assert text(merge(WORDS, []).sentences) == text(WORDS)
    assert "1.conllu: has no sentences" in caplog.text
    with pytest.raises(treeling.InputError, match="has no sentences"):
        merge([], WORDS)


def test_an_untouched_draft_is_neither_gold_nor_a_replacement(merge):
    own = [tagged(WORDS[0], "NOUN"), WORDS[1]]
    drafts = [with_draft_mark(tagged(each)) for each in WORDS[:3]]
    result = merge(own, drafts)
    assert text(result.sentences) == text([*own, drafts[2]])
    assert text(merge(WORDS[:1], own[:1], drafts[:1]).sentences) == text(own[:1])


def test_a_persons_cells_are_taken_from_a_draft(merge):
    given = glossed(WORDS[0].annotated(upos=["DET", "_", "_"]), "the")
    draft = with_draft_mark(given.annotated(upos=["DET", "X", "X"], heads=[0, 1, 1]), given)
    assert text(merge(WORDS, [draft]).sentences) == text([given, *WORDS[1:]])


@pytest.mark.parametrize("in_place", [False, True])
def test_a_correction_of_what_select_copied_is_no_conflict(merge, in_place):
    own = glossed(WORDS[0].annotated(upos=["X"] * 3), "a")
    batch = [glossed(tagged(with_draft_mark(tagged(own), own), "NOUN"), "the")]
    result = merge([own], batch, in_place=in_place)
    assert (text(result.sentences), kinds(result)) == (text(map(without_draft_mark, batch)), [])

    since = own.annotated(upos=["DET", "X", "X"], lemmas=list("abc"))
    result = merge([since], batch, in_place=in_place)
    assert kinds(result) == ["conflict"]
    assert "1 UPOS DET" in result.problems[0].detail
    assert (result.sentences[0].upos, result.sentences[0].lemmas) == (["NOUN"] * 3, list("abc"))
    assert ("1 UPOS DET" in result.sentences[0].comments) == in_place


def test_of_two_batches_the_later_wins_and_the_earlier_is_kept_in_a_comment(merge):
    first = tagged(WORDS[0])
    second = first.annotated(upos=["DET", "X", "X"])
    assert kinds(merge(WORDS, [first], [first])) == []
    result = merge(WORDS, [first], [second])
    assert (kinds(result), result.sentences[0].upos) == (["conflict"], second.upos)
    assert "# conflict = 1.conllu had 1 UPOS X\n" in result.sentences[0].comments
    assert merge([first], [second], [first]).sentences[0].upos == second.upos  # a mere copy


@pytest.mark.parametrize(
    ("batch", "expected", "reported"),
    [
        ({"s1": "the dogs bark"}, ["the dogs bark", *TEXTS[1:]], ["changed text"]),
        ({"s1": "the dog"}, ["the dog", *TEXTS[1:]], ["changed text"]),
        ({"s1": "quiz unwinnily"}, [*TEXTS, "quiz unwinnily"], ["changed text"]),
        ({"s1": "birds sing"}, TEXTS, ["unknown id"]),
        ({"new": "quite another"}, [*TEXTS, "quite another"], ["unknown id"]),
        ({"s3": "bird s sing"}, [*TEXTS[:2], "bird s sing", TEXTS[3]], []),
        (
            {"s2": "a cat sleeps", "other": "on the mat"},
            [TEXTS[0], "a cat sleeps", "on the mat", *TEXTS[2:]],
            ["split or joined"] * 2,
        ),
        (
            {"s2b": "the mat"},
            [TEXTS[0], "a cat sleeps on", "the mat", *TEXTS[2:]],
            ["split or joined"],
        ),
        (
            {"s3": "birds sing it rains today"},
            [*TEXTS[:2], " ".join(TEXTS[2:])],
            ["split or joined"],
        ),
        (
            {"s3": "birds sing it"},
            [*TEXTS[:2], "birds sing it", "rains today"],
            ["split or joined"],
        ),
    ],
)
def test_other_text_and_other_ids_are_placed_and_reported(merge, batch, expected, reported):
    pieces = [piece(words, sent_id) for sent_id, words in batch.items()]
    result = merge(WORDS, pieces)
    assert [" ".join(each.forms) for each in result.sentences] == expected
    assert kinds(result) == reported
    assert set(map(str, pieces)) <= set(map(str, result.sentences))


def test_a_join_keeps_the_work_of_the_sentence_that_it_swallows(merge):
    own = [WORDS[2], glossed(WORDS[3], "pronoun")]
    whole = merge(own, [piece("birds sing it rains today", "s3")], in_place=True)
    assert ["Gloss=pronoun" in each.comments for each in whole.sentences] == [True]
    part = merge(own, [piece("birds sing it", "s3")])
    assert (str(part.sentences[1]), kinds(part)[-1]) == (str(own[1]), "conflict")


def test_two_ways_of_cutting_are_both_kept(merge):
    halves = [piece("birds", "s3a"), piece("sing", "s3b")]
    result = merge(WORDS, halves, [tagged(WORDS[2])])
    assert (len(result.sentences), "conflict" in kinds(result)) == (6, True)


def test_duplicate_ids_are_reported_and_told_apart_by_their_text(merge):
    twins = [corpus.from_words(words.split(), "same") for words in TEXTS[:2]]
    result = merge(twins, [tagged(each) for each in reversed(twins)])
    assert (text(result.sentences), kinds(result)) == (
        text(map(tagged, twins)),
        ["duplicate id"] * 2,
    )


def test_extra_columns_are_merged(tmp_path):
    header = "# global.columns = ID FORM UPOS MY:NE\n# sent_id = 1\n"
    (own := tmp_path / "own").write_text(f"{header}1\tIvan\t_\t_\n\n")
    (batch := tmp_path / "batch").write_text(f"{header}1\tIvan\tPROPN\tPERSON\n\n")
    treeling.merge(own, batch, own)
    assert own.read_text() == batch.read_text()


def test_an_interlinear_file_may_be_the_corpus(tmp_path):
    records = "\\ref a\n\\tx mi tona\n\\ge I sing\n\n\\ref b\n\\tx mi kala\n\\ge I fish\n"
    (toolbox := tmp_path / "texts.txt").write_text(records)
    first, second = interlinear.read_input(toolbox)
    corpus.write([tagged(second)], batch := tmp_path / "batch.conllu")
    result = treeling.merge(toolbox, batch)
    assert (text(result.sentences), result.problems) == (text([first, tagged(second)]), [])
    with pytest.raises(treeling.InputError, match="is an input"):
        treeling.merge(toolbox, batch, toolbox)


def test_a_folder_gives_its_batches_whatever_their_names(tmp_path, caplog):
    caplog.set_level("INFO", "treeling")
    corpus.write(WORDS, source := tmp_path / "corpus.conllu")
    for name, sentence in zip(["batch", "batch-dev", "test"], WORDS, strict=False):
        corpus.write([tagged(sentence)], tmp_path / f"{name}.conllu")
    assert [each.upos[0] for each in treeling.merge(source, tmp_path).sentences] == [*"XXX_"]
    assert "1 of them still lack a whole tree" in caplog.text


def test_a_correction_wins_though_keep_has_made_it_a_draft_again(merge):
    corrected = tagged(glossed(WORDS[0], "this"))
    draft = with_draft_mark(corrected.annotated(lemmas=corrected.forms), corrected)
    result = merge([glossed(WORDS[0], "that")], [draft])
    assert (text(result.sentences), kinds(result)) == (str(corrected), ["conflict"])
