//! The inside pass: narrow spans first.

use fearless_simd::prelude::*;
use treeling_threads::Watch;

use super::cells::Chart;
use super::cells::Table::{Between, Left, LeftArc, Right, RightArc, ToLeft, ToRight};
use super::semiring::Semiring;
use super::walk::{Swept, Walk};
use crate::float::{Float, splat};
use crate::{Fault, Roots, stop_if_cancelled};

/// Fills the chart from its arcs. Lanes past the end of a row are left holding rubbish.
#[inline(always)]
pub fn inside<R: Semiring<F, S>, F: Float, S: Simd>(
    simd: S,
    chart: &mut Chart<F>,
    roots: Roots,
    watch: &Watch,
) -> Result<(), Fault> {
    let mut chart = chart.local();
    let (zero, one) = (splat::<F, S>(simd, R::ZERO), splat::<F, S>(simd, R::ONE));
    let (next, pitch) = (chart.sentences, chart.pitch as isize);
    let at_root = Chart::<F>::before(simd, 0, next);
    for offset in (0..chart.row_len(0)).step_by(F::LANES) {
        chart.store::<S>(chart.at(Right, 0, offset), one);
        chart.store::<S>(chart.at(Left, 0, offset), one);
    }
    let mut swept = Swept::<R, 3>::new(R::empty(simd));
    for width in 1..chart.positions {
        stop_if_cancelled(watch)?;
        // The terms that split a span strictly inside, at m = i+1, i+2, ...
        let first = |table| chart.at(table, 1, 0);
        let second = |table| chart.at(table, width - 1, next);
        let walk = Walk {
            terms: |_| width - 1,
            factors: [
                (first(Right), second(Left) + next - chart.pitch),
                (first(RightArc), second(Right)),
                (first(Left), second(LeftArc)),
            ],
            steps: (pitch, next as isize - pitch),
            first_sum: 0,
        };
        let vectors = chart.row_len(width).div_ceil(F::LANES);
        swept.reset(vectors, width - 1);
        walk.sweep(simd, &chart, &mut swept);

        for vector in 0..vectors {
            let offset = vector * F::LANES;
            let [mut between, mut right, mut left] =
                walk.finish(simd, &chart, &swept, offset, swept.sums(vector));

            // The terms in which one part is a single position.
            between.add(
                one,
                chart.load(simd, chart.at(Left, width - 1, offset + next)),
            );
            let between = between.total();
            let right_arc = R::times(chart.load(simd, chart.at(ToRight, width, offset)), between);
            let left_arc = R::times(chart.load(simd, chart.at(ToLeft, width, offset)), between);
            right.add(right_arc, one);
            left.add(one, left_arc);

            let mut right = right.total();
            if offset == 0 && roots == Roots::One && width + 1 < chart.positions {
                right = at_root.select(zero, right);
            }
            chart.store::<S>(chart.at(Between, width, offset), between);
            chart.store::<S>(chart.at(RightArc, width, offset), right_arc);
            chart.store::<S>(chart.at(LeftArc, width, offset), left_arc);
            chart.store::<S>(chart.at(Right, width, offset), right);
            chart.store::<S>(chart.at(Left, width, offset), left.total());
        }
    }
    Ok(())
}
