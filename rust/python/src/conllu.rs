use pyo3::prelude::*;

mod reader;
mod report;
mod segmenter;
mod sentence;

pub use sentence::Sentence;

pub const LONE_SURROGATE: &str = "the text has a lone surrogate, which is no character. Decode \
    its bytes with their real encoding.";

#[pymodule(submodule)]
pub mod conllu {
    #[pymodule_export]
    use super::reader::{Reader, check_json_line};
    #[pymodule_export]
    use super::report::Report;
    #[pymodule_export]
    use super::segmenter::Segmenter;
    #[pymodule_export]
    use super::sentence::{Sentence, from_words, header_line};

    #[pymodule_export]
    const MAX_WORDS: usize = treeling_conllu::MAX_WORDS;
}

/// Returns the kind of labels that Python calls by this name.
pub fn labels_named(name: &str) -> PyResult<treeling_conllu::Labels> {
    match name {
        "ud" => Ok(treeling_conllu::Labels::Ud),
        "own" => Ok(treeling_conllu::Labels::Own),
        _ => Err(crate::errors::input_error(format!(
            "there are no labels '{name}'. Choose ud or own."
        ))),
    }
}
