//! Where words and sentences end before any training: Unicode's rules (UAX 29), and what those leave
//! to each script and to the text itself.

mod apostrophes;
mod dots;
mod scripts;
mod stops;
mod web;
mod words;

pub(crate) use scripts::script_name;
pub(crate) use stops::{
    Boundary, Cue, boundaries, ends_in_stop, is_clause_mark, is_closer, last_stop,
};
pub(crate) use words::{Reason, Run, Unit, cut_runs};

use crate::habits::Habits;
use crate::lexicon::Lexicon;

/// What the rules know of the language and of the text.
#[derive(Clone, Copy)]
pub(crate) struct Context<'a> {
    pub lexicon: &'a Lexicon,
    pub habits: &'a Habits,
}

impl Context<'_> {
    /// Returns whether a capital on this word is more likely a sentence's than a name's.
    pub fn is_common(&self, key: &str) -> bool {
        let uses = self.habits.uses(key);
        uses.is_common() || self.lexicon.has_word(key) && uses.named <= 1
    }
}
