//! The best spanning tree in O(n²): Chu-Liu-Edmonds, with one root found in the same pass.
//!
//! Charge λ for each arc from ROOT. A node then prefers ROOT to its best other head just when its
//! `gap`, the difference of their scores, exceeds λ. With many roots allowed, λ is 0. For one root,
//! every node takes its other head except the one with the largest gap so far: a cycle's gap is
//! at least that of its members, so the result is the best tree for λ equal to the final largest
//! gap, and as it has one root it is also the best of those that have one.
//!
//! Contraction merges rows only. Heads stay words, so the input is not copied.

use std::cell::RefCell;
use std::ops::Range;

use fearless_simd::prelude::*;
use ndarray::ArrayView2;
use treeling_threads::Watch;

use crate::float::{Float, counting, splat};
use crate::precision::{is_coarse, redo_coarse};
use crate::row::{ArgMax, Chunks, Row, small_integer};
use crate::scratch::Scratch;
use crate::simd::dispatch;
use crate::{Job, Roots, SentenceError, stop_if_cancelled};

const FORBIDDEN: f64 = f64::NEG_INFINITY;

/// A word, or a contracted cycle. Node `i` is word `i + 1`, and cycles follow the words.
#[derive(Clone, Copy, Default)]
struct Node {
    /// Of the best arc from a word outside the node.
    score: f64,
    gap: f64,
    /// Where that arc comes from, as a column of the scores; at the end, the head in the tree.
    head: u32,
    /// A node further up the arcs chosen so far, or itself: a union-find forest.
    above: u32,
}

#[derive(Default)]
struct Workspace {
    nodes: Vec<Node>,
    /// The nodes of each cycle, as a range of `members`.
    cycles: Vec<Range<usize>>,
    members: Vec<usize>,
    /// In [`Chunks`]: the outermost node of each word, then each cycle's scores.
    rows: Scratch,
}

thread_local!(static WORKSPACE: RefCell<Workspace> = RefCell::default());

/// Writes each word's head to its job's output.
pub fn solve<F: Float>(jobs: &mut [Job<F, i64>], roots: Roots, watch: &Watch) {
    WORKSPACE.with_borrow_mut(|space| {
        dispatch!(simd => {
            for job in &mut *jobs {
                job.fault = stop_if_cancelled(watch).err();
                if job.fault.is_none() {
                    job.fault = space.decode(simd, job.scores, roots, job.output).err();
                }
            }
        });
        space.rows.release_if_large();
    });
    redo_coarse(jobs, |wide| solve(wide, roots, watch));
}

impl Node {
    #[inline(always)]
    fn new<F: Float, S: Simd>(id: usize, best: &ArgMax<F, S>, root: f64) -> Self {
        let score = best.score().widen();
        Self {
            score,
            gap: root - score,
            head: best.index() as u32 + 1,
            above: id as u32,
        }
    }
}

impl Workspace {
    #[inline(always)]
    fn decode<F: Float, S: Simd>(
        &mut self,
        simd: S,
        scores: ArrayView2<F>,
        roots: Roots,
        heads: &mut [i64],
    ) -> Result<(), SentenceError> {
        let words = scores.nrows() - 1;
        self.cycles.clear();
        self.members.clear();
        self.nodes.resize(words, Node::default());
        for (id, node) in self.nodes.iter_mut().enumerate() {
            let best = ArgMax::of_row(simd, &Row::new(scores, id + 1, 1));
            let root = scores[[id + 1, 0]].widen();
            if !(best.is_usable() && root < f64::INFINITY) {
                return Err(SentenceError::NotFinite(id + 1));
            }
            *node = Node::new(id, &best, root);
        }
        self.link_all(simd, scores, roots)?;
        let is_rounded = |cycle: &Node| is_coarse::<F>(cycle.score) && cycle.score != FORBIDDEN;
        if self.nodes[words..].iter().any(is_rounded) {
            return Err(SentenceError::TooFarApart);
        }
        self.expand(scores);
        for (head, node) in heads[1..=words].iter_mut().zip(&self.nodes) {
            *head = node.head.into();
        }
        Ok(())
    }

    #[inline(always)]
    fn link_all<F: Float, S: Simd>(
        &mut self,
        simd: S,
        scores: ArrayView2<F>,
        roots: Roots,
    ) -> Result<(), SentenceError> {
        let single = roots == Roots::One;
        let mut root = 0;
        for word in usize::from(single)..self.nodes.len() {
            let mut node = word;
            loop {
                let Node { gap, score, .. } = self.nodes[node];
                if single && (gap > self.nodes[root].gap || score == FORBIDDEN) {
                    std::mem::swap(&mut node, &mut root);
                } else if !single && gap >= 0.0 {
                    self.nodes[node].head = 0;
                    break;
                }
                if self.nodes[node].score == FORBIDDEN {
                    return Err(SentenceError::NoTree);
                }
                let top = self.top(self.nodes[node].head as usize - 1);
                if top != node {
                    self.nodes[node].above = top as u32;
                    break;
                }
                node = simd.vectorize(
                    #[inline(always)]
                    || self.contract(simd, scores, node),
                );
            }
        }
        if single {
            // NaN, if the node has no head at all.
            if self.nodes[root].gap.is_nan() || self.nodes[root].gap == FORBIDDEN {
                return Err(SentenceError::NoTree);
            }
            self.nodes[root].head = 0;
        }
        Ok(())
    }

    /// Returns the node without a head that `node` hangs from.
    #[inline(always)]
    fn top(&mut self, start: usize) -> usize {
        let above = |nodes: &[Node], node: usize| nodes[node].above as usize;
        // Most paths are this short, and steps taken blindly cost less than a wrong branch.
        let mut node = above(&self.nodes, above(&self.nodes, start));
        while above(&self.nodes, node) != node {
            let skip = above(&self.nodes, above(&self.nodes, node));
            self.nodes[node].above = skip as u32;
            node = skip;
        }
        self.nodes[start].above = node as u32;
        node
    }

    /// Makes a node of the cycle through `first`.
    #[inline(always)]
    fn contract<F: Float, S: Simd>(
        &mut self,
        simd: S,
        scores: ArrayView2<F>,
        first: usize,
    ) -> usize {
        let (words, id) = (scores.nrows() - 1, self.nodes.len());
        let chunks = Chunks::of::<F>(words);
        let slots = chunks.slots();
        let rows = self.rows.floats::<F>((self.cycles.len() + 2) * slots);
        let (owners, rows) = rows.split_at_mut(slots);
        let (earlier, merged) = rows.split_at_mut(self.cycles.len() * slots);
        let merged = &mut merged[..slots];
        if self.cycles.is_empty() {
            for (chunk, owners) in owners.chunks_exact_mut(F::LANES).enumerate() {
                counting::<F, S>(simd, chunks.start(chunk)).store_slice(owners);
            }
        }

        let start = self.members.len();
        let mut member = first;
        loop {
            self.members.push(member);
            member = small_integer(owners[chunks.slot(self.nodes[member].head as usize - 1)]);
            if member == first {
                break;
            }
        }
        self.cycles.push(start..self.members.len());

        let label = |node: usize| splat::<F, S>(simd, node as i32 as f64);
        let forbidden = splat::<F, S>(simd, FORBIDDEN);
        let (mut best, mut root) = (ArgMax::<F, S>::new(simd), FORBIDDEN);
        for &member in &self.members[start..] {
            let Node { score, gap, .. } = self.nodes[member];
            root = if gap > root { gap } else { root };
            let word_row = Row::new(scores, member.min(words - 1) + 1, 1);
            let lanes = owners.chunks_exact_mut(F::LANES);
            for (chunk, (owners, merged)) in
                lanes.zip(merged.chunks_exact_mut(F::LANES)).enumerate()
            {
                let arcs = match member.checked_sub(words) {
                    None => word_row.load(simd, chunks.start(chunk), FORBIDDEN),
                    Some(cycle) => {
                        let at = cycle * slots + chunk * F::LANES;
                        F::Vector::from_slice(simd, &earlier[at..at + F::LANES])
                    }
                };
                let so_far = match member == first {
                    true => forbidden,
                    false => F::Vector::from_slice(simd, merged),
                };
                so_far.max(arcs - F::of(score)).store_slice(merged);
                let owner = F::Vector::from_slice(simd, owners);
                let is_member = owner.simd_eq(label(member));
                is_member.select(label(id), owner).store_slice(owners);
            }
        }
        let lanes = owners.chunks_exact(F::LANES);
        for (chunk, (owners, merged)) in lanes.zip(merged.chunks_exact(F::LANES)).enumerate() {
            let is_inside = F::Vector::from_slice(simd, owners).simd_eq(label(id));
            let arcs = is_inside.select(forbidden, F::Vector::from_slice(simd, merged));
            best.add(counting::<F, S>(simd, chunks.start(chunk)), arcs);
        }
        self.nodes[first].above = id as u32;
        self.nodes.push(Node::new(id, &best, root));
        id
    }

    /// Hands each cycle's head, outermost first, to the member that loses least by taking it.
    #[inline(always)]
    fn expand<F: Float>(&mut self, scores: ArrayView2<F>) {
        let words = scores.nrows() - 1;
        let chunks = Chunks::of::<F>(words);
        let rows = self.rows.floats::<F>(0);
        for (cycle, members) in self.cycles.iter().enumerate().rev() {
            let head = self.nodes[words + cycle].head as usize;
            let (mut entry, mut best) = (self.members[members.start], FORBIDDEN);
            for &member in &self.members[members.clone()] {
                let Node { score, gap, .. } = self.nodes[member];
                let gain = match (head, member.checked_sub(words)) {
                    (0, _) => gap,
                    (_, None) => scores[[member + 1, head]].widen() - score,
                    (_, Some(inner)) => {
                        rows[(inner + 1) * chunks.slots() + chunks.slot(head - 1)].widen() - score
                    }
                };
                (entry, best) =
                    std::hint::select_unpredictable(gain > best, (member, gain), (entry, best));
            }
            self.nodes[entry].head = head as u32;
        }
    }
}
