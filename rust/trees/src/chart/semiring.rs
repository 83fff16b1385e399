//! What "sum" and "product" mean in a chart. Each type is a running sum of products.

use fearless_simd::prelude::*;

use crate::dual::Dual;
use crate::exp::floored_exp;
use crate::float::{Float, splat};

/// A vector of a chart's values. Its tangent means nothing unless the semiring has tangents, and
/// the compiler then drops all work on it.
pub type Cell<F, S> = Dual<<F as Float>::Vector<S>>;

#[inline(always)]
pub fn constant<F: Float, S: Simd>(simd: S, value: f64) -> Cell<F, S> {
    Dual::new(splat::<F, S>(simd, value), splat::<F, S>(simd, 0.0))
}

#[inline(always)]
pub fn select<F: Float, S: Simd>(
    mask: <F::Vector<S> as SimdBase<S>>::Mask,
    yes: Cell<F, S>,
    no: Cell<F, S>,
) -> Cell<F, S> {
    let tangent = mask.select(yes.tangent, no.tangent);
    Dual::new(mask.select(yes.value, no.value), tangent)
}

/// A running sum of products, a vector at a time.
pub trait Semiring<F: Float, S: Simd>: Copy {
    const ZERO: f64;
    const ONE: f64;
    /// Whether derivatives are carried too, which makes this an expectation semiring.
    const TANGENTS: bool;

    /// Returns a sum of no terms.
    fn empty(simd: S) -> Self;
    /// Adds the product of `x` and `y`.
    fn add(&mut self, x: Cell<F, S>, y: Cell<F, S>);
    fn total(self) -> Cell<F, S>;

    #[inline(always)]
    fn times(x: Cell<F, S>, y: Cell<F, S>) -> Cell<F, S> {
        x + y
    }

    #[inline(always)]
    fn inverse(x: Cell<F, S>) -> Cell<F, S> {
        Dual::new(-x.value, -x.tangent)
    }
}

/// The Viterbi semiring, whose sum is the best score.
#[derive(Clone, Copy)]
pub struct Viterbi<F: Float, S: Simd>(Cell<F, S>);

impl<F: Float, S: Simd> Semiring<F, S> for Viterbi<F, S> {
    const ZERO: f64 = f64::NEG_INFINITY;
    const ONE: f64 = 0.0;
    const TANGENTS: bool = false;

    #[inline(always)]
    fn empty(simd: S) -> Self {
        Self(constant::<F, S>(simd, Self::ZERO))
    }

    #[inline(always)]
    fn add(&mut self, x: Cell<F, S>, y: Cell<F, S>) {
        self.0.value = self.0.value.max(x.value + y.value);
    }

    #[inline(always)]
    fn total(self) -> Cell<F, S> {
        self.0
    }
}

/// The semiring of probabilities, with [`Float::FLOOR`] added to every result. Nothing underflows,
/// so each value is an upper bound, and the outside pass can tell how much the floors added.
#[derive(Clone, Copy)]
pub struct Floored<F: Float, S: Simd, const TANGENTS: bool>(Cell<F, S>);

impl<F: Float, S: Simd, const TANGENTS: bool> Semiring<F, S> for Floored<F, S, TANGENTS> {
    const ZERO: f64 = 0.0;
    const ONE: f64 = 1.0;
    const TANGENTS: bool = TANGENTS;

    #[inline(always)]
    fn empty(simd: S) -> Self {
        Self(constant::<F, S>(simd, F::FLOOR))
    }

    #[inline(always)]
    fn add(&mut self, x: Cell<F, S>, y: Cell<F, S>) {
        self.0.value = x.value.mul_add(y.value, self.0.value);
        if TANGENTS {
            self.0.tangent += x.tangent.mul_add(y.value, x.value * y.tangent);
        }
    }

    #[inline(always)]
    fn total(self) -> Cell<F, S> {
        self.0
    }

    #[inline(always)]
    fn times(x: Cell<F, S>, y: Cell<F, S>) -> Cell<F, S> {
        Dual::new(x.value.mul_add(y.value, F::of(F::FLOOR)), (x * y).tangent)
    }

    #[inline(always)]
    fn inverse(x: Cell<F, S>) -> Cell<F, S> {
        let inverse = x.value.recip();
        Dual::new(inverse, -(x.tangent * inverse) * inverse)
    }
}

/// The log semiring: slow, but of any range. The sum is `exp(largest) · multiple`.
#[derive(Clone, Copy)]
pub struct LogSumExp<F: Float, S: Simd, const TANGENTS: bool> {
    largest: F::Vector<S>,
    multiple: Cell<F, S>,
}

impl<F: Float, S: Simd, const TANGENTS: bool> Semiring<F, S> for LogSumExp<F, S, TANGENTS> {
    const ZERO: f64 = f64::NEG_INFINITY;
    const ONE: f64 = 0.0;
    const TANGENTS: bool = TANGENTS;

    #[inline(always)]
    fn empty(simd: S) -> Self {
        Self {
            largest: F::Vector::splat(simd, F::min_value()),
            multiple: constant::<F, S>(simd, 0.0),
        }
    }

    #[inline(always)]
    fn add(&mut self, x: Cell<F, S>, y: Cell<F, S>) {
        let term = x + y;
        let lead = term.value - self.largest;
        // Anything further behind is lost in rounding.
        let counts = lead.simd_gt(F::of(-40.0));
        if counts.any_true() {
            let simd = lead.token();
            let ratio = floored_exp::<F, S>(simd, -lead.abs());
            let ratio = lead
                .simd_lt(F::of(40.0))
                .select(ratio, splat::<F, S>(simd, 0.0));
            let Dual { value, tangent } = self.multiple;
            let behind = Dual::new(value + ratio, term.tangent.mul_add(ratio, tangent));
            let behind = select::<F, S>(counts, behind, self.multiple);
            let ahead = Dual::new(
                value.mul_add(ratio, F::one()),
                tangent.mul_add(ratio, term.tangent),
            );
            self.multiple = select::<F, S>(lead.simd_gt(F::zero()), ahead, behind);
            self.largest = self.largest.max(term.value);
        }
    }

    #[inline(always)]
    fn total(self) -> Cell<F, S> {
        let Dual { value, tangent } = self.multiple;
        let log = F::Vector::from_fn(value.token(), |lane| value[lane].ln());
        // The multiple is at least 1, unless the sum is empty.
        Dual::new(self.largest + log, tangent / value.max(F::one()))
    }
}
