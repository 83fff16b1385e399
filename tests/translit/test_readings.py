"""The second reading: look-alikes, apostrophes, stops, capitals, and what used to vanish."""

import pickle
import sys
import unicodedata

import pytest

from treeling.errors import InputError
from treeling.translit import LATEST_READING, Scheme, load_scheme, normalize, romanize


def read(word):
    return normalize([word], LATEST_READING)[0]


def typed(template, *signs):
    return [template.replace("_", sign) for sign in signs]


LATIN_O, CYRILLIC_O, GREEK_O, ARMENIAN_O = "o", "\u043e", "\u03bf", "\u0585"
STROKES = ("\u04cf", "\u04c0", "I", "1", "l")


@pytest.mark.parametrize(
    "spellings",
    [
        typed("д_м", CYRILLIC_O, LATIN_O, GREEK_O),
        typed("λόγ_ς", GREEK_O, LATIN_O, CYRILLIC_O),
        typed("ΑΘ_Α", "ΗΝ", "HN"),
        typed("к_л", "\u04e9", "θ"),
        typed("_դ", ARMENIAN_O, LATIN_O, CYRILLIC_O),
        typed("w_rd", LATIN_O, CYRILLIC_O, GREEK_O, ARMENIAN_O),
        typed("с_р", CYRILLIC_O, LATIN_O),
        typed("_ᎳᎩ", "\u13a0", "D"),
        typed("в_р", "\u04e7", "ö", "o\u0308"),
        typed("_ырт", "\u04ab", "ç"),
        typed("_ван", "\u0406", "I"),
        typed("К_НО", "\u0406", "I"),
        typed("IT-к_мпания", CYRILLIC_O, LATIN_O),
        typed("__I", "X", "\u0425"),
        typed("т_е", *STROKES, "\u0406"),
        typed("Г_алг_ай", *STROKES, "\u0406"),
        typed("йо_", *STROKES, "\u0406"),
        typed("_аьржа", *STROKES),
        typed("Ц_УМ", "\u04c0", "\u04cf", "I", "1"),
    ],
)
def test_look_alikes_are_read_and_romanised_as_the_proper_word(spellings):
    assert {read(word) for word in spellings} == {spellings[0]}
    for scheme in ("general", "bxr"):
        assert len({*romanize(spellings, scheme)}) == 1


@pytest.mark.parametrize(
    "word", ["1-й", "1ый", "1С", "А1", "ТУ154", "21век", "HTCом", "iPhoneом", "μm", "УкрІнформ"]
)
def test_numbers_and_words_that_do_mix_scripts_stay(word):
    assert read(word) == word


def test_a_table_keeps_the_look_alikes_that_it_has_rules_for():
    assert romanize("кIа", Scheme("кI\tq")) == "qa"
    assert romanize(typed("к_а", *STROKES), Scheme("\u04c0\tx")) == ["kxa"] * len(STROKES)


def test_apostrophes_in_a_word_are_one_letter():
    assert {*map(read, typed("q_a_", *"ʼ'’‘`´ʻꞌ"))} == {"qʼaʼ"}
    assert {*map(read, typed("ня_", "ˮ", '"', "”", "''"))} == {"няˮ"}
    quotes = ["‘", "’", "''", "“", '"', "5'"]
    assert normalize(quotes, LATEST_READING) == quotes


def test_the_first_reading_folds_and_mends_nothing():
    words = ["дoм", "т1е", "q'a", "ЩИ", "।"]
    assert normalize(words) == words
    stored = pickle.loads(pickle.dumps(load_scheme(None, 1)))
    assert romanize(["рoт", *words[1:]], stored) == ["rot", "t1e", "q'a", "ShchI", ","]
    with pytest.raises(InputError, match="no reading 9"):
        normalize(words, 9)


def test_a_scripts_full_stop_is_a_full_stop():
    assert romanize("। ॥ ། ༎ ။ ។ ꧈ ᱾ ። ։ ۔ 。 ৷ ๛") == " ".join("." * 14)
    assert romanize("၊ ، ፣") == ", , ,"


@pytest.mark.parametrize(
    ("scheme", "text", "latin"),
    [
        (None, "ЩУКА БОРЩ Щука Я ЖЭК-ам ΨΥΧΗ", "SHCHUKA BORSHCH Shchuka Ya ZHEK-am PSYCHI"),
        (None, "ᏩᏯ 서울 上海", "waya seoul shanghai"),
        ("myv", "ЕЖОВ Ежов ЮГ", "JEŽOV Ježov JUG"),
        ("cu", "ЩИТЪ Щитъ", "ŠTITŬ Štitŭ"),
    ],
)
def test_capitals_stand_where_the_original_has_them(scheme, text, latin):
    assert romanize(text, scheme) == latin


def test_an_abugidas_consonants_have_their_vowel():
    assert romanize("नमस्ते कमल தமிழ் ꦗꦮ") == "namaste kamala tamiḻ jawa"


@pytest.mark.parametrize(
    "words",
    [
        "𞤧𞤢𞤪𞤫 𞤧𞤢𞥄𞤪𞤫 𞤧𞤢𞤪𞥆𞤫",
        "𒀭 𒈗 𒀭𒈗",
        "كتب كتاب كاتب",
        "سار صار",
        "ขาว ข่าว ข้าว",
        "ビル ビール",
        "कम काम कम्",
    ],
)
def test_different_words_stay_different(words):
    assert len({*romanize(words.split())}) == len(words.split())


def test_no_letter_or_sign_vanishes():
    characters = map(chr, range(sys.maxunicode + 1))
    visible = [
        c for c in characters if unicodedata.category(c)[0] in "LNPS" and read(f"0{c}") != "0"
    ]
    spellings = romanize([f"0{c}" for c in visible if not "\u3400" <= c <= "\ud7a3"])
    assert spellings.count("0") == 4  # the tatweel, two forms of the sukun, and Hangul's silent ㅇ
