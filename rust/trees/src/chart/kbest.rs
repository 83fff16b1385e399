//! The k best projective trees, from the one chart of best scores.
//!
//! A tree is a sequence of choices among splits. Each tree found offers, for each of its choices
//! from the last forced one on, the tree that takes the next best split there and the best ones
//! afterwards. The chart tells what that loses, so only trees that are returned are ever traced.

use treeling_threads::Watch;

use super::cells::Chart;
use super::cells::Table::Between;
use super::trace::{Splits, trace};
use super::{SCRATCH, viterbi};
use crate::agenda::Agenda;
use crate::{Job, Roots, SentenceError, stop_if_cancelled};

/// The tree that makes the choices of tree `parent` before `step`, and then takes `split`.
struct Deviation {
    parent: usize,
    step: usize,
    split: usize,
}

/// Writes the best trees to the job's output, which is `[tree, stride]`, as far as there are any.
pub fn kbest(
    job: &mut Job<f64, i64>,
    stride: usize,
    roots: Roots,
    watch: &Watch,
) -> Result<(), SentenceError> {
    SCRATCH.with_borrow_mut(|scratch| {
        let (steps, pending) = (2 * job.words(), &mut Vec::new());
        let chart = &mut Chart::new(scratch, job.words() + 1, 1, Between);
        viterbi::decode(chart, std::slice::from_mut(job), roots, pending, watch);
        job.fault.map_or(Ok(()), Err)?;

        let mut agenda = Agenda::default();
        agenda.push(0.0, None::<Deviation>);
        let mut choices = Vec::new(); // [tree, step]
        for (tree, heads) in job.output.chunks_exact_mut(stride).enumerate() {
            stop_if_cancelled(watch)?;
            let Some((score, forced)) = agenda.pop() else {
                break;
            };
            trace(chart, 0, pending, heads, |splits| {
                let step = choices.len() - tree * steps;
                let (split, is_open) = match &forced {
                    Some(forced) if step < forced.step => {
                        (choices[forced.parent * steps + step], false)
                    }
                    Some(forced) if step == forced.step => (forced.split, true),
                    _ => (splits.best(), true),
                };
                if is_open && let Some((next, loss)) = next_best(splits, split) {
                    let deviation = Deviation {
                        parent: tree,
                        step,
                        split: next,
                    };
                    agenda.push(score - loss, Some(deviation));
                }
                choices.push(split);
                split
            });
        }
        Ok(())
    })
}

/// Returns the possible split that ranks just after `taken`, and how much less it scores.
fn next_best(splits: Splits<f64>, taken: usize) -> Option<(usize, f64)> {
    let (limit, mut best, mut next) = (splits.score(taken), f64::NEG_INFINITY, None);
    for split in 0..splits.count {
        let score = splits.score(split);
        if score > best && (score < limit || (score == limit && split > taken)) {
            (best, next) = (score, Some((split, limit - score)));
        }
    }
    next
}
