"""How the rules, and a segmenter that learned something else, cut the conventions of real text."""

import pytest

from segmenting import annotated, learned
from treeling import corpus
from treeling.corpus import Segmenter
from treeling.rawtext.filtering import FilterStats, SentenceFilter

# It cuts at hyphens, slashes and colons, and has seen nothing of what the tests bring.
TAUGHT = learned("{0} came|, and|/|or left|-|ish|.", "So|: {1} sat|?")


def spaced(text, segmenter=None, format="text"):
    sentences = corpus.from_text(text, format, segmenter=segmenter, quiet=True)
    return " ¶ ".join(" ".join(sentence.forms) for sentence in sentences)


@pytest.mark.parametrize("segmenter", [None, TAUGHT], ids=["rules", "taught"])
@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("See https://a.example/b-c?d=1&e=Ü. Go!", "See https://a.example/b-c?d=1&e=Ü . ¶ Go !"),
        ("(www.example.org/a_(b)), no?", "( www.example.org/a_(b) ) , no ?"),
        ("Ask <jo.li+x@mail-1.example>.", "Ask < jo.li+x@mail-1.example > ."),
        ("Hi @jo_1, #сезон2 is on :-)", "Hi @jo_1 , #сезон2 is on :-)"),
        ("看http://example.org/a吧。好", "看 http://example.org/a 吧 。 ¶ 好"),
        ("Ko'tol ja’ tog‘. Li ’yan ma'.", "Ko'tol ja’ tog‘ . ¶ Li ’yan ma' ."),
        ("He said 'go home' and ‘stay’.", "He said ' go home ' and ‘ stay ’ ."),
        ("‘The dogs’ bowls,’ he said.", "‘ The dogs’ bowls , ’ he said ."),
        ("Xubij 'chak' che ja'.", "Xubij ' chak ' che ja' ."),
        ("Xubij 'chak ja'' wara.", "Xubij ' chak ja' ' wara ."),
        ("ሰላም ነው:: ደህና ነኝ ::", "ሰላም ነው :: ¶ ደህና ነኝ ::"),
        ("Նա եկավ: Մենք գնացինք:", "Նա եկավ : ¶ Մենք գնացինք :"),
        ("वह आया| हम गए || ठीक", "वह आया | ¶ हम गए || ¶ ठीक"),
        ("সে এল| আমরা গেলাম|", "সে এল | ¶ আমরা গেলাম |"),
        ("আমি খাই৷ সে যায় ৷৷ হ্যাঁ", "আমি খাই ৷ ¶ সে যায় ৷৷ ¶ হ্যাঁ"),
        ("वह आयाI हम गए I ठीक हैI", "वह आया I ¶ हम गए I ¶ ठीक है I"),
        ("ਉਹ ਗਿਆ ll ਮੈਂ ਆਇਆll", "ਉਹ ਗਿਆ ll ¶ ਮੈਂ ਆਇਆ ll"),
        ("खंड I पढ़ो। फिर खंड I", "खंड I पढ़ो । ¶ फिर खंड I"),
        ("وہ گیا- ہم 3-4 آئے-تم جاؤ-", "وہ گیا - ¶ ہم 3 - 4 آئے - ¶ تم جاؤ -"),
        ("القاهرة - قال الوزير", "القاهرة - قال الوزير"),
        ("ᓂᐲ ᐊᐧᐱᐤx ᑖᓂᓯx", "ᓂᐲ ᐊᐧᐱᐤ x ¶ ᑖᓂᓯ x"),
        ("እሱ መጣ ፡ ፡ እሷ ሄደች", "እሱ መጣ ፡ ፡ ¶ እሷ ሄደች"),
        ("Նա օգտագործում է Linux: Լավ է:", "Նա օգտագործում է Linux : ¶ Լավ է :"),
        ("Նա ասաց. «Բարև»: Լավ է:", "Նա ասաց . « Բարև » : ¶ Լավ է :"),
        ("Ka a.example?b=1 10.0.0.1:80/c?d mi", "Ka a.example?b=1 10.0.0.1:80/c?d mi"),
        ("O`g`il va l´eau", "O`g`il va l´eau"),
        ("ཡིན། ༄༅། །༡༩༥༩་ལོ།", "ཡིན ། ¶ ༄ ༅ ། ། ༡༩༥༩་ ལོ །"),
        ("Πού πας; Στο σπίτι.", "Πού πας ; ¶ Στο σπίτι ."),
        ("Note: Two | Three; Four", "Note : Two | Three ; Four"),
        ("ᚱᚢᚾᛅᛦ:ᚦᛁᛋᛅᛦ·ᛁᚠᛏᛁᛦ", "ᚱᚢᚾᛅᛦ : ᚦᛁᛋᛅᛦ · ᛁᚠᛏᛁᛦ"),
        ("ሰላም:ነው::ደህና", "ሰላም : ነው :: ¶ ደህና"),
        ("USA:n col·lecció दु:ख", "USA:n col·lecció दु:ख"),
        ("བོད་སྐད་ཡིན། །དེ་རེད།", "བོད་ སྐད་ ཡིན ། ། ¶ དེ་ རེད །"),
        ("ཆུ་འདུག ཇ་མེད།", "ཆུ་ འདུག ¶ ཇ་ མེད །"),
        ("सः गच्छति ||१|| सा च", "सः गच्छति || १ || ¶ सा च"),
        ("Ana (lat. Anna) came. (Go! Go!) So", "Ana ( lat. Anna ) came . ¶ ( Go ! Go ! ) ¶ So"),
        ("Он ушёл. — Куда? — спросил я.", "Он ушёл . ¶ — Куда ? — спросил я ."),
        ("“Go.” He went. (Yes.) Fine", "“ Go . ” ¶ He went . ¶ ( Yes . ) ¶ Fine"),
        ("mi tawa. sina lape. ona moku.", "mi tawa . ¶ sina lape . ¶ ona moku ."),
    ],
)
def test_conventions_hold_with_and_without_training(text, expected, segmenter):
    assert spaced(text, segmenter) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("well-known, 3-4, pre- and -ism", "well-known , 3 - 4 , pre- and -ism"),
        ("nu=ka =ri ma³ word(s) [w]ord (word)", "nu=ka =ri ma³ word(s) [w]ord ( word )"),
        ("What?! ``No'' at 10:30", "What ?! ¶ `` No '' at 10:30"),
        ("Dr. Li came 3. maja, e.g. by car.", "Dr. Li came 3. maja , e.g. by car ."),
        ("It is ca. 7 feet.", "It is ca. 7 feet ."),
        ("Er kam am 4. Juni. Im Juni.", "Er kam am 4. Juni . ¶ Im Juni ."),
        ("Иза ву. 1аж бу.", "Иза ву . ¶ 1аж бу ."),
        ("1. Ka mira. 2. Na tu.", "1 . Ka mira . ¶ 2 . Na tu ."),
        ("डॉ. सिंह आए।", "डॉ. सिंह आए ।"),
        ("So the plan is B. The end.", "So the plan is B . ¶ The end ."),
    ],
)
def test_what_most_treebanks_do_is_the_default(text, expected):
    assert spaced(text) == expected


@pytest.mark.parametrize(
    ("pattern", "text", "expected"),
    [
        ("Hi @|{1} and #|{1}", "Hi @zed #go", "Hi @ zed # go"),
        ("{0} has the {1}s|' hats", "The cats' hats", "The cats ' hats"),
        ("{0} met J|. {0} there", "We met K. Zed", "We met K . Zed"),
        ("ሰላም ነው|:: {1} ነው|።", "ሰላም ነው:: zed ነው።", "ሰላም ነው :: zed ነው ።"),
        ("{0} བོད་སྐད་|ཡིན|།", "Zed བོད་སྐད་ཡིན།", "Zed བོད་སྐད་ ཡིན །"),
    ],
)
def test_the_treebank_overrides_a_rule(pattern, text, expected):
    assert spaced(text) != expected == spaced(text, learned(pattern))


@pytest.mark.parametrize("typed", ["'", "’", "‘", "´"])
def test_a_keyboard_apostrophe_is_the_letter_of_the_treebank(typed):
    segmenter = learned("{0} ʼak chʼoʼ|.", "{0} ‘|{1}|’|.")
    text = "Zed 'ak ch'o' ne'.".replace("'", typed)
    assert spaced(text, segmenter) == text.replace(".", " .")


def test_a_double_apostrophe_is_a_letter_only_where_the_treebank_has_it():
    segmenter, text = learned("{0} маˮ тоˮна|."), 'Ва ма" я"ма хэ". Ва "нер ни" ма".'
    assert spaced(text, segmenter) == 'Ва ма" я"ма хэ" . ¶ Ва " нер ни " ма" .'
    assert spaced(text).startswith('Ва ма " я " ма')


def test_a_multiword_token_is_found_under_any_apostrophe():
    assert spaced("bʼal b'al", learned("{0} bʼal=bʼa+el")) == "bʼa el bʼa el"


def test_a_treebank_of_spaced_tokens_cuts_at_spaces_unless_the_text_is_prose():
    segmenter = learned("{0} -ta {1} //")
    assert spaced("ka/mi [na] (a)B; // x% &//", segmenter) == "ka/mi [na] (a)B; // ¶ x% &//"
    assert spaced("ka(?) [mi] na°tu", segmenter) == "ka(?) [mi] na°tu"
    assert spaced("Well, he came.", segmenter) == "Well , he came ."


@pytest.mark.parametrize(
    ("text", "expected"),
    [("वह आया| हम गए|", "वह आया | ¶ हम गए |"), ("ᚱᚢᚾᛅᛦ:ᚦᛁᛋᛅᛦ", "ᚱᚢᚾᛅᛦ : ᚦᛁᛋᛅᛦ")],
)
def test_typed_stops_and_dividers_show_that_a_text_is_prose(text, expected):
    assert spaced(text, learned("{1} गया ।")) == expected


def test_a_treebank_of_spaced_tokens_cuts_off_the_marks_that_it_has_only_alone():
    segmenter = learned("{0} , {1}. x ?")
    assert spaced("ka , mi , na , ve, tu. x;", segmenter) == "ka , mi , na , ve , tu. x;"


def test_a_stop_that_the_treebank_keeps_in_its_word_ends_a_sentence():
    assert spaced("वह आया। हम गए।", learned("सो {1}।", "सो था।", "सो गई।")) == "वह आया। ¶ हम गए।"


def test_a_mark_that_ends_the_sentences_of_the_treebank_ends_a_wrapped_line_too():
    assert spaced("ka mi *\nna\ntu * ve *", learned("{1} sa *")) == "ka mi * ¶ na tu * ¶ ve *"


def test_an_affix_that_the_treebank_cuts_off_many_words_is_cut_off_others():
    segmenter = learned("{0} {1}|ga wa|{1}|.")
    assert spaced("Zed wazum kopga.", segmenter) == "Zed wa zum kop ga ."


def test_after_utterances_each_line_is_one_unless_the_text_is_prose():
    segmenter = learned("{1} tuki", "{1} ... kono {1}", "sa {1}")
    lines = ["tela ... Mara", "sela . tuki kono", "nuki … Sa", "mara"]
    assert spaced("\n".join(lines), segmenter) == " ¶ ".join(lines)
    assert spaced("He came. She\nleft.", segmenter) == "He came . ¶ She left ."


def test_headings_are_cut_off_if_the_treebank_has_some():
    text = "We saw the cat. The cat sat. Late news The dog ran to the Zoo."
    with_headings = learned("The {1} ran|.", "The {1} saw {0}|.", "Of {1} today")
    assert "news The" in spaced(text, learned("The {1} ran|."))
    assert "news ¶ The dog ran to the Zoo" in spaced(text, with_headings)


def test_named_letters_are_never_cut_at():
    text = "!Xoo n!ai ta: |a! =hoa. Ke"
    assert spaced(text) != "!Xoo n!ai ta: |a! =hoa . ¶ Ke"
    with corpus.using_word_letters("!:|"):
        assert spaced(text) == spaced(text, TAUGHT) == "!Xoo n!ai ta: |a! =hoa . ¶ Ke"
        assert spaced("n!ai a!\nke") == "n!ai a! ke"
    assert spaced("a! Ke") == "a ! ¶ Ke"


CASED = ["Jan je tam abo. Peter a Hana.", "Tam je Jan.", "Je to abo. Marko.", "To je dom."]
CASELESS = ["הוא בא עמ. דן מחר.", "היא באה.", "הם ראו עמ. רן שם.", "דן בא.", "רן עמ. גד בא."]


@pytest.mark.parametrize(
    ("raw", "text", "expected"),
    [
        (CASED, "Ma abo. Zed.", "Ma abo. Zed ."),
        (CASED, "Ma dom. Zed.", "Ma dom . ¶ Zed ."),
        (CASELESS + ["שם גר."] * 4, "בא עמ. גד.", "בא עמ. גד ."),
        (CASELESS + ["שם גר."] * 4, "גד בא. דן.", "גד בא . ¶ דן ."),
    ],
)
def test_raw_text_teaches_abbreviations_but_not_last_words(raw, text, expected):
    rules = Segmenter.untrained().with_abbreviations_of("\n".join(raw * 2))
    assert "¶" in spaced(text)
    assert spaced(text, Segmenter(rules.to_json())) == expected


def test_the_treebank_overrides_an_abbreviation_of_raw_text():
    rules = Segmenter.untrained().with_abbreviations_of("\n".join(CASED * 2))
    assert "¶" in spaced("Ma abo. Zed.", Segmenter.learn([annotated("To je abo|.")], rules))


def test_one_sentence_that_ends_in_an_abbreviation_does_not_undo_the_others():
    raw = "\n".join(CASED * 2)
    rules = Segmenter.untrained().with_abbreviations_of(raw + "\n" + raw.replace("abo", "atd"))
    marked = ["Ma ul|. tu|.", "Je to atd|.", "Peter je tu|."]
    segmenter = Segmenter.learn([*map(annotated, marked)], rules)
    assert spaced("Ma abo. Zed.", segmenter) == "Ma abo . Zed ."


def test_the_beginning_of_a_text_teaches_the_same_abbreviations_to_all_of_it(saved):
    sentence, filler = "Ask Prof. Zed now. ", "It is so. " * 15_000
    text = "See Prof. Ana and Prof. Emil. " + sentence + filler + sentence
    found = [s.forms for s in corpus.read_input(saved(text)) if s.forms[0] == "Ask"]
    assert found == [["Ask", "Prof.", "Zed", "now", "."]] * 2
    assert "¶" in spaced(sentence)


def test_an_excluded_sentence_stays_out_however_the_raw_text_cuts_it(saved):
    dev = annotated("We met Dr|. Zed there|.")
    raw = saved("Ask the dr now. A dr came. The dr left.\nWe met Dr. Zed there.\n")
    assert len(corpus.from_text("We met Dr. Zed there.")) == 1
    assert len([*corpus.read_input(raw)]) == 5
    assert len([*SentenceFilter([dev]).sentences(raw, FilterStats())]) == 3


@pytest.mark.parametrize("label", ["{}.", "{}", "{})", "({})", "[{}]"])
def test_the_numbers_of_a_list_are_left_out(label):
    lines = ["We came", "3 men left. So did we.", "The end"]
    text = "\n".join(f"{label.format(n)} {line}" for n, line in enumerate(lines, 7))
    assert spaced(text, format="auto") == "We came ¶ 3 men left . ¶ So did we . ¶ The end"
    assert "7" in spaced(text, format="text")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("1. Ka\n2. Mi\n4. Na\n1. Tu\n2. Ve\n5 men", "Ka ¶ Mi ¶ Na ¶ Tu ¶ Ve ¶ 5 men"),
        ("1 ka\n2 mi\n3 na\n300 men\n4 tu", "ka ¶ mi ¶ na ¶ 300 men ¶ tu"),
        ("९. वह\n१०. हम", "वह ¶ हम"),
        ("1.Ka\r\n2.Mi", "Ka ¶ Mi"),
    ],
)
def test_a_list_may_skip_or_start_again_and_keeps_other_numbers(text, expected):
    assert spaced(text, format="auto") == expected


@pytest.mark.parametrize(
    "text",
    [
        "3 men came.\n7 left.",
        "1990 was hot.\n1991 was not.",
        "1 man.",
        "1 cup\n2 eggs",
        "1.5 m\n2.5 m",
    ],
)
def test_other_numbers_stay(text):
    assert spaced(text, format="auto") == spaced(text, format="text")


def test_version_1_keeps_its_rules():
    old = Segmenter(Segmenter.untrained(v1=True).to_json())
    text = "1 A. Li's well-known ja'. Dr. No @x:: ok. so\n2 ང་ཇ། - Go"
    expected = "1 A . Li's well - known ja ' . ¶ Dr . ¶ No @ x : : ok . so 2 ང ་ ཇ ། - Go"
    assert spaced(text, old, "auto") == expected
    taught = Segmenter.learn([annotated("We met Dr. Ana|.")] * 4, old)
    assert spaced("Ask Dr. Zed-Li.", Segmenter(taught.to_json())) == "Ask Dr. ¶ Zed - Li."
