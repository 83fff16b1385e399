//! Which tokens end a sentence.

use serde::{Deserialize, Serialize};

use super::rules;
use crate::sentences::{kind, select_ends};
use crate::text::{CONTEXT_CHARS, first, fold, last, shape};
use crate::weights::{Choice, Features, Weights};
use crate::{Span, perceptron};

/// A classifier of the places between tokens, which says where sentences end.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct SentenceSplitter {
    after_marks: Weights,
    /// Learned only from a treebank whose sentences mostly end without punctuation.
    after_words: Weights,
}

impl SentenceSplitter {
    /// Returns a splitter that is trained on a text and its sentence ends. `ends` counts tokens.
    pub fn learn(text: &str, tokens: &[Span], ends: &[usize]) -> Self {
        let stream = Stream::new(text, tokens);
        let cases = |after_mark: bool| {
            let (stream, places) = (&stream, 1..tokens.len());
            let places = places.filter(move |&at| stream.follows_mark(at) == after_mark);
            places.map(|at| (stream.choices(at), ends.binary_search(&at).is_ok().into()))
        };
        let bare = ends.iter().filter(|&&end| !stream.follows_mark(end));
        let is_bare = 2 * bare.count() > ends.len();
        Self {
            after_marks: perceptron::learn(cases(true)),
            after_words: perceptron::learn(cases(false).take_while(|_| is_bare)),
        }
    }

    pub fn ends(&self, text: &str, tokens: &[Span]) -> Vec<usize> {
        let stream = Stream::new(text, tokens);
        let is_end = |at| {
            let weights = if stream.follows_mark(at) {
                &self.after_marks
            } else {
                &self.after_words
            };
            match weights.is_empty() {
                true => stream.is_rule(at),
                false => weights.choose(&stream.choices(at)) == 1,
            }
        };
        select_ends(tokens.len(), |at| !stream.follows_mark(at), is_end)
    }
}

/// A text and its tokens. Its methods take a place between two tokens, given as the number of
/// tokens before it.
struct Stream<'a> {
    text: &'a str,
    tokens: &'a [Span],
    rule_ends: Vec<usize>,
}

impl<'a> Stream<'a> {
    fn new(text: &'a str, tokens: &'a [Span]) -> Self {
        let rule_ends = rules::sentence_ends(text);
        Self {
            text,
            tokens,
            rule_ends,
        }
    }

    fn token(&self, index: usize) -> &'a str {
        let span = self.tokens.get(index);
        span.map_or("", |span| &self.text[span.clone()])
    }

    fn is_rule(&self, at: usize) -> bool {
        let after = self.tokens[at - 1].end;
        let index = self.rule_ends.partition_point(|&end| end < after);
        let limit = self.tokens.get(at).map_or(0, |next| next.start);
        self.rule_ends.get(index).is_some_and(|&end| end <= limit)
    }

    fn follows_mark(&self, at: usize) -> bool {
        self.is_rule(at) || shape(last(self.token(at - 1), 1)) == "p"
    }

    fn choices(&self, at: usize) -> Vec<Choice> {
        let rule = u8::from(self.is_rule(at));
        let around = [at.wrapping_sub(2), at - 1, at, at + 1].map(|index| self.token(index));
        let [before, this, next, beyond] = around.map(|token| fold(first(token, CONTEXT_CHARS)));
        let [before_kind, this_kind, next_kind, beyond_kind] = around.map(kind);
        let space = u8::from(self.tokens[at - 1].end < self.tokens[at].start);
        let (length, ending) = (before.chars().take(4).count(), last(&this, 3));
        let features = Features::new(&[
            format_args!("this {rule}{space} {this}"),
            format_args!("next {rule}{space} {this_kind} {next}"),
            format_args!("before {before} {this}"),
            format_args!("kinds {space} {this_kind} {next_kind}"),
            format_args!("kinds- {space} {before_kind} {this_kind} {next_kind}"),
            format_args!("kinds+ {space} {this_kind} {next_kind} {beyond_kind}"),
            format_args!("start {rule}{space} {}", shape(first(around[2], 1))),
            format_args!("length {rule} {length} {before_kind} {this}"),
            format_args!("ending {ending}"),
            format_args!("ending- {} {this_kind}", last(&before, 2)),
            format_args!("pair {this} {next}"),
            format_args!("beyond {this_kind} {beyond}"),
        ]);
        Choice::no_or_yes(rule == 1, features)
    }
}
