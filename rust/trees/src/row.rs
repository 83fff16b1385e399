//! Reading one word's scores a vector at a time, whatever their strides.

use fearless_simd::prelude::*;
use ndarray::{ArrayView1, ArrayView2, Axis};

use crate::float::{Float, MAX_LANES, counting, splat};

/// How `len` values are cut into vectors. The last overlaps the one before it, so that nothing
/// past the end is read.
#[derive(Clone, Copy)]
pub struct Chunks {
    pub count: usize,
    last_start: usize,
    lanes: usize,
}

impl Chunks {
    #[inline(always)]
    pub fn of<F: Float>(len: usize) -> Self {
        Self {
            count: len.div_ceil(F::LANES),
            last_start: len.saturating_sub(F::LANES),
            lanes: F::LANES,
        }
    }

    #[inline(always)]
    pub fn start(self, chunk: usize) -> usize {
        (chunk * self.lanes).min(self.last_start)
    }

    /// Returns how many values the vectors hold when laid end to end.
    #[inline(always)]
    pub fn slots(self) -> usize {
        self.count * self.lanes
    }

    /// Returns where the value at `index` is among those.
    #[inline(always)]
    pub fn slot(self, index: usize) -> usize {
        let in_last = index >= self.last_start;
        index + usize::from(in_last) * (self.slots() - self.lanes - self.last_start)
    }
}

/// The scores of one word's heads.
#[derive(Clone, Copy)]
pub struct Row<'a, F> {
    scores: ArrayView1<'a, F>,
    /// The same, if they are adjacent and fill a vector; else empty.
    adjacent: &'a [F],
    own_index: usize,
}

impl<'a, F: Float> Row<'a, F> {
    /// Returns row `word` of `[dep, head]` scores, from column `first_head` on.
    #[inline(always)]
    pub fn new(scores: ArrayView2<'a, F>, word: usize, first_head: usize) -> Self {
        let whole = scores.index_axis_move(Axis(0), word);
        let (_, scores) = whole.split_at(Axis(0), first_head);
        let adjacent = scores.to_slice().filter(|row| row.len() >= F::LANES);
        Self {
            scores,
            adjacent: adjacent.unwrap_or_default(),
            own_index: word - first_head,
        }
    }

    /// Returns the scores from `start` on, with `absent` past the end.
    #[inline(always)]
    pub fn load<S: Simd>(&self, simd: S, start: usize, absent: f64) -> F::Vector<S> {
        match self.adjacent.get(start..start + F::LANES) {
            Some(scores) => F::Vector::from_slice(simd, scores),
            None => F::Vector::from_slice(simd, &gather(self.scores, start, absent)[..F::LANES]),
        }
    }

    /// Visits each vector with its start and its indices. The word's own column reads `absent`.
    #[inline(always)]
    pub fn visit<S: Simd>(
        &self,
        simd: S,
        absent: f64,
        mut visitor: impl FnMut(usize, F::Vector<S>, F::Vector<S>),
    ) {
        let own_index = splat::<F, S>(simd, self.own_index as i32 as f64);
        let blank = splat::<F, S>(simd, absent);
        let mut indices = counting::<F, S>(simd, 0);
        let chunks = Chunks::of::<F>(self.scores.len());
        let mut start = 0;
        while start < chunks.last_start {
            let scores = self.load(simd, start, absent);
            visitor(
                start,
                indices,
                indices.simd_eq(own_index).select(blank, scores),
            );
            indices += F::of(F::LANES as f64);
            start += F::LANES;
        }
        let (start, indices) = (chunks.last_start, counting::<F, S>(simd, chunks.last_start));
        let scores = self.load(simd, start, absent);
        visitor(
            start,
            indices,
            indices.simd_eq(own_index).select(blank, scores),
        );
    }
}

#[cold]
#[inline(always)]
fn gather<F: Float>(scores: ArrayView1<F>, start: usize, absent: f64) -> [F; MAX_LANES] {
    let mut lanes = [F::of(absent); MAX_LANES];
    for (lane, value) in lanes[..F::LANES].iter_mut().enumerate() {
        if let Some(&score) = scores.get(start + lane) {
            *value = score;
        }
    }
    lanes
}

/// The running maximum of some vectors, and whether all they held was usable as a score.
pub struct ArgMax<F: Float, S: Simd> {
    scores: F::Vector<S>,
    indices: F::Vector<S>,
    usable: <F::Vector<S> as SimdBase<S>>::Mask,
}

impl<F: Float, S: Simd> ArgMax<F, S> {
    #[inline(always)]
    pub fn new(simd: S) -> Self {
        Self {
            scores: splat::<F, S>(simd, f64::NEG_INFINITY),
            indices: splat::<F, S>(simd, 0.0),
            usable: SimdMask::splat(simd, true),
        }
    }

    #[inline(always)]
    pub fn of_row(simd: S, row: &Row<F>) -> Self {
        let mut best = Self::new(simd);
        row.visit(
            simd,
            f64::NEG_INFINITY,
            #[inline(always)]
            |_, indices, scores| best.add(indices, scores),
        );
        best
    }

    #[inline(always)]
    pub fn add(&mut self, indices: F::Vector<S>, scores: F::Vector<S>) {
        self.usable &= scores.simd_lt(F::infinity());
        self.indices = scores.simd_gt(self.scores).select(indices, self.indices);
        self.scores = self.scores.max(scores);
    }

    /// Returns whether there was neither NaN nor +inf. If there was, the maximum means nothing.
    #[inline(always)]
    pub fn is_usable(&self) -> bool {
        self.usable.all_true()
    }

    #[inline(always)]
    pub fn score(&self) -> F {
        self.scores.reduce_max()
    }

    /// Returns the first index of the maximum.
    #[inline(always)]
    pub fn index(&self) -> usize {
        let beyond = splat::<F, S>(self.scores.token(), f64::INFINITY);
        let is_best = self.scores.simd_eq(self.score());
        small_integer(is_best.select(self.indices, beyond).reduce_min())
    }
}

/// Converts a float that holds a whole number below 2³². This avoids the range checks of `as`.
#[inline(always)]
pub fn small_integer<F: Float>(value: F) -> usize {
    (value.widen() + (1u64 << 52) as f64).to_bits() as u32 as usize
}
