"""TokenRange points at each token in the text as it was sent, whatever markup surrounds it."""

import re

import pytest

from treeling import corpus

# Each token is in braces here, and the braces of JSON are ⟦ and ⟧.
LINES = {
    "plain": "{1} {кот}\t{спи}\n{и\u0306}\n",
    "numbered": "1\t{1} {кот}\r\n2\t{Иван} {спи}{.}\r\n3\t{2}\r\n",
    "tatoeba": "7\tbul\t{bul} {спи}{.}\n8\tbul\t{Иван} {пие}{.}\n9\tbul\t{Да} {е}{.}\n",
    "documents": '<doc id="1" title="Иван">\n{Иван} {спи}{.}\n</doc>\n<doc id="2">\n{Да}\n</doc>\n',
    "json": (
        '⟦"title": "Иван", "text": "{Иван} {\\"}{спи}{\\"}\\n{\\u0414\\u0430}", "n": 1⟧\n'
        '⟦"text": "{\\ud83d\\ude00} {кот}", "meta": ⟦"text": "кот"⟧⟧\n'
    ),
}
VERTICAL = "<s>\n{Иван}\tИван\tN\n{&amp;}\t&amp;\tC\n{1}\t1\tM\n</s>\n<s>\n{Да}\tда\tI\n</s>\n"
CASES = [(marked, "") for marked in LINES.values()]
CASES += [(LINES["json"], "auto"), (VERTICAL, "auto")]


@pytest.mark.parametrize(("marked", "input"), CASES, ids=[*LINES, "auto json", "auto vertical"])
def test_ranges_pass_over_markup(client, marked, input):
    text, expected = "", []
    for number, part in enumerate(re.split("[{}]", marked)):
        if number % 2:
            expected.append(f"{len(text)}:{len(text) + len(part)}")
        text += part.replace("⟦", "{").replace("⟧", "}")
    parameters = {"data": text, "input": input, "tokenizer": "presegmented;ranges"}
    result = client.post("/process", data=parameters).json()["result"]
    tokens = [token for each in corpus.from_text(result, "conllu") for token in each.tokens]
    assert [misc.partition("TokenRange=")[2] for _, _, misc in tokens] == expected
