"""Files as editors, Windows and spreadsheets save them."""

import csv
import gzip
import io

import pytest

from treeling.errors import InputError


def through_spreadsheet(text, quoting=csv.QUOTE_MINIMAL, width=10):
    sheet = io.StringIO()
    writer = csv.writer(sheet, delimiter="\t", quoting=quoting)
    for line in text.splitlines():
        cells = line.split("\t")
        writer.writerow(cells + [""] * (width - len(cells)))
    return sheet.getvalue()


HARMLESS = {
    "byte-order mark": lambda text: text.encode("utf-8-sig"),
    "joined files": lambda text: "\ufeff" + text.replace("\n\n#", "\n\n\ufeff#"),
    "Notepad": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "big-endian": lambda text: ("\ufeff" + text).encode("utf-16-be"),
    "CRLF": lambda text: text.replace("\n", "\r\n"),
    "CR": lambda text: text.replace("\n", "\r"),
    "extra blank lines": lambda text: "\n" + text.replace("\n\n", "\n\n \n\n"),
    "blank line after comments": lambda text: text.replace("\n1\tМон", "\n\n1\tМон"),
    "no blank lines": lambda text: text.replace("\n\n", "\n"),
    "no last line feed": str.rstrip,
    "trailing spaces": lambda text: text.replace("\n", "  \n"),
    "empty cells": lambda text: text.replace("\t_\n", "\t\n"),
    "spreadsheet": through_spreadsheet,
    "wide spreadsheet": lambda text: through_spreadsheet(text, width=12),
    "unpadded spreadsheet": lambda text: through_spreadsheet(text, width=0).replace('""\r', "\r"),
    "every cell quoted": lambda text: through_spreadsheet(text, csv.QUOTE_ALL),
}


@pytest.mark.parametrize("format", ["conllu", "auto"])
@pytest.mark.parametrize("change", HARMLESS)
def test_gives_the_clean_files_result(change, format, treebank, reread):
    assert reread(HARMLESS[change](treebank), format) == treebank


@pytest.mark.parametrize("change", ["Notepad", "CRLF", "CR"])
def test_characters_and_line_ends_may_straddle_chunks(change, treebank, reread):
    for shift in range(40):
        text = f"# {'x' * (65_400 + shift)}\n{treebank}"
        assert reread(HARMLESS[change](text)) == text


@pytest.mark.parametrize(
    "text",
    [
        '1\t"so"\t"so"\tX\t_\t_\t0\troot\t_\t_\n\n',
        '# text = """"\n1\t""""\t_\tX\t_\t_\t0\troot\t_\t_\n\n',
        "# note = ends in a space \n1\tw\t_\tX\t_\t_\t0\troot\t_\t_\n\n",
        "# text = \ufeffw\n1\t\ufeffw\t_\tX\t_\t_\t0\troot\t_\t_\n\n",
    ],
)
def test_what_only_looks_like_damage_is_kept(text, reread):
    assert reread(text) == text


AMBIGUOUS = {
    "line 5.*separated by spaces": lambda text: text.replace("\t", "    "),
    "line 5.*separated by semicolons": lambda text: text.replace("\t", ";"),
    "line 5.*'2-Jan'.*date": lambda text: text.replace("1-2", "2-Jan"),
    "line 5.*'01.02.2025'.*date": lambda text: text.replace("1-2", "01.02.2025"),
    "line 5.*'45659'.*date": lambda text: text.replace("1-2", "45659"),
    "line 18.*legacy code page": lambda text: text.replace("á", "a").encode("cp1251"),
    "line 18.*UTF-16": lambda text: text.replace("М", "\ud800").encode("utf-16", "surrogatepass"),
    "line 20.*cut short": lambda text: text.encode()[: text.encode().rindex("с".encode()) + 1],
    "line 1.*without a byte-order mark": lambda text: text.encode("utf-16-le"),
    "line 1.*compressed": lambda text: gzip.compress(text.encode(), mtime=0),
}


@pytest.mark.parametrize("format", ["conllu", "auto"])
@pytest.mark.parametrize("message", AMBIGUOUS)
def test_ambiguous_damage_is_named(message, format, treebank, reread):
    with pytest.raises(InputError, match=message):
        reread(AMBIGUOUS[message](treebank), format)


@pytest.mark.parametrize(
    "text",
    [
        "1 Hi _ _ _ _ _ _ _ _\n",
        "1,Hi,hi,INTJ,_,_,0,root,_,_\n",
        "1\tHi\thi\tINTJ\n",
        "A title\n1\tHi\t_\t_\t_\t_\t_\t_\t_\t_\n",
        "# sent_id = 1\nHi\n",
    ],
)
def test_damaged_conllu_is_never_taken_for_prose(text, reread):
    with pytest.raises(InputError, match=r"line \d"):
        reread(text, "auto")


@pytest.mark.parametrize(
    "text", ["# A heading\n\nProse.\n", "1.\tAn item of a list.\n", "1984 was."]
)
def test_prose_is_not_taken_for_conllu(text, reread):
    assert reread(text, "auto") == reread(text, "text") != ""


def test_only_a_wrong_guess_of_conllu_names_the_format_option(treebank, reread):
    prose = "Fill in the gaps.\n1. The _ sat on the _ all day.\n"
    with pytest.raises(InputError, match="--format text"):
        reread(prose, "auto")
    for text, format in [(prose, "conllu"), (treebank + prose, "auto")]:
        with pytest.raises(InputError, match=r"start a comment with #\.$"):
            reread(text, format)
