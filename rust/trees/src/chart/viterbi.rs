//! The best projective tree.

use treeling_threads::Watch;

use super::arcs::load_scores;
use super::cells::Chart;
use super::cells::Table::{Between, Right};
use super::inside::inside;
use super::semiring::Viterbi;
use super::trace::{Side, trace};
use super::{SCRATCH, for_each_group};
use crate::precision::{is_coarse, redo_coarse};
use crate::simd::dispatch;
use crate::{Float, Job, Roots, SentenceError};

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

/// Runs Eisner's algorithm on a group of jobs. Leaves [`SentenceError::TooFarApart`] on the jobs
/// that need more precision.
pub fn decode<F: Float>(
    chart: &mut Chart<F>,
    group: &mut [Job<F, i64>],
    roots: Roots,
    pending: &mut Vec<Side>,
    watch: &Watch,
) {
    let words = chart.positions - 1;
    dispatch!(simd => load_scores(simd, chart, group));
    let stopped =
        dispatch!(simd => inside::<Viterbi<F, _>, F, _>(simd, chart, words, roots, watch)).err();
    for (sentence, job) in group.iter_mut().enumerate() {
        let total = chart.get(chart.at(Right, words, sentence));
        let coarse = is_coarse::<F>(total.widen()).then_some(SentenceError::TooFarApart);
        let no_tree = (!total.is_finite()).then_some(SentenceError::NoTree);
        job.fault = job.fault.or(stopped).or(coarse).or(no_tree);
        if job.fault.is_none() {
            // Finding the few best splits again costs less than recording all of them.
            trace(
                chart,
                sentence,
                pending,
                job.output,
                #[inline(always)]
                |splits| splits.best(),
            );
        }
    }
}
