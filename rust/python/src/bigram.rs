//! `treeling._core.bigram`. `progress` is called now and then with the sentences done.

use pyo3::prelude::*;

#[pymodule(submodule)]
pub mod bigram {
    use std::mem::take;
    use std::ops::Range;
    use std::sync::Arc;

    use numpy::prelude::*;
    use numpy::{PyArray1, PyReadonlyArray1, PyReadonlyArrayDyn};
    use pyo3::prelude::*;
    use pyo3::pybacked::PyBackedStr;
    use treeling_bigram::{self as core, Error, Heads, Side, Vocabulary};

    use crate::errors::input_error;
    use crate::trees::waiting::supervise;

    #[pymodule_export]
    const MAX_SMOOTHING: f64 = core::MAX_SMOOTHING;

    type Vector<'py, T> = Bound<'py, PyArray1<T>>;

    /// What messages call each sentence, end to end so that a million take little memory.
    #[derive(Default)]
    struct Names {
        text: String,
        spans: Vec<Range<usize>>,
    }

    impl Names {
        fn push(&mut self, name: &str) {
            let start = self.text.len();
            self.text.push_str(name);
            self.spans.push(start..self.text.len());
        }

        fn explain(&self, error: Error) -> PyErr {
            let Error::NoTree(sentence) = error else {
                return input_error(error);
            };
            let name = &self.text[self.spans[sentence].clone()];
            input_error(format!("{name}: {error}"))
        }
    }

    /// Sentences to learn from or, if a table is given, to parse with it.
    #[pyclass]
    struct Corpus {
        sentences: core::Corpus,
        names: Names,
        vocabulary: Vocabulary,
        table: Option<Arc<core::Table>>,
    }

    #[pymethods]
    impl Corpus {
        #[new]
        fn new(table: Option<&Table>) -> Self {
            Self {
                sentences: core::Corpus::default(),
                names: Names::default(),
                vocabulary: Vocabulary::default(),
                table: table.map(|table| Arc::clone(&table.0)),
            }
        }

        fn __len__(&self) -> usize {
            self.sentences.sentences()
        }

        fn add(
            &mut self,
            name: &str,
            forms: Vec<PyBackedStr>,
            heads: Option<Vec<Option<i64>>>,
            weights: Option<PyReadonlyArrayDyn<f32>>,
        ) -> PyResult<()> {
            let words = forms.iter().map(|form| match &self.table {
                Some(table) => table.vocabulary.get(form),
                None => self.vocabulary.insert(form),
            });
            let weights = weights.as_ref().map(|weights| weights.as_array());
            self.sentences
                .push(words, heads.as_deref(), weights)
                .map_err(input_error)?;
            self.names.push(name);
            Ok(())
        }
    }

    #[pyclass]
    struct Learner {
        learner: core::Learner,
        names: Names,
    }

    #[pymethods]
    impl Learner {
        /// Counts the given heads of `corpus`. Leaves `corpus` empty.
        #[new]
        fn new(
            py: Python,
            corpus: &mut Corpus,
            smoothing: f64,
            leave_one_out: bool,
            progress: Py<PyAny>,
        ) -> PyResult<Self> {
            let (words, sentences) = (take(&mut corpus.vocabulary), take(&mut corpus.sentences));
            let names = take(&mut corpus.names);
            let learner = supervise(py, Some(&progress), |watch| {
                core::Learner::new(words, sentences, smoothing, leave_one_out, watch)
            })?;
            let learner = learner.map_err(input_error)?;
            Ok(Self { learner, names })
        }

        fn step(&mut self, py: Python, progress: Py<PyAny>) -> PyResult<f64> {
            supervise(py, Some(&progress), |watch| self.learner.step(watch))?
                .map_err(|error| self.names.explain(error))
        }

        fn trees(&self, py: Python, progress: Py<PyAny>) -> PyResult<Vec<Heads>> {
            supervise(py, Some(&progress), |watch| self.learner.trees(watch))?
                .map_err(|error| self.names.explain(error))
        }

        fn table(&self) -> Table {
            Table(self.learner.table())
        }
    }

    #[pyclass(frozen)]
    struct Table(Arc<core::Table>);

    #[pymethods]
    impl Table {
        /// Returns the table whose `words`, `smoothing` and `arrays` these are.
        #[new]
        fn new(
            words: Vec<String>,
            smoothing: f64,
            tokens: PyReadonlyArray1<f64>,
            pairs: PyReadonlyArray1<u32>,
            counts: PyReadonlyArray1<f64>,
        ) -> PyResult<Self> {
            let (pairs, []) = pairs.as_slice()?.as_chunks() else {
                return Err(input_error(Error::Inconsistent));
            };
            let vocabulary = Vocabulary::from_words(words);
            let mut table =
                core::Table::new(vocabulary, tokens.to_vec()?, smoothing).map_err(input_error)?;
            table
                .restore(pairs, counts.to_vec()?)
                .map_err(input_error)?;
            Ok(Self(Arc::new(table)))
        }

        fn __len__(&self) -> usize {
            self.0.pairs.len()
        }

        #[getter]
        fn words(&self) -> Vec<&str> {
            self.0.vocabulary.words().collect()
        }

        #[getter]
        fn smoothing(&self) -> f64 {
            self.0.smoothing
        }

        fn arrays<'py>(
            &self,
            py: Python<'py>,
        ) -> (Vector<'py, f64>, Vector<'py, u32>, Vector<'py, f64>) {
            let core::Table {
                tokens,
                pairs,
                counts,
                ..
            } = &*self.0;
            (
                tokens.to_pyarray(py),
                pairs.as_flattened().to_pyarray(py),
                counts.to_pyarray(py),
            )
        }

        fn probability(&self, head: Option<&str>, to_left: bool, dependent: Option<&str>) -> f64 {
            let side = if to_left { Side::Left } else { Side::Right };
            self.0.probability(head.map(|head| (head, side)), dependent)
        }

        /// Returns the heads of each sentence's best tree. `corpus` must have been made with this
        /// table, and is left empty.
        fn parse(&self, py: Python, corpus: &mut Corpus) -> PyResult<Vec<Heads>> {
            if !corpus
                .table
                .as_ref()
                .is_some_and(|table| Arc::ptr_eq(table, &self.0))
            {
                return Err(input_error("the corpus was not made with this table."));
            }
            let (sentences, names) = (take(&mut corpus.sentences), take(&mut corpus.names));
            supervise(py, None, |watch| core::parse(&self.0, sentences, watch))?
                .map_err(|error| names.explain(error))
        }
    }
}
