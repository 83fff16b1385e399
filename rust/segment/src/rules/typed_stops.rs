//! What people type for a full stop that their keyboard lacks.

use icu_properties::props::Script;

use super::Context;
use super::marks::{is_closer, is_stop};
use super::scripts::{WITH_DANDA, script};
use crate::text::is_letter;

/// Marks, with the scripts after whose letters they may be stops.
type Table = &'static [(&'static [Script], &'static [&'static str])];

const SURE_STOPS: Table = &[
    (WITH_DANDA, &["|", "||", "৷", "৷৷"]),
    (&[Script::Ethiopic], &["::", "፡፡", ":፡", "፡:", ": :", "፡ ፡"]),
    (&[Script::Armenian], &[":", "∶"]),
    // NFC makes a semicolon of the Greek question mark.
    (&[Script::Greek], &[";"]),
    (&[Script::Lisu], &["="]),
    (&[Script::Bamum, Script::Vai], &["*"]),
];

/// These have other uses too, so the text must show that they are its stops.
const DOUBTFUL_STOPS: Table = &[
    (WITH_DANDA, &["I", "II", "l", "ll", "/", "//"]),
    (&[Script::Arabic], &["-"]),
    (&[Script::CanadianAboriginal], &["x"]),
];

/// The characters of these stops that Unicode takes for parts of words.
pub(crate) const WORD_LIKE: [char; 4] = ['I', 'l', 'x', '৷'];
/// How many characters before a mark show the script of its sentence.
const MAX_CONTEXT: usize = 60;
/// A doubtful stop that occurs this often need not end a line.
const MANY_STOPS: usize = 50;

/// Returns whether these marks are typed for a stop after this text.
pub(super) fn is_typed_stop(marks: &str, before: &str, context: Context) -> bool {
    let letters = || {
        let near = before.chars().rev().take(MAX_CONTEXT);
        near.filter(|&c| is_letter(c)).map(script)
    };
    // A sentence may end in a foreign word.
    let is_written_in = |scripts: &[Script]| {
        letters().next().is_some_and(|own| scripts.contains(&own))
            || 2 * letters().filter(|own| scripts.contains(own)).count() > letters().count()
    };
    let is_typed = SURE_STOPS
        .iter()
        .any(|(scripts, stops)| stops.contains(&marks) && is_written_in(scripts))
        || context.habits.doubtful_stops.contains(&marks) && may_be_stop(marks, before);
    is_typed && !marks.contains(|c| context.lexicon.is_named_letter(c))
}

/// Returns whether it is a doubtful stop that follows a word of its script.
fn may_be_stop(marks: &str, before: &str) -> bool {
    let mut near = before.chars().rev().take(MAX_CONTEXT);
    let last = near.find(|&c| c != ' ' && !is_closer(c) && script(c) != Script::Inherited);
    last.is_some_and(|c| {
        let is_own = |(scripts, stops): &(&[Script], &[&str])| {
            scripts.contains(&script(c)) && stops.contains(&marks)
        };
        !c.is_numeric() && DOUBTFUL_STOPS.iter().any(is_own)
    })
}

/// Returns the doubtful stops that end a line of the text, and far outnumber its full stops.
pub(crate) fn doubtful_stops(text: &str) -> Vec<&'static str> {
    let is_full_stop = |c| is_stop(c) && !"?!؟".contains(c);
    let is_habit = |marks: &&str| {
        let ends_run = |at: usize| {
            let mut after = text[at + marks.len()..].chars();
            after.next().is_none_or(char::is_whitespace)
        };
        let places = text.match_indices(marks).map(|(at, _)| at);
        let n_stops = places
            .filter(|&at| ends_run(at) && may_be_stop(marks, &text[..at]))
            .count();
        let ends_line = |line: &str| {
            let before = line.trim_end().strip_suffix(marks);
            before.is_some_and(|before| may_be_stop(marks, before))
        };
        n_stops > 0
            && (n_stops >= MANY_STOPS || text.lines().any(ends_line))
            && n_stops
                > 2 * text
                    .split_whitespace()
                    .filter(|run| run.ends_with(is_full_stop))
                    .count()
    };
    let all = DOUBTFUL_STOPS.iter().flat_map(|(_, stops)| *stops);
    all.copied().filter(is_habit).collect()
}
