import pickle

import pytest

from treeling.errors import InputError
from treeling.translit import (
    Scheme,
    check_fit,
    fitting_scheme,
    load_scheme,
    romanize,
    shipped_schemes,
)

TABLE = """\
# name = greek
# version = 2
α ο υ ς σ\ta o y s s
ου\tou
γ\tg
γ\tn\t_\tγ κ
μπ\tb\t#
U+03C9\t_
"""
UYGHUR = "بۇ بىزنىڭ يېڭى مەكتىپىمىز"


def test_a_users_table_has_longest_match_contexts_capitals_and_the_fallback():
    scheme = Scheme(TABLE)
    assert (scheme.name, scheme.version, scheme.scripts) == ("greek", "2", ["Greek"])
    assert romanize("Ουσ υο αγγα αγκ μπα αμπα αωα да", scheme) == "Ous yo anga ank ba ampa aa da"


@pytest.mark.parametrize(
    "content",
    [
        TABLE.encode("utf-8-sig"),
        TABLE.replace("\n", "\r\n").encode("utf-16"),
        TABLE.replace("\n", "\t\t\n\t\t\n").replace("\tou", '\t"ou"').replace("_", "").encode(),
    ],
)
def test_a_table_may_be_saved_by_notepad_or_a_spreadsheet(content, tmp_path):
    (tmp_path / "table").write_bytes(content)
    assert romanize("ουγγω", tmp_path / "table") == "oung"


def test_an_edited_table_is_read_again(tmp_path):
    for latin in "eé":
        (tmp_path / "table").write_text(f"ې\t{latin}\n", encoding="utf-8")
        assert romanize("ې", str(tmp_path / "table")) == latin


@pytest.mark.parametrize("name", shipped_schemes())
def test_a_scheme_can_be_stored_and_loaded(name, tmp_path):
    scheme = load_scheme(name)
    assert load_scheme(name) is scheme
    (tmp_path / "stored").write_text(scheme.table, encoding="utf-8")
    for copy in (load_scheme(tmp_path / "stored"), pickle.loads(pickle.dumps(scheme))):
        assert (copy.name, copy.version, copy.table) == (name, "1", scheme.table)
        assert romanize(f"{UYGHUR} еще ሰላም", copy) == romanize(f"{UYGHUR} еще ሰላም", name)


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("б b", "separated by tabs"),
        ("б в\tb v g", "2 sources have 3 spellings"),
        ("\tb", "0 sources have 1 spellings"),
        ("U+ZZ\tb", "not a character"),
        ("б\tU+0020", "not a character"),
        ("б\tb\tas in bat", "Move remarks"),
        ("а\tb", "another spelling here, on line 1"),
    ],
)
def test_a_malformed_table_is_refused_with_its_line(row, cause, tmp_path):
    (tmp_path / "table").write_text(f"а\ta\n{row}\n", encoding="utf-8")
    with pytest.raises(InputError, match=f"table, line 2: .*{cause}"):
        load_scheme(tmp_path / "table")


def test_an_empty_file_is_not_taken_for_the_fallback(tmp_path):
    (tmp_path / "table").touch()
    with pytest.raises(InputError, match="has no rules"):
        load_scheme(tmp_path / "table")


def test_a_table_may_respell_latin_letters():
    assert romanize("Shash ok", Scheme("sh\tš")) == "Šaš ok"


def test_an_unknown_scheme_is_refused_with_the_choices():
    with pytest.raises(InputError, match="am, bxr, cu, general, myv, ug, ug-uly"):
        romanize("ა", "ka")


@pytest.mark.parametrize(
    ("text", "name"),
    [
        (UYGHUR, "ug"),
        (f"{UYGHUR} Google Chrome", "ug"),
        ("Минь эрятано велесэ", "myv"),
        ("Үнэн һайн үдэр", "bxr"),
        ("въ начѧлѣ бѣ слово", "cu"),
        ("ⱄⰾⱁⰲⱁ", "cu"),
        ("ሰላም ነው", "am"),
        ("Қазақ тілі", None),
        ("المدرسة صغيرة", None),
        ("Plain Latin", None),
        ("123", None),
    ],
)
def test_the_scheme_that_fits_is_found(text, name):
    scheme = fitting_scheme(text.split())
    assert (scheme and scheme.name) == name
    check_fit(scheme, text)


@pytest.mark.parametrize(
    ("text", "message"),
    [(UYGHUR, "mostly Arabic. Use the scheme ug,"), ("Latin", "mostly Latin. Use the scheme gen")],
)
def test_a_scheme_for_another_script_is_refused(text, message):
    with pytest.raises(InputError, match=f"bxr is for Cyrillic script, but the text is {message}"):
        check_fit("bxr", text)
