from typing import Annotated

import typer

from treeling import corpus
from treeling.cli import options
from treeling.files import open_output
from treeling.view import draw_tree


def view(
    treebank: Annotated[str, typer.Argument(help="A CoNLL-U file; - is standard input.")],
    output: options.Output = None,
    lenient: options.Lenient = False,
) -> None:
    """Draw each sentence's tree as text."""
    sentences = corpus.read(treebank, lenient=lenient)
    with open_output(output) as file:
        file.writelines(f"{draw_tree(sentence)}\n\n".encode() for sentence in sentences)
