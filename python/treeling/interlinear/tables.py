"""This module reads examples from a table, such as CLDF's `examples.csv`."""

from treeling.errors import InputError
from treeling.interlinear.lines import ANALYSIS, Line, align
from treeling.interlinear.roles import Choices, account_of
from treeling.interlinear.sentences import described, milliseconds
from treeling.interlinear.utterances import Document, Utterance
from treeling.readers import Row, Table, decode_text, parse_table

# Each role's headings, the best first. Case, spaces and underscores do not count.
_NAMES = {
    "text": """primarytext primary text transcription sentence example utterance phrase orthography
        vernacular tx texto texte oracion frase satz текст""",
    "words": "words tokens",
    "morphemes": """analyzedword analysedword analyzedwords analyzedtext analyzed analysed morphemes
        segmentation segmented morphemebreak morphemebreaks morphs mb morfemas""",
    "gloss": "gloss glosses glossing morphemegloss ge gl glosa glosas glose glosse глоссы",
    "class": "partofspeech pos wordclass ps",
    "translation": """translatedtext translation freetranslation english ft traduccion traducao
        traduction ubersetzung перевод""",
    "ref": "id ref reference exampleid sentid sentenceid number no",
    "speaker": "speaker participant speakerid",
    "start": "start begin starttime begintime",
    "end": "end endtime",
}
HEADINGS = {role: names.split() for role, names in _NAMES.items()}


def read_table(data: bytes, name: str, choices: Choices) -> Document:
    """Return the examples of a CSV or TSV file, one for each row."""
    headings = {role: [choice] if choice else [] for role, choice in choices.items()}
    headings |= {role: names for role, names in HEADINGS.items() if role not in choices}
    table = parse_table(decode_text(data, name), name, headings)
    header = table.header or (table.rows[0] if table.rows else Row((), 1))
    listed = ", ".join(header.cells)[:200]
    for role, choice in choices.items():
        if choice and role not in table.columns:
            raise InputError(f"{name}: has no column {choice!r}. Choose from: {listed}.")
    if not {"text", "words", "morphemes"} & table.columns.keys():
        raise InputError(
            f"{name}: is a table, but no column is known to hold the text: {listed}. Name it with "
            "`treeling import --tier text=COLUMN`, or use --format text if this is prose."
        )
    if "text" not in choices:
        _prefer_sentences(table)
    chosen = {role: header.cell(column) for role, column in table.columns.items()}
    utterances = [_utterance(row, header, table.columns) for row in table.rows]
    return Document(utterances, f"columns {account_of(chosen)}")


def _prefer_sentences(table: Table) -> None:
    """Take `Phrase` or `Sentence` for the text, where a column `Text` only names the story."""
    assert table.header
    headings = [cell.casefold() for cell in table.header.cells]
    column = table.columns.get("text")
    if column is None or headings[column] != "text":
        return

    def variety(column: int) -> int:
        cells = {row.cell(column) for row in table.rows}
        return sum(len(cell.split()) for cell in cells if not cell.isdigit())

    rivals = [at for at, heading in enumerate(headings) if heading in HEADINGS["text"]]
    table.columns["text"] = max([column, *rivals], key=variety)


def _utterance(row: Row, header: Row, columns: dict[str, int]) -> Utterance:
    # Many CLDF datasets part their words by a backslash and a `t`.
    cells = {role: row.cell(columns.get(role)).replace("\\t", "\t") for role in HEADINGS}
    lines = {role: Line(cells[role]) for role in ANALYSIS}
    words, failed = align(lines | {"words": Line(cells["words"] or cells["text"])})
    times = (milliseconds(cells[role]) for role in ("start", "end"))
    comments = described(cells["translation"], cells["speaker"], *times)
    others = (column for column in range(len(row.cells)) if column not in columns.values())
    comments += [(header.cell(column), row.cell(column)) for column in others]
    unaligned = [(role, cells[role]) for role in failed]
    return Utterance(f"line {row.line}", cells["text"], words, cells["ref"], comments, unaligned)
