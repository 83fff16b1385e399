//! The sums of products in which a chart spends nearly all its time.
//!
//! Neighbouring widths share one factor of each term, and read nearly the same rows for the other.
//! So a block of widths first takes together the terms that need none of its own rows, and each
//! width then finishes its sums alone. The order of a sum's terms depends only on its span.

use std::ops::Range;

use fearless_simd::Simd;

use super::cells::Chart;
use super::semiring::Semiring;
use crate::Float;

/// The sums of this many widths are held in registers at once.
const ROWS_PER_TILE: usize = 4;
/// A chart of fewer positions has sums too short to gain from tiles.
const TILES_FROM: usize = 44;
/// A chart of this many positions outgrows the cache, and its blocks have several tiles, so that
/// each row comes from memory once for all of them.
const LARGE_FROM: usize = 400;
const TILES_PER_LARGE_BLOCK: usize = 4;
/// The cache holds the rows of about this many terms. Longer sums are taken in sweeps of this many
/// along the whole row, so that the lines and pages one vector touches are at hand for the next.
const TERMS_PER_SWEEP: usize = 48;

/// Returns how many rows of its tile come before a row of a block.
#[inline(always)]
pub fn row_in_tile(row: usize) -> usize {
    row % ROWS_PER_TILE
}

/// Three products to be summed side by side for each vector of a row, each of two tables.
pub struct Walk<T> {
    /// How many terms the vector at an offset has.
    pub terms: T,
    /// Where each factor is for the first term of the first vector.
    pub factors: [(usize, usize); 3],
    /// How the first and the second factors move from one term to the next.
    pub steps: (isize, isize),
    /// How many terms later the block's next row has the same first factor: 0 or 1.
    pub lag: usize,
    /// How the second factor then moves.
    pub row_step: isize,
    /// Which of a vector's sums the first product goes to. The others follow it.
    pub first_sum: usize,
}

/// The sums of each vector of a block of rows, over the terms that were known when it began.
pub struct Block<R, const SUMS: usize> {
    /// How many rows a block has.
    pub widths: usize,
    /// How many of this block's rows are in whole tiles.
    tiled: usize,
    /// No term from this one on is known when the block begins.
    most_terms: usize,
    /// `[vector, row]`.
    sums: Vec<[R; SUMS]>,
    empty: [R; SUMS],
}

impl<R: Copy, const SUMS: usize> Block<R, SUMS> {
    #[inline(always)]
    pub fn new(empty: R, positions: usize) -> Self {
        Self {
            widths: match positions {
                ..TILES_FROM => 1,
                TILES_FROM..LARGE_FROM => ROWS_PER_TILE,
                _ => TILES_PER_LARGE_BLOCK * ROWS_PER_TILE,
            },
            tiled: 0,
            most_terms: 0,
            sums: Vec::new(),
            empty: [empty; SUMS],
        }
    }

    /// Begins a block with at most `rows` rows, of up to `vectors` vectors.
    #[inline(always)]
    pub fn begin(&mut self, rows: usize, vectors: usize, most_terms: usize) {
        self.tiled = rows.min(self.widths) / ROWS_PER_TILE * ROWS_PER_TILE;
        self.most_terms = most_terms;
        self.sums.clear();
        if self.tiled > 0 {
            self.sums.resize(vectors * self.widths, self.empty);
        }
    }

    #[inline(always)]
    pub fn sums(&self, row: usize, vector: usize) -> [R; SUMS] {
        *(self.sums.get(vector * self.widths + row)).unwrap_or(&self.empty)
    }

    /// Returns the terms that a tile takes, as its first row and that row's `walk` count them.
    #[inline(always)]
    fn known<T: Fn(usize) -> usize>(
        &self,
        tile: usize,
        walk: &Walk<T>,
        offset: usize,
    ) -> Range<usize> {
        let start = tile + (1 - walk.lag) * (ROWS_PER_TILE - 1);
        start..(walk.terms)(offset).min(self.most_terms).max(start)
    }

    /// Adds the known terms of the block's rows, whose walks are given by `walk_of`.
    #[inline(always)]
    pub fn sweep<F: Float, S: Simd, T: Fn(usize) -> usize>(
        &mut self,
        simd: S,
        chart: &Chart<F>,
        walk_of: impl Fn(usize) -> Walk<T>,
    ) where
        R: Semiring<F, S>,
    {
        if self.tiled == 0 {
            return;
        }
        let tiles = self.tiled / ROWS_PER_TILE;
        let walks: [_; TILES_PER_LARGE_BLOCK] =
            std::array::from_fn(|tile| walk_of(tile.min(tiles - 1) * ROWS_PER_TILE));
        let vectors = self.sums.len() / self.widths;
        for start in (0..self.most_terms).step_by(TERMS_PER_SWEEP) {
            for vector in 0..vectors {
                for (tile, walk) in walks[..tiles].iter().enumerate() {
                    let (tile, offset) = (tile * ROWS_PER_TILE, vector * F::LANES);
                    let known = self.known(tile, walk, offset);
                    let terms = known.start.max(start)..known.end.min(start + TERMS_PER_SWEEP);
                    if terms.start < terms.end {
                        let sums = &mut self.sums[vector * self.widths + tile..][..ROWS_PER_TILE];
                        walk.add_to_tile(simd, chart, offset, terms, sums);
                    }
                }
            }
        }
    }

    /// Adds the remaining terms of one vector to `sums`. `walks` are those of `row` and of the
    /// first row of its tile.
    #[inline(always)]
    pub fn finish<F: Float, S: Simd, T: Fn(usize) -> usize>(
        &self,
        simd: S,
        chart: &Chart<F>,
        [walk, of_tile]: &[Walk<T>; 2],
        row: usize,
        offset: usize,
        mut sums: [R; SUMS],
    ) -> [R; SUMS]
    where
        R: Semiring<F, S>,
    {
        let mut terms = (walk.terms)(offset);
        if row < self.tiled {
            let known = self.known(row - row_in_tile(row), of_tile, offset);
            let later = row_in_tile(row) * walk.lag;
            sums = walk.add(simd, chart, offset, known.end + later..terms, sums);
            terms = terms.min(known.start + later);
        }
        walk.add(simd, chart, offset, 0..terms, sums)
    }
}

impl<T> Walk<T> {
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
            for product in 0..self.factors.len() {
                let factors = self.factors[product];
                // SAFETY: both passes walk over spans of the chart, and a vector overhangs a row by
                // no more than its margins. Tests run the debug assertion on every size of group.
                let (x, y) = unsafe {
                    (
                        chart.load_unchecked::<R, S>(simd, factors.0, first),
                        chart.load_unchecked::<R, S>(simd, factors.1, second),
                    )
                };
                sums[self.first_sum + product].add(x, y);
            }
            first += self.steps.0;
            second += self.steps.1;
        }
        sums
    }

    /// Adds terms of this row, and those with the same first factors of the tile's other rows.
    #[inline(always)]
    fn add_to_tile<R: Semiring<F, S>, F: Float, S: Simd, const SUMS: usize>(
        &self,
        simd: S,
        chart: &Chart<F>,
        offset: usize,
        terms: Range<usize>,
        tile: &mut [[R; SUMS]],
    ) {
        let moved = |step: isize| offset as isize + terms.start as isize * step;
        for (sum, factors) in (self.first_sum..).zip(&self.factors) {
            let mut sums = [tile[0][sum], tile[1][sum], tile[2][sum], tile[3][sum]];
            let (mut first, mut second) = (moved(self.steps.0), moved(self.steps.1));
            for _ in terms.clone() {
                // SAFETY: as in `add`. A vector that only the tile's first row has lies, in the
                // other rows, past their end but within their pitch.
                let x = unsafe { chart.load_unchecked::<R, S>(simd, factors.0, first) };
                for (row, sum) in sums.iter_mut().enumerate() {
                    let moved = second + row as isize * self.row_step;
                    sum.add(x, unsafe {
                        chart.load_unchecked::<R, S>(simd, factors.1, moved)
                    });
                }
                first += self.steps.0;
                second += self.steps.1;
            }
            [tile[0][sum], tile[1][sum], tile[2][sum], tile[3][sum]] = sums;
        }
    }
}
