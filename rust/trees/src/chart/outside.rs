//! The outside pass: wide spans first, each gathering from the spans that it is a part of.
//!
//! Outside values are divided by the total, so that inside times outside is a marginal.

use fearless_simd::prelude::*;
use treeling_threads::Watch;

use super::cells::Chart;
use super::cells::Table::{
    Between, Left, LeftArc, OutsideLeft, OutsideRight, Right, RightArc, ToLeft, ToRight,
};
use super::semiring::{Semiring, constant, select};
use super::walk::{Block, Walk, row_in_tile};
use crate::float::{Float, MAX_LANES, splat};
use crate::{Roots, SentenceError, stop_if_cancelled};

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
) -> Result<[f64; MAX_LANES], SentenceError> {
    let mut chart = chart.local();
    let (zero, one) = (
        constant::<F, S>(simd, R::ZERO),
        constant::<F, S>(simd, R::ONE),
    );
    let next = chart.sentences;
    let widest = chart.positions - 1;
    let at_root = Chart::<F>::before(simd, 0, next);
    let (mut sensitivity, mut overflow) = (splat::<F, S>(simd, 0.0), splat::<F, S>(simd, 0.0));
    for table in [Right, Left, RightArc, LeftArc] {
        for width in 0..=widest {
            chart.clear_margins::<R, S>(table, width, zero);
        }
    }
    let mut block = Block::<R, 4>::new(R::empty(simd), chart.positions);
    for width in (1..=widest).rev() {
        stop_if_cancelled(watch)?;
        let row_len = chart.row_len(width);
        let vectors = row_len.div_ceil(F::LANES);
        let row = (widest - width) & (block.widths - 1);
        if row == 0 {
            let longest = chart.row_len(width + 1 - block.widths.min(width));
            block.begin(
                width,
                longest.div_ceil(F::LANES),
                widest - width + block.widths - 1,
            );
            block.sweep(simd, &chart, |row| same_start(&chart, width - row));
            block.sweep(simd, &chart, |row| same_end(&chart, width - row));
        }
        let of_tile = width + row_in_tile(row);
        let rightwards = [same_start(&chart, width), same_start(&chart, of_tile)];
        let leftwards = [same_end(&chart, width), same_end(&chart, of_tile)];

        for vector in 0..vectors {
            let offset = vector * F::LANES;
            // The walk that was swept last goes on first, so that the order of terms is fixed.
            let sums = block.finish(
                simd,
                &chart,
                &leftwards,
                row,
                offset,
                block.sums(row, vector),
            );
            let [mut right_arc, right, left, mut left_arc] =
                block.finish(simd, &chart, &rightwards, row, offset, sums);

            let own = |table| chart.at(table, width, offset);
            let [to_right, to_left, between] = [own(ToRight), own(ToLeft), own(Between)];
            let [outside_right, outside_left] = [own(OutsideRight), own(OutsideLeft)];
            let inside_right = chart.load::<R, S>(simd, own(Right));
            let inside_left = chart.load::<R, S>(simd, own(Left));
            let inside_right_arc = chart.load::<R, S>(simd, own(RightArc));
            let inside_left_arc = chart.load::<R, S>(simd, own(LeftArc));
            let inside_between = chart.load::<R, S>(simd, between);

            let (mut right, left) = (right.total(), left.total());
            if width == widest {
                right = R::inverse(inside_right);
            } else if offset == 0 && roots == Roots::One {
                right = select::<F, S>(at_root, zero, right);
            }
            right_arc.add(right, one);
            left_arc.add(left, one);
            let (right_arc, left_arc) = (right_arc.total(), left_arc.total());
            let mut both = R::empty(simd);
            both.add(right_arc, chart.load::<R, S>(simd, to_right));
            both.add(left_arc, chart.load::<R, S>(simd, to_left));
            let both = both.total();

            let in_row = Chart::<F>::before(simd, offset, row_len);
            chart.store::<R, S>(outside_right, select::<F, S>(in_row, right, zero));
            chart.store::<R, S>(outside_left, select::<F, S>(in_row, left, zero));
            chart.store::<R, S>(between, select::<F, S>(in_row, both, zero));
            chart.store::<R, S>(to_right, R::times(inside_right_arc, right_arc));
            chart.store::<R, S>(to_left, R::times(inside_left_arc, left_arc));

            let arcs = (right_arc + left_arc).value;
            let inside_arcs = inside_right_arc + inside_left_arc;
            let insides = ((inside_right + inside_left) + (inside_arcs + inside_between)).value;
            let outsides = (arcs + both.value) + (right + left).value;
            let effect = arcs.mul_add(inside_between.value, insides + outsides);
            let effect = in_row.select(effect, splat::<F, S>(simd, 0.0));
            sensitivity = sensitivity.max(effect);
            overflow = effect.mul_add(F::zero(), overflow);
        }
        for table in [Between, OutsideRight, OutsideLeft] {
            chart.clear_margins::<R, S>(table, width, zero);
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

/// Returns the terms from wider spans with the same start: (i, j+1), (i, j+2), ...
#[inline(always)]
fn same_start<F: Float>(chart: &Chart<F>, width: usize) -> Walk<impl Fn(usize) -> usize + use<F>> {
    let (next, pitch, row_len) = (chart.sentences, chart.pitch as isize, chart.row_len(width));
    let wider = |table| chart.at(table, width + 1, 0);
    let (end, shift) = (width * next, next.trailing_zeros());
    Walk {
        terms: move |offset: usize| row_len.saturating_sub(offset + 1) >> shift,
        factors: [
            (wider(OutsideRight), chart.at(Right, 1, end)),
            (wider(Between), chart.at(Left, 0, end + next)),
            (wider(OutsideLeft), chart.at(LeftArc, 1, end)),
        ],
        steps: (pitch, pitch),
        lag: 1,
        row_step: pitch - next as isize,
        first_sum: 0,
    }
}

/// Returns the terms from wider spans with the same end: (i-1, j), (i-2, j), ...
#[inline(always)]
fn same_end<F: Float>(chart: &Chart<F>, width: usize) -> Walk<impl Fn(usize) -> usize + use<F>> {
    let (next, pitch, row_len) = (chart.sentences, chart.pitch as isize, chart.row_len(width));
    let earlier = |table, width| chart.at(table, width, 0) - next;
    let shift = next.trailing_zeros();
    Walk {
        terms: move |offset: usize| match offset < row_len {
            true => ((offset + F::LANES).min(row_len) - 1) >> shift,
            false => 0,
        },
        factors: [
            (earlier(RightArc, 1), earlier(OutsideRight, width + 1)),
            (earlier(Right, 0), earlier(Between, width + 1)),
            (earlier(Left, 1), earlier(OutsideLeft, width + 1)),
        ],
        steps: (pitch - next as isize, pitch - next as isize),
        lag: 0,
        row_step: -pitch,
        first_sum: 1,
    }
}
