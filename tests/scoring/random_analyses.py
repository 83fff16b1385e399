"""Random CoNLL-U for a given text."""

FEATS = ["_", "Case=Nom", "Case=Nom|Typo=Yes", "Case=Nom|Mood=Ind", "Mood=Ind|Case=Nom", "Typo=Yes"]
DEPRELS = ["obj", "nmod", "nmod:poss", "case", "det", "punct"]


def pieces(random, items, chance):
    cuts = [at for at in range(1, len(items)) if random.random() < chance]
    return [items[start:end] for start, end in zip([0, *cuts], [*cuts, len(items)], strict=True)]


def random_sentence(random, tokens, variety):
    """Low variety makes two analyses agree often, which the strictest metrics need."""

    def pick(choices):
        return random.choice(choices) if random.random() < variety else choices[0]

    lines, words = [], 0
    for token in tokens:
        token = pick([token, " ".join(token), "\u00a0".join(token)])
        parts = [token]
        if random.random() < variety / 2:
            parts = random.choices([token, "a", "A", "я", "a a"], k=random.randint(2, 3))
            lines.append([f"{words + 1}-{words + len(parts)}", token, *"_" * 8])
        for form in parts:
            words += 1
            head = pick(range(1, words)) if words > 1 else 0
            deprel = pick(DEPRELS[words % 2 * 3 :]) if head else "root"
            tags = [pick("lm_"), pick("XY"), pick("_x"), pick(FEATS)]
            lines.append([words, form, *tags, head, deprel, "_", "_"])
            if random.random() < 0.05:
                lines.append([f"{words}.1", "empty", *"_" * 8])
    return "".join("\t".join(map(str, line)) + "\n" for line in lines) + "\n"
