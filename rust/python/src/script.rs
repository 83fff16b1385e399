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
    fn normalize(words: Vec<PyBackedStr>, reading: usize) -> PyResult<Vec<String>> {
        let reading = super::scheme::numbered_reading(reading)?;
        Ok(Vec::from_iter(
            words.iter().map(|word| reading.read(word).into_owned()),
        ))
    }
}
