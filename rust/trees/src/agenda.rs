//! A queue that gives its best-scoring item first.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// Items by score. Of equal scores, the one pushed first comes out first.
pub struct Agenda<T> {
    ranks: BinaryHeap<(i64, Reverse<usize>)>,
    items: Vec<Option<(f64, T)>>,
}

impl<T> Default for Agenda<T> {
    fn default() -> Self {
        Self {
            ranks: BinaryHeap::new(),
            items: Vec::new(),
        }
    }
}

impl<T> Agenda<T> {
    pub fn push(&mut self, score: f64, item: T) {
        // The bits of floats are in order, but backwards below zero.
        let bits = score.to_bits() as i64;
        let rank = if bits < 0 { bits ^ i64::MAX } else { bits };
        self.ranks.push((rank, Reverse(self.items.len())));
        self.items.push(Some((score, item)));
    }

    pub fn pop(&mut self) -> Option<(f64, T)> {
        let (_, Reverse(index)) = self.ranks.pop()?;
        self.items[index].take()
    }
}
