//! The best projective tree.

use std::hint::select_unpredictable;

use fearless_simd::{Level, dispatch};
use treeling_threads::Watch;

use super::arcs::load_scores;
use super::cells::Table::{Between, Left, LeftArc, Right, RightArc};
use super::cells::{Chart, Table};
use super::inside::inside;
use super::semiring::Viterbi;
use super::{SCRATCH, for_each_group};
use crate::precision::{is_coarse, redo_coarse};
use crate::{Fault, Float, Job, Roots};

/// A head, and the far end of its dependents on one side.
#[derive(Clone, Copy, Default)]
struct Side {
    head: usize,
    end: usize,
}

/// Writes each word's head to its job's output. Neighbours of equal length share the work.
pub fn best_projective_trees<F: Float>(jobs: &mut [Job<F, i64>], roots: Roots, watch: &Watch) {
    let mut pending = Vec::new();
    for_each_group(jobs, watch, |group| {
        SCRATCH.with_borrow_mut(|scratch| {
            let mut chart = Chart::new(scratch, group[0].words() + 1, group.len(), Between);
            decode(&mut chart, group, roots, &mut pending, watch);
        });
    });
    redo_coarse(jobs, |wide| best_projective_trees(wide, roots, watch));
}

/// Runs Eisner's algorithm on a group of jobs. Leaves [`Fault::TooFarApart`] on the jobs that need
/// more precision.
fn decode<F: Float>(
    chart: &mut Chart<F>,
    group: &mut [Job<F, i64>],
    roots: Roots,
    pending: &mut Vec<Side>,
    watch: &Watch,
) {
    let level = Level::new();
    for (sentence, job) in group.iter_mut().enumerate() {
        job.fault = dispatch!(level, simd => load_scores(simd, chart, sentence, job.scores)).err();
    }
    let stopped =
        dispatch!(level, simd => inside::<Viterbi<F, _>, F, _>(simd, chart, roots, watch)).err();
    pending.resize(chart.positions + 1, Side::default());
    for (sentence, job) in group.iter_mut().enumerate() {
        let total = chart.get(chart.at(Right, job.words(), sentence));
        let coarse = is_coarse::<F>(total.widen()).then_some(Fault::TooFarApart);
        let no_tree = (!total.is_finite()).then_some(Fault::NoTree);
        job.fault = job.fault.or(stopped).or(coarse).or(no_tree);
        if job.fault.is_none() {
            trace(chart, sentence, pending, job.output);
        }
    }
}

/// Follows the best splits down from the whole sentence. Finding those few again costs less than
/// recording all of them in the inside pass.
#[inline(never)]
fn trace<F: Float>(chart: &Chart<F>, sentence: usize, pending: &mut [Side], heads: &mut [i64]) {
    let span = |table: Table, start: usize, end: usize| {
        chart.at(table, end - start, start * chart.sentences + sentence)
    };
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
        let factors = (
            span(first, start, start + shift),
            span(second, start + shift, stop),
        );
        let dep =
            start + shift + best_split(chart, span(whole, start, stop), factors, stop - start);
        heads[dep] = head as i64;

        let (start, stop) = (head.min(dep), head.max(dep));
        let factors = (span(Right, start, start), span(Left, start + 1, stop));
        let split = start + best_split(chart, span(Between, start, stop), factors, stop - start);
        for (head, end) in [(dep, end), (start, split), (stop, split + 1)] {
            pending[count] = Side { head, end };
            count += usize::from(head != end);
        }
    }
}

/// Returns which of `terms` ways to cut a span in two gave it its score, given the parts at the
/// first.
#[inline(always)]
fn best_split<F: Float>(
    chart: &Chart<F>,
    whole: usize,
    parts: (usize, usize),
    terms: usize,
) -> usize {
    let (best, (mut first, mut second)) = (chart.get(whole), parts);
    let mut term = 0;
    while (chart.get(first) + chart.get(second) < best) & (term + 1 < terms) {
        term += 1;
        first += chart.pitch;
        second -= chart.pitch - chart.sentences;
    }
    term
}
