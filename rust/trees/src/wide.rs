//! Non-negative numbers for the matrix-tree theorem: `f64`, and a slower kind of unbounded range.

use std::f64::consts::LN_2;
use std::ops::{Add, Div, Mul};

/// A non-negative number that the matrix-tree theorem can be computed in.
pub trait Weight: Copy + Add<Output = Self> + Mul<Output = Self> + Div<Output = Self> {
    const ZERO: Self;

    fn from_f64(value: f64) -> Self;
    fn to_f64(self) -> f64;
    /// Returns the exponential, or `None` if it is not zero, yet too small to be told from it.
    fn exp(log: f64) -> Option<Self>;
    fn ln(self) -> f64;
    fn is_zero(self) -> bool;
    /// Returns whether products of two such numbers keep their precision.
    fn is_in_range(self) -> bool;
}

impl Weight for f64 {
    const ZERO: Self = 0.0;

    #[inline(always)]
    fn from_f64(value: f64) -> Self {
        value
    }

    #[inline(always)]
    fn to_f64(self) -> f64 {
        self
    }

    #[inline(always)]
    fn exp(log: f64) -> Option<Self> {
        (log > -320.0 || log == f64::NEG_INFINITY).then(|| log.exp())
    }

    #[inline(always)]
    fn ln(self) -> f64 {
        self.ln()
    }

    #[inline(always)]
    fn is_zero(self) -> bool {
        self == 0.0
    }

    #[inline(always)]
    fn is_in_range(self) -> bool {
        self == 0.0 || (1e-140..1e140).contains(&self)
    }
}

/// `fraction · 2^exponent`, with a fraction of 0 or from 1 to 2. Unlike logs, it keeps its
/// precision at any size, and adds without calling `exp`.
#[derive(Clone, Copy)]
pub struct Wide {
    fraction: f64,
    exponent: i64,
}

const BIAS: i64 = 1023;
const FRACTION_BITS: u32 = 52;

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
        let excess = (value.to_bits() >> FRACTION_BITS) as i64 - BIAS;
        Self {
            fraction: value * power_of_two(-excess),
            exponent: if value == 0.0 {
                Self::ZERO.exponent
            } else {
                exponent + excess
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

impl Div for Wide {
    type Output = Self;

    #[inline(always)]
    fn div(self, other: Self) -> Self {
        Self::new(
            self.fraction / other.fraction,
            self.exponent - other.exponent,
        )
    }
}

impl Weight for Wide {
    const ZERO: Self = Self {
        fraction: 0.0,
        exponent: i64::MIN / 4,
    };

    fn from_f64(value: f64) -> Self {
        Self::new(value, 0)
    }

    #[inline(always)]
    fn to_f64(self) -> f64 {
        self.in_units(0)
    }

    fn exp(log: f64) -> Option<Self> {
        if log == f64::NEG_INFINITY {
            return Some(Self::ZERO);
        }
        // Sums of exponents must not overflow. A tree that needs such an arc is refused anyway.
        let log = log.max(-10.0 * crate::MAX_SCORE_DEFICIT);
        let exponent = (log / LN_2).trunc();
        Some(Self::new((log - exponent * LN_2).exp(), exponent as i64))
    }

    fn ln(self) -> f64 {
        self.fraction.ln() + self.exponent as f64 * LN_2
    }

    #[inline(always)]
    fn is_zero(self) -> bool {
        self.fraction == 0.0
    }

    #[inline(always)]
    fn is_in_range(self) -> bool {
        true
    }
}
