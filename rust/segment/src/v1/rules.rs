//! Where words and sentences end by Unicode's rules (UAX 29), and what those leave to us.

use icu_properties::CodePointMapData;
use icu_properties::props::SentenceBreak;
use icu_segmenter::SentenceSegmenter;

use crate::text::{WORDS, is_visible};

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
