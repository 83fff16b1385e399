import pickle
from pathlib import Path

import spacy

import tiny
import treeling.spacy_component

TEXT = "Иван пие чай. Котката спи под масата."


def test_a_parser_that_has_parsed_can_be_pickled(train):
    parser = train()
    expected = parser.parse(TEXT, confidence=True)
    assert pickle.loads(pickle.dumps(parser)).parse(TEXT, confidence=True) == expected


def test_a_pipeline_can_be_pickled_as_for_a_spawned_process(model):
    nlp = spacy.blank("xx")
    nlp.add_pipe("treeling", config={"model": str(model)})
    assert pickle.loads(pickle.dumps(nlp))(TEXT).to_json() == nlp(TEXT).to_json()


def test_a_model_of_the_first_release_is_pickled_whole():
    parser = treeling.load(Path(__file__).parents[1] / "release" / "format-1")
    copy = pickle.loads(pickle.dumps(parser))
    assert (copy.identity(), copy.model.summary) == (parser.identity(), parser.model.summary)


def test_fused_adapters_can_be_pickled(adapted):
    settings = {"training.steps": 2}
    parser = treeling.train(tiny.TRAIN, recipe="scriptmix", encoder=adapted(), settings=settings)
    expected = parser.parse(TEXT, confidence=True)
    assert pickle.loads(pickle.dumps(parser)).parse(TEXT, confidence=True) == expected
