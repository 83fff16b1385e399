import multiprocessing
import pickle

import spacy

import treeling.spacy_component  # noqa: F401

TEXT = "Иван пие чай. Котката спи под масата."


def test_a_parser_that_has_parsed_can_be_pickled(train):
    parser = train()
    expected = parser.parse(TEXT, confidence=True).serialize()
    assert pickle.loads(pickle.dumps(parser)).parse(TEXT, confidence=True).serialize() == expected


def test_spacy_can_spawn_processes(model, monkeypatch):
    monkeypatch.setattr("spacy.language.mp", multiprocessing.get_context("spawn"))
    nlp = spacy.blank("xx")
    nlp.add_pipe("treeling", config={"model": str(model)})
    docs = nlp.pipe([TEXT, TEXT], n_process=2, batch_size=1)
    assert [doc.to_json() for doc in docs] == [nlp(TEXT).to_json()] * 2
