//! The outside pass: wide spans first, each gathering from the spans that it is a part of.
//!
//! Outside values are divided by the total, so that inside times outside is a marginal.

use fearless_simd::prelude::*;
use treeling_threads::Watch;

use super::cells::Chart;
use super::cells::Table::{
    Between, Left, LeftArc, OutsideLeft, OutsideRight, Right, RightArc, ToLeft, ToRight,
};
use super::semiring::Semiring;
use super::walk::{Swept, Walk};
use crate::float::{Float, MAX_LANES, splat};
use crate::{Fault, Roots, stop_if_cancelled};

/// Replaces each arc with its marginal, in the semiring.
///
/// For probabilities, returns for each sentence the most that a change of 1 in one span's values
/// could change a marginal.
#[inline(always)]
pub fn outside<R: Semiring<F, S>, F: Float, S: Simd>(
    simd: S,
    chart: &mut Chart<F>,
    roots: Roots,
    watch: &Watch,
) -> Result<[f64; MAX_LANES], Fault> {
    let mut chart = chart.local();
    let (zero, one) = (splat::<F, S>(simd, R::ZERO), splat::<F, S>(simd, R::ONE));
    let (next, pitch) = (chart.sentences, chart.pitch as isize);
    let widest = chart.positions - 1;
    let at_root = Chart::<F>::before(simd, 0, next);
    let (mut sensitivity, mut overflow) = (splat::<F, S>(simd, 0.0), splat::<F, S>(simd, 0.0));
    for table in [Right, Left, RightArc, LeftArc] {
        for width in 0..=widest {
            chart.clear_margins::<S>(table, width, zero);
        }
    }
    let mut swept = Swept::<R, 4>::new(R::empty(simd));
    for width in (1..=widest).rev() {
        stop_if_cancelled(watch)?;
        let row_len = chart.row_len(width);
        // Wider spans with the same start: (i, j+1), (i, j+2), ...
        let wider = |table| chart.at(table, width + 1, 0);
        let end = width * next;
        let rightwards = Walk {
            terms: |offset| (row_len - 1 - offset) >> next.ilog2(),
            factors: [
                (wider(OutsideRight), chart.at(Right, 1, end)),
                (wider(Between), chart.at(Left, 0, end + next)),
                (wider(OutsideLeft), chart.at(LeftArc, 1, end)),
            ],
            steps: (pitch, pitch),
            first_sum: 0,
        };
        // Wider spans with the same end: (i-1, j), (i-2, j), ...
        let earlier = |table, width| chart.at(table, width, 0) - next;
        let leftwards = Walk {
            terms: |offset: usize| ((offset + F::LANES).min(row_len) - 1) >> next.ilog2(),
            factors: [
                (earlier(OutsideRight, width + 1), earlier(RightArc, 1)),
                (earlier(Between, width + 1), earlier(Right, 0)),
                (earlier(OutsideLeft, width + 1), earlier(Left, 1)),
            ],
            steps: (pitch - next as isize, pitch - next as isize),
            first_sum: 1,
        };
        let vectors = row_len.div_ceil(F::LANES);
        swept.reset(vectors, widest - width);
        rightwards.sweep(simd, &chart, &mut swept);
        leftwards.sweep(simd, &chart, &mut swept);

        for vector in 0..vectors {
            let offset = vector * F::LANES;
            let sums = rightwards.finish(simd, &chart, &swept, offset, swept.sums(vector));
            let [mut right_arc, right, left, mut left_arc] =
                leftwards.finish(simd, &chart, &swept, offset, sums);

            let own = |table| chart.at(table, width, offset);
            let [to_right, to_left, between] = [own(ToRight), own(ToLeft), own(Between)];
            let [outside_right, outside_left] = [own(OutsideRight), own(OutsideLeft)];
            let inside_right = chart.load(simd, own(Right));
            let inside_left = chart.load(simd, own(Left));
            let inside_right_arc = chart.load(simd, own(RightArc));
            let inside_left_arc = chart.load(simd, own(LeftArc));
            let inside_between = chart.load(simd, between);

            let (mut right, left) = (right.total(), left.total());
            if width == widest {
                right = R::inverse(inside_right);
            } else if offset == 0 && roots == Roots::One {
                right = at_root.select(zero, right);
            }
            right_arc.add(right, one);
            left_arc.add(left, one);
            let (right_arc, left_arc) = (right_arc.total(), left_arc.total());
            let mut both = R::empty(simd);
            both.add(right_arc, chart.load(simd, to_right));
            both.add(left_arc, chart.load(simd, to_left));
            let both = both.total();

            let in_row = Chart::<F>::before(simd, offset, row_len);
            chart.store::<S>(outside_right, in_row.select(right, zero));
            chart.store::<S>(outside_left, in_row.select(left, zero));
            chart.store::<S>(between, in_row.select(both, zero));
            chart.store::<S>(to_right, R::times(inside_right_arc, right_arc));
            chart.store::<S>(to_left, R::times(inside_left_arc, left_arc));

            let (arcs, inside_arcs) = (right_arc + left_arc, inside_right_arc + inside_left_arc);
            let insides = (inside_right + inside_left) + (inside_arcs + inside_between);
            let effect = arcs.mul_add(inside_between, insides + (arcs + both) + (right + left));
            let effect = in_row.select(effect, splat::<F, S>(simd, 0.0));
            sensitivity = sensitivity.max(effect);
            overflow = effect.mul_add(F::zero(), overflow);
        }
        for table in [Between, OutsideRight, OutsideLeft] {
            chart.clear_margins::<S>(table, width, zero);
        }
    }
    let mut by_sentence = [0.0f64; MAX_LANES];
    for (lane, effect) in (sensitivity + overflow).as_slice().iter().enumerate() {
        let effect = if effect.is_nan() {
            f64::INFINITY
        } else {
            effect.widen()
        };
        by_sentence[lane & (next - 1)] = by_sentence[lane & (next - 1)].max(effect);
    }
    Ok(by_sentence)
}
