//! The kinds of punctuation, and the stop that a text ends in.

use icu_properties::CodePointSetData;
use icu_properties::props::{
    GeneralCategory, QuotationMark, SentenceTerminal, TerminalPunctuation,
};

use super::Context;
use super::dots::shortened;
use super::scripts::{FALSE_STOPS, MORE_STOPS};
use super::typed_stops::{WORD_LIKE, is_typed_stop};
use crate::text::{category, core, is_in_word};

pub(super) fn is_stop(c: char) -> bool {
    let is_terminal = CodePointSetData::new::<SentenceTerminal>().contains(c);
    is_terminal && !FALSE_STOPS.contains(c) || MORE_STOPS.contains(c)
}

/// Returns whether the mark ends a clause or a sentence.
pub(crate) fn is_clause_mark(c: char) -> bool {
    c != ':' && CodePointSetData::new::<TerminalPunctuation>().contains(c)
}

pub(super) fn is_quote(c: char) -> bool {
    c == '`' || CodePointSetData::new::<QuotationMark>().contains(c)
}

pub(crate) fn is_closer(c: char) -> bool {
    is_quote(c) || category(c) == GeneralCategory::ClosePunctuation
}

pub(super) fn is_dash(c: char) -> bool {
    category(c) == GeneralCategory::DashPunctuation
}

/// Returns the stop that the text ends in, but for closing marks.
pub(crate) fn last_stop(text: &str, context: Context) -> Option<char> {
    let lexicon = context.lexicon;
    let is_padding = |c: char| c.is_whitespace() || is_closer(c) && !lexicon.is_named_letter(c);
    let text = text.trim_end_matches(is_padding);
    let last = text
        .chars()
        .next_back()
        .filter(|&c| !lexicon.is_named_letter(c))?;
    if is_stop(last) {
        return Some(last);
    }
    let before = match WORD_LIKE.contains(&last) {
        true => text.trim_end_matches(last),
        false => text.trim_end_matches(|c| !is_in_word(c) && !is_padding(c)),
    };
    let marks = &text[before.len()..];
    let is_typed = || is_typed_stop(marks.trim_start_matches(['་', '༌']), before, context);
    (lexicon.has_stop(marks) || is_typed()).then_some(last)
}

/// Returns whether a line ends in a full stop or the like, and not in an abbreviation.
pub(crate) fn ends_in_stop(line: &str, context: Context) -> bool {
    let run = line.trim_end().rsplit(' ').next().unwrap_or(line);
    let is_short = run.ends_with('.') && shortened(core(run), context).is_some();
    !is_short && last_stop(line, context).is_some()
}
