//! Lossless, streaming CoNLL-U, and sentences from plain text.

mod annotate;
mod breaks;
mod check;
mod detect;
mod error;
mod parse;
mod reader;
mod repair;
mod respell;
mod sentence;
mod source;
mod text;
mod words;

pub use annotate::Annotation;
pub use check::{training_problems, tree_problems};
pub use error::{Cause, Error, Problem};
pub use reader::{Format, Reader};
pub use sentence::{Column, Kind, Row, Sentence};
pub use source::Source;
pub use words::from_words;

/// The most words in a sentence that is trained on or parsed: arc scores grow with its square.
pub const MAX_WORDS: usize = 2000;
