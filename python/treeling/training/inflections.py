"""This module decides whether a new model finds its lemmas by analogy, and with which words."""

from treeling.model.inflections import collect_inflections
from treeling.model.labels import Vocabulary
from treeling.recipes import Recipe
from treeling.training.data import TrainingData
from treeling.training.gold import checked
from treeling.training.languages import own_sentences


def with_inflections(vocabulary: Vocabulary, data: TrainingData, recipe: Recipe) -> Vocabulary:
    """Return the vocabulary with the annotated inflections in place of its lemma rules.

    The rules stay if the network would have nothing else to learn, and if the lemmas are a model's,
    whose words must not be stored.
    """
    if recipe.heads.lemmatizer == "rules" or data.teacher or "lemmas" not in vocabulary.labels:
        return vocabulary
    inflections = collect_inflections(
        checked(own_sentences(data)), reads_glosses=recipe.glosses.read
    )
    if not inflections or vocabulary.columns == ["lemmas"]:
        return vocabulary
    labels = {column: own for column, own in vocabulary.labels.items() if column != "lemmas"}
    memory = vocabulary.memory.model_copy(update={"inflections": inflections})
    return vocabulary.model_copy(update={"labels": labels, "memory": memory})
