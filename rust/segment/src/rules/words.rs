//! Where the rules end a word, and why.

use super::Context;
use super::apostrophes::{edge_letters, may_be_letter};
use super::dots::Dot;
use super::scripts::{SUFFIXED, has_dividers, is_unspaced};
use super::typed_stops::{WORD_LIKE, is_typed_stop};
use super::web::web_tokens;
use crate::text::{Case, MARK, PUNCTUATION, WORDS, case_of, class, is_letter, runs};

const HYPHENS: &str = "-‐‑";
/// Marks that bind the letters on both sides into one word.
const CONNECTORS: &str = "=+~&@";
/// Accents and primes, which are typed for an apostrophe between letters.
const INNER_APOSTROPHES: &str = "`´′";
/// Marks that make one token when repeated.
const REPEATED: &str = ".-!?*/\\|=~'`’‘,…⋯<>#+$:—፡।";
const BRACKETS: [(char, char); 5] = [('(', ')'), ('[', ']'), ('{', '}'), ('⸢', '⸣'), ('⟨', '⟩')];
/// The most letters that an editor's brackets hold inside a word.
const MAX_RESTORED: usize = 12;

/// Why the rules cut, or do not. A treebank's correction of one place holds for others of its reason.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Reason {
    Unicode,
    Letters,
    Web,
    Apostrophe,
    /// An apostrophe that is typed for a letter of the treebank.
    Variant,
    Hyphen,
    Prefixed,
    Suffixed,
    Connector,
    Bracket,
    Repeat,
    Number,
    Script,
    Abbreviation,
    Initial,
    Ordinal,
}

impl Reason {
    /// Returns whether many treebanks do otherwise, so that one example should outweigh the rule.
    pub fn is_disputed(self) -> bool {
        use Reason::*;
        matches!(
            self,
            Hyphen | Prefixed | Suffixed | Abbreviation | Initial | Ordinal
        )
    }
}

/// A character with its marks, and what the rules make of the place before it.
#[derive(Clone, Copy)]
pub(crate) struct Unit {
    pub at: usize,
    pub c: char,
    /// As [`class`] has it, but for the named letters.
    pub class: char,
    pub is_cut: bool,
    pub reason: Reason,
}

impl Unit {
    const SPACE: Self = Self {
        at: 0,
        c: ' ',
        class: ' ',
        is_cut: true,
        reason: Reason::Unicode,
    };

    pub fn is_letter(&self) -> bool {
        matches!(self.class, 'a' | 'A')
    }

    fn is_in_word(&self) -> bool {
        self.is_letter() || self.class == '0'
    }

    /// Returns whether it is a letter or digit of a script that has spaces, so that a mark which
    /// touches it does so for a reason.
    fn binds(&self) -> bool {
        self.is_in_word() && !is_unspaced(self.c)
    }
}

/// Text between spaces.
pub(crate) struct Run<'a> {
    pub start: usize,
    pub text: &'a str,
    /// Never empty.
    pub units: Vec<Unit>,
}

/// Returns the runs of a text, each with the places where the rules cut it.
pub(crate) fn cut_runs<'a>(text: &'a str, context: Context<'a>) -> impl Iterator<Item = Run<'a>> {
    let all = Vec::from_iter(runs(text));
    let letters = edge_letters(&all, context);
    (0..all.len()).map(move |index| {
        let mut run = Run::new(all[index], context);
        let is_plain = |unit: &Unit| unit.is_letter() && !unit.is_cut;
        if !run.units[0].is_letter() || !run.units[1..].iter().all(is_plain) {
            let later = all[index + 1..].iter().take(2).map(|&(_, later)| later);
            let next = later
                .clone()
                .find(|later| case_of(later) != Case::NoWord || later.starts_with([',', ';']));
            run.correct(&letters, next.unwrap_or(""), context);
        }
        run
    })
}

impl<'a> Run<'a> {
    fn new((start, text): (usize, &'a str), context: Context) -> Self {
        let mut units = Vec::with_capacity(text.len());
        for (at, c) in text.char_indices() {
            let class = if context.lexicon.is_named_letter(c) {
                'a'
            } else {
                class(c)
            };
            if class != MARK || at == 0 && text.chars().all(|c| self::class(c) == MARK) {
                let at = if units.is_empty() { 0 } else { at };
                units.push(Unit {
                    at,
                    c,
                    class,
                    is_cut: at == 0,
                    reason: Reason::Unicode,
                });
            }
        }
        if !units
            .iter()
            .all(|unit| unit.is_letter() && (unit.c.is_ascii() || !is_unspaced(unit.c)))
        {
            for end in WORDS.segment_str(text) {
                if let Ok(index) = units.binary_search_by_key(&end, |unit| unit.at) {
                    units[index].is_cut = true;
                }
            }
        }
        let mut run = Self { start, text, units };
        if !text.is_ascii() && text.contains(WORD_LIKE) {
            run.cut_off_word_like_stops(context);
        }
        run
    }

    /// Makes punctuation of the letters and digits that are typed for a stop.
    fn cut_off_word_like_stops(&mut self, context: Context) {
        let mut start = 0;
        while let Some(&Unit { at, c, .. }) = self.units.get(start) {
            let end = start
                + self.units[start..]
                    .iter()
                    .take_while(|unit| unit.c == c)
                    .count();
            if WORD_LIKE.contains(&c)
                && !self.unit(end).c.is_ascii_alphabetic()
                && is_typed_stop(self.slice(start, end), &self.text[..at], context)
            {
                for unit in &mut self.units[start..end] {
                    (unit.class, unit.is_cut) = (PUNCTUATION, unit.at == 0);
                }
                self.set(start, true, Reason::Script);
                self.set(end, true, Reason::Script);
            }
            start = end;
        }
    }

    /// Returns the unit at an index, or a space outside the run.
    pub fn unit(&self, index: usize) -> &Unit {
        self.units.get(index).unwrap_or(&Unit::SPACE)
    }

    /// Returns the text of some units.
    pub fn slice(&self, start: usize, end: usize) -> &'a str {
        let offset = |index: usize| {
            self.units
                .get(index)
                .map_or(self.text.len(), |unit| unit.at)
        };
        &self.text[offset(start)..offset(end)]
    }

    /// Returns the index of the unit that starts the word before this index.
    pub fn word_start(&self, index: usize) -> usize {
        const MAX_WORD: usize = 40;
        let nearest = index.saturating_sub(MAX_WORD);
        (nearest..index)
            .rev()
            .find(|&at| self.units[at].is_cut)
            .unwrap_or(nearest)
    }

    fn set(&mut self, index: usize, is_cut: bool, reason: Reason) {
        if let Some(unit) = self.units.get_mut(index).filter(|_| index > 0) {
            (unit.is_cut, unit.reason) = (is_cut, reason);
        }
    }

    /// Corrects Unicode's cuts. `letters` are the offsets of apostrophes that are letters, and
    /// `next` is the run with the next word.
    fn correct(&mut self, letters: &[usize], next: &str, context: Context) {
        for index in 0..self.units.len() {
            let unit = self.units[index];
            if unit.class == PUNCTUATION {
                let is_letter = letters.binary_search(&(self.start + unit.at)).is_ok();
                self.correct_mark(index, is_letter, context);
            } else if unit.binds() && self.unit(index.wrapping_sub(1)).binds() && unit.is_cut {
                // Unicode cuts before a tone number such as ³, and around a named letter.
                self.set(index, false, Reason::Letters);
            }
        }
        self.join_symbols();
        for index in 1..self.units.len() {
            if self.units[index].c == '.' && self.units[index].class == PUNCTUATION {
                self.correct_dot(index, next, context);
            }
        }
        for span in web_tokens(self.text) {
            let [start, end] =
                [span.start, span.end].map(|at| self.units.partition_point(|unit| unit.at < at));
            if !context.lexicon.is_named_letter(self.unit(start).c) {
                self.set(start, true, Reason::Unicode);
                (start + 1..end).for_each(|index| self.set(index, false, Reason::Web));
                self.set(end, true, Reason::Unicode);
            }
        }
    }

    fn correct_mark(&mut self, index: usize, is_edge_letter: bool, context: Context) {
        let [before, mark, after] =
            [index.wrapping_sub(1), index, index + 1].map(|at| *self.unit(at));
        let (c, is_inside) = (mark.c, before.binds() && after.binds());
        let has_letter = before.is_letter() || after.is_letter();
        let is_hyphen = HYPHENS.contains(c);
        let is_inner_letter = is_inside && has_letter && may_be_letter(c, context)
            || INNER_APOSTROPHES.contains(c)
                && [before, after]
                    .iter()
                    .all(|unit| unit.is_letter() && !has_dividers(unit.c));
        let is_stop = before.is_letter()
            && is_typed_stop(
                self.slice(index, index + 1),
                self.slice(index - 1, index),
                context,
            );
        let mut join = |left: bool, right: bool, reason| {
            for (at, is_joined) in [(index, left), (index + 1, right)] {
                if is_joined {
                    self.set(at, false, reason);
                }
            }
        };
        if is_edge_letter || is_inner_letter {
            let is_variant = context.lexicon.has_letter_like(c);
            let reason = if is_variant {
                Reason::Variant
            } else {
                Reason::Apostrophe
            };
            join(before.is_in_word(), after.is_in_word(), reason);
        } else if SUFFIXED.contains(c) && before.is_in_word() {
            join(true, false, Reason::Script);
            self.set(index + 1, true, Reason::Script);
        } else if ":：·".contains(c)
            && [before, after]
                .iter()
                .any(|unit| unit.is_letter() && has_dividers(unit.c))
        {
            if before.class != PUNCTUATION {
                self.set(index, true, Reason::Script);
            }
            self.set(index + 1, true, Reason::Script);
        } else if is_stop {
            // It stays a token of its own.
        } else if is_hyphen && is_inside && has_letter {
            join(true, true, Reason::Hyphen);
        } else if is_hyphen
            && before.class == ' '
            && case_of(self.slice(index + 1, index + 2)) == Case::Lower
        {
            self.set(index + 1, false, Reason::Prefixed);
        } else if is_hyphen && before.is_letter() && before.binds() && " ,".contains(after.c) {
            self.set(index, false, Reason::Suffixed);
        } else if c == '=' && has_letter || CONNECTORS.contains(c) && is_inside && has_letter {
            let sides = [before, after].map(|unit| unit.binds());
            for at in (0..2).filter(|&side| sides[side]) {
                self.set(index + at, false, Reason::Connector);
            }
        } else if c == ':' && is_inside && before.class == '0' || c == '$' && before.class == 'A' {
            self.set(index, false, Reason::Number);
            if c == ':' {
                self.set(index + 1, false, Reason::Number);
            }
        } else if let Some(&(_, closer)) = BRACKETS.iter().find(|(opener, _)| *opener == c) {
            self.join_restored(index, closer);
        }
        let is_repeat = before.c == c && REPEATED.contains(c)
            || ["?!", ":፡"]
                .iter()
                .any(|marks| marks.contains(before.c) && marks.contains(c));
        let before = self.unit(index.wrapping_sub(1));
        if is_repeat
            && before.class == PUNCTUATION
            && (before.is_cut || before.reason == Reason::Repeat)
        {
            self.set(index, false, Reason::Repeat);
        }
    }

    /// Keeps brackets in a word where they hold some of its letters, as in `word(s)` or `[w]ord`.
    fn join_restored(&mut self, open: usize, closer: char) {
        let is_small = |unit: &Unit| {
            unit.class == 'a' && case_of(unit.c.encode_utf8(&mut [0; 4])) == Case::Lower
        };
        let Some(close) = (open + 1..=open + MAX_RESTORED).find(|&at| !is_small(self.unit(at)))
        else {
            return;
        };
        let (follows, precedes) = (
            self.unit(open.wrapping_sub(1)).is_letter(),
            self.unit(close + 1).is_letter(),
        );
        if close > open + 1
            && self.unit(close).c == closer
            && (follows || precedes)
            && !is_unspaced(self.unit(open.wrapping_sub(1)).c)
        {
            let (first, last) = (open + usize::from(!follows), close + usize::from(precedes));
            (first..=last).for_each(|index| self.set(index, false, Reason::Bracket));
        }
    }

    /// Keeps the signs of transcripts whole, such as `?//` and `|c`.
    fn join_symbols(&mut self) {
        let is_sign = self.units.len() <= 4
            && (self.text.contains("//") && !self.units.iter().any(Unit::is_in_word)
                || self.text.starts_with('|') && self.units.len() == 2 && self.text.is_ascii());
        if is_sign {
            (1..self.units.len()).for_each(|index| self.set(index, false, Reason::Repeat));
        }
    }

    fn correct_dot(&mut self, index: usize, next: &str, context: Context) {
        let after = self.unit(index + 1);
        if !self.units[index].is_cut || !self.units[index - 1].is_in_word() || after.c == '.' {
            return;
        }
        let rest = self.slice(index + 1, index + 20);
        let is_next = rest.starts_with([',', ';', ':']) || case_of(rest) != Case::NoWord;
        let start = self.word_start(index);
        let word = self.slice(start, index);
        let reason = match Dot::between(word, if is_next { rest } else { next }, context) {
            Dot::Abbreviation => Reason::Abbreviation,
            Dot::Initial => Reason::Initial,
            Dot::Ordinal => Reason::Ordinal,
            // As in "(lat. nomen)".
            _ if self.slice(0, start) == "("
                && index - start <= 6
                && index + 1 == self.units.len()
                && word.starts_with(is_letter) =>
            {
                Reason::Abbreviation
            }
            _ => return,
        };
        self.set(index, false, reason);
    }
}
