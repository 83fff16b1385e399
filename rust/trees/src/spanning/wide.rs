//! Numbers of unbounded range, for weights that `f64` cannot hold.

use std::f64::consts::LN_2;
use std::ops::{Add, Mul, Sub};

use fearless_simd::Simd;

use super::weight::{Lanes, Real};

/// `fraction · 2^exponent`, with a fraction of 0 or of a size from 1 to 2. Unlike logs, it keeps
/// its precision at any size, and adds without calling `exp`.
#[derive(Clone, Copy)]
pub struct Wide {
    fraction: f64,
    exponent: i64,
}

const BIAS: i64 = 1023;
const FRACTION_BITS: u32 = 52;
const EXPONENT_OF_ZERO: i64 = i64::MIN / 4;

/// Returns `2^exponent`, or 0 below the normal numbers.
#[inline(always)]
fn power_of_two(exponent: i64) -> f64 {
    f64::from_bits(((exponent.clamp(-BIAS, BIAS) + BIAS) as u64) << FRACTION_BITS)
}

impl Wide {
    /// Returns the value over `2^exponent`.
    #[inline(always)]
    fn in_units(self, exponent: i64) -> f64 {
        self.fraction * power_of_two(self.exponent - exponent)
    }

    #[inline(always)]
    fn new(value: f64, exponent: i64) -> Self {
        let excess = (value.abs().to_bits() >> FRACTION_BITS) as i64 - BIAS;
        Self {
            fraction: value * power_of_two(-excess),
            exponent: if value == 0.0 {
                EXPONENT_OF_ZERO
            } else {
                (exponent + excess).max(EXPONENT_OF_ZERO)
            },
        }
    }
}

impl Add for Wide {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        let exponent = self.exponent.max(other.exponent);
        Self::new(self.in_units(exponent) + other.in_units(exponent), exponent)
    }
}

impl Sub for Wide {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        let fraction = -other.fraction;
        self + Self { fraction, ..other }
    }
}

impl Mul for Wide {
    type Output = Self;

    #[inline(always)]
    fn mul(self, other: Self) -> Self {
        Self::new(
            self.fraction * other.fraction,
            self.exponent + other.exponent,
        )
    }
}

impl Real for Wide {
    const IS_BOUNDED: bool = false;

    #[inline(always)]
    fn of(value: f64) -> Self {
        Self::new(value, 0)
    }

    #[inline(always)]
    fn to_f64(self) -> f64 {
        self.in_units(0)
    }

    fn recip(self) -> Self {
        Self::new(1.0 / self.fraction, -self.exponent)
    }

    fn ln(self) -> f64 {
        self.fraction.ln() + self.exponent as f64 * LN_2
    }

    fn exp<S: Simd>(_: S, logs: Lanes<f64>) -> Lanes<Self> {
        // Sums of exponents must not overflow. A tree that needs a lower arc is refused anyway.
        let lowest = -10.0 * crate::MAX_SCORE_DEFICIT;
        Lanes(logs.0.map(|log| {
            if log == f64::NEG_INFINITY {
                return Self::of(0.0);
            }
            let log = log.max(lowest);
            let exponent = (log / LN_2).trunc();
            Self::new((log - exponent * LN_2).exp(), exponent as i64)
        }))
    }
}
