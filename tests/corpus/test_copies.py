"""A sentence counts once, however many of a project's files hold it."""

import tiny
import treeling
from treeling import corpus
from treeling.corpus.copies import without_copies
from treeling.corpus.drafts import with_draft_mark
from treeling.recipes import load_recipe
from treeling.training.data import read_annotated

GOLD = [*corpus.read(tiny.TEST)]


def ids(sentences):
    return [each.sent_id for each in sentences]


def test_a_merged_file_beside_its_batch_is_learned_once(tmp_path, caplog):
    words = [corpus.from_words(each.forms, each.sent_id) for each in GOLD]
    corpus.write(words, source := tmp_path / "corpus.conllu")
    corpus.write(GOLD[:2], tmp_path / "batch1.conllu")
    corpus.write(GOLD[2:], tmp_path / "batch2.conllu")
    treeling.merge(source, tmp_path, tmp_path / "treebank.conllu")
    caplog.clear()
    assert ids(read_annotated(load_recipe(), tmp_path).sentences) == ids(GOLD)
    assert "differently" not in caplog.text


def test_a_repeat_in_one_file_or_under_another_id_is_no_copy():
    renamed, unnamed = (GOLD[0].annotated(comments=c) for c in ("# sent_id = other\n", ""))
    files = [[GOLD[0], GOLD[0], unnamed], [renamed, unnamed]]
    assert [*map(ids, without_copies("ab", files))] == [*map(ids, files)]


def test_a_draft_does_not_displace_a_persons_cells():
    tagged = GOLD[0].annotated(heads=[None] * len(GOLD[0]), deprels=["_"] * len(GOLD[0]))
    files = [[with_draft_mark(GOLD[0])], [with_draft_mark(GOLD[0], tagged)]]
    assert [*map(len, without_copies("ab", files))] == [1, 1]


def test_versions_that_disagree_are_reported(caplog):
    outdated = GOLD[0].annotated(upos=["X"] * len(GOLD[0]))
    assert [*map(len, without_copies(["old", "new"], [[outdated], GOLD]))] == [1, len(GOLD)]
    assert f"{GOLD[0].sent_id}, in old and new" in caplog.text
