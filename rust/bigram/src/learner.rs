//! Expectation-maximisation over all projective trees of each sentence.

use std::cell::RefCell;
use std::sync::Arc;

use rayon::prelude::*;
use treeling_threads::Watch;
use treeling_trees::{Roots, Scale, projective_posteriors, stop_if_cancelled};

use crate::arcs::IndexedBlock;
use crate::corpus::Sentence;
use crate::parse::{Heads, best_trees, in_order};
use crate::{Corpus, Error, Table, Vocabulary, first_fault};

/// Beside a word's given head, those with this share of its best weight can gain counts too.
const PLAUSIBLE_SHARE: f32 = 0.01;
/// Expected counts are held for this many blocks a thread before they are added up.
const BLOCKS_PER_THREAD: usize = 16;

/// The state of expectation-maximisation on a corpus.
pub struct Learner {
    table: Arc<Table>,
    blocks: Vec<IndexedBlock>,
    /// No head was given, and no step has been taken.
    is_uniform: bool,
}

/// The outcome of the E-step for one block.
struct ExpectedCounts {
    /// For each listed cell.
    counts: Vec<f64>,
    log_likelihood: f64,
}

thread_local!(static ARCS_AND_MARGINALS: RefCell<[Vec<f64>; 2]> = RefCell::default());

impl Learner {
    /// Counts the given heads. With `leave_one_out`, no sentence ever sees its own counts.
    pub fn new(
        vocabulary: Vocabulary,
        corpus: Corpus,
        smoothing: f64,
        leave_one_out: bool,
        watch: &Watch,
    ) -> Result<Self, Error> {
        if vocabulary.unknown() == 0 {
            return Err(Error::Empty);
        }
        let mut tokens = vec![0.0; vocabulary.unknown() as usize + 1];
        for &word in corpus.blocks.iter().flat_map(|block| &block.words) {
            tokens[word as usize] += 1.0;
        }
        let mut table = Table::new(vocabulary, tokens, smoothing)?;
        let mut counts = Vec::new();
        for sentence in corpus.blocks.iter().flat_map(|block| block.sentences()) {
            for dep in 1..sentence.size() {
                stop_if_cancelled(watch)?;
                list_pairs(&sentence, dep, &mut table, &mut counts)?;
            }
        }
        let is_uniform = counts.is_empty();
        counts.resize(table.pairs.len(), 0.0);
        table.set_counts(counts);

        let resolve = |block| {
            stop_if_cancelled(watch)?;
            let mut indexed = IndexedBlock::new(block, &table);
            indexed.own_counts = leave_one_out.then(|| given_counts(&indexed));
            watch.advance(indexed.block.sentences().len());
            Ok(indexed)
        };
        let blocks = corpus.blocks.into_par_iter().map(resolve);
        let blocks = treeling_threads::install(|| blocks.collect::<Result<_, Error>>())?;
        Ok(Self {
            table: Arc::new(table),
            blocks,
            is_uniform,
        })
    }

    pub fn table(&self) -> Arc<Table> {
        Arc::clone(&self.table)
    }

    /// Returns the best tree of each sentence learned from, with its weights and its own counts
    /// treated as they were in learning.
    pub fn trees(&self, watch: &Watch) -> Result<Vec<Heads>, Error> {
        in_order(
            self.blocks
                .par_iter()
                .map(|block| best_trees(block, &self.table, watch)),
        )
    }

    /// Runs one iteration, and returns the log-likelihood of the sentences before it. After an
    /// error the learner is of no further use.
    pub fn step(&mut self, watch: &Watch) -> Result<f64, Error> {
        let (table, is_uniform) = (&*self.table, self.is_uniform);
        let mut counts = vec![0.0; table.counts.len()];
        let mut log_likelihood = 0.0;
        // One thread adds up in corpus order, so no sum depends on the number of threads.
        // The others meanwhile start on the next blocks.
        let mut add_up = |blocks: &[IndexedBlock], results: Vec<Result<ExpectedCounts, Error>>| {
            for (indexed, expected) in blocks.iter().zip(results) {
                let expected = expected?;
                log_likelihood += expected.log_likelihood;
                for (&pair, count) in indexed.pairs.iter().zip(expected.counts) {
                    counts[pair as usize] += count;
                }
            }
            Ok::<(), Error>(())
        };
        treeling_threads::install(|| {
            let (mut earlier, mut results): (&[IndexedBlock], _) = (&[], Vec::new());
            for blocks in self
                .blocks
                .chunks_mut(BLOCKS_PER_THREAD * rayon::current_num_threads())
            {
                let work = blocks.par_iter_mut().with_max_len(1);
                let work = work.map(|block| e_step(block, table, is_uniform, watch));
                let (added, next) = rayon::join(|| add_up(earlier, results), || work.collect());
                added?;
                (earlier, results) = (blocks, next);
            }
            add_up(earlier, results)
        })?;
        Arc::make_mut(&mut self.table).set_counts(counts);
        self.is_uniform = false;
        Ok(log_likelihood)
    }
}

/// Lists the pairs that `dep` could add counts to, and counts the one with its given head.
fn list_pairs(
    sentence: &Sentence,
    dep: usize,
    table: &mut Table,
    counts: &mut Vec<f64>,
) -> Result<(), Error> {
    let Some(given) = sentence.head(dep) else {
        return sentence
            .candidates(dep)
            .try_for_each(|head| table.insert(sentence.pair(dep, head)).map(drop));
    };
    let pair = table.insert(sentence.pair(dep, given))?;
    counts.resize(table.pairs.len(), 0.0);
    counts[pair] += 1.0;
    if let Some(weights) = sentence.weights.chunks_exact(sentence.size()).nth(dep) {
        let least = PLAUSIBLE_SHARE * weights.iter().copied().fold(0.0, f32::max);
        for head in sentence
            .candidates(dep)
            .filter(|&head| weights[head] > least)
        {
            table.insert(sentence.pair(dep, head))?;
        }
    }
    Ok(())
}

/// Returns, for each listed cell, 1 if it is a given arc.
fn given_counts(indexed: &IndexedBlock) -> Vec<f32> {
    let mut cells = vec![0.0; indexed.block.cells];
    for sentence in indexed.block.sentences() {
        for (dep, head) in (1..sentence.size()).filter_map(|dep| Some((dep, sentence.head(dep)?))) {
            cells[sentence.cell(dep, head)] = 1.0;
        }
    }
    indexed.listed.ones().map(|cell| cells[cell]).collect()
}

/// Runs the E-step.
fn e_step(
    indexed: &mut IndexedBlock,
    table: &Table,
    is_uniform: bool,
    watch: &Watch,
) -> Result<ExpectedCounts, Error> {
    stop_if_cancelled(watch)?;
    ARCS_AND_MARGINALS.with_borrow_mut(|[arcs, marginals]| {
        let log_stops = match is_uniform {
            true => indexed.uniform_probabilities(table, arcs),
            false => indexed.probabilities(table, arcs),
        };
        marginals.resize(arcs.len(), 0.0);
        let mut unused = marginals.as_mut_slice();
        let mut jobs = indexed.block.jobs(arcs, |sentence| {
            unused
                .split_off_mut(..sentence.cells.len())
                .expect("a cell for each arc")
        });
        projective_posteriors(&mut jobs, Scale::Linear, Roots::One, watch);
        first_fault(&jobs)?;
        let log_likelihood = log_stops + jobs.iter().map(|job| job.log_partition).sum::<f64>();

        let mut counts = Vec::with_capacity(indexed.pairs.len());
        counts.extend(indexed.listed.ones().map(|cell| marginals[cell]));
        // What is added must be exactly what will be taken out again.
        for (own, count) in indexed.own_counts.iter_mut().flatten().zip(&mut counts) {
            *own = *count as f32;
            *count = f64::from(*own);
        }
        watch.advance(indexed.block.sentences().len());
        Ok(ExpectedCounts {
            counts,
            log_likelihood,
        })
    })
}
