//! The determinant of a graph's Laplacian matrix, and its derivatives.
//!
//! Plain Gaussian elimination subtracts nearly equal numbers whenever words strongly prefer a
//! cycle. Here a pivot is instead the sum of its word's remaining arcs, and removing word `k` adds
//! the path `h → k → d` to the arc `h → d`, so the determinant takes no subtraction. Its
//! derivatives are found by undoing the steps in turn.
//!
//! A single root is the limit of vanishing arcs from ROOT: they count in the last pivot only.

use std::marker::PhantomData;
use std::ops::Range;

use fearless_simd::prelude::*;
use treeling_threads::Watch;

use super::weight::Weights;
use crate::float::{Float, MAX_LANES, counting, splat};
use crate::{Roots, SentenceError, stop_if_cancelled};

/// Words are removed this many at a time, so that the other rows are read less often. Their
/// columns lie in one vector.
const PANEL: usize = 4;
/// Rows are updated this many at a time, so that they stay in the cache meanwhile.
const ROWS_PER_TILE: usize = 32;

/// Room for one sentence. Matrices are `[dep, head]`, with `pitch` vectors a row, and with rows of
/// zeros for ROOT and after the last word.
pub struct Laplacian<F, S, W> {
    pub size: usize,
    pub pitch: usize,
    /// Once word `k` is removed, its row and column keep the arcs that it then had.
    pub arcs: Vec<W>,
    /// One over each word's pivot.
    pub inverses: Vec<W>,
    /// The derivative of the log-determinant by each arc.
    pub gradient: Vec<W>,
    /// `[vector, word]`: the shares (arcs over their pivot) of the words being removed.
    panel: Vec<[W; PANEL]>,
    /// The derivatives by one word's shares.
    by_shares: Vec<W>,
    /// Those by its arcs to each dependent, times its pivot, with their lanes not yet summed.
    by_column: Vec<W>,
    /// Vectors with ones in their first 0, 1, 2, ... lanes.
    prefixes: [W; MAX_LANES + 1],
    /// Ones for the heads in a row's first vector that count in any pivot but the last.
    counted: W,
    types: PhantomData<(F, S)>,
}

impl<F: Float, S: Simd, W: Weights<F, S>> Laplacian<F, S, W> {
    const IS_ONE_REGISTER: bool = size_of::<W>() == size_of::<F::Vector<S>>();

    #[inline(always)]
    pub fn new(simd: S, roots: Roots) -> Self {
        let (zero, one) = (splat::<F, S>(simd, 0.0), splat::<F, S>(simd, 1.0));
        let mut prefixes = [W::constant(zero); MAX_LANES + 1];
        for (count, prefix) in prefixes.iter_mut().enumerate() {
            let is_one = counting::<F, S>(simd, 0).simd_lt(F::of(count as f64));
            *prefix = W::constant(is_one.select(one, zero));
        }
        Self {
            size: 0,
            pitch: 0,
            arcs: Vec::new(),
            inverses: Vec::new(),
            gradient: Vec::new(),
            panel: Vec::new(),
            by_shares: Vec::new(),
            by_column: Vec::new(),
            prefixes,
            counted: prefixes[F::LANES] - prefixes[usize::from(roots == Roots::One)],
            types: PhantomData,
        }
    }

    /// Makes room for `size` positions. The caller then fills the words' rows of `arcs`.
    #[inline(always)]
    pub fn resize(&mut self, size: usize) {
        if size != self.size {
            let zero = self.prefixes[0];
            (self.size, self.pitch) = (size, size.div_ceil(F::LANES));
            self.arcs.clear();
            self.arcs.resize((size + PANEL) * self.pitch, zero);
            self.inverses.resize(size, zero);
            self.panel.resize(self.pitch, [zero; PANEL]);
            self.by_shares.resize(self.pitch, zero);
            self.by_column.resize(size + PANEL, zero);
        }
    }

    /// Returns ones for the heads in a row's first vector that count in the pivot of `word`.
    #[inline(always)]
    fn counted(&self, word: usize) -> W {
        match word {
            1 => self.prefixes[1],
            _ => self.counted,
        }
    }

    /// Removes the words from the last to the first.
    #[inline(always)]
    pub fn eliminate(&mut self, watch: &Watch) -> Result<(), SentenceError> {
        for first in (0..self.size.div_ceil(PANEL))
            .rev()
            .map(|panel| panel * PANEL)
        {
            stop_if_cancelled(watch)?;
            self.remove_from_panel::<3>(first);
            self.remove_from_panel::<2>(first);
            self.remove_from_panel::<1>(first);
            self.remove_from_panel::<0>(first);
            if first > 0 {
                self.remove_from_rest(first);
            }
        }
        Ok(())
    }

    /// Finds the pivot and shares of a word of the panel at `first`, and updates the panel's rows.
    #[inline(always)]
    fn remove_from_panel<const MEMBER: usize>(&mut self, first: usize) {
        let (word, pitch, zero) = (first + MEMBER, self.pitch, self.prefixes[0]);
        let (last, lane) = (first / F::LANES, first % F::LANES + MEMBER);
        if word == 0 || word >= self.size {
            for shares in &mut self.panel[..=last] {
                shares[MEMBER] = zero;
            }
            return;
        }
        let mut counted = self.counted(word);
        let (rows, own) = self.arcs[first * pitch..].split_at_mut(MEMBER * pitch);
        let (whole, end) = (&own[..last], own[last] * self.prefixes[lane]);
        let mut sums = zero;
        for &arcs in whole {
            sums = arcs.mul_add(counted, sums);
            counted = self.prefixes[F::LANES];
        }
        let inverse = end.mul_add(counted, sums).sum().recip();
        self.inverses[word] = inverse;

        let mut from_word = [zero; MEMBER];
        for row in 0..MEMBER {
            from_word[row] = rows[row * pitch + last].lane(lane);
        }
        for (vector, panel) in self.panel[..last + 1].iter_mut().enumerate() {
            let shares = *whole.get(vector).unwrap_or(&end) * inverse;
            panel[MEMBER] = shares;
            for row in 0..MEMBER {
                let arcs = &mut rows[row * pitch + vector];
                *arcs = from_word[row].mul_add(shares, *arcs);
            }
        }
    }

    /// Adds the paths through the panel at `first` to the arcs of the words before it.
    #[inline(always)]
    fn remove_from_rest(&mut self, first: usize) {
        let (last, lane) = (first / F::LANES, first % F::LANES);
        let panel = &mut self.panel[..last + 1];
        // Each word's shares take in the paths through the panel's earlier words.
        let own = &panel[last];
        let from_0 = [own[1].lane(lane), own[2].lane(lane), own[3].lane(lane)];
        let from_1 = [own[2].lane(lane + 1), own[3].lane(lane + 1)];
        let from_2 = own[3].lane(lane + 2);
        for [first, second, third, fourth] in panel.iter_mut() {
            *second = from_0[0].mul_add(*first, *second);
            *third = from_1[0].mul_add(*second, from_0[1].mul_add(*first, *third));
            *fourth = from_1[1].mul_add(*second, from_0[2].mul_add(*first, *fourth));
            *fourth = from_2.mul_add(*third, *fourth);
        }

        for tile in 0..first.div_ceil(ROWS_PER_TILE) {
            let rows = (tile * ROWS_PER_TILE).max(1)..first.min((tile + 1) * ROWS_PER_TILE);
            // As many vectors at a time as have their shares in registers. The last has the
            // factors.
            let mut start = 0;
            while Self::IS_ONE_REGISTER && start < last {
                self.add_paths::<2>(first, rows.clone(), start);
                start += 2;
            }
            for start in start..last + 1 {
                self.add_paths::<1>(first, rows.clone(), start);
            }
        }
    }

    /// Adds the paths through the panel at `first` to some rows' vectors from `start` on.
    #[inline(always)]
    fn add_paths<const VECTORS: usize>(&mut self, first: usize, rows: Range<usize>, start: usize) {
        let (pitch, last, lane) = (self.pitch, first / F::LANES, first % F::LANES);
        let mut shares = [self.panel[start]; VECTORS];
        shares.copy_from_slice(&self.panel[start..][..VECTORS]);
        let arcs = &mut self.arcs[..];
        for dep in rows {
            let row = &mut arcs[dep * pitch..][..last + 1];
            let from = &row[last];
            let from = [
                from.lane(lane),
                from.lane(lane + 1),
                from.lane(lane + 2),
                from.lane(lane + 3),
            ];
            for vector in 0..VECTORS {
                let (arcs, shares) = (&mut row[start + vector], &shares[vector]);
                // Two halves, which do not wait for each other.
                let earlier = from[1].mul_add(shares[1], from[0].mul_add(shares[0], *arcs));
                *arcs = earlier + from[3].mul_add(shares[3], from[2] * shares[2]);
            }
        }
    }

    /// Fills `gradient`, once the words are removed.
    #[inline(always)]
    pub fn differentiate(&mut self, watch: &Watch) -> Result<(), SentenceError> {
        self.gradient.clear();
        self.gradient.resize(self.arcs.len(), self.prefixes[0]);
        for word in 1..self.size {
            stop_if_cancelled(watch)?;
            // As many rows at a time as stay in registers.
            match Self::IS_ONE_REGISTER {
                true => self.restore::<4>(word),
                false => self.restore::<2>(word),
            }
        }
        Ok(())
    }

    /// Extends the gradient by the row and the column of `word`. All later ones are still zero.
    #[inline(always)]
    fn restore<const ROWS: usize>(&mut self, word: usize) {
        let (pitch, zero, one) = (self.pitch, self.prefixes[0], self.prefixes[F::LANES]);
        let (vectors, last, lane) = (word.div_ceil(F::LANES), word / F::LANES, word % F::LANES);
        let (inverse, mut counted) = (self.inverses[word], self.counted(word));
        let (arcs, gradient) = (&self.arcs[..], &mut self.gradient[..]);
        let (own, by_shares) = (
            &arcs[word * pitch..][..vectors],
            &mut self.by_shares[..vectors],
        );
        let in_column = (self.prefixes[lane + 1] - self.prefixes[lane]) * inverse;
        let mut top = 1;
        while top < word {
            let (mut from_word, mut dots, mut rows) = ([zero; ROWS], [zero; ROWS], [own; ROWS]);
            for row in 0..ROWS {
                from_word[row] = arcs[(top + row) * pitch + last].lane(lane);
                rows[row] = &gradient[(top + row) * pitch..][..vectors];
            }
            for vector in 0..vectors {
                let mut sums = by_shares[vector];
                for row in 0..ROWS {
                    sums = from_word[row].mul_add(rows[row][vector], sums);
                    dots[row] = own[vector].mul_add(rows[row][vector], dots[row]);
                }
                by_shares[vector] = sums;
            }
            self.by_column[top..][..ROWS].copy_from_slice(&dots);
            top += ROWS;
        }
        for (dep, dots) in self.by_column[..word].iter().enumerate().skip(1) {
            let derivatives = &mut gradient[dep * pitch + last];
            *derivatives = dots.sum().mul_add(in_column, *derivatives);
        }

        let mut dependents = zero;
        for vector in 0..vectors {
            dependents = own[vector].mul_add(by_shares[vector], dependents);
        }
        // The one subtraction is made among probabilities, so its error is a rounding of 1.
        let rest = one - dependents.sum() * inverse;
        let row = &mut gradient[word * pitch..][..vectors];
        for vector in 0..vectors {
            if vector == last {
                counted = counted * self.prefixes[lane];
            }
            row[vector] = rest.mul_add(counted, by_shares[vector]) * inverse;
            (by_shares[vector], counted) = (zero, one);
        }
    }
}
