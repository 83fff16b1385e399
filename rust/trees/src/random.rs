//! Drawing an index in proportion to its weight.

use fastrand::Rng;

/// Returns a generator that depends only on the seed and on a sentence's place in its batch.
pub fn generator(seed: u64, sentence: usize) -> Rng {
    let scramble = |value| Rng::with_seed(value).u64(..);
    Rng::with_seed(scramble(scramble(seed).wrapping_add(sentence as u64)))
}

/// Writes the running sums of `weights`.
#[inline]
pub fn accumulate(sums: &mut [f64], weights: impl Iterator<Item = f64>) {
    let mut total = 0.0;
    for (sum, weight) in sums.iter_mut().zip(weights) {
        total += weight;
        *sum = total;
    }
}

/// Returns a random index, given the running sums of the weights. None of weight 0 is drawn,
/// unless all are 0.
#[inline]
pub fn draw(sums: &[f64], rng: &mut Rng) -> usize {
    // Above 0 and at most 1, in steps that a float holds exactly.
    let uniform = ((rng.u64(..) >> 11) + 1) as f64 / (1u64 << 53) as f64;
    let target = uniform * sums[sums.len() - 1];
    sums.partition_point(|&sum| sum < target)
}
