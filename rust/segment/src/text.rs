//! Classes of characters, and the pieces of text that features quote.

use std::sync::LazyLock;

use icu_properties::props::{ChangesWhenTitlecased, GeneralCategory, GeneralCategoryGroup};
use icu_properties::{CodePointMapData, CodePointSetData};
use icu_segmenter::{WordSegmenter, WordSegmenterBorrowed};
use treeling_script::{fold_arabic, is_default_ignorable};

/// How much of a neighbouring word a feature holds.
pub(crate) const CONTEXT_CHARS: usize = 12;

/// Unicode's word segmenter, with dictionaries for Chinese, Japanese, Thai, Lao, Khmer and Burmese.
pub(crate) static WORDS: LazyLock<WordSegmenterBorrowed> =
    LazyLock::new(|| WordSegmenter::new_dictionary(Default::default()));

/// Returns whether the text has a character that can be seen.
pub(crate) fn is_visible(text: &str) -> bool {
    text.contains(|c| is_caseless_letter(c) || !is_default_ignorable(c))
}

/// Returns a rough class, by which what is learned of one character holds for others.
pub(crate) fn class(c: char) -> char {
    match c {
        ' ' => ' ',
        'a'..='z' => 'a',
        _ if is_caseless_letter(c) => 'a',
        _ if GeneralCategoryGroup::Mark.contains(category(c)) || is_default_ignorable(c) => MARK,
        _ if c.is_uppercase() => 'A',
        _ if c.is_alphabetic() => 'a',
        _ if c.is_numeric() => '0',
        _ => PUNCTUATION,
    }
}

/// Returns whether it is a visible letter of a script without case. One look-up finds that, and
/// spares the slower searches for its other properties.
pub(crate) fn is_caseless_letter(c: char) -> bool {
    const HANGUL_FILLERS: [char; 4] = ['\u{115F}', '\u{1160}', '\u{3164}', '\u{FFA0}'];
    category(c) == GeneralCategory::OtherLetter && !HANGUL_FILLERS.contains(&c)
}

/// The class of what belongs to the character before it.
pub(crate) const MARK: char = 'm';
pub(crate) const PUNCTUATION: char = 'p';

/// Returns the classes of a token's characters, without repeats.
pub(crate) fn shape(token: &str) -> String {
    let mut classes: Vec<_> = token.chars().map(class).filter(|&c| c != MARK).collect();
    classes.dedup();
    classes.into_iter().take(4).collect()
}

/// Returns at most the first `n` characters.
pub(crate) fn first(text: &str, n: usize) -> &str {
    &text[..text.char_indices().nth(n).map_or(text.len(), |(at, _)| at)]
}

/// Returns at most the last `n` characters.
pub(crate) fn last(text: &str, n: usize) -> &str {
    let start = text.char_indices().rev().take(n).last();
    &text[start.map_or(text.len(), |(at, _)| at)..]
}

/// Returns the text as features and the lexicon have it: in lower case, with no Arabic presentation
/// forms.
pub(crate) fn fold(text: &str) -> String {
    match text.as_bytes().contains(&0xEF) {
        true => String::from_iter(text.chars().flat_map(fold_arabic)).to_lowercase(),
        // It has no character from U+F000 to U+FFFF.
        false if text.chars().all(is_caseless_letter) => text.to_owned(),
        false => text.to_lowercase(),
    }
}

pub(crate) fn category(c: char) -> GeneralCategory {
    CodePointMapData::<GeneralCategory>::new().get(c)
}

pub(crate) fn is_letter(c: char) -> bool {
    matches!(class(c), 'a' | 'A')
}

/// Returns whether it is a letter, a digit, or a mark on one.
pub(crate) fn is_in_word(c: char) -> bool {
    !matches!(class(c), PUNCTUATION | ' ')
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Case {
    Upper,
    Lower,
    /// A letter that would start a sentence as it is. Georgian's are such, though lower case.
    Caseless,
    Digit,
    NoWord,
}

/// Returns the case of the text's first letter or digit.
pub(crate) fn case_of(text: &str) -> Case {
    let titles = CodePointSetData::new::<ChangesWhenTitlecased>();
    match text
        .chars()
        .find(|&c| is_caseless_letter(c) || c.is_alphanumeric())
    {
        None => Case::NoWord,
        Some(c) if c.is_numeric() => Case::Digit,
        Some(c) if c.is_uppercase() => Case::Upper,
        Some(c) if titles.contains(c) => Case::Lower,
        Some(_) => Case::Caseless,
    }
}

/// Returns the text without the punctuation at its edges.
pub(crate) fn core(text: &str) -> &str {
    text.trim_matches(|c| !is_in_word(c))
}

/// Returns the one character that stands for all that are typed for the same apostrophe.
pub(crate) fn fold_apostrophe(c: char) -> char {
    match c {
        '’' | '‘' | 'ʼ' | 'ʻ' | 'ʹ' | 'ꞌ' | '´' | '`' | '′' => '\'',
        '”' | 'ˮ' | 'ʺ' | '″' => '"',
        _ => c,
    }
}

/// Returns [`fold`] text with one spelling for all apostrophes.
pub(crate) fn key(text: &str) -> String {
    let folded = fold(text);
    if folded.contains(|c| fold_apostrophe(c) != c) {
        return folded.chars().map(fold_apostrophe).collect();
    }
    folded
}

/// Returns each stretch of visible text between spaces, with its offset.
pub(crate) fn runs(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let visible = text.split(' ').filter(|run| is_visible(run));
    visible.map(|run| (run.as_ptr().addr() - text.as_ptr().addr(), run))
}
