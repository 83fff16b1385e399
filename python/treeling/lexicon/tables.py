"""This module reads and writes word lists as spreadsheet tables."""

import csv
import io
import re
from collections.abc import Callable, Iterable, Iterator, Sequence

from treeling._util.progress import log
from treeling.errors import InputError
from treeling.lexicon.entries import Entry, make_entries
from treeling.lexicon.word_classes import split_classes, to_upos
from treeling.readers import Table, parse_table

_NAMES = {
    "form": """form, word form, word, token, surface form, lexeme form, headword, lexeme, entry, lx,
        lexical unit, vernacular, orthography, forms, words, forma, palabra, palavra, forme, mot,
        wort, wortform, форма, словоформа, слово, kata, 词""",
    "gloss": """gloss, glosses, english gloss, gloss english, ge, english, meaning, concept,
        translation, definition, sense, glosa, significado, traducción, tradução, glose, sens,
        traduction, glosse, bedeutung, übersetzung, глосса, значение, перевод, arti, 释义, spanish,
        español, french, français, portuguese, português, russian, русский, deutsch, indonesian""",
    "word_class": """upos, part of speech, pos, pos tag, word class, ps, grammatical info,
        grammatical category, lexical category, category, class, tag, categoría, clase, classe,
        categoría gramatical, classe gramatical, catégorie, catégorie grammaticale,
        partie du discours, wortart, часть речи, kelas kata, 词性""",
    "lemma": """lemma, citation form, dictionary form, base form, headword, lexeme, lema, lemme,
        grundform, лемма""",
    "feats": """feats, features, morphological features, morphology, rasgos, traits, merkmale,
        признаки""",
}
_HEADINGS = {column: re.split(r",\s+", names) for column, names in _NAMES.items()}
# A spreadsheet would take these for a formula, a number, a date or a truth value. It leaves them
# alone behind an apostrophe.
_NOT_TEXT = re.compile(
    r"""'*( [=+\-@＝＋－＠].* | [^\w']*\d.* | true | false
    | (jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*[-/.\ ]?\d+ )""",
    re.IGNORECASE | re.VERBOSE | re.DOTALL,
)
_FOR_PEOPLE = ("count", "example")  # the columns that `select --types` adds
_BETWEEN_SPELLINGS = re.compile(r"(?<=\w)[,;] +| +[/~] +")
_SPREADSHEET_ERROR = re.compile(r"#(NAME\?|REF!|VALUE!|DIV/0!|ERROR!)|Err:\d+")


def format_table(rows: Iterable[Sequence[str | int]], delimiter: str) -> str:
    """Return a table whose text stays text in a spreadsheet."""
    text = io.StringIO()
    writer = csv.writer(text, delimiter=delimiter, lineterminator="\n")
    writer.writerows([_escaped(cell) for cell in row] for row in rows)
    return text.getvalue()


def read_table(text: str, name: str) -> Iterator[Entry]:
    """Yield the entries of a table. Columns that no header names are known by their content."""
    if re.search(r"^1(\t[^\t\n]+){9}\n2(\t[^\t\n]+){9}$", text, re.MULTILINE) and "\t_" in text:
        raise InputError(f"{name}: is CoNLL-U, not a dictionary. Give it as training data.")
    table = parse_table(text, name, _HEADINGS)
    columns = _complete_columns(table)
    _report(table, columns, name)
    for row in table.rows:
        cells = {column: _unescaped(row.cell(at)) for column, at in columns.items()}
        if broken := next(filter(_SPREADSHEET_ERROR.fullmatch, cells.values()), None):
            raise InputError(
                f"{name}, line {row.line}: has {broken}, as a spreadsheet took a cell for a "
                "formula. Type it again with an apostrophe first, as in '-ka."
            )
        cells["lemma"] = _BETWEEN_SPELLINGS.split(cells.get("lemma", ""))[0]
        for form in _BETWEEN_SPELLINGS.split(cells.pop("form", "")):
            yield from make_entries(form, **cells)


def _report(table: Table, columns: dict[str, int], name: str) -> None:
    """Log the columns that were guessed or ignored, and the rows that have no form."""
    if table.rows and columns.keys() - table.columns.keys():
        found = ", ".join(f"{at + 1} as {_HEADINGS[c][0]}" for c, at in columns.items())
        log.info("%s: reading column %s. A header row can name them otherwise.", name, found)
    headings = enumerate(table.header.cells if table.header else ())
    ignored = [heading for at, heading in headings if heading and at not in columns.values()]
    if ignored := [heading for heading in ignored if heading not in _FOR_PEOPLE]:
        log.info("%s: ignoring the column(s) %s", name, ", ".join(ignored))
    if lines := [row.line for row in table.rows if not row.cell(columns.get("form"))]:
        log.warning(
            "warning: %s: %s row(s) have no form and are left out, the first on line %s. "
            "Repeat a form on the row of each of its senses.",
            *(name, f"{len(lines):,}", lines[0]),
        )


def _escaped(cell: str | int) -> str | int:
    return f"'{cell}" if isinstance(cell, str) and _NOT_TEXT.fullmatch(cell) else cell


def _unescaped(cell: str) -> str:
    return cell.removeprefix("'") if _NOT_TEXT.fullmatch(cell) else cell


def _complete_columns(table: Table) -> dict[str, int]:
    """Return the columns that the header names, and those that the table cannot do without."""
    columns = dict(table.columns)
    width = max((len(row.cells) for row in table.rows), default=0)
    headings = table.header.cells if table.header else ()
    identifiers = {at for at, cell in enumerate(headings) if re.search(r"(?i)(\b|_)id$", cell)}

    def claim(column: str, fits: Callable[[str, str], object]) -> None:
        """Take the first free column where most cells, beside their forms, fit."""
        for at in sorted(set(range(width)) - set(columns.values()) - identifiers):
            filled = [row for row in table.rows if row.cell(at)]
            n_fitting = sum(bool(fits(r.cell(at), r.cell(columns.get("form")))) for r in filled)
            if column not in columns and n_fitting > len(filled) / 2:
                columns[column] = at

    def is_text(cell: str, _: str) -> bool:
        return any(map(str.isalpha, cell))

    if "form" not in columns and "lemma" in columns:
        columns["form"] = columns["lemma"]
    claim("form", is_text)
    is_unlabelled = columns.keys() <= {"form"}
    claim("word_class", lambda cell, _: to_upos(split_classes(cell)[0]) is not None)
    if is_unlabelled:
        claim("feats", lambda cell, _: cell == "_" or re.match(r"[A-Z][\w\[\]]*=[A-Z\d]", cell))
        claim("lemma", lambda cell, form: cell[:2].lower() == form[:2].lower())
        claim("gloss", is_text)
    return columns
