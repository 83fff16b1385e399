//! Where words and sentences end before any training: Unicode's rules (UAX 29), and what those leave
//! to each script and to the text itself.

mod apostrophes;
mod dots;
mod marks;
mod scripts;
mod stops;
mod typed_stops;
mod web;
mod words;

pub(crate) use marks::{ends_in_stop, is_clause_mark, is_closer, last_stop};
pub(crate) use scripts::{has_dividers, script_name};
pub(crate) use stops::{Boundary, Cue, Enclosure, boundaries};
pub(crate) use typed_stops::{WORD_LIKE, doubtful_stops};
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
    /// Returns how much speaks for a sentence starting at a word with a capital: from 0 to 5.
    pub fn opening_evidence(&self, key: &str) -> u32 {
        let uses = self.habits.uses(key);
        let lower = uses.lower.max(self.lexicon.has_word(key).into());
        // One use as a name may be the very place in question.
        let is_name = uses.named > 1 + (lower + uses.opening) / 3;
        if is_name {
            0
        } else {
            lower.min(3) + uses.opening.min(2)
        }
    }

    /// Returns whether the treebank, raw text or this text has shown it to be an abbreviation.
    pub fn knows_abbreviation(&self, key: &str) -> bool {
        self.lexicon.has_abbreviation(key) || self.habits.has_abbreviation(key)
    }

    /// Returns whether a capital on this word is more likely a sentence's than a name's.
    pub fn is_common(&self, key: &str) -> bool {
        let uses = self.habits.uses(key);
        uses.is_common() || self.lexicon.has_word(key) && uses.named <= 1
    }
}
