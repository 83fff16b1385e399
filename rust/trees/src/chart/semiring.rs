//! What "sum" and "product" mean in a chart. Each type is a running sum of products.

use fearless_simd::prelude::*;

use crate::exp::floored_exp;
use crate::float::{Float, splat};

/// A running sum of products, a vector at a time.
pub trait Semiring<F: Float, S: Simd>: Copy {
    const ZERO: f64;
    const ONE: f64;

    /// Returns a sum of no terms.
    fn empty(simd: S) -> Self;
    /// Adds the product of `x` and `y`.
    fn add(&mut self, x: F::Vector<S>, y: F::Vector<S>);
    fn total(self) -> F::Vector<S>;

    #[inline(always)]
    fn times(x: F::Vector<S>, y: F::Vector<S>) -> F::Vector<S> {
        x + y
    }

    #[inline(always)]
    fn inverse(x: F::Vector<S>) -> F::Vector<S> {
        -x
    }
}

/// The Viterbi semiring, whose sum is the best score.
#[derive(Clone, Copy)]
pub struct Viterbi<F: Float, S: Simd>(F::Vector<S>);

impl<F: Float, S: Simd> Semiring<F, S> for Viterbi<F, S> {
    const ZERO: f64 = f64::NEG_INFINITY;
    const ONE: f64 = 0.0;

    #[inline(always)]
    fn empty(simd: S) -> Self {
        Self(splat::<F, S>(simd, Self::ZERO))
    }

    #[inline(always)]
    fn add(&mut self, x: F::Vector<S>, y: F::Vector<S>) {
        self.0 = self.0.max(x + y);
    }

    #[inline(always)]
    fn total(self) -> F::Vector<S> {
        self.0
    }
}

/// The semiring of probabilities, with [`Float::FLOOR`] added to every result. Nothing underflows,
/// so each value is an upper bound, and the outside pass can tell how much the floors added.
#[derive(Clone, Copy)]
pub struct Floored<F: Float, S: Simd>(F::Vector<S>);

impl<F: Float, S: Simd> Semiring<F, S> for Floored<F, S> {
    const ZERO: f64 = 0.0;
    const ONE: f64 = 1.0;

    #[inline(always)]
    fn empty(simd: S) -> Self {
        Self(splat::<F, S>(simd, F::FLOOR))
    }

    #[inline(always)]
    fn add(&mut self, x: F::Vector<S>, y: F::Vector<S>) {
        self.0 = x.mul_add(y, self.0);
    }

    #[inline(always)]
    fn total(self) -> F::Vector<S> {
        self.0
    }

    #[inline(always)]
    fn times(x: F::Vector<S>, y: F::Vector<S>) -> F::Vector<S> {
        x.mul_add(y, F::of(F::FLOOR))
    }

    #[inline(always)]
    fn inverse(x: F::Vector<S>) -> F::Vector<S> {
        x.recip()
    }
}

/// The log semiring: slow, but of any range. The sum is `exp(largest) · multiple`.
#[derive(Clone, Copy)]
pub struct LogSumExp<F: Float, S: Simd> {
    largest: F::Vector<S>,
    multiple: F::Vector<S>,
}

impl<F: Float, S: Simd> Semiring<F, S> for LogSumExp<F, S> {
    const ZERO: f64 = f64::NEG_INFINITY;
    const ONE: f64 = 0.0;

    #[inline(always)]
    fn empty(simd: S) -> Self {
        Self {
            largest: F::Vector::splat(simd, F::min_value()),
            multiple: splat::<F, S>(simd, 0.0),
        }
    }

    #[inline(always)]
    fn add(&mut self, x: F::Vector<S>, y: F::Vector<S>) {
        let term = x + y;
        let lead = term - self.largest;
        // Anything further behind is lost in rounding.
        let counts = lead.simd_gt(F::of(-40.0));
        if counts.any_true() {
            let ratio = floored_exp::<F, S>(term.token(), -lead.abs());
            let behind = counts.select(self.multiple + ratio, self.multiple);
            let ahead = self.multiple.mul_add(ratio, F::one());
            self.multiple = lead.simd_gt(F::zero()).select(ahead, behind);
            self.largest = self.largest.max(term);
        }
    }

    #[inline(always)]
    fn total(self) -> F::Vector<S> {
        self.largest + F::Vector::from_fn(self.largest.token(), |lane| self.multiple[lane].ln())
    }
}
