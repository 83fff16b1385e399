//! Best trees, and whole distributions over trees, under arc-factored scores.
//!
//! Scores are indexed `[dependent, head]` with ROOT at 0. ROOT's row, the diagonal and padding
//! never affect a result. `-inf` forbids an arc.

mod agenda;
mod batch;
mod chart;
mod decoder;
mod dual;
mod error;
mod exp;
mod float;
mod log_prob;
mod measures;
mod mst;
mod precision;
mod random;
mod row;
mod scratch;
mod simd;
mod spanning;
mod tree;

use ndarray::ArrayView2;
use treeling_threads::Watch;

pub use batch::{Batch, Complexity, MAX_WORDS_CUBIC, MAX_WORDS_QUADRATIC};
pub use chart::{Scale, best_projective_trees, projective_posteriors};
pub use decoder::Decoder;
pub use error::{DecodeError, SentenceError};
pub use float::Float;
pub use measures::Measure;

/// The furthest that a log-partition may lie below the sum of each word's best score. Logs of this
/// size are rounded by 1e-5, which would show in the marginals.
const MAX_SCORE_DEFICIT: f64 = 1e11;

/// How many words may hang from ROOT.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Roots {
    One,
    Many,
}

/// Whether arcs may cross.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Projectivity {
    Projective,
    NonProjective,
}

/// What is computed of a distribution, besides its log-partition.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Want {
    Total,
    Marginals,
    /// The expected sum of the direction over a tree's arcs, and each arc's covariance with it.
    Covariances,
}

impl Want {
    /// Returns what an output asks for: marginals, unless it is empty.
    fn to_fill<F>(output: &[F]) -> Self {
        match output.is_empty() {
            true => Self::Total,
            false => Self::Marginals,
        }
    }
}

/// One sentence of at least one word, with room for its results.
pub struct Job<'s, 'o, F, O> {
    /// The caller's name for it.
    pub sentence: usize,
    /// `[n+1, n+1]`, without padding.
    pub scores: ArrayView2<'s, F>,
    /// Heads `[dep]`, or a square of marginals `[dep, head]`. Padding is left as it is.
    pub output: &'o mut [O],
    /// `[n+1, n+1]` for covariances, and else empty.
    direction: &'s [F],
    pub log_partition: f64,
    /// An expectation, or what was made of it.
    value: f64,
    pub fault: Option<SentenceError>,
}

impl<'s, 'o, F, O> Job<'s, 'o, F, O> {
    #[inline(always)]
    pub fn new(sentence: usize, scores: ArrayView2<'s, F>, output: &'o mut [O]) -> Self {
        Self {
            sentence,
            scores,
            output,
            direction: &[],
            log_partition: 0.0,
            value: 0.0,
            fault: None,
        }
    }

    #[inline(always)]
    pub fn words(&self) -> usize {
        self.scores.nrows() - 1
    }
}

/// Returns the lowest-numbered sentence that failed, and why.
#[inline]
pub fn first_fault<F, O>(jobs: &[Job<F, O>]) -> Option<(usize, SentenceError)> {
    jobs.iter()
        .filter_map(|job| Some((job.sentence, job.fault?)))
        .min_by_key(|&(sentence, _)| sentence)
}

#[inline(always)]
pub fn stop_if_cancelled(watch: &Watch) -> Result<(), SentenceError> {
    match watch.is_cancelled() {
        true => Err(SentenceError::Cancelled),
        false => Ok(()),
    }
}
