//! `treeling._core.trees`. A function gives `None` for arguments that Python must first convert,
//! so that the usual call pays for no checks but these.

mod arrays;
pub mod waiting;

use pyo3::prelude::*;

#[pymodule(submodule)]
pub mod trees {
    use std::num::NonZeroUsize;

    use pyo3::prelude::*;
    use treeling_trees::{Family, Roots};

    use super::arrays::{self, Scores};

    #[pymodule_export]
    const MAX_THREADS: usize = treeling_threads::MAX_THREADS;
    #[pymodule_export]
    const MAX_WORDS_QUADRATIC: usize = treeling_trees::MAX_WORDS_QUADRATIC;
    #[pymodule_export]
    const MAX_WORDS_CUBIC: usize = treeling_trees::MAX_WORDS_CUBIC;

    #[pyfunction]
    fn thread_count() -> usize {
        treeling_threads::count()
    }

    #[pyfunction]
    fn set_thread_count(count: Option<NonZeroUsize>) {
        treeling_threads::set_count(count);
    }

    #[pyfunction]
    #[pyo3(signature = (scores, lengths, projective, single_root, /))]
    fn best_trees<'py>(
        scores: &Bound<'py, PyAny>,
        lengths: Option<&Bound<'py, PyAny>>,
        projective: &Bound<'py, PyAny>,
        single_root: &Bound<'py, PyAny>,
    ) -> PyResult<Option<Bound<'py, PyAny>>> {
        let (family, roots) = kind_of_tree(projective, single_root)?;
        if let Some(scores) = Scores::<f64>::new(scores, lengths) {
            arrays::best_trees(&scores, family, roots).map(Some)
        } else if let Some(scores) = Scores::<f32>::new(scores, lengths) {
            arrays::best_trees(&scores, family, roots).map(Some)
        } else {
            Ok(None)
        }
    }

    /// Marginals and log-partitions.
    #[pyfunction]
    #[pyo3(signature = (scores, lengths, projective, single_root, /))]
    fn posterior<'py>(
        scores: &Bound<'py, PyAny>,
        lengths: Option<&Bound<'py, PyAny>>,
        projective: &Bound<'py, PyAny>,
        single_root: &Bound<'py, PyAny>,
    ) -> PyResult<Option<(Bound<'py, PyAny>, Bound<'py, PyAny>)>> {
        let (family, roots) = kind_of_tree(projective, single_root)?;
        if let Some(scores) = Scores::<f64>::new(scores, lengths) {
            arrays::posterior(&scores, family, roots).map(Some)
        } else if let Some(scores) = Scores::<f32>::new(scores, lengths) {
            arrays::posterior(&scores, family, roots).map(Some)
        } else {
            Ok(None)
        }
    }

    fn kind_of_tree(
        projective: &Bound<PyAny>,
        single_root: &Bound<PyAny>,
    ) -> PyResult<(Family, Roots)> {
        let family = match projective.is_truthy()? {
            true => Family::Projective,
            false => Family::NonProjective,
        };
        let roots = match single_root.is_truthy()? {
            true => Roots::One,
            false => Roots::Many,
        };
        Ok((family, roots))
    }
}
