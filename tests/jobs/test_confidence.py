import math
import random

import pytest

import tiny
import treeling
from support import assert_refused, run_cli, violations, with_cells
from treeling import corpus
from treeling.corpus.confidence import read_confidence, with_confidence
from treeling.corpus.drafts import without_draft_mark
from treeling.jobs.select import rank
from treeling.model.calibration import Calibration, PlattScaler
from treeling.parser import ParseResult

LEARNED = {"training.steps": 60, "training.learning_rate": 0.02}


def test_confidence_goes_into_misc_and_highlights(model, parser, tmp_path):
    plain = run_cli("parse", tiny.TEST, "-m", model).stdout
    marked = tmp_path / "marked.conllu"
    run_cli("parse", tiny.TEST, "-m", model, "--confidence", "-o", marked)
    assert violations(marked) == ""
    for sentence in corpus.read(marked):
        found, comments = read_confidence(sentence), corpus.to_tokenlist(sentence).metadata
        assert all(0 <= r <= h <= 1 for r, h in zip(found["deprels"], found["heads"], strict=True))
        for kind, column in (("tokens", "upos"), ("deprels", "deprels")):
            doubtful = [str(at) for at, chance in enumerate(found[column], 1) if chance < 0.5]
            assert comments.get(f"highlight {kind}", "").split() == doubtful
    assert "# highlight" in marked.read_text(encoding="utf-8")
    # A later parse leaves nothing stale.
    assert "".join(map(str, parser.annotate(corpus.read(marked)))) == plain
    again = parser.annotate(corpus.read(marked), confidence=True)
    assert "".join(map(str, again)) == marked.read_text(encoding="utf-8")


@pytest.mark.parametrize("confidence", [False, True])
def test_keeping_renews_only_the_confidence_of_blank_cells(parser, confidence):
    gold = next(corpus.read(tiny.TEST))
    doubts = [0.01] * len(gold)
    draft = with_confidence(gold, {"upos": doubts, "heads": doubts})
    blanked = draft.annotated(heads=[None, *draft.heads[1:]])
    untouched, parsed = parser.annotate([draft, blanked], keep=True, confidence=confidence)
    found = read_confidence(parsed)
    assert (str(untouched), found["upos"], found["heads"][1:]) == (str(draft), doubts, doubts[1:])
    assert found["heads"][0] > 0.01 if confidence else found["heads"][0] is None


def test_select_reads_wrapped_text_as_parse_does(parser, tmp_path):
    paragraphs = [f"Той видя {n} бели лодки в\nреката до моста." for n in range(12)]
    (tmp_path / "wrapped.txt").write_text("\n\n".join(paragraphs), encoding="utf-8")
    assert [*map(len, treeling.select(tmp_path / "wrapped.txt", parser))] == [10] * 12


def test_a_curve_follows_much_data_and_resists_little():
    generator, truth, prior = random.Random(0), PlattScaler(-1, 0.4), Calibration().heads
    logits = [generator.uniform(-4, 7) for _ in range(50_000)]
    outcomes = [
        (x, generator.random() < p) for x, p in zip(logits, truth.apply(logits), strict=True)
    ]
    assert Calibration().refitted({"heads": outcomes}).heads == pytest.approx(truth, abs=0.05)
    assert Calibration().refitted({"heads": outcomes[:5]}).heads == pytest.approx(prior, abs=0.1)


def test_a_model_of_noise_learns_to_doubt_itself_without_dev(train, tmp_path):
    generator = random.Random(0)

    def scramble(_, cells):
        cells[3] = generator.choice(["NOUN", "VERB", "ADJ", "ADV"])

    noisy = tmp_path / "noisy.conllu"
    noisy.write_text(with_cells(tiny.TRAIN.read_text(encoding="utf-8"), scramble), encoding="utf-8")

    def mean_confidence(folds):
        train(noisy, tmp_path / "model", LEARNED | {"calibration.folds": folds}, force=True)
        parsed = treeling.load(tmp_path / "model").annotate(corpus.read(tiny.TEST), confidence=True)
        probabilities = [
            chance for sentence in parsed for chance in read_confidence(sentence)["upos"]
        ]
        return math.fsum(probabilities) / len(probabilities)

    assert abs(mean_confidence(2) - 0.25) < abs(mean_confidence(0) - 0.25) - 0.1


def doubted(text, chance):
    words = text.split()
    sentence = corpus.from_words(words, 1).annotated(upos=["X"] * len(words))
    return ParseResult(sentence, None, confidence={"upos": [chance] * len(words)})


def test_the_doubtful_come_first_unless_they_repeat_what_is_chosen():
    pool = [
        doubted("sure of these words", 0.99),
        doubted("one two three four", 0.3),
        doubted("four three two one", 0.31),
        doubted("five six seven eight", 0.35),
        doubted("eight seven six five", 0.36),
    ]
    assert list(rank(pool)) == [1, 3, 2, 4, 0]


def test_select_passes_over_what_is_annotated(model, raw, tmp_path):
    known = [corpus.text_of(s) for path in (tiny.TRAIN, tiny.TEST) for s in corpus.read(path)]
    new = [f"{line}." for line in raw.read_text(encoding="utf-8").replace(" .", "").split("\n")[:9]]
    pool, chosen = tmp_path / "pool.txt", tmp_path / "next.conllu"
    pool.write_text("\n".join([*known, *new, *new]), encoding="utf-8")
    arguments = ["select", pool, "-m", model, "--format", "lines", "--exclude", tiny.TEST]
    assert run_cli(*arguments, "-o", chosen).returncode == 0
    assert sorted(map(corpus.text_of, corpus.read(chosen))) == sorted(set(new) - set(known))
    assert violations(chosen) == ""
    texts = {s.sent_id: corpus.text_of(s) for s in corpus.read_input(pool, "lines")}
    assert all(texts[s.sent_id] == corpus.text_of(s) for s in corpus.read(chosen))
    assert run_cli(*arguments, "-o", chosen, "--sentences", 1).returncode == 0
    corpus.write(map(without_draft_mark, [*corpus.read(chosen)]), chosen)
    assert_refused(run_cli(*arguments, "-o", chosen), "would be lost")
    assert_refused(run_cli(*arguments, "-o", pool, "--force"), "is an input too")


def test_select_stops_at_the_count_of_sentences_or_words(parser, raw):
    assert len(treeling.select(raw, parser, sentences=3, pool=50)) == 3
    lengths = [*map(len, treeling.select(raw, parser, words=40, pool=50))]
    assert sum(lengths[:-1]) < 40 <= sum(lengths)
    with pytest.raises(treeling.InputError, match="at least 1"):
        treeling.select(raw, parser, sentences=0)
