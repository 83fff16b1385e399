//! Eisner's chart for projective trees: one recurrence, under three semirings, two of which can
//! also carry derivatives.
//!
//! Position 0 is ROOT. Over a span `i..=j`, with `·` and `Σ` those of the semiring:
//!
//! ```text
//! Between(i,j)   = Σ Right(i,m) · Left(m+1,j)      i <= m < j
//! RightArc(i,j)  = arc(i→j) · Between(i,j)         LeftArc(i,j) = arc(j→i) · Between(i,j)
//! Right(i,j)     = Σ RightArc(i,m) · Right(m,j)    i < m <= j
//! Left(i,j)      = Σ Left(i,m) · LeftArc(m,j)      i <= m < j
//! ```
//!
//! The total is `Right(0,n)`. For a single root, `Right(0,j)` is zero where `0 < j < n`.

mod arcs;
mod cells;
mod inside;
mod kbest;
mod outside;
mod posterior;
mod sample;
mod semiring;
mod trace;
mod viterbi;
mod walk;

use std::cell::RefCell;

use treeling_threads::Watch;

pub use arcs::Scale;
pub use kbest::kbest;
pub use posterior::{projective_posteriors, solve};
pub use sample::sample;
pub use viterbi::best_projective_trees;

use crate::scratch::Scratch;
use crate::{Float, Job, stop_if_cancelled};

/// The size of one table of a chart that still suits the processor's cache.
const CACHED_BYTES: usize = 96 << 10;

thread_local!(static SCRATCH: RefCell<Scratch> = RefCell::default());

/// Visits groups of neighbouring jobs that can share a chart.
fn for_each_group<F: Float, O>(
    jobs: &mut [Job<F, O>],
    watch: &Watch,
    mut visit: impl FnMut(&mut [Job<F, O>]),
) {
    for mut equals in jobs.chunk_by_mut(|a, b| a.words() == b.words()) {
        let fitting = CACHED_BYTES / (equals[0].scores.len() * size_of::<F>());
        while !equals.is_empty() {
            let size = 1 << equals.len().min(fitting).clamp(1, F::LANES).ilog2();
            let (group, rest) = equals.split_at_mut(size);
            match stop_if_cancelled(watch) {
                Ok(()) => visit(group),
                Err(fault) => group.iter_mut().for_each(|job| job.fault = Some(fault)),
            }
            equals = rest;
        }
    }
    release_if_large();
}

/// Gives back this thread's chart, if it is too large to keep.
pub fn release_if_large() {
    SCRATCH.with_borrow_mut(Scratch::release_if_large);
}
