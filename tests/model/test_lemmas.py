import unicodedata

from hypothesis import given
from hypothesis import strategies as st

from treeling.model.lemmas import COPY, RuleIndex, find_rule

WORDS = st.text("abAB-ßİйЙ", min_size=1, max_size=7)


@given(WORDS, WORDS)
def test_a_rule_fits_its_form_and_gives_its_lemma(form, lemma):
    rule = find_rule(form, lemma)
    assert rule.apply(form) == lemma
    assert RuleIndex([rule]).fitting(form) == [0]


@given(st.lists(st.tuples(WORDS, WORDS)), st.text("ab \u0301", min_size=1))
def test_some_rule_fits_any_form_and_no_lemma_is_malformed(pairs, form):
    rules = [COPY, *(find_rule(*pair) for pair in pairs)]
    lemmas = [rules[number].apply(form) for number in RuleIndex(rules).fitting(form)]
    assert lemmas
    for lemma in lemmas:
        assert lemma
        assert lemma == " ".join(lemma.split()) == unicodedata.normalize("NFC", lemma)


def test_rules_carry_over_only_to_words_that_fit():
    index = RuleIndex(rules := [find_rule("Книгата", "книга"), find_rule("е", "съм")])
    assert [rules[number].apply("Масата") for number in index.fitting("Масата")] == ["маса"]
    assert index.fitting("море") == []
