use pyo3::prelude::*;

mod counts;
mod pipeline;
mod scheme;
mod texts;

#[pymodule(submodule)]
pub mod script {
    use pyo3::prelude::*;
    use pyo3::pybacked::PyBackedStr;

    #[pymodule_export]
    use super::counts::{Collapse, Letters, WordCounts};
    #[pymodule_export]
    use super::scheme::Scheme;

    #[pyfunction]
    fn normalize(words: Vec<PyBackedStr>) -> Vec<String> {
        words
            .iter()
            .map(|word| treeling_script::normalize(word).into_owned())
            .collect()
    }
}
