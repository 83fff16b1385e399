//! What Unicode says of a character, and which scripts a text is written in.

use std::collections::{BTreeMap, HashSet};

use icu_properties::props::{GeneralCategory, GeneralCategoryGroup, Script};
use icu_properties::{CodePointMapData, PropertyNamesLong};

use crate::Scheme;
use crate::normalize::fold;

/// Returns whether the character stands between words. Romanisation leaves it alone.
pub(crate) fn is_separator(c: char) -> bool {
    c.is_whitespace() || c.is_control() || c == '\u{200B}'
}

#[inline]
pub(crate) fn is_mark(c: char) -> bool {
    GeneralCategoryGroup::Mark.contains(CodePointMapData::<GeneralCategory>::new().get(c))
}

/// Returns a letter's script, or `None` for what is not a letter, or belongs to no one script.
#[inline]
pub(crate) fn script_of_letter(c: char) -> Option<Script> {
    let category = CodePointMapData::<GeneralCategory>::new().get(c);
    let script = CodePointMapData::<Script>::new().get(c);
    (GeneralCategoryGroup::Letter.contains(category) && script != Script::Common).then_some(script)
}

#[inline]
pub(crate) fn lower(c: char) -> char {
    match CodePointMapData::<GeneralCategory>::new().get(c) {
        GeneralCategory::UppercaseLetter => c.to_lowercase().next().unwrap_or(c),
        _ => c,
    }
}

/// Returns whether it is a capital. Unicode says so of Cherokee's everyday letters, which are not.
pub(crate) fn is_capital(c: char) -> bool {
    let category = CodePointMapData::<GeneralCategory>::new().get(c);
    matches!(
        category,
        GeneralCategory::UppercaseLetter | GeneralCategory::TitlecaseLetter
    ) && script_of_letter(c) != Some(Script::Cherokee)
}

/// Returns whether the letter is one of a stretch of capitals, and does not just start a name.
pub(crate) fn is_among_capitals(word: &[char], at: usize) -> bool {
    let before = word[..at].iter().copied().rfind(|&c| !is_mark(c));
    let after = word[at + 1..].iter().copied().find(|&c| !is_mark(c));
    is_capital(word[at])
        && (after.is_some_and(is_capital)
            || before.is_some_and(is_capital) && !after.is_some_and(char::is_lowercase))
}

pub(crate) fn script_name(script: Script) -> &'static str {
    PropertyNamesLong::new().get(script).unwrap_or("Unknown")
}

/// How often each letter occurs, in lower case and with its script.
#[derive(Default)]
pub struct LetterCounts(pub(crate) BTreeMap<(char, Script), usize>);

/// How many of the letters of a text a scheme covers.
#[derive(Debug, Default, PartialEq)]
pub struct Coverage {
    /// Those that the table has a rule for.
    pub in_table: usize,
    /// Those of the table's scripts, with a rule or without.
    pub in_script: usize,
    /// Those of any other script but Latin.
    pub foreign: usize,
    pub total: usize,
}

impl LetterCounts {
    pub fn add(&mut self, text: &str, times: usize) {
        for c in fold(text, |_| false).chars() {
            if let Some(script) = script_of_letter(c) {
                *self.0.entry((lower(c), script)).or_default() += times;
            }
        }
    }

    /// Returns each script's name and letters, commonest first.
    pub fn scripts(&self) -> Vec<(&'static str, usize)> {
        let mut totals = BTreeMap::new();
        for (&(_, script), count) in &self.0 {
            *totals.entry(script_name(script)).or_default() += count;
        }
        let mut scripts = Vec::from_iter(totals);
        scripts.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
        scripts
    }

    pub fn coverage(&self, scheme: &Scheme) -> Coverage {
        let scripts: HashSet<_> = scheme.letters().filter_map(script_of_letter).collect();
        let mut coverage = Coverage::default();
        for (&(letter, script), count) in &self.0 {
            coverage.total += count;
            if scripts.contains(&script) {
                coverage.in_script += count;
                coverage.in_table += count * usize::from(!scheme.rules(letter).is_empty());
            } else if script != Script::Latin {
                coverage.foreign += count;
            }
        }
        coverage
    }
}
