//! Where tokens end: between two characters, or not even at a space.

use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};
use treeling_script::fold_arabic;

use super::rules::word_ends;
use crate::text::{self, CONTEXT_CHARS, MARK, PUNCTUATION, class, first, fold, last};
use crate::tokens::SplitLetters;
use crate::weights::{Choice, Features, Weights};
use crate::{Span, joins, perceptron};

const MAX_LISTED_PAIRS: usize = 50;

/// A classifier of the places between characters, which says where tokens end.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Tokenizer {
    split_letters: SplitLetters,
    breaks: Weights,
    joins: Weights,
}

impl Tokenizer {
    pub fn learn(text: &str, tokens: &[Span]) -> Self {
        let ends: FxHashSet<_> = tokens.iter().map(|token| token.end).collect();
        let gaps = || runs(text).flat_map(|run| run.gaps());
        let splits = gaps().filter(|gap| gap.is_in_word() && ends.contains(&gap.at));
        let split_letters = SplitLetters::of(splits.map(|gap| gap.pair()), MAX_LISTED_PAIRS);
        let breaks = gaps()
            .filter(|gap| gap.may_break(&split_letters))
            .map(|gap| (gap.choices(), usize::from(ends.contains(&gap.at))));
        let parts = tokens
            .iter()
            .flat_map(|token| text::runs(&text[token.clone()]));
        let has_spaces = parts.count() > tokens.len();
        let spaces = joins::examples(text, tokens)
            .into_iter()
            .filter(|_| has_spaces);
        let joins = spaces.map(|(words, is_joined)| (join_choices(words), is_joined.into()));
        Self {
            breaks: perceptron::learn(breaks),
            joins: perceptron::learn(joins),
            split_letters,
        }
    }

    pub fn split(&self, text: &str) -> Vec<Span> {
        let parts = runs(text).flat_map(|run| self.split_run(&run)).collect();
        joins::joined(text, parts, |words| {
            !self.joins.is_empty() && self.joins.choose(&join_choices(words)) == 1
        })
    }

    fn split_run(&self, run: &Run) -> Vec<Span> {
        let ends: Vec<_> = if self.breaks.is_empty() {
            run.ends.iter().map(|end| run.start + end).collect()
        } else {
            let gaps = run.gaps().into_iter();
            gaps.filter(|gap| gap.may_break(&self.split_letters))
                .filter(|gap| self.breaks.choose(&gap.choices()) == 1)
                .map(|gap| gap.at)
                .chain([run.end()])
                .collect()
        };
        let mut start = run.start;
        let spans = ends.into_iter();
        spans
            .map(|end| std::mem::replace(&mut start, end)..end)
            .collect()
    }
}

/// Text between spaces, with the ends of the rules' words in it.
struct Run<'a> {
    text: &'a str,
    start: usize,
    ends: Vec<usize>,
}

fn runs(text: &str) -> impl Iterator<Item = Run<'_>> {
    text::runs(text).map(|(start, run)| Run {
        text: run,
        start,
        ends: word_ends(run),
    })
}

impl<'a> Run<'a> {
    fn end(&self) -> usize {
        self.start + self.text.len()
    }

    /// Returns every place where a token could end, with something visible on both sides.
    fn gaps(&self) -> Vec<Gap<'a>> {
        let text = self.text;
        let bound = |index: Option<usize>| match index {
            Some(index) => self.ends.get(index).copied().unwrap_or(text.len()),
            None => 0,
        };
        let mut gaps = Vec::new();
        let mut is_started = false;
        for (at, c) in text.char_indices() {
            let (before, is_rule) = match self.ends.binary_search(&at) {
                Ok(index) => (index, true),
                Err(index) => (index, false),
            };
            let after = before + usize::from(is_rule);
            if is_started && class(c) != MARK {
                gaps.push(Gap {
                    at: self.start + at,
                    is_rule,
                    sides: text.split_at(at),
                    left: [1, 2].map(|n| &text[bound(before.checked_sub(n))..at]),
                    right: [0, 1].map(|n| &text[at..bound(Some(after + n))]),
                });
            }
            is_started |= class(c) != MARK;
        }
        gaps
    }
}

struct Gap<'a> {
    at: usize,
    /// Whether the rules break here.
    is_rule: bool,
    sides: (&'a str, &'a str),
    /// As far as the nearest break of the rules, and as far as the one beyond that.
    left: [&'a str; 2],
    right: [&'a str; 2],
}

impl Gap<'_> {
    /// Returns two characters on each side, and spaces beyond the run.
    fn window(&self) -> [char; 4] {
        let (mut left, mut right) = (self.sides.0.chars().rev(), self.sides.1.chars());
        let [b, a] = [left.next(), left.next()];
        [a, b, right.next(), right.next()]
            .map(|c| c.and_then(|c| fold_arabic(c).next()).unwrap_or(' '))
    }

    fn pair(&self) -> [char; 2] {
        let [_, before, after, _] = self.window();
        [before, after]
    }

    fn may_break(&self, split_letters: &SplitLetters) -> bool {
        !self.is_in_word() || split_letters.may_have(self.pair())
    }

    fn is_in_word(&self) -> bool {
        !self.is_rule
            && !self
                .pair()
                .map(class)
                .iter()
                .any(|&k| k == PUNCTUATION || k == '0')
    }

    fn choices(&self) -> Vec<Choice> {
        let rule = u8::from(self.is_rule);
        let [a, b, c, d] = self.window();
        let [ka, kb, kc, kd] = [a, b, c, d].map(class);
        // A mark of punctuation stands for itself, and any other character for its class.
        let [sa, sb, sc, sd] = [a, b, c, d].map(|x| match class(x) {
            PUNCTUATION => x,
            class => class,
        });
        let [left, far_left] = self.left.map(|text| fold(last(text, CONTEXT_CHARS)));
        let [right, far_right] = self.right.map(|text| fold(first(text, CONTEXT_CHARS)));
        let length = |text: &str| text.chars().take(5).count();
        let [loose_a, loose_b, loose_c, loose_d] = [sa, sb, sc, sd].map(|x| x.to_ascii_lowercase());
        let features = Features::new(&[
            format_args!("classes {rule}{ka}{kb}{kc}{kd}"),
            format_args!("shape {rule}{sa}{sb}{sc}{sd}"),
            format_args!("near {rule}{loose_b}{loose_c}"),
            format_args!("near- {rule}{loose_a}{loose_b}{loose_c}"),
            format_args!("near+ {rule}{loose_b}{loose_c}{loose_d}"),
            format_args!("pair {b}{c}"),
            format_args!("two- {a}{b}{sc}"),
            format_args!("two+ {sb}{c}{d}"),
            format_args!("one- {rule}{b}{sc}"),
            format_args!("one+ {rule}{sb}{c}"),
            format_args!("left {left} {sc}"),
            format_args!("right {sb} {right}"),
            format_args!("far- {far_left} {sc}"),
            format_args!("far+ {sb} {far_right}"),
            format_args!("both {left} {right}"),
            format_args!(
                "length {rule}{}{sb}{sc}{sd}{}",
                length(&left),
                length(&right)
            ),
        ]);
        Choice::no_or_yes(self.is_rule, features)
    }
}

fn join_choices(words: [&str; 2]) -> Vec<Choice> {
    Choice::no_or_yes(false, joins::features(words, fold))
}
