use std::sync::Arc;

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use super::Sentence;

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

    #[staticmethod]
    fn learn(py: Python, sentences: Vec<Py<Sentence>>) -> Self {
        let sentences = sentences.iter().map(|sentence| &sentence.get().0);
        Self(
            py.detach(|| treeling_conllu::learn_segmenter(sentences))
                .into(),
        )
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
