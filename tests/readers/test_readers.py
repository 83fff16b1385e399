import pytest

from treeling.errors import InputError
from treeling.readers import decode_text, parse_fields, parse_table, parse_xml, split_records

HEADINGS = {"form": ["form", "word"], "gloss": ["gloss"]}


@pytest.mark.parametrize(
    "text",
    [
        'form,gloss\nka,"go, walk"\n"""",quote\n',
        'My words\n;\nGloss (English);Word\ngo, walk;ka\n\nquote;""""\n',
        'sep=|\nform|gloss\nka|go, walk\nform|gloss\n""""|quote\n',
        'form\tgloss\nka \tgo, walk\n"\tquote\n',
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_table_is_read_however_it_was_saved(text, encoding):
    data = text.replace("\n", "\r\n").encode(encoding)
    table = parse_table(decode_text(data, "t"), "t", HEADINGS)
    cells = [[row.cell(table.columns[name]) for name in HEADINGS] for row in table.rows]
    assert cells == [["ka", "go, walk"], ['"', "quote"]]


def test_a_cell_that_looks_like_a_heading_makes_no_header():
    table = parse_table("ka,go\nlo,word\n", "t", HEADINGS)
    assert table.header is None and len(table.rows) == 2


def test_lone_quotation_marks_swallow_no_rows():
    text = 'form,gloss\n",open\nka,go\n",close\n'
    assert len(parse_table(text.replace(",", "\t"), "t", HEADINGS).rows) == 3
    with pytest.raises(InputError, match=r"t, line 2: .*quotation mark"):
        parse_table(text, "t", HEADINGS)


def test_speech_that_is_quoted_over_two_rows_stays_in_them():
    table = parse_table('form\tgloss\nka\t"Go.\nlo\tNow."\n', "t", HEADINGS)
    assert [row.cells for row in table.rows] == [("ka", '"Go.'), ("lo", 'Now."')]


def test_a_row_that_is_wider_than_the_header_is_refused():
    with pytest.raises(InputError, match="t, line 2: the row has more cells"):
        parse_table("form,gloss\nka,go, walk\n", "t", HEADINGS)


def test_a_legacy_code_page_is_named():
    with pytest.raises(InputError, match=r"t, line 2: .*legacy code page"):
        decode_text("a\nñu\n".encode("cp1252"), "t")


def test_wrapped_fields_are_joined_into_records():
    fields = parse_fields("\\_sh v3\n\\lx ka\n\\de to go\nfar  away\n\n\\lx lo\n")
    records = [[(f.marker, f.value, f.line) for f in r] for r in split_records(fields, "lx")]
    assert records[1:] == [[("lx", "ka", 2), ("de", "to go far away", 3)], [("lx", "lo", 6)]]
    assert [field.ends_block for field in fields[:3]] == [False, False, True]


def test_xml_entities_are_refused():
    assert parse_xml("<a>ñ&amp;</a>".encode("utf-16"), "t").text == "ñ&"
    with pytest.raises(InputError, match="entities"):
        parse_xml(b'<!DOCTYPE a [<!ENTITY e "x">]><a>&e;</a>', "t")
    with pytest.raises(InputError, match="line 2"):
        parse_xml(b"<a>\n<b></a>", "t")
