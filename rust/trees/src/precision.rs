//! Work for which `f32` is too coarse, as under a mask of -1e9 that no tree can avoid.

use ndarray::{Array2, ArrayView2};

use crate::{Float, Job, Scale, SentenceError};

/// The furthest that a tree's score may lie below the sum of each word's best, in `f32`. Sums of
/// this size are rounded by 0.001 in `f32`.
const MAX_F32_DEFICIT: f64 = 32_768.0;

/// Returns whether `sum`, of scores less their words' best, has lost much that `f64` would keep.
#[inline(always)]
pub fn is_coarse<F: Float>(sum: f64) -> bool {
    !F::IS_F64 && sum < -MAX_F32_DEFICIT
}

/// Returns whether a difference from this log-partition would show its rounding, even in `f64`.
pub fn is_huge(log_partition: f64) -> bool {
    log_partition.abs() > 1e5
}

/// Returns the scores less, for each word, that of its arc in a tree, unless that arc is forbidden.
/// The distribution stays the same, and that tree scores 0.
pub fn relative_to<F: Float>(scores: ArrayView2<F>, heads: &[i64]) -> Array2<f64> {
    let mut relative = scores.mapv(F::widen);
    for (mut row, &head) in relative.rows_mut().into_iter().zip(heads).skip(1) {
        let chosen = row[head as usize];
        if chosen.is_finite() {
            row -= chosen;
        }
    }
    relative
}

/// Has `solve` do a job on `f64` scores, and takes over its results.
#[cold]
pub fn solve_in_f64<F: Float>(
    job: &mut Job<F, F>,
    scale: Scale,
    solve: impl FnOnce(&mut Job<f64, f64>),
) {
    let scores = job.scores.mapv(|arc| match scale {
        Scale::Log => arc.widen(),
        Scale::Linear => arc.widen().ln(),
    });
    let direction: Vec<f64> = job.direction.iter().map(|slope| slope.widen()).collect();
    let mut output = vec![0.0; job.output.len().min(scores.len())];
    let mut wide = Job::new(job.sentence, scores.view(), &mut output);
    wide.direction = &direction;
    solve(&mut wide);
    (job.log_partition, job.value, job.fault) = (wide.log_partition, wide.value, wide.fault);
    let rows = job.output.chunks_exact_mut(job.output.len().isqrt().max(1));
    for (row, wide_row) in rows.zip(output.chunks_exact(scores.ncols())) {
        for (arc, &wide) in row.iter_mut().zip(wide_row) {
            *arc = F::of(wide);
        }
    }
}

/// Has `list` write the trees of each job, from its scores in `f64`.
pub fn each_in_f64<F: Float>(
    jobs: &mut [Job<F, i64>],
    list: impl Fn(&mut Job<f64, i64>) -> Result<(), SentenceError>,
) {
    for job in jobs {
        let scores = job.scores.mapv(F::widen);
        job.fault = list(&mut Job::new(job.sentence, scores.view(), job.output)).err();
    }
}

/// Gives the jobs left with [`SentenceError::TooFarApart`] to `solve` in `f64`.
#[inline(always)]
pub fn redo_coarse<F: Float>(jobs: &mut [Job<F, i64>], solve: impl Fn(&mut [Job<f64, i64>])) {
    for job in jobs {
        if job.fault == Some(SentenceError::TooFarApart) {
            let scores = job.scores.mapv(F::widen);
            let mut wide = [Job::new(job.sentence, scores.view(), job.output)];
            solve(&mut wide);
            job.fault = wide[0].fault;
        }
    }
}
