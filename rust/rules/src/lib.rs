//! The rules of Universal Dependencies, and the search for an analysis that obeys them.
//!
//! Each rule is written once, in [`RULES`]. The same code checks a person's annotation and tells the
//! search which analyses it may choose.

mod analysis;
mod labels;
mod rule_set;
mod rules;
mod search;

pub use analysis::Analysis;
pub use labels::{Deprel, Features, Tag};
pub use rule_set::{RuleSet, Violation};
pub use rules::{RULES, Rule};
pub use search::{Choice, Given, Labels, Scores, search};
