//! Entropies, divergences and covariances, for trees of either kind.
//!
//! All come from log-partitions, marginals, and the covariance of each arc with a direction: the
//! sum of some number over a tree's arcs. That is also the marginals' derivative in that direction.

use fearless_simd::prelude::*;
use ndarray::{Array2, ArrayView2};

use crate::decoder::cached_groups;
use crate::float::splat;
use crate::precision::{is_huge, relative_to};
use crate::row::{ArgMax, Row};
use crate::simd::dispatch;
use crate::tree::{UNKNOWN, score_of};
use crate::{Decoder, Float, Job, MAX_SCORE_DEFICIT, Want};

/// An entropy or a divergence is a difference. If its terms exceed it by more than this factor,
/// and exceed this too, their rounding could show, and it is found again more precisely.
const MAX_CANCELLATION: f64 = 64.0;

/// The number whose sum over a tree's arcs is measured.
#[derive(Clone, Copy, PartialEq)]
pub enum Measure {
    /// The job's other array. Its expectation is the value, and the covariances are the output.
    Covariance,
    /// The scores. The entropy is the value, and its gradient is the output.
    Entropy,
    /// The scores less the other array. The divergence from that array's distribution is the
    /// value, and its gradient by the scores is the output.
    Divergence,
}

impl Decoder<'_> {
    /// Sets each job's value and any output, as `measure` says.
    pub fn measure<'q, F: Float>(
        self,
        jobs: &mut [Job<F, F>],
        measure: Measure,
        other_of: impl Fn(usize) -> ArrayView2<'q, F>,
    ) {
        let mut room = Vec::new();
        for group in cached_groups(jobs) {
            let others: Vec<_> = group.iter().map(|job| other_of(job.sentence)).collect();
            let terms = self.measure_group(group, &others, measure, false, &mut room);
            for ((job, other), term) in group.iter_mut().zip(others).zip(terms) {
                let is_rounded =
                    !term.is_finite() || term > MAX_CANCELLATION * (1.0 + job.value.abs());
                if job.fault.is_none() && measure != Measure::Covariance && is_rounded {
                    self.measure_precisely(job, other, measure);
                }
            }
        }
    }

    #[cold]
    fn measure_precisely<F: Float>(
        self,
        job: &mut Job<F, F>,
        other: ArrayView2<F>,
        measure: Measure,
    ) {
        self.redo_relative(job, |jobs, best| {
            let other = relative_to(other, best);
            let terms = self.measure_group(jobs, &[other.view()], measure, true, &mut Vec::new());
            if terms[0].is_nan() {
                // The divergence overflowed.
                jobs[0].value = f64::INFINITY;
                jobs[0].output.fill(0.0);
            }
        });
    }

    /// Measures jobs of equal length, and returns the size of the largest term rounded in each
    /// value. `is_relative` says that the scores come from [`Self::redo_relative`].
    fn measure_group<F: Float>(
        self,
        group: &mut [Job<F, F>],
        others: &[ArrayView2<F>],
        measure: Measure,
        is_relative: bool,
        room: &mut Vec<F>,
    ) -> Vec<f64> {
        // Tangents stay consistent with each other where marginals found from large logs do not.
        let by_tangents = is_relative || !group[0].output.is_empty();
        let area = group[0].scores.len();
        room.resize(2 * area * group.len(), F::zero());
        let (directions, marginals) = room.split_at_mut(area * group.len());
        let mut centres = Vec::with_capacity(group.len());
        dispatch!(simd => {
            for ((job, &other), direction) in group.iter().zip(others).zip(directions.chunks_exact_mut(area)) {
                centres.push(match measure {
                    Measure::Covariance => centre(simd, job.scores, other, is_relative, direction, #[inline(always)] |_, other| other),
                    Measure::Entropy => centre(simd, job.scores, other, is_relative, direction, #[inline(always)] |score, _| -score),
                    Measure::Divergence => centre(simd, job.scores, other, is_relative, direction, #[inline(always)] |score, other| {
                        other.simd_eq(F::neg_infinity()).select(splat::<F, _>(simd, 0.0), score - other)
                    }),
                });
            }
        });

        let squares = directions
            .chunks_exact(area)
            .zip(marginals.chunks_exact_mut(area));
        let mut solved: Vec<_> = (group.iter_mut().zip(squares))
            .map(|(job, (direction, marginals))| {
                let output = if !job.output.is_empty() {
                    &mut *job.output
                } else {
                    marginals
                };
                Job {
                    direction,
                    ..Job::new(job.sentence, job.scores.reborrow(), output)
                }
            })
            .collect();
        self.solve(
            &mut solved,
            if by_tangents {
                Want::Covariances
            } else {
                Want::Marginals
            },
        );
        let results: Vec<_> = dispatch!(simd => {
            let mut results = Vec::with_capacity(solved.len());
            for job in &solved {
                let expectation = if by_tangents { job.value } else { dot(simd, job.output, job.direction) };
                results.push((expectation, job.log_partition, job.fault));
            }
            results
        });

        let mut terms = Vec::with_capacity(group.len());
        for ((job, (centre, largest)), (expectation, log_partition, fault)) in
            group.iter_mut().zip(centres).zip(results)
        {
            job.fault = fault;
            job.value = match measure {
                Measure::Covariance => centre + expectation,
                Measure::Entropy => ((log_partition + centre) + expectation).max(0.0),
                Measure::Divergence => (centre - log_partition) + expectation,
            };
            terms.push(match measure {
                _ if expectation.is_nan() => f64::NAN,
                _ if is_huge(log_partition) || is_huge(centre) => f64::INFINITY,
                Measure::Divergence => expectation.abs().max(largest),
                _ => expectation.abs(),
            });
        }
        if measure == Measure::Divergence {
            self.add_other_totals(group, others);
        }
        terms
    }

    /// Completes divergences with the log-partitions of the second distributions.
    fn add_other_totals<F: Float>(self, group: &mut [Job<F, F>], others: &[ArrayView2<F>]) {
        let mut totals: Vec<_> = others
            .iter()
            .map(|&other| Job::new(0, other, &mut []))
            .collect();
        self.solve(&mut totals, Want::Total);
        for (job, other) in group.iter_mut().zip(totals) {
            job.fault = job.fault.or(other.fault);
            job.value = (job.value + other.log_partition).max(0.0);
            if job.fault.is_none() && self.needs_forbidden_arc(job.scores, other.scores) {
                job.value = f64::INFINITY;
                job.output.fill(F::zero());
            }
        }
    }

    /// Returns whether some tree that `scores` allow has an arc that `other` forbids. A marginal
    /// could not tell, since it may underflow.
    fn needs_forbidden_arc<F: Float>(self, scores: ArrayView2<F>, other: ArrayView2<F>) -> bool {
        let forbidden = F::neg_infinity();
        if !other.fold(false, |any, &score| any | (score == forbidden)) {
            return false;
        }
        let counts = Array2::from_shape_fn(scores.dim(), |arc| match scores[arc] == forbidden {
            true => forbidden,
            false => F::of(f64::from(other[arc] == forbidden)),
        });
        let mut heads = vec![UNKNOWN; scores.nrows()];
        let mut most = [Job::new(0, counts.view(), &mut heads)];
        self.best(&mut most);
        most[0].fault.is_none() && score_of(counts.view(), &heads) > 0.0
    }
}

/// Fills `direction` with `combine` of the two arrays, less its value at each word's best arc, and
/// with 0 where there is no arc. Every tree's sum changes alike, and the sums of likely trees
/// become small; those of relative scores already are. Returns the sum of what was taken away, and
/// the size of its largest term.
#[inline(always)]
fn centre<F: Float, S: Simd>(
    simd: S,
    scores: ArrayView2<F>,
    other: ArrayView2<F>,
    is_relative: bool,
    direction: &mut [F],
    combine: impl Fn(F::Vector<S>, F::Vector<S>) -> F::Vector<S>,
) -> (f64, f64) {
    let (size, zero) = (scores.nrows(), splat::<F, S>(simd, 0.0));
    let (mut removed, mut largest) = (0.0, 0.0f64);
    direction[..size].fill(F::zero());
    for dep in 1..size {
        let slopes = &mut direction[dep * size..][..size];
        let (row, other_row) = (Row::new(scores, dep, 0), Row::new(other, dep, 0));
        // The solver reports a row that has no best arc.
        let best = ArgMax::of_row(simd, &row);
        let best_score = F::Vector::splat(simd, best.score());
        let other_at_best = other.get([dep, best.index()]).copied().unwrap_or(F::zero());
        let middle = match is_relative {
            true => zero,
            false => combine(best_score, F::Vector::splat(simd, other_at_best)),
        };
        removed += middle[0].widen();
        largest = largest.max(middle[0].widen().abs());
        row.visit(
            simd,
            f64::NEG_INFINITY,
            #[inline(always)]
            |start, _, scores| {
                let centred = combine(scores, other_row.load(simd, start, 0.0)) - middle;
                // A mask near the lowest float may overflow, and its arc has no weight.
                let centred = (scores - best_score)
                    .simd_gt(F::of(-10.0 * MAX_SCORE_DEFICIT))
                    .select(centred, zero);
                match slopes.get_mut(start..start + F::LANES) {
                    Some(slopes) => centred.store_slice(slopes),
                    None => slopes.copy_from_slice(&centred.as_slice()[..size]),
                }
            },
        );
    }
    (removed, largest)
}

#[inline(always)]
fn dot<F: Float, S: Simd>(simd: S, left: &[F], right: &[F]) -> f64 {
    // Short runs, so that a long sentence's sum is not rounded in `f32`.
    let mut total = 0.0;
    for (left, right) in left.chunks(512).zip(right.chunks(512)) {
        let (left, right) = (left.chunks_exact(F::LANES), right.chunks_exact(F::LANES));
        for (&x, &y) in left.remainder().iter().zip(right.remainder()) {
            total += (x * y).widen();
        }
        let mut sums = splat::<F, S>(simd, 0.0);
        for (left, right) in left.zip(right) {
            sums += F::Vector::from_slice(simd, left) * F::Vector::from_slice(simd, right);
        }
        total += sums.reduce_sum().widen();
    }
    total
}
