import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from treeling.lemmatizer import Inflection, Lemmatizer

# Each case has annotated pairs, and then pairs that must follow from them.
CASES = {
    "stress marks": ("вода́>вода за́мок>замок пу́ля>пуля нога́>нога", "ча́йка>чайка моро́з>мороз"),
    "vowel points": ("كَتَبَ>كتب دَرَسَ>درس شَرِبَ>شرب", "حَسُنَ>حسن"),
    "raised tones": ("ma¹ta²>mata ko²lo¹>kolo si¹nu¹>sinu", "pe²ri¹>peri"),
    "marks of lemmas": ("amicus>amīcus rosam>rosa vitam>vīta silvam>silva", "vita>vīta"),
    "marks that stay": ("káras>kára télos>télo mínus>mínu", "pólas>póla"),
    "dotless i": ("Kış>kış Ev>ev Kapı>kapı Gül>gül", "Ilık>ılık İnce>ince"),
    "dotted i": ("Kind>kind Ev>ev Cap>cap", "Inside>inside İnce>ince"),
    "infix": ("kinuha>kuha binasa>basa sinabi>sabi tinapon>tapon", "ginamit>gamit pinili>pili"),
    "infix in Khmer": ("កំណើត>កើត ដំណើរ>ដើរ ចំណាយ>ចាយ", "គំណិត>គិត"),
    "late infix": ("kawatin>kawan molutis>molus peretik>perek", "sanotim>sanom"),
    "first syllable": ("susulat>sulat babasa>basa kakanta>kanta", "lilipad>lipad"),
    "prefix and syllable": ("nagluluto>luto nagsasabi>sabi nagtatago>tago", "nagbibigay>bigay"),
    "infix and syllable": ("bumabasa>basa sumusulat>sulat tumatawa>tawa", "lumilipad>lipad"),
    "last syllable": ("melolo>melo sadidi>sadi tunana>tuna", "rikoko>riko"),
    "whole word": ("anak-anak>anak buku-buku>buku kota-kota>kota", "rumah-rumah>rumah"),
    "two affixes apart": ("nikula>kula nisoma>soma lalawe>lala pendawe>penda", "nitupawe>tupa"),
    "new chain of prefixes": ("nitakula>kula walisoma>soma atalala>lala tulipenda>penda "
                              "nilikoma>koma alipiga>piga tutacheza>cheza", "watafunga>funga"),
    "keyboard's apostrophe": ("kʼolabʼ>kʼol tijabʼ>tij malabʼ>mal", "q'anab'>qʼan"),
    "known stem": ("ketan>ketus rimo>rimo salan>salan dora>dora", "ketmi>ketus"),
}  # fmt: skip


def pairs(text):
    return [unicodedata.normalize("NFC", pair).split(">") for pair in text.split()]


@pytest.mark.parametrize(("taught", "new"), CASES.values(), ids=CASES)
def test_a_pattern_carries_over_to_new_words(taught, new):
    lemmatizer = Lemmatizer([Inflection(old, "VERB", "", new, 1) for old, new in pairs(taught)])
    found = [[form, lemmatizer.lemmatize(form, "VERB").lemma] for form, _ in pairs(new)]
    assert found == pairs(new)


def test_the_tag_and_the_gloss_choose_among_lemmas():
    words = [(f"{stem}s", "NOUN", "", stem) for stem in ("cat", "dog", "hill")]
    words += [(name, "PROPN", "", name) for name in ("Paris", "James")]
    words += [("lay", "VERB", "recline", "lie"), ("lay", "VERB", "put", "lay")]
    lemmatize = Lemmatizer([Inflection(*word, 1) for word in words]).lemmatize
    assert [lemmatize("Bank", tag).lemma for tag in ("NOUN", "PROPN")] == ["bank", "Bank"]
    assert [lemmatize("lay", "VERB", gloss).lemma for gloss in ("recline", "put")] == ["lie", "lay"]
    assert lemmatize("cats", "NOUN").logit > lemmatize("bus", "NOUN").logit


WORDS = st.text("abAB- ßİIıйЙ\u0301ʼ", min_size=1, max_size=7)


@given(st.lists(st.tuples(WORDS, WORDS), max_size=8), WORDS)
def test_no_lemma_is_malformed(taught, form):
    nfc = [
        [unicodedata.normalize("NFC", word) for word in pair] for pair in [*taught, (form, form)]
    ]
    lemmatizer = Lemmatizer([Inflection(old, "X", "", new, 1) for old, new in nfc[:-1]])
    lemma = lemmatizer.lemmatize(nfc[-1][0], "NOUN").lemma
    assert lemma and lemma == " ".join(lemma.split()) == unicodedata.normalize("NFC", lemma)
