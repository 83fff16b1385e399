use std::io::{self, Read};

use pyo3::prelude::*;
use pyo3::types::PyString;
use treeling_conllu::{self as conllu, Error, Format, Source};

use super::report::Report;
use super::segmenter::Segmenter;
use super::{LONE_SURROGATE, Sentence, labels_named};
use crate::errors::input_error;

/// Sentences from a string or a binary file. It can go on after a malformed one.
#[pyclass]
pub struct Reader {
    sentences: conllu::Reader,
    name: String,
    /// Whether the input only looks like CoNLL-U: no sentence has borne that out yet.
    is_guess: bool,
    /// Takes the file's one warning.
    warn: Option<Py<PyAny>>,
}

#[pymethods]
impl Reader {
    #[new]
    fn new(
        input: Bound<PyAny>,
        name: &Bound<PyString>,
        format: &str,
        lenient: bool,
        bulk: bool,
        warn: Option<Py<PyAny>>,
        segmenter: Option<&Segmenter>,
    ) -> PyResult<Self> {
        let name = name.to_string_lossy().into_owned(); // a file name need not be UTF-8
        let format = match format {
            "auto" if bulk => Format::Bulk,
            "auto" => Format::Auto,
            "conllu" => Format::Conllu,
            "text" => Format::Text,
            "lines" => Format::Lines,
            "words" => Format::Words,
            "vertical" => Format::Vertical,
            _ => {
                let choices = "Choose auto, conllu, text, lines, words or vertical";
                return Err(input_error(format!(
                    "there is no format '{format}'. {choices}."
                )));
            }
        };
        let source = match input.cast::<PyString>() {
            Ok(text) => {
                let text = text.to_str().map_err(|_| input_error(LONE_SURROGATE))?;
                Source::from_text(text.to_owned())
            }
            Err(_) => Source::from_bytes(File(input.unbind())).lossy(bulk),
        };
        let sentences = conllu::Reader::new(source, format, lenient);
        let mut sentences = sentences.map_err(|error| raised(&name, error))?;
        if let Some(segmenter) = segmenter {
            sentences.segment_with(segmenter.0.clone());
        }
        Ok(Self {
            is_guess: format == Format::Auto && sentences.is_conllu(),
            sentences,
            name,
            warn,
        })
    }

    #[getter]
    fn is_conllu(&self) -> bool {
        self.sentences.is_conllu()
    }

    #[getter]
    fn is_json_lines(&self) -> bool {
        self.sentences.is_json_lines()
    }

    fn is_tag(&self, line: &str) -> bool {
        self.sentences.is_tag(line)
    }

    /// Returns all the remaining sentences. What makes any unfit for training goes into `report`.
    fn read_checked(
        &mut self,
        py: Python,
        report: &mut Report,
        labels: &str,
    ) -> PyResult<Vec<Sentence>> {
        let labels = labels_named(labels)?;
        let mut sentences = Vec::new();
        while let Some(item) = self.sentences.next() {
            match item {
                Ok(sentence) => {
                    for problem in conllu::training_problems(&sentence, labels) {
                        report.0.add(&self.name, &problem);
                    }
                    self.warn_of(py, &sentence)?;
                    sentences.push(Sentence(sentence));
                }
                Err(Error::Input(problem)) => report.0.add(&self.name, &problem),
                Err(Error::Io(error)) => return Err(error.into()),
            }
        }
        Ok(sentences)
    }

    /// Returns the next lines of the text itself, or an empty string at the end.
    fn read_text(&mut self) -> PyResult<String> {
        self.sentences
            .read_text()
            .map_err(|error| raised(&self.name, error))
    }

    fn __iter__(this: PyRef<Self>) -> PyRef<Self> {
        this
    }

    fn __next__(&mut self, py: Python) -> PyResult<Option<Sentence>> {
        let next = self.sentences.next().transpose();
        let sentence = next.map_err(|error| match error {
            Error::Input(problem) if self.is_guess => input_error(format!(
                "{}, {problem} If this is plain text that only looks like CoNLL-U, add \
                 --format text.",
                self.name
            )),
            error => raised(&self.name, error),
        })?;
        self.is_guess = false;
        if let Some(sentence) = &sentence {
            self.warn_of(py, sentence)?;
        }
        Ok(sentence.map(Sentence))
    }
}

impl Reader {
    fn warn_of(&mut self, py: Python, sentence: &conllu::Sentence) -> PyResult<()> {
        if let Some(warn) = &self.warn
            && let Some(warning) = self.sentences.warning(sentence)
        {
            warn.call1(py, (format!("{}, {warning}", self.name),))?;
            self.warn = None;
        }
        Ok(())
    }
}

/// Refuses a line of JSON Lines as the reader does.
#[pyfunction]
pub fn check_json_line(line: &str) -> PyResult<()> {
    conllu::json_text(line).map(drop).map_err(input_error)
}

fn raised(name: &str, error: Error) -> PyErr {
    match error {
        Error::Io(error) => error.into(),
        Error::Input(problem) => input_error(format!("{name}, {problem}")),
    }
}

struct File(Py<PyAny>);

impl Read for File {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        Python::attach(|py| {
            py.check_signals()?;
            let chunk = self.0.bind(py).call_method1("read", (buffer.len(),))?;
            chunk.extract::<&[u8]>().map_err(PyErr::from)?.read(buffer)
        })
    }
}
