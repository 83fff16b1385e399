//! Dual numbers, which carry a derivative through a computation (Li and Eisner, 2009).

use std::ops::{Add, Mul, Sub};

/// A value, and its derivative as the scores move in some direction.
#[derive(Clone, Copy)]
pub struct Dual<T> {
    pub value: T,
    pub tangent: T,
}

impl<T> Dual<T> {
    #[inline(always)]
    pub const fn new(value: T, tangent: T) -> Self {
        Self { value, tangent }
    }
}

impl<T: Add<Output = T>> Add for Dual<T> {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self::new(self.value + other.value, self.tangent + other.tangent)
    }
}

impl<T: Sub<Output = T>> Sub for Dual<T> {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self::new(self.value - other.value, self.tangent - other.tangent)
    }
}

impl<T: Copy + Add<Output = T> + Mul<Output = T>> Mul for Dual<T> {
    type Output = Self;

    #[inline(always)]
    fn mul(self, other: Self) -> Self {
        let tangent = self.tangent * other.value + self.value * other.tangent;
        Self::new(self.value * other.value, tangent)
    }
}
