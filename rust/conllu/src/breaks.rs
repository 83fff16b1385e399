//! Where sentences end in plain text: Unicode's rules (UAX 29), and what they leave to us.

use icu_properties::CodePointMapData;
use icu_properties::props::{Script, SentenceBreak};
use icu_segmenter::SentenceSegmenter;

/// The offset after each sentence of text that has no line breaks.
pub(crate) fn sentence_ends(text: &str) -> Vec<usize> {
    // Amharic's full stop is often typed as two word separators. Both have the same length.
    let text = text.replace("፡፡", "።።");
    let ends = SentenceSegmenter::new(Default::default()).segment_str(&text);
    ends.filter(|&end| end == text.len() || end > 0 && !ends_in_initial(&text[..end]))
        .collect()
}

/// Whether lines that stop without a full stop go on in the next. They do not if the beginning
/// has many of them and they are far from equally long, as headings and bare sentences are.
///
/// With `needs_proof`, they do only if most lines are such, and sentences end inside lines.
pub(crate) fn is_hard_wrapped(beginning: &str, needs_proof: bool) -> bool {
    let lines: Vec<_> = beginning.lines().take(200).map(str::trim).collect();
    let followed = || lines.windows(2).filter(|pair| !pair.contains(&""));
    let open = || followed().filter(|pair| !ends_sentence(pair[0]));
    let mut widths: Vec<_> = open().map(|pair| pair[0].chars().count()).collect();
    widths.sort_unstable();
    let percentile = |share: usize| widths[widths.len() * share / 100];
    let is_even = || 4 * percentile(35) >= 3 * percentile(90);
    if !needs_proof {
        return widths.len() < 10 || is_even();
    }
    let with_inner_end = open().filter(|pair| sentence_ends(pair[0]).len() > 1);
    2 * widths.len() > followed().count() && 10 * with_inner_end.count() > widths.len() && is_even()
}

pub(crate) fn is_space(c: char) -> bool {
    c.is_whitespace() || c.is_control() || c == '\u{200B}'
}

/// Chinese and Japanese lines are wrapped inside words, so joining them adds no space.
pub(crate) fn wraps_anywhere(c: char) -> bool {
    let script = CodePointMapData::<Script>::new().get(c);
    [Script::Han, Script::Hiragana, Script::Katakana].contains(&script)
}

/// Whether a line ends in a full stop or the like. If so, the sentence ends there even when the
/// next line starts in lower case.
pub(crate) fn ends_sentence(line: &str) -> bool {
    let classes = CodePointMapData::<SentenceBreak>::new();
    let last = line
        .trim_end()
        .chars()
        .rev()
        .map(|c| classes.get(c))
        .find(|&class| class != SentenceBreak::Close);
    matches!(last, Some(SentenceBreak::ATerm | SentenceBreak::STerm)) && !ends_in_initial(line)
}

/// As in "A. S. Pushkin", where Unicode's rules alone would find three sentences.
fn ends_in_initial(text: &str) -> bool {
    let mut backwards = text.trim_end().chars().rev();
    backwards.next() == Some('.')
        && backwards.next().is_some_and(char::is_uppercase)
        && backwards.next().is_none_or(|c| c == ' ' || c == '.')
}
