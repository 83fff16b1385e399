//! `treeling._core.rules`. A list of rules' names always says which are off.

use pyo3::prelude::*;

#[pymodule(submodule)]
pub mod rules {
    use numpy::ndarray::{Array2, s};
    use numpy::{IntoPyArray, PyArray2, PyReadonlyArray2, PyReadonlyArray3};
    use pyo3::prelude::*;
    use pyo3::pybacked::PyBackedStr;
    use treeling_rules::{self as core, Analysis, Choice, Deprel, Features, RULES, RuleSet, Tag};

    use crate::conllu::Sentence;

    /// Returns each rule's name, column and message.
    #[pyfunction]
    fn describe() -> Vec<(&'static str, &'static str, &'static str)> {
        let describe = |rule: &core::Rule| (rule.name, rule.column.name(), rule.message);
        RULES.iter().map(describe).collect()
    }

    #[pyfunction]
    fn is_tag(label: &str) -> bool {
        Tag::parse(label).is_known()
    }

    #[pyfunction]
    fn is_relation(label: &str) -> bool {
        Deprel::parse(label).is_known()
    }

    /// Returns each violation's rule, word and other word. Words count from 0.
    #[pyfunction]
    fn violations(sentence: &Sentence, off: Vec<String>) -> Vec<(usize, usize, Option<usize>)> {
        let found = RuleSet::without(&off).violations(&Analysis::of(&sentence.0));
        let row = |it: core::Violation| (it.rule, it.word - 1, it.other.map(|other| other - 1));
        found.into_iter().map(row).collect()
    }

    /// Returns, for each rule, how many words of the sentence put it to the test.
    #[pyfunction]
    fn occasions(sentence: &Sentence) -> Vec<usize> {
        RuleSet::occasions(&Analysis::of(&sentence.0)).collect()
    }

    /// A sentence, the start and the end of the words to analyse, and whether filled cells stay.
    type Part = (Py<Sentence>, usize, usize, bool);

    #[pyclass(frozen)]
    struct Search(core::Labels);

    #[pymethods]
    impl Search {
        #[new]
        fn new(off: Vec<String>, tags: Vec<String>, relations: Vec<String>) -> Self {
            Self(core::Labels::new(RuleSet::without(&off), &tags, &relations))
        }

        /// Returns `[words, 3]`: each word's head, relation and tag.
        /// `first` has the same, for the analysis that the search begins with.
        #[expect(clippy::too_many_arguments)]
        fn run<'py>(
            &self,
            py: Python<'py>,
            parts: Vec<Part>,
            feats: Vec<PyBackedStr>,
            are_feats_given: Vec<bool>,
            first: PyReadonlyArray2<i64>,
            arcs: Option<PyReadonlyArray3<f32>>,
            scored_heads: PyReadonlyArray2<i64>,
            relations: PyReadonlyArray3<f32>,
            tags: PyReadonlyArray2<f32>,
        ) -> Bound<'py, PyArray2<i64>> {
            let features = feats.iter().map(|cell| Features::parse(cell));
            let features: Vec<_> = features.zip(are_feats_given).collect();
            let (first, arcs) = (first.as_array(), arcs.as_ref().map(|arcs| arcs.as_array()));
            let (heads, relations) = (scored_heads.as_array(), relations.as_array());
            let tags = tags.as_array();
            let choices = first.rows().into_iter().map(|row| Choice {
                head: row[0] as usize,
                relation: row[1] as usize,
                tag: row[2] as usize,
                keeps_features: true,
            });
            let mut choices: Vec<_> = choices.collect();
            py.detach(|| {
                let mut words = 0..0;
                for (number, &(ref sentence, start, end, keep)) in parts.iter().enumerate() {
                    let length = end - start;
                    words = words.end..words.end + length;
                    let given = core::Given {
                        sentence: &sentence.get().0,
                        part: start..end,
                        keep,
                        features: &features[words.clone()],
                    };
                    let scores = core::Scores {
                        arcs: arcs.map(|arcs| arcs.slice_move(s![number, ..=length, ..=length])),
                        scored_heads: heads.slice(s![words.clone(), ..]),
                        relations: relations.slice(s![words.clone(), .., ..]),
                        tags: tags.slice(s![words.clone(), ..]),
                    };
                    core::search(&self.0, &given, &scores, &mut choices[words.clone()]);
                }
            });
            let cells = |it: &Choice| [it.head, it.relation, it.tag];
            let rows: Vec<_> = choices
                .iter()
                .map(|it| cells(it).map(|n| n as i64))
                .collect();
            Array2::from(rows).into_pyarray(py)
        }
    }
}
