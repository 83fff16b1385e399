//! A padded batch: its checks, its sentences as jobs, and their share-out among threads.

use ndarray::{ArrayView2, ArrayView3, Axis};
use rayon::prelude::*;
use treeling_threads::Watch;

use crate::precision::each_in_f64;
use crate::random::generator;
use crate::tree::{UNKNOWN, score_of};
use crate::{
    DecodeError, Decoder, Float, Job, Measure, Projectivity, Roots, SentenceError, Want, chart,
    first_fault, spanning,
};

/// The longest sentence for the best non-projective tree, whose work is quadratic.
pub const MAX_WORDS_QUADRATIC: usize = 20_000;
/// The longest sentence for everything else, whose work is cubic.
pub const MAX_WORDS_CUBIC: usize = 4_000;

/// With fewer nanoseconds of work than this, waking other threads costs more than it saves.
const PARALLEL_FROM: usize = 100_000;

/// How an algorithm's work grows with a sentence's length.
#[derive(Clone, Copy, PartialEq)]
pub enum Complexity {
    Quadratic,
    Cubic,
}

/// Scores `[batch, dep, head]` whose shape and lengths agree.
pub struct Batch<'a, F> {
    scores: ArrayView3<'a, F>,
    lengths: Option<&'a [i64]>,
    nanoseconds: usize,
}

impl<'a, F: Float> Batch<'a, F> {
    /// Returns the batch, if its shape and lengths agree. `lengths` counts words without ROOT;
    /// without it, there is no padding.
    #[inline]
    pub fn new(
        scores: ArrayView3<'a, F>,
        lengths: Option<&'a [i64]>,
        growth: Complexity,
    ) -> Result<Self, DecodeError> {
        let (sentences, size, heads) = scores.dim();
        if size != heads || size == 0 {
            return Err(DecodeError::Shape(scores.shape().to_vec()));
        }
        if let Some(lengths) = lengths.map(<[_]>::len).filter(|&count| count != sentences) {
            return Err(DecodeError::LengthCount { lengths, sentences });
        }
        let (room, mut nanoseconds) = (size - 1, 0usize);
        for sentence in 0..sentences {
            let length = lengths.map_or(room as i64, |lengths| lengths[sentence]);
            let Some(words) = usize::try_from(length).ok().filter(|&words| words <= room) else {
                return Err(DecodeError::Length {
                    sentence,
                    length,
                    room,
                });
            };
            let (limit, per_arc) = match growth {
                Complexity::Quadratic => (MAX_WORDS_QUADRATIC, 1),
                Complexity::Cubic => (MAX_WORDS_CUBIC, 3 + words / 16),
            };
            if words > limit {
                let fault = SentenceError::TooLong { words, limit };
                return Err(DecodeError::Sentence { sentence, fault });
            }
            nanoseconds = nanoseconds.saturating_add(words * words * per_arc);
        }
        Ok(Self {
            scores,
            lengths,
            nanoseconds,
        })
    }

    /// Returns a rough guess at the work on one thread.
    pub fn nanoseconds(&self) -> usize {
        self.nanoseconds
    }

    /// Fills `heads`, `[batch, dep]`, with the best tree of each sentence; -1 at ROOT and padding.
    pub fn best_trees(
        &self,
        projectivity: Projectivity,
        roots: Roots,
        heads: &mut [i64],
        watch: &Watch,
    ) -> Result<(), DecodeError> {
        heads.fill(-1);
        let outputs = heads.chunks_exact_mut(self.scores.dim().1);
        let decoder = Decoder {
            projectivity,
            roots,
            watch,
        };
        self.run(outputs, 1, |jobs| decoder.best(jobs), |_| ())
    }

    /// Writes arc marginals `[batch, dep, head]` and log-partitions `[batch]` over zeros. With
    /// `marginals` empty, it finds only the log-partitions.
    pub fn posteriors(
        &self,
        projectivity: Projectivity,
        roots: Roots,
        marginals: &mut [F],
        log_partitions: &mut [F],
        watch: &Watch,
    ) -> Result<(), DecodeError> {
        let want = Want::to_fill(marginals);
        let solve = |jobs: &mut [Job<F, F>]| {
            Decoder {
                projectivity,
                roots,
                watch,
            }
            .solve(jobs, want)
        };
        self.run(self.squares(marginals), 1, solve, |job| {
            log_partitions[job.sentence] = F::of(job.log_partition);
        })
    }

    /// Writes over zeros the log-probability of `heads`, `[batch, dep]`, in which -1 is unknown,
    /// and its `gradients`, `[batch, dep, head]`, unless they are empty.
    pub fn log_probs(
        &self,
        decoder: Decoder,
        heads: &[i64],
        values: &mut [F],
        gradients: &mut [F],
    ) -> Result<(), DecodeError> {
        let size = self.scores.dim().1;
        let solve =
            |jobs: &mut [Job<F, F>]| decoder.log_probs(jobs, |sentence| &heads[sentence * size..]);
        self.run(self.squares(gradients), 1, solve, |job| {
            values[job.sentence] = F::of(job.value)
        })
    }

    /// Writes over zeros the values of a measure, and its `outputs`, `[batch, dep, head]`, unless
    /// they are empty. `other` has the shape and lengths of this batch.
    pub fn measure(
        &self,
        decoder: Decoder,
        measure: Measure,
        other: &Batch<F>,
        values: &mut [F],
        outputs: &mut [F],
    ) -> Result<(), DecodeError> {
        let solve = |jobs: &mut [Job<F, F>]| {
            decoder.measure(jobs, measure, |sentence| other.sentence(sentence))
        };
        self.run(self.squares(outputs), 2, solve, |job| {
            values[job.sentence] = F::of(job.value)
        })
    }

    /// Fills `heads`, `[batch, count, dep]`, with independent samples; -1 at ROOT and padding.
    pub fn sample(
        &self,
        decoder: Decoder,
        count: usize,
        seed: u64,
        heads: &mut [i64],
    ) -> Result<(), DecodeError> {
        let Decoder {
            projectivity,
            roots,
            watch,
        } = decoder;
        self.list_trees(count, heads, |jobs, stride| match projectivity {
            Projectivity::Projective => chart::sample(jobs, stride, seed, roots, watch),
            Projectivity::NonProjective => each_in_f64(jobs, |job| {
                let rng = &mut generator(seed, job.sentence);
                spanning::sample(job, stride, rng, roots, watch)
            }),
        })
    }

    /// Fills `heads`, `[batch, count, dep]`, and `scores`, `[batch, count]`, with the best trees in
    /// order. Where a sentence has no more trees, the heads are -1 and the score is `-inf`.
    pub fn kbest(
        &self,
        decoder: Decoder,
        count: usize,
        heads: &mut [i64],
        scores: &mut [F],
    ) -> Result<(), DecodeError> {
        let Decoder {
            projectivity,
            roots,
            watch,
        } = decoder;
        self.list_trees(count, heads, |jobs, stride| {
            each_in_f64(jobs, |job| match projectivity {
                Projectivity::Projective => chart::kbest(job, stride, roots, watch),
                Projectivity::NonProjective => spanning::kbest(job, stride, roots, watch),
            });
            chart::release_if_large();
        })?;
        for (index, heads) in heads.chunks_exact(self.scores.dim().1).enumerate() {
            let (arcs, rank) = (self.sentence(index / count), index % count);
            let exists = if arcs.nrows() > 1 {
                heads[1] != UNKNOWN
            } else {
                rank == 0
            };
            let score = if exists {
                F::of(score_of(arcs, heads))
            } else {
                F::neg_infinity()
            };
            // Sums that tie but for rounding must not seem out of order.
            scores[index] = if rank > 0 {
                score.min(scores[index - 1])
            } else {
                score
            };
        }
        Ok(())
    }

    /// Has `list` write `count` trees for each sentence, given the length of a tree.
    fn list_trees(
        &self,
        count: usize,
        heads: &mut [i64],
        list: impl Fn(&mut [Job<F, i64>], usize) + Sync,
    ) -> Result<(), DecodeError> {
        heads.fill(UNKNOWN);
        let stride = self.scores.dim().1;
        let solve = |jobs: &mut [Job<F, i64>]| list(jobs, stride);
        self.run(
            heads.chunks_exact_mut((count * stride).max(1)),
            1 + count,
            solve,
            |_| (),
        )
    }

    /// Returns each sentence's square of `values`, or an empty slice if there are no values.
    fn squares<'o>(&self, values: &'o mut [F]) -> impl Iterator<Item = &'o mut [F]> + use<'o, F> {
        let (sentences, size, _) = self.scores.dim();
        let squares = values.chunks_exact_mut(size.saturating_mul(size));
        squares
            .chain(std::iter::repeat_with(Default::default))
            .take(sentences)
    }

    /// Calls `solve` on the sentences that have words, with equal lengths next to each other.
    /// `effort` is about how many times the batch's guess the work takes.
    fn run<'o, O: Send + 'o>(
        &self,
        outputs: impl Iterator<Item = &'o mut [O]>,
        effort: usize,
        solve: impl Fn(&mut [Job<'_, '_, F, O>]) + Sync,
        finish: impl FnMut(&Job<F, O>),
    ) -> Result<(), DecodeError> {
        let mut jobs = outputs
            .enumerate()
            .map(|(sentence, output)| Job::new(sentence, self.sentence(sentence), output))
            .filter(|job| job.words() > 0);
        let (mut one, mut many);
        let jobs = if self.scores.dim().0 == 1 {
            one = jobs.next();
            one.as_mut_slice()
        } else {
            many = Vec::with_capacity(self.scores.dim().0);
            many.extend(jobs);
            many.sort_by_key(|job| std::cmp::Reverse(job.words()));
            many.as_mut_slice()
        };

        let nanoseconds = self.nanoseconds.saturating_mul(effort);
        if nanoseconds < PARALLEL_FROM || jobs.len() < 2 || treeling_threads::count() == 1 {
            solve(jobs);
        } else {
            // Small enough pieces to even out the threads, in whole vectors where there are enough.
            let piece = jobs.len().div_ceil(16 * treeling_threads::count());
            let piece = match nanoseconds / jobs.len() < PARALLEL_FROM / 4 {
                true => piece.next_multiple_of(F::LANES),
                false => piece,
            };
            treeling_threads::install(|| {
                jobs.par_chunks_mut(piece).with_max_len(1).for_each(&solve)
            });
        }

        jobs.iter().for_each(finish);
        match first_fault(jobs) {
            Some((sentence, fault)) => Err(DecodeError::Sentence { sentence, fault }),
            None => Ok(()),
        }
    }

    #[inline(always)]
    fn sentence(&self, index: usize) -> ArrayView2<'a, F> {
        let padded = self.scores.index_axis_move(Axis(0), index);
        let Some(lengths) = self.lengths else {
            return padded;
        };
        let size = lengths[index] as usize + 1;
        padded.split_at(Axis(0), size).0.split_at(Axis(1), size).0
    }
}
