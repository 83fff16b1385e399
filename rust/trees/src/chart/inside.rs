//! The inside pass: narrow spans first.

use fearless_simd::prelude::*;
use treeling_threads::Watch;

use super::cells::Chart;
use super::cells::Table::{Between, Left, LeftArc, Right, RightArc, ToLeft, ToRight};
use super::semiring::{Semiring, constant, select};
use super::walk::{Block, Walk, row_in_tile};
use crate::float::{Float, MAX_LANES, splat};
use crate::{Roots, SentenceError, stop_if_cancelled};

/// Fills the chart from its arcs, up to `widest`. Lanes past the end of a row are left holding
/// rubbish.
#[inline(always)]
pub fn inside<R: Semiring<F, S>, F: Float, S: Simd>(
    simd: S,
    chart: &mut Chart<F>,
    widest: usize,
    roots: Roots,
    watch: &Watch,
) -> Result<(), SentenceError> {
    let mut chart = chart.local();
    let (zero, one) = (
        constant::<F, S>(simd, R::ZERO),
        constant::<F, S>(simd, R::ONE),
    );
    let next = chart.sentences;
    let at_root = Chart::<F>::before(simd, 0, next);
    for offset in (0..chart.row_len(0)).step_by(F::LANES) {
        chart.store::<R, S>(chart.at(Right, 0, offset), one);
        chart.store::<R, S>(chart.at(Left, 0, offset), one);
    }
    let mut block = Block::<R, 3>::new(R::empty(simd), chart.positions);
    for width in 1..=widest {
        stop_if_cancelled(watch)?;
        let vectors = chart.row_len(width).div_ceil(F::LANES);
        let row = (width - 1) & (block.widths - 1);
        if row == 0 {
            block.begin(widest + 1 - width, vectors, width - 1);
            block.sweep(simd, &chart, |row| splits(&chart, width + row));
        }
        let walks = [
            splits(&chart, width),
            splits(&chart, width - row_in_tile(row)),
        ];

        for vector in 0..vectors {
            let offset = vector * F::LANES;
            let [mut between, mut right, mut left] =
                block.finish(simd, &chart, &walks, row, offset, block.sums(row, vector));

            // The terms in which one part is a single position.
            between.add(
                one,
                chart.load::<R, S>(simd, chart.at(Left, width - 1, offset + next)),
            );
            let between = between.total();
            let right_arc = R::times(
                chart.load::<R, S>(simd, chart.at(ToRight, width, offset)),
                between,
            );
            let left_arc = R::times(
                chart.load::<R, S>(simd, chart.at(ToLeft, width, offset)),
                between,
            );
            right.add(right_arc, one);
            left.add(one, left_arc);

            let mut right = right.total();
            if offset == 0 && roots == Roots::One && width + 1 < chart.positions {
                right = select::<F, S>(at_root, zero, right);
            }
            chart.store::<R, S>(chart.at(Between, width, offset), between);
            chart.store::<R, S>(chart.at(RightArc, width, offset), right_arc);
            chart.store::<R, S>(chart.at(LeftArc, width, offset), left_arc);
            chart.store::<R, S>(chart.at(Right, width, offset), right);
            chart.store::<R, S>(chart.at(Left, width, offset), left.total());
        }
    }
    Ok(())
}

/// Returns, for each sentence of a filled chart of probabilities, the least value of a complete
/// span and the largest of any but an arc's. ROOT's spans that no tree has are left out.
#[inline(always)]
pub fn range_of_spans<F: Float, S: Simd>(simd: S, chart: &Chart<F>) -> [(f64, f64); MAX_LANES] {
    let (next, one) = (chart.sentences, splat::<F, S>(simd, 1.0));
    let (mut least, mut largest) = (one, one);
    for width in 1..chart.positions {
        let row_len = chart.row_len(width);
        for offset in (0..row_len).step_by(F::LANES) {
            let in_row = Chart::<F>::before(simd, offset, row_len);
            let right = chart.load_vector(simd, chart.at(Right, width, offset));
            let left = chart.load_vector(simd, chart.at(Left, width, offset));
            let between = chart.load_vector(simd, chart.at(Between, width, offset));
            let left = Chart::<F>::before(simd, offset, next).select(one, left);
            let right = right.simd_eq(F::zero()).select(one, right);
            least = least.min(in_row.select(right.min(left), one));
            largest = largest.max(in_row.select(right.max(left).max(between), one));
        }
    }
    let mut ranges = [(1.0f64, 1.0f64); MAX_LANES];
    for lane in 0..F::LANES {
        let range = &mut ranges[lane & (next - 1)];
        *range = (
            range.0.min(least[lane].widen()),
            range.1.max(largest[lane].widen()),
        );
    }
    ranges
}

/// Returns the terms that split a span strictly inside, at m = i+1, i+2, ...
#[inline(always)]
fn splits<F: Float>(chart: &Chart<F>, width: usize) -> Walk<impl Fn(usize) -> usize + use<F>> {
    let (next, pitch, row_len) = (chart.sentences, chart.pitch as isize, chart.row_len(width));
    let first = |table| chart.at(table, 1, 0);
    let second = |table| chart.at(table, width - 1, next);
    Walk {
        terms: move |offset| if offset < row_len { width - 1 } else { 0 },
        factors: [
            (first(Right), second(Left) + next - chart.pitch),
            (first(RightArc), second(Right)),
            (first(Left), second(LeftArc)),
        ],
        steps: (pitch, next as isize - pitch),
        lag: 0,
        row_step: pitch,
        first_sum: 0,
    }
}
