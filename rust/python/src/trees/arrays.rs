//! NumPy arrays to batches, and results to new arrays.

use numpy::ndarray::Axis;
use numpy::prelude::*;
use numpy::{Element, PY_ARRAY_API, PyArray1, PyArray2, PyArray3, PyArrayDyn};
use pyo3::prelude::*;
use treeling_threads::Watch;
use treeling_trees::{
    Batch, Complexity, DecodeError, Decoder, Float, Measure, Projectivity, Roots,
};

use super::waiting::wait_for;
use crate::errors::input_error;

/// Two arrays that are results.
pub type Pair<'py> = (Bound<'py, PyAny>, Bound<'py, PyAny>);

/// Scores that can be read where they lie.
pub struct Scores<'a, 'py, F> {
    array: &'a Bound<'py, PyArrayDyn<F>>,
    lengths: Option<Vec<i64>>,
}

impl<'a, 'py, F: Float + Element> Scores<'a, 'py, F> {
    #[inline]
    pub fn new(scores: &'a Bound<'py, PyAny>, lengths: Option<&Bound<PyAny>>) -> Option<Self> {
        let array = scores.cast::<PyArrayDyn<F>>().ok()?;
        let lengths = match lengths {
            Some(lengths) => Some(lengths.cast_exact::<PyArray1<i64>>().ok()?.to_vec().ok()?),
            None => None,
        };
        array.is_aligned().then_some(Self { array, lengths })
    }

    #[inline]
    fn batch(&self, growth: Complexity) -> PyResult<Batch<'_, F>> {
        // SAFETY: the casts restate the number of axes just matched. No Rust code writes to a
        // caller's array, and the documentation forbids other Python threads to do so meanwhile.
        let scores = match *self.array.shape() {
            [rows, columns] if rows == columns && rows > 0 => unsafe {
                let matrix = self.array.cast_unchecked::<PyArray2<F>>();
                matrix.as_array().insert_axis(Axis(0))
            },
            [_, _, _] => unsafe { self.array.cast_unchecked::<PyArray3<F>>().as_array() },
            ref shape => return Err(input_error(DecodeError::Shape(shape.to_vec()))),
        };
        Batch::new(scores, self.lengths.as_deref(), growth).map_err(input_error)
    }

    /// Returns the shape of the scores less their last `dropped` axes.
    #[inline]
    fn shape(&self, dropped: usize) -> &[usize] {
        &self.array.shape()[..self.array.ndim().saturating_sub(dropped)]
    }

    /// Returns two arrays of zeros with `fill`'s work in them, which takes about `effort` times as
    /// long as a best projective tree.
    fn results<T: Element + Send>(
        &self,
        shapes: (&[usize], &[usize]),
        effort: usize,
        fill: impl FnOnce(&Batch<F>, &mut [T], &mut [F], &Watch) -> Result<(), DecodeError> + Send,
    ) -> PyResult<Pair<'py>> {
        let (py, batch) = (self.array.py(), self.batch(Complexity::Cubic)?);
        let arrays = (zeros::<T>(py, shapes.0)?, zeros::<F>(py, shapes.1)?);
        // SAFETY: nothing else refers to the new arrays yet.
        let (first, second) = unsafe { (arrays.0.as_slice_mut()?, arrays.1.as_slice_mut()?) };
        let nanoseconds = batch.nanoseconds().saturating_mul(effort);
        wait_for(py, nanoseconds, |watch| fill(&batch, first, second, watch))?
            .map_err(input_error)?;
        Ok((arrays.0.into_any(), arrays.1.into_any()))
    }

    /// Returns the shapes of a gradient, which is empty unless wanted, and of a value a sentence.
    fn gradient_and_value(&self, with_gradient: bool) -> (&[usize], &[usize]) {
        (
            if with_gradient { self.shape(0) } else { &[0] },
            self.shape(2),
        )
    }

    /// Refuses an array whose shape is not that of the scores less their last `dropped` axes.
    fn check_shape(&self, given: &[usize], dropped: usize) -> PyResult<()> {
        let (expected, given) = (self.shape(dropped).to_vec(), given.to_vec());
        match expected == given {
            true => Ok(()),
            false => Err(input_error(DecodeError::Mismatch { expected, given })),
        }
    }

    #[inline]
    pub fn best_trees(
        &self,
        (projectivity, roots): (Projectivity, Roots),
    ) -> PyResult<Bound<'py, PyAny>> {
        let batch = self.batch(match projectivity {
            Projectivity::Projective => Complexity::Cubic,
            Projectivity::NonProjective => Complexity::Quadratic,
        })?;
        let array = zeros::<i64>(self.array.py(), self.shape(1))?;
        // SAFETY: nothing else refers to the new array yet.
        let heads = unsafe { array.as_slice_mut() }?;
        let fill = |watch: &Watch| batch.best_trees(projectivity, roots, heads, watch);
        wait_for(self.array.py(), batch.nanoseconds(), fill)?.map_err(input_error)?;
        Ok(array.into_any())
    }

    pub fn posterior(
        &self,
        (projectivity, roots): (Projectivity, Roots),
        with_marginals: bool,
    ) -> PyResult<Pair<'py>> {
        self.results(
            self.gradient_and_value(with_marginals),
            3,
            |batch, marginals, totals, watch| {
                batch.posteriors(projectivity, roots, marginals, totals, watch)
            },
        )
    }

    pub fn log_prob(
        &self,
        heads: &Bound<PyArrayDyn<i64>>,
        (projectivity, roots): (Projectivity, Roots),
        with_gradient: bool,
    ) -> PyResult<Pair<'py>> {
        self.batch(Complexity::Cubic)?;
        self.check_shape(heads.shape(), 1)?;
        let heads = heads.to_vec()?;
        self.results(
            self.gradient_and_value(with_gradient),
            3,
            |batch, gradients, values, watch| {
                batch.log_probs(
                    Decoder {
                        projectivity,
                        roots,
                        watch,
                    },
                    &heads,
                    values,
                    gradients,
                )
            },
        )
    }

    pub fn measure(
        &self,
        measure: Measure,
        other: &Bound<PyAny>,
        (projectivity, roots): (Projectivity, Roots),
        with_gradient: bool,
    ) -> PyResult<Pair<'py>> {
        let array = other.cast::<PyArrayDyn<F>>().map_err(PyErr::from)?;
        if !array.is_aligned() {
            return Err(input_error("the second array must be aligned."));
        }
        self.check_shape(array.shape(), 0)?;
        let other = Scores {
            array,
            lengths: self.lengths.clone(),
        };
        let other = other.batch(Complexity::Cubic)?;
        self.results(
            self.gradient_and_value(with_gradient),
            6,
            |batch, outputs, values, watch| {
                batch.measure(
                    Decoder {
                        projectivity,
                        roots,
                        watch,
                    },
                    measure,
                    &other,
                    values,
                    outputs,
                )
            },
        )
    }

    /// Returns samples if there is a seed, and else the best trees with their scores.
    pub fn list_trees(
        &self,
        count: usize,
        seed: Option<u64>,
        (projectivity, roots): (Projectivity, Roots),
    ) -> PyResult<Pair<'py>> {
        let size = self.shape(0).last().copied().unwrap_or_default();
        let shape = [self.shape(2), &[count, size]].concat();
        let scores = if seed.is_some() {
            &[0]
        } else {
            &shape[..shape.len() - 1]
        };
        self.results(
            (&shape, scores),
            count.saturating_add(3),
            |batch, heads, scores, watch| {
                let decoder = Decoder {
                    projectivity,
                    roots,
                    watch,
                };
                match seed {
                    Some(seed) => batch.sample(decoder, count, seed, heads),
                    None => batch.kbest(decoder, count, heads, scores),
                }
            },
        )
    }
}

/// Returns an array of zeros. It raises `MemoryError` where `PyArray::zeros` would panic.
#[inline]
fn zeros<'py, T: Element>(py: Python<'py>, shape: &[usize]) -> PyResult<Bound<'py, PyArrayDyn<T>>> {
    let (axes, lengths) = (shape.len() as _, shape.as_ptr().cast_mut().cast());
    // SAFETY: NumPy only reads the lengths, and refuses one too large for its signed type. It takes
    // over the reference to the dtype, and gives a new array of `T`, or null and an exception.
    unsafe {
        let dtype = T::get_dtype(py).into_dtype_ptr();
        let array = PY_ARRAY_API.PyArray_Zeros(py, axes, lengths, dtype, 0);
        Ok(Bound::from_owned_ptr_or_err(py, array)?.cast_into_unchecked())
    }
}
