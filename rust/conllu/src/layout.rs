//! What spaces, line breaks and odd characters mean in plain text.

use std::borrow::Cow;

use icu_properties::CodePointMapData;
use icu_properties::props::Script;
use treeling_segment::{Habits, Segmenter};

use crate::sentence::NFC;
use crate::{Cause, Problem};

/// Returns whether lines that stop without a full stop go on in the next. They do not if the
/// beginning has many of them and they are far from equally long, as headings and bare sentences
/// are.
///
/// With `needs_proof`, they do only if most lines are such, and sentences end inside lines.
pub(crate) fn is_hard_wrapped(
    beginning: &str,
    needs_proof: bool,
    segmenter: &Segmenter,
    habits: &Habits,
) -> bool {
    if segmenter.reads_utterances(habits) {
        return false;
    }
    let lines: Vec<_> = beginning.lines().take(200).map(str::trim).collect();
    let followed = || lines.windows(2).filter(|pair| !pair.contains(&""));
    let open = || followed().filter(|pair| !segmenter.ends_sentence(pair[0], habits));
    let mut widths: Vec<_> = open().map(|pair| pair[0].chars().count()).collect();
    widths.sort_unstable();
    let percentile = |share: usize| widths[widths.len() * share / 100];
    let is_even = || 4 * percentile(35) >= 3 * percentile(90);
    if !needs_proof {
        return widths.len() < 10 || is_even();
    }
    let with_inner_end = open().filter(|pair| segmenter.has_inner_end(pair[0], habits));
    2 * widths.len() > followed().count() && 10 * with_inner_end.count() > widths.len() && is_even()
}

pub(crate) fn is_space(c: char) -> bool {
    c.is_whitespace() || c.is_control() || c == '\u{200B}'
}

/// Returns whether the character is Chinese or Japanese.
/// Such lines are wrapped inside words, so joining them adds no space.
pub(crate) fn wraps_anywhere(c: char) -> bool {
    let script = CodePointMapData::<Script>::new().get(c);
    [Script::Han, Script::Hiragana, Script::Katakana].contains(&script)
}

/// Returns a line as UD allows it. The first change to a visible character becomes the `warning`.
pub(crate) fn writable<'a>(
    line: &'a str,
    number: usize,
    warning: &mut Option<Problem>,
) -> Cow<'a, str> {
    let mut line = Cow::Borrowed(line);
    if line.contains('\u{FEFF}') {
        line = line.replace('\u{FEFF}', "").into();
    }
    if line.contains('\u{FFFD}') {
        // UD's validator refuses U+FFFD, and dropping it could lose a word.
        warning.get_or_insert_with(|| Cause::LostCharacter.at(number, None));
        line = line.replace('\u{FFFD}', "□").into();
    }
    if !NFC.is_normalized(&line) {
        warning.get_or_insert_with(|| Cause::Composed.at(number, None));
        line = NFC.normalize(&line).into_owned().into();
    }
    line
}
