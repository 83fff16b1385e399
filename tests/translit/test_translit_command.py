import pytest

from treeling.errors import InputError

TREEBANK = """\
# sent_id = 1
# text = Ёжось, 10 шт
# text_en = ёж
1-2;Ёжось;_;_;_;_;_;_;_;SpaceAfter=No
1;Ёж;ёж;NOUN;_;_;0;root;_;Translit=old|Gloss=ёж
2;ось;_;DET;_;_;1;det;_;LTranslit=mine
3;,;,;PUNCT;_;_;1;punct;_;_
4;10 шт;шт;NUM;_;_;1;nummod;_;_

""".replace(";", "\t")


def test_a_treebanks_forms_lemmas_and_text_are_replaced(command):
    expected = TREEBANK
    for word, latin in {"Ёж": "Jož", "ось": "osʹ", "\tёж": "\tjož", "шт": "št"}.items():
        expected = expected.replace(word, latin)
    assert command("translit", "-", "--scheme", "myv", stdin=TREEBANK) == expected


def test_misc_gains_translit_where_it_has_none_and_nothing_else_changes(command):
    output = command("translit", "-", "--scheme", "myv", "--misc", stdin=TREEBANK)
    before, after = ([row.split("\t") for row in text.split("\n")] for text in (TREEBANK, output))
    assert [row[:9] for row in after] == [row[:9] for row in before]
    assert [row[9] for row in after[3:8]] == [
        "SpaceAfter=No|Translit=Jožosʹ",
        "Translit=old|Gloss=ёж",
        "LTranslit=mine|Translit=osʹ",
        "Translit=,",
        "Translit=10 št",
    ]


def test_text_keeps_its_lines_and_spacing(command, tmp_path):
    (tmp_path / "in").write_bytes("Ёж,  ель!\r\n\r\n\tщи\r\n".encode("utf-16"))
    command("translit", tmp_path / "in", "--scheme", "myv", "-o", tmp_path / "out")
    assert (tmp_path / "out").read_bytes() == "Jož,  jelʹ!\n\n\tšči\n".encode()


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('{"id": "да", "text": "\\u0434\\u0430"}\n', '{"id": "да", "text": "da"}\n'),
        ('<s id="да">\nда\tPART\n</s>\n', '<s id="да">\nda\tPART\n</s>\n'),
        ("12\tда\n", "12\tda\n"),
    ],
)
def test_what_surrounds_the_text_stays(text, expected, command):
    assert command("translit", "-", stdin=text) == expected


def test_a_damaged_json_line_is_named(command):
    with pytest.raises(InputError, match="line 2: this line of JSON Lines"):
        command("translit", "-", stdin='{"text": "да"}\n{"text": 5}\n')


def test_a_huge_line_is_cut_only_between_words(command):
    output = command("translit", "-", "--scheme", "myv", stdin="велесэнек " * 150_000)
    assert output == "velesenek " * 150_000 + "\n"


def test_a_scheme_for_another_script_gets_a_warning(command, caplog):
    assert command("translit", "-", "--scheme", "am", stdin="да\n") == "da\n"
    assert "is for Ethiopic script" in caplog.text


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [(TREEBANK + "1\tж\n", [], "line 10"), ("ёж", ["--misc"], "no MISC column")],
)
def test_a_refusal_leaves_no_output(text, options, message, command, tmp_path):
    with pytest.raises(InputError, match=message):
        command("translit", "-", "-o", tmp_path / "out", *options, stdin=text)
    assert list(tmp_path.iterdir()) == []
