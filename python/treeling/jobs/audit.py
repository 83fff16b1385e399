"""This module lists the annotated cells that are most likely to be slips."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from treeling._util.files import Paths, StrPath, as_list, check_output, display_name
from treeling.auditing.disagreement import add_disagreements
from treeling.auditing.faults import fault_findings, read_with_faults, without_faults
from treeling.auditing.ranking import THRESHOLD, Finding, collect_evidence, rank
from treeling.corpus import COLUMN_NAMES, Labels, Sentence
from treeling.corpus.cells import without_aids
from treeling.corpus.confidence import highlighted, without_confidence
from treeling.corpus.copies import without_copies
from treeling.corpus.drafts import HOW_TO_CHECK, gold_part, is_draft, with_draft_mark
from treeling.corpus.outputs import Destination
from treeling.corpus.treebank_files import treebank_files
from treeling.errors import InputError
from treeling.lexicon import Lexicon
from treeling.recipes import DEFAULT_RECIPE, Recipe, load_recipe
from treeling.rules import Rules
from treeling.training.data import TrainingData, annotated_sentences
from treeling.training.folds import fit_folds
from treeling.training.vector_cache import EncoderCache

__all__ = ["Suspect", "audit"]


class Suspect(NamedTuple):
    """A suspect is an annotated cell that may be wrong."""

    file: str
    line: int
    sent_id: str | None
    word: int  # its ID
    form: str
    column: str
    annotated: str
    suggested: str  # empty if there is no guess
    confidence: float
    reason: str


def audit(
    treebanks: Paths,
    folds: int = 5,
    *,
    threshold: float = THRESHOLD,
    output: StrPath | None = None,
    force: bool = False,
    recipe: StrPath = DEFAULT_RECIPE,
    encoder: StrPath | None = None,
    seed: int = 0,
    settings: Mapping[str, object] | None = None,
    lexicon: Paths = None,
    labels: Labels | None = None,
    lenient: bool = False,
) -> list[Suspect]:
    """Return the cells that are slips with at least this probability, the likeliest first.

    `output` gets a copy of their sentences, highlighted for ConlluEditor. Only `force` replaces a
    copy that has been edited.
    """
    if not 0 <= threshold <= 1:
        raise InputError(f"the threshold {threshold} is no probability. Give one from 0 to 1.")
    paths = treebank_files(treebanks)
    if not paths:
        raise InputError("there is no treebank to audit. Name at least one CoNLL-U file.")
    check_output(output, [*as_list(treebanks), *as_list(lexicon)])
    # With one input named, an untouched copy of its sentences may be replaced.
    destination = Destination(output, as_list(treebanks)[0], force=force)
    destination.check()
    chosen = load_recipe(recipe, settings, encoder, labels)
    read = [read_with_faults(path, chosen.labels.scheme, lenient=lenient) for path in paths]
    files, originals, gold = [], [], []
    for path, sentences in zip(paths, without_copies(paths, read), strict=True):
        for sentence in annotated_sentences(path, sentences, chosen):
            if (checked := gold_part(sentence)) is not None:
                files.append(display_name(path))
                originals.append(sentence)
                gold.append(checked)
    if not gold:
        names = ", ".join(map(display_name, as_list(treebanks)))
        raise InputError(
            f"{names}: no annotated sentence, or every sentence is an untouched draft. "
            f"{HOW_TO_CHECK}"
        )
    findings = _findings(gold, chosen, Lexicon.load(lexicon) or None, folds, seed)
    findings = [finding for finding in findings if finding.probability >= threshold]
    if output is not None:
        destination.write(_highlighted(originals, findings))
    return [
        _suspect(each, files[each.place.sentence], gold[each.place.sentence]) for each in findings
    ]


def _findings(
    sentences: Sequence[Sentence], recipe: Recipe, lexicon: Lexicon | None, folds: int, seed: int
) -> list[Finding]:
    """Return the invalid cells, and then all others, the likeliest first."""
    labels = recipe.labels.scheme
    valid = [without_faults(without_aids(sentence), labels) for sentence in sentences]
    rules = Rules.learn(valid, is_ud=labels == "ud")
    rules.report_unfollowed("that is taken for a convention, and not listed")
    evidence = collect_evidence(valid, rules)
    numbers = {id(sentence): number for number, sentence in enumerate(valid)}
    data, cache = TrainingData([valid], lexicon=lexicon), EncoderCache()
    for held_out, parser in fit_folds(data, recipe, folds, seed, cache, every_sentence=True):
        add_disagreements(parser, {numbers[id(each)]: each for each in held_out}, evidence)
    faults = fault_findings(sentences, labels)
    faulty = {finding.place for finding in faults}
    return faults + [each for each in rank(valid, evidence, rules) if each.place not in faulty]


def _suspect(finding: Finding, file: str, sentence: Sentence) -> Suspect:
    _, word, column, _ = finding.place
    annotated = getattr(sentence, column)[word]
    return Suspect(
        file=file,
        line=sentence.word_line(word),
        sent_id=sentence.sent_id,
        word=word + 1,
        form=sentence.forms[word],
        column=COLUMN_NAMES[column],
        annotated="invalid" if annotated is None else str(annotated),
        suggested=finding.rival.value,
        confidence=round(finding.probability, 2),
        reason=finding.rival.reason,
    )


def _highlighted(sentences: Sequence[Sentence], findings: Sequence[Finding]) -> list[Sentence]:
    """Return the sentences that have findings, with those words or their arcs highlighted."""
    tags, arcs = defaultdict[int, set[int]](set), defaultdict[int, set[int]](set)
    for (number, word, column, _), _, _ in findings:
        (arcs if column in ("heads", "deprels") else tags)[number].add(word + 1)
    return [
        highlighted(_copy(sentences[number]), sorted(tags[number]), sorted(arcs[number]))
        for number in sorted({*tags, *arcs})
    ]


def _copy(sentence: Sentence) -> Sentence:
    """Return the sentence marked as a draft in which all the cells are a person's.

    The mark lets `merge` take corrections from the copy, and keeps it out of training until then.
    """
    if is_draft(sentence):
        return without_confidence(sentence)
    bare = without_aids(sentence)
    return with_draft_mark(bare, bare)
