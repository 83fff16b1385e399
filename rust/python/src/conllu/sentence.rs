use pyo3::exceptions::PyIndexError;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedStr;
use pyo3::types::PyType;
use treeling_conllu::{self as conllu, Annotation, Cause, Column, Format, Reader, Source};

use crate::errors::input_error;

/// One sentence of CoNLL-U. Its lists hold the syntactic words: no ranges and no empty nodes.
#[pyclass(frozen, module = "treeling.corpus")]
pub struct Sentence(pub conllu::Sentence);

type Labels = Option<Vec<PyBackedStr>>;

#[pymethods]
impl Sentence {
    #[new]
    fn new(text: String) -> PyResult<Self> {
        let reader = Reader::new(Source::from_text(text), Format::Conllu, false);
        let sentences = reader.and_then(Iterator::collect::<Result<Vec<_>, _>>);
        match <[_; 1]>::try_from(sentences.map_err(input_error)?) {
            Ok([sentence]) => Ok(Self(sentence)),
            Err(all) => Err(input_error(format!(
                "got {} sentences of CoNLL-U. Give exactly one.",
                all.len()
            ))),
        }
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> (Bound<'py, PyType>, (String,)) {
        let text = match self.0.declared_columns() {
            Some(_) => {
                let names = self.0.needed_columns();
                conllu::header_line(&names) + &self.0.in_columns(&names)
            }
            None => self.0.as_str().to_owned(),
        };
        (py.get_type::<Self>(), (text,))
    }

    /// The columns that its file declares, or `None` for plain CoNLL-U.
    #[getter]
    fn declared_columns(&self) -> Option<Vec<&str>> {
        self.0.declared_columns()
    }

    /// Returns `names`, and then the other columns that it takes to write all of this sentence.
    fn extend_columns(&self, names: Vec<PyBackedStr>) -> Vec<String> {
        let merged = conllu::merge_columns(borrowed(&names), self.0.needed_columns());
        merged.into_iter().map(str::to_owned).collect()
    }

    /// Returns its text in these columns, with no header.
    fn in_columns(&self, names: Vec<PyBackedStr>) -> String {
        self.0.in_columns(&borrowed(&names))
    }

    fn __len__(&self) -> usize {
        self.0.n_words()
    }

    fn __str__(&self) -> &str {
        self.0.as_str()
    }

    fn __repr__(&self) -> String {
        format!("<Sentence: {}>", self.forms().join(" "))
    }

    #[getter]
    fn line(&self) -> usize {
        self.0.line()
    }

    /// Returns the line of the word at `index` of the lists.
    fn word_line(&self, index: usize) -> PyResult<usize> {
        let line = self.0.words().nth(index).map(|word| word.line());
        line.ok_or_else(|| PyIndexError::new_err("word index out of range"))
    }

    #[getter]
    fn sent_id(&self) -> Option<&str> {
        self.0.sent_id()
    }

    #[getter]
    fn forms(&self) -> Vec<&str> {
        self.column(Column::Form)
    }

    #[getter]
    fn lemmas(&self) -> Vec<&str> {
        self.column(Column::Lemma)
    }

    #[getter]
    fn upos(&self) -> Vec<&str> {
        self.column(Column::Upos)
    }

    #[getter]
    fn xpos(&self) -> Vec<&str> {
        self.column(Column::Xpos)
    }

    #[getter]
    fn feats(&self) -> Vec<&str> {
        self.column(Column::Feats)
    }

    #[getter]
    fn deprels(&self) -> Vec<&str> {
        self.column(Column::Deprel)
    }

    #[getter]
    fn misc(&self) -> Vec<&str> {
        self.column(Column::Misc)
    }

    /// The comment lines, each with its line feed.
    #[getter]
    fn comments(&self) -> &str {
        self.0.comments()
    }

    /// Each multiword token, and each word outside them: its form, words and MISC.
    #[getter]
    fn tokens<'a>(&'a self) -> Vec<(&'a str, usize, &'a str)> {
        let describe =
            |row: conllu::Row<'a>| (row.get(Column::Form), row.n_words(), row.get(Column::Misc));
        self.0.tokens().map(describe).collect()
    }

    /// Each word's head, or `None` where HEAD is blank, or names neither a word nor ROOT.
    #[getter]
    fn heads(&self) -> Vec<Option<usize>> {
        self.0.heads().collect()
    }

    /// Returns a copy with these columns replaced. An enhanced graph then mirrors the new tree, or
    /// with `keep_graph` only in its blank cells.
    #[pyo3(signature = (*, lemmas=None, upos=None, xpos=None, feats=None, heads=None, deprels=None, misc=None, comments=None, keep_graph=false))]
    #[expect(clippy::too_many_arguments, reason = "keywords in Python")]
    fn annotated(
        &self,
        lemmas: Labels,
        upos: Labels,
        xpos: Labels,
        feats: Labels,
        heads: Option<Vec<Option<usize>>>,
        deprels: Labels,
        misc: Labels,
        comments: Option<&str>,
        keep_graph: bool,
    ) -> PyResult<Self> {
        let columns = [
            (Column::Lemma, &lemmas),
            (Column::Upos, &upos),
            (Column::Xpos, &xpos),
            (Column::Feats, &feats),
            (Column::Deprel, &deprels),
            (Column::Misc, &misc),
        ];
        let labels = columns
            .into_iter()
            .filter_map(|(column, values)| Some((column, borrowed(values.as_ref()?))))
            .collect();
        let annotated = self.0.annotated(&Annotation {
            labels,
            heads,
            comments,
            keeps_graph: keep_graph,
        });
        annotated.map(Self).map_err(|cause| self.error(cause))
    }

    /// Returns a copy in which each of `tokens` has the MISC at its position in `misc`.
    fn with_token_misc(&self, misc: Vec<PyBackedStr>) -> PyResult<Self> {
        let edited = self.0.with_token_misc(&borrowed(&misc));
        edited.map(Self).map_err(|cause| self.error(cause))
    }

    /// Returns a copy with no enhanced graph: DEPS is blank, and the empty nodes are gone.
    fn without_graph(&self) -> Self {
        Self(self.0.without_graph())
    }

    /// Returns a copy with no empty nodes, and with `_` for each space in FORM and LEMMA.
    fn as_version_1(&self) -> Self {
        Self(self.0.as_version_1())
    }

    /// Returns why it cannot be trained on: one message for each problem, starting with its line.
    fn training_problems(&self) -> Vec<String> {
        let problems = conllu::training_problems(&self.0, conllu::Labels::Ud);
        problems.iter().map(ToString::to_string).collect()
    }

    /// Returns the cells that cannot be trained on: each one's word index, column and problem.
    fn faulty_cells(&self, labels: &str) -> PyResult<Vec<(usize, &'static str, String)>> {
        let problems = conllu::training_problems(&self.0, super::labels_named(labels)?);
        let describe = |problem: &conllu::Problem| {
            let word = self
                .0
                .words()
                .position(|word| word.line() == problem.line)?;
            Some((
                word,
                conllu::faulty_column(&problem.cause)?,
                problem.cause.to_string(),
            ))
        };
        Ok(problems.iter().filter_map(describe).collect())
    }

    /// Returns why no tree has all its given heads and relations, with one message for each
    /// problem.
    fn arc_problems(&self) -> Vec<String> {
        let problems = conllu::arc_problems(&self.0);
        problems.iter().map(ToString::to_string).collect()
    }
}

impl Sentence {
    fn error(&self, cause: Cause) -> PyErr {
        input_error(cause.at(self.0.line(), self.0.sent_id()))
    }

    fn column(&self, column: Column) -> Vec<&str> {
        self.0.words().map(|word| word.get(column)).collect()
    }
}

#[pyfunction]
pub fn from_words(words: Vec<PyBackedStr>, sent_id: &str) -> PyResult<Sentence> {
    let sentence = conllu::from_words(&borrowed(&words), sent_id).map(Sentence);
    sentence.map_err(|cause| input_error(format!("sentence {sent_id}: {cause}")))
}

#[pyfunction]
pub fn header_line(names: Vec<PyBackedStr>) -> String {
    conllu::header_line(&borrowed(&names))
}

fn borrowed(texts: &[PyBackedStr]) -> Vec<&str> {
    texts.iter().map(|text| &**text).collect()
}
