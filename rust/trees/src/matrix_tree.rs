//! Non-projective marginals and partition functions, by the matrix-tree theorem.
//!
//! Plain Gaussian elimination of the Laplacian subtracts nearly equal numbers whenever words
//! strongly prefer a cycle. Here a pivot is instead the sum of its word's remaining arcs, and
//! removing word `k` adds the path `h → k → d` to the arc `h → d`, so the determinant takes no
//! subtraction. Marginals are its derivatives, found by undoing the steps in turn.
//!
//! A single root is the limit of vanishing arcs from ROOT: they count in the last pivot only.

use fearless_simd::{Level, dispatch};
use treeling_threads::Watch;

use crate::wide::{Weight, Wide};
use crate::{Fault, Float, Job, MAX_SCORE_DEFICIT, Roots, mst, stop_if_cancelled};

/// Writes each job's marginals and log-partition.
pub fn solve<F: Float>(jobs: &mut [Job<F, F>], roots: Roots, watch: &Watch) {
    for job in jobs {
        job.fault = solve_one(job, roots, watch).err();
    }
}

fn solve_one<F: Float>(job: &mut Job<F, F>, roots: Roots, watch: &Watch) -> Result<(), Fault> {
    // The best tree checks the scores. With its root removed last, no pivot can be zero.
    let mut heads = vec![-1; job.words() + 1];
    let mut best = [Job::new(job.sentence, job.scores, &mut heads)];
    mst::solve(&mut best, roots, watch);
    best[0].fault.map_or(Ok(()), Err)?;
    let mut order: Vec<usize> = (0..heads.len()).collect();
    order.swap(
        1,
        heads
            .iter()
            .position(|&head| head == 0)
            .ok_or(Fault::NoTree)?,
    );

    match posterior::<f64, F>(job, &order, roots, watch) {
        Err(Fault::TooFarApart) => posterior::<Wide, F>(job, &order, roots, watch),
        result => result,
    }
}

/// Computes one sentence's posterior. Position `p` of the matrices is word `order[p]`.
fn posterior<W: Weight, F: Float>(
    job: &mut Job<F, F>,
    order: &[usize],
    roots: Roots,
    watch: &Watch,
) -> Result<(), Fault> {
    let size = order.len();
    let (mut arcs, mut removed) = (vec![W::ZERO; size * size], 0.0);
    for (row, &dep) in arcs.chunks_exact_mut(size).zip(order).skip(1) {
        let score = |head: usize| match head == dep {
            true => f64::NEG_INFINITY,
            false => job.scores[[dep, head]].widen(),
        };
        let best = (0..size).map(score).fold(f64::NEG_INFINITY, f64::max);
        for (arc, &head) in row.iter_mut().zip(order) {
            *arc = W::exp(score(head) - best).ok_or(Fault::TooFarApart)?;
        }
        removed += best;
    }

    let mut laplacian = Laplacian {
        size,
        roots,
        arcs: arcs.clone(),
        pivots: vec![W::ZERO; size],
    };
    dispatch!(Level::new(), _simd => laplacian.eliminate(watch))?;
    let total: f64 = laplacian.pivots[1..].iter().map(|pivot| pivot.ln()).sum();
    if total < -MAX_SCORE_DEFICIT {
        return Err(Fault::TooFarApart);
    }
    let gradient = dispatch!(Level::new(), _simd => laplacian.gradient(watch))?;

    job.log_partition = removed + total;
    let stride = job.output.len().isqrt();
    for (row, &dep) in order.iter().enumerate().skip(1) {
        for (column, &head) in order.iter().enumerate() {
            let marginal = arcs[row * size + column] * gradient[row * size + column];
            job.output[dep * stride + head] = F::of(marginal.to_f64().min(1.0));
        }
    }
    Ok(())
}

/// The graph's Laplacian matrix, whose determinant is the partition function.
struct Laplacian<W> {
    size: usize,
    roots: Roots,
    /// `[dep, head]`. Once word `k` is removed, its row holds shares: arcs over their pivot.
    arcs: Vec<W>,
    pivots: Vec<W>,
}

impl<W: Weight> Laplacian<W> {
    /// Returns the first head that counts in the pivot of `word`.
    #[inline(always)]
    fn first_head(&self, word: usize) -> usize {
        usize::from(self.roots == Roots::One && word > 1)
    }

    /// Removes the words from the last to the first.
    #[inline(always)]
    fn eliminate(&mut self, watch: &Watch) -> Result<(), Fault> {
        for word in (1..self.size).rev() {
            stop_if_cancelled(watch)?;
            let first_head = self.first_head(word);
            let (remaining, own) = self.arcs.split_at_mut(word * self.size);
            let shares = &mut own[..word];
            let pivot = shares[first_head..]
                .iter()
                .fold(W::ZERO, |sum, &arc| sum + arc);
            let mut in_range = pivot.is_in_range() && !pivot.is_zero();
            for share in shares.iter_mut() {
                *share = *share / pivot;
                in_range &= share.is_in_range();
            }
            for row in remaining.chunks_exact_mut(self.size).skip(1) {
                let from_word = row[word];
                in_range &= from_word.is_in_range();
                add_multiple(row, from_word, shares);
            }
            if !in_range {
                return Err(Fault::TooFarApart);
            }
            self.pivots[word] = pivot;
        }
        Ok(())
    }

    /// Returns the derivative of the log-partition by each arc, `[dep, head]`.
    #[inline(always)]
    fn gradient(&self, watch: &Watch) -> Result<Vec<W>, Fault> {
        let size = self.size;
        let mut gradient = vec![W::ZERO; size * size];
        for word in 1..size {
            stop_if_cancelled(watch)?;
            let shares = &self.arcs[word * size..][..word];
            let (remaining, own) = gradient.split_at_mut(word * size);
            let own = &mut own[..word];
            let mut dependents = 0.0;
            for (dep, row) in remaining.chunks_exact_mut(size).enumerate().skip(1) {
                let from_word = self.arcs[dep * size + word];
                if from_word.is_zero() {
                    // No marginal depends on this derivative, and it could overflow.
                    continue;
                }
                add_multiple(own, from_word, row);
                row[word] = dot(&row[..word], shares);
                dependents += (row[word] * from_word).to_f64();
            }
            // The one subtraction is made among probabilities, so its error is a rounding of 1.
            for (head, (derivative, &share)) in own.iter_mut().zip(shares).enumerate() {
                let mut marginal = (*derivative * share).to_f64();
                if head >= self.first_head(word) {
                    marginal += (1.0 - dependents) * share.to_f64();
                }
                *derivative = match marginal > 0.0 {
                    true => W::from_f64(marginal) / (share * self.pivots[word]),
                    false => W::ZERO,
                };
            }
        }
        Ok(gradient)
    }
}

#[inline(always)]
fn add_multiple<W: Weight>(sums: &mut [W], factor: W, terms: &[W]) {
    for (sum, &term) in sums.iter_mut().zip(terms) {
        *sum = *sum + factor * term;
    }
}

/// Returns the dot product. Several partial sums let the compiler use vectors without reordering
/// anything.
#[inline(always)]
fn dot<W: Weight>(left: &[W], right: &[W]) -> W {
    let mut sums = [W::ZERO; 8];
    let ((left, left_rest), (right, right_rest)) = (left.as_chunks::<8>(), right.as_chunks::<8>());
    for (left, right) in left.iter().zip(right) {
        for lane in 0..8 {
            sums[lane] = sums[lane] + left[lane] * right[lane];
        }
    }
    let rest = left_rest.iter().zip(right_rest).map(|(&x, &y)| x * y);
    rest.chain(sums).fold(W::ZERO, |sum, term| sum + term)
}
