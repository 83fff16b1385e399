//! The model's counts, and the probabilities that they give.
//!
//! A context is ROOT, or a head word and a side. With smoothing α and back-off distribution b:
//!
//! ```text
//! P(outcome | context) = (count(context, outcome) + α·b(outcome)) / (count(context, ·) + α)
//! ```
//!
//! A word stops once on each side each time it occurs, so its stops are counted by its tokens.

use rustc_hash::FxHashMap;

use crate::{Error, Vocabulary};

/// A context and a dependent word.
pub type Pair = [u32; 2];

pub const MAX_SMOOTHING: f64 = 1e12;
pub(crate) const ROOT: u32 = 0;
/// The share of a head's back-off that goes to stopping: words have one dependent on average.
const BACKOFF_STOP: f64 = 2.0 / 3.0;

/// Where a dependent is, seen from its head.
#[derive(Clone, Copy)]
pub enum Side {
    Left,
    Right,
}

pub(crate) fn context(head: u32, side: Side) -> u32 {
    1 + 2 * head + side as u32
}

/// The counts of head-dependent pairs, and the smoothed probabilities that they give.
#[derive(Clone)]
pub struct Table {
    pub vocabulary: Vocabulary,
    pub smoothing: f64,
    /// How often each word occurs, with a final 0 for unknown words.
    pub tokens: Vec<f64>,
    /// The pairs that can have a count. All others have only their back-off.
    pub pairs: Vec<Pair>,
    pub counts: Vec<f64>,
    index: FxHashMap<(u32, u32), u32>,
    /// Of `counts`, for each context.
    totals: Vec<f64>,
    /// α over the size of the corpus, with one more token of each word.
    smoothing_per_token: f64,
}

/// The part of the counts that one context has, or that one sentence gave it.
#[derive(Clone, Copy, Default)]
pub(crate) struct ContextCounts {
    pub dependents: f64,
    pub stops: f64,
}

impl Table {
    /// Returns a table without pairs.
    pub fn new(vocabulary: Vocabulary, tokens: Vec<f64>, smoothing: f64) -> Result<Self, Error> {
        let fits = tokens.len() == vocabulary.unknown() as usize + 1 && are_counts(&tokens);
        if !fits || !(0.0..=MAX_SMOOTHING).contains(&smoothing) {
            return Err(Error::Inconsistent);
        }
        Ok(Self {
            smoothing_per_token: smoothing / tokens.iter().map(|count| count + 1.0).sum::<f64>(),
            totals: vec![0.0; 1 + 2 * tokens.len()],
            vocabulary,
            smoothing,
            tokens,
            pairs: Vec::new(),
            counts: Vec::new(),
            index: FxHashMap::default(),
        })
    }

    /// Restores saved pairs and their counts to a new table.
    pub fn restore(&mut self, pairs: &[Pair], counts: Vec<f64>) -> Result<(), Error> {
        self.index.reserve(pairs.len());
        for (position, &pair) in pairs.iter().enumerate() {
            let is_known =
                (pair[0] as usize) < self.totals.len() && pair[1] < self.vocabulary.unknown();
            if !is_known || self.insert(pair)? != position {
                return Err(Error::Inconsistent);
            }
        }
        if counts.len() != pairs.len() || !are_counts(&counts) {
            return Err(Error::Inconsistent);
        }
        self.set_counts(counts);
        Ok(())
    }

    /// Returns the position of `pair`, which is added if it is new. [`Self::set_counts`] must
    /// follow.
    pub(crate) fn insert(&mut self, pair: Pair) -> Result<usize, Error> {
        let next = u32::try_from(self.pairs.len()).map_err(|_| Error::TooManyPairs)?;
        let position = *self.index.entry(pair.into()).or_insert(next);
        if position == next {
            self.pairs.push(pair);
        }
        Ok(position as usize)
    }

    #[inline]
    pub(crate) fn find(&self, pair: Pair) -> Option<u32> {
        self.index.get(&pair.into()).copied()
    }

    /// Replaces the counts, which is the M-step.
    pub(crate) fn set_counts(&mut self, counts: Vec<f64>) {
        self.totals.fill(0.0);
        for (&[context, _], count) in self.pairs.iter().zip(&counts) {
            self.totals[context as usize] += count;
        }
        self.counts = counts;
    }

    /// Returns α·b(`word`) under ROOT, and under a head, which may also stop.
    #[inline]
    pub(crate) fn backoff(&self, word: u32) -> (f64, f64) {
        let under_root = (self.tokens[word as usize] + 1.0) * self.smoothing_per_token;
        (under_root, under_root * (1.0 - BACKOFF_STOP))
    }

    /// Returns what turns a smoothed count in `context` into a probability, and the probability of
    /// a stop.
    #[inline]
    pub(crate) fn normaliser(&self, context: u32, without: ContextCounts) -> (f64, f64) {
        let dependents = (self.totals[context as usize] - without.dependents).max(0.0);
        let stops = match context {
            ROOT => 0.0,
            _ => self.tokens[(context as usize - 1) / 2] - without.stops,
        };
        let draws = dependents + stops + self.smoothing;
        let scale = if draws.is_normal() {
            draws.recip()
        } else {
            0.0
        };
        (scale, (stops + self.smoothing * BACKOFF_STOP) * scale)
    }

    /// Returns the probability that `head`, or else ROOT, draws `dependent`, or else a stop.
    pub fn probability(&self, head: Option<(&str, Side)>, dependent: Option<&str>) -> f64 {
        let context = head.map_or(ROOT, |(head, side)| {
            context(self.vocabulary.get(head), side)
        });
        let (scale, stop) = self.normaliser(context, ContextCounts::default());
        let Some(word) = dependent.map(|form| self.vocabulary.get(form)) else {
            return if context == ROOT { 0.0 } else { stop };
        };
        let count = self
            .find([context, word])
            .map_or(0.0, |pair| self.counts[pair as usize]);
        let (under_root, under_head) = self.backoff(word);
        (count
            + if context == ROOT {
                under_root
            } else {
                under_head
            })
            * scale
    }
}

fn are_counts(values: &[f64]) -> bool {
    values.iter().all(|value| (0.0..1e18).contains(value))
}
