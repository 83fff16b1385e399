import re
import textwrap
import unicodedata

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from treeling import corpus
from treeling.errors import InputError


def segmented(text, format="text"):
    return " | ".join(" ".join(sentence.forms) for sentence in corpus.from_text(text, format))


def flat_tree(sentence):
    others = len(sentence) - 1
    heads, deprels = [0, *[1] * others], ["root", *["dep"] * others]
    return sentence.annotated(upos=["X"] * len(sentence), heads=heads, deprels=deprels)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("It's 3.5 m, or so... Is it? Yes!", "It's 3.5 m , or so ... | Is it ? | Yes !"),
        ("Сёрмадызе А. С. Пушкин. Вадря.", "Сёрмадызе А. С. Пушкин . | Вадря ."),
        ("سىز كىم؟ مەن، ئەلى۔ ھە", "سىز كىم ؟ | مەن ، ئەلى ۔ | ھە"),
        ("ልጁ፡መጣ። በላ፡፡ ሄደ", "ልጁ ፡ መጣ ። | በላ ፡፡ | ሄደ"),
        ("我喜欢\n北京。好。", "我 喜欢 北京 。 | 好 。"),
        ("ฉันกินข้าว", "ฉัน กิน ข้าว"),
        (
            "A line that\nwraps. Next\n\nHeading\n \nbody",
            "A line that wraps . | Next | Heading | body",
        ),
        ("one line.\nanother line.", "one line . | another line ."),
        ("hy\u00adphen می\u200cروم", "hy\u00adphen می\u200cروم"),
        ("a\u2028b\u00a0c\x00d\te\u200bf \u200f g\u2029h", "a b c d e f g | h"),
        ("# _", "# _"),
        (" \n\ufeff\n", ""),
    ],
)
def test_sentences_and_words(text, expected):
    assert segmented(text) == expected


def test_lines_are_sentences_when_asked():
    assert segmented("One. Two\nthree\n\nfour", "lines") == "One . Two | three | four"


def test_lines_are_joined_only_if_they_look_wrapped():
    lines = [" ".join(["слово"] * (2 + number * 7 % 23)) for number in range(30)]
    assert segmented("\n".join(lines)) == " | ".join(lines)
    assert segmented(textwrap.fill(" ".join(lines), 60)) == " ".join(lines)


def test_sentences_have_ids_text_spacing_paragraphs_and_lines():
    first, second, third = corpus.from_text("Hi,  you\nall. Go\n\nEnd")
    assert re.match("# newpar\n# sent_id = 1-[0-9a-f]{8}\n# text = Hi, you all.\n", str(first))
    assert re.match("# sent_id = 2-[0-9a-f]{8}\n", str(second))
    assert re.match("# newpar\n# sent_id = 3-[0-9a-f]{8}\n", str(third))
    spacing = [token["misc"] for token in corpus.to_tokenlist(first)]
    glued = {"SpaceAfter": "No"}
    assert spacing == [glued, {"SpacesAfter": r"\s\s"}, None, glued, None]
    assert (first.line, first.word_line(3), second.line, third.line) == (1, 2, 2, 4)


def test_changes_to_visible_text_are_announced(caplog):
    assert segmented(unicodedata.normalize("NFD", "ёж ёж")) == "ёж ёж"
    assert segmented("a \ufffd b") == "a □ b"
    assert ["NFC" in caplog.messages[0], "U+FFFD" in caplog.messages[1]] == [True, True]


@pytest.mark.parametrize("format", ["text", "lines"])
@pytest.mark.parametrize("unit", ["слово ", "word\n", "Go on. ", "a,", "ж", " " * 999 + "x"])
def test_long_text_is_cut_below_the_limit_and_loses_nothing(unit, format, saved):
    text = unit * (300_000 // len(unit))
    sentences = list(corpus.read_input(saved(text), format))
    assert max(map(len, sentences)) <= corpus.MAX_WORDS
    forms = [form for sentence in sentences for form in sentence.forms]
    assert "".join(forms) == "".join(text.split())
    if unit != "ж":
        assert set(forms) == set(corpus.from_text(unit)[0].forms)


AWKWARD = (
    'aZя字ก.!"#_ \t\n\r\x00\x1c\x85\xa0\xad\u0301\u0323\u200b\u200d\u2028\u2029\ufeff\ufffd。፡'
)


@example(text="好。\u3164\n\nInvisible letters end the paragraph above", format="text")
@given(
    text=st.text(AWKWARD, max_size=40) | st.text(max_size=40),
    format=st.sampled_from(["text", "lines"]),
)
def test_any_text_makes_valid_conllu(text, format, violations):
    sentences = corpus.from_text(text, format)
    assert violations(map(flat_tree, sentences)) == ""
    written = "".join(map(str, sentences))
    assert "".join(map(str, corpus.from_text(written, "conllu"))) == written


def test_text_files_are_decoded_like_treebanks(reread):
    text = "Ёжик идёт.\nОн\nспит."
    assert reread(text.replace("\n", "\r\n").encode("utf-16"), "auto") == reread(text, "text")
    with pytest.raises(InputError, match=r"line 2: .*legacy code page"):
        reread(("Fine.\n" + text).encode("cp1251"), "auto")


@pytest.mark.parametrize("format", ["text", "lines", "words", "vertical"])
def test_joined_texts_repeat_no_sent_id(format):
    ids = [s.sent_id for text in ("Aa\n\nAa", "Bb\n\nBb") for s in corpus.from_text(text, format)]
    assert len(set(ids)) == 4
