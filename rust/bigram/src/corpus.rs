//! Sentences as word numbers, in blocks that are the unit of parallel work.

use std::ops::Range;

use ndarray::{ArrayView2, ArrayViewD};
use treeling_trees::{Job, MAX_WORDS_CUBIC, SentenceError};

use crate::Error;
use crate::table::{Pair, ROOT, Side, context};

/// A block ends once it has this many arcs: enough for sentences to share charts, and few enough
/// to stay in cache.
const BLOCK_CELLS: usize = 32_000;
const NO_HEAD: u16 = u16::MAX;

/// Sentences to learn from or to parse.
#[derive(Default)]
pub struct Corpus {
    pub(crate) blocks: Vec<Block>,
    sentences: usize,
}

/// Neighbouring sentences. Their `[dep, head]` matrices, laid end to end, are the block's cells.
#[derive(Default)]
pub(crate) struct Block {
    first_sentence: usize,
    pub cells: usize,
    entries: Vec<Entry>,
    pub words: Vec<u32>,
    heads: Vec<u16>,
    weights: Vec<f32>,
}

struct Entry {
    words: u16,
    has_weights: bool,
}

pub(crate) struct Sentence<'a> {
    pub index: usize,
    pub words: &'a [u32],
    heads: &'a [u16],
    /// `[dep, head]`, or empty.
    pub weights: &'a [f32],
    pub cells: Range<usize>,
}

impl Corpus {
    pub fn sentences(&self) -> usize {
        self.sentences
    }

    /// Adds a sentence, with the heads that are known and the `[dep, head]` factors of its arcs.
    pub fn push(
        &mut self,
        words: impl ExactSizeIterator<Item = u32>,
        heads: Option<&[Option<i64>]>,
        weights: Option<ArrayViewD<f32>>,
    ) -> Result<(), Error> {
        let count = words.len();
        if count > MAX_WORDS_CUBIC {
            let limit = MAX_WORDS_CUBIC;
            return Err(Error::Unusable(SentenceError::TooLong {
                words: count,
                limit,
            }));
        }
        heads.map_or(Ok(()), |heads| check_heads(heads, count))?;
        let weights = weights
            .map(|weights| checked_weights(weights, count + 1))
            .transpose()?;

        if self
            .blocks
            .last()
            .is_none_or(|block| block.cells >= BLOCK_CELLS)
        {
            self.blocks.last_mut().into_iter().for_each(Block::shrink);
            self.blocks.push(Block {
                first_sentence: self.sentences,
                ..Block::default()
            });
        }
        let block = self.blocks.last_mut().expect("there is an open block");
        block.entries.push(Entry {
            words: count as u16,
            has_weights: weights.is_some(),
        });
        block.cells += (count + 1).pow(2);
        block.words.extend(words);
        let heads = heads.unwrap_or_default().iter();
        block
            .heads
            .extend(heads.map(|head| head.map_or(NO_HEAD, |head| head as u16)));
        block.heads.resize(block.words.len(), NO_HEAD);
        block.weights.extend(weights.unwrap_or_default());
        self.sentences += 1;
        Ok(())
    }
}

fn check_heads(heads: &[Option<i64>], words: usize) -> Result<(), Error> {
    if heads.len() != words {
        return Err(Error::HeadCount {
            heads: heads.len(),
            words,
        });
    }
    for (word, &head) in (1..).zip(heads) {
        if let Some(head) =
            head.filter(|&head| head < 0 || head > words as i64 || head == word as i64)
        {
            return Err(Error::Head { word, head });
        }
    }
    Ok(())
}

/// Returns the weights row by row, with zeros for ROOT's row and the diagonal.
fn checked_weights(weights: ArrayViewD<f32>, size: usize) -> Result<Vec<f32>, Error> {
    if weights.shape() != [size, size] {
        return Err(Error::WeightShape {
            size,
            shape: weights.shape().to_vec(),
        });
    }
    let mut cells = weights
        .as_slice()
        .map_or_else(|| weights.iter().copied().collect(), <[_]>::to_vec);
    cells[..size].fill(0.0);
    cells
        .iter_mut()
        .step_by(size + 1)
        .for_each(|cell| *cell = 0.0);
    match cells
        .iter()
        .position(|weight| !(0.0..f32::INFINITY).contains(weight))
    {
        Some(cell) => Err(Error::Weight(cell / size)),
        None => Ok(cells),
    }
}

impl Block {
    fn shrink(&mut self) {
        self.words.shrink_to_fit();
        self.heads.shrink_to_fit();
        self.weights.shrink_to_fit();
    }

    pub fn sentences(&self) -> impl ExactSizeIterator<Item = Sentence<'_>> {
        let (mut word, mut weight, mut cell) = (0, 0, 0);
        let take = |start: &mut usize, len: usize| std::mem::replace(start, *start + len)..*start;
        self.entries.iter().enumerate().map(move |(index, entry)| {
            let words = take(&mut word, entry.words.into());
            let cells = take(&mut cell, (words.len() + 1).pow(2));
            let weights = take(&mut weight, usize::from(entry.has_weights) * cells.len());
            Sentence {
                index: self.first_sentence + index,
                words: &self.words[words.clone()],
                heads: &self.heads[words],
                weights: &self.weights[weights],
                cells,
            }
        })
    }

    /// Returns a chart job for each sentence that has words, with equal lengths together.
    pub fn jobs<'a, 'o, O>(
        &self,
        arcs: &'a [f64],
        mut output: impl FnMut(&Sentence) -> &'o mut [O],
    ) -> Vec<Job<'a, 'o, f64, O>> {
        let job = |sentence: Sentence| {
            let shape = (sentence.size(), sentence.size());
            let arcs = ArrayView2::from_shape(shape, &arcs[sentence.cells.clone()]);
            Job::new(
                sentence.index,
                arcs.expect("the cells are a square"),
                output(&sentence),
            )
        };
        let mut jobs: Vec<_> = self
            .sentences()
            .map(job)
            .filter(|job| job.words() > 0)
            .collect();
        jobs.sort_by_key(Job::words);
        jobs
    }
}

impl Sentence<'_> {
    /// Returns the number of words, with ROOT.
    pub fn size(&self) -> usize {
        self.words.len() + 1
    }

    pub fn head(&self, dep: usize) -> Option<usize> {
        Some(self.heads[dep - 1])
            .filter(|&head| head != NO_HEAD)
            .map(usize::from)
    }

    /// Returns the positions that could be the head of `dep`.
    pub fn candidates(&self, dep: usize) -> impl Iterator<Item = usize> + use<> {
        (0..self.size()).filter(move |&head| head != dep)
    }

    pub fn cell(&self, dep: usize, head: usize) -> usize {
        self.cells.start + dep * self.size() + head
    }

    pub fn pair(&self, dep: usize, head: usize) -> Pair {
        let side = if dep < head { Side::Left } else { Side::Right };
        let context = if head == 0 {
            ROOT
        } else {
            context(self.words[head - 1], side)
        };
        [context, self.words[dep - 1]]
    }
}
