"""A model that a release wrote must go on working. Never make format-1/ again."""

from pathlib import Path

import pytest

import treeling


def test_a_model_of_format_1_cuts_parses_and_doubts_as_it_did():
    parser = treeling.load(Path(__file__).parent / "format-1")
    [[token, *words]] = parser.parse("Виж-го котката.", confidence=True)
    assert token["form"] == "Виж-го"
    assert [(w["form"], w["upos"], w["head"], w["deprel"]) for w in words] == [
        ("Виж", "VERB", 0, "root"),
        ("го", "PRON", 1, "expl"),
        ("котката", "NOUN", 1, "obj"),
        (".", "PUNCT", 1, "punct"),
    ]
    chances = [float(word["misc"]["HeadProb"]) for word in words]
    assert chances == pytest.approx([0.8, 0.56, 0.92, 0.85], abs=0.011)
