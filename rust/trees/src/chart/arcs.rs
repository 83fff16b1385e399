//! A sentence's arcs, into a chart and out of it.
//!
//! Every tree has one arc to each word, so a word's arcs may be scaled together at will.

use fearless_simd::prelude::*;
use ndarray::ArrayView2;

use super::cells::{Chart, Table};
use crate::Fault;
use crate::exp::floored_exp;
use crate::float::{Float, splat};
use crate::row::{Best, Row};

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
    let mut removed = 0.0;
    for dep in 1..chart.positions {
        let row = Row::new(scores, dep, 0);
        let best = best_of(simd, &row, dep)?;
        let staging = staging(chart);
        row.visit(
            simd,
            f64::NEG_INFINITY,
            #[inline(always)]
            |start, _, scores| chart.store::<S>(staging + start, scores - best),
        );
        spread(chart, sentence, dep, F::one());
        removed += best.widen();
    }
    forbid_root_as_dependent(chart, sentence, F::neg_infinity());
    Ok(removed)
}

/// Loads weights, scaled so that the total should be near 1. Returns the log of what the total
/// was divided by.
#[inline(always)]
pub fn load_weights<F: Float, S: Simd>(
    simd: S,
    chart: &mut Chart<F>,
    sentence: usize,
    arcs: ArrayView2<F>,
    scale: Scale,
) -> Result<f64, Fault> {
    let (mut removed, mut divisor) = (0.0, 1.0);
    let growth_per_weight = TREES_PER_WORD / (chart.positions + 3) as f64;
    let zero = splat::<F, S>(simd, 0.0);
    for dep in 1..chart.positions {
        let row = Row::new(arcs, dep, 0);
        let best = best_of(simd, &row, dep)?;
        let (staging, mut sum) = (staging(chart), zero);
        let (forbidden, log_best) = match scale {
            Scale::Log => (f64::NEG_INFINITY, best.widen()),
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
                    Scale::Log => floored_exp::<F, S>(simd, arcs - best),
                    Scale::Linear => (arcs / best).max(F::of(F::FLOOR)),
                };
                let weights = arcs.simd_eq(F::of(forbidden)).select(zero, weights);
                chart.store::<S>(staging + start, weights);
                sum += indices.simd_ge(unseen).select(weights, zero);
                unseen += F::of(F::LANES as f64);
            },
        );
        // A word with one clear head adds a factor of 1; one with many adds its mean weight's share.
        let growth = (sum.reduce_sum().widen() * growth_per_weight).max(1.0);
        spread(chart, sentence, dep, F::of(growth.recip()));
        removed += log_best;
        divisor /= F::of(growth.recip()).widen();
        if divisor > 1e300 {
            removed += std::mem::replace(&mut divisor, 1.0).ln();
        }
    }
    forbid_root_as_dependent(chart, sentence, F::zero());
    Ok(removed + divisor.ln())
}

/// Writes `convert` of what the chart holds for each arc to `marginals`, a square `[dep, head]`.
#[inline(always)]
pub fn read_marginals<F: Float>(
    chart: &Chart<F>,
    sentence: usize,
    marginals: &mut [F],
    convert: impl Fn(F) -> F,
) {
    let rows = marginals.chunks_exact_mut(marginals.len().isqrt());
    for (dep, row) in rows.enumerate().take(chart.positions).skip(1) {
        let (before, after) = row[..chart.positions].split_at_mut(dep);
        let [to_right, to_left] = chart.arcs_to(sentence, dep);
        for (heads, (mut index, step)) in [(before, to_right), (&mut after[1..], to_left)] {
            for marginal in heads {
                *marginal = convert(chart.get(index));
                index = index.wrapping_add_signed(step);
            }
        }
    }
}

#[inline(always)]
fn best_of<F: Float, S: Simd>(simd: S, row: &Row<F>, dep: usize) -> Result<F, Fault> {
    let best = Best::of_row(simd, row);
    if !best.is_usable() {
        return Err(Fault::NotFinite(dep));
    }
    Some(best.score())
        .filter(|score| score.is_finite())
        .ok_or(Fault::NoTree)
}

/// Room for one word's arcs in the order given: no arc has width 0, so this row is free.
#[inline(always)]
fn staging<F: Float>(chart: &Chart<F>) -> usize {
    chart.at(Table::ToRight, 0, 0)
}

/// Moves the staged arcs, times `factor`, to their spans.
#[inline(always)]
fn spread<F: Float>(chart: &mut Chart<F>, sentence: usize, dep: usize, factor: F) {
    let [to_right, to_left] = chart.arcs_to(sentence, dep);
    let (staging, positions) = (staging(chart), chart.positions);
    let (staged, spans) = chart.values().split_at_mut(staging + positions);
    let (before, after) = staged[staging..].split_at(dep);
    for (arcs, (index, step)) in [(before, to_right), (&after[1..], to_left)] {
        let mut index = index - staged.len();
        for &arc in arcs {
            spans[index] = arc * factor;
            index = index.wrapping_add_signed(step);
        }
    }
}

#[inline(always)]
fn forbid_root_as_dependent<F: Float>(chart: &mut Chart<F>, sentence: usize, zero: F) {
    for width in 1..chart.positions {
        let index = chart.at(Table::ToLeft, width, sentence);
        chart.values()[index] = zero;
    }
}
