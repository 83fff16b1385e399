//! The search is given a model's labels, a sentence and its scores, and it returns choices.

use std::ops::Range;

use ndarray::{ArrayView2, ArrayView3};
use treeling_conllu::Sentence;

use crate::labels::{Deprel, Features, Tag};
use crate::rule_set::RuleSet;

/// A model's labels, and the rules that hold for them.
pub struct Labels {
    pub(super) rules: RuleSet,
    pub(super) tags: Vec<Tag>,
    /// One for each of the model's relations, and then `dep`. There is none if the model has no relations.
    pub(super) deprels: Vec<Deprel>,
    /// `[deprel][tag]`
    pub(super) allowed: Vec<Vec<bool>>,
}

impl Labels {
    pub fn new(rules: RuleSet, tags: &[String], relations: &[String]) -> Self {
        let tags: Vec<_> = tags.iter().map(|tag| Tag::parse(tag)).collect();
        let mut deprels: Vec<_> = relations.iter().map(|name| Deprel::parse(name)).collect();
        if !deprels.is_empty() {
            deprels.push(Deprel::parse("dep"));
        }
        let with_each_tag = |&deprel| tags.iter().map(|&tag| rules.allows(tag, deprel)).collect();
        Self {
            rules,
            allowed: deprels.iter().map(with_each_tag).collect(),
            tags,
            deprels,
        }
    }
}

/// The words to analyse, and what is known of them.
pub struct Given<'a> {
    pub sentence: &'a Sentence,
    /// Which of its words. Any part but the first will hang from an earlier one, by `dep`.
    pub part: Range<usize>,
    /// Whether the sentence's filled cells must stay.
    pub keep: bool,
    /// Each word's features under its first tag, and whether they must stay.
    pub features: &'a [(Features, bool)],
}

/// The scores of one sentence. None of a label is above 0. A column that the model lacks has no labels.
pub struct Scores<'a> {
    /// `[dependent, head]` with ROOT at 0, and -inf for an arc that is ruled out.
    pub arcs: Option<ArrayView2<'a, f32>>,
    /// `[word, k]`: the heads under which relations were scored. The first stands for all others.
    pub scored_heads: ArrayView2<'a, i64>,
    /// `[word, k, relation]`
    pub relations: ArrayView3<'a, f32>,
    /// `[word, tag]`
    pub tags: ArrayView2<'a, f32>,
}

/// The analysis of one word. A label that is given, or that the model lacks, is left as it is.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Choice {
    pub head: usize,
    /// One past the model's last relation stands for `dep`.
    pub relation: usize,
    pub tag: usize,
    /// If not, the analysis does not rely on the word's features, and they may have no `ExtPos`.
    pub keeps_features: bool,
}
