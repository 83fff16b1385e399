import pytest
from udtools import Validator

import treeling
from treeling import corpus


@pytest.fixture(scope="session")
def validator():
    return Validator(lang="ud", level=1)


@pytest.fixture
def imported(tmp_path, validator):
    """Import a text, check the result at level 1 and against its `# text`, and return it."""

    def run(content, name="source", **options):
        source, output = tmp_path / name, tmp_path / "imported.conllu"
        source.write_bytes(content if isinstance(content, bytes) else content.encode())
        treeling.import_files(source, output, **options)
        assert validator.validate_files([str(output)]).passed()
        sentences = [*corpus.read(output)]
        assert len({sentence.sent_id for sentence in sentences}) == len(sentences)
        for sentence in sentences:
            tokens = (f + ("" if "SpaceAfter=No" in m else " ") for f, _, m in sentence.tokens)
            assert "".join(tokens).strip() == corpus.text_of(sentence)
        return [*map(corpus.to_tokenlist, sentences)]

    return run
