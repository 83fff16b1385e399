//! Numbers of unbounded range, for weights that `f64` cannot hold.

use std::f64::consts::LN_2;
use std::ops::{Add, Mul, Sub};

use fearless_simd::prelude::*;
use fearless_simd::{f64x4, u64x4};

use super::weight::Weights;
use crate::exp::floored_exp;

/// A vector of `fraction · 2^exponent`, with a fraction of 0 or of a size from 1 to 2. Unlike logs,
/// it keeps its precision at any size, and adds without calling `exp`.
#[derive(Clone, Copy)]
pub struct ExtendedFloat<S: Simd> {
    fraction: f64x4<S>,
    exponent: f64x4<S>,
}

const BIAS: f64 = 1023.0;
const FRACTION_BITS: u32 = 52;
const EXPONENT_OF_ZERO: f64 = -1e300;
/// A small whole number that is added to this stands in the low bits of the sum.
const INTEGER_SHIFT: f64 = (1u64 << FRACTION_BITS) as f64;

/// Returns `2^exponent` up to the largest such float, or 0 below the normal numbers.
#[inline(always)]
fn power_of_two<S: Simd>(exponent: f64x4<S>) -> f64x4<S> {
    let biased: u64x4<S> = (exponent.max(-BIAS) + (INTEGER_SHIFT + BIAS)).bitcast();
    (biased << FRACTION_BITS).bitcast()
}

impl<S: Simd> ExtendedFloat<S> {
    #[inline(always)]
    fn new(value: f64x4<S>, exponent: f64x4<S>) -> Self {
        let biased = value.abs().bitcast::<u64x4<S>>() >> FRACTION_BITS;
        let excess =
            (biased | INTEGER_SHIFT.to_bits()).bitcast::<f64x4<S>>() - (INTEGER_SHIFT + BIAS);
        let of_zero = f64x4::splat(value.token(), EXPONENT_OF_ZERO);
        Self {
            fraction: value * power_of_two(-excess),
            exponent: value.simd_eq(0.0).select(of_zero, exponent + excess),
        }
    }

    /// Returns the values over `2^exponent`, which is at least their own.
    #[inline(always)]
    fn in_units(self, exponent: f64x4<S>) -> f64x4<S> {
        self.fraction * power_of_two(self.exponent - exponent)
    }
}

impl<S: Simd> Add for ExtendedFloat<S> {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        let exponent = self.exponent.max(other.exponent);
        Self::new(self.in_units(exponent) + other.in_units(exponent), exponent)
    }
}

impl<S: Simd> Sub for ExtendedFloat<S> {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        let fraction = -other.fraction;
        self + Self { fraction, ..other }
    }
}

impl<S: Simd> Mul for ExtendedFloat<S> {
    type Output = Self;

    #[inline(always)]
    fn mul(self, other: Self) -> Self {
        Self::new(
            self.fraction * other.fraction,
            self.exponent + other.exponent,
        )
    }
}

impl<S: Simd> Weights<f64, S> for ExtendedFloat<S> {
    const FLOOR: f64 = 0.0;

    #[inline(always)]
    fn constant(values: f64x4<S>) -> Self {
        Self::new(values, f64x4::splat(values.token(), 0.0))
    }

    #[inline(always)]
    fn exp(logs: f64x4<S>, _: f64x4<S>) -> Self {
        // Sums of exponents must be exact. A tree that needs a lower arc is refused anyway.
        let (simd, finite) = (logs.token(), logs.max(-10.0 * crate::MAX_SCORE_DEFICIT));
        let exponent = (finite / LN_2).trunc();
        let fraction = floored_exp::<f64, S>(simd, finite - exponent * LN_2);
        let is_forbidden = logs.simd_eq(f64::NEG_INFINITY);
        Self::new(
            is_forbidden.select(f64x4::splat(simd, 0.0), fraction),
            exponent,
        )
    }

    #[inline(always)]
    fn value(self) -> f64x4<S> {
        self.fraction * power_of_two(self.exponent.min(BIAS))
    }

    #[inline(always)]
    fn mul_add(self, factor: Self, term: Self) -> Self {
        // The sum brings the fraction back into its range.
        let product = Self {
            fraction: self.fraction * factor.fraction,
            exponent: self.exponent + factor.exponent,
        };
        product + term
    }

    #[inline(always)]
    fn recip(self) -> Self {
        Self::new(1.0 / self.fraction, -self.exponent)
    }

    #[inline(always)]
    fn lane(&self, lane: usize) -> Self {
        let simd = self.fraction.token();
        Self {
            fraction: f64x4::splat(simd, self.fraction[lane % 4]),
            exponent: f64x4::splat(simd, self.exponent[lane % 4]),
        }
    }

    #[inline(always)]
    fn sum(self) -> Self {
        let simd = self.fraction.token();
        let exponent = f64x4::splat(simd, self.exponent.reduce_max());
        Self::new(
            f64x4::splat(simd, self.in_units(exponent).reduce_sum()),
            exponent,
        )
    }

    #[inline(always)]
    fn parts(self) -> (f64, f64) {
        (self.fraction[0], self.exponent[0])
    }
}
