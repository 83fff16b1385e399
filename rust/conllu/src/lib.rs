//! Lossless, streaming CoNLL-U, and sentences from plain text.

mod annotate;
mod check;
mod detect;
mod error;
mod layout;
mod list;
mod markup;
mod parse;
mod plus;
mod reader;
mod repair;
mod report;
mod respell;
mod sentence;
mod source;
mod text;
mod tokenised;
mod treebank;
mod unsupported;
mod words;

pub use annotate::Annotation;
pub use check::{
    Labels, RELATIONS, UPOS, arc_problems, faulty_column, training_problems, tree_problems,
};
pub use error::{Cause, Error, Problem};
pub use markup::json_text;
pub use plus::{header_line, merge_columns};
pub use reader::{Format, Reader};
pub use report::Report;
pub use sentence::{Column, Row, RowKind, Sentence};
pub use source::Source;
pub use words::{from_words, learn_segmenter};

/// The most words in a sentence that is trained on or parsed: arc scores grow with its square.
pub const MAX_WORDS: usize = 2000;
