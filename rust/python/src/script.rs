use pyo3::prelude::*;

#[pymodule(submodule)]
pub mod script {
    use pyo3::prelude::*;
    use pyo3::pybacked::PyBackedStr;

    #[pyfunction]
    fn normalize(words: Vec<PyBackedStr>) -> Vec<String> {
        words
            .iter()
            .map(|word| treeling_script::normalize(word).into_owned())
            .collect()
    }

    #[pyfunction]
    fn romanize(texts: Vec<PyBackedStr>) -> Vec<String> {
        texts
            .iter()
            .map(|text| treeling_script::romanize(text))
            .collect()
    }
}
