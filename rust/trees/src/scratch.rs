//! Working memory that a thread keeps from one call to the next.

use crate::Float;

/// A thread gives back anything larger when its call ends.
const MAX_KEPT_BYTES: usize = 16 << 20;

#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C, align(64))]
struct CacheLine([u8; 64]);

/// Floats of either type, aligned so that vectors do not straddle cache lines.
#[derive(Default)]
pub struct Scratch(Vec<CacheLine>);

impl Scratch {
    /// Returns at least `len` floats, holding whatever was last written there.
    #[inline(always)]
    pub fn floats<F: Float>(&mut self, len: usize) -> &mut [F] {
        let lines = (len * size_of::<F>()).div_ceil(size_of::<CacheLine>());
        if self.0.len() < lines {
            self.0.resize(lines, CacheLine([0; 64]));
        }
        bytemuck::cast_slice_mut(&mut self.0)
    }

    pub fn release_if_large(&mut self) {
        if size_of_val(self.0.as_slice()) > MAX_KEPT_BYTES {
            self.0 = Vec::new();
        }
    }
}
