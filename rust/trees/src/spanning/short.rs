//! The matrix-tree theorem for short sentences, one in each lane of a vector.
//!
//! The steps are those of [`super::laplacian`], whose vectors along a short row would mostly wait
//! for each other. Shorter sentences of a group are padded with words that hang from word 1 and
//! head nothing, so no result depends on the group.

use fearless_simd::prelude::*;

use super::weight::Weights;
use crate::float::{MAX_LANES, splat};
use crate::{Float, Job, Roots, SentenceError, Want};

/// For a longer sentence that comes alone, too much of the work would be in empty lanes.
pub const MAX_WORDS: usize = 20;

/// Room for one group after another. Matrices are `[dep, head]`.
pub struct ShortSolver<F: Float, S: Simd, W> {
    simd: S,
    roots: Roots,
    size: usize,
    /// Each sentence's words and ROOT.
    sizes: F::Vector<S>,
    /// The scores, and later the results.
    staged: Vec<F::Vector<S>>,
    slopes: Vec<F::Vector<S>>,
    /// The arcs as they were before any word was removed, without their floors.
    weights: Vec<W>,
    /// Once a word is removed, its column keeps its arcs, its row their shares of its pivot, and
    /// its place on the diagonal one over that pivot.
    arcs: Vec<W>,
    gradient: Vec<W>,
}

impl<F: Float, S: Simd, W: Weights<F, S>> ShortSolver<F, S, W> {
    #[inline(always)]
    pub fn new(simd: S, roots: Roots) -> Self {
        Self {
            simd,
            roots,
            size: 0,
            sizes: splat::<F, S>(simd, 0.0),
            staged: Vec::new(),
            slopes: Vec::new(),
            weights: Vec::new(),
            arcs: Vec::new(),
            gradient: Vec::new(),
        }
    }

    /// Solves up to a vector of jobs. Leaves [`SentenceError::TooFarApart`] on those that fail in
    /// any way.
    #[inline(always)]
    pub fn solve(&mut self, group: &mut [Job<F, F>], want: Want) {
        self.stage(group);
        let (removed, any_heads) = self.exponentiate();
        self.eliminate();
        let (mut products, mut tangents) = ([1.0; MAX_LANES], splat::<F, S>(self.simd, 0.0));
        for word in 1..self.size {
            let inverse = self.arcs[word * self.size + word];
            tangents -= inverse.log_tangent();
            for (lane, product) in products[..F::LANES].iter_mut().enumerate() {
                *product *= inverse.value()[lane].widen();
            }
        }
        let mut is_settled = [false; MAX_LANES];
        for (lane, job) in group.iter_mut().enumerate() {
            job.log_partition = removed[lane] - products[lane].ln();
            job.value = tangents[lane].widen();
            job.fault = (!job.log_partition.is_finite()).then_some(SentenceError::TooFarApart);
            let bound = any_heads[lane].widen() * products[lane] * job.scores.len() as f64;
            is_settled[lane] =
                job.fault.is_some() || (want == Want::Total && W::is_accurate(bound));
        }
        if !is_settled[..group.len()].contains(&false) {
            return;
        }
        self.differentiate();
        let derivatives = self.multiply();
        for (lane, job) in group.iter_mut().enumerate() {
            match W::is_accurate(derivatives[lane].widen()) {
                _ if is_settled[lane] => {}
                true if want != Want::Total => self.write(job, lane),
                true => {}
                false => job.fault = Some(SentenceError::TooFarApart),
            }
        }
    }

    #[inline(always)]
    fn stage(&mut self, group: &[Job<F, F>]) {
        let size = 1 + group.iter().map(Job::words).max().unwrap_or(1);
        let (zero, forbidden) = (
            splat::<F, S>(self.simd, 0.0),
            splat::<F, S>(self.simd, f64::NEG_INFINITY),
        );
        self.size = size;
        self.staged.clear();
        self.staged.resize(size * size, forbidden);
        self.slopes.clear();
        self.slopes
            .resize(usize::from(W::TANGENTS) * size * size, zero);
        for dep in 1..size {
            self.staged[dep * size + usize::from(dep > 1)] = zero;
        }
        for (lane, job) in group.iter().enumerate() {
            let (own_size, lane) = (job.words() + 1, lane % F::LANES);
            self.sizes[lane] = F::of(own_size as f64);
            for dep in 1..own_size {
                let (row, staged) = (
                    job.scores.row(dep),
                    &mut self.staged[dep * size..][..own_size],
                );
                for head in 0..row.len().min(own_size) {
                    staged[head][lane] = row[head];
                }
                if W::TANGENTS {
                    let given = &job.direction[dep * own_size..][..own_size];
                    for (slopes, &slope) in self.slopes[dep * size..].iter_mut().zip(given) {
                        slopes[lane] = slope;
                    }
                }
            }
        }
        for dep in 1..size {
            self.staged[dep * size + dep] = forbidden;
        }
    }

    /// Loads each word's weights over its best one. Returns the sum of the best scores, which is
    /// not finite if a score is unusable, and the product of the words' sums.
    #[inline(always)]
    fn exponentiate(&mut self) -> ([f64; MAX_LANES], F::Vector<S>) {
        let (simd, size, zero) = (self.simd, self.size, splat::<F, S>(self.simd, 0.0));
        for matrix in [&mut self.weights, &mut self.arcs] {
            matrix.resize(size * size, W::constant(zero));
        }
        let (mut removed, mut product) = ([0.0; MAX_LANES], splat::<F, S>(simd, 1.0));
        for dep in 1..size {
            let row = dep * size..(dep + 1) * size;
            let scores = &self.staged[row.clone()];
            let (mut best, mut usable) = (scores[0], zero.simd_eq(zero));
            for &score in scores {
                usable &= score.simd_lt(F::infinity());
                best = best.max(score);
            }
            let best = usable.select(best, splat::<F, S>(simd, f64::NAN));
            let slopes = self.slopes.get(row.clone()).unwrap_or(scores);
            let (weights, arcs) = (&mut self.weights[row.clone()], &mut self.arcs[row]);
            let (mut sum, mut heads_left) = (zero, self.sizes);
            for head in 0..size {
                let floor = heads_left
                    .simd_gt(zero)
                    .select(splat::<F, S>(simd, W::FLOOR), zero);
                weights[head] = W::exp(scores[head] - best, slopes[head]);
                arcs[head] = weights[head] + W::constant(floor);
                sum += weights[head].value();
                heads_left -= F::one();
            }
            product *= sum;
            for (lane, removed) in removed[..F::LANES].iter_mut().enumerate() {
                *removed += best[lane].widen();
            }
        }
        (removed, product)
    }

    /// Returns the first head that counts in the pivot of `word`.
    #[inline(always)]
    fn first_counted(&self, word: usize) -> usize {
        usize::from(word > 1 && self.roots == Roots::One)
    }

    #[inline(always)]
    fn eliminate(&mut self) {
        let (size, zero) = (self.size, W::constant(splat::<F, S>(self.simd, 0.0)));
        for word in (1..size).rev() {
            let (first, mut pivot) = (self.first_counted(word), zero);
            let (rows, own) = self.arcs.split_at_mut(word * size);
            for &arc in &own[first..word] {
                pivot = pivot + arc;
            }
            let inverse = pivot.recip();
            own[word] = inverse;
            let shares = &mut own[..word];
            for share in shares.iter_mut() {
                *share = *share * inverse;
            }
            for dep in (1..word).rev() {
                let from_word = rows[dep * size + word];
                for (arc, &share) in rows[dep * size..][..word].iter_mut().zip(&*shares) {
                    *arc = from_word.mul_add(share, *arc);
                }
            }
        }
    }

    #[inline(always)]
    fn differentiate(&mut self) {
        let (size, zero) = (self.size, W::constant(splat::<F, S>(self.simd, 0.0)));
        self.gradient.clear();
        self.gradient.resize(size * size, zero);
        for word in 1..size {
            let first = self.first_counted(word);
            let (rows, own) = self.gradient.split_at_mut(word * size);
            let (shares, by_shares) = (&self.arcs[word * size..][..word], &mut own[..word]);
            for dep in 1..word {
                let (from_word, mut dot) = (self.arcs[dep * size + word], zero);
                let row = &rows[dep * size..][..word];
                for head in 0..word {
                    by_shares[head] = from_word.mul_add(row[head], by_shares[head]);
                    dot = shares[head].mul_add(row[head], dot);
                }
                rows[dep * size + word] = dot;
            }
            let mut dependents = zero;
            for head in 0..word {
                dependents = shares[head].mul_add(by_shares[head], dependents);
            }
            let rest = W::constant(splat::<F, S>(self.simd, 1.0)) - dependents;
            let inverse = self.arcs[word * size + word];
            for (head, derivative) in by_shares.iter_mut().enumerate() {
                *derivative = (*derivative + if head < first { zero } else { rest }) * inverse;
            }
        }
    }

    /// Stages the results. Returns the sum of the derivatives' sizes, or NaN if anything
    /// overflowed.
    #[inline(always)]
    fn multiply(&mut self) -> F::Vector<S> {
        let (size, zero) = (self.size, splat::<F, S>(self.simd, 0.0));
        let (mut total, mut deps_left) = (zero, self.sizes - F::one());
        for dep in 1..size {
            let (mut sum, mut heads_left) = (zero, self.sizes);
            for arc in dep * size..(dep + 1) * size {
                let (result, derivative) = self.weights[arc].times_derivative(self.gradient[arc]);
                self.staged[arc] = result;
                sum += heads_left.simd_gt(zero).select(derivative, zero);
                heads_left -= F::one();
            }
            total += deps_left.simd_gt(zero).select(sum, zero);
            deps_left -= F::one();
        }
        total
    }

    #[inline(always)]
    fn write(&self, job: &mut Job<F, F>, lane: usize) {
        let (own_size, stride) = (job.words() + 1, job.output.len().isqrt());
        for dep in 1..own_size {
            let row = &mut job.output[dep * stride..][..own_size];
            for (arc, results) in row.iter_mut().zip(&self.staged[dep * self.size..]) {
                *arc = results[lane % F::LANES];
            }
        }
    }
}
