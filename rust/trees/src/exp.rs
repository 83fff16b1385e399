//! The exponential of a vector, which the vector crate lacks.

use std::f64::consts::{LN_2, LOG2_E};

use fearless_simd::prelude::*;

use crate::float::{Float, splat};

/// `ln 2` in two parts. The first is so short that its multiples are exact in either type.
const LN_2_HIGH: f64 = 355.0 / 512.0;
const LN_2_LOW: f64 = -2.121_944_400_546_905_8e-4;

/// Returns `exp(x)` for an `x` that does not overflow it, but no less than about [`Float::FLOOR`].
#[inline(always)]
pub fn floored_exp<F: Float, S: Simd>(simd: S, x: F::Vector<S>) -> F::Vector<S> {
    let constant = |value: f64| splat::<F, S>(simd, value);
    let x = x.max(constant(F::FLOOR_EXPONENT * LN_2));
    // exp(x) = 2^k · exp(rest). Adding `shift` rounds k and leaves it, biased, in the low bits.
    let shift = constant((3u64 << (F::FRACTION_BITS - 1)) as f64 + F::EXPONENT_BIAS);
    let shifted = x.mul_add(constant(LOG2_E), shift);
    let k = shifted - shift;
    let rest = k.mul_add(constant(-LN_2_LOW), k.mul_add(constant(-LN_2_HIGH), x));

    // Even and odd powers apart, to halve the chain of steps that wait for each other.
    let square = rest * rest;
    let mut evens = constant(INVERSE_FACTORIALS[F::TAYLOR_DEGREE - 1]);
    let mut odds = constant(INVERSE_FACTORIALS[F::TAYLOR_DEGREE]);
    for pair in (0..F::TAYLOR_DEGREE / 2).rev() {
        evens = evens.mul_add(square, constant(INVERSE_FACTORIALS[2 * pair]));
        odds = odds.mul_add(square, constant(INVERSE_FACTORIALS[2 * pair + 1]));
    }
    let series = odds.mul_add(rest, evens);
    // Unlike `to_bits`, `bitcast` is inlined in a build without link-time optimisation.
    let bits: <F::Vector<S> as SimdFloat<S>>::Bits = shifted.bitcast();
    series * (bits << F::FRACTION_BITS).bitcast::<F::Vector<S>>()
}

const INVERSE_FACTORIALS: [f64; 14] = {
    let mut values = [1.0; 14];
    let mut index = 1;
    while index < values.len() {
        values[index] = values[index - 1] / index as f64;
        index += 1;
    }
    values
};

#[cfg(test)]
mod tests {

    use super::*;
    use crate::simd::dispatch;

    fn worst_error<F: Float>() -> f64 {
        let error_at = |step: i32| {
            let x = F::of(F::FLOOR_EXPONENT * LN_2 * f64::from(step) / 5e3).widen();
            let ours = dispatch!(simd => floored_exp::<F, _>(simd, splat::<F, _>(simd, x))[0]);
            (ours.widen() / x.exp() - 1.0).abs()
        };
        (0..5000).map(error_at).fold(0.0, f64::max)
    }

    #[test]
    fn it_is_within_two_roundings_down_to_the_floor() {
        assert!(worst_error::<f32>() < 2.0 * f64::from(f32::EPSILON));
        assert!(worst_error::<f64>() < 2.0 * f64::EPSILON);
    }
}
