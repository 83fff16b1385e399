use std::sync::Arc;

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use super::Sentence;
use crate::errors::input_error;

/// How a treebank cuts text into sentences, tokens and words.
#[pyclass(frozen, module = "treeling.corpus")]
pub struct Segmenter(pub Arc<treeling_segment::Segmenter>);

#[pymethods]
impl Segmenter {
    /// Returns the segmenter that `to_json` wrote.
    #[new]
    fn new(json: &str) -> PyResult<Self> {
        let read = serde_json::from_str(json).map_err(value_error)?;
        Ok(Self(Arc::new(read)))
    }

    /// Returns the rules alone: today's, or those of Treeling 0.1.
    #[staticmethod]
    #[pyo3(signature = (*, v1 = false))]
    fn untrained(v1: bool) -> Self {
        Self(Arc::new(if v1 {
            treeling_segment::Segmenter::v1()
        } else {
            Default::default()
        }))
    }

    /// Returns a segmenter that has learned where these sentences depart from `rules`.
    #[staticmethod]
    #[pyo3(signature = (sentences, rules = None))]
    fn learn(py: Python, sentences: Vec<Py<Sentence>>, rules: Option<&Self>) -> Self {
        let sentences = sentences.iter().map(|sentence| &sentence.get().0);
        let rules = rules.map_or_else(Arc::default, |rules| rules.0.clone());
        Self(
            py.detach(|| treeling_conllu::learn_segmenter(sentences, &rules))
                .into(),
        )
    }

    /// The version of the rules that it corrects. That of Treeling 0.1 is 1.
    #[getter]
    fn version(&self) -> u8 {
        self.0.version()
    }

    /// Returns a segmenter that also takes these characters for letters.
    fn with_word_letters(&self, letters: &str) -> PyResult<Self> {
        let extended = self.0.with_word_letters(letters).ok_or_else(|| {
            input_error(
                "a model of Treeling 0.1 cannot take word letters. Train it again with them.",
            )
        })?;
        Ok(Self(extended.into()))
    }

    /// Returns a segmenter that also knows the abbreviations of this raw text.
    fn with_abbreviations_of(&self, py: Python, raw: &str) -> Self {
        Self(py.detach(|| self.0.with_abbreviations_of(raw)).into())
    }

    /// Returns the words of each of a sentence's tokens.
    fn words(&self, tokens: Vec<String>) -> Vec<Vec<String>> {
        let split = |(index, token): (usize, &String)| {
            let words = self
                .0
                .words(token, tokens.get(index + 1).map(String::as_str));
            if words.is_empty() {
                vec![token.clone()]
            } else {
                words
            }
        };
        tokens.iter().enumerate().map(split).collect()
    }

    fn to_json(&self) -> PyResult<String> {
        serde_json::to_string(&*self.0).map_err(value_error)
    }
}

fn value_error(error: serde_json::Error) -> PyErr {
    PyValueError::new_err(error.to_string())
}
