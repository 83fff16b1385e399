//! NumPy arrays to batches, and results to new arrays.

use numpy::ndarray::{ArrayD, Axis};
use numpy::prelude::*;
use numpy::{Element, PY_ARRAY_API, PyArray1, PyArray2, PyArray3, PyArrayDyn};
use pyo3::prelude::*;
use treeling_trees::{Batch, Complexity, DecodeError, Family, Float, Roots};

use super::waiting::wait_for;
use crate::errors::input_error;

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
            Some(lengths) => Some(lengths.cast::<PyArray1<i64>>().ok()?.to_vec().ok()?),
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

    /// Zeros in the shape of the scores less their last `dropped` axes, and then `fill`'s work.
    #[inline]
    fn result<T: Element>(
        &self,
        dropped: usize,
        fill: impl FnOnce(&mut [T]) -> PyResult<()>,
    ) -> PyResult<Bound<'py, PyAny>> {
        let shape = &self.array.shape()[..self.array.ndim() - dropped];
        let array = zeros::<T>(self.array.py(), shape)?;
        // SAFETY: nothing else refers to the new array yet.
        fill(unsafe { array.as_slice_mut() }?)?;
        Ok(array.into_any())
    }
}

/// Returns an array of zeros. It raises `MemoryError` where `PyArray::zeros` would panic.
#[inline]
fn zeros<'py, T: Element>(py: Python<'py>, shape: &[usize]) -> PyResult<Bound<'py, PyArrayDyn<T>>> {
    let (axes, lengths) = (shape.len() as _, shape.as_ptr().cast_mut().cast());
    // SAFETY: NumPy only reads the lengths, which are an array's and so fit its signed type. It takes
    // over the reference to the dtype, and gives a new array of `T`, or null and an exception.
    unsafe {
        let dtype = T::get_dtype(py).into_dtype_ptr();
        let array = PY_ARRAY_API.PyArray_Zeros(py, axes, lengths, dtype, 0);
        Ok(Bound::from_owned_ptr_or_err(py, array)?.cast_into_unchecked())
    }
}

#[inline]
pub fn best_trees<'py, F: Float + Element>(
    scores: &Scores<'_, 'py, F>,
    family: Family,
    roots: Roots,
) -> PyResult<Bound<'py, PyAny>> {
    let batch = scores.batch(match family {
        Family::Projective => Complexity::Cubic,
        Family::NonProjective => Complexity::Quadratic,
    })?;
    scores.result(1, |heads| {
        wait_for(scores.array.py(), batch.nanoseconds(), |watch| {
            batch.best_trees(family, roots, heads, watch)
        })?
        .map_err(input_error)
    })
}

pub fn posterior<'py, F: Float + Element>(
    scores: &Scores<'_, 'py, F>,
    family: Family,
    roots: Roots,
) -> PyResult<(Bound<'py, PyAny>, Bound<'py, PyAny>)> {
    let (py, batch) = (scores.array.py(), scores.batch(Complexity::Cubic)?);
    let batch_shape = &scores.array.shape()[..scores.array.ndim() - 2];
    let mut log_partitions = ArrayD::<F>::zeros(batch_shape);
    let totals = log_partitions
        .as_slice_mut()
        .expect("a new array is contiguous");
    let marginals = scores.result(0, |marginals| {
        wait_for(py, 3 * batch.nanoseconds(), |watch| {
            batch.posteriors(family, roots, marginals, totals, watch)
        })?
        .map_err(input_error)
    })?;
    Ok((marginals, log_partitions.into_pyarray(py).into_any()))
}
