import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from udtools import udeval

from scoring.random_analyses import pieces, random_sentence
from support import benchmark_data, run_cli
from treeling import corpus, scoring

ENHANCED = ["ELAS", "EULAS"]


def official_counts(gold, system):
    sides = [udeval.load_conllu(io.StringIO(text), "", {}) for text in (gold, system)]
    return {
        metric: (score.correct, score.gold_total, score.system_total, score.aligned_total)
        for metric, score in udeval.evaluate(*sides).items()
        if metric not in ENHANCED
    }


@settings(max_examples=1000)
@given(
    text=st.text("aAя", min_size=1, max_size=25),
    random=st.randoms(use_true_random=True),
    variety=st.sampled_from([0.1, 0.4, 1]),
    cut=st.sampled_from([0.4, 0.7, 1]),
)
def test_all_counts_equal_the_official_scorers(text, random, variety, cut):
    def result():
        sentences = pieces(random, pieces(random, text, cut), variety / 4)
        return "".join(random_sentence(random, tokens, variety) for tokens in sentences)

    gold, system = result(), result()
    ours = scoring.score(corpus.from_text(gold, "conllu"), corpus.from_text(system, "conllu"))
    assert ours == official_counts(gold, system)


def test_the_table_equals_the_official_one_on_real_output():
    folder = benchmark_data() / "format" / "eval"
    result = run_cli("evaluate", folder / "cs_pud-gold.conllu", *folder.glob("*udpipe*"))
    official = (folder / "eval.txt").read_text().splitlines()
    assert result.stdout.splitlines() == [
        line for line in official if line.split()[0] not in ENHANCED
    ]


@pytest.mark.parametrize("name", ["am_att-ud-test.conllu", "myv_jr-ud-test.conllu"])
def test_real_multiword_tokens_align_with_unsplit_text(name):
    gold = list(corpus.read(benchmark_data() / "scriptmix" / name))[:200]
    text = "\n".join(corpus.to_tokenlist(sentence).metadata["text"] for sentence in gold)
    system = [
        sentence.annotated(heads=list(range(len(sentence)))) for sentence in corpus.from_text(text)
    ]
    texts = ["".join(map(str, side)) for side in (gold, system)]
    assert scoring.score(gold, system) == official_counts(*texts)
