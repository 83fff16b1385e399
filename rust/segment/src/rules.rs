//! Where words and sentences end by Unicode's rules (UAX 29), and what those leave to us.

use std::sync::LazyLock;

use icu_properties::CodePointMapData;
use icu_properties::props::{GeneralCategory, GeneralCategoryGroup, SentenceBreak};
use icu_segmenter::{SentenceSegmenter, WordSegmenter, WordSegmenterBorrowed};
use treeling_script::{fold_arabic, is_default_ignorable};

/// Unicode's word segmenter, with dictionaries for Chinese, Japanese, Thai, Lao, Khmer and Burmese.
static WORDS: LazyLock<WordSegmenterBorrowed> =
    LazyLock::new(|| WordSegmenter::new_dictionary(Default::default()));

/// Returns the offset after each word of text without white space. Invisible characters never make
/// a word of their own.
pub(crate) fn word_ends(text: &str) -> Vec<usize> {
    let mut ends = Vec::new();
    let mut start = 0;
    for end in WORDS.segment_str(text) {
        let (word, rest) = (&text[start..end], &text[end..]);
        // Ellipses, dashes and the Ethiopic full stop are often typed as a repeated mark.
        let mark_repeats = ['.', '-', '፡']
            .iter()
            .any(|&c| word.ends_with(c) && rest.starts_with(c));
        if is_visible(word) && !mark_repeats && (rest.is_empty() || is_visible(rest)) {
            ends.push(end);
            start = end;
        }
    }
    ends
}

/// Returns the offset after each sentence of text that has no line breaks.
pub fn sentence_ends(text: &str) -> Vec<usize> {
    // Amharic's full stop is often typed as two word separators. Both have the same length.
    let text = text.replace("፡፡", "።።");
    let ends = SentenceSegmenter::new(Default::default()).segment_str(&text);
    ends.filter(|&end| end == text.len() || end > 0 && !ends_in_initial(&text[..end]))
        .collect()
}

/// Returns whether a line ends in a full stop or the like. If so, the sentence ends there even when
/// the next line starts in lower case.
pub fn ends_sentence(line: &str) -> bool {
    let classes = CodePointMapData::<SentenceBreak>::new();
    let last = line
        .trim_end()
        .chars()
        .rev()
        .map(|c| classes.get(c))
        .find(|&class| class != SentenceBreak::Close);
    matches!(last, Some(SentenceBreak::ATerm | SentenceBreak::STerm)) && !ends_in_initial(line)
}

/// Returns whether the text ends in an initial, as in "A. S. Pushkin", where Unicode's rules alone
/// would find three sentences.
fn ends_in_initial(text: &str) -> bool {
    let mut backwards = text.trim_end().chars().rev();
    backwards.next() == Some('.')
        && backwards.next().is_some_and(char::is_uppercase)
        && backwards.next().is_none_or(|c| c == ' ' || c == '.')
}

/// Returns whether the text has a character that can be seen.
pub fn is_visible(text: &str) -> bool {
    !text.chars().all(is_default_ignorable)
}

/// Returns a rough class, by which what is learned of one character holds for others.
pub(crate) fn class(c: char) -> char {
    let category = CodePointMapData::<GeneralCategory>::new().get(c);
    match c {
        ' ' => ' ',
        _ if GeneralCategoryGroup::Mark.contains(category) || is_default_ignorable(c) => MARK,
        _ if c.is_uppercase() => 'A',
        _ if c.is_alphabetic() => 'a',
        _ if c.is_numeric() => '0',
        _ => PUNCTUATION,
    }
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
pub(crate) fn plain(text: &str) -> String {
    match text.as_bytes().contains(&0xEF) {
        true => String::from_iter(text.chars().flat_map(fold_arabic)).to_lowercase(),
        false => text.to_lowercase(), // no character from U+F000 to U+FFFF
    }
}
