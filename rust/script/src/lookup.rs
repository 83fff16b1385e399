//! The fast path: an entry for each character of the Basic Multilingual Plane.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use crate::Reading;
use crate::entry::*;
use crate::fallback::{INHERENT_VOWEL, cancels_inherent_vowel, has_inherent_vowel, latin_for};
use crate::letters::{is_capital, is_mark, is_separator};
use crate::normalize::{can_compose, can_reorder, is_normalized, may_compose};
use crate::rule::{Neighbours, Rule};
use crate::table::Table;

const PLANE: usize = 1 << 16;
/// Its entry is irregular, and stands for all characters beyond the plane, and for the text's end.
const OUTSIDE: char = '\u{FFFF}';
/// Characters that a `Cursor` collects before they are appended to the result.
const BLOCK: usize = 128;

/// A table's rules, laid out by code point.
pub(crate) struct Lookup {
    entries: Box<[Entry; PLANE]>,
    /// For each letter that has them, the rules that depend on its neighbours.
    choices: FxHashMap<char, Vec<(Rule, Entry)>>,
}

/// A place in a text, and spellings not yet appended. It is reused, since clearing it takes time.
pub(crate) struct Cursor {
    at: usize,
    block: [char; BLOCK + SPELLING],
    filled: usize,
    /// The flags that matter in the character at `at`, given those before it.
    active_flags: u16,
}

impl Cursor {
    pub fn new() -> Self {
        Self {
            at: 0,
            block: ['\0'; BLOCK + SPELLING],
            filled: 0,
            active_flags: 0,
        }
    }
}

impl Lookup {
    pub fn new(table: &Table, reading: Reading) -> Self {
        let rules = || table.rules.values().flatten();
        let left = Neighbours::union(rules().filter_map(|rule| rule.after.as_ref()));
        let right = Neighbours::union(rules().filter_map(|rule| rule.before.as_ref()));
        let seconds: BTreeSet<_> = rules().filter_map(|rule| rule.source.get(1)).collect();
        let is_sought = |sought: &[Neighbours], c| {
            sought
                .iter()
                .any(|neighbours| is_mark(c) || neighbours.admit([c].iter()))
        };
        let mut entries = vec![Entry::IRREGULAR; PLANE];
        let mut choices = FxHashMap::<_, Vec<_>>::default();
        for c in ('\0'..OUTSIDE).filter(|&c| is_separator(c) || is_normalized(c)) {
            let rules = table.rules.get(&c).map_or(&[][..], Vec::as_slice);
            let is_plain = |rule: &&Rule| rule.source.len() == 1 && !rule.has_context();
            let entry = &mut entries[c as usize];
            *entry = match rules.iter().find(is_plain) {
                Some(rule) => Entry::new(c, rule.latin.chars()),
                None => general_entry(c, reading),
            };
            entry.cancels = cancels_inherent_vowel(c).into();
            if reading != Reading::First {
                entry.note_clashes(c);
            }
            if is_separator(c) {
                (entry.flags, entry.activates) = (SEPARATOR, ALWAYS | SEPARATOR);
            }
            entry.activates |= flag(LOOKS_LEFT, is_sought(&left, c));
            entry.activates_previous |=
                flag(LOOKS_RIGHT, is_sought(&right, c) || seconds.contains(&c));
            for rule in rules.iter().filter(|rule| !is_plain(rule)) {
                let looks_right = rule.source.len() > 1 || rule.before.is_some();
                entry.flags |= if looks_right { LOOKS_RIGHT } else { LOOKS_LEFT };
                let is_stable = |&c: &char| is_normalized(c) && !can_compose(c) && !can_reorder(c);
                let mut choice = match rule.source.iter().all(is_stable) {
                    true => Entry::new(c, rule.latin.chars()),
                    false => Entry::IRREGULAR,
                };
                if reading != Reading::First {
                    rule.source.iter().for_each(|&c| choice.note_clashes(c));
                    let has_capital = rule.source[1..].iter().any(|&c| is_capital(c));
                    let is_mixed = choice.flags & choice.activates & CLASHING != 0;
                    choice.flags |= flag(IRREGULAR, has_capital || is_mixed);
                }
                choices.entry(c).or_default().push((rule.clone(), choice));
            }
        }
        let entries = entries
            .try_into()
            .ok()
            .expect("one entry for each code point");
        Self { entries, choices }
    }

    /// Romanises from `start`, the start of a word, up to the end or to a word that needs more
    /// care: one that is not normalised, would vanish, mixes scripts or is in capitals. In that
    /// case, gives an offset in that word or at its end, and `latin` may hold a part of it.
    pub fn copy_spellings(
        &self,
        text: &[char],
        start: usize,
        latin: &mut Vec<char>,
        cursor: &mut Cursor,
    ) -> Option<usize> {
        (cursor.at, cursor.filled) = (start, 0);
        cursor.active_flags = ALWAYS | SEPARATOR | LOOKS_LEFT | REORDERS;
        let is_complete = loop {
            self.copy_plain(text, cursor);
            if cursor.filled >= BLOCK {
                latin.extend_from_slice(&cursor.block[..std::mem::take(&mut cursor.filled)]);
            }
            let is_silent = cursor.active_flags & SEPARATOR != 0
                && cursor.at > start
                && !is_separator(text[cursor.at - 1]);
            if cursor.at == text.len() {
                break !is_silent;
            }
            let (entry, width) = self.choose(text, cursor.at);
            let written = cursor.block[..cursor.filled].last().or(latin.last());
            if is_silent && entry.flags & SEPARATOR != 0
                || entry.flags & cursor.active_flags & CLASHING != 0
                || entry.flags & (REORDERS | COMPOSES | IRREGULAR) != 0
                    && needs_nfc(entry, &text[..=cursor.at], written)
            {
                break false;
            }
            cursor.block[cursor.filled..][..SPELLING].copy_from_slice(&entry.spelling);
            cursor.filled += entry.length_before(self.entry_at(text, cursor.at + width));
            cursor.at += width;
            cursor.active_flags =
                entry.active_after(cursor.active_flags) | self.entry(text[cursor.at - 1]).activates;
        };
        latin.extend_from_slice(&cursor.block[..cursor.filled]);
        (!is_complete).then_some(cursor.at)
    }

    /// Advances while entries can just be copied. Its one branch is rarely taken, and with no call
    /// in the loop all of its state stays in registers.
    #[inline(never)]
    fn copy_plain(&self, text: &[char], cursor: &mut Cursor) {
        let (mut at, mut filled, mut active_flags) =
            (cursor.at, cursor.filled, cursor.active_flags);
        let mut entry = self.entry_at(text, at);
        while filled < BLOCK {
            let right = self.entry_at(text, at + 1);
            if entry.flags & (active_flags | right.activates_previous) != 0 {
                break;
            }
            // A copy of fixed size is two moves, and the next spelling overwrites the excess.
            cursor.block[filled..][..SPELLING].copy_from_slice(&entry.spelling);
            filled += entry.length_before(right);
            (active_flags, entry, at) = (entry.active_after(active_flags), right, at + 1);
        }
        (cursor.at, cursor.filled, cursor.active_flags) = (at, filled, active_flags);
    }

    #[inline]
    fn entry_at(&self, text: &[char], at: usize) -> &Entry {
        self.entry(text.get(at).copied().unwrap_or(OUTSIDE))
    }

    #[inline]
    fn entry(&self, c: char) -> &Entry {
        &self.entries[(c as usize).min(OUTSIDE as usize)]
    }

    /// Returns the spelling at this place, and how many characters it stands for.
    fn choose(&self, text: &[char], at: usize) -> (&Entry, usize) {
        let entry = self.entry(text[at]);
        if entry.flags & (LOOKS_LEFT | LOOKS_RIGHT) == 0 {
            return (entry, 1);
        }
        let chosen = self.choices[&text[at]]
            .iter()
            .find(|(rule, _)| rule.applies(text, at));
        chosen.map_or((entry, 1), |(rule, entry)| (entry, rule.source.len()))
    }
}

fn general_entry(c: char, reading: Reading) -> Entry {
    let vowel = has_inherent_vowel(c, reading).then_some(INHERENT_VOWEL);
    let mut entry = Entry::new(c, latin_for(c, reading).chars().chain(vowel));
    entry.inherent = (vowel.is_some() && entry.length > 0).into();
    entry
}

/// Returns whether the word must be normalised. `read` ends in the entry's character, and `written`
/// is the last character of the result.
fn needs_nfc(entry: &Entry, read: &[char], written: Option<&char>) -> bool {
    let interact = |first, second| {
        can_reorder(first) || entry.flags & COMPOSES != 0 && may_compose(first, second)
    };
    entry.flags & IRREGULAR != 0
        || matches!(read, [.., before, c] if interact(*before, *c))
        || entry.length > 0 && written.is_some_and(|&last| interact(last, entry.spelling[0]))
}
