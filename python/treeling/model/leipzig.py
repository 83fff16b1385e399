"""This module says what the abbreviations of the Leipzig Glossing Rules, and their kin, mean."""

from typing import NamedTuple

__all__ = ["ABBREVIATIONS", "ORDINARY_WORDS", "Abbreviation"]


class Abbreviation(NamedTuple):
    """This is what one grammatical label of a gloss says about its word."""

    rank: int  # of several labels, the lowest says best what the word is
    word: str  # an English word that does its job, for a word that has no lexical gloss
    tags: tuple[str, ...]  # the likely UPOS of such a word
    hosts: tuple[str, ...]  # the likely UPOS of a stem that it inflects
    value: str  # its value in UD's features


_VERBS = ("VERB", "AUX")
_NOMINALS = ("NOUN", "PROPN", "PRON")
# Each group has its tags, its hosts, and entries `LABEL,LABEL:word:Value`. The order is the rank.
_GROUPS = (
    ("PUNCT", (), "punct:,:"),
    ("PART ADV AUX", _VERBS, "neg:not:Neg proh:not:Neg"),
    ("AUX VERB", _VERBS, "cop,equ,ident:is: aux:has: exist:is:"),
    (
        "AUX PART",
        _VERBS,
        "fut:will:Fut prosp:will:Prosp pst,past,pret:did:Past aor:did:Past prs,pres:does:Pres "
        "npst:does:Pres pfv,pf,compl:has:Perf prf,perf:has:Perf ipfv,impf,ipf,impfv:is:Imp "
        "prog,cont,dur:is:Prog hab:does:Hab iter:again:Iter sbjv,subj:would:Sub irr:would:Irr "
        "opt:may:Opt pot,abil:can:Pot juss,hort:let:Jus imp:let:Imp oblig,nec:must:Nec "
        "des,desid:would:Des ind,indic,real:does:Ind inch,incep:has: pass:was:Pass",
    ),
    ("PRON DET SCONJ", (), "rel:which:Rel"),
    ("PRON", _VERBS, "refl,rfl:himself:Yes recp,recip:themselves:Rcp"),
    ("PRON DET", (), "prox:this:Prox med:that:Med dist:that:Remt dem:that:Dem anaph:that:"),
    ("DET", _NOMINALS, "def,art,det,spec:the:Def indf,indef:a:Ind"),
    ("PRON", (), "person::Prs log:he:Prs pro,pron:it:Prs impers,imprs:one:"),
    ("SCONJ", _VERBS, "cond,cnd:if:Cnd purp:to: cvb,conv:while:Conv seq:then:"),
    ("SCONJ PART", (), "comp,sub,subord:that: quot:that:Quot nmlz,nmz,nmlzr:that:Vnoun"),
    ("PART SCONJ", _VERBS, "inf:to:Inf ptcp::Part ger::Ger caus::Cau appl:: antip::Antip mid::Mid"),
    ("CCONJ", (), "conj,coord:and: disj:or:"),
    ("PART ADV", (), "q:whether:Int int,inter:what:Int rep,evid,hsy:reportedly:Nfh"),
    (
        "PART ADV",
        (),
        "foc:just: top:then: emph,emp:indeed: add:also: cntr,contr:however: lim,restr:only: "
        "ptcl,prt,ptc,part,dm:just: decl,dcl:indeed: mir:indeed:",
    ),
    ("INTJ", (), "intj,interj,excl:oh:Ex hes,fill:uh:"),
    ("NUM", (), "card,num:two:Card"),
    ("ADV", (), "ideo,ideoph,idph:suddenly:"),
    (
        "ADP",
        _NOMINALS,
        "gen:of:Gen dat:to:Dat loc:in:Loc abl:from:Abl all:to:All dir,lat:to:Lat ill:into:Ill "
        "ela,elat:from:Ela iness,ine:in:Ine ade,adess:at:Ade ins,inst,instr:with:Ins "
        "com,comit:with:Com ben:for:Ben erg:by:Erg ess:as:Ess sim:like:Equ term:until:Ter "
        "perl,prol:through:Per abe,priv:without:Abe acc:to:Acc obj:to:Acc obl:to: nom::Nom "
        "abs::Abs voc:oh:Voc prep,postp,adp:in:",
    ),
    ("ADP PRON DET", _NOMINALS, "poss,pos:of:Yes"),
    (
        "DET PART",
        (),
        "pl,plur,nsg:these:Plur du,dual:both:Dual sg,sing::Sing pauc::Pauc m,masc::Masc f,fem::Fem "
        "n,neut::Neut anim::Anim inan::Inan incl::In clf,cl:: distr:each: dim:little:Dim aug:: "
        "sbj:: tr,trans::Tran intr,itr::Intr act::Act fin::Fin nfin:: stat:: res:: red,redup::Yes "
        "adv:: adj:: attr:: agr:: pred:: cons,cstr::Cons fv::",
    ),
)
# In small letters, these may well be words of the gloss language.
_ORDINARY_WORDS = (
    "abe act add ade all art ben com cons dem des dim dir du ela fill fin hab ill int inter lat "
    "log med mid mir nom part pass past perl person pos pot pro real red res sim sing stat sub "
    "term top"
)
ORDINARY_WORDS = frozenset(_ORDINARY_WORDS.split())


def _read_groups() -> dict[str, Abbreviation]:
    abbreviations: dict[str, Abbreviation] = {}
    for rank, (tags, hosts, entries) in enumerate(_GROUPS):
        for entry in entries.split():
            labels, word, value = entry.split(":")
            meaning = Abbreviation(rank, word, tuple(tags.split()), hosts, value)
            abbreviations |= dict.fromkeys(labels.split(","), meaning)
    return abbreviations


ABBREVIATIONS = _read_groups()
