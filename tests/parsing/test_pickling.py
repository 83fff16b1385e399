import pickle

import spacy

import treeling.spacy_component  # noqa: F401
from support import FORKS, run_cli

TEXT = "Иван пие чай. Котката спи под масата."


def test_a_parser_that_has_parsed_can_be_pickled(train):
    parser = train()
    expected = parser.parse(TEXT, confidence=True)
    assert pickle.loads(pickle.dumps(parser)).parse(TEXT, confidence=True) == expected


def test_spacy_can_send_the_component_to_other_processes(model, monkeypatch):
    run_cli("--help")  # starts the fork server, which gets pickles as a spawned process does
    monkeypatch.setattr("spacy.language.mp", FORKS)
    nlp = spacy.blank("xx")
    nlp.add_pipe("treeling", config={"model": str(model)})
    docs = nlp.pipe([TEXT, TEXT], n_process=2, batch_size=1)
    assert [doc.to_json() for doc in docs] == [nlp(TEXT).to_json()] * 2
