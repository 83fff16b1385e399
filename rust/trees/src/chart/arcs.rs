//! A sentence's arcs, into a chart and out of it.
//!
//! Every tree has one arc to each word, so a word's arcs may be scaled together at will.

use fearless_simd::prelude::*;

use super::cells::{Chart, Table};
use crate::exp::floored_exp;
use crate::float::{Float, MAX_LANES, splat};
use crate::{Job, SentenceError};

/// There are about this many times more projective trees with each further word.
const TREES_PER_WORD: f64 = 6.75;

/// What the numbers given for arcs are.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Scale {
    /// Scores, which add up over a tree. `-inf` forbids an arc.
    Log,
    /// Weights from 0 up, which multiply over a tree. 0 forbids an arc.
    Linear,
}

/// Loads each job's scores less their word's best. Sets its fault, and sets its log-partition to
/// the sum of what was taken away.
#[inline(always)]
pub fn load_scores<F: Float, S: Simd, O>(simd: S, chart: &mut Chart<F>, group: &mut [Job<F, O>]) {
    let (chart, forbidden) = (&mut chart.local(), F::neg_infinity());
    spread(chart, group, forbidden);
    for offset in (0..chart.row_len(0)).step_by(F::LANES) {
        let columns = Columns::<F, S>::new(simd, chart, offset, forbidden);
        let best = columns.best(chart);
        // A lane with no arc must stay forbidden, and not become NaN.
        let finite_best = best.max(F::min_value());
        for step in 0..columns.count {
            columns.store(chart, step, columns.arcs(chart, step) - finite_best);
        }
        for lane in columns.lanes.clone() {
            let (sentence, dep) = columns.word(lane);
            take_away(&mut group[sentence], dep, best[lane].widen());
        }
    }
}

/// Loads each job's weights, scaled so that the total should be near 1. Scores are first lowered by
/// `drift`, which is 0 for weights. Sets the job's fault, and sets its log-partition to the log of
/// what the total was divided by.
///
/// Returns for each job a bound on every inside and outside value: that of letting each word take
/// any head, or none.
#[inline(always)]
pub fn load_weights<F: Float, S: Simd>(
    simd: S,
    chart: &mut Chart<F>,
    group: &mut [Job<F, F>],
    scale: Scale,
    drift: f64,
) -> [f64; MAX_LANES] {
    let (chart, zero) = (&mut chart.local(), splat::<F, S>(simd, 0.0));
    let forbidden = match scale {
        Scale::Log => F::neg_infinity(),
        Scale::Linear => F::zero(),
    };
    spread(chart, group, forbidden);
    let growth_per_weight = F::of(TREES_PER_WORD * drift.exp() / (chart.positions + 3) as f64);
    let (mut bounds, mut factors) = ([1.0; MAX_LANES], [1.0; MAX_LANES]);
    for offset in (0..chart.row_len(0)).step_by(F::LANES) {
        let columns = Columns::<F, S>::new(simd, chart, offset, forbidden);
        let (best, mut sum) = (columns.best(chart), zero);
        for step in 0..columns.count {
            let arcs = columns.arcs(chart, step);
            let weights = match scale {
                Scale::Log => floored_exp::<F, S>(simd, arcs - best - F::of(drift)),
                Scale::Linear => (arcs / best).max(F::of(F::FLOOR)),
            };
            let weights = arcs.simd_eq(forbidden).select(zero, weights);
            columns.store(chart, step, weights);
            sum += weights;
        }
        // A word with one clear head leaves the total as it is, and one with many multiplies it.
        let factor = (sum * growth_per_weight).max(F::one()).recip();
        for step in 0..columns.count {
            columns.store(chart, step, columns.load(chart, step) * factor);
        }
        let bound = (sum * factor).max(F::one());
        for lane in columns.lanes.clone() {
            let ((sentence, dep), best) = (columns.word(lane), best[lane].widen());
            let job = &mut group[sentence];
            match scale {
                Scale::Log => take_away(job, dep, best + drift),
                Scale::Linear => take_away(job, dep, best.ln()),
            }
            bounds[sentence] *= bound[lane].widen();
            factors[sentence] *= factor[lane].widen();
            if factors[sentence] < 1e-300 {
                job.log_partition -= std::mem::replace(&mut factors[sentence], 1.0).ln();
            }
        }
    }
    for (job, factors) in group.iter_mut().zip(factors) {
        job.log_partition -= factors.ln();
    }
    bounds
}

/// Counts a word's best score in its job's log-partition, or notes what is wrong with it.
#[inline(always)]
fn take_away<F, O>(job: &mut Job<F, O>, dep: usize, best: f64) {
    job.log_partition += best;
    if !best.is_finite() {
        job.fault = job.fault.or(Some(match best.is_nan() {
            true => SentenceError::NotFinite(dep),
            false => SentenceError::NoTree,
        }));
    }
}

/// The arcs to the words of one vector of a row. A step takes each word's next head.
struct Columns<F: Float, S: Simd> {
    /// Where the first step's arcs are.
    first: usize,
    count: usize,
    /// The heads of the first step, some of which lie before ROOT.
    heads: F::Vector<S>,
    /// The lanes that hold words.
    lanes: std::ops::Range<usize>,
    offset: usize,
    sentences: usize,
    forbidden: F::Vector<S>,
}

impl<F: Float, S: Simd> Columns<F, S> {
    #[inline(always)]
    fn new(simd: S, chart: &Chart<F>, offset: usize, forbidden: F) -> Self {
        let (sentences, shift) = (chart.sentences, chart.sentences.trailing_zeros());
        let lanes = sentences.saturating_sub(offset)..F::LANES.min(chart.row_len(0) - offset);
        let (first_dep, last_dep) = (offset >> shift, (offset + lanes.end - 1) >> shift);
        let mut heads = splat::<F, S>(simd, f64::INFINITY);
        for lane in lanes.clone() {
            heads[lane] = F::of(f64::from(
                ((offset + lane) >> shift) as i32 - last_dep as i32,
            ));
        }
        Self {
            first: chart.at(Table::ToLeft, 0, offset) - last_dep * chart.pitch,
            count: chart.positions + last_dep - first_dep,
            heads,
            lanes,
            offset,
            sentences,
            forbidden: F::Vector::splat(simd, forbidden),
        }
    }

    /// Returns the sentence and the position of a lane's word.
    #[inline(always)]
    fn word(&self, lane: usize) -> (usize, usize) {
        let place = self.offset + lane;
        (
            place & (self.sentences - 1),
            place >> self.sentences.trailing_zeros(),
        )
    }

    #[inline(always)]
    fn load(&self, chart: &Chart<F>, step: usize) -> F::Vector<S> {
        chart.load_vector(self.heads.token(), self.first + step * chart.pitch)
    }

    #[inline(always)]
    fn store(&self, chart: &mut Chart<F>, step: usize, arcs: F::Vector<S>) {
        chart.store_vector::<S>(self.first + step * chart.pitch, arcs);
    }

    /// Returns a step's arcs, with those that do not exist forbidden.
    #[inline(always)]
    fn arcs(&self, chart: &Chart<F>, step: usize) -> F::Vector<S> {
        let heads = self.heads + F::of(f64::from(step as i32));
        let end = F::of(f64::from(chart.positions as i32));
        let exists = heads.simd_ge(F::zero()) & heads.simd_lt(end);
        exists.select(self.load(chart, step), self.forbidden)
    }

    /// Returns each word's best arc, or NaN if one is NaN or `+inf`.
    #[inline(always)]
    fn best(&self, chart: &Chart<F>) -> F::Vector<S> {
        let (simd, mut best) = (self.heads.token(), self.forbidden);
        let mut usable = best.simd_eq(best);
        for step in 0..self.count {
            let arcs = self.arcs(chart, step);
            usable &= arcs.simd_lt(F::infinity());
            best = best.max(arcs);
        }
        usable.select(best, splat::<F, S>(simd, f64::NAN))
    }
}

/// Gives each loaded arc the tangent that `convert` makes of its value and of its entry in
/// `direction`, which is `[dep, head]`.
#[inline(never)]
pub fn load_tangents<F: Float>(
    chart: &mut Chart<F>,
    sentence: usize,
    direction: &[F],
    convert: impl Fn(F, F) -> F,
) {
    let (pitch, to_tangents) = (chart.pitch, chart.to_tangents());
    for (dep, row) in direction.chunks_exact(chart.positions).enumerate().skip(1) {
        let first = chart.arcs_to(sentence, dep);
        let values = chart.values();
        for (head, &slope) in row.iter().enumerate() {
            let index = first + head * pitch;
            values[index + to_tangents] = convert(values[index], slope);
        }
    }
    for width in 1..chart.positions {
        let index = chart.at(Table::ToLeft, width, sentence) + to_tangents;
        chart.values()[index] = F::zero();
    }
}

/// Fills `square`, `[dep, head]`, with `read` of the index of each arc in the chart.
#[inline(never)]
pub fn read_arcs<F: Float>(
    chart: &Chart<F>,
    sentence: usize,
    square: &mut [F],
    mut read: impl FnMut(usize) -> F,
) {
    let stride = square.len().isqrt();
    for dep in 1..chart.positions {
        let first = chart.arcs_to(sentence, dep);
        for (head, arc) in square[dep * stride..][..chart.positions]
            .iter_mut()
            .enumerate()
        {
            *arc = read(first + head * chart.pitch);
        }
    }
}

/// Copies each job's arcs to their spans, and resets its results.
#[inline(always)]
fn spread<F: Float, O>(chart: &mut Chart<F>, group: &mut [Job<F, O>], forbidden: F) {
    let pitch = chart.pitch;
    for job in group.iter_mut() {
        (job.log_partition, job.fault) = (0.0, None);
    }
    // The sentences' arcs to one position share their cache lines.
    for dep in 1..chart.positions {
        for (sentence, job) in group.iter().enumerate() {
            let (first, row) = (chart.arcs_to(sentence, dep), job.scores.row(dep));
            let column = &mut chart.values()[first..];
            for head in 0..row.len() {
                column[head * pitch] = row[head];
            }
            column[dep * pitch] = forbidden;
        }
    }
}
