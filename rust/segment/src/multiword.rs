//! The words of multiword tokens: looked up if the treebank has the token, or else guessed.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::OnceLock;

use icu_normalizer::ComposingNormalizerBorrowed;
use serde::{Deserialize, Serialize};

use crate::edit_search::{EditSearch, Index};
use crate::edits::{Edit, End, decompose, find_edits, recompose};
use crate::text::{first, fold, fold_apostrophe, is_caseless_letter};
use crate::weights::Weights;
use crate::{Token, perceptron};

/// The longest token that is expanded. A longer token is no word of any language.
const MAX_TOKEN_BYTES: usize = 120;
/// The commonest edits at each end are kept.
const MAX_EDITS: usize = 500;
/// Unless this share of the treebank's different tokens split, they are a closed class.
const PRODUCTIVE: f32 = 0.02;

/// A token, its words, the token after it, and its edits at the front and at the back.
type TrainingExample<'a> = (&'a str, &'a [String], Option<&'a str>, [Edit; 2]);

/// A lexicon of multiword tokens, and a model for those that it lacks.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct MultiwordExpander {
    /// By the token in lower case, its usual words, for each token that splits at least once.
    known: BTreeMap<String, Vec<String>>,
    fronts: Vec<Edit>,
    backs: Vec<Edit>,
    /// For each word, spelled out, how many different tokens have it.
    stems: BTreeMap<String, u32>,
    weights: Weights,
    #[serde(skip)]
    index: OnceLock<Index>,
}

impl MultiwordExpander {
    pub fn learn(sentences: &[&Vec<Token>]) -> Self {
        // By token and by its words: their count, and what first followed them.
        let mut seen: BTreeMap<_, BTreeMap<&[String], _>> = BTreeMap::new();
        for sentence in sentences {
            for (index, token) in sentence.iter().enumerate() {
                if token.form.len() <= MAX_TOKEN_BYTES {
                    let next = sentence.get(index + 1).map(|next| next.form.as_str());
                    let analyses = seen.entry(fold(&token.form)).or_default();
                    analyses.entry(&token.words).or_insert((0, next)).0 += 1;
                }
            }
        }
        let mut learned = Self::default();
        let mut cases = Vec::new();
        for (token, analyses) in &seen {
            let usual = analyses.iter().max_by_key(|(_, (count, _))| *count);
            let Some((&words, &(_, next))) = usual else {
                continue;
            };
            if analyses.keys().any(|words| !words.is_empty()) {
                let lowered = words.iter().map(|word| fold(word));
                learned.known.insert(token.clone(), lowered.collect());
            }
            let edits = match words {
                [] => Some(Default::default()),
                _ => find_edits(token, words),
            };
            cases.extend(edits.map(|edits| (token.as_str(), words, next, edits)));
        }
        if learned.known.len() as f32 > PRODUCTIVE * seen.len() as f32 {
            learned.learn_to_guess(&cases);
        }
        learned
    }

    fn learn_to_guess(&mut self, cases: &[TrainingExample]) {
        let own_stems = |token: &str, words: &[String]| -> BTreeSet<_> {
            match words {
                [] => [decompose(token)].into(),
                _ => words.iter().map(|word| decompose(word)).collect(),
            }
        };
        for stem in cases.iter().flat_map(|case| own_stems(case.0, case.1)) {
            *self.stems.entry(stem).or_default() += 1;
        }
        [self.fronts, self.backs] = [0, 1].map(|end| commonest(cases.iter().map(|c| &c.3[end])));
        let index = self.new_index();
        let decisions = cases
            .iter()
            .flat_map(|(token, words, next, [front, back])| {
                let guess = EditSearch::new(self.edits(), &index, token, *next)
                    .without_stems(&own_stems(token, words));
                [(back, None), (front, Some(back))].map(|(right, back)| {
                    let (edits, choices) = guess.choices(back);
                    Some((choices, edits.iter().position(|edit| *edit == right)?))
                })
            });
        self.weights = perceptron::learn(decisions.flatten());
    }

    fn edits(&self) -> [&[Edit]; 2] {
        [&self.fronts, &self.backs]
    }

    fn new_index(&self) -> Index {
        Index::new(self.edits(), &self.stems, &self.weights)
    }

    pub fn split(&self, token: &str, next: Option<&str>) -> Vec<String> {
        if self.known.is_empty() || token.len() > MAX_TOKEN_BYTES {
            return Vec::new();
        }
        let known = self.known.get(&fold(token)).cloned();
        let words = known.or_else(|| self.guess(token, next));
        // A model's file may have been edited, and a word must fit in a cell.
        let is_word = |word: &String| word.split(' ').all(is_printable);
        let words = words.filter(|words| words.len() > 1 && words.iter().all(is_word));
        with_case_of(token, words.unwrap_or_default())
    }

    /// Returns a known token in place of one that differs from it only in its apostrophes.
    pub fn respelled<'a>(&'a self, token: &'a str) -> Cow<'a, str> {
        let is_apostrophe = |c| fold_apostrophe(c) == '\'';
        if !token.contains(is_apostrophe) || self.known.contains_key(&fold(token)) {
            return token.into();
        }
        let mut variants = ["'", "’", "ʼ", "ʻ", "‘"]
            .into_iter()
            .map(|mark| token.replace(is_apostrophe, mark));
        variants
            .find(|variant| self.known.contains_key(&fold(variant)))
            .map_or(token.into(), Cow::from)
    }

    fn guess(&self, token: &str, next: Option<&str>) -> Option<Vec<String>> {
        if self.weights.is_empty()
            || !token.contains(|c: char| is_caseless_letter(c) || c.is_alphabetic())
        {
            return None;
        }
        let guess = EditSearch::new(
            self.edits(),
            self.index.get_or_init(|| self.new_index()),
            token,
            next,
        );
        let back = guess.best(None)?;
        let front = guess.best(Some(back))?;
        let stem = front.apply(End::Front, &back.apply(End::Back, &guess.token)?)?;
        Some([&front.words[..], &[recompose(&stem)?], &back.words].concat())
    }
}

/// Returns the commonest edits, and the edit that changes nothing.
fn commonest<'a>(edits: impl Iterator<Item = &'a Edit>) -> Vec<Edit> {
    let mut counts = BTreeMap::from([(Edit::default(), usize::MAX / 2)]);
    edits.for_each(|edit| *counts.entry(edit.clone()).or_default() += 1);
    let mut counts = Vec::from_iter(counts);
    counts.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
    counts.truncate(MAX_EDITS);
    counts.into_iter().map(|(edit, _)| edit).collect()
}

fn is_printable(text: &str) -> bool {
    !text.is_empty() && !text.contains(|c: char| c.is_control() || c.is_whitespace())
}

/// Returns the words in the token's case. A word that the token spells out keeps its letters. Any
/// other follows the token's capitals.
fn with_case_of(token: &str, mut words: Vec<String>) -> Vec<String> {
    let nfc = ComposingNormalizerBorrowed::new_nfc();
    let needs_nothing =
        |text: &str| text.chars().all(is_caseless_letter) && nfc.is_normalized(text);
    if words.is_empty() || needs_nothing(token) && words.iter().all(|word| needs_nothing(word)) {
        return words;
    }
    let is_shouted = token.chars().nth(1).is_some() && !token.contains(char::is_lowercase);
    let mut rest = token;
    for (index, word) in words.iter_mut().enumerate() {
        let mut prefixes = (1..=word.len()).map(|n| first(rest, n));
        if let Some(same) = prefixes.find(|prefix| prefix.to_lowercase() == *word) {
            (*word, rest) = (same.to_owned(), &rest[same.len()..]);
        } else if is_shouted {
            *word = word.to_uppercase();
        } else if index == 0 && token.starts_with(char::is_uppercase) {
            let initial = first(word, 1);
            *word = initial.to_uppercase() + &word[initial.len()..];
        }
        *word = nfc.normalize(word).into_owned();
    }
    words
}
