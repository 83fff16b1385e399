//! The numbers that the matrix-tree theorem is computed in, a vector at a time.

use std::f64::consts::LN_2;
use std::ops::{Add, Mul, Sub};

use fearless_simd::prelude::*;

use crate::dual::Dual;
use crate::exp::floored_exp;
use crate::float::{Float, splat};

/// A vector of weights, with or without tangents. One number is held as a vector of equal lanes.
pub trait Weights<F: Float, S: Simd>:
    Copy + Add<Output = Self> + Sub<Output = Self> + Mul<Output = Self>
{
    const TANGENTS: bool = false;
    /// A weight below this counts as 0, and this is added to every arc so that no product
    /// underflows. It is 0 if the range is unbounded.
    const FLOOR: f64;

    fn constant(values: F::Vector<S>) -> Self;
    /// Returns the weights of these logs, whose tangents are `slopes`.
    fn exp(logs: F::Vector<S>, slopes: F::Vector<S>) -> Self;
    fn value(self) -> F::Vector<S>;
    fn mul_add(self, factor: Self, term: Self) -> Self;
    fn recip(self) -> Self;
    /// Returns one lane in every lane.
    fn lane(&self, lane: usize) -> Self;
    /// Returns the sum of the lanes in every lane.
    fn sum(self) -> Self;
    /// Returns the first lane as a fraction and a power of two.
    fn parts(self) -> (f64, f64);

    /// Returns the tangents if there are any, and else the values.
    #[inline(always)]
    fn result(self) -> F::Vector<S> {
        self.value()
    }

    /// Returns the tangents of the logs.
    #[inline(always)]
    fn log_tangent(self) -> F::Vector<S> {
        splat::<F, S>(self.value().token(), 0.0)
    }

    /// Returns the marginals of these arcs, or their tangents if there are any. Also returns the
    /// sizes of the derivatives, with NaN where anything overflowed.
    #[inline(always)]
    fn times_derivative(self, derivative: Self) -> (F::Vector<S>, F::Vector<S>) {
        let results = (self * derivative).result();
        let size = results.mul_add(F::zero(), derivative.value().abs());
        // Adding 0 takes the sign from a zero.
        match Self::TANGENTS {
            true => (results + F::zero(), size),
            false => (results.max(F::zero()).min(F::one()) + F::zero(), size),
        }
    }

    /// Returns whether the floors cannot show, given the sum of the derivatives by all arcs.
    #[inline(always)]
    fn is_accurate(derivatives: f64) -> bool {
        Self::FLOOR == 0.0 || 4.0 * Self::FLOOR * derivatives < F::epsilon().widen()
    }
}

/// Weights that are plain floats.
#[derive(Clone, Copy)]
pub struct Plain<F: Float, S: Simd>(F::Vector<S>);

macro_rules! lane_by_lane {
    ($($operator:ident, $method:ident);*) => {$(
        impl<F: Float, S: Simd> $operator for Plain<F, S> {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                Self(self.0.$method(other.0))
            }
        }
    )*};
}
lane_by_lane!(Add, add; Sub, sub; Mul, mul);

impl<F: Float, S: Simd> Plain<F, S> {
    /// The product of two floors, over a sentence's length, is still a normal number.
    const FLOOR_EXPONENT: f64 = (F::FLOOR_EXPONENT + 8.0) / 2.0;
}

impl<F: Float, S: Simd> Weights<F, S> for Plain<F, S> {
    const FLOOR: f64 = f64::from_bits(((1023.0 + Self::FLOOR_EXPONENT) as u64) << 52);

    #[inline(always)]
    fn constant(values: F::Vector<S>) -> Self {
        Self(values)
    }

    #[inline(always)]
    fn exp(logs: F::Vector<S>, _: F::Vector<S>) -> Self {
        let (simd, counts) = (
            logs.token(),
            logs.simd_gt(F::of(Self::FLOOR_EXPONENT * LN_2)),
        );
        Self(counts.select(floored_exp::<F, S>(simd, logs), splat::<F, S>(simd, 0.0)))
    }

    #[inline(always)]
    fn value(self) -> F::Vector<S> {
        self.0
    }

    #[inline(always)]
    fn mul_add(self, factor: Self, term: Self) -> Self {
        Self(self.0.mul_add(factor.0, term.0))
    }

    #[inline(always)]
    fn recip(self) -> Self {
        Self(self.0.recip())
    }

    #[inline(always)]
    fn lane(&self, lane: usize) -> Self {
        Self(F::Vector::splat(self.0.token(), self.0[lane % F::LANES]))
    }

    #[inline(always)]
    fn sum(self) -> Self {
        Self(F::Vector::splat(self.0.token(), self.0.reduce_sum()))
    }

    #[inline(always)]
    fn parts(self) -> (f64, f64) {
        (self.0[0].widen(), 0.0)
    }
}

impl<F: Float, S: Simd, W: Weights<F, S>> Weights<F, S> for Dual<W> {
    const TANGENTS: bool = true;
    const FLOOR: f64 = W::FLOOR;

    #[inline(always)]
    fn constant(values: F::Vector<S>) -> Self {
        let zero = splat::<F, S>(values.token(), 0.0);
        Dual::new(W::constant(values), W::constant(zero))
    }

    #[inline(always)]
    fn exp(logs: F::Vector<S>, slopes: F::Vector<S>) -> Self {
        let weights = W::exp(logs, slopes);
        Dual::new(weights, weights * W::constant(slopes))
    }

    #[inline(always)]
    fn value(self) -> F::Vector<S> {
        self.value.value()
    }

    #[inline(always)]
    fn mul_add(self, factor: Self, term: Self) -> Self {
        let tangent = self.value.mul_add(factor.tangent, term.tangent);
        Dual::new(
            self.value.mul_add(factor.value, term.value),
            self.tangent.mul_add(factor.value, tangent),
        )
    }

    #[inline(always)]
    fn recip(self) -> Self {
        let inverse = self.value.recip();
        let minus_one = W::constant(splat::<F, S>(inverse.value().token(), -1.0));
        Dual::new(inverse, (self.tangent * minus_one * inverse) * inverse)
    }

    #[inline(always)]
    fn lane(&self, lane: usize) -> Self {
        Dual::new(self.value.lane(lane), self.tangent.lane(lane))
    }

    #[inline(always)]
    fn sum(self) -> Self {
        Dual::new(self.value.sum(), self.tangent.sum())
    }

    #[inline(always)]
    fn parts(self) -> (f64, f64) {
        self.value.parts()
    }

    #[inline(always)]
    fn result(self) -> F::Vector<S> {
        self.tangent.value()
    }

    #[inline(always)]
    fn log_tangent(self) -> F::Vector<S> {
        (self.tangent * self.value.recip()).value()
    }
}
