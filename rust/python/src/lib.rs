//! `treeling._core`, the only PyO3 code: convert, release the GIL, call a plain Rust crate.

use pyo3::prelude::*;

mod bigram;
mod conllu;
mod errors;
mod rules;
mod scorer;
mod script;
mod trees;

#[pymodule]
mod _core {
    #[pymodule_export]
    use crate::{
        bigram::bigram, conllu::conllu, rules::rules, scorer::scorer, script::script, trees::trees,
    };
}
