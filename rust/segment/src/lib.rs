//! Text cut as a treebank would cut it: rules for every script, and learned corrections to them.

mod edit_search;
mod edits;
mod habits;
mod joins;
mod lexicon;
mod model;
mod multiword;
mod perceptron;
mod rules;
mod sentences;
mod svm;
mod text;
mod tokens;
mod v1;
mod weights;

use std::ops::Range;

use serde::{Deserialize, Serialize};

pub use habits::Habits;

/// A token's bytes in its text.
pub type Span = Range<usize>;

/// The most tokens that are learned from. Learning stops gaining long before this, and its memory
/// grows with it.
const MAX_TOKENS: usize = 100_000;

/// A token of a treebank.
#[derive(Clone, Debug)]
pub struct Token {
    pub form: String,
    pub space_after: bool,
    /// Empty unless it is a multiword token.
    pub words: Vec<String>,
}

/// A tokenizer, sentence splitter and expander of multiword tokens. The default has learned
/// nothing, and follows the rules. All text given to it has single U+0020 for white space.
#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(transparent)]
pub struct Segmenter(Versioned);

#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(untagged, expecting = "the segmenter has no known layout")]
enum Versioned {
    V2(Box<model::Model>),
    V1(Box<v1::Model>),
}

use Versioned::{V1, V2};

impl Default for Segmenter {
    fn default() -> Self {
        Self(V2(Box::default()))
    }
}

impl Segmenter {
    /// Returns the untrained rules of Treeling 0.1.
    pub fn v1() -> Self {
        Self(V1(Box::default()))
    }

    /// Returns the version of the rules that it corrects.
    pub fn version(&self) -> u8 {
        match self.0 {
            V1(_) => 1,
            V2(_) => 2,
        }
    }

    /// Returns a segmenter that is trained on these sentences. It has this one's version, word
    /// letters and abbreviations.
    pub fn learn(&self, sentences: &[Vec<Token>]) -> Self {
        let stride = 1 + sentences.iter().map(Vec::len).sum::<usize>() / MAX_TOKENS;
        let sample: Vec<_> = sentences.iter().step_by(stride).collect();
        Self(match &self.0 {
            V2(model) => V2(model.learn(&sample).into()),
            V1(_) => V1(v1::Model::learn(&sample).into()),
        })
    }

    /// Returns a segmenter that also takes these characters for letters. Version 1 cannot.
    pub fn with_word_letters(&self, letters: &str) -> Option<Self> {
        let V2(mut model) = self.0.clone() else {
            return None;
        };
        model.lexicon.add_letters(letters);
        Some(Self(V2(model)))
    }

    /// Returns a segmenter that also knows the abbreviations of this raw text, which may have line
    /// breaks. Version 1 has no list of them, and stays as it is.
    pub fn with_abbreviations_of(&self, raw: &str) -> Self {
        let mut extended = self.clone();
        if let V2(model) = &mut extended.0 {
            let habits = Habits::of(raw, &model.lexicon);
            model
                .lexicon
                .add_abbreviations(habits.recurring_abbreviations());
        }
        extended
    }

    /// Returns what the beginning of a text, which may have line breaks, shows of its writing.
    pub fn habits(&self, beginning: &str) -> Habits {
        match &self.0 {
            V2(model) => Habits::of(beginning, &model.lexicon),
            V1(_) => Habits::default(),
        }
    }

    /// Returns the span of each token of the text.
    pub fn tokens(&self, text: &str, habits: &Habits) -> Vec<Span> {
        match &self.0 {
            V2(model) => model.tokens.split(text, model.context(habits)),
            V1(model) => model.tokens.split(text),
        }
    }

    /// Returns how many of the tokens lie before the end of each sentence.
    pub fn sentence_ends(&self, text: &str, tokens: &[Span], habits: &Habits) -> Vec<usize> {
        match &self.0 {
            V2(model) => model.sentences.ends(text, tokens, model.context(habits)),
            V1(model) => model.sentences.ends(text, tokens),
        }
    }

    /// Returns whether a line ends in a full stop or the like. If so, the sentence ends there even
    /// when the next line starts in lower case.
    pub fn ends_sentence(&self, line: &str, habits: &Habits) -> bool {
        match &self.0 {
            V2(model) => rules::ends_in_stop(line, model.context(habits)),
            V1(_) => v1::rules::ends_sentence(line),
        }
    }

    /// Returns whether a sentence ends in the middle of a line, by the rules alone.
    pub fn has_inner_end(&self, line: &str, habits: &Habits) -> bool {
        if let V1(_) = self.0 {
            return v1::rules::sentence_ends(line).len() > 1;
        }
        let rules = Self::default();
        rules
            .sentence_ends(line, &rules.tokens(line, habits), habits)
            .len()
            > 1
    }

    /// Returns whether each line is an utterance, since neither the treebank nor the text has stops.
    pub fn reads_utterances(&self, habits: &Habits) -> bool {
        matches!(&self.0, V2(model) if model.sentences.reads_utterances(habits))
    }

    /// Returns the words of a multiword token, or none. `next` is the token after it in its
    /// sentence.
    pub fn words(&self, token: &str, next: Option<&str>) -> Vec<String> {
        match &self.0 {
            V2(model) => model
                .multiwords
                .split(&model.multiwords.respelled(token), next),
            V1(model) => model.multiwords.split(token, next),
        }
    }
}

/// Sentences as one running text.
struct Treebank {
    text: String,
    tokens: Vec<Span>,
    /// How many tokens lie before the end of each sentence.
    ends: Vec<usize>,
}

impl Treebank {
    fn new(sentences: &[&Vec<Token>]) -> Self {
        let (mut text, mut tokens, mut ends) = (String::new(), Vec::new(), Vec::new());
        // Some tools end every sentence with SpaceAfter=No, though the text had spaces there.
        let all = || sentences.iter().copied().flatten();
        let uses_spaces = 3 * all().filter(|token| token.space_after).count() > all().count();
        for sentence in sentences {
            for token in *sentence {
                tokens.push(text.len()..text.len() + token.form.len());
                text.extend([
                    token.form.as_str(),
                    if token.space_after { " " } else { "" },
                ]);
            }
            if uses_spaces && !text.ends_with(' ') {
                text.push(' ');
            }
            ends.push(tokens.len());
        }
        Self { text, tokens, ends }
    }
}
