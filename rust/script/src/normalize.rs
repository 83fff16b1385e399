//! One spelling for text that looks the same.

use std::borrow::Cow;

use icu_normalizer::ComposingNormalizerBorrowed as Normalizer;
use icu_properties::{CodePointSetData, props::DefaultIgnorableCodePoint};

pub(crate) const NFC: Normalizer = Normalizer::new_nfc();

/// The word in NFC, with presentation forms folded and invisible characters stripped. A word of
/// nothing else stays as it is, and an empty one becomes `_`.
pub fn normalize(word: &str) -> Cow<'_, str> {
    match fold(word) {
        _ if word.is_empty() => "_".into(),
        folded if folded.trim().is_empty() => word.into(),
        folded => folded,
    }
}

pub(crate) fn fold(text: &str) -> Cow<'_, str> {
    if !text.contains(|c| is_presentation_form(c) || is_invisible(c)) {
        return NFC.normalize(text);
    }
    let mut folded = String::with_capacity(text.len());
    for c in text.chars().filter(|&c| !is_invisible(c)) {
        if is_presentation_form(c) {
            // Some ligatures stand for a whole phrase, whose spaces would split the word.
            let letters = Normalizer::new_nfkc().normalize_iter(std::iter::once(c));
            folded.extend(letters.filter(|&letter| letter != ' '));
        } else {
            folded.push(c);
        }
    }
    NFC.normalize(&folded).into_owned().into()
}

/// Latin, Armenian, Hebrew and Arabic ligatures and positional shapes.
pub(crate) fn is_presentation_form(c: char) -> bool {
    matches!(c, '\u{FB00}'..='\u{FDFF}' | '\u{FE70}'..='\u{FEFC}')
}

pub(crate) fn is_invisible(c: char) -> bool {
    c.is_control() && !c.is_whitespace()
        || !c.is_ascii() && CodePointSetData::new::<DefaultIgnorableCodePoint>().contains(c)
}
