//! Where the rules end a sentence, and why.

use icu_properties::props::GeneralCategory;

use super::Context;
use super::dots::Dot;
use super::marks::{is_clause_mark, is_closer, is_dash, is_quote, is_stop};
use super::scripts::{HEAD_MARKS, WITHOUT_SHAD, pauses_at_dots};
use super::typed_stops::{WORD_LIKE, is_typed_stop};
use super::web::is_emoticon;
use crate::Span;
use crate::text::{Case, case_of, category, is_in_word, key};

/// How many marks are looked through for the word on either side of a place.
const MAX_MARKS: usize = 6;
/// The most tokens between two marks that are taken for a pair.
const MAX_ENCLOSED: usize = 40;

/// What stands at a place between two tokens.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Cue {
    /// A stop with its closing marks, and then what may start a sentence.
    Stop,
    /// The same before lower case, where the text or the word shows that this means little.
    StopBeforeLower,
    Ellipsis,
    /// A stop, but lower case or the words of a speaker follow.
    GoesOn,
    /// A stop, but more marks of the same sentence follow.
    Unclosed,
    /// An abbreviation, an initial or an ordinal, with its dot.
    Short,
    /// An abbreviation that was seen often enough to be sure of, with its dot.
    Abbreviation,
    /// Another mark.
    Mark,
    /// No mark, but a common word with a capital, as after a heading.
    Opening,
    Word,
}

impl Cue {
    pub fn is_end(self) -> bool {
        matches!(self, Self::Stop | Self::StopBeforeLower | Self::Ellipsis)
    }
}

/// The innermost pair of marks around a place.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Enclosure {
    None,
    Quotes,
    Brackets,
}

/// A place between two tokens.
pub(crate) struct Boundary<'a> {
    pub cue: Cue,
    /// The last token before it that is no closing mark.
    pub mark: &'a str,
    /// The first word after it.
    pub next_word: &'a str,
    pub enclosure: Enclosure,
    /// How many tokens lie between the last stop and it.
    pub since_stop: usize,
}

/// Returns the boundary after each token but the last.
pub(crate) fn boundaries<'a>(
    text: &'a str,
    tokens: &'a [Span],
    context: Context<'a>,
) -> Vec<Boundary<'a>> {
    let stream = Stream {
        text,
        tokens,
        context,
    };
    let mut boundaries = Vec::<Boundary>::with_capacity(tokens.len());
    let (mut is_quoting, mut last_stop) = (false, 0);
    let mut openers = Vec::new();
    for at in 1..=tokens.len() {
        if let Some(enclosure) = stream.enclosure_by(at - 1) {
            if !stream.closes(at - 1, is_quoting) {
                openers.push((at - 1, enclosure));
            } else if let Some((start, opened)) = openers.pop()
                && opened == enclosure
                && at - start <= MAX_ENCLOSED
            {
                let inside = boundaries[start..]
                    .iter_mut()
                    .filter(|inner| inner.enclosure == Enclosure::None);
                inside.for_each(|inner| inner.enclosure = enclosure);
            }
        }
        is_quoting ^= stream.token(at - 1) == "\"";
        if at < tokens.len() {
            let boundary = stream.boundary(at, is_quoting, at - last_stop);
            // A quotation mark that is never closed must not upset all the rest.
            if boundary.cue.is_end() {
                (is_quoting, last_stop) = (false, at);
            }
            boundaries.push(boundary);
        }
    }
    boundaries
}

fn is_label((word, mark): (&str, &str)) -> bool {
    mark == "." && word.chars().count() <= 2 && word.chars().all(char::is_numeric)
}

/// Its methods take a place between two tokens, given as the number of tokens before it.
struct Stream<'a> {
    text: &'a str,
    tokens: &'a [Span],
    context: Context<'a>,
}

impl<'a> Stream<'a> {
    fn token(&self, index: usize) -> &'a str {
        self.tokens
            .get(index)
            .map_or("", |span| &self.text[span.clone()])
    }

    fn has_space(&self, at: usize) -> bool {
        at == 0 || at >= self.tokens.len() || self.tokens[at - 1].end < self.tokens[at].start
    }

    fn is_word(&self, index: usize) -> bool {
        let is_part = |c| is_in_word(c) || self.context.lexicon.is_named_letter(c);
        let token = self.token(index);
        token.contains(is_part)
            && !is_emoticon(token)
            && !(token.starts_with(WORD_LIKE) && self.is_typed_stop(index, index))
    }

    /// Returns whether the tokens from `first` to `last` are typed for a stop.
    fn is_typed_stop(&self, first: usize, last: usize) -> bool {
        let (start, end) = (self.tokens[first].start, self.tokens[last].end);
        is_typed_stop(&self.text[start..end], &self.text[..start], self.context)
    }

    fn is_stop(&self, index: usize) -> bool {
        let token = self.token(index);
        if token.is_empty() || self.is_word(index) {
            return false;
        }
        token.contains(is_stop)
            || self.context.lexicon.has_stop(token)
            || self.is_typed_stop(index, index)
            || index > 0 && self.is_typed_stop(index - 1, index)
    }

    /// Returns whether the token closes what came before it.
    fn closes(&self, index: usize, is_quoting: bool) -> bool {
        let token = self.token(index);
        let Some(c) = token.chars().next().filter(|_| !self.is_word(index)) else {
            return false;
        };
        let (left, right) = (self.has_space(index), self.has_space(index + 1));
        if !is_quote(c) {
            return is_closer(c) || is_emoticon(token);
        }
        if left != right {
            return right;
        }
        match category(c) {
            GeneralCategory::FinalPunctuation | GeneralCategory::ClosePunctuation => true,
            GeneralCategory::OpenPunctuation => false,
            GeneralCategory::InitialPunctuation => !left && !self.is_word(index + 1),
            _ => token == "''" || c == '"' && is_quoting || !left && !self.is_word(index + 1),
        }
    }

    /// Returns what the token opens or closes.
    fn enclosure_by(&self, index: usize) -> Option<Enclosure> {
        let c = self
            .token(index)
            .chars()
            .next()
            .filter(|_| !self.is_word(index))?;
        match category(c) {
            _ if is_quote(c) => Some(Enclosure::Quotes),
            GeneralCategory::OpenPunctuation | GeneralCategory::ClosePunctuation => {
                Some(Enclosure::Brackets)
            }
            _ => None,
        }
    }

    /// Returns the word before a token's stop, and the stop. A treebank may keep them in one token.
    fn stop_of(&self, index: usize) -> Option<(&'a str, &'a str)> {
        let token = self.token(index);
        if self.is_stop(index) {
            return Some((self.token(index.wrapping_sub(1)), token));
        }
        let word =
            token.trim_end_matches(|c| is_stop(c) && !self.context.lexicon.is_named_letter(c));
        let omits_shad = self.has_space(index + 1)
            && !self.has_space(index)
            && WITHOUT_SHAD.iter().any(|end| token.ends_with(end));
        (word.len() < token.len() || omits_shad).then(|| token.split_at(word.len()))
    }

    fn boundary(&self, at: usize, is_quoting: bool, since_stop: usize) -> Boundary<'a> {
        let mut back = (at.saturating_sub(MAX_MARKS)..at).rev();
        let last = back
            .find(|&index| !self.closes(index, !is_quoting))
            .unwrap_or(at - 1);
        let next = (at..at + MAX_MARKS)
            .find(|&index| self.is_word(index))
            .unwrap_or(at);
        let (mark, next_word) = (self.token(last), self.token(next));
        let cue = if let Some(parts) = self.stop_of(last) {
            match self.after_stop(last, parts, at, next, is_quoting) {
                // A sentence's own number, as in "1. Text", is no sentence.
                Cue::Stop if since_stop <= 2 && is_label(parts) => Cue::GoesOn,
                cue => cue,
            }
        } else if !self.is_word(at - 1) {
            Cue::Mark
        } else if self.may_open(at, next) && self.context.opening_evidence(&key(next_word)) > 0 {
            Cue::Opening
        } else {
            Cue::Word
        };
        Boundary {
            cue,
            mark,
            next_word,
            enclosure: Enclosure::None,
            since_stop,
        }
    }

    /// Returns whether a capital follows the place, after nothing but dashes and opening marks.
    fn may_open(&self, at: usize, next: usize) -> bool {
        let opens = |index| {
            self.token(index).starts_with(|c| is_dash(c) || is_quote(c))
                && !self.closes(index, false)
        };
        self.has_space(at) && case_of(self.token(next)) == Case::Upper && (at..next).all(opens)
    }

    /// `stop` and `next` are the indices of the stop before the place and of the word after it.
    fn after_stop(
        &self,
        stop: usize,
        (word, mark): (&str, &str),
        at: usize,
        next: usize,
        is_quoting: bool,
    ) -> Cue {
        let (first, case) = (self.token(at), case_of(self.token(next)));
        let is_ellipsis = mark.starts_with("..") || mark.starts_with(['…', '⋯']);
        let leads_in =
            self.has_space(at) && !self.has_space(at + 1) && first.starts_with(['…', '.']);
        let goes_on = !self.is_word(at)
            && first != ",,"
            && first.starts_with(|c| c == ':' || is_clause_mark(c));
        let starts_text = !(stop.saturating_sub(MAX_MARKS)..=stop).any(|index| self.is_word(index));
        let marks = (0..=stop)
            .rev()
            .take(MAX_MARKS)
            .take_while(|&index| !self.is_word(index));
        let is_opened = marks
            .map(|index| self.token(index))
            .any(|own| own.starts_with(HEAD_MARKS))
            || self.has_space(stop) && !self.has_space(stop + 1) && is_ellipsis
            || ["(", "["].contains(&self.token(stop.wrapping_sub(1)));
        let is_verse_number = !mark.starts_with(['.', '?', '!'])
            && case_of(first) == Case::Digit
            && self.token(at + 1) == mark;
        if self.closes(at, is_quoting)
            || is_verse_number
            || !leads_in && (goes_on || self.is_stop(at))
            || starts_text
            || is_opened
        {
            return Cue::Unclosed;
        }
        let is_glued = !self.has_space(at) && mark.is_ascii() && !mark.contains([':', '|']);
        if is_glued && (case == Case::Lower || case == Case::Digit && [".", "-"].contains(&mark)) {
            return Cue::GoesOn;
        }
        let is_pause = mark == "․" || mark == "." && self.context.habits.may_have_other_stop;
        if is_pause && word.ends_with(pauses_at_dots) {
            return Cue::GoesOn;
        }
        let is_reported = stop + 1 < at || first.starts_with(is_dash);
        if mark == "." {
            let end = self
                .tokens
                .get(next + 1)
                .filter(|_| !self.has_space(next + 1));
            let run = &self.text[self.tokens[next.min(self.tokens.len() - 1)].start
                ..end.unwrap_or(&self.tokens[next]).end];
            return match Dot::between(word, run, self.context) {
                Dot::StopBeforeLower if self.is_word(stop) => Cue::Short,
                Dot::Stop => Cue::Stop,
                Dot::StopBeforeLower if !is_reported => Cue::StopBeforeLower,
                Dot::Abbreviation if self.context.knows_abbreviation(&key(word)) => {
                    Cue::Abbreviation
                }
                dot if dot.is_part_of_word() => Cue::Short,
                _ => Cue::GoesOn,
            };
        }
        match case {
            Case::Lower
                if is_reported
                    || is_ellipsis
                    || mark == ";" && !self.context.habits.starts_lower =>
            {
                Cue::GoesOn
            }
            Case::Lower if !mark.contains(['?', '!', ':']) || self.context.habits.starts_lower => {
                Cue::StopBeforeLower
            }
            Case::Lower => Cue::GoesOn,
            Case::Caseless if first.starts_with(is_dash) && mark.contains(['?', '!', '؟']) => {
                Cue::GoesOn
            }
            _ if is_ellipsis => Cue::Ellipsis,
            _ => Cue::Stop,
        }
    }
}
