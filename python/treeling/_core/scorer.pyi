from .conllu import Sentence

__all__ = ["alignment", "blank_cells", "count"]

def count(
    gold: list[Sentence],
    system: list[Sentence],
    names: tuple[str, str],
    partial: bool,
    forms: set[str] | None,
    left_out: list[int],
    labels: str,
) -> list[tuple[str, int, int, int, int | None]]: ...
def alignment(
    gold: list[Sentence], system: list[Sentence], names: tuple[str, str], left_out: list[int]
) -> tuple[list[int | None], list[int]]: ...
def blank_cells(gold: list[Sentence]) -> list[tuple[str, int]]: ...
