"""This package reads the containers that field linguists' texts and dictionaries come in."""

from treeling.readers.backslash import Field, parse_fields, split_records
from treeling.readers.content import check_not_workbook, decode_text, read_whole
from treeling.readers.markup import parse_xml
from treeling.readers.tables import Row, Table, parse_table

__all__ = [
    "Field",
    "Row",
    "Table",
    "check_not_workbook",
    "decode_text",
    "parse_fields",
    "parse_table",
    "parse_xml",
    "read_whole",
    "split_records",
]
