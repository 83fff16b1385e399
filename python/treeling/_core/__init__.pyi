from . import bigram as bigram
from . import conllu as conllu
from . import rules as rules
from . import scorer as scorer
from . import script as script
from . import trees as trees

__all__ = ["bigram", "conllu", "rules", "scorer", "script", "trees"]
