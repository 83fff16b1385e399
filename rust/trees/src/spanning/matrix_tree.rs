//! Non-projective marginals and partition functions, by the matrix-tree theorem.
//!
//! `f64` comes first. Underflow changes an arc by less than 1e-260, so the result stands if no
//! derivative by an arc is huge. Otherwise the sentence is done again with an unbounded exponent.

use fearless_simd::{Level, Simd, dispatch};
use treeling_threads::Watch;

use super::laplacian::Laplacian;
use super::weight::{LANES, Lanes, Real, Weight};
use super::wide::Wide;
use crate::dual::Dual;
use crate::row::Row;
use crate::{Fault, Float, Job, MAX_SCORE_DEFICIT, Roots, Want, mst};

/// The largest derivative that `f64` is trusted with.
const MAX_DERIVATIVE: f64 = 1e140;

/// Writes what is wanted of each job.
pub fn solve<F: Float>(jobs: &mut [Job<F, F>], want: Want, roots: Roots, watch: &Watch) {
    match want {
        Want::Covariances => solve_in::<Dual<f64>, Dual<Wide>, F>(jobs, want, roots, watch),
        _ => solve_in::<f64, Wide, F>(jobs, want, roots, watch),
    }
}

fn solve_in<Fast: Weight, Slow: Weight, F: Float>(
    jobs: &mut [Job<F, F>],
    want: Want,
    roots: Roots,
    watch: &Watch,
) {
    let mut fast = Solver::<Fast>::new(want, roots);
    for job in jobs {
        job.fault = fast.solve(job, 1, watch).err();
        if job.fault.is_some() {
            // The best tree checks the scores. With its root removed last, no pivot can be zero.
            let solved = best_root(job, roots, watch).and_then(|root| {
                let again = fast.solve(job, root, watch);
                again.or_else(|_| Solver::<Slow>::new(want, roots).solve(job, root, watch))
            });
            job.fault = solved.err();
        }
    }
}

fn best_root<F: Float>(job: &Job<F, F>, roots: Roots, watch: &Watch) -> Result<usize, Fault> {
    let mut heads = vec![-1; job.words() + 1];
    let mut best = [Job::new(job.sentence, job.scores, &mut heads)];
    mst::solve(&mut best, roots, watch);
    best[0].fault.map_or(Ok(()), Err)?;
    heads
        .iter()
        .position(|&head| head == 0)
        .ok_or(Fault::NoTree)
}

/// What is wanted, and room that one sentence after another uses.
struct Solver<W: Weight> {
    want: Want,
    laplacian: Laplacian<W>,
    /// The arcs as they were before any word was removed, and the sum of each word's.
    weights: Vec<W::Block>,
    sums: Vec<W::Real>,
    /// One word's scores, and its row of the direction.
    logs: Vec<Lanes<f64>>,
    slopes: Vec<Lanes<f64>>,
}

impl<W: Weight> Solver<W> {
    fn new(want: Want, roots: Roots) -> Self {
        Self {
            want,
            laplacian: Laplacian::new(roots),
            weights: Vec::new(),
            sums: Vec::new(),
            logs: Vec::new(),
            slopes: Vec::new(),
        }
    }

    /// Solves a job with word `root` in the place of word 1, which is removed last.
    fn solve<F: Float>(
        &mut self,
        job: &mut Job<F, F>,
        root: usize,
        watch: &Watch,
    ) -> Result<(), Fault> {
        let removed = dispatch!(Level::new(), simd => self.load(simd, job, root))?;
        self.eliminate(watch)?;
        let (total, expectation, bound) = self.determinant();
        if !(total >= -MAX_SCORE_DEFICIT && total.is_finite()) {
            return Err(Fault::TooFarApart);
        }
        (job.log_partition, job.value) = (removed + total, expectation);
        let is_proven = !W::Real::IS_BOUNDED || bound < MAX_DERIVATIVE;
        if self.want == Want::Total && is_proven {
            return Ok(());
        }
        self.differentiate(watch)?;
        if !is_proven && !self.has_small_derivatives() {
            return Err(Fault::TooFarApart);
        }
        if self.want != Want::Total {
            dispatch!(Level::new(), _simd => self.write(job, root));
        }
        Ok(())
    }

    #[inline(never)]
    fn eliminate(&mut self, watch: &Watch) -> Result<(), Fault> {
        dispatch!(Level::new(), _simd => self.laplacian.eliminate(watch))
    }

    #[inline(never)]
    fn differentiate(&mut self, watch: &Watch) -> Result<(), Fault> {
        dispatch!(Level::new(), _simd => self.laplacian.differentiate(watch))
    }

    /// Loads each word's weights over its best one. Returns the sum of the best scores.
    #[inline(always)]
    fn load<F: Float, S: Simd>(
        &mut self,
        simd: S,
        job: &Job<F, F>,
        root: usize,
    ) -> Result<f64, Fault> {
        let size = job.words() + 1;
        self.laplacian.resize(size);
        let pitch = self.laplacian.pitch;
        let zero = W::constant(0.0).splat();
        self.weights.resize(size * pitch, zero);
        self.sums.clear();
        // All rows are staged first, since a vector is slow to read just after its lanes are written.
        self.logs.resize(size * pitch, Lanes([0.0; LANES]));
        self.slopes.resize(
            if W::TANGENTS { size * pitch } else { 0 },
            Lanes([0.0; LANES]),
        );
        let mut removed = 0.0;
        for dep in 1..size {
            let row = Row::new(job.scores, dep, 0);
            let best = row.best(simd, dep)?.score().widen();
            removed += best;
            let place = swapped(dep, root) * pitch;
            let logs = &mut self.logs[place..][..pitch];
            logs[pitch - 1] = Lanes([f64::NEG_INFINITY; LANES]);
            let logs: &mut [f64] = bytemuck::cast_slice_mut(logs);
            row.copy_to(
                logs,
                #[inline(always)]
                |score| score.widen() - best,
            );
            logs[dep] = f64::NEG_INFINITY;
            if root != 1 {
                logs.swap(1, root);
            }
            if W::TANGENTS {
                let slopes = &mut self.slopes[place..][..pitch];
                slopes[pitch - 1] = Lanes([0.0; LANES]);
                let slopes: &mut [f64] = bytemuck::cast_slice_mut(slopes);
                for (slope, given) in slopes.iter_mut().zip(&job.direction[dep * size..][..size]) {
                    *slope = given.widen();
                }
                slopes.swap(1, root);
            }
        }
        for dep in 1..size {
            let mut sums = zero;
            for block in dep * pitch..(dep + 1) * pitch {
                let slopes = if W::TANGENTS {
                    self.slopes[block]
                } else {
                    Lanes([0.0; LANES])
                };
                let weights = W::block(Real::exp(simd, self.logs[block]), slopes);
                (self.weights[block], self.laplacian.arcs[block]) = (weights, weights);
                sums = sums + weights;
            }
            self.sums.push(W::sum(sums).value());
        }
        Ok(removed)
    }

    /// Returns the log-determinant, its tangent, and a bound on its derivatives: the weight of
    /// letting each word take any head, over that of the trees.
    fn determinant(&self) -> (f64, f64, f64) {
        let (mut log, mut tangent, mut bound) = (0.0, 0.0, 1.0);
        let mut product = W::Real::of(1.0);
        for (&inverse, &sum) in self.laplacian.inverses[1..].iter().zip(&self.sums) {
            let value = inverse.value();
            if W::TANGENTS {
                let pivot = W::block(value.recip().splat(), Lanes([0.0; LANES]));
                tangent -= (inverse * W::lane(&pivot, 0)).result();
            }
            // A single root's last pivot may be large, and must not hide small ones.
            let ratio = (value * sum).to_f64();
            bound *= if ratio < 1.0 { 1.0 } else { ratio };
            let next = product * value;
            if (1e-100..1e100).contains(&next.to_f64()) {
                product = next;
            } else {
                log -= product.ln() + value.ln();
                product = W::Real::of(1.0);
            }
        }
        (log - product.ln(), tangent, bound)
    }

    fn has_small_derivatives(&self) -> bool {
        let is_small = |weight: W| weight.value().to_f64().abs() < MAX_DERIVATIVE;
        let mut blocks = self.laplacian.gradient.iter();
        blocks.all(|block| (0..LANES).all(|lane| is_small(W::lane(block, lane))))
    }

    /// Writes each arc's weight times its derivative, which is its marginal.
    #[inline(always)]
    fn write<F: Float>(&mut self, job: &mut Job<F, F>, root: usize) {
        let Laplacian { size, pitch, .. } = self.laplacian;
        for (block, logs) in self.logs.iter_mut().enumerate().skip(pitch) {
            let marginals = self.weights[block] * self.laplacian.gradient[block];
            for lane in 0..LANES {
                let result = W::lane(&marginals, lane).result();
                logs.0[lane] = if W::TANGENTS {
                    result
                } else {
                    result.clamp(0.0, 1.0)
                } + 0.0;
            }
        }
        let stride = job.output.len().isqrt();
        for dep in 1..size {
            let results: &[f64] =
                bytemuck::cast_slice(&self.logs[swapped(dep, root) * pitch..][..pitch]);
            let row = &mut job.output[dep * stride..][..size];
            for (arc, &result) in row.iter_mut().zip(results) {
                *arc = F::of(result);
            }
            if root != 1 {
                row.swap(1, root);
            }
        }
    }
}

/// Returns the place of `word` when `root` and word 1 change places.
#[inline(always)]
fn swapped(word: usize, root: usize) -> usize {
    match word {
        1 => root,
        _ if word == root => 1,
        _ => word,
    }
}
