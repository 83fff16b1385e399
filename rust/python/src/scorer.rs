use pyo3::prelude::*;

#[pymodule(submodule)]
pub mod scorer {
    use std::collections::HashSet;

    use pyo3::prelude::*;
    use treeling_scorer::Scope;

    use crate::conllu::{Sentence, labels_named};
    use crate::errors::input_error;

    type Row = (&'static str, usize, usize, usize, Option<usize>);

    /// Returns each metric's name, and its correct, gold, system and aligned counts. With `forms`,
    /// only words with one of those forms count. The text of the gold sentences at the ascending
    /// indices `left_out` does not count.
    #[pyfunction]
    #[expect(
        clippy::too_many_arguments,
        reason = "they are the fields of the scope"
    )]
    fn count(
        py: Python,
        gold: Vec<Py<Sentence>>,
        system: Vec<Py<Sentence>>,
        names: [String; 2],
        partial: bool,
        forms: Option<HashSet<String>>,
        left_out: Vec<usize>,
        labels: &str,
    ) -> PyResult<Vec<Row>> {
        let (gold, system) = (borrowed(&gold), borrowed(&system));
        let scope = Scope {
            partial,
            forms: forms.as_ref(),
            left_out: &left_out,
            labels: labels_named(labels)?,
        };
        let score = || treeling_scorer::score(&gold, &system, scope);
        let counts = py.detach(|| treeling_threads::install(score));
        let counts = counts.map_err(|error| input_error(error.describe(&names)))?;
        let row = |(name, c): (_, treeling_scorer::Counts)| {
            (name, c.correct, c.gold, c.system, c.aligned)
        };
        Ok(counts.into_iter().map(row).collect())
    }

    /// Returns, for each scored gold word, the system word that stands for it, numbered through all
    /// sentences; and the scored system words that stand for none.
    #[pyfunction]
    fn alignment(
        py: Python,
        gold: Vec<Py<Sentence>>,
        system: Vec<Py<Sentence>>,
        names: [String; 2],
        left_out: Vec<usize>,
    ) -> PyResult<(Vec<Option<usize>>, Vec<usize>)> {
        let (gold, system) = (borrowed(&gold), borrowed(&system));
        let align = || treeling_scorer::alignment(&gold, &system, &left_out);
        let found = py.detach(|| treeling_threads::install(align));
        let found = found.map_err(|error| input_error(error.describe(&names)))?;
        Ok((found.partners, found.unpaired))
    }

    /// Returns, for each scored column, its name and the number of words that have no annotation in
    /// it.
    #[pyfunction]
    fn blank_cells(gold: Vec<Py<Sentence>>) -> Vec<(&'static str, usize)> {
        treeling_scorer::blank_cells(&borrowed(&gold)).into()
    }

    fn borrowed(sentences: &[Py<Sentence>]) -> Vec<&treeling_conllu::Sentence> {
        sentences.iter().map(|sentence| &sentence.get().0).collect()
    }
}
