//! The determinant of a graph's Laplacian matrix, and its derivatives.
//!
//! Plain Gaussian elimination subtracts nearly equal numbers whenever words strongly prefer a
//! cycle. Here a pivot is instead the sum of its word's remaining arcs, and removing word `k` adds
//! the path `h → k → d` to the arc `h → d`, so the determinant takes no subtraction. Its
//! derivatives are found by undoing the steps in turn.
//!
//! A single root is the limit of vanishing arcs from ROOT: they count in the last pivot only.

use treeling_threads::Watch;

use super::weight::{LANES, Lanes, Real, Weight};
use crate::{Fault, Roots, stop_if_cancelled};

/// Words are removed this many at a time, so that the other rows are read less often.
const PANEL: usize = 4;

/// Room for one sentence. Matrices are `[dep, head]`, with `pitch` blocks a row.
pub struct Laplacian<W: Weight> {
    pub size: usize,
    pub pitch: usize,
    roots: Roots,
    /// Once word `k` is removed, its row and column keep the arcs that it then had.
    pub arcs: Vec<W::Block>,
    /// One over each word's pivot.
    pub inverses: Vec<W>,
    /// The derivative of the log-determinant by each arc.
    pub gradient: Vec<W::Block>,
    transposed: Vec<W::Block>,
    /// `[block, word]`: the shares (arcs over their pivot) of the words being removed, then zeros.
    panel: Vec<[W::Block; PANEL]>,
    /// Blocks with ones in their first 0, 1, 2, ... lanes.
    prefixes: [W::Block; LANES + 1],
    /// A block with ones in all lanes but the first.
    past_root: W::Block,
}

impl<W: Weight> Laplacian<W> {
    pub fn new(roots: Roots) -> Self {
        let ones_where = |is_one: &dyn Fn(usize) -> bool| {
            let lanes = std::array::from_fn(|lane| Real::of(f64::from(is_one(lane))));
            W::block(Lanes(lanes), Lanes([0.0; LANES]))
        };
        Self {
            size: 0,
            pitch: 0,
            roots,
            arcs: Vec::new(),
            inverses: Vec::new(),
            gradient: Vec::new(),
            transposed: Vec::new(),
            panel: Vec::new(),
            prefixes: std::array::from_fn(|count| ones_where(&|lane| lane < count)),
            past_root: ones_where(&|lane| lane > 0),
        }
    }

    /// Makes room for `size` positions. The caller then fills `arcs`.
    pub fn resize(&mut self, size: usize) {
        (self.size, self.pitch) = (size, size.div_ceil(LANES));
        self.arcs.resize(size * self.pitch, self.prefixes[0]);
        self.inverses.resize(size, W::constant(1.0));
        self.panel.resize(self.pitch, [self.prefixes[0]; PANEL]);
    }

    /// Returns ones for the heads in a block that come before `word`.
    #[inline(always)]
    fn before(&self, word: usize, block: usize) -> W::Block {
        self.prefixes[word.saturating_sub(block * LANES).min(LANES)]
    }

    /// Returns ones for the heads in a block that count in the pivot of `word`.
    #[inline(always)]
    fn counted(&self, word: usize, block: usize) -> W::Block {
        match block == 0 && word > 1 && self.roots == Roots::One {
            true => self.before(word, block) * self.past_root,
            false => self.before(word, block),
        }
    }

    /// Removes the words from the last to the first.
    #[inline(always)]
    pub fn eliminate(&mut self, watch: &Watch) -> Result<(), Fault> {
        let (pitch, zero) = (self.pitch, self.prefixes[0]);
        for first in (0..self.size).step_by(PANEL).rev() {
            stop_if_cancelled(watch)?;
            // The panel's own columns lie in this block, from `lane` on.
            let (last, lane) = (first / LANES, first % LANES);
            for member in (0..PANEL).rev() {
                let word = first + member;
                if word == 0 || word >= self.size {
                    self.panel[..=last]
                        .iter_mut()
                        .for_each(|shares| shares[member] = zero);
                    continue;
                }
                let mut sums = zero;
                for block in 0..=last {
                    sums = sums + self.arcs[word * pitch + block] * self.counted(word, block);
                }
                let inverse = W::sum(sums).inverse();
                self.inverses[word] = inverse;
                for block in 0..=last {
                    let (arcs, before) =
                        (self.arcs[word * pitch + block], self.before(word, block));
                    self.panel[block][member] = arcs * before * inverse.splat();
                }
                for dep in first.max(1)..word {
                    let row = &mut self.arcs[dep * pitch..][..=last];
                    let from_word = W::lane(&row[last], lane + member).splat();
                    for (arcs, shares) in row.iter_mut().zip(&self.panel) {
                        *arcs = *arcs + from_word * shares[member];
                    }
                }
            }
            let panel = &self.panel[..=last];
            let share = |member: usize, head| W::lane(&panel[last][member], lane + head);
            let within = [
                share(3, 2),
                share(3, 1),
                share(2, 1),
                share(3, 0),
                share(2, 0),
                share(1, 0),
            ];
            for row in self.arcs.chunks_exact_mut(pitch).take(first).skip(1) {
                let arc = |member| W::lane(&row[last], lane + member);
                let from_3 = arc(3);
                let from_2 = arc(2) + from_3 * within[0];
                let from_1 = arc(1) + from_3 * within[1] + from_2 * within[2];
                let from_0 = arc(0) + from_3 * within[3] + from_2 * within[4] + from_1 * within[5];
                let from = [
                    from_0.splat(),
                    from_1.splat(),
                    from_2.splat(),
                    from_3.splat(),
                ];
                for (arcs, shares) in row.iter_mut().zip(panel) {
                    let later = from[3] * shares[3] + from[2] * shares[2];
                    *arcs = *arcs + (later + (from[1] * shares[1] + from[0] * shares[0]));
                }
            }
        }
        Ok(())
    }

    /// Fills `gradient`, once the words are removed.
    #[inline(always)]
    pub fn differentiate(&mut self, watch: &Watch) -> Result<(), Fault> {
        let (pitch, zero) = (self.pitch, self.prefixes[0]);
        for matrix in [&mut self.gradient, &mut self.transposed] {
            matrix.clear();
            matrix.resize(self.arcs.len(), zero);
        }
        for word in 1..self.size {
            stop_if_cancelled(watch)?;
            let (blocks, inverse) = (word.div_ceil(LANES), self.inverses[word].splat());
            let own = word * pitch;
            let (column, lane) = (&self.arcs[word / LANES..], word % LANES);
            let from_word = |dep: usize| W::lane(&column[dep * pitch], lane);
            combine::<W>(&mut self.gradient, pitch, 1..word, from_word);
            let to_word = |head: usize| W::get(&self.arcs[own..], head);
            combine::<W>(&mut self.transposed, pitch, 0..word, to_word);

            let mut dependents = zero;
            for block in 0..blocks {
                dependents = dependents + self.gradient[own + block] * self.arcs[own + block];
                self.transposed[own + block] = self.transposed[own + block] * inverse;
            }
            // The one subtraction is made among probabilities, so its error is a rounding of 1.
            let rest = (W::constant(1.0) - W::sum(dependents) * self.inverses[word]).splat();
            for block in 0..blocks {
                let counted = self.counted(word, block);
                self.gradient[own + block] =
                    (self.gradient[own + block] + rest * counted) * inverse;
            }
            let (gradient, row) = self.gradient.split_at_mut(own);
            let (transposed, column) = self.transposed.split_at_mut(own);
            let rows = gradient
                .chunks_exact_mut(pitch)
                .zip(transposed.chunks_exact_mut(pitch));
            for (other, (gradient, transposed)) in rows.enumerate() {
                W::get(column, other).set(gradient, word);
                W::get(row, other).set(transposed, word);
            }
        }
        Ok(())
    }
}

/// Sets the row after `rows` to their sum, each times its factor.
#[inline(always)]
fn combine<W: Weight>(
    matrix: &mut [W::Block],
    pitch: usize,
    rows: std::ops::Range<usize>,
    factor: impl Fn(usize) -> W,
) {
    let (earlier, own) = matrix.split_at_mut(rows.end * pitch);
    let (blocks, mut start) = (rows.end.div_ceil(LANES), 0);
    // As many blocks at a time as stay in registers.
    macro_rules! take {
        ($($count:literal),*) => {$(
            while start + $count <= blocks && (!W::TANGENTS || $count <= 2) {
                let mut sums = [W::constant(0.0).splat(); $count];
                for row in rows.clone() {
                    let (factor, terms) = (factor(row).splat(), &earlier[row * pitch + start..][..$count]);
                    for block in 0..$count {
                        sums[block] = sums[block] + factor * terms[block];
                    }
                }
                own[start..][..$count].copy_from_slice(&sums);
                start += $count;
            }
        )*};
    }
    take!(4, 3, 2, 1);
}
