//! Rust's errors as the package's own Python exception.

use pyo3::prelude::*;

pyo3::import_exception!(treeling.errors, InputError);

pub fn input_error(message: impl ToString) -> PyErr {
    InputError::new_err(message.to_string())
}
