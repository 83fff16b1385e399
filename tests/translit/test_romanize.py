import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from support import benchmark_data
from treeling import corpus, threads
from treeling.errors import InputError
from treeling.translit import normalize, romanize, shipped_schemes


def foreign_letters(text):
    letters = (c for c in set(text) if c.isalpha())
    return {c for c in letters if not unicodedata.name(c).startswith(("LATIN", "MODIFIER"))}


@pytest.mark.parametrize(
    ("scheme", "text", "latin"),
    [
        ("ug", "ئۇيغۇرچە سائەت، مىڭ؟", "uyğurçe saet, ming?"),
        ("ug", "\ufee3\ufeea\ufee5 \ufeeb\ufeea", "men he"),
        ("ug-uly", "ئۇيغۇرچە سائەت ۋە جۇڭگو", "uyghurche sa'et we junggo"),
        ("ug-uly", "ئىسھاق ئىنگلىز ھېلى", "is'haq in'gliz hëli"),
        ("bxr", "Һүнэй ерэхэ ӨӨРӨӨ Щи", "Hünej jerexe ÖÖRÖÖ Šči"),
        ("myv", "ев веле сыем съезд (ель) а\u0301е", "jev vele syjem sʺjezd (jelʹ) áje"),
        ("myv", "Ев АЕВ е\u0308в", "Jev AEV jov"),
        ("cu", "Оучитель ОУМЪ въи ꙗзꙑкъ ꙇ б\u0483ъ", "Učitelĭ UMŬ vy jazykŭ i b\u0483ŭ"),
        ("cu", "Ⱄⰾⱁⰲⱁ ⰱⱏⰹⱅⰹ", "Slovo byti"),
        ("am", "ሰላም ነው። መኪና ሏ", "salām naw. mäkinā lwa"),
        ("bxr", "Қазақ λόγος", "Qazaq logos"),
        (None, "Москва Αθήνα თბილისი 北京", "Moskva Athina tbilisi beijing"),
        (None, "«Çà, Việt» — 5 €\t🙂", "«Çà, Việt» — 5 €\t🙂"),
        ("ug", "ئ ب ئ", "' b '"),
    ],
)
def test_spellings(scheme, text, latin):
    assert romanize(text, scheme) == latin


AWKWARD = "оуЕеъئاﷺﹰሀ፡北한ொ𐌰a ́̈҃\u0323\u00ad\u200b\u200c\n\u00a0"


@settings(max_examples=1500)
@given(
    text=st.text(AWKWARD, max_size=12) | st.text(max_size=12),
    scheme=st.sampled_from(shipped_schemes()),
)
def test_words_are_never_emptied_split_or_merged(text, scheme):
    latin = romanize(text, scheme)
    assert latin.split() == romanize(text.split(), scheme)
    assert [c for c in latin if c.isspace()] == [c for c in text if c.isspace()]


@settings(max_examples=1500)
@given(word=st.text(AWKWARD[:-2], max_size=8), scheme=st.sampled_from(shipped_schemes()))
def test_decomposed_text_gives_the_same_composed_result(word, scheme):
    latin = romanize(word, scheme)
    assert latin == romanize(unicodedata.normalize("NFD", word), scheme)
    assert unicodedata.is_normalized("NFC", latin)


@pytest.mark.parametrize("count", [1, 3])
@pytest.mark.parametrize("size", [0, 1, 700, 9000])
def test_a_list_equals_its_items_on_any_number_of_threads(count, size):
    texts = [f"щука {number} " * (number % 7) for number in range(size)]
    threads.set_count(count)
    try:
        latin = romanize(texts, "myv")
    finally:
        threads.set_count(None)
    assert latin == [text.replace("щука", "ščuka") for text in texts]


def test_a_long_text_is_converted_whole():
    assert romanize("щи\u00ad ъе " * 50_000, "myv") == "šči ʺje " * 50_000


def test_what_is_not_text_is_refused():
    with pytest.raises(InputError, match="lone surrogate"):
        romanize(["a" * 100] * 1000 + ["\ud800"])
    with pytest.raises(TypeError):
        romanize([1])


@pytest.mark.parametrize(
    ("word", "seen"),
    [
        ("е\u0308ж", "ёж"),
        ("ⲁ\u0304\u0323", "ⲁ\u0323\u0304"),
        ("\ufe91\ufe8e\ufead", "بار"),
        ("\u061cبا\u00adر\u200b", "بار"),
        ("\ufeffe\u200d\u0301", "é"),
        ("x² 10 000", "x² 10 000"),
        ("\u200b", "\u200b"),
        ("", "_"),
    ],
)
def test_what_models_see(word, seen):
    assert normalize([word]) == [seen]


@pytest.mark.parametrize("scheme", ["ug", "cu", "bxr", "am"])
def test_schemes_agree_with_the_authors_data(scheme):
    lines = (benchmark_data() / "romanisation" / f"{scheme}.tsv").read_text(encoding="utf-8")
    pairs = [line.split("\t") for line in unicodedata.normalize("NFC", lines).splitlines()]
    same = [romanize(word, scheme) == latin for word, latin in pairs if not foreign_letters(latin)]
    assert sum(same) >= 0.99 * len(same) > 3000


@pytest.mark.parametrize("language", ["ug", "cu", "bxr", "myv", "am"])
def test_no_letter_of_the_real_treebanks_stays(language):
    paths = (benchmark_data() / "scriptmix").glob(f"{language}_*")
    words = [form for path in paths for sentence in corpus.read(path) for form in sentence.forms]
    assert foreign_letters("".join(words))
    assert foreign_letters("".join(romanize(words, language))) == set()
