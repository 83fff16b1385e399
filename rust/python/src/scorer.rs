use pyo3::prelude::*;

#[pymodule(submodule)]
pub mod scorer {
    use std::collections::HashSet;

    use pyo3::prelude::*;
    use treeling_scorer::Scope;

    use crate::conllu::Sentence;
    use crate::errors::input_error;

    type Row = (&'static str, usize, usize, usize, Option<usize>);

    /// For each metric: its name, and the correct, gold, system and aligned counts. With `forms`,
    /// only words with one of those forms count.
    #[pyfunction]
    fn count(
        py: Python,
        gold: Vec<Py<Sentence>>,
        system: Vec<Py<Sentence>>,
        names: [String; 2],
        partial: bool,
        forms: Option<HashSet<String>>,
    ) -> PyResult<Vec<Row>> {
        let (gold, system) = (borrowed(&gold), borrowed(&system));
        let scope = Scope {
            partial,
            forms: forms.as_ref(),
        };
        let score = || treeling_scorer::score(&gold, &system, scope);
        let counts = py.detach(|| treeling_threads::install(score));
        let counts = counts.map_err(|error| input_error(error.describe(&names)))?;
        let row = |(name, c): (_, treeling_scorer::Counts)| {
            (name, c.correct, c.gold, c.system, c.aligned)
        };
        Ok(counts.into_iter().map(row).collect())
    }

    /// For each gold word, the system word that stands for it, numbered through all sentences.
    #[pyfunction]
    fn partners(
        py: Python,
        gold: Vec<Py<Sentence>>,
        system: Vec<Py<Sentence>>,
        names: [String; 2],
    ) -> PyResult<Vec<Option<usize>>> {
        let (gold, system) = (borrowed(&gold), borrowed(&system));
        let align = || treeling_scorer::partners(&gold, &system);
        let partners = py.detach(|| treeling_threads::install(align));
        partners.map_err(|error| input_error(error.describe(&names)))
    }

    fn borrowed(sentences: &[Py<Sentence>]) -> Vec<&treeling_conllu::Sentence> {
        sentences.iter().map(|sentence| &sentence.get().0).collect()
    }
}
