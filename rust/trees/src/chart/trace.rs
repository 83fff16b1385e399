//! Following splits down from the whole sentence to a tree.

use std::hint::select_unpredictable;

use super::cells::Chart;
use super::cells::Table::{Between, Left, LeftArc, Right, RightArc};
use crate::Float;

/// A head, and the far end of its dependents on one side.
#[derive(Clone, Copy, Default)]
pub struct Side {
    head: usize,
    end: usize,
}

/// The ways to cut a span in two.
#[derive(Clone, Copy)]
pub struct Splits<'c, F> {
    chart: &'c Chart<'c, F>,
    whole: usize,
    /// Where the two parts of the first way are.
    parts: (usize, usize),
    pub count: usize,
}

impl<F: Float> Splits<'_, F> {
    /// Returns the values of the two parts of a split.
    #[inline(always)]
    pub fn parts(&self, split: usize) -> (F, F) {
        let Chart {
            pitch, sentences, ..
        } = *self.chart;
        (
            self.chart.get(self.parts.0 + split * pitch),
            self.chart.get(self.parts.1 - split * (pitch - sentences)),
        )
    }

    /// Returns the score of a split, in a chart of scores.
    #[inline(always)]
    pub fn score(&self, split: usize) -> F {
        let (first, second) = self.parts(split);
        first + second
    }

    /// Returns the first split that gave the span its score, in a chart of best scores.
    #[inline(always)]
    pub fn best(&self) -> usize {
        let (best, mut split) = (self.chart.get(self.whole), 0);
        while (self.score(split) < best) & (split + 1 < self.count) {
            split += 1;
        }
        split
    }
}

/// Writes the heads of the tree that `choose` picks, split by split. Each tree has just one such
/// sequence of choices, two for each word.
#[inline(never)]
pub fn trace<F: Float>(
    chart: &Chart<F>,
    sentence: usize,
    pending: &mut Vec<Side>,
    heads: &mut [i64],
    mut choose: impl FnMut(Splits<F>) -> usize,
) {
    let span = |table, start, end| chart.span(table, sentence, start, end);
    pending.resize(chart.positions + 1, Side::default());
    let pending = pending.as_mut_slice();
    pending[0] = Side {
        head: 0,
        end: chart.positions - 1,
    };
    let mut count = 1;
    for _ in 1..chart.positions {
        count -= 1;
        let Side { head, end } = pending[count];
        let (start, stop) = (head.min(end), head.max(end));
        let shift = usize::from(head < end);
        let (whole, first, second) =
            select_unpredictable(head < end, (Right, RightArc, Right), (Left, Left, LeftArc));
        let middle = start + shift;
        let dep = middle
            + choose(Splits {
                chart,
                whole: span(whole, start, stop),
                parts: (span(first, start, middle), span(second, middle, stop)),
                count: stop - start,
            });
        heads[dep] = head as i64;

        let (start, stop) = (head.min(dep), head.max(dep));
        let split = start
            + choose(Splits {
                chart,
                whole: span(Between, start, stop),
                parts: (span(Right, start, start), span(Left, start + 1, stop)),
                count: stop - start,
            });
        for (head, end) in [(dep, end), (start, split), (stop, split + 1)] {
            pending[count] = Side { head, end };
            count += usize::from(head != end);
        }
    }
}
