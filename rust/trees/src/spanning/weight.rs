//! The numbers that the matrix-tree theorem is computed in, singly and in blocks.

use std::ops::{Add, Mul, Sub};

use fearless_simd::f64x4;
use fearless_simd::prelude::*;

use crate::dual::Dual;
use crate::exp::floored_exp;

pub const LANES: usize = 8;

/// An `f64` weight whose log is below this counts as 0.
const MIN_LOG: f64 = -600.0;

/// Neighbours in a row, on which the compiler uses vector instructions.
#[derive(Clone, Copy)]
#[repr(C, align(64))]
pub struct Lanes<T>(pub [T; LANES]);

// SAFETY: eight floats fill the 64 bytes, and any bits are a float.
unsafe impl bytemuck::Zeroable for Lanes<f64> {}
unsafe impl bytemuck::Pod for Lanes<f64> {}

macro_rules! lane_by_lane {
    ($operator:ident, $method:ident) => {
        impl<T: Copy + $operator<Output = T>> $operator for Lanes<T> {
            type Output = Self;

            #[inline(always)]
            fn $method(mut self, other: Self) -> Self {
                for lane in 0..LANES {
                    self.0[lane] = self.0[lane].$method(other.0[lane]);
                }
                self
            }
        }
    };
}
lane_by_lane!(Add, add);
lane_by_lane!(Mul, mul);

/// A plain number: `f64`, or a slower one of unbounded range.
pub trait Real: Copy + Add<Output = Self> + Sub<Output = Self> + Mul<Output = Self> {
    const IS_BOUNDED: bool;

    fn of(value: f64) -> Self;
    fn to_f64(self) -> f64;
    fn recip(self) -> Self;
    fn ln(self) -> f64;
    fn exp<S: Simd>(simd: S, logs: Lanes<f64>) -> Lanes<Self>;
}

impl Real for f64 {
    const IS_BOUNDED: bool = true;

    #[inline(always)]
    fn of(value: f64) -> Self {
        value
    }

    #[inline(always)]
    fn to_f64(self) -> f64 {
        self
    }

    #[inline(always)]
    fn recip(self) -> Self {
        1.0 / self
    }

    #[inline(always)]
    fn ln(self) -> f64 {
        self.ln()
    }

    #[inline(always)]
    fn exp<S: Simd>(simd: S, mut logs: Lanes<f64>) -> Lanes<Self> {
        for half in logs.0.chunks_exact_mut(4) {
            let logs = f64x4::from_slice(simd, half);
            let weights = floored_exp::<f64, S>(simd, logs);
            let counts = logs.simd_gt(MIN_LOG);
            counts
                .select(weights, f64x4::splat(simd, 0.0))
                .store_slice(half);
        }
        logs
    }
}

/// A real number, with or without a tangent.
pub trait Weight: Copy + Add<Output = Self> + Sub<Output = Self> + Mul<Output = Self> {
    type Real: Real;
    type Block: Copy + Add<Output = Self::Block> + Mul<Output = Self::Block>;
    const TANGENTS: bool;

    fn constant(value: f64) -> Self;
    fn value(self) -> Self::Real;
    /// Returns the tangent if there is one, and else the value.
    fn result(self) -> f64;
    fn inverse(self) -> Self;
    fn splat(self) -> Self::Block;
    fn lane(block: &Self::Block, lane: usize) -> Self;
    fn set_lane(self, block: &mut Self::Block, lane: usize);
    /// Returns weights whose logs have these tangents.
    fn block(weights: Lanes<Self::Real>, slopes: Lanes<f64>) -> Self::Block;

    #[inline(always)]
    fn get(row: &[Self::Block], column: usize) -> Self {
        Self::lane(&row[column / LANES], column % LANES)
    }

    #[inline(always)]
    fn set(self, row: &mut [Self::Block], column: usize) {
        self.set_lane(&mut row[column / LANES], column % LANES);
    }

    #[inline(always)]
    fn sum(block: Self::Block) -> Self {
        let pair = |lane| Self::lane(&block, lane) + Self::lane(&block, lane + 4);
        (pair(0) + pair(2)) + (pair(1) + pair(3))
    }
}

impl<R: Real> Weight for R {
    type Real = R;
    type Block = Lanes<R>;
    const TANGENTS: bool = false;

    #[inline(always)]
    fn constant(value: f64) -> Self {
        R::of(value)
    }

    #[inline(always)]
    fn value(self) -> R {
        self
    }

    #[inline(always)]
    fn result(self) -> f64 {
        self.to_f64()
    }

    #[inline(always)]
    fn inverse(self) -> Self {
        self.recip()
    }

    #[inline(always)]
    fn splat(self) -> Lanes<R> {
        Lanes([self; LANES])
    }

    #[inline(always)]
    fn lane(block: &Lanes<R>, lane: usize) -> Self {
        block.0[lane]
    }

    #[inline(always)]
    fn set_lane(self, block: &mut Lanes<R>, lane: usize) {
        block.0[lane] = self;
    }

    #[inline(always)]
    fn block(weights: Lanes<R>, _: Lanes<f64>) -> Lanes<R> {
        weights
    }
}

impl<R: Real> Weight for Dual<R> {
    type Real = R;
    type Block = Dual<Lanes<R>>;
    const TANGENTS: bool = true;

    #[inline(always)]
    fn constant(value: f64) -> Self {
        Dual::new(R::of(value), R::of(0.0))
    }

    #[inline(always)]
    fn value(self) -> R {
        self.value
    }

    #[inline(always)]
    fn result(self) -> f64 {
        self.tangent.to_f64()
    }

    #[inline(always)]
    fn inverse(self) -> Self {
        let inverse = self.value.recip();
        Dual::new(inverse, (R::of(0.0) - self.tangent * inverse) * inverse)
    }

    #[inline(always)]
    fn splat(self) -> Self::Block {
        Dual::new(self.value.splat(), self.tangent.splat())
    }

    #[inline(always)]
    fn lane(block: &Self::Block, lane: usize) -> Self {
        Dual::new(block.value.0[lane], block.tangent.0[lane])
    }

    #[inline(always)]
    fn set_lane(self, block: &mut Self::Block, lane: usize) {
        (block.value.0[lane], block.tangent.0[lane]) = (self.value, self.tangent);
    }

    #[inline(always)]
    fn block(weights: Lanes<R>, slopes: Lanes<f64>) -> Self::Block {
        Dual::new(weights, weights * Lanes(slopes.0.map(R::of)))
    }
}
