"""Helpers for the tests of interlinear text."""


def column(sentence, key):
    """The values of a MISC attribute, `form` or `xpos`, with `_` for none, joined by spaces."""
    values = (word.get(key) or (word["misc"] or {}).get(key) or "_" for word in sentence)
    return " ".join(values)
