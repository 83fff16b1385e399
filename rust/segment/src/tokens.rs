//! Where tokens end: between two characters, or not even at a space.

use std::collections::BTreeSet;

use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};
use treeling_script::fold_arabic;

use crate::Span;
use crate::perceptron::{Choice, Features, Perceptron};
use crate::rules::{MARK, PUNCTUATION, class, first, is_visible, last, plain, shape, word_ends};

/// How much of a neighbouring word a feature holds.
const CONTEXT_CHARS: usize = 12;
const MAX_LISTED_PAIRS: usize = 50;

/// A classifier of the places between characters, which says where tokens end.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Tokenizer {
    /// The pairs of letters that the treebank splits inside a word of the rules. Only these are
    /// examined, unless they are too many to list, as in Chinese.
    split_letters: Option<BTreeSet<[char; 2]>>,
    breaks: Perceptron,
    joins: Perceptron,
}

impl Tokenizer {
    pub fn learn(text: &str, tokens: &[Span]) -> Self {
        let ends: FxHashSet<_> = tokens.iter().map(|token| token.end).collect();
        let gaps = || runs(text).flat_map(|run| run.gaps());
        let splits = gaps().filter(|gap| gap.is_in_word() && ends.contains(&gap.at));
        let pairs: BTreeSet<_> = splits.map(|gap| gap.pair()).collect();
        let split_letters = (pairs.len() <= MAX_LISTED_PAIRS).then_some(pairs);
        let breaks = gaps()
            .filter(|gap| gap.may_break(&split_letters))
            .map(|gap| (gap.choices(), usize::from(ends.contains(&gap.at))));
        let parts = tokens.iter().flat_map(|token| {
            runs(&text[token.clone()]).map(|run| token.start + run.start..token.start + run.end())
        });
        let parts: Vec<_> = parts.collect();
        let has_spaces = parts.len() > tokens.len();
        let joins = parts
            .windows(2)
            .filter(|pair| has_spaces && pair[0].end + 1 == pair[1].start)
            .map(|pair| {
                let choices = join_choices(&text[pair[0].clone()], &text[pair[1].clone()]);
                (choices, usize::from(!ends.contains(&pair[0].end)))
            });
        Self {
            breaks: Perceptron::learn(breaks),
            joins: Perceptron::learn(joins),
            split_letters,
        }
    }

    pub fn split(&self, text: &str) -> Vec<Span> {
        let mut tokens: Vec<Span> = Vec::new();
        let mut before = 0..0;
        for part in runs(text).flat_map(|run| self.split_run(&run)) {
            let is_joined = || {
                let choices = join_choices(&text[before.clone()], &text[part.clone()]);
                self.joins.choose(&choices) == 1
            };
            let may_join = !self.joins.is_empty() && before.end + 1 == part.start;
            match tokens.last_mut() {
                Some(token) if may_join && is_joined() => token.end = part.end,
                _ => tokens.push(part.clone()),
            }
            before = part;
        }
        tokens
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
    let visible = text.split(' ').filter(|run| is_visible(run));
    visible.map(move |run| Run {
        text: run,
        start: run.as_ptr().addr() - text.as_ptr().addr(),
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

    fn may_break(&self, split_letters: &Option<BTreeSet<[char; 2]>>) -> bool {
        let pairs = split_letters.as_ref();
        !self.is_in_word() || pairs.is_none_or(|pairs| pairs.contains(&self.pair()))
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
        let [left, far_left] = self.left.map(|text| plain(last(text, CONTEXT_CHARS)));
        let [right, far_right] = self.right.map(|text| plain(first(text, CONTEXT_CHARS)));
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

/// Returns the choices for whether a space lies inside a token, as in `10 000` or in Vietnamese.
fn join_choices(left: &str, right: &str) -> Vec<Choice> {
    let shapes = format!("{} {}", shape(left), shape(right));
    let lengths = [left, right].map(|text| text.chars().take(5).count());
    let [left, right] = [left, right].map(|text| plain(first(text, CONTEXT_CHARS)));
    let features = Features::new(&[
        format_args!("shapes {shapes}"),
        format_args!("lengths {shapes} {} {}", lengths[0], lengths[1]),
        format_args!("left {left}"),
        format_args!("right {right}"),
        format_args!("both {left} {right}"),
    ]);
    Choice::no_or_yes(false, features)
}
