//! Non-projective marginals and partition functions, by the matrix-tree theorem.
//!
//! Plain floats come first, in the caller's type and then in `f64`. Their floors change a result by
//! at most the floor times the derivatives by the arcs. If that could show, the sentence is done
//! again with an unbounded exponent.

use std::f64::consts::LN_2;

use fearless_simd::prelude::*;
use ndarray::ArrayView2;
use treeling_threads::Watch;

use super::extended::ExtendedFloat;
use super::laplacian::Laplacian;
use super::short::{self, ShortSolver};
use super::weight::{Plain, Weights};
use crate::dual::Dual;
use crate::float::splat;
use crate::precision::solve_in_f64;
use crate::row::{ArgMax, Row};
use crate::simd::dispatch;
use crate::{
    Float, Job, MAX_SCORE_DEFICIT, Roots, Scale, SentenceError, Want, mst, stop_if_cancelled,
};

/// The roundings of a longer sentence would add up in `f32`.
const MAX_WORDS_F32: usize = 200;

/// Writes what is wanted of each job.
pub fn solve<F: Float>(jobs: &mut [Job<F, F>], want: Want, roots: Roots, watch: &Watch) {
    for similar in jobs.chunk_by_mut(|a, b| is_short(a) == is_short(b)) {
        match (is_short(&similar[0]), want) {
            (true, Want::Covariances) => {
                dispatch!(simd => side_by_side::<F, _, Dual<Plain<F, _>>>(simd, similar, want, roots, watch))
            }
            (true, _) => {
                dispatch!(simd => side_by_side::<F, _, Plain<F, _>>(simd, similar, want, roots, watch))
            }
            (false, _) => with_floats(similar, None, want, roots, watch),
        }
    }
    for job in jobs {
        if is_short(job) && job.fault == Some(SentenceError::TooFarApart) {
            with_floats(std::slice::from_mut(job), None, want, roots, watch);
        }
        if job.fault == Some(SentenceError::TooFarApart) {
            solve_in_f64(job, Scale::Log, |wide| {
                wide.fault = in_any_range(wide, want, roots, watch).err();
            });
        }
    }
}

fn is_short<F>(job: &Job<F, F>) -> bool {
    job.words() <= short::MAX_WORDS
}

#[inline(always)]
fn side_by_side<F: Float, S: Simd, W: Weights<F, S>>(
    simd: S,
    jobs: &mut [Job<F, F>],
    want: Want,
    roots: Roots,
    watch: &Watch,
) {
    let mut solver = ShortSolver::<F, S, W>::new(simd, roots);
    for group in jobs.chunks_mut(F::LANES) {
        match stop_if_cancelled(watch) {
            Ok(()) => solver.solve(group, want),
            Err(fault) => group.iter_mut().for_each(|job| job.fault = Some(fault)),
        }
    }
}

/// Leaves [`SentenceError::TooFarApart`] on the jobs that need more range or precision.
#[inline(never)]
fn with_floats<F: Float>(
    jobs: &mut [Job<F, F>],
    root: Option<usize>,
    want: Want,
    roots: Roots,
    watch: &Watch,
) {
    match want {
        Want::Covariances => {
            dispatch!(simd => solve_in::<F, _, Dual<Plain<F, _>>>(simd, jobs, root, want, roots, watch))
        }
        _ => dispatch!(simd => solve_in::<F, _, Plain<F, _>>(simd, jobs, root, want, roots, watch)),
    }
}

#[cold]
fn in_any_range(
    job: &mut Job<f64, f64>,
    want: Want,
    roots: Roots,
    watch: &Watch,
) -> Result<(), SentenceError> {
    // With the best tree's root removed last, no pivot can be zero.
    let mut heads = vec![-1; job.words() + 1];
    let mut best = [Job::new(job.sentence, job.scores, &mut heads)];
    mst::solve(&mut best, roots, watch);
    best[0].fault.map_or(Ok(()), Err)?;
    let root = heads.iter().position(|&head| head == 0);

    let jobs = std::slice::from_mut(job);
    with_floats(jobs, root, want, roots, watch);
    match (jobs[0].fault, want) {
        (Some(SentenceError::TooFarApart), Want::Covariances) => {
            dispatch!(simd => solve_in::<f64, _, Dual<ExtendedFloat<_>>>(simd, jobs, root, want, roots, watch))
        }
        (Some(SentenceError::TooFarApart), _) => {
            dispatch!(simd => solve_in::<f64, _, ExtendedFloat<_>>(simd, jobs, root, want, roots, watch))
        }
        _ => {}
    }
    job.fault.map_or(Ok(()), Err)
}

#[inline(always)]
fn solve_in<F: Float, S: Simd, W: Weights<F, S>>(
    simd: S,
    jobs: &mut [Job<F, F>],
    root: Option<usize>,
    want: Want,
    roots: Roots,
    watch: &Watch,
) {
    let mut solver = Solver::<F, S, W> {
        simd,
        want,
        laplacian: Laplacian::new(simd, roots),
        weights: Vec::new(),
        staged: Vec::new(),
        slopes: Vec::new(),
        bests: Vec::new(),
    };
    for job in jobs {
        job.fault = solver.solve(job, root, watch).err();
    }
}

/// What is wanted, and room that one sentence after another uses.
struct Solver<F, S, W> {
    simd: S,
    want: Want,
    laplacian: Laplacian<F, S, W>,
    /// The arcs as they were before any word was removed, without their floors.
    weights: Vec<W>,
    /// The scores, and later the results, in rows of whole vectors. Each step takes all rows, since
    /// a vector is slow to read just after parts of it are written.
    staged: Vec<F>,
    /// The direction, likewise.
    slopes: Vec<F>,
    /// Each word's best score.
    bests: Vec<F>,
}

impl<F: Float, S: Simd, W: Weights<F, S>> Solver<F, S, W> {
    /// Solves a job with word `root`, or else the likeliest root, in the place of word 1, which is
    /// removed last.
    #[inline(always)]
    fn solve(
        &mut self,
        job: &mut Job<F, F>,
        root: Option<usize>,
        watch: &Watch,
    ) -> Result<(), SentenceError> {
        stop_if_cancelled(watch)?;
        let size = job.words() + 1;
        if !F::IS_F64 && job.words() > MAX_WORDS_F32 {
            return Err(SentenceError::TooFarApart);
        }
        self.laplacian.resize(size);
        let (removed, likeliest) = self.stage(job)?;
        let root = root.unwrap_or(likeliest);
        let any_heads = self.exponentiate(root);
        self.laplacian.eliminate(watch)?;
        let (total, expectation) = self.log_determinant();
        if !(total >= -MAX_SCORE_DEFICIT && total.is_finite()) {
            return Err(SentenceError::TooFarApart);
        }
        (job.log_partition, job.value) = (removed + total, expectation);

        // No derivative exceeds the weight of letting each word take any head, over that of trees.
        let bound = any_heads * (size * size) as f64 * (-total).exp();
        if self.want == Want::Total && W::is_accurate(bound) {
            return Ok(());
        }
        self.laplacian.differentiate(watch)?;
        match W::is_accurate(self.multiply()) {
            true if self.want != Want::Total => self.write(job, root),
            true => {}
            false => return Err(SentenceError::TooFarApart),
        }
        Ok(())
    }

    /// Checks and copies a job's rows. Returns the sum of the best scores, and the likeliest root.
    #[inline(always)]
    fn stage(&mut self, job: &Job<F, F>) -> Result<(f64, usize), SentenceError> {
        let (simd, size) = (self.simd, self.laplacian.size);
        let stride = self.laplacian.pitch * F::LANES;
        // A row of few scores overhangs its place by one.
        self.staged.resize(size * stride + 1, F::zero());
        self.bests.resize(size, F::zero());
        let (mut removed, mut root, mut widest) = (0.0, 1, F::neg_infinity());
        for dep in 1..size {
            let staged = &mut self.staged[dep * stride..][..stride + 1];
            let padding = &mut staged[stride - F::LANES..stride];
            splat::<F, S>(simd, f64::NEG_INFINITY).store_slice(padding);
            let mut best = ArgMax::<F, S>::new(simd);
            Row::new(job.scores, dep, 1).visit(
                simd,
                f64::NEG_INFINITY,
                #[inline(always)]
                |start, indices, scores| {
                    best.add(indices, scores);
                    scores.store_slice(&mut staged[1 + start..][..F::LANES]);
                },
            );
            let (of_root, of_words) = (job.scores[[dep, 0]], best.score());
            if !(best.is_usable() && of_root < F::infinity()) {
                return Err(SentenceError::NotFinite(dep));
            }
            let (best, gap) = (
                if of_root > of_words {
                    of_root
                } else {
                    of_words
                },
                of_root - of_words,
            );
            if best == F::neg_infinity() {
                return Err(SentenceError::NoTree);
            }
            (staged[0], self.bests[dep]) = (of_root, best);
            removed += best.widen();
            root = std::hint::select_unpredictable(gap > widest, dep, root);
            widest = if gap > widest { gap } else { widest };
        }
        if W::TANGENTS {
            self.slopes.resize(size * stride, F::zero());
            let direction = ArrayView2::from_shape((size, size), job.direction);
            let direction = direction.expect("a direction has the shape of its scores");
            for dep in 1..size {
                let slopes = &mut self.slopes[dep * stride..][..stride];
                splat::<F, S>(simd, 0.0).store_slice(&mut slopes[stride - F::LANES..]);
                Row::new(direction, dep, 0).visit(
                    simd,
                    0.0,
                    #[inline(always)]
                    |start, _, given| given.store_slice(&mut slopes[start..][..F::LANES]),
                );
            }
        }
        Ok((removed, root))
    }

    /// Loads each word's weights over its best one. Returns the product of the words' sums.
    #[inline(always)]
    fn exponentiate(&mut self, root: usize) -> f64 {
        let (simd, Laplacian { size, pitch, .. }) = (self.simd, &self.laplacian);
        let (size, pitch, stride) = (*size, *pitch, *pitch * F::LANES);
        swap_columns(&mut self.staged, size, stride, root);
        if W::TANGENTS {
            swap_columns(&mut self.slopes, size, stride, root);
        }
        let floor = W::constant(splat::<F, S>(simd, W::FLOOR));
        self.weights.resize(size * pitch, floor);
        let mut product = 1.0;
        for dep in 1..size {
            let (place, best) = (swapped(dep, root) * pitch, self.bests[dep]);
            let scores = &self.staged[dep * stride..][..stride];
            let slopes = match W::TANGENTS {
                true => &self.slopes[dep * stride..][..stride],
                false => scores,
            };
            let weights = &mut self.weights[place..][..pitch];
            let arcs = &mut self.laplacian.arcs[place..][..pitch];
            let mut sums = splat::<F, S>(simd, 0.0);
            for vector in 0..pitch {
                let lanes = vector * F::LANES..(vector + 1) * F::LANES;
                let logs = F::Vector::from_slice(simd, &scores[lanes.clone()]) - best;
                let weight = W::exp(logs, F::Vector::from_slice(simd, &slopes[lanes]));
                (weights[vector], arcs[vector]) = (weight, weight + floor);
                sums += weight.value();
            }
            product *= sums.reduce_sum().widen();
        }
        product
    }

    /// Returns the log-determinant and its tangent.
    #[inline(always)]
    fn log_determinant(&self) -> (f64, f64) {
        let (mut log, mut tangent, mut product) = (0.0, 0.0, 1.0);
        for inverse in &self.laplacian.inverses[1..] {
            let (fraction, exponent) = inverse.parts();
            log -= exponent * LN_2;
            tangent -= inverse.log_tangent()[0].widen();
            product *= fraction;
            if !(1e-100..1e100).contains(&product) {
                log -= std::mem::replace(&mut product, 1.0).ln();
            }
        }
        (log - product.ln(), tangent)
    }

    /// Stages the results. Returns the sum of the derivatives' sizes, or NaN if anything
    /// overflowed.
    #[inline(always)]
    fn multiply(&mut self) -> f64 {
        let mut total = splat::<F, S>(self.simd, 0.0);
        for vector in self.laplacian.pitch..self.weights.len() {
            let (results, sizes) =
                self.weights[vector].times_derivative(self.laplacian.gradient[vector]);
            results.store_slice(&mut self.staged[vector * F::LANES..][..F::LANES]);
            total += sizes;
        }
        total.reduce_sum().widen()
    }

    #[inline(always)]
    fn write(&mut self, job: &mut Job<F, F>, root: usize) {
        let (size, stride) = (self.laplacian.size, self.laplacian.pitch * F::LANES);
        let padded = job.output.len().isqrt();
        for dep in 1..size {
            let results = &self.staged[swapped(dep, root) * stride..][..size];
            let row = &mut job.output[dep * padded..][..size];
            row.copy_from_slice(results);
            (row[1], row[root]) = (results[root], results[1]);
        }
    }
}

/// Swaps the columns of word 1 and `root`.
#[inline(always)]
fn swap_columns<F>(matrix: &mut [F], rows: usize, stride: usize, root: usize) {
    for row in 1..rows {
        matrix.swap(row * stride + 1, row * stride + root);
    }
}

/// Returns the place of `word` when `root` and word 1 change places.
#[inline(always)]
fn swapped(word: usize, root: usize) -> usize {
    let other = std::hint::select_unpredictable(word == root, 1, word);
    if word == 1 { root } else { other }
}
