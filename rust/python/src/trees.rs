//! `treeling._core.trees`. A function gives `None` for arguments that Python must first convert,
//! so that the usual call pays for no checks but these.

mod arrays;
pub mod waiting;

use pyo3::prelude::*;

/// Evaluates `$call` with `$scores` read as either type of float.
macro_rules! with_floats {
    ($scores:ident, $lengths:ident, $call:expr) => {
        if let Some($scores) = Scores::<f64>::new($scores, $lengths) {
            $call.map(Some)
        } else if let Some($scores) = Scores::<f32>::new($scores, $lengths) {
            $call.map(Some)
        } else {
            Ok(None)
        }
    };
}

#[pymodule(submodule)]
pub mod trees {
    use std::num::NonZeroUsize;

    use numpy::PyArrayDyn;
    use pyo3::prelude::*;
    use treeling_trees::{Measure, Projectivity, Roots};

    use super::arrays::{Pair, Scores};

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
        let kind = kind_of_tree(projective, single_root)?;
        with_floats!(scores, lengths, scores.best_trees(kind))
    }

    /// Marginals, if wanted, and log-partitions.
    #[pyfunction]
    #[pyo3(signature = (scores, lengths, projective, single_root, with_gradient, /))]
    fn posterior<'py>(
        scores: &Bound<'py, PyAny>,
        lengths: Option<&Bound<'py, PyAny>>,
        projective: &Bound<'py, PyAny>,
        single_root: &Bound<'py, PyAny>,
        with_gradient: bool,
    ) -> PyResult<Option<Pair<'py>>> {
        let kind = kind_of_tree(projective, single_root)?;
        with_floats!(scores, lengths, scores.posterior(kind, with_gradient))
    }

    /// Gradients, if wanted, and log-probabilities.
    #[pyfunction]
    #[pyo3(signature = (scores, lengths, projective, single_root, heads, with_gradient, /))]
    fn log_prob<'py>(
        scores: &Bound<'py, PyAny>,
        lengths: Option<&Bound<'py, PyAny>>,
        projective: &Bound<'py, PyAny>,
        single_root: &Bound<'py, PyAny>,
        heads: &Bound<'py, PyArrayDyn<i64>>,
        with_gradient: bool,
    ) -> PyResult<Option<Pair<'py>>> {
        let kind = kind_of_tree(projective, single_root)?;
        with_floats!(scores, lengths, scores.log_prob(heads, kind, with_gradient))
    }

    /// Gradients, if wanted, and divergences from `other`; without it, entropies.
    #[pyfunction]
    #[pyo3(signature = (scores, lengths, projective, single_root, other, with_gradient, /))]
    fn divergence<'py>(
        scores: &Bound<'py, PyAny>,
        lengths: Option<&Bound<'py, PyAny>>,
        projective: &Bound<'py, PyAny>,
        single_root: &Bound<'py, PyAny>,
        other: Option<&Bound<'py, PyAny>>,
        with_gradient: bool,
    ) -> PyResult<Option<Pair<'py>>> {
        let kind = kind_of_tree(projective, single_root)?;
        let (measure, other) = other.map_or((Measure::Entropy, scores), |other| {
            (Measure::Divergence, other)
        });
        with_floats!(
            scores,
            lengths,
            scores.measure(measure, other, kind, with_gradient)
        )
    }

    /// Each arc's covariance with the sum of `direction` over a tree, and that sum's expectation.
    #[pyfunction]
    #[pyo3(signature = (scores, lengths, projective, single_root, direction, /))]
    fn covariance<'py>(
        scores: &Bound<'py, PyAny>,
        lengths: Option<&Bound<'py, PyAny>>,
        projective: &Bound<'py, PyAny>,
        single_root: &Bound<'py, PyAny>,
        direction: &Bound<'py, PyAny>,
    ) -> PyResult<Option<Pair<'py>>> {
        let kind = kind_of_tree(projective, single_root)?;
        with_floats!(
            scores,
            lengths,
            scores.measure(Measure::Covariance, direction, kind, true)
        )
    }

    /// Samples if there is a seed, and else the best trees and their scores.
    #[pyfunction]
    #[pyo3(signature = (scores, lengths, projective, single_root, count, seed, /))]
    fn list_trees<'py>(
        scores: &Bound<'py, PyAny>,
        lengths: Option<&Bound<'py, PyAny>>,
        projective: &Bound<'py, PyAny>,
        single_root: &Bound<'py, PyAny>,
        count: usize,
        seed: Option<u64>,
    ) -> PyResult<Option<Pair<'py>>> {
        let kind = kind_of_tree(projective, single_root)?;
        with_floats!(scores, lengths, scores.list_trees(count, seed, kind))
    }

    fn kind_of_tree(
        projective: &Bound<PyAny>,
        single_root: &Bound<PyAny>,
    ) -> PyResult<(Projectivity, Roots)> {
        let projectivity = match projective.is_truthy()? {
            true => Projectivity::Projective,
            false => Projectivity::NonProjective,
        };
        let roots = match single_root.is_truthy()? {
            true => Roots::One,
            false => Roots::Many,
        };
        Ok((projectivity, roots))
    }
}
