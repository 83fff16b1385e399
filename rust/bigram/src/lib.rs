//! A dependency bigram model, learned from sentences by Inside-Outside.
//!
//! ROOT draws one word. Each word then draws dependents on its left until it draws a stop, and
//! likewise on its right. A draw depends only on the head word and the side.

mod arcs;
mod corpus;
mod learner;
mod parse;
mod table;
mod vocabulary;

pub use corpus::Corpus;
pub use learner::Learner;
pub use parse::{Heads, parse};
pub use table::{MAX_SMOOTHING, Pair, Side, Table};
use treeling_trees::SentenceError;
pub use vocabulary::Vocabulary;

/// Why a corpus or a table cannot be used.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{heads} heads were given for {words} words. Give one for each word.")]
    HeadCount { heads: usize, words: usize },
    #[error("word {word} cannot have the head {head}. Give another word's number, or 0 for ROOT.")]
    Head { word: usize, head: i64 },
    #[error("arc weights must have the shape [{size}, {size}], ROOT included, not {shape:?}.")]
    WeightShape { size: usize, shape: Vec<usize> },
    #[error(
        "an arc weight of word {0} is negative or not finite. Give probabilities, not their logs."
    )]
    Weight(usize),
    #[error("{0}.")]
    Unusable(#[from] SentenceError),
    /// In the sentence of this number, which the caller must name.
    #[error("every projective tree has probability 0. Use a smoothing above 0.")]
    NoTree(usize),
    #[error("there are no words to learn from. Give at least one sentence.")]
    Empty,
    #[error("there are over 2³² different word pairs. Start from trees, or use fewer sentences.")]
    TooManyPairs,
    #[error("the table's words, pairs, counts and smoothing do not agree.")]
    Inconsistent,
}

/// Returns the error for the first of a block's jobs that failed.
fn first_fault<O>(jobs: &[treeling_trees::Job<f64, O>]) -> Result<(), Error> {
    match treeling_trees::first_fault(jobs) {
        Some((sentence, SentenceError::NoTree)) => Err(Error::NoTree(sentence)),
        Some((_, fault)) => Err(Error::Unusable(fault)),
        None => Ok(()),
    }
}
