//! The most probable tree of each sentence.

use rayon::prelude::*;
use treeling_threads::Watch;
use treeling_trees::{Roots, best_projective_trees, stop_if_cancelled};

use crate::arcs::IndexedBlock;
use crate::{Corpus, Error, Table, first_fault};

/// Each word's head as in CoNLL-U: words count from 1, and ROOT is 0.
pub type Heads = Vec<u16>;

/// Parses sentences whose words were numbered by the table's vocabulary.
pub fn parse(table: &Table, corpus: Corpus, watch: &Watch) -> Result<Vec<Heads>, Error> {
    let parse_block = |block| best_trees(&IndexedBlock::new(block, table), table, watch);
    in_order(corpus.blocks.into_par_iter().map(parse_block))
}

/// Joins the trees of all blocks, or gives the error of the first that failed.
pub(crate) fn in_order(
    blocks: impl ParallelIterator<Item = Result<Vec<Heads>, Error>>,
) -> Result<Vec<Heads>, Error> {
    let mut trees = Vec::new();
    for block in treeling_threads::install(|| blocks.collect::<Vec<_>>()) {
        trees.extend(block?);
    }
    Ok(trees)
}

pub(crate) fn best_trees(
    indexed: &IndexedBlock,
    table: &Table,
    watch: &Watch,
) -> Result<Vec<Heads>, Error> {
    stop_if_cancelled(watch)?;
    let mut scores = Vec::new();
    indexed.probabilities(table, &mut scores);
    scores.iter_mut().for_each(|cell| *cell = cell.ln());

    let sentences = indexed.block.sentences();
    let mut trees: Vec<Vec<i64>> = sentences.map(|sentence| vec![0; sentence.size()]).collect();
    let mut outputs = trees.iter_mut();
    let mut jobs = indexed
        .block
        .jobs(&scores, |_| outputs.next().expect("one for each sentence"));
    best_projective_trees(&mut jobs, Roots::One, watch);
    first_fault(&jobs)?;
    watch.advance(trees.len());
    let without_root = |heads: &Vec<i64>| heads[1..].iter().map(|&head| head as u16).collect();
    Ok(trees.iter().map(without_root).collect())
}
