from .conllu import Sentence

def count(
    gold: list[Sentence],
    system: list[Sentence],
    names: tuple[str, str],
    partial: bool,
    forms: set[str] | None,
) -> list[tuple[str, int, int, int, int | None]]: ...
def partners(
    gold: list[Sentence], system: list[Sentence], names: tuple[str, str]
) -> list[int | None]: ...
