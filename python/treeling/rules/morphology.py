"""Some lemmas and features follow from a word's place in the tree, and this module writes them."""

from collections.abc import Mapping, Sequence
from functools import lru_cache

from treeling.corpus import BLANK, Sentence, base_relation
from treeling.rules.treebank import Rules

__all__ = ["Morphology", "is_read_by_rules"]

CACHED_WORDS = 50_000
TYPO = "Typo=Yes"
EXTERNAL_TAG = "ExtPos="


def is_read_by_rules(feats: str) -> bool:
    """Return whether these features can change which relations or dependents a word may have."""
    return any(part in feats for part in (EXTERNAL_TAG, "Polarity=Neg", "Poss=Yes"))


class Morphology:
    """This class makes a parse's lemmas and features fit its tags and relations."""

    def __init__(self, rules: Rules, *, has_feats: bool) -> None:
        self.rules, self.has_feats = rules, has_feats
        self.auxiliary_lemma = lru_cache(CACHED_WORDS)(rules.auxiliaries.lemma)
        self.copula_lemma = lru_cache(CACHED_WORDS)(rules.copulas.lemma)

    def fitted_cells(self, parsed: Sentence) -> Mapping[tuple[str, int], str]:
        """Return the cells that should change, by their column and word."""
        cells: dict[tuple[str, int], str] = {}
        text = str(parsed)  # searching it rules most sentences out at once
        if "\tAUX\t" in text or "\tcop" in text:
            cells |= {("lemmas", word): lemma for word, lemma in self._listed_lemmas(parsed)}
        if "\tgoeswith" in text or EXTERNAL_TAG in text:
            self._mend_violations(parsed, cells)
        return cells

    def _listed_lemmas(self, parsed: Sentence) -> list[tuple[int, str]]:
        """Return a known lemma for each auxiliary and copula that has been given an unknown one."""
        found = []
        words = zip(parsed.forms, parsed.lemmas, parsed.upos, parsed.deprels, strict=True)
        for word, (form, lemma, tag, relation) in enumerate(words):
            if relation.startswith("cop"):
                members, listed = self.rules.copulas, self.copula_lemma(form)
            elif tag == "AUX":
                members, listed = self.rules.auxiliaries, self.auxiliary_lemma(form)
            else:
                continue
            if listed and BLANK not in (lemma, listed) and lemma not in members.lemmas.values():
                found.append((word, listed))
        return found

    def _mend_violations(self, parsed: Sentence, cells: dict[tuple[str, int], str]) -> None:
        feats, heads = parsed.feats, parsed.heads
        for word, column, rule, _, _ in self.rules.violations(parsed):
            if column in ("lemmas", "feats"):
                cells[column, word] = BLANK
            involved = [word, (heads[word] or word + 1) - 1] if rule == "rel-upos-fixed" else [word]
            for at in involved if "upos" in rule else ():
                pairs = cells.get(("feats", at), feats[at]).split("|")
                cells["feats", at] = _joined([p for p in pairs if not p.startswith(EXTERNAL_TAG)])
        needs_typo = self.has_feats or set(feats) != {BLANK}
        if needs_typo and "goeswith-missing-typo" not in self.rules.off:
            for head, relation in zip(heads, parsed.deprels, strict=True):
                if head and base_relation(relation) == "goeswith":
                    pairs = cells.get(("feats", head - 1), feats[head - 1]).split("|")
                    others = [pair for pair in pairs if not pair.startswith("Typo=")]
                    cells["feats", head - 1] = _joined([*others, TYPO])


def _joined(pairs: Sequence[str]) -> str:
    return "|".join(sorted((pair for pair in pairs if pair != BLANK), key=str.lower)) or BLANK
