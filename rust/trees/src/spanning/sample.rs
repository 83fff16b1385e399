//! Random spanning trees, by Wilson's loop-erased walks.
//!
//! A single root is drawn first, from its marginals, and the walks then end at it. Drawing it from
//! its arc's weight would be biased (Stanojević, 2022).
//!
//! Words that strongly prefer a cycle can hold a walk for ever. The tree is independent of the
//! loops erased, so a slow attempt can be given up without bias. The word that held it longest
//! then takes a head drawn from its marginals, and the walks start again.

use fastrand::Rng;
use ndarray::{Array2, ArrayView2};
use treeling_threads::Watch;

use super::solve;
use crate::random::{accumulate, draw};
use crate::{Job, Roots, SentenceError, Want, stop_if_cancelled};

/// Fills the job's output, which is `[tree, stride]`, with independent samples.
pub fn sample(
    job: &mut Job<f64, i64>,
    stride: usize,
    rng: &mut Rng,
    roots: Roots,
    watch: &Watch,
) -> Result<(), SentenceError> {
    let size = job.words() + 1;
    let marginals = marginals_of(job.scores, roots, watch)?;
    let mut root_sums = vec![0.0; size];
    accumulate(&mut root_sums, marginals.column(0).iter().copied());
    let mut walker = Walker::new(job.scores, roots);
    for heads in job.output.chunks_exact_mut(stride) {
        stop_if_cancelled(watch)?;
        let root = (roots == Roots::One).then(|| draw(&root_sums, rng));
        if let Err(slowest) = walker.walk(root, rng, heads) {
            finish_slowly(job.scores, root, slowest, rng, heads, watch)?;
        }
    }
    Ok(())
}

/// Samples a tree by fixing the head of one word after another, until the walks end soon enough.
#[cold]
fn finish_slowly(
    scores: ArrayView2<f64>,
    root: Option<usize>,
    mut slowest: usize,
    rng: &mut Rng,
    heads: &mut [i64],
    watch: &Watch,
) -> Result<(), SentenceError> {
    let (size, mut scores) = (scores.nrows(), scores.to_owned());
    // For each word, the first one above it whose head is still open.
    let mut tops: Vec<usize> = (0..size).collect();
    if let Some(root) = root {
        scores.column_mut(0).fill(f64::NEG_INFINITY);
        fix(&mut scores, &mut tops, root, 0);
    }
    let mut sums = vec![0.0; size];
    loop {
        let word = tops[slowest];
        if word > 0 {
            let marginals = marginals_of(scores.view(), Roots::Many, watch)?;
            accumulate(&mut sums, marginals.row(word).iter().copied());
            fix(&mut scores, &mut tops, word, draw(&sums, rng));
        }
        match Walker::new(scores.view(), Roots::Many).walk(None, rng, heads) {
            Ok(()) => return Ok(()),
            Err(word) => slowest = word,
        }
    }
}

/// Gives `word` its head, and forbids the arcs that would now close a cycle.
fn fix(scores: &mut Array2<f64>, tops: &mut [usize], word: usize, head: usize) {
    scores.row_mut(word).fill(f64::NEG_INFINITY);
    scores[[word, head]] = 0.0;
    let top = tops[head];
    for (below, old) in tops.iter_mut().enumerate().filter(|(_, old)| **old == word) {
        *old = top;
        scores[[top, below]] = f64::NEG_INFINITY;
    }
}

fn marginals_of(
    scores: ArrayView2<f64>,
    roots: Roots,
    watch: &Watch,
) -> Result<Array2<f64>, SentenceError> {
    let mut marginals = Array2::zeros(scores.dim());
    let output = marginals.as_slice_mut().expect("a new array is contiguous");
    let mut job = [Job::new(0, scores, output)];
    solve(&mut job, Want::Marginals, roots, watch);
    job[0].fault.map_or(Ok(marginals), Err)
}

struct Walker {
    /// `[dep, head]`: the running sums of each word's weights.
    sums: Vec<f64>,
    in_tree: Vec<bool>,
    visits: Vec<usize>,
}

impl Walker {
    fn new(scores: ArrayView2<f64>, roots: Roots) -> Self {
        let size = scores.nrows();
        let mut sums = vec![0.0; size * size];
        for (dep, row) in sums.chunks_exact_mut(size).enumerate().skip(1) {
            let score = |head| match head == dep || (head == 0 && roots == Roots::One) {
                true => f64::NEG_INFINITY,
                false => scores[[dep, head]],
            };
            let best = (0..size).map(score).fold(f64::MIN, f64::max);
            accumulate(row, (0..size).map(|head| (score(head) - best).exp()));
        }
        Self {
            sums,
            in_tree: vec![false; size],
            visits: vec![0; size],
        }
    }

    /// Writes a random tree to `heads`, or gives up and returns the word that it visited most.
    fn walk(&mut self, root: Option<usize>, rng: &mut Rng, heads: &mut [i64]) -> Result<(), usize> {
        let size = self.in_tree.len();
        self.in_tree.fill(false);
        self.visits.fill(0);
        self.in_tree[0] = true;
        if let Some(root) = root {
            (self.in_tree[root], heads[root]) = (true, 0);
        }
        // About as long as finding the marginals takes.
        let mut steps = size * (size + 20);
        for start in 1..size {
            let mut word = start;
            while !self.in_tree[word] {
                if steps == 0 {
                    return Err((1..size)
                        .max_by_key(|&word| self.visits[word])
                        .unwrap_or(start));
                }
                steps -= 1;
                self.visits[word] += 1;
                let head = draw(&self.sums[word * size..][..size], rng);
                (heads[word], word) = (head as i64, head);
            }
            let mut word = start;
            while !self.in_tree[word] {
                self.in_tree[word] = true;
                word = heads[word] as usize;
            }
        }
        Ok(())
    }
}
