use std::collections::{BTreeSet, HashMap, HashSet};

use pyo3::prelude::*;
use pyo3::pybacked::PyBackedStr;
use rayon::prelude::*;
use treeling_conllu::Column;
use treeling_script::LetterCounts;

use super::scheme::Scheme;
use crate::conllu::Sentence;

/// The letters of some texts.
#[pyclass(frozen)]
pub struct Letters(LetterCounts);

#[pymethods]
impl Letters {
    #[new]
    fn new(py: Python, texts: Vec<PyBackedStr>) -> Self {
        let mut letters = LetterCounts::default();
        py.detach(|| texts.iter().for_each(|text| letters.add(text, 1)));
        Self(letters)
    }

    /// Returns each script's name and letters, commonest first.
    fn scripts(&self) -> Vec<(&str, usize)> {
        self.0.scripts()
    }

    /// Returns how many letters are in the scheme's table, in its scripts, in other non-Latin
    /// scripts, and in all.
    fn coverage(&self, scheme: &Scheme) -> (usize, usize, usize, usize) {
        let found = self.0.coverage(&scheme.rules);
        (found.in_table, found.in_script, found.foreign, found.total)
    }
}

/// How often each form occurs in the sentences added so far.
#[pyclass]
#[derive(Default)]
pub struct WordCounts(treeling_script::WordCounts);

#[pymethods]
impl WordCounts {
    #[new]
    fn new() -> Self {
        Self::default()
    }

    fn add(&mut self, py: Python, sentences: Vec<Py<Sentence>>) {
        let words = sentences
            .par_iter()
            .flat_map_iter(|sentence| sentence.get().0.words());
        let forms = words.map(|word| word.get(Column::Form));
        py.detach(|| treeling_threads::install(|| self.0.add(forms)));
    }

    fn forms(&self) -> &HashMap<String, usize> {
        &self.0.0
    }

    fn total(&self) -> usize {
        self.0.0.values().sum()
    }

    fn letters(&self, py: Python) -> Letters {
        Letters(py.detach(|| self.0.letters()))
    }

    fn collapse(&self, py: Python, scheme: &Scheme) -> Collapse {
        let found = py.detach(|| treeling_threads::install(|| self.0.collapse(&scheme.rules)));
        let listed = |(latin, sources): (_, BTreeSet<_>)| (latin, Vec::from_iter(sources));
        Collapse {
            letters: found.letters.into_iter().map(listed).collect(),
            collisions: found.collisions.into_iter().map(listed).collect(),
            touched_forms: found.touched_forms,
            touched: found.touched,
            colliding: found.colliding,
        }
    }
}

#[pyclass(frozen, get_all)]
pub struct Collapse {
    letters: Vec<(String, Vec<String>)>,
    collisions: Vec<(String, Vec<String>)>,
    touched_forms: HashSet<String>,
    touched: usize,
    colliding: usize,
}
