import pickle

import spacy

import treeling.spacy_component  # noqa: F401

TEXT = "Иван пие чай. Котката спи под масата."


def test_a_parser_that_has_parsed_can_be_pickled(train):
    parser = train()
    expected = parser.parse(TEXT, confidence=True)
    assert pickle.loads(pickle.dumps(parser)).parse(TEXT, confidence=True) == expected


def test_a_pipeline_can_be_pickled_as_for_a_spawned_process(model):
    nlp = spacy.blank("xx")
    nlp.add_pipe("treeling", config={"model": str(model)})
    assert pickle.loads(pickle.dumps(nlp))(TEXT).to_json() == nlp(TEXT).to_json()
