//! A sentence's arcs, into a chart and out of it.
//!
//! Every tree has one arc to each word, so a word's arcs may be scaled together at will.

use fearless_simd::prelude::*;
use ndarray::ArrayView2;

use super::cells::{Chart, Table};
use crate::Fault;
use crate::exp::floored_exp;
use crate::float::{Float, splat};
use crate::row::Row;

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

/// Loads scores less their word's best. Returns the sum of what was taken away.
#[inline(always)]
pub fn load_scores<F: Float, S: Simd>(
    simd: S,
    chart: &mut Chart<F>,
    sentence: usize,
    scores: ArrayView2<F>,
) -> Result<f64, Fault> {
    let (chart, mut removed) = (&mut chart.local(), 0.0);
    for dep in 1..chart.positions {
        let row = Row::new(scores, dep, 0);
        let best = row.best(simd, dep)?.score();
        row.visit(
            simd,
            f64::NEG_INFINITY,
            #[inline(always)]
            |start, _, scores| chart.store_vector::<S>(start, scores - best),
        );
        spread(chart, sentence, dep);
        removed += best.widen();
    }
    forbid_root_as_dependent(chart, sentence, F::neg_infinity());
    Ok(removed)
}

/// Loads weights, scaled so that the total should be near 1. Scores are first lowered by `drift`,
/// which is 0 for weights. Returns the log of what the total was divided by, and a bound on every
/// inside and outside value: that of letting each word take any head, or none.
#[inline(always)]
pub fn load_weights<F: Float, S: Simd>(
    simd: S,
    chart: &mut Chart<F>,
    sentence: usize,
    arcs: ArrayView2<F>,
    scale: Scale,
    drift: f64,
) -> Result<(f64, f64), Fault> {
    let chart = &mut chart.local();
    let (mut removed, mut factors, mut factor) = (0.0, 1.0, F::one());
    let growth_per_weight = F::of(TREES_PER_WORD * drift.exp() / (chart.positions + 3) as f64);
    let mut bound = 1.0;
    let zero = splat::<F, S>(simd, 0.0);
    for dep in 1..chart.positions {
        let row = Row::new(arcs, dep, 0);
        let best = row.best(simd, dep)?.score();
        let mut sum = zero;
        let (forbidden, log_best) = match scale {
            Scale::Log => (f64::NEG_INFINITY, best.widen() + drift),
            Scale::Linear if best > F::zero() => (0.0, best.widen().ln()),
            Scale::Linear => return Err(Fault::NoTree),
        };
        let mut unseen = F::zero();
        row.visit(
            simd,
            forbidden,
            #[inline(always)]
            |start, indices, arcs| {
                let weights = match scale {
                    Scale::Log => floored_exp::<F, S>(simd, arcs - best - F::of(drift)),
                    Scale::Linear => (arcs / best).max(F::of(F::FLOOR)),
                };
                let weights = arcs.simd_eq(F::of(forbidden)).select(zero, weights);
                chart.store_vector::<S>(start, weights * factor);
                sum += indices.simd_ge(unseen).select(weights, zero);
                unseen += F::of(F::LANES as f64);
            },
        );
        spread(chart, sentence, dep);
        removed += log_best;
        factors *= factor.widen();
        if factors < 1e-300 {
            removed -= std::mem::replace(&mut factors, 1.0).ln();
        }
        // A word with one clear head leaves the total as it is, and one with many multiplies it.
        // The next word makes up for that, so that this one need not wait for its own sum.
        let sum = sum.reduce_sum();
        bound *= (sum * factor).max(F::one()).widen();
        factor = (sum * growth_per_weight).max(F::one()).recip();
    }
    forbid_root_as_dependent(chart, sentence, F::zero());
    Ok((removed - factors.ln(), bound))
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
    let rows = square.chunks_exact_mut(square.len().isqrt());
    for (dep, row) in rows.enumerate().take(chart.positions).skip(1) {
        let first = chart.arcs_to(sentence, dep);
        for (head, arc) in row[..chart.positions].iter_mut().enumerate() {
            *arc = read(first + head * chart.pitch);
        }
    }
}

/// Moves a word's arcs, which are staged in the chart's first row, to their spans.
#[inline(always)]
fn spread<F: Float>(chart: &mut Chart<F>, sentence: usize, dep: usize) {
    let (positions, pitch) = (chart.positions, chart.pitch);
    let first = chart.arcs_to(sentence, dep);
    let (staged, spans) = chart.values().split_at_mut(first);
    for (&arc, span) in staged[..positions]
        .iter()
        .zip(spans.chunks_exact_mut(pitch))
    {
        span[0] = arc;
    }
}

#[inline(always)]
fn forbid_root_as_dependent<F: Float>(chart: &mut Chart<F>, sentence: usize, zero: F) {
    for width in 1..chart.positions {
        let index = chart.at(Table::ToLeft, width, sentence);
        chart.values()[index] = zero;
    }
}
