"""This module measures how well a corpus suits a romanisation scheme and an encoder's
vocabulary.
"""

from typing import Any, NamedTuple

from treeling._util.files import StrPath, display_name
from treeling.corpus import Format, read_input
from treeling.errors import InputError
from treeling.translit import Scheme, SchemeLike, fitting_scheme, load_scheme, normalize
from treeling.translit.collapse import Collapse, count_words, find_collapse
from treeling.translit.fit import warn_of_misfit

__all__ = ["SHOWN_COLLISIONS", "Analysis", "Pieces", "analyze"]

SHOWN_COLLISIONS = 10


class Pieces(NamedTuple):
    """These figures say how an encoder's tokenizer cuts words into subword pieces."""

    per_word: float
    unknown: float
    """Percent of pieces."""


class Analysis(NamedTuple):
    """This is the report of `analyze` on one corpus."""

    words: int
    scripts: dict[str, float]
    """Percent of letters, commonest first."""
    scheme: Scheme
    collapse: Collapse
    pieces: dict[str, Pieces]
    """For the "original" and the "romanized" words. Empty without an encoder."""

    def as_json(self) -> dict[str, Any]:
        """Return the report as values that `json` can write."""
        return self._asdict() | {
            "scheme": {"name": self.scheme.name, "version": self.scheme.version},
            "collapse": self.collapse._asdict(),
            "pieces": {script: pieces._asdict() for script, pieces in self.pieces.items()},
        }

    def as_text(self) -> str:
        """Return the report as the command prints it."""
        letters, touched, collisions, colliding = self.collapse
        scripts = ", ".join(f"{script} {share:.1f}%" for script, share in self.scripts.items())
        version = f", version {self.scheme.version}" if self.scheme.version else ""
        lines = [
            f"Words: {self.words}",
            f"Scripts: {scripts or 'none'}",
            f"Scheme: {self.scheme.name}{version}",
            f"Collapsed letters: in {touched:.1f}% of words",
        ]
        for latin, sources in letters.items():
            lines.append(f"  {latin}\t{' '.join(sources)}")
        lines.append(f"Collisions: {len(collisions)}, in {colliding:.1f}% of words")
        for latin, words in list(collisions.items())[:SHOWN_COLLISIONS]:
            lines.append(f"  {latin}\t{' '.join(words)}")
        for script, (per_word, unknown) in self.pieces.items():
            lines.append(f"Pieces, {script}: {per_word:.2f} a word, {unknown:.2f}% unknown")
        return "\n".join(lines)


def analyze(
    path: StrPath,
    scheme: SchemeLike = None,
    encoder: str | None = None,
    *,
    format: Format = "auto",
    lenient: bool = False,
) -> Analysis:
    """Report a corpus's scripts, what romanisation collapses, and how an encoder cuts it up.

    Without a scheme, it takes the shipped one that fits, or else the general fallback.
    """
    named = None if scheme is None else load_scheme(scheme)
    counts = count_words(read_input(path, format, lenient=lenient))
    if not counts.total():
        raise InputError(f"{display_name(path)}: has no words. Name a treebank or a text.")
    letters = counts.letters()
    chosen = load_scheme(named or fitting_scheme(letters))
    warn_of_misfit(chosen, letters)
    scripts = dict(letters.scripts())
    return Analysis(
        words=counts.total(),
        scripts={name: 100 * count / sum(scripts.values()) for name, count in scripts.items()},
        scheme=chosen,
        collapse=find_collapse(counts, chosen),
        pieces={} if encoder is None else _pieces(counts.forms(), chosen, encoder),
    )


def _pieces(forms: dict[str, int], scheme: Scheme, encoder: str) -> dict[str, Pieces]:
    # This brings torch, which is slow to import.
    from treeling.model.encoder.tokenizer import SubwordTokenizer

    tokenizer = SubwordTokenizer.load(encoder)

    def measure(words: list[str]) -> Pieces:
        total, unknown = tokenizer.count(zip(words, forms.values(), strict=True))
        return Pieces(total / sum(forms.values()), 100 * unknown / total)

    return {
        "original": measure(normalize(list(forms))),
        "romanized": measure(scheme.romanize(list(forms))),
    }
