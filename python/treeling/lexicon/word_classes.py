"""This module maps dictionaries' names for word classes to UPOS tags."""

import re
import unicodedata
from functools import lru_cache

# Names and abbreviations in English, Spanish, Portuguese, French, German, Russian, Indonesian
# and Chinese. The empty tag is for affixes, clitics and phrases, which need none.
_CLASSES = {
    "NOUN": """noun nouns n nn nns nc nm nf nmf nt npl cn nom nombre nome sustantivo substantivo
        substantif substantiv substantive subst sust sb s sm sf nomen существительное сущ
        nomina benda 名词 名詞 名 classifier clf cl clasificador classificateur 量词 vn""",
    "PROPN": """propn np nnp npr nprop prop name names toponym placename anthroponym eigenname
        toponimo toponyme""",
    "VERB": """verb verbs v vb vt vi vtr vintr vit vti vta vai vii vd vdt vr vs vst vbd vbz vblex tv
        iv verbo verbe verba kerja глагол гл глаг 动词 動詞 动 participle ptcp converb""",
    "AUX": """aux auxiliary auxiliar auxiliaire vaux hilfsverb cop copula copule kopula связка
        助动词""",
    "ADJ": """adj adjective adjectives a aj jj adjetivo adjectivo adjectif adjektiv adjektiva sifat
        прилагательное прил 形容词 形容詞 形""",
    "ADV": """adv adverb adverbs proadverb av rb adverbio adverbe adverbia keterangan наречие
        нареч нар 副词 副詞 副""",
    "PRON": """pron pronoun pronouns pro prn prp proform pronombre pronome pronom pronomen pronomina
        ganti местоимение мест 代词 代詞""",
    "DET": """det determiner dt art article articulo artigo artikel determinante determinant
        артикль""",
    "ADP": """adp adposition prep preposition postp post postpos postposition preposicion
        posposicion postposicion preposicao posposicao posp praposition prap preposisi depan
        предлог предл послелог 介词 介詞""",
    "NUM": """num numeral numerals number numb cardnum numero zahlwort numerale numeralia bilangan
        числительное числ 数词 數詞""",
    "CCONJ": """cconj conj conjunction cnj cc conn connective coordconn cnjcoo coordinator
        conjuncion conjuncao conjonction konjunktion konj konjungsi sambung союз 连词 連詞""",
    "SCONJ": """sconj subordconn cnjsub subordinator complementizer complementiser comp subjunktion
        relativizer""",
    "PART": """part particle particles prt ptc ptcl pcl particula particule partikel частица част
        助词 助詞""",
    "INTJ": """intj interj interjection int ij excl exclamation interjeccion interjeicao
        interjektion interjeksi seru междометие межд 叹词 感叹词""",
    "PUNCT": "punct punc punctuation",
    "SYM": "sym symbol",
    "X": "x foreign",
    "": """affix aff afx prefix pfx pref suffix sfx suf suff infix ifx circumfix clitic enclitic
        proclitic prefijo sufijo prefixo sufixo prefixe suffixe prafix суффикс префикс приставка
        phrase idiom""",
}
# These decide only if no word above does: a `demonstrative pronoun` is a pronoun.
_QUALIFIERS = {
    "DET": "dem demonstrative demostrativo demonstrativo demonstratif quant quantifier",
    "PRON": "pers personal interrog interrogative wh refl reflexive",
    "NUM": "card cardinal",
    "ADJ": "ord ordinal ordnum",
    "VERB": "transitive intransitive ditransitive tr intr",
    "PART": "neg negation negative negator",
    "PROPN": "proper",
    "SCONJ": "subord",
    "CCONJ": "coord",
}
# These narrow a class down, wherever they stand.
_NARROWER = {
    "NOUN": ("PROPN", re.compile(r"\b(prop|pr\b|собств|diri|name)")),
    "VERB": ("AUX", re.compile(r"\b(aux|cop|вспом|bantu)")),
    "CCONJ": ("SCONJ", re.compile(r"\b(sub|подчин|unterord)")),
}


def _words(name: str) -> list[str]:
    letters = unicodedata.normalize("NFKD", name.casefold())
    return re.findall(r"[^\W\d_]+", "".join(c for c in letters if not unicodedata.combining(c)))


_TAGS, _QUALIFIED_TAGS = (
    {word: tag for tag, names in table.items() for word in _words(names)}
    for table in (_CLASSES, _QUALIFIERS)
)


@lru_cache(4096)
def to_upos(name: str) -> str | None:
    """Return a word class's UPOS tag, "" for an affix or no class, and None if it is unknown."""
    words = _words(name)
    if not name or any(_TAGS.get(word) == "" for word in words):
        return ""
    if "".join(words) in _TAGS:  # `v.t.`, `pro-form`
        return _TAGS["".join(words)]
    tags = [_TAGS[word] for word in words if word in _TAGS]
    tags += [_QUALIFIED_TAGS[word] for word in words if word in _QUALIFIED_TAGS]
    if not tags:
        return None
    for broad, (narrow, sign) in _NARROWER.items():
        if broad in tags and sign.search(" ".join(words)):
            return narrow
    return tags[0]


def split_classes(field: str) -> list[str]:
    """Return the classes in a field such as `n/v` or `NOUN, ADJ`. `n, m` is one class."""
    names = re.split(r"\s*[/,;|]\s*|\s+or\s+", field)
    return names if all(map(to_upos, names)) else [field]
