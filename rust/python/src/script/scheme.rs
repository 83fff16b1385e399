use pyo3::prelude::*;
use pyo3::types::{PyList, PyString, PyType};
use treeling_script::Reading;

use super::pipeline::romanize_all;
use crate::conllu::Sentence;
use crate::errors::input_error;

pub fn numbered_reading(number: usize) -> PyResult<Reading> {
    Reading::from_number(number).ok_or_else(|| {
        let latest = Reading::LATEST.number();
        input_error(format!(
            "there is no reading {number}. Give one from 1 to {latest}."
        ))
    })
}

/// A romanisation scheme, made from the text of its table.
#[pyclass(frozen, module = "treeling.translit")]
pub struct Scheme {
    pub rules: treeling_script::Scheme,
    #[pyo3(get)]
    table: String,
    #[pyo3(get)]
    name: String,
}

#[pymethods]
impl Scheme {
    /// Reads a scheme from its table. `origin` names the table in errors, and the scheme if the
    /// table gives no name.
    #[new]
    #[pyo3(signature = (table, origin = None, reading = Reading::LATEST.number()))]
    fn new(table: String, origin: Option<&Bound<PyString>>, reading: usize) -> PyResult<Self> {
        // A file name need not be UTF-8.
        let origin = origin.map_or("the scheme".into(), |name| name.to_string_lossy());
        let rules = treeling_script::Scheme::parse(&table, numbered_reading(reading)?);
        let rules = rules.map_err(|error| input_error(format!("{origin}, {error}")))?;
        let name = rules.name().unwrap_or(&origin).to_owned();
        Ok(Self { rules, table, name })
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> (Bound<'py, PyType>, (&str, &str, usize)) {
        (
            py.get_type::<Self>(),
            (&self.table, &self.name, self.rules.reading().number()),
        )
    }

    #[getter]
    fn version(&self) -> Option<&str> {
        self.rules.version()
    }

    /// The scripts that the table has rules for.
    #[getter]
    fn scripts(&self) -> Vec<&str> {
        Vec::from_iter(self.rules.scripts())
    }

    /// How many characters start a rule.
    #[getter]
    fn n_letters(&self) -> usize {
        self.rules.letters().count()
    }

    fn romanize(&self, texts: Bound<PyList>) -> PyResult<Py<PyList>> {
        romanize_all(texts, &self.rules)
    }

    fn romanize_sentence(&self, sentence: &Sentence, misc: bool) -> Sentence {
        let spell = |text: &str| self.rules.romanize(text);
        Sentence(if misc {
            sentence.0.with_translit(spell)
        } else {
            sentence.0.respelled(spell)
        })
    }
}
