//! The inside pass: narrow spans first.

use fearless_simd::prelude::*;
use treeling_threads::Watch;

use super::cells::Chart;
use super::cells::Table::{Between, Left, LeftArc, Right, RightArc, ToLeft, ToRight};
use super::semiring::{Semiring, constant, select};
use super::walk::{Swept, Walk};
use crate::float::Float;
use crate::{Fault, Roots, stop_if_cancelled};

/// Fills the chart from its arcs, up to `widest`. Lanes past the end of a row are left holding rubbish.
#[inline(always)]
pub fn inside<R: Semiring<F, S>, F: Float, S: Simd>(
    simd: S,
    chart: &mut Chart<F>,
    widest: usize,
    roots: Roots,
    watch: &Watch,
) -> Result<(), Fault> {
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
    let mut swept = Swept::<R, 3>::new(R::empty(simd), chart.positions);
    for width in 1..=widest {
        stop_if_cancelled(watch)?;
        let vectors = chart.row_len(width).div_ceil(F::LANES);
        let row = (width - 1) & (swept.widths - 1);
        if row == 0 && swept.reset(vectors, width - 1) {
            let rows = swept.widths.min(widest + 1 - width);
            swept.sweep(simd, &chart, rows, |row| splits(&chart, width + row));
        }
        let walk = splits(&chart, width);

        for vector in 0..vectors {
            let offset = vector * F::LANES;
            let [mut between, mut right, mut left] =
                walk.finish(simd, &chart, &swept, offset, swept.sums(row, vector));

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
        first_sum: 0,
    }
}
