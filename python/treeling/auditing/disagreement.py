"""This module asks a model how likely each annotated tag, head and relation is."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

import torch
from torch import Tensor

from treeling._util.batching import length_batches
from treeling.auditing.evidence import Evidence, Place, Rival
from treeling.corpus import Sentence
from treeling.model.examples import IGNORE_INDEX
from treeling.model.inference import BATCH_WORDS
from treeling.model.scores import Scores
from treeling.parser import Parser
from treeling.recipes.settings import Column

__all__ = ["add_disagreements"]

MAX_SURPRISAL = 12.0
RIVAL_HEADS = 4


@torch.inference_mode()
def add_disagreements(
    parser: Parser, held_out: Mapping[int, Sentence], evidence: defaultdict[Place, Evidence]
) -> None:
    """Add the evidence of a model that has not learned these sentences, which are by number.

    Each cell is scored with the word's other cells given, as far as the network can take them.
    """
    network, featurizer = parser.model.network, parser.featurizer
    network.eval()
    numbers, sentences = [*held_out], [*held_out.values()]
    examples = parser.examples(sentences)
    for indices in length_batches([*map(len, sentences)], BATCH_WORDS):
        batch = featurizer.batch([examples[index] for index in indices], network.device)
        annotated: defaultdict[str, list[int]] = defaultdict(list)
        for index in indices:
            heads = [IGNORE_INDEX if head is None else head for head in sentences[index].heads]
            ids = featurizer.label_ids(sentences[index], ["upos", "deprels"]) | {"heads": heads}
            for name, own in ids.items():
                annotated[name] += own
        targets = {
            name: torch.tensor(ids, device=network.device) for name, ids in annotated.items()
        }
        untagged, tagged = network.score(batch), network.score(batch, targets.get("upos"))
        columns = _log_probabilities(tagged, targets)
        if "upos" in targets:
            columns["upos"] = untagged.tags["upos"].float().log_softmax(-1)
        # A wrong tag makes the word's arc less likely than it is with no tag given.
        without_tags = _log_probabilities(untagged, targets)
        words = [(numbers[i], word) for i in indices for word in range(len(sentences[i]))]
        surprisals: dict[str, list[float]] = {
            **{str(c): _surprisal(each, targets[c]) for c, each in columns.items()},
            **{f"untagged {c}": _surprisal(each, targets[c]) for c, each in without_tags.items()},
        }
        for column, own_column in columns.items():
            names = network.vocabulary.labels.get(column) or range(own_column.size(1))
            places = [Place(number, word, column) for number, word in words]
            _add_column(own_column, targets[column], places, names, surprisals, evidence)


def _log_probabilities(scores: Scores, targets: Mapping[str, Tensor]) -> dict[Column, Tensor]:
    """Return [words, heads] given each word's relation, and [words, relations] given its head."""
    if scores.arcs is None:
        return {}
    heads = scores.arcs[:, 1:][scores.word_mask].float().log_softmax(-1)
    if scores.score_relations is None:
        return {"heads": heads}
    own_heads, relations = targets["heads"].clamp(min=0), targets["deprels"]
    likeliest = heads.topk(min(RIVAL_HEADS, heads.size(1))).indices
    joint, words = torch.full_like(heads, -torch.inf), torch.arange(len(heads), device=heads.device)
    for candidates in (*likeliest.T, own_heads):
        by_relation = scores.score_relations(candidates).float().log_softmax(-1)
        fit = by_relation[words, relations.clamp(min=0)].clamp(min=-MAX_SURPRISAL)
        joint[words, candidates] = heads[words, candidates] + fit * (relations != IGNORE_INDEX)
    unheaded = (targets["heads"] == IGNORE_INDEX)[:, None]
    return {"heads": joint.log_softmax(-1), "deprels": by_relation.masked_fill(unheaded, torch.nan)}


def _surprisal(log_probabilities: Tensor, targets: Tensor) -> list[float]:
    """Return each word's surprisal, or 0 if its cell is blank."""
    own = log_probabilities.gather(1, targets.clamp(min=0)[:, None])[:, 0].nan_to_num()
    return ((-own).clamp(max=MAX_SURPRISAL) * (targets != IGNORE_INDEX)).tolist()


def _add_column(
    log_probabilities: Tensor,
    targets: Tensor,
    places: Sequence[Place],
    names: Sequence[object],
    surprisals: Mapping[str, list[float]],
    evidence: defaultdict[Place, Evidence],
) -> None:
    """Add one column's evidence. `log_probabilities` is [words, labels]."""
    others = log_probabilities.nan_to_num(-torch.inf).exp()
    best, best_ids = others.scatter(1, targets.clamp(min=0)[:, None], 0).max(1)
    is_preferred = best > others.gather(1, targets.clamp(min=0)[:, None])[:, 0]
    rows = zip(places, *(each.tolist() for each in (targets, best, best_ids)), strict=True)
    for at, (place, target, probability, best_id) in enumerate(rows):
        if target == IGNORE_INDEX or not probability:
            continue
        reason = "the model prefers that" if is_preferred[at] else "it is unusual in this context"
        evidence[place].add("model", probability, Rival(str(names[best_id]), reason))
        for name, values in surprisals.items():
            evidence[place].add(f"surprisal of {name}", values[at])
