"""The official validator as an oracle for the rules, and sentences to try them on."""

import tempfile
from collections import defaultdict
from functools import cache
from pathlib import Path

from udtools import Validator

from treeling.corpus import Sentence


def official_errors(sentences):
    """The names of the errors that the validator finds at level 3, for each sentence."""
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch, "checked.conllu")
        path.write_text("".join(map(str, sentences)), encoding="utf-8")
        state = _validator().validate_files([str(path)])
    found = defaultdict(set)
    for incident in state.error_tracker:
        if incident.is_error():
            found[incident.sentid].add(incident.testid)
    assert found.keys() <= {sentence.sent_id for sentence in sentences}
    return [found[sentence.sent_id] for sentence in sentences]


@cache
def _validator():
    return Validator(lang="ud", level=3, output=None)


def sentence_of(*words, sent_id="1"):
    """A sentence from words written as "FORM UPOS HEAD DEPREL FEATS LEMMA MISC", or less."""
    rows, text = [], ""
    for number, word in enumerate(words, 1):
        form, upos, head, deprel, feats, lemma, misc = [*word.split(), *"______"][:7]
        rows.append(f"{number}\t{form}\t{lemma}\t{upos}\t_\t{feats}\t{head}\t{deprel}\t_\t{misc}\n")
        text += form if "SpaceAfter=No" in misc else f"{form} "
    return Sentence(f"# sent_id = {sent_id}\n# text = {text.strip()}\n{''.join(rows)}\n")
