//! Lossless, streaming CoNLL-U, and sentences from plain text.

mod annotate;
mod check;
mod detect;
mod error;
mod layout;
mod parse;
mod reader;
mod repair;
mod respell;
mod sentence;
mod source;
mod text;
mod tokenised;
mod words;

pub use annotate::Annotation;
pub use check::{arc_problems, training_problems, tree_problems};
pub use error::{Cause, Error, Problem};
pub use reader::{Format, Reader};
pub use sentence::{Column, Kind, Row, Sentence};
pub use source::Source;
pub use words::{from_words, learn_segmenter};

/// The most words in a sentence that is trained on or parsed: arc scores grow with its square.
pub const MAX_WORDS: usize = 2000;
