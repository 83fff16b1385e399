//! One character's ready spelling, and flags that say when it cannot just be copied.

use crate::normalize::{can_compose, can_reorder};

pub(crate) const SPELLING: usize = 7;

pub(crate) const SEPARATOR: u16 = 1;
pub(crate) const SILENT: u16 = 1 << 1;
pub(crate) const VISIBLE: u16 = 1 << 2;
/// It has a rule that depends on the character before it, or after it.
pub(crate) const LOOKS_LEFT: u16 = 1 << 3;
pub(crate) const LOOKS_RIGHT: u16 = 1 << 4;
/// NFC may swap it with the character before it, or join the two.
pub(crate) const REORDERS: u16 = 1 << 5;
pub(crate) const COMPOSES: u16 = 1 << 6;
/// Its word must be normalised.
pub(crate) const IRREGULAR: u16 = 1 << 7;

// Each of these matters only beside a character with the flag that is eight bits lower.
/// Some rule looks for it on the left, or on the right.
pub(crate) const SOUGHT_LEFT: u16 = LOOKS_LEFT << 8;
pub(crate) const SOUGHT_RIGHT: u16 = LOOKS_RIGHT << 8;
/// The text or the result may end in a combining mark after it.
pub(crate) const ENDS_IN_MARK: u16 = REORDERS << 8;

/// One character's spelling and flags.
#[derive(Clone, Copy)]
pub(crate) struct Entry {
    pub spelling: [char; SPELLING],
    pub length: u16,
    pub flags: u16,
}

impl Entry {
    pub const IRREGULAR: Self = Self {
        spelling: ['\0'; SPELLING],
        length: 0,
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
}

pub(crate) fn flag(flag: u16, is_set: bool) -> u16 {
    if is_set { flag } else { 0 }
}
