//! Normalisation and romanisation of text in any script, and what romanisation loses.

mod collapse;
mod entry;
mod fallback;
mod letters;
mod look_alikes;
mod lookup;
mod normalize;
mod reading;
mod rule;
mod scheme;
mod table;

pub use collapse::{Collapse, WordCounts};
pub use letters::{Coverage, LetterCounts};
pub use normalize::{fold_arabic, is_default_ignorable, normalize};
pub use reading::Reading;
pub use scheme::Scheme;
pub use table::TableError;
