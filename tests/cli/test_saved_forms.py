"""Files beside treebanks as people save them, and whole commands on such files."""

import unicodedata

import pytest

import treeling
from support import assert_refused, run_cli
from treeling import corpus
from treeling.augment.languages import files_by_language
from treeling.corpus.treebank_files import treebank_files
from treeling.experiments.curves import read_history
from treeling.rawtext.filtering import FilterStats, SentenceFilter, read_excluded
from treeling.recipes import load_recipe
from treeling.translit import romanize

SAVED = {
    "byte-order mark": lambda text: text.encode("utf-8-sig"),
    "Notepad": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "NFD": lambda text: unicodedata.normalize("NFD", text).encode(),
    "loose": lambda text: ("\n\n" + text.replace("\n", "  \n\n")).encode(),
    "unended": lambda text: text.rstrip().encode(),
}
READERS = {
    "recipe.toml": ("# ёж\n[context]\ndropout = 0.4\n", lambda path, _: load_recipe(path)),
    "scheme.tsv": ("# name = mine\nй\tjj\nё\tyo\n", lambda path, _: romanize("ёй", path)),
    "history.jsonl": (
        '{"epoch": 1, "treebank": "a", "UAS": 5}\n',
        lambda path, _: read_history(path),
    ),
    "text.txt": (
        "Той пие чай.\nТя спи.\n",
        lambda path, parser: [
            (s.forms, s.heads, s.misc) for s in parser.annotate(corpus.read_input(path))
        ],
    ),
    "words.txt": (
        "Той пие\nчай .\n",
        lambda path, _: [s.forms for s in corpus.read_input(path, "words")],
    ),
    "wiki_00": (
        '{"id": "1", "text": "Той пие чай."}\n',
        lambda path, _: [s.forms for s in SentenceFilter().sentences(path, FilterStats())],
    ),
    "excluded.txt": (
        "Той пие чай.\n",
        lambda path, _: SentenceFilter(read_excluded(path)).excluded,
    ),
    "pool.txt": (
        "Той пие чай.\nТя спи.\n",
        lambda path, parser: [s.forms for s in treeling.select(path, parser)],
    ),
}


@pytest.mark.parametrize("form", SAVED)
@pytest.mark.parametrize("name", READERS)
def test_gives_the_clean_files_result(name, form, parser, tmp_path):
    (text, read), path = READERS[name], tmp_path / name
    path.write_bytes(text.encode())
    clean = read(path, parser)
    path.write_bytes(SAVED[form](text))
    assert read(path, parser) == clean


@pytest.mark.parametrize(
    "name", [name for name in READERS if name not in ("history.jsonl", "wiki_00")]
)
def test_a_legacy_code_page_is_named(name, parser, tmp_path):
    (text, read), path = READERS[name], tmp_path / name
    path.write_bytes(text.encode("cp1251"))
    with pytest.raises(treeling.InputError, match="UTF-8"):
        read(path, parser)


def test_arabic_presentation_forms_are_cut_and_parsed_like_their_letters(train, tmp_path):
    rows = [
        "1-2\tوكتب" + "\t_" * 8,
        "1\tو\t_\tCCONJ\t_\t_\t2\tcc\t_\t_",
        "2\tكتب\t_\tVERB\t_\t_\t0\troot\t_\t_",
    ]
    corpus.write([corpus.Sentence("\n".join(rows))], tmp_path / "train.conllu")
    parser, shaped = train(tmp_path / "train.conllu"), "\ufeed\ufedb\ufe98\ufe90"
    [clean], [found] = parser.parse("وكتب"), parser.parse(shaped)
    assert (found[0]["form"], list(found[1:])) == (shaped, list(clean[1:]))
    assert len(found) == 3


def test_a_recipe_with_curly_quotes_is_explained(tmp_path):
    (tmp_path / "mine.toml").write_text("base = “quick”", encoding="utf-8")
    result = run_cli("train", "none", "-o", tmp_path / "model", "--recipe", tmp_path / "mine.toml")
    assert_refused(result, "line 1", "straight quotes")


def test_folders_may_hold_clutter_and_other_spellings(tmp_path):
    for name in (
        "raw/br.txt",
        "raw/fo.txt",
        "raw/desktop.ini",
        "raw/README.md",
        "ud/x-ud-train.conll",
        "ud/x-ud-TEST.CONLL",
    ):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    assert list(files_by_language(tmp_path / "raw")) == ["br", "fo"]
    assert treebank_files(tmp_path / "ud", "train") == [tmp_path / "ud" / "x-ud-train.conll"]


def test_a_bigram_table_may_be_packed(tmp_path):
    treeling.bigram.fit([["a", "b"]]).table.save(tmp_path / "table.gz")
    assert len(treeling.bigram.Table.load(tmp_path / "table.gz"))
