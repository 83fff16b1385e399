//! A padded batch: its checks, its sentences as jobs, and their share-out among threads.

use ndarray::{ArrayView2, ArrayView3, Axis};
use rayon::prelude::*;
use treeling_threads::Watch;

use crate::{
    DecodeError, Family, Fault, Float, Job, Roots, Scale, chart, first_fault, matrix_tree, mst,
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
                let fault = Fault::TooLong { words, limit };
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
        family: Family,
        roots: Roots,
        heads: &mut [i64],
        watch: &Watch,
    ) -> Result<(), DecodeError> {
        heads.fill(-1);
        let outputs = heads.chunks_exact_mut(self.scores.dim().1);
        let solve = |jobs: &mut [Job<F, i64>]| match family {
            Family::Projective => chart::best_projective_trees(jobs, roots, watch),
            Family::NonProjective => mst::solve(jobs, roots, watch),
        };
        self.run(outputs, solve, |_| ())
    }

    /// Writes arc marginals `[batch, dep, head]` and log-partitions `[batch]` over zeros.
    pub fn posteriors(
        &self,
        family: Family,
        roots: Roots,
        marginals: &mut [F],
        log_partitions: &mut [F],
        watch: &Watch,
    ) -> Result<(), DecodeError> {
        let outputs = marginals.chunks_exact_mut(self.scores.dim().1.pow(2));
        let solve = |jobs: &mut [Job<F, F>]| match family {
            Family::Projective => chart::projective_posteriors(jobs, Scale::Log, roots, watch),
            Family::NonProjective => matrix_tree::solve(jobs, roots, watch),
        };
        self.run(outputs, solve, |job| {
            log_partitions[job.sentence] = F::of(job.log_partition);
        })
    }

    /// Calls `solve` on the sentences that have words, with equal lengths next to each other.
    fn run<'o, O: Send + 'o>(
        &self,
        outputs: impl Iterator<Item = &'o mut [O]>,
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

        if self.nanoseconds < PARALLEL_FROM || jobs.len() < 2 || treeling_threads::count() == 1 {
            solve(jobs);
        } else {
            // Small enough pieces to even out the threads, in whole vectors where there are enough.
            let piece = jobs.len().div_ceil(16 * treeling_threads::count());
            let piece = match self.nanoseconds / jobs.len() < PARALLEL_FROM / 4 {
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
