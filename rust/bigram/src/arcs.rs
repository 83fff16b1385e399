//! The probability of every possible arc of a block of sentences.

use fixedbitset::FixedBitSet;
use rustc_hash::FxHashMap;

use crate::corpus::{Block, Sentence};
use crate::table::{ContextCounts, ROOT, Side, Table, context};

/// With smoothing, no weight counts as less, so that every sentence has a tree.
const MIN_WEIGHT: f32 = 1e-30;

/// A block whose word pairs have been looked up in a table, once for all iterations.
pub(crate) struct IndexedBlock {
    pub block: Block,
    /// The cells whose pair the table lists. Most of the memory saved is in leaving out the rest.
    pub listed: FixedBitSet,
    /// For each such cell, the pair's position in the table.
    pub pairs: Vec<u32>,
    /// For each such cell, what it added to the counts, if that is to be left out.
    pub own_counts: Option<Vec<f32>>,
}

/// What one sentence added to the table.
#[derive(Default)]
struct Contribution {
    pairs: FxHashMap<u32, f64>,
    contexts: FxHashMap<u32, ContextCounts>,
}

impl IndexedBlock {
    pub fn new(block: Block, table: &Table) -> Self {
        let mut listed = FixedBitSet::with_capacity(block.cells);
        let mut found = Vec::with_capacity(block.cells);
        for sentence in block.sentences() {
            for dep in 1..sentence.size() {
                for head in sentence.candidates(dep) {
                    if let Some(pair) = table.find(sentence.pair(dep, head)) {
                        listed.insert(sentence.cell(dep, head));
                        found.push(pair);
                    }
                }
            }
        }
        // A copy of the exact size leaves no holes in the heap, as shrinking would.
        Self {
            block,
            listed,
            pairs: found.to_vec(),
            own_counts: None,
        }
    }

    /// Fills the block's cells. Returns the log-probability of all stops, which every tree shares.
    pub fn probabilities(&self, table: &Table, cells: &mut Vec<f64>) -> f64 {
        cells.clear();
        cells.resize(self.block.cells, 0.0);
        // These reads miss the cache, and in a loop of their own many are under way at once.
        let counts: Vec<f64> = self
            .pairs
            .iter()
            .map(|&pair| table.counts[pair as usize])
            .collect();
        for (cell, count) in self.listed.ones().zip(counts) {
            cells[cell] = count;
        }
        let own_counts = self.own_counts.iter().flatten();
        let mut own_cells = self
            .listed
            .ones()
            .zip(self.pairs.iter().zip(own_counts))
            .peekable();
        let (mut own, mut in_sentence) = (Contribution::default(), Vec::new());
        let (mut scales, mut log_stops) = (Default::default(), 0.0);
        for sentence in self.block.sentences() {
            if self.own_counts.is_some() {
                let is_inside = |(cell, _): &(usize, _)| *cell < sentence.cells.end;
                in_sentence.clear();
                in_sentence.extend(std::iter::from_fn(|| own_cells.next_if(is_inside)));
                own.gather(
                    table,
                    &sentence,
                    in_sentence
                        .iter()
                        .map(|&(_, (&pair, &count))| (pair, count)),
                );
                for (cell, (pair, _)) in &in_sentence {
                    cells[*cell] = (cells[*cell] - own.pairs[*pair]).max(0.0);
                }
            }
            let cells = &mut cells[sentence.cells.clone()];
            log_stops += normalise(table, &sentence, &own, &mut scales, cells);
            apply_weights(table, &sentence, cells);
        }
        log_stops
    }

    /// Returns the same before anything is known: every word, and the stop, is as likely as any
    /// other.
    pub fn uniform_probabilities(&self, table: &Table, cells: &mut Vec<f64>) -> f64 {
        let words = f64::from(table.vocabulary.unknown());
        cells.clear();
        cells.resize(self.block.cells, (words + 1.0).recip());
        for sentence in self.block.sentences() {
            let cells = &mut cells[sentence.cells.clone()];
            cells
                .iter_mut()
                .step_by(sentence.size())
                .for_each(|root| *root = words.recip());
            apply_weights(table, &sentence, cells);
        }
        -2.0 * self.block.words.len() as f64 * (words + 1.0).ln()
    }
}

impl Contribution {
    fn gather(
        &mut self,
        table: &Table,
        sentence: &Sentence,
        counts: impl Iterator<Item = (u32, f32)>,
    ) {
        self.pairs.clear();
        self.contexts.clear();
        for (pair, count) in counts {
            let [context, _] = table.pairs[pair as usize];
            *self.pairs.entry(pair).or_default() += f64::from(count);
            self.contexts.entry(context).or_default().dependents += f64::from(count);
        }
        for &word in sentence.words {
            for side in [Side::Left, Side::Right] {
                self.contexts.entry(context(word, side)).or_default().stops += 1.0;
            }
        }
    }
}

/// Turns a sentence's counts into probabilities. Returns the log-probability of its stops.
fn normalise(
    table: &Table,
    sentence: &Sentence,
    own: &Contribution,
    (to_left, to_right): &mut (Vec<f64>, Vec<f64>),
    cells: &mut [f64],
) -> f64 {
    let normaliser = |context| {
        table.normaliser(
            context,
            own.contexts.get(&context).copied().unwrap_or_default(),
        )
    };
    let mut log_stops = 0.0;
    to_left.clear();
    to_right.clear();
    for &word in sentence.words {
        let (left, right) = (
            normaliser(context(word, Side::Left)),
            normaliser(context(word, Side::Right)),
        );
        to_left.push(left.0);
        to_right.push(right.0);
        log_stops += (left.1 * right.1).ln();
    }
    let (from_root, _) = normaliser(ROOT);
    // `to_left` becomes each head's scale for the dependent at hand, as that moves to the right.
    let rows = cells.chunks_exact_mut(sentence.size()).skip(1);
    for (dep, (row, &word)) in rows.zip(sentence.words).enumerate() {
        let (under_root, under_head) = table.backoff(word);
        row[0] = (row[0] + under_root) * from_root;
        to_left[dep] = to_right[dep];
        for (cell, scale) in row[1..].iter_mut().zip(&*to_left) {
            *cell = (*cell + under_head) * scale;
        }
    }
    log_stops
}

fn apply_weights(table: &Table, sentence: &Sentence, cells: &mut [f64]) {
    let least = if table.smoothing > 0.0 {
        MIN_WEIGHT
    } else {
        0.0
    };
    for (cell, weight) in cells.iter_mut().zip(sentence.weights) {
        *cell *= f64::from(weight.max(least));
    }
}
