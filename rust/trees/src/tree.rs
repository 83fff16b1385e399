//! A tree that a caller gives: its score, and whether it is of the kind asked for.

use ndarray::ArrayView2;

use crate::{Float, Projectivity, Roots, SentenceError};

/// The head of a word whose head is not known.
pub const UNKNOWN: i64 = -1;

/// Returns the sum of the scores of a whole tree's arcs.
pub fn score_of<F: Float>(scores: ArrayView2<F>, heads: &[i64]) -> f64 {
    let arcs = (1..scores.nrows()).map(|dep| scores[[dep, heads[dep] as usize]].widen());
    arcs.sum()
}

/// Checks the known heads of a tree, and returns whether all are known. `above` is working memory.
pub fn check<F: Float>(
    scores: ArrayView2<F>,
    heads: &[i64],
    projectivity: Projectivity,
    roots: Roots,
    above: &mut Vec<usize>,
) -> Result<bool, SentenceError> {
    let size = scores.nrows();
    let (mut is_whole, mut root_count) = (true, 0);
    for (word, &head) in heads[..size].iter().enumerate().skip(1) {
        if head == UNKNOWN {
            is_whole = false;
        } else if !(0..size as i64).contains(&head) || head == word as i64 {
            return Err(SentenceError::BadHead { word, head });
        } else if scores[[word, head as usize]] == F::neg_infinity() {
            return Err(SentenceError::ForbiddenHead(word));
        }
        root_count += usize::from(head == 0);
    }
    if roots == Roots::One && root_count > 1 {
        return Err(SentenceError::ManyRoots);
    }

    // Each round doubles the steps taken upwards, until all words have reached ROOT or a cycle.
    above.clear();
    above.extend(heads[..size].iter().map(|&head| head.max(0) as usize));
    above[0] = 0;
    for _ in 0..=size.ilog2() {
        for word in 1..size {
            above[word] = above[above[word]];
        }
    }
    if let Some(&word) = above.iter().find(|&&word| word > 0) {
        return Err(SentenceError::Cycle(word));
    }

    if projectivity == Projectivity::Projective {
        for (word, &head) in heads[..size].iter().enumerate().skip(1) {
            let (start, end) = (head.min(word as i64), head.max(word as i64));
            if head != UNKNOWN {
                let inner = &heads[start as usize + 1..end as usize];
                let leaves = |&other: &i64| (other != UNKNOWN) & ((other < start) | (other > end));
                if inner.iter().any(leaves) {
                    return Err(SentenceError::Crossing(word));
                }
            }
        }
    }
    Ok(is_whole)
}
