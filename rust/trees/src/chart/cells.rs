//! Where a chart keeps its values.
//!
//! A table has a row for each width. Along a row come the spans' starts, and within each start the
//! sentences of a group, which have equal lengths. All spans of one width do the same work, so a
//! vector can cover any stretch of a row: eight sentences at one start, or eight starts of one.
//! No lane reads another sentence, so a result does not depend on its group.

use fearless_simd::prelude::*;

use super::semiring::{Cell, Semiring};
use crate::dual::Dual;
use crate::float::{Float, counting};
use crate::scratch::Scratch;

/// One of the tables of Eisner's chart.
#[derive(Clone, Copy)]
pub enum Table {
    /// The arc from a span's start to its end; after the outside pass, its marginal.
    ToRight,
    /// The same for the arc from its end to its start.
    ToLeft,
    Right,
    Left,
    RightArc,
    LeftArc,
    /// The inside value, which the outside pass replaces with the outside value.
    Between,
    OutsideRight,
    OutsideLeft,
    /// The last table of a second set, which holds the tangents of the first.
    Tangents = 17,
}

/// Eisner's chart for a group of equally long sentences.
pub struct Chart<'a, F> {
    values: &'a mut [F],
    /// Words and ROOT.
    pub positions: usize,
    /// A power of two, at most the lanes of a vector.
    pub sentences: usize,
    /// From one width to the next.
    pub pitch: usize,
    table_len: usize,
}

impl<'a, F: Float> Chart<'a, F> {
    /// Returns a chart with the tables up to `last`, holding stale values.
    #[inline(always)]
    pub fn new(scratch: &'a mut Scratch, positions: usize, sentences: usize, last: Table) -> Self {
        // A vector of margin on each side. An odd count spreads the rows over the cache's sets.
        let pitch = (((positions * sentences).div_ceil(F::LANES) + 2) | 1) * F::LANES;
        let table_len = positions * pitch;
        let values = scratch.floats((last as usize + 1) * table_len);
        Self {
            values,
            positions,
            sentences,
            pitch,
            table_len,
        }
    }

    /// Returns the same chart by value, which lets a loop keep its layout in registers.
    #[inline(always)]
    pub fn local(&mut self) -> Chart<'_, F> {
        Chart {
            values: self.values,
            ..*self
        }
    }

    /// Returns the index of the value `offset` along a row.
    #[inline(always)]
    pub fn at(&self, table: Table, width: usize, offset: usize) -> usize {
        let start = F::LANES + offset;
        match table {
            // Upside down and shifted, so that with `ToLeft` it has all arcs to a word in a column.
            Table::ToRight => self.table_len - width * self.pitch + width * self.sentences + start,
            _ => table as usize * self.table_len + width * self.pitch + start,
        }
    }

    /// Returns how many values a row has.
    #[inline(always)]
    pub fn row_len(&self, width: usize) -> usize {
        (self.positions - width) * self.sentences
    }

    /// Returns the index of the arc from ROOT to `dep`. That from each next head is a `pitch`
    /// further.
    #[inline(always)]
    pub fn arcs_to(&self, sentence: usize, dep: usize) -> usize {
        self.at(Table::ToRight, dep, sentence)
    }

    #[inline(always)]
    pub fn values(&mut self) -> &mut [F] {
        self.values
    }

    #[inline(always)]
    pub fn get(&self, index: usize) -> F {
        self.values[index]
    }

    /// Returns how far each value's tangent lies after it.
    #[inline(always)]
    pub fn to_tangents(&self) -> usize {
        (Table::OutsideLeft as usize + 1) * self.table_len
    }

    /// Returns the index of the span `start..=end` of a sentence.
    #[inline(always)]
    pub fn span(&self, table: Table, sentence: usize, start: usize, end: usize) -> usize {
        self.at(table, end - start, start * self.sentences + sentence)
    }

    #[inline(always)]
    pub fn load<R: Semiring<F, S>, S: Simd>(&self, simd: S, index: usize) -> Cell<F, S> {
        let tangent = index + usize::from(R::TANGENTS) * self.to_tangents();
        Dual::new(
            self.load_vector(simd, index),
            self.load_vector(simd, tangent),
        )
    }

    #[inline(always)]
    pub fn load_vector<S: Simd>(&self, simd: S, index: usize) -> F::Vector<S> {
        F::Vector::from_slice(simd, &self.values[index..index + F::LANES])
    }

    #[inline(always)]
    pub fn store<R: Semiring<F, S>, S: Simd>(&mut self, index: usize, cell: Cell<F, S>) {
        self.store_vector::<S>(index, cell.value);
        if R::TANGENTS {
            self.store_vector::<S>(index + self.to_tangents(), cell.tangent);
        }
    }

    #[inline(always)]
    pub fn store_vector<S: Simd>(&mut self, index: usize, vector: F::Vector<S>) {
        vector.store_slice(&mut self.values[index..index + F::LANES]);
    }

    /// Returns which lanes of the vector at `offset` come before `end`.
    #[inline(always)]
    pub fn before<S: Simd>(
        simd: S,
        offset: usize,
        end: usize,
    ) -> <F::Vector<S> as SimdBase<S>>::Mask {
        counting::<F, S>(simd, 0).simd_lt(F::of(f64::from(end as i32 - offset as i32)))
    }

    /// Writes `zero` on both sides of a row, where vectors of the outside pass overhang it.
    #[inline(always)]
    pub fn clear_margins<R: Semiring<F, S>, S: Simd>(
        &mut self,
        table: Table,
        width: usize,
        zero: Cell<F, S>,
    ) {
        self.store::<R, S>(self.at(table, width, 0) - F::LANES, zero);
        self.store::<R, S>(self.at(table, width, self.row_len(width)), zero);
    }

    /// Returns the vector at `start + moved`.
    ///
    /// # Safety
    /// That must be within a row or its margins.
    #[inline(always)]
    pub unsafe fn load_unchecked<R: Semiring<F, S>, S: Simd>(
        &self,
        simd: S,
        start: usize,
        moved: isize,
    ) -> Cell<F, S> {
        let index = start.wrapping_add_signed(moved);
        let tangent = index + usize::from(R::TANGENTS) * self.to_tangents();
        debug_assert!(tangent <= self.values.len() - F::LANES);
        // SAFETY: the caller's promise. A pass has by then stored tangents, with their checks.
        let at = |index| unsafe {
            std::slice::from_raw_parts(self.values.as_ptr().add(index), F::LANES)
        };
        Dual::new(
            F::Vector::from_slice(simd, at(index)),
            F::Vector::from_slice(simd, at(tangent)),
        )
    }
}
