//! The rules whose breach the official validator reports as an error at its level 3.
//!
//! Each is checked at a dependent. What is blank, or is not one of UD's labels, breaks no rule.

use treeling_conllu::Column;

use crate::analysis::{Analysis, ROOT, Word};
use crate::labels::{Relation, Tag};

const ADVMOD: Relation = Relation::of(&["advmod"]);
const DET: Relation = Relation::of(&["det"]);
const FIXED: Relation = Relation::of(&["fixed"]);
const GOESWITH: Relation = Relation::of(&["goeswith"]);
const OBJ: Relation = Relation::of(&["obj"]);
const PUNCT: Relation = Relation::of(&["punct"]);
const SUBJECT: Relation = Relation::of(&["nsubj", "csubj"]);
const ROOT_RELATION: Relation = Relation::of(&["root"]);

/// What a rule makes of one word.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Verdict {
    Irrelevant,
    Obeyed,
    /// With the word to blame, if that is neither this one nor its head.
    Broken(Option<usize>),
}

impl Verdict {
    fn broken_if(is_broken: bool) -> Self {
        match is_broken {
            true => Self::Broken(None),
            false => Self::Obeyed,
        }
    }

    fn broken_by(culprit: Option<usize>) -> Self {
        culprit.map_or(Self::Obeyed, |word| Self::Broken(Some(word)))
    }
}

enum Test {
    /// The word has one of these tags.
    Tags(Tag),
    /// If its head has one of the first relations, the word has one of the second.
    Leaf(Relation, Relation),
    /// A test of the word's own cells.
    Word(fn(&Word) -> Verdict),
    /// A test of the arc from a word to its head.
    Arc(fn(&Analysis, usize, usize) -> Verdict),
}

/// One rule of Universal Dependencies.
pub struct Rule {
    /// The validator's name for its breach.
    pub name: &'static str,
    pub message: &'static str,
    /// Where a breach is likeliest to be mended.
    pub column: Column,
    /// The rule is about words with these relations.
    relations: Relation,
    test: Test,
}

const fn rule(
    name: &'static str,
    relations: Relation,
    column: Column,
    test: Test,
    message: &'static str,
) -> Rule {
    Rule {
        name,
        message,
        column,
        relations,
        test,
    }
}

const fn tags(name: &'static str, relation: &str, tags: Tag, message: &'static str) -> Rule {
    let relations = Relation::of(&[relation]);
    rule(name, relations, Column::Deprel, Test::Tags(tags), message)
}

const fn leaf(name: &'static str, heads: &[&str], allowed: &[&str], message: &'static str) -> Rule {
    let test = Test::Leaf(Relation::of(heads), Relation::of(allowed));
    rule(name, Relation::ANY, Column::Head, test, message)
}

const fn rightward(name: &'static str, relation: &str) -> Rule {
    let test = Test::Arc(|_, word, head| Verdict::broken_if(head > word));
    let message = "this relation goes from left to right, so its head comes first";
    rule(name, Relation::of(&[relation]), Column::Head, test, message)
}

#[rustfmt::skip]
pub static RULES: [Rule; 38] = [
    rule("0-is-not-root", Relation::ANY, Column::Deprel, Test::Arc(top_is_root),
        "the word with HEAD 0 has the relation root"),
    rule("root-is-not-0", ROOT_RELATION, Column::Deprel,
        Test::Arc(|_, _, head| Verdict::broken_if(head != ROOT)),
        "only the word with HEAD 0 has the relation root"),

    tags("rel-upos-det", "det", Tag::of(&["DET", "PRON"]), "det is for a DET or PRON"),
    tags("rel-upos-nummod", "nummod", Tag::of(&["NUM", "NOUN", "SYM"]),
        "nummod is for a NUM, NOUN or SYM"),
    tags("rel-upos-advmod", "advmod", Tag::of(&["ADV", "ADJ", "CCONJ", "DET", "PART", "SYM"]),
        "advmod is for an ADV, ADJ, CCONJ, DET, PART or SYM"),
    tags("rel-upos-expl", "expl", Tag::of(&["PRON", "DET", "PART"]),
        "expl is for a PRON, DET or PART"),
    tags("rel-upos-aux", "aux", Tag::of(&["AUX"]), "aux is for an AUX"),
    tags("rel-upos-cop", "cop", Tag::of(&["AUX", "PRON", "DET", "SYM"]),
        "cop is for an AUX, PRON, DET or SYM"),
    tags("rel-upos-case", "case", Tag::all_but(&["PROPN", "ADJ", "PRON", "DET", "NUM", "AUX"]),
        "case is not for a PROPN, ADJ, PRON, DET, NUM or AUX"),
    tags("rel-upos-mark", "mark",
        Tag::all_but(&["NOUN", "PROPN", "ADJ", "PRON", "DET", "NUM", "AUX", "INTJ"]),
        "mark is not for a NOUN, PROPN, ADJ, PRON, DET, NUM, AUX or INTJ"),
    tags("rel-upos-cc", "cc",
        Tag::all_but(&["NOUN", "PROPN", "ADJ", "PRON", "DET", "NUM", "VERB", "AUX", "INTJ"]),
        "cc is not for a NOUN, PROPN, ADJ, PRON, DET, NUM, VERB, AUX or INTJ"),
    tags("rel-upos-punct", "punct", Tag::of(&["PUNCT"]), "punct is for a PUNCT"),
    rule("upos-rel-punct", Relation::ANY, Column::Deprel, Test::Word(punctuation_is_punct),
        "a PUNCT has the relation punct"),
    rule("rel-upos-fixed", FIXED, Column::Deprel, Test::Arc(fixed_joins_no_name),
        "fixed does not join a PROPN"),

    rightward("right-to-left-appos", "appos"),
    rightward("right-to-left-conj", "conj"),
    rightward("right-to-left-fixed", "fixed"),
    rightward("right-to-left-flat", "flat"),
    rightward("right-to-left-goeswith", "goeswith"),

    rule("too-many-subjects", SUBJECT, Column::Deprel, Test::Arc(one_subject),
        "a word has at most one subject that is not marked as outer"),
    rule("too-many-objects", OBJ, Column::Deprel, Test::Arc(one_object),
        "a word has at most one object"),
    rule("obl-should-be-nmod", Relation::of(&["obl"]), Column::Deprel,
        Test::Arc(oblique_has_predicate), "under a nominal that is no predicate, obl is nmod"),

    leaf("leaf-mark-case", &["mark", "case"],
        &["advmod", "obl", "goeswith", "fixed", "reparandum", "conj", "cc", "punct"],
        "a mark or case word takes no such dependent"),
    leaf("leaf-aux-cop", &["aux", "cop"], &["goeswith", "fixed", "reparandum", "conj", "cc", "punct"],
        "an aux or cop word takes no such dependent"),
    leaf("leaf-det", &["det"],
        &["det", "case", "advmod", "obl", "clf", "goeswith", "fixed", "flat", "compound",
            "reparandum", "discourse", "parataxis", "conj", "cc", "punct"],
        "a det word takes no such dependent"),
    leaf("leaf-clf", &["clf"],
        &["advmod", "obl", "goeswith", "fixed", "reparandum", "conj", "cc", "punct"],
        "a clf word takes no such dependent"),
    leaf("leaf-cc", &["cc"], &["goeswith", "fixed", "reparandum", "conj", "punct"],
        "a cc word takes no such dependent"),
    leaf("leaf-fixed", &["fixed"], &["goeswith", "reparandum", "conj", "punct"],
        "a fixed word takes no such dependent"),
    leaf("leaf-goeswith", &["goeswith"], &[], "a goeswith word takes no dependent"),
    leaf("leaf-punct", &["punct"], &["punct"], "only punctuation depends on punctuation"),

    rule("goeswith-gap", GOESWITH, Column::Head, Test::Arc(parts_are_adjacent),
        "the parts that goeswith joins are adjacent"),
    rule("goeswith-nospace", GOESWITH, Column::Deprel,
        Test::Arc(|tree, word, _| Verdict::broken_if(tree.words[word - 1].touches_next)),
        "the parts that goeswith joins have a space between them"),
    rule("goeswith-missing-typo", GOESWITH, Column::Deprel,
        Test::Arc(|tree, _, head| Verdict::broken_if(tree.words[head].lacks_typo)),
        "the head of goeswith has Typo=Yes"),
    rule("goeswith-upos", GOESWITH, Column::Upos,
        Test::Word(|word| Verdict::broken_if(word.tag.is_outside(const { Tag::of(&["X"]) }))),
        "a goeswith word is tagged X"),
    rule("goeswith-lemma", GOESWITH, Column::Lemma,
        Test::Word(|word| Verdict::broken_if(word.has_lemma)), "a goeswith word has no lemma"),
    rule("goeswith-feats", GOESWITH, Column::Feats,
        Test::Word(|word| Verdict::broken_if(word.features.is_filled)),
        "a goeswith word has no features"),

    rule("punct-is-nonproj", PUNCT, Column::Head, Test::Arc(spans_no_gap),
        "punctuation is not attached across a word outside its head's subtree"),
    rule("punct-causes-nonproj", PUNCT, Column::Head, Test::Arc(splits_no_arc),
        "the arc of punctuation does not cross an arc that passes over it"),
];

impl Rule {
    #[inline]
    pub(crate) fn judge(&self, tree: &Analysis, position: usize) -> Verdict {
        let word = &tree.words[position];
        if !word.relation().is_in(self.relations) {
            return Verdict::Irrelevant;
        }
        match (&self.test, tree.head(position)) {
            (&Test::Tags(allowed), _) => {
                // The first part of a broken word may look like anything.
                let is_excused = || word.relation() == ADVMOD && tree.has_child(position, GOESWITH);
                Verdict::broken_if(word.external_tag().is_outside(allowed) && !is_excused())
            }
            (Test::Word(test), _) => test(word),
            (Test::Arc(test), Some(head)) => test(tree, position, head),
            (&Test::Leaf(heads, allowed), Some(head)) => match &tree.words[head] {
                head if !head.relation().is_in(heads) => Verdict::Irrelevant,
                head => Verdict::broken_if(
                    !word.relation().is_in(allowed) && !may_modify_function_word(word, head),
                ),
            },
            (_, None) => Verdict::Irrelevant,
        }
    }

    /// Returns whether the word gives evidence that its annotators follow this rule, or do not.
    pub(crate) fn is_tested_by(&self, tree: &Analysis, position: usize) -> bool {
        match self.test {
            // A function word with no dependent at all is the usual way to obey.
            Test::Leaf(heads, _) => tree.words[position].relation().is_in(heads),
            _ => self.judge(tree, position) != Verdict::Irrelevant,
        }
    }
}

fn may_modify_function_word(word: &Word, head: &Word) -> bool {
    const NEGATORS: Tag = Tag::of(&["PART", "ADV"]);
    const OF_POSSESSOR: Relation = Relation::of(&["appos", "acl", "nmod"]);
    let is_negation =
        word.relation() == ADVMOD && word.features.is_negative && !word.tag.is_outside(NEGATORS);
    let is_possessor = head.relation() == DET && head.features.is_possessive;
    (is_negation && head.relation() != PUNCT)
        || (is_possessor && word.relation().is_in(OF_POSSESSOR))
}

fn top_is_root(tree: &Analysis, word: usize, head: usize) -> Verdict {
    match head {
        ROOT => Verdict::broken_if(tree.words[word].relation() != ROOT_RELATION),
        _ => Verdict::Irrelevant,
    }
}

fn punctuation_is_punct(word: &Word) -> Verdict {
    const OTHERS: Relation = Relation::all_but(&["punct", "root"]);
    match word.external_tag() == const { Tag::of(&["PUNCT"]) } {
        true => Verdict::broken_if(word.relation().is_in(OTHERS)),
        false => Verdict::Irrelevant,
    }
}

fn fixed_joins_no_name(tree: &Analysis, word: usize, head: usize) -> Verdict {
    let is_name = |at: usize| tree.words[at].external_tag() == const { Tag::of(&["PROPN"]) };
    Verdict::broken_if(is_name(word) || is_name(head))
}

fn one_subject(tree: &Analysis, word: usize, head: usize) -> Verdict {
    only_child(tree, word, head, |word| {
        word.relation().is_in(SUBJECT) && !word.deprel.is_outer && !word.is_outer_subject
    })
}

fn one_object(tree: &Analysis, word: usize, head: usize) -> Verdict {
    only_child(tree, word, head, |word| word.relation() == OBJ)
}

/// Blames the previous dependent of the same kind, if there is one.
fn only_child(tree: &Analysis, word: usize, head: usize, is_kind: fn(&Word) -> bool) -> Verdict {
    if !is_kind(&tree.words[word]) {
        return Verdict::Irrelevant;
    }
    let mut siblings = tree.children(head).iter().copied();
    Verdict::broken_by(siblings.rfind(|&sibling| sibling < word && is_kind(&tree.words[sibling])))
}

fn oblique_has_predicate(tree: &Analysis, _: usize, head: usize) -> Verdict {
    const NOMINALS: Tag = Tag::of(&["NOUN", "PROPN", "PRON"]);
    #[rustfmt::skip]
    const OF_NOMINALS: Relation =
        Relation::of(&["nsubj", "obj", "iobj", "obl", "vocative", "dislocated", "expl", "nmod"]);
    const OF_CLAUSES: Relation = Relation::of(&["cop", "nsubj", "csubj"]);
    let above = &tree.words[head];
    let is_nominal = above.tag.is_in(NOMINALS) && above.relation().is_in(OF_NOMINALS);
    Verdict::broken_if(is_nominal && !tree.has_child(head, OF_CLAUSES))
}

fn parts_are_adjacent(tree: &Analysis, word: usize, head: usize) -> Verdict {
    let previous = word - 1;
    let is_part = tree.head(previous) == Some(head) && tree.words[previous].relation() == GOESWITH;
    Verdict::broken_if(head > word || (previous != head && !is_part))
}

fn between(one: usize, other: usize) -> std::ops::Range<usize> {
    one.min(other) + 1..one.max(other)
}

fn spans_no_gap(tree: &Analysis, mark: usize, head: usize) -> Verdict {
    let span = mark.min(head)..=mark.max(head);
    Verdict::broken_by(between(mark, head).find(|&word| {
        let leaves_span = tree.head(word).is_some_and(|above| !span.contains(&above));
        leaves_span && tree.descends(word, head) == Some(false)
    }))
}

/// An arc from one of the mark's ancestors may pass over it, since that leaves the mark in no gap.
fn splits_no_arc(tree: &Analysis, mark: usize, head: usize) -> Verdict {
    let is_split = |&word: &usize| {
        tree.head(word).is_some_and(|above| {
            between(word, above).contains(&mark) && tree.descends(mark, above) == Some(false)
        })
    };
    // Only an arc with one end between the mark and its head is the mark's fault.
    let ends = between(mark, head);
    let dependents = ends.clone().flat_map(|end| tree.children(end)).copied();
    Verdict::broken_by(ends.chain(dependents).find(is_split))
}
