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

/// The sums of each vector of a row, over the first terms.
pub struct Swept<R, const SUMS: usize> {
    row: Vec<[R; SUMS]>,
    terms: usize,
    empty: [R; SUMS],
}

impl<R: Copy, const SUMS: usize> Swept<R, SUMS> {
    #[inline(always)]
    pub fn new(empty: R) -> Self {
        Self {
            row: Vec::new(),
            terms: 0,
            empty: [empty; SUMS],
        }
    }

    /// Begins a row whose longest sum has `most_terms`.
    #[inline(always)]
    pub fn reset(&mut self, vectors: usize, most_terms: usize) {
        self.terms = most_terms
            .saturating_sub(TERMS_UNSWEPT)
            .next_multiple_of(TERMS_PER_SWEEP);
        self.row.clear();
        if self.terms > 0 {
            self.row.resize(vectors, self.empty);
        }
    }

    #[inline(always)]
    pub fn sums(&self, vector: usize) -> [R; SUMS] {
        *self.row.get(vector).unwrap_or(&self.empty)
    }
}

impl<T: Fn(usize) -> usize> Walk<T> {
    /// Adds the first terms of the whole row to `swept`.
    #[inline(always)]
    pub fn sweep<R: Semiring<F, S>, F: Float, S: Simd, const SUMS: usize>(
        &self,
        simd: S,
        chart: &Chart<F>,
        swept: &mut Swept<R, SUMS>,
    ) {
        for start in (0..swept.terms).step_by(TERMS_PER_SWEEP) {
            for (vector, sums) in swept.row.iter_mut().enumerate() {
                let offset = vector * F::LANES;
                let end = (self.terms)(offset).min(start + TERMS_PER_SWEEP);
                *sums = self.add(simd, chart, offset, start..end, *sums);
            }
        }
    }

    /// Adds the remaining terms of one vector to `sums`.
    #[inline(always)]
    pub fn finish<R: Semiring<F, S>, F: Float, S: Simd, const SUMS: usize>(
        &self,
        simd: S,
        chart: &Chart<F>,
        swept: &Swept<R, SUMS>,
        offset: usize,
        sums: [R; SUMS],
    ) -> [R; SUMS] {
        self.add(simd, chart, offset, swept.terms..(self.terms)(offset), sums)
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
                        chart.load_unchecked(simd, factors.0, first),
                        chart.load_unchecked(simd, factors.1, second),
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
