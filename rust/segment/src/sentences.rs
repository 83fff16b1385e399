//! Which tokens end a sentence.

use serde::{Deserialize, Serialize};

use crate::Span;
use crate::perceptron::{Choice, Features, Perceptron};
use crate::rules::{self, first, last, plain, shape};

/// A stretch without punctuation is taken for one sentence unless it has more tokens than this.
const LONG_SENTENCE: usize = 60;
const CONTEXT_CHARS: usize = 12;

/// A classifier of the places between tokens, which says where sentences end.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct SentenceSplitter {
    after_marks: Perceptron,
    /// Learned only from a treebank whose sentences mostly end without punctuation.
    after_words: Perceptron,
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
            after_marks: Perceptron::learn(cases(true)),
            after_words: Perceptron::learn(cases(false).take_while(|_| is_bare)),
        }
    }

    pub fn ends(&self, text: &str, tokens: &[Span]) -> Vec<usize> {
        let stream = Stream::new(text, tokens);
        let is_end = |weights: &Perceptron, at| match weights.is_empty() {
            true => stream.is_rule(at),
            false => weights.choose(&stream.choices(at)) == 1,
        };
        let mut ends = Vec::new();
        for end in 1..=tokens.len() {
            if end == tokens.len() || stream.follows_mark(end) && is_end(&self.after_marks, end) {
                let start = ends.last().copied().unwrap_or(0);
                if end - start > LONG_SENTENCE {
                    let bare = (start + 1..end).filter(|&at| !stream.follows_mark(at));
                    ends.extend(bare.filter(|&at| is_end(&self.after_words, at)));
                }
                ends.push(end);
            }
        }
        ends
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
        let [before, this, next, beyond] = around.map(|token| plain(first(token, CONTEXT_CHARS)));
        let [before_kind, this_kind, next_kind, beyond_kind] =
            around.map(|token| match shape(token) {
                marks if marks == "p" => first(token, 3).to_owned(),
                shape => shape,
            });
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
