//! Python strings to characters and back. PyO3's own conversions go through UTF-8, which for
//! non-Latin text takes longer than romanising it.

use pyo3::ffi;
use pyo3::prelude::*;
use pyo3::types::{PyList, PyString};

use crate::conllu::LONE_SURROGATE;
use crate::errors::input_error;

/// Several texts end to end. It is reused, because fresh memory costs page faults.
#[derive(Default)]
pub struct Texts {
    characters: Vec<char>,
    ends: Vec<usize>,
}

impl Texts {
    pub fn n_characters(&self) -> usize {
        self.characters.len()
    }

    /// Replaces the texts by what `convert` appends for each of `originals`.
    pub fn convert(&mut self, originals: &Self, mut convert: impl FnMut(&[char], &mut Vec<char>)) {
        self.clear();
        for text in originals.iter() {
            convert(text, &mut self.characters);
            self.ends.push(self.characters.len());
        }
    }

    /// Replaces the items of `list` from `first` on.
    pub fn write_to(&self, list: &Bound<PyList>, first: usize) -> PyResult<()> {
        let mut bytes = Vec::new();
        for (index, text) in (first..).zip(self.iter()) {
            let string = if is_latin1(text) {
                bytes.clear();
                bytes.extend(text.iter().map(|&c| c as u8));
                from_latin1(list.py(), &bytes)?
            } else {
                to_python(list.py(), text)?
            };
            list.set_item(index, string)?;
        }
        Ok(())
    }

    pub fn clear(&mut self) {
        self.characters.clear();
        self.ends.clear();
    }

    fn iter(&self) -> impl Iterator<Item = &[char]> {
        let starts = std::iter::once(&0).chain(&self.ends);
        starts
            .zip(&self.ends)
            .map(|(&start, &end)| &self.characters[start..end])
    }

    pub fn push(&mut self, string: &Bound<PyString>) -> PyResult<()> {
        let length = string.code_point_len()?;
        self.characters.reserve(length);
        let spare = self
            .characters
            .spare_capacity_mut()
            .as_mut_ptr()
            .cast::<u32>();
        // SAFETY: `spare` has room for the string's `length` code points, and Python fills it or
        // returns null.
        let codes = unsafe {
            if ffi::PyUnicode_AsUCS4(string.as_ptr(), spare, length as isize, 0).is_null() {
                return Err(PyErr::fetch(string.py()));
            }
            std::slice::from_raw_parts(spare, length)
        };
        // No early exit, so that the check is vectorised.
        if !codes
            .iter()
            .fold(true, |valid, &code| valid & char::from_u32(code).is_some())
        {
            return Err(input_error(LONE_SURROGATE));
        }
        // SAFETY: the next `length` items are written, and are all valid characters.
        unsafe { self.characters.set_len(self.characters.len() + length) };
        self.ends.push(self.characters.len());
        Ok(())
    }
}

/// Its inner loop is vectorised, unlike Python's own search for the widest character.
fn is_latin1(text: &[char]) -> bool {
    let is_narrow = |part: &[char]| part.iter().fold(0, |bits, &c| bits | c as u32) <= 0xFF;
    let (parts, rest) = text.as_chunks::<16>();
    parts.iter().all(|part| is_narrow(part)) && is_narrow(rest)
}

fn from_latin1<'py>(py: Python<'py>, bytes: &[u8]) -> PyResult<Bound<'py, PyAny>> {
    let (start, length) = (bytes.as_ptr().cast(), bytes.len() as isize);
    // SAFETY: any bytes are valid Latin-1, and the call returns a new reference or null.
    unsafe {
        let string = ffi::PyUnicode_DecodeLatin1(start, length, std::ptr::null());
        Bound::from_owned_ptr_or_err(py, string)
    }
}

#[cfg(unix)]
fn to_python<'py>(py: Python<'py>, text: &[char]) -> PyResult<Bound<'py, PyAny>> {
    // SAFETY: `wchar_t` is a 32-bit code point here, and the call returns a new reference or null.
    unsafe {
        let string = ffi::PyUnicode_FromWideChar(text.as_ptr().cast(), text.len() as isize);
        Bound::from_owned_ptr_or_err(py, string)
    }
}

#[cfg(not(unix))]
fn to_python<'py>(py: Python<'py>, text: &[char]) -> PyResult<Bound<'py, PyAny>> {
    Ok(PyString::new(py, &String::from_iter(text)).into_any())
}
