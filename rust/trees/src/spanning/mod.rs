//! Distributions over spanning trees, whose arcs may cross.

mod extended;
mod kbest;
mod laplacian;
mod matrix_tree;
mod sample;
mod short;
mod weight;

pub use kbest::kbest;
pub use matrix_tree::solve;
pub use sample::sample;
