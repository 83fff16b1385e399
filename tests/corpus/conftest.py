import pytest

import support
from treeling import corpus

# A range, an empty node, an enhanced graph, and every form that other readers stumble on.
TREEBANK = """\
# newdoc
# sent_id = a-1
# text = Vámonos, "ya" # _ 10 000
# a remark with no value
1-2|Vámonos|_|_|_|_|_|_|_|SpaceAfter=No
1|Vamos|ir|VERB|v|Mood=Imp|0|root|0:root|_
2|nos|yo|PRON|p|Case=Acc,Dat|1|obj|1:obj|_
3|,|,|PUNCT|_|_|1|punct|1:punct|_
3.1|vamos|ir|VERB|_|_|_|_|1:conj|_
4|"|"|PUNCT|_|_|5|punct|5:punct|SpaceAfter=No
5|ya|ya|ADV|_|_|1|advmod|3.1:advmod|SpaceAfter=No
6|"|"|PUNCT|_|_|5|punct|5:punct|_
7|#|#|SYM|_|_|1|dep|1:dep|_
8|_|_|SYM|_|_|1|dep|1:dep|_
9|10 000|10 000|NUM|_|_|1|obl|1:obl|Gloss=ten thousand

# sent_id = a-2
# text = Мон сёрмадан
1|Мон|мон|PRON|_|_|2|nsubj|2:nsubj|_
2|сёрмадан|сёрмадомс|VERB|_|_|0|root|0:root|_

""".replace("|", "\t")


@pytest.fixture(scope="session")
def treebank():
    return TREEBANK


@pytest.fixture
def saved(tmp_path):
    """Save text or bytes, and give the path."""

    def save(content, name="input"):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


@pytest.fixture
def reread(saved):
    """The CoNLL-U that reading and then writing makes of a file's content."""

    def read_and_write(content, format="conllu", **options):
        return "".join(map(str, corpus.read_input(saved(content), format, **options)))

    return read_and_write


@pytest.fixture(scope="session")
def violations(tmp_path_factory):
    """What the official validator says against sentences at level 2: nothing, if they pass."""
    path = tmp_path_factory.mktemp("validator") / "output.conllu"

    def validate(sentences):
        path.write_bytes("".join(map(str, sentences)).encode())
        return support.violations(path)

    return validate
