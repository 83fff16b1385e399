//! Text cut as a treebank would cut it: Unicode's rules, and learned corrections to them.

mod edits;
mod multiword;
mod perceptron;
pub mod rules;
mod sentences;
mod tokens;

use std::ops::Range;

use serde::{Deserialize, Serialize};

use multiword::MultiwordExpander;
use sentences::SentenceSplitter;
use tokens::Tokenizer;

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
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Segmenter {
    tokens: Tokenizer,
    sentences: SentenceSplitter,
    multiwords: MultiwordExpander,
}

impl Segmenter {
    /// Returns a segmenter that is trained on these sentences.
    pub fn learn(sentences: &[Vec<Token>]) -> Self {
        let stride = 1 + sentences.iter().map(Vec::len).sum::<usize>() / MAX_TOKENS;
        let sample: Vec<_> = sentences.iter().step_by(stride).collect();
        let (mut text, mut spans, mut ends) = (String::new(), Vec::new(), Vec::new());
        // Some tools end every sentence with SpaceAfter=No, though the text had spaces there.
        let tokens = || sample.iter().copied().flatten();
        let uses_spaces = 3 * tokens().filter(|token| token.space_after).count() > tokens().count();
        for sentence in &sample {
            for token in *sentence {
                spans.push(text.len()..text.len() + token.form.len());
                text.extend([
                    token.form.as_str(),
                    if token.space_after { " " } else { "" },
                ]);
            }
            if uses_spaces && !text.ends_with(' ') {
                text.push(' ');
            }
            ends.push(spans.len());
        }
        Self {
            tokens: Tokenizer::learn(&text, &spans),
            sentences: SentenceSplitter::learn(&text, &spans, &ends),
            multiwords: MultiwordExpander::learn(&sample),
        }
    }

    /// Returns the span of each token of the text.
    pub fn tokens(&self, text: &str) -> Vec<Span> {
        self.tokens.split(text)
    }

    /// Returns how many of the tokens lie before the end of each sentence.
    pub fn sentence_ends(&self, text: &str, tokens: &[Span]) -> Vec<usize> {
        self.sentences.ends(text, tokens)
    }

    /// Returns the words of a multiword token, or none. `next` is the token after it in its
    /// sentence.
    pub fn words(&self, token: &str, next: Option<&str>) -> Vec<String> {
        self.multiwords.split(token, next)
    }
}
