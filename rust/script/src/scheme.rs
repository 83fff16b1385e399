//! Romanisation by a table of rules, with the general fallback for what the table lacks.

use std::collections::BTreeSet;
use std::sync::OnceLock;

use rustc_hash::FxHashMap;

use crate::TableError;
use crate::fallback::latin_for;
use crate::letters::{is_separator, script_name, script_of_letter};
use crate::lookup::Lookup;
use crate::normalize::{NFC, fold};
use crate::rule::Rule;
use crate::table::Table;

/// Words that the lookup could not spell, with their spellings.
type HardWords = FxHashMap<Box<[char]>, Box<[char]>>;
const MAX_HARD_WORDS: usize = 1 << 14;

/// A romanisation scheme. It works word by word, and never empties, splits or merges one. Its words
/// are in NFC.
pub struct Scheme {
    table: Table,
    keeps_ascii: bool,
    /// Takes milliseconds to build, which a scheme that is only inspected need not spend.
    lookup: OnceLock<Lookup>,
}

impl Scheme {
    /// Reads a scheme from its table. An empty table is the general fallback.
    pub fn parse(table: &str) -> Result<Self, TableError> {
        let table = Table::parse(table)?;
        Ok(Self {
            keeps_ascii: !table.rules.keys().any(char::is_ascii),
            table,
            lookup: OnceLock::new(),
        })
    }

    pub fn name(&self) -> Option<&str> {
        self.table.name.as_deref()
    }

    pub fn version(&self) -> Option<&str> {
        self.table.version.as_deref()
    }

    /// Returns the characters that rules start with.
    pub fn letters(&self) -> impl Iterator<Item = char> {
        self.table.rules.keys().copied()
    }

    /// Returns the names of the scripts that the table has rules for.
    pub fn scripts(&self) -> BTreeSet<&'static str> {
        self.letters()
            .filter_map(script_of_letter)
            .map(script_name)
            .collect()
    }

    /// Returns the text in Latin letters.
    pub fn romanize(&self, text: &str) -> String {
        let mut latin = Vec::with_capacity(text.len());
        self.romanizer()(&Vec::from_iter(text.chars()), &mut latin);
        latin.into_iter().collect()
    }

    /// Returns a function that appends a text's romanisation. It takes characters because that is
    /// how Python holds text, and because going through UTF-8 would cost more than romanising does.
    pub fn romanizer(&self) -> impl FnMut(&[char], &mut Vec<char>) + Send {
        let mut hard_words = HardWords::default();
        move |text, latin| self.romanize_into(text, latin, &mut hard_words)
    }

    fn romanize_into(&self, text: &[char], latin: &mut Vec<char>, hard_words: &mut HardWords) {
        if self.keeps_ascii && text.iter().all(char::is_ascii) {
            return latin.extend_from_slice(text);
        }
        let lookup = self.lookup.get_or_init(|| Lookup::new(&self.table));
        let word_start = |text: &[char]| {
            text.iter()
                .rposition(|&c| is_separator(c))
                .map_or(0, |at| at + 1)
        };
        let (mut start, mut written) = (0, latin.len());
        while let Some(at) = lookup.copy_spellings(text, start, latin) {
            // Separators come through unchanged, so the last one marks the word on both sides.
            latin.truncate(written + word_start(&latin[written..]));
            let rest = text[at..].iter().take_while(|&&c| !is_separator(c)).count();
            let word = &text[word_start(&text[..at])..at + rest];
            if let Some(known) = hard_words.get(word) {
                latin.extend_from_slice(known);
            } else {
                let before = latin.len();
                latin.extend(self.romanize_word(&String::from_iter(word)).chars());
                if hard_words.len() < MAX_HARD_WORDS {
                    hard_words.insert(word.into(), latin[before..].into());
                }
            }
            (start, written) = (at + rest, latin.len());
        }
    }

    /// Returns one word's romanisation by the rules themselves, for which the lookup is a shortcut.
    fn romanize_word(&self, word: &str) -> String {
        let folded = Vec::from_iter(fold(word, |c| !self.rules(c).is_empty()).chars());
        let mut latin = String::with_capacity(word.len());
        let mut at = 0;
        while let Some(&c) = folded.get(at) {
            if let Some(rule) = self.rules(c).iter().find(|rule| rule.applies(&folded, at)) {
                latin.push_str(&rule.latin);
                at += rule.source.len();
            } else {
                latin.extend(latin_for(c));
                at += 1;
            }
        }
        match (folded.is_empty(), latin.is_empty()) {
            (true, _) => word.to_owned(),
            (_, true) => "'".to_owned(), // silent letters only
            _ => NFC.normalize(&latin).into_owned(),
        }
    }

    pub(crate) fn rules(&self, first_letter: char) -> &[Rule] {
        self.table
            .rules
            .get(&first_letter)
            .map_or(&[], Vec::as_slice)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_lookup_agrees_with_the_rules_on_all_short_texts() {
        let table =
            "о у оу ъ щ\to u ū _ shchshch\nе\tje\t#о\nе\tU+0301\t_\tщ\nщ\tx\tъ\nу\t_\t_\t#\n";
        let scheme = Scheme::parse(table).unwrap();
        let alphabet: Vec<_> = "оуЕеъщ \u{A0}é\u{308}\u{323}\u{483}\u{316}\u{1100}\u{1161}\u{AD}ﻻ𐌰"
            .chars()
            .collect();
        for number in 0..alphabet.len().pow(4) {
            let digit = |place| alphabet[number / alphabet.len().pow(place) % alphabet.len()];
            let text: String = (0..4).map(digit).collect();
            let by_rules = text.split_inclusive(is_separator).map(|piece| {
                let word = piece.trim_end_matches(is_separator);
                scheme.romanize_word(word) + &piece[word.len()..]
            });
            assert_eq!(
                scheme.romanize(&text),
                by_rules.collect::<String>(),
                "{text:?}"
            );
        }
    }
}
