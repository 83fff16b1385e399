use pyo3::prelude::*;
use pyo3::types::PyString;

/// The problems of several files. Its `str` groups them, and its length counts them all.
#[pyclass]
#[derive(Default)]
pub struct Report(pub treeling_conllu::Report);

#[pymethods]
impl Report {
    #[new]
    fn new() -> Self {
        Self::default()
    }

    fn add_file_problem(&mut self, message: &Bound<PyString>) {
        self.0
            .add_file_problem(message.to_string_lossy().into_owned());
    }

    fn __len__(&self) -> usize {
        self.0.count()
    }

    fn __str__(&self) -> String {
        self.0.to_string()
    }
}
