from . import bigram as bigram
from . import conllu as conllu
from . import scorer as scorer
from . import script as script
from . import trees as trees

__all__ = ["bigram", "conllu", "scorer", "script", "trees"]
