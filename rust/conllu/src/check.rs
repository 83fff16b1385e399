//! Annotation that a model must not learn, because its output would then be invalid UD.
//! Blank cells and partly annotated trees are legal.

use crate::{Cause, Column, MAX_WORDS, Problem, Row, Sentence};

pub const UPOS: [&str; 17] = [
    "ADJ", "ADP", "ADV", "AUX", "CCONJ", "DET", "INTJ", "NOUN", "NUM", "PART", "PRON", "PROPN",
    "PUNCT", "SCONJ", "SYM", "VERB", "X",
];

#[rustfmt::skip]
pub const RELATIONS: [&str; 37] = [
    "acl", "advcl", "advmod", "amod", "appos", "aux", "case", "cc", "ccomp", "clf", "compound",
    "conj", "cop", "csubj", "dep", "det", "discourse", "dislocated", "expl", "fixed", "flat",
    "goeswith", "iobj", "list", "mark", "nmod", "nsubj", "nummod", "obj", "obl", "orphan",
    "parataxis", "punct", "reparandum", "root", "vocative", "xcomp",
];

/// Whose tags, features and relations a treebank uses.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Labels {
    #[default]
    Ud,
    /// Any that have no white space. They have no parts, and the root's relation may be any.
    Own,
}

/// Returns every problem with the sentence as training data, in the order of its lines.
pub fn training_problems(sentence: &Sentence, labels: Labels) -> Vec<Problem> {
    let mut problems = match labels {
        Labels::Ud => arc_problems(sentence),
        Labels::Own => tree_problems(sentence),
    };
    let mut report = |line, cause: Cause| problems.push(cause.at(line, sentence.sent_id()));
    if sentence.n_words() > MAX_WORDS {
        report(sentence.line(), Cause::TooManyWords(sentence.n_words()));
    }
    for word in sentence.words() {
        check_labels(word, labels, |cause| report(word.line(), cause));
    }
    problems.sort_by_key(|problem| problem.line);
    problems
}

/// Returns why no tree has all the heads and relations that are given.
pub fn arc_problems(sentence: &Sentence) -> Vec<Problem> {
    let mut problems = tree_problems(sentence);
    let mut report = |line, cause: Cause| problems.push(cause.at(line, sentence.sent_id()));
    let mut root = sentence.heads().position(|head| head == Some(0));
    for (index, (word, head)) in sentence.words().zip(sentence.heads()).enumerate() {
        let deprel = word.get(Column::Deprel);
        let is_root = deprel.split(':').next() == Some("root");
        match head {
            Some(head) if deprel != "_" && is_root != (head == 0) => {
                let deprel = deprel.to_owned();
                report(word.line(), Cause::RootLabel { head, deprel });
            }
            None if is_root => match root {
                Some(other) => report(word.line(), Cause::SeveralRoots(other + 1, index + 1)),
                None => root = Some(index),
            },
            _ => {}
        }
    }
    let is_taken = |word: Row| [Column::Head, Column::Deprel].map(|at| word.get(at)) != ["_"; 2];
    if problems.is_empty() && root.is_none() && sentence.words().all(is_taken) {
        problems.push(Cause::NoRoot.at(sentence.line(), sentence.sent_id()));
    }
    problems
}

/// Returns why the heads that are given cannot be part of one tree.
pub fn tree_problems(sentence: &Sentence) -> Vec<Problem> {
    let heads: Vec<_> = sentence.heads().collect();
    let mut problems = Vec::new();
    let mut root = None;
    // For each word, the word whose climb towards the root first passed it.
    let mut climber = vec![0; heads.len() + 1];
    for (word, row) in (1..).zip(sentence.words()) {
        let mut report = |cause: Cause| problems.push(cause.at(row.line(), sentence.sent_id()));
        match (heads[word - 1], row.get(Column::Head)) {
            (Some(0), _) if *root.get_or_insert(word) != word => {
                report(Cause::SeveralRoots(root.unwrap_or(word), word));
            }
            (None, head) if head != "_" => report(Cause::Head {
                head: head.to_owned(),
                words: heads.len(),
            }),
            _ => {}
        }
        let mut reached = word;
        while reached != 0 && climber[reached] == 0 {
            climber[reached] = word;
            reached = heads[reached - 1].unwrap_or(0);
        }
        if climber[reached] == word {
            let line = sentence.words().nth(reached - 1).unwrap_or(row).line();
            let above = |&word: &usize| heads[word - 1].filter(|&head| head != reached);
            let cycle = std::iter::successors(Some(reached), above).chain([reached]);
            let cycle = Vec::from_iter(cycle.map(|word| word.to_string())).join(" → ");
            problems.push(Cause::Cycle(cycle).at(line, sentence.sent_id()));
        }
    }
    problems
}

fn check_labels(word: Row, labels: Labels, mut report: impl FnMut(Cause)) {
    let unfit = |column, fits: fn(&str) -> bool| {
        let value = word.get(column);
        (value != "_" && !fits(value)).then(|| value.to_owned())
    };
    let space = |column: Column| {
        move |value| Cause::Space {
            column: column.name(),
            value,
        }
    };
    let spaced =
        |column| unfit(column, |label| !label.contains(char::is_whitespace)).map(space(column));
    let [upos, feats, deprel] = match labels {
        Labels::Ud => [
            unfit(Column::Upos, |tag| UPOS.contains(&tag)).map(Cause::Upos),
            unfit(Column::Feats, is_feature_set).map(Cause::Feats),
            unfit(Column::Deprel, is_relation).map(Cause::Deprel),
        ],
        Labels::Own => [Column::Upos, Column::Feats, Column::Deprel].map(spaced),
    };
    let causes = [
        unfit(Column::Form, |form| !form.trim().is_empty()).map(|_| Cause::EmptyForm),
        unfit(Column::Lemma, has_only_inner_spaces).map(space(Column::Lemma)),
        upos,
        spaced(Column::Xpos),
        feats,
        deprel,
    ];
    causes.into_iter().flatten().for_each(&mut report);
}

/// Returns the column whose cell a problem of training data is about, if it is about one cell.
pub fn faulty_column(cause: &Cause) -> Option<&'static str> {
    match cause {
        Cause::Upos(_) => Some(Column::Upos.name()),
        Cause::Feats(_) => Some(Column::Feats.name()),
        Cause::Deprel(_) | Cause::RootLabel { .. } => Some(Column::Deprel.name()),
        Cause::Head { .. } | Cause::SeveralRoots(..) | Cause::Cycle(_) => Some(Column::Head.name()),
        Cause::Space { column, .. } => Some(column),
        _ => None,
    }
}

pub(crate) fn has_only_inner_spaces(text: &str) -> bool {
    !text.split(char::is_whitespace).any(str::is_empty)
}

pub(crate) fn is_relation(deprel: &str) -> bool {
    match deprel.split_once(':') {
        Some((relation, subtype)) => {
            RELATIONS.contains(&relation) && is_made_of(subtype, |b| b.is_ascii_lowercase())
        }
        None => RELATIONS.contains(&deprel),
    }
}

fn is_feature_set(feats: &str) -> bool {
    let is_value = |value: &str| {
        is_made_of(value, |b| b.is_ascii_alphanumeric())
            && !value.as_bytes()[0].is_ascii_lowercase()
    };
    let is_name = |name: &str| {
        let layered = name.strip_suffix(']').and_then(|name| name.split_once('['));
        let is_layer = |layer| is_made_of(layer, |b| b.is_ascii_lowercase() || b.is_ascii_digit());
        is_value(layered.map_or(name, |(base, _)| base))
            && name.as_bytes()[0].is_ascii_uppercase()
            && layered.is_none_or(|(_, layer)| is_layer(layer))
    };
    let mut names = Vec::new();
    feats.split('|').all(|feature| {
        feature.split_once('=').is_some_and(|(name, values)| {
            names.push(name);
            is_name(name)
                && values.split(',').all(is_value)
                && are_distinct(values.split(',').collect())
        })
    }) && are_distinct(names)
}

fn is_made_of(text: &str, allowed: fn(u8) -> bool) -> bool {
    !text.is_empty() && text.bytes().all(allowed)
}

fn are_distinct(mut items: Vec<&str>) -> bool {
    items.sort_unstable();
    items.windows(2).all(|pair| pair[0] != pair[1])
}
