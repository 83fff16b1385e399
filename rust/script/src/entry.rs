//! One character's ready spelling, and flags that say when it cannot just be copied.

use icu_properties::props::Script;

use crate::letters::{is_capital, is_mark, lower, script_of_letter};
use crate::look_alikes::{CAPITAL_PALOCHKA, CYRILLIC_I, SCRIPTS, is_in_run};
use crate::normalize::{can_compose, can_reorder};

pub(crate) const SPELLING: usize = 7;

/// It matters after a word of silent letters only.
pub(crate) const SEPARATOR: u16 = 1;
/// It has a rule that depends on the character before it, or after it.
pub(crate) const LOOKS_LEFT: u16 = 1 << 1;
pub(crate) const LOOKS_RIGHT: u16 = 1 << 2;
/// NFC may swap it with the character before it, or join the two.
pub(crate) const REORDERS: u16 = 1 << 3;
pub(crate) const COMPOSES: u16 = 1 << 4;
/// Its word must be normalised.
pub(crate) const IRREGULAR: u16 = 1 << 5;
/// It is a capital, and one whose spelling has a small letter.
const CAPITAL: u16 = 1 << 6;
const LONG_CAPITAL: u16 = 1 << 7;
/// It may be a palochka, if it does not start the word.
const STROKE: u16 = 1 << 8;
/// One bit for each script that has look-alikes.
const FIRST_SCRIPT: u16 = 1 << 9;
const ALL_SCRIPTS: u16 = (FIRST_SCRIPT << SCRIPTS.len()) - FIRST_SCRIPT;

/// The flags that matter anywhere.
pub(crate) const ALWAYS: u16 = COMPOSES | IRREGULAR;
/// The flags that, where they matter, mean that the word mixes scripts or is in capitals.
pub(crate) const CLASHING: u16 = CAPITAL | LONG_CAPITAL | STROKE | ALL_SCRIPTS;

/// One character's spelling and flags. A flag counts only if a neighbour has activated it.
#[derive(Clone, Copy)]
pub(crate) struct Entry {
    pub spelling: [char; SPELLING],
    pub flags: u16,
    /// The flags that it activates in the next character, and in the previous one.
    pub activates: u16,
    pub activates_previous: u16,
    /// The flags that stay active across it.
    pub keeps: u16,
    pub length: u16,
    /// 1 if the spelling ends in an inherent vowel, and 1 if it cancels the one before it.
    pub inherent: u8,
    pub cancels: u8,
}

impl Entry {
    pub const IRREGULAR: Self = Self {
        spelling: ['\0'; SPELLING],
        flags: IRREGULAR,
        activates: ALWAYS | LOOKS_LEFT,
        activates_previous: LOOKS_RIGHT,
        keeps: 0,
        length: 0,
        inherent: 0,
        cancels: 0,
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
        let may_end_in_mark = can_reorder(source) || last.is_none_or(|&c| can_reorder(c));
        Self {
            flags: flag(REORDERS, is_visible && either(can_reorder))
                | flag(COMPOSES, either(can_compose)),
            activates: ALWAYS | flag(REORDERS, may_end_in_mark),
            activates_previous: 0,
            keeps: flag(SEPARATOR, !is_visible),
            ..entry
        }
    }

    /// Adds the flags by which words with look-alikes, or in capitals, are noticed.
    pub fn note_clashes(&mut self, source: char) {
        let script = script_of_letter(source).or((source == '1').then_some(Script::Latin));
        let place = SCRIPTS.iter().position(|&other| Some(other) == script);
        let own = place.map_or(0, |place| FIRST_SCRIPT << place);
        let is_long = is_capital(source) && self.spelling.iter().any(|c| c.is_lowercase());
        self.flags |= own
            | flag(CAPITAL, is_capital(source))
            | flag(LONG_CAPITAL, is_long)
            | flag(STROKE, source == CYRILLIC_I)
            | flag(IRREGULAR, lower(source) == lower(CAPITAL_PALOCHKA));
        self.activates |= flag(ALL_SCRIPTS & !own | STROKE, own != 0)
            | flag(LONG_CAPITAL, is_capital(source))
            | flag(CAPITAL, is_long);
        self.keeps |= flag(ALL_SCRIPTS | STROKE, is_in_run(source))
            | flag(CAPITAL | LONG_CAPITAL, is_mark(source));
    }

    /// Returns the flags that are active after it.
    #[inline]
    pub fn active_after(&self, active_flags: u16) -> u16 {
        active_flags & self.keeps | self.activates
    }

    /// Returns how much of the spelling is written before this entry.
    #[inline]
    pub fn length_before(&self, next: &Self) -> usize {
        usize::from(self.length) - usize::from(self.inherent & next.cancels)
    }
}

pub(crate) fn flag(flag: u16, is_set: bool) -> u16 {
    if is_set { flag } else { 0 }
}
