//! The two float types, and the 256-bit vector of each.

use fearless_simd::prelude::*;
use fearless_simd::{SimdFloatElement, f32x8, f64x4};

pub const MAX_LANES: usize = <f32 as Float>::LANES;

/// `f32` or `f64`.
pub trait Float: num_traits::Float + SimdFloatElement + bytemuck::Pod + Send + Sync {
    /// A vector of this type. It has the same width on every processor, so that sums are taken in
    /// the same order.
    type Vector<S: Simd>: SimdFloat<S, Element = Self>;
    const LANES: usize;
    const IS_F64: bool = size_of::<Self>() == size_of::<f64>();
    const FRACTION_BITS: u32;
    const EXPONENT_BIAS: f64;
    /// The degree of the series that gives `exp` to full precision. It is odd.
    const TAYLOR_DEGREE: usize;
    /// A little above the subnormal numbers, which are inexact and slow.
    const FLOOR: f64 = f64::from_bits(((1023.0 + Self::FLOOR_EXPONENT) as u64) << 52);
    const FLOOR_EXPONENT: f64 = 7.0 - Self::EXPONENT_BIAS;

    fn of(value: f64) -> Self;
    fn widen(self) -> f64;
}

macro_rules! impl_float {
    ($float:ty, $vector:ident, $taylor_degree:literal) => {
        impl Float for $float {
            type Vector<S: Simd> = $vector<S>;
            const LANES: usize = 32 / size_of::<$float>();
            const FRACTION_BITS: u32 = <$float>::MANTISSA_DIGITS - 1;
            const EXPONENT_BIAS: f64 = (<$float>::MAX_EXP - 1) as f64;
            const TAYLOR_DEGREE: usize = $taylor_degree;

            #[inline(always)]
            fn of(value: f64) -> Self {
                value as $float
            }

            #[inline(always)]
            fn widen(self) -> f64 {
                self.into()
            }
        }
    };
}
impl_float!(f32, f32x8, 7);
impl_float!(f64, f64x4, 13);

#[inline(always)]
pub fn splat<F: Float, S: Simd>(simd: S, value: f64) -> F::Vector<S> {
    F::Vector::splat(simd, F::of(value))
}

/// Returns the vector of `start`, `start + 1` and so on.
#[inline(always)]
pub fn counting<F: Float, S: Simd>(simd: S, start: usize) -> F::Vector<S> {
    F::Vector::from_fn(simd, |lane| F::of(lane as f64)) + F::of(start as i32 as f64)
}
