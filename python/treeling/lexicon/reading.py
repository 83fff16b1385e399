"""This module reads a dictionary in whichever format it has, and reports what it found."""

import re
from collections import Counter

from treeling._util.files import StrPath, display_name, open_input
from treeling._util.progress import log
from treeling.errors import InputError
from treeling.lexicon.entries import Entry
from treeling.lexicon.lift import read_lift
from treeling.lexicon.tables import read_table
from treeling.lexicon.toolbox import read_toolbox
from treeling.lexicon.word_classes import to_upos
from treeling.readers import decode_text, parse_fields, parse_xml, read_whole

_XML = re.compile(rb"(\xef\xbb\xbf|\xff\xfe|\xfe\xff)?\s*<(\?xml|!|lift|\w+[^>\n]*>\s*<)")
_MARKER_LINES = re.compile(r"^\\\w+ .*\n(.*\n)*?\\\w+ ", re.MULTILINE)
_CLASSES_SHOWN = 12


def read_entries(path: StrPath) -> list[Entry]:
    """Return the entries of a LIFT file, a Toolbox dictionary or a table."""
    name = display_name(path)
    with open_input(path) as file:
        data = read_whole(file, name)
    if _XML.match(data[:1000].replace(b"\0", b"")):
        entries = list(read_lift(parse_xml(data, name), name))
    elif _MARKER_LINES.search((text := decode_text(data, name))[:10_000]):
        entries = list(read_toolbox(parse_fields(text), name))
    else:
        entries = list(read_table(text, name))
    if not entries:
        raise InputError(
            f"{name}: has no form with a gloss, a part of speech, a lemma or features. Give LIFT, "
            "a Toolbox dictionary, or a table with columns such as form, gloss and upos."
        )
    log.info("%s: %s forms", name, f"{len({entry.form for entry in entries}):,}")
    unknown = Counter(e.word_class for e in entries if to_upos(e.word_class) is None)
    if unknown:
        shown = [f"{word_class} ({n})" for word_class, n in unknown.most_common(_CLASSES_SHOWN)]
        if len(unknown) > _CLASSES_SHOWN:
            shown.append(f"and {len(unknown) - _CLASSES_SHOWN} more")
        log.warning(
            "warning: %s: no UPOS tag is known for the word classes %s. The rest of their "
            "entries is used. To give them tags, rename them to NOUN, VERB and so on.",
            name,
            ", ".join(shown),
        )
    return entries
