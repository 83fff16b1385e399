//! What a dot after a word means.

use icu_normalizer::DecomposingNormalizerBorrowed;

use super::Context;
use super::scripts::{VOWELS, is_syllable};
use super::web::is_emoticon;
use crate::text::{Case, case_of, core, is_letter, key};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Dot {
    Stop,
    /// A stop, though lower case follows.
    StopBeforeLower,
    /// No stop, since lower case follows, though the word is no abbreviation.
    Pause,
    Abbreviation,
    Initial,
    Ordinal,
}

impl Dot {
    /// Returns the meaning of a dot between a word and the run of text after it.
    pub fn between(word: &str, next: &str, context: Context) -> Self {
        let habits = context.habits;
        let goes_on =
            next.starts_with([',', ';', ':']) && !next.starts_with(",,") && !is_emoticon(next);
        let next_case = case_of(next);
        let is_before_lower = goes_on || next_case == Case::Lower;
        if next.is_empty() || next_case == Case::Upper && is_opening(next, context) {
            return Self::Stop;
        }
        if word.chars().all(|c| c.is_numeric() || c == '.') {
            let is_day = word.chars().count() <= 2 || word.contains('.');
            let is_ordinal = goes_on
                || is_before_lower && !habits.starts_lower
                || is_day
                    && (habits.has_ordinals
                        || may_be_month(next, context)
                        || next_case == Case::Digit);
            if is_ordinal && !word.is_empty() {
                return Self::Ordinal;
            }
        } else if let Some(short) = shortened(word, context) {
            return short;
        }
        let key = key(word);
        let is_whole = case_of(word) == Case::NoWord
            || context.lexicon.has_word(&key)
            || habits.uses(&key).undotted > 0;
        let length = word.chars().count();
        if !is_before_lower {
            let is_before_number = is_number(next) && case_of(word) != Case::Digit && length <= 3;
            return if is_before_number && !is_whole {
                Self::Abbreviation
            } else {
                Self::Stop
            };
        }
        if !goes_on && (habits.starts_lower || is_whole || length > 6) {
            Self::StopBeforeLower
        } else if is_whole || length > 6 {
            Self::Pause
        } else {
            Self::Abbreviation
        }
    }

    pub fn is_part_of_word(self) -> bool {
        matches!(self, Self::Abbreviation | Self::Initial | Self::Ordinal)
    }
}

/// Returns whether the run is a number, and not a word such as `7ul`, whose digit is a letter.
fn is_number(run: &str) -> bool {
    let mut rest = core(run).chars().skip(1);
    case_of(run) == Case::Digit
        && !(rest.next().is_some_and(is_letter) && rest.next().is_some_and(is_letter))
}

/// Returns whether a capitalised run of text starts with a common word, and so a sentence.
fn is_opening(run: &str, context: Context) -> bool {
    let word = core(run);
    let is_initial = word.chars().nth(1).is_none() && run.ends_with('.');
    !is_initial && context.is_common(&key(word))
}

/// Returns whether the text has the word as a name at least as often as after a stop.
fn may_be_month(run: &str, context: Context) -> bool {
    let uses = context.habits.uses(&key(core(run)));
    uses.named > 0 && uses.named >= uses.opening
}

/// Returns the kind of short form that the word is, if it is one.
pub(super) fn shortened(word: &str, context: Context) -> Option<Dot> {
    let (key, case) = (key(word), case_of(word));
    let letters = Vec::from_iter(word.chars().filter(|&c| is_letter(c)));
    let first = *letters.first()?;
    let is_single = word.chars().nth(1).is_none();
    if is_single && case == Case::Upper {
        return Some(Dot::Initial);
    }
    if context.lexicon.has_abbreviation(&key) {
        return Some(Dot::Abbreviation);
    }
    let uses = context.habits.uses(&key);
    if context.lexicon.has_word(&key) || uses.undotted > uses.dotted {
        return None;
    }
    // A consonant with a vowel sign is an initial too, unless it is a verb that ends many sentences.
    let is_akshara = letters.len() == 1
        && case == Case::Caseless
        && (context.habits.may_have_other_stop || 20 * uses.dotted < context.habits.n_dots);
    if (is_single || is_akshara) && !is_syllable(first) {
        return Some(Dot::Initial);
    }
    let has_dots = word.contains('.') && word.split('.').all(|part| part.chars().count() <= 2);
    let is_short = letters.len() <= 4;
    let is_abbreviation = has_dots
        || context.habits.has_abbreviation(&key)
        || is_short
            && context.habits.has_other_stop
            && case == Case::Caseless
            && letters.len() <= 3
        || is_short
            && word.chars().skip(1).all(char::is_lowercase)
            && case != Case::Caseless
            && lacks_vowels(&key);
    is_abbreviation.then_some(Dot::Abbreviation)
}

/// Returns whether a word in the Latin, Cyrillic or Greek alphabet has no vowel, as `Dr` has none.
fn lacks_vowels(word: &str) -> bool {
    let is_consonant = |c: char| {
        !VOWELS.contains(c)
            && matches!(c, 'a'..='z' | 'а'..='я' | 'α'..='ω' | '\u{300}'..='\u{36F}')
    };
    DecomposingNormalizerBorrowed::new_nfd()
        .normalize_iter(word.chars())
        .all(is_consonant)
}
