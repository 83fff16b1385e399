//! Best trees for which `f32` is too coarse, as under a mask of -1e9 that no tree can avoid.

use crate::{Fault, Float, Job};

/// The furthest that a tree's score may lie below the sum of each word's best, in `f32`. Sums of
/// this size are rounded by 0.001 in `f32`.
const MAX_F32_DEFICIT: f64 = 32_768.0;

/// Returns whether `sum`, of scores less their words' best, has lost much that `f64` would keep.
#[inline(always)]
pub fn is_coarse<F: Float>(sum: f64) -> bool {
    size_of::<F>() < size_of::<f64>() && sum < -MAX_F32_DEFICIT
}

/// Gives the jobs left with [`Fault::TooFarApart`] to `solve` in `f64`.
#[inline(always)]
pub fn redo_coarse<F: Float>(jobs: &mut [Job<F, i64>], solve: impl Fn(&mut [Job<f64, i64>])) {
    for job in jobs {
        if job.fault == Some(Fault::TooFarApart) {
            let scores = job.scores.mapv(F::widen);
            let mut wide = [Job::new(job.sentence, scores.view(), job.output)];
            solve(&mut wide);
            job.fault = wide[0].fault;
        }
    }
}
