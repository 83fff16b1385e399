//! Romanisation by a table of rules, with the general fallback for what the table lacks.

use std::collections::BTreeSet;
use std::sync::OnceLock;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::fallback::{INHERENT_VOWEL, cancels_inherent_vowel, has_inherent_vowel, latin_for};
use crate::letters::{is_among_capitals, is_separator, script_name, script_of_letter};
use crate::look_alikes::fold_look_alikes;
use crate::lookup::{Cursor, Lookup};
use crate::normalize::{NFC, fold};
use crate::rule::Rule;
use crate::table::Table;
use crate::{Reading, TableError};

/// Words that the lookup could not spell, with their spellings.
type HardWords = FxHashMap<Box<[char]>, Box<[char]>>;
const MAX_HARD_WORDS: usize = 1 << 14;

/// A romanisation scheme. It works word by word, and never empties, splits or merges one. Its words
/// are in NFC.
pub struct Scheme {
    table: Table,
    reading: Reading,
    keeps_ascii: bool,
    /// The characters of the rules' sources, which are never taken for look-alikes.
    named: FxHashSet<char>,
    /// Takes milliseconds to build, which a scheme that is only inspected need not spend.
    lookup: OnceLock<Lookup>,
}

impl Scheme {
    /// Reads a scheme from its table. An empty table is the general fallback.
    pub fn parse(table: &str, reading: Reading) -> Result<Self, TableError> {
        let table = Table::parse(table)?;
        let rules = table.rules.values().flatten();
        Ok(Self {
            reading,
            named: rules.flat_map(|rule| rule.source.clone()).collect(),
            keeps_ascii: !table.rules.keys().any(char::is_ascii),
            table,
            lookup: OnceLock::new(),
        })
    }

    pub fn reading(&self) -> Reading {
        self.reading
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
        let mut cursor = Cursor::new();
        move |text, latin| self.romanize_into(text, latin, &mut hard_words, &mut cursor)
    }

    fn romanize_into(
        &self,
        text: &[char],
        latin: &mut Vec<char>,
        hard_words: &mut HardWords,
        cursor: &mut Cursor,
    ) {
        if self.keeps_ascii && text.iter().all(char::is_ascii) {
            return latin.extend_from_slice(text);
        }
        let lookup = self
            .lookup
            .get_or_init(|| Lookup::new(&self.table, self.reading));
        let word_start = |text: &[char]| {
            text.iter()
                .rposition(|&c| is_separator(c))
                .map_or(0, |at| at + 1)
        };
        let (mut start, mut written) = (0, latin.len());
        while let Some(at) = lookup.copy_spellings(text, start, latin, cursor) {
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
        let folded = Vec::from_iter(self.folded(word).chars());
        let mut latin = String::with_capacity(word.len());
        let mut at = 0;
        while let Some(&c) = folded.get(at) {
            let (source_start, latin_start) = (at, latin.len());
            if let Some(rule) = self.rules(c).iter().find(|rule| rule.applies(&folded, at)) {
                latin.push_str(&rule.latin);
                at += rule.source.len();
            } else {
                latin.push_str(&latin_for(c, self.reading));
                at += 1;
                let is_cancelled = folded.get(at).is_some_and(|&c| cancels_inherent_vowel(c));
                if has_inherent_vowel(c, self.reading) && !is_cancelled {
                    latin.push(INHERENT_VOWEL);
                }
            }
            if self.reading != Reading::First
                && is_among_capitals(&folded, source_start)
                && latin[latin_start..] != *c.encode_utf8(&mut [0; 4])
            {
                let capitals = latin.split_off(latin_start).to_uppercase();
                latin.push_str(&capitals);
            }
        }
        match (folded.is_empty(), latin.is_empty()) {
            (true, _) => word.to_owned(),
            (_, true) => "'".to_owned(), // silent letters only
            _ => NFC.normalize(&latin).into_owned(),
        }
    }

    /// Returns the word as the rules see it.
    pub(crate) fn folded(&self, word: &str) -> String {
        let folded = fold(word, |c| !self.rules(c).is_empty());
        match self.reading {
            Reading::First => folded.into_owned(),
            Reading::Second => fold_look_alikes(&folded, |c| self.named.contains(&c)).into_owned(),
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
        let marks = "оуЕеъщ \u{A0}é\u{308}\u{323}\u{483}\u{316}\u{1100}\u{1161}\u{AD}ﻻ𐌰";
        assert_agreement(&Scheme::parse(table, Reading::First).unwrap(), marks);
        let latest = Scheme::parse(table, Reading::LATEST).unwrap();
        assert_agreement(&latest, "оуОУЕЯаoI1ІӀο -\u{308}");
        assert_agreement(&latest, "कि\u{93C}\u{94D}\u{200D}கொ\u{BBE}ъ \u{301}");
    }

    fn assert_agreement(scheme: &Scheme, alphabet: &str) {
        let alphabet = Vec::from_iter(alphabet.chars());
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
