//! The letters, words and abbreviations of a language, which the rules look up.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use crate::Token;
use crate::rules::is_closer;
use crate::text::{Case, case_of, fold_apostrophe, is_in_word, is_letter, key};

/// Words are spelled as by [`key`].
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Lexicon {
    /// The characters that the user named as letters.
    letters: BTreeSet<char>,
    /// The keyboard's marks, `'` and `"`, for which the treebank's words have a letter such as `ʼ`.
    apostrophes: BTreeSet<char>,
    /// The treebank's tokens, but for capitalised ones, which may be names.
    words: BTreeSet<String>,
    /// They lack their last dot.
    abbreviations: BTreeSet<String>,
    /// The marks that end a sentence of the treebank nearly wherever they stand.
    stops: BTreeSet<String>,
}

impl Lexicon {
    pub fn add_letters(&mut self, letters: &str) {
        self.letters
            .extend(letters.chars().filter(|c| !c.is_whitespace()));
    }

    pub fn add_abbreviations(&mut self, abbreviations: impl Iterator<Item = String>) {
        let words = &self.words;
        self.abbreviations
            .extend(abbreviations.filter(|each| !words.contains(each)));
    }

    /// Returns this lexicon with what the sentences show, which overrides what raw text suggested.
    pub fn with_treebank<'a>(&self, sentences: impl Iterator<Item = &'a Vec<Token>>) -> Self {
        let mut lexicon = self.clone();
        let (mut shortened, mut whole) = (BTreeSet::new(), BTreeSet::new());
        let sentences = Vec::from_iter(sentences);
        lexicon.stops = stops(&sentences);
        let forms = sentences.iter().copied().flatten().map(|token| &token.form);
        let known_short =
            BTreeSet::from_iter(forms.filter_map(|form| form.strip_suffix('.')).map(key));
        for sentence in sentences {
            for (index, token) in sentence.iter().enumerate() {
                let form = token.form.as_str();
                if !form.contains(is_letter) {
                    continue;
                }
                let rest = &sentence[index + 1..];
                let is_dotted =
                    !token.space_after && rest.first().is_some_and(|next| next.form == ".");
                let has_inner_dot =
                    is_dotted && rest.iter().any(|later| later.form.contains(is_in_word));
                match form.strip_suffix('.') {
                    Some(stem) => _ = shortened.insert(key(stem)),
                    None if is_dotted && known_short.contains(&key(form)) => {}
                    None if has_inner_dot => _ = shortened.insert(key(form)),
                    None if case_of(form) == Case::Upper => _ = whole.insert(key(form)),
                    None => _ = lexicon.words.insert(key(form)),
                }
                let variants = form
                    .chars()
                    .filter(|&c| is_letter(c) && fold_apostrophe(c) != c);
                lexicon.apostrophes.extend(variants.map(fold_apostrophe));
            }
        }
        lexicon
            .abbreviations
            .retain(|each| !whole.contains(each) && !lexicon.words.contains(each));
        lexicon.add_abbreviations(shortened.into_iter());
        lexicon
    }

    pub fn is_named_letter(&self, c: char) -> bool {
        self.letters.contains(&c)
    }

    /// Returns whether the treebank has a letter that is typed as this mark.
    pub fn has_letter_like(&self, mark: char) -> bool {
        self.apostrophes.contains(&fold_apostrophe(mark))
    }

    pub fn has_stop(&self, token: &str) -> bool {
        self.stops.contains(token)
    }

    pub fn has_word(&self, key: &str) -> bool {
        self.words.contains(key)
    }

    pub fn has_abbreviation(&self, key: &str) -> bool {
        self.abbreviations.contains(key)
    }
}

fn stops(sentences: &[&Vec<Token>]) -> BTreeSet<String> {
    let mut counts = BTreeMap::<&str, [u32; 2]>::new();
    for sentence in sentences {
        let forms = sentence.iter().map(|token| token.form.as_str());
        let from_end = forms.rev().filter(|form| !form.contains(is_closer));
        for (index, form) in from_end.enumerate() {
            if !form.contains(is_in_word) {
                counts.entry(form).or_default()[usize::from(index > 0)] += 1;
            }
        }
    }
    let stops = counts
        .into_iter()
        .filter(|&(_, [last, inner])| last > 1 + 9 * inner);
    stops.map(|(mark, _)| mark.to_owned()).collect()
}
