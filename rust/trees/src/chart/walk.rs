//! The sums of products in which a chart spends nearly all its time.

use std::ops::Range;

use fearless_simd::Simd;

use super::cells::Chart;
use super::semiring::Semiring;
use crate::Float;

/// The cache holds the rows of about this many terms. Longer sums are taken in sweeps of this many
/// along the whole row, so that the lines and pages one vector touches are at hand for the next.
const TERMS_PER_SWEEP: usize = 32;
/// Sweeps leave at most this many terms. Short sentences have no more, and need no sweep.
const TERMS_UNSWEPT: usize = 56;
/// A chart of this many positions outgrows the cache. Neighbouring widths read nearly the same
/// rows, so they are then swept together, and each row comes from memory once for all of them.
const BLOCKS_FROM: usize = 300;
const WIDTHS_PER_BLOCK: usize = 16;

/// Three products to be summed side by side for each vector of a row, each of two tables.
pub struct Walk<T> {
    /// How many terms the vector at an offset has.
    pub terms: T,
    /// Where each factor is for the first term of the first vector.
    pub factors: [(usize, usize); 3],
    /// How the first and the second factors move from one term to the next.
    pub steps: (isize, isize),
    /// Which of a vector's sums the first product goes to. The others follow it.
    pub first_sum: usize,
}

/// The sums of each vector of a block of rows, over the terms that were known when it began.
pub struct Swept<R, const SUMS: usize> {
    /// How many rows a block has.
    pub widths: usize,
    /// `[vector, row]`.
    sums: Vec<[R; SUMS]>,
    terms: Range<usize>,
    empty: [R; SUMS],
}

impl<R: Copy, const SUMS: usize> Swept<R, SUMS> {
    #[inline(always)]
    pub fn new(empty: R, positions: usize) -> Self {
        Self {
            widths: match positions < BLOCKS_FROM {
                true => 1,
                false => WIDTHS_PER_BLOCK,
            },
            sums: Vec::new(),
            terms: 0..0,
            empty: [empty; SUMS],
        }
    }

    /// Begins a block whose first row's longest sum has `most_terms`. Returns whether to sweep it.
    #[inline(always)]
    pub fn reset(&mut self, vectors: usize, most_terms: usize) -> bool {
        let end = most_terms
            .saturating_sub(TERMS_UNSWEPT)
            .next_multiple_of(TERMS_PER_SWEEP);
        self.sums.clear();
        self.terms = 0..0;
        if end > 0 {
            // The terms before these need rows of the block itself.
            self.terms = self.widths - 1..end;
            self.sums.resize(vectors * self.widths, self.empty);
        }
        end > 0
    }

    #[inline(always)]
    pub fn sums(&self, row: usize, vector: usize) -> [R; SUMS] {
        *(self.sums.get(vector * self.widths + row)).unwrap_or(&self.empty)
    }

    /// Adds the known terms of the block's first `rows`, whose walks are given by `walk_of`.
    #[inline(always)]
    pub fn sweep<F: Float, S: Simd, T: Fn(usize) -> usize>(
        &mut self,
        simd: S,
        chart: &Chart<F>,
        rows: usize,
        walk_of: impl Fn(usize) -> Walk<T>,
    ) where
        R: Semiring<F, S>,
    {
        let walks: [_; WIDTHS_PER_BLOCK] =
            std::array::from_fn(|row| (row < rows).then(|| walk_of(row)));
        for start in self.terms.clone().step_by(TERMS_PER_SWEEP) {
            let end = self.terms.end.min(start + TERMS_PER_SWEEP);
            for (vector, block) in self.sums.chunks_exact_mut(self.widths).enumerate() {
                let offset = vector * F::LANES;
                for (sums, walk) in block.iter_mut().zip(&walks) {
                    if let Some(walk) = walk {
                        let terms = start..end.min((walk.terms)(offset));
                        *sums = walk.add(simd, chart, offset, terms, *sums);
                    }
                }
            }
        }
    }
}

impl<T: Fn(usize) -> usize> Walk<T> {
    /// Adds the remaining terms of one vector to `sums`.
    #[inline(always)]
    pub fn finish<R: Semiring<F, S>, F: Float, S: Simd, const SUMS: usize>(
        &self,
        simd: S,
        chart: &Chart<F>,
        swept: &Swept<R, SUMS>,
        offset: usize,
        mut sums: [R; SUMS],
    ) -> [R; SUMS] {
        let terms = (self.terms)(offset);
        if swept.terms.start > 0 {
            sums = self.add(simd, chart, offset, 0..terms.min(swept.terms.start), sums);
        }
        self.add(simd, chart, offset, swept.terms.end..terms, sums)
    }

    #[inline(always)]
    fn add<R: Semiring<F, S>, F: Float, S: Simd, const SUMS: usize>(
        &self,
        simd: S,
        chart: &Chart<F>,
        offset: usize,
        terms: Range<usize>,
        mut sums: [R; SUMS],
    ) -> [R; SUMS] {
        let moved = |step: isize| offset as isize + terms.start as isize * step;
        let (mut first, mut second) = (moved(self.steps.0), moved(self.steps.1));
        for _ in terms {
            for (sum, factors) in sums[self.first_sum..].iter_mut().zip(self.factors) {
                // SAFETY: both passes walk over spans of the chart, and a vector overhangs a row by
                // no more than its margins. Tests run the debug assertion on every size of group.
                let (x, y) = unsafe {
                    (
                        chart.load_unchecked::<R, S>(simd, factors.0, first),
                        chart.load_unchecked::<R, S>(simd, factors.1, second),
                    )
                };
                sum.add(x, y);
            }
            first += self.steps.0;
            second += self.steps.1;
        }
        sums
    }
}
