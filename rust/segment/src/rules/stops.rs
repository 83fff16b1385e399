//! Where the rules end a sentence, and why.

use icu_properties::CodePointSetData;
use icu_properties::props::{
    GeneralCategory, QuotationMark, SentenceTerminal, TerminalPunctuation,
};

use super::Context;
use super::dots::{Dot, shortened};
use super::scripts::{FALSE_STOPS, MORE_STOPS, WITHOUT_SHAD, is_typed_stop};
use super::web::is_emoticon;
use crate::Span;
use crate::lexicon::Lexicon;
use crate::text::{Case, case_of, category, core, is_in_word, is_letter, key};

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

fn is_stop(c: char) -> bool {
    let is_terminal = CodePointSetData::new::<SentenceTerminal>().contains(c);
    is_terminal && !FALSE_STOPS.contains(c) || MORE_STOPS.contains(c)
}

/// Returns whether the mark ends a clause or a sentence.
pub(crate) fn is_clause_mark(c: char) -> bool {
    c != ':' && CodePointSetData::new::<TerminalPunctuation>().contains(c)
}

fn is_quote(c: char) -> bool {
    c == '`' || CodePointSetData::new::<QuotationMark>().contains(c)
}

pub(crate) fn is_closer(c: char) -> bool {
    is_quote(c) || category(c) == GeneralCategory::ClosePunctuation
}

fn is_dash(c: char) -> bool {
    category(c) == GeneralCategory::DashPunctuation
}

/// Returns the stop that the text ends in, but for closing marks.
pub(crate) fn last_stop(text: &str, lexicon: &Lexicon) -> Option<char> {
    let is_padding = |c: char| c.is_whitespace() || is_closer(c) && !lexicon.is_named_letter(c);
    let text = text.trim_end_matches(is_padding);
    let last = text
        .chars()
        .next_back()
        .filter(|&c| !lexicon.is_named_letter(c))?;
    if is_stop(last) {
        return Some(last);
    }
    let before = text.trim_end_matches(|c| !is_in_word(c) && !is_padding(c));
    if lexicon.has_stop(&text[before.len()..]) {
        return Some(last);
    }
    let letter = before.chars().rev().take(40).find(|&c| is_letter(c))?;
    is_typed_stop(text[before.len()..].trim_start_matches(['་', '༌']), letter).then_some(last)
}

/// Returns whether a line ends in a full stop or the like, and not in an abbreviation.
pub(crate) fn ends_in_stop(line: &str, context: Context) -> bool {
    let run = line.trim_end().rsplit(' ').next().unwrap_or(line);
    let is_short = run.ends_with('.') && shortened(core(run), context).is_some();
    !is_short && last_stop(line, context.lexicon).is_some()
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
        self.token(index).contains(is_part) && !is_emoticon(self.token(index))
    }

    fn is_stop(&self, index: usize) -> bool {
        let token = self.token(index);
        if token.is_empty() || self.is_word(index) {
            return false;
        }
        let before = || self.text[..self.tokens[index].start].chars().rev().take(40);
        token.contains(is_stop)
            || self.context.lexicon.has_stop(token)
            || before()
                .find(|&c| is_letter(c))
                .is_some_and(|letter| is_typed_stop(token, letter))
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
            self.after_stop(last, parts, at, next, is_quoting)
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
        let is_opened = self.has_space(stop) && !self.has_space(stop + 1) && is_ellipsis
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
        if is_glued && (case == Case::Lower || case == Case::Digit && mark == ".") {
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
