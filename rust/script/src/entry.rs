//! One character's ready spelling, and flags that say when it cannot just be copied.

use icu_properties::props::Script;

use crate::letters::{is_capital, lower, script_of_letter};
use crate::look_alikes::{CAPITAL_PALOCHKA, CYRILLIC_I, SCRIPTS};
use crate::normalize::{can_compose, can_reorder};

pub(crate) const SPELLING: usize = 6;

pub(crate) const SEPARATOR: u32 = 1;
pub(crate) const SILENT: u32 = 1 << 1;
/// It has a rule that depends on the character before it, or after it.
pub(crate) const LOOKS_LEFT: u32 = 1 << 3;
pub(crate) const LOOKS_RIGHT: u32 = 1 << 4;
/// NFC may swap it with the character before it, or join the two.
pub(crate) const REORDERS: u32 = 1 << 5;
pub(crate) const COMPOSES: u32 = 1 << 6;
/// Its word must be normalised.
pub(crate) const IRREGULAR: u32 = 1 << 7;
pub(crate) const CAPITAL: u32 = 1 << 2;
/// It is a capital whose spelling has a small letter, or the capital that may be a palochka.
pub(crate) const LONG_CAPITAL: u32 = 1 << 8;
pub(crate) const STROKE: u32 = 1 << 9;
/// One bit for each script that has look-alikes.
const FIRST_SCRIPT: u32 = 1 << 10;
const ALL_SCRIPTS: u32 = (FIRST_SCRIPT << SCRIPTS.len()) - FIRST_SCRIPT;
/// These clash with a character anywhere before them in the word.
pub(crate) const CLASHING: u32 = CAPITAL | LONG_CAPITAL | STROKE | ALL_SCRIPTS;

// The upper half of the flags says which flags of the lower half matter near this character.
pub(crate) const HALF: u32 = 16;
pub(crate) const VISIBLE: u32 = SEPARATOR << HALF;
/// Some rule looks for it on the left, or on the right.
pub(crate) const SOUGHT_LEFT: u32 = LOOKS_LEFT << HALF;
pub(crate) const SOUGHT_RIGHT: u32 = LOOKS_RIGHT << HALF;
/// The text or the result may end in a combining mark after it.
pub(crate) const ENDS_IN_MARK: u32 = REORDERS << HALF;

/// One character's spelling and flags.
#[derive(Clone, Copy)]
pub(crate) struct Entry {
    pub spelling: [char; SPELLING],
    pub length: u16,
    /// 1 if the spelling ends in an inherent vowel, and 1 if it cancels the one before it.
    pub inherent: u8,
    pub cancels: u8,
    pub flags: u32,
}

impl Entry {
    pub const IRREGULAR: Self = Self {
        spelling: ['\0'; SPELLING],
        length: 0,
        inherent: 0,
        cancels: 0,
        flags: IRREGULAR | SOUGHT_LEFT | SOUGHT_RIGHT,
    };

    pub fn new(source: char, latin: impl Iterator<Item = char>) -> Self {
        let mut entry = Self::IRREGULAR;
        for c in latin {
            let Some(slot) = entry.spelling.get_mut(usize::from(entry.length)) else {
                return Self::IRREGULAR;
            };
            *slot = c;
            entry.length += 1;
        }
        let is_visible = entry.length > 0;
        let last = entry.spelling[..usize::from(entry.length)].last();
        let either = |test: fn(char) -> bool| test(source) || test(entry.spelling[0]);
        entry.flags = if is_visible { VISIBLE } else { SILENT }
            | flag(REORDERS, is_visible && either(can_reorder))
            | flag(
                ENDS_IN_MARK,
                can_reorder(source) || last.is_none_or(|&c| can_reorder(c)),
            )
            | flag(COMPOSES, either(can_compose));
        entry
    }

    /// Adds the flags by which words with look-alikes, or in capitals, are noticed.
    pub fn note_clashes(&mut self, source: char) {
        let bit = |script| {
            let place = SCRIPTS.iter().position(|&other| other == script);
            place.map_or(0, |place| FIRST_SCRIPT << place)
        };
        let script = script_of_letter(source).or((source == '1').then_some(Script::Latin));
        let own = script.map_or(0, bit);
        let is_long = is_capital(source) && self.spelling.iter().any(|c| c.is_lowercase());
        let clashes = flag(ALL_SCRIPTS & !own | STROKE, own != 0)
            | flag(LONG_CAPITAL, is_capital(source))
            | flag(CAPITAL, is_long);
        self.flags |= own
            | flag(CAPITAL, is_capital(source))
            | flag(LONG_CAPITAL, is_long)
            | flag(STROKE, source == CYRILLIC_I)
            | flag(IRREGULAR, lower(source) == lower(CAPITAL_PALOCHKA))
            | clashes << HALF;
    }

    /// Returns how much of the spelling is written before this entry.
    #[inline]
    pub fn length_before(&self, next: &Self) -> usize {
        usize::from(self.length) - usize::from(self.inherent & next.cancels)
    }
}

pub(crate) fn flag(flag: u32, is_set: bool) -> u32 {
    if is_set { flag } else { 0 }
}
