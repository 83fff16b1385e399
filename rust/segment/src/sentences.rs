//! Which tokens end a sentence.

use serde::{Deserialize, Serialize};

use crate::habits::Habits;
use crate::model::Fold;
use crate::rules::{Boundary, Context, Cue, Enclosure, boundaries};
use crate::text::{CONTEXT_CHARS, Case, case_of, first, key, last, shape};
use crate::weights::{Choice, Features, Weights};
use crate::{Span, perceptron, svm};

/// A stretch without punctuation is taken for one sentence unless it has more tokens than this.
const LONG_SENTENCE: usize = 60;
/// The most tokens of a heading.
const MAX_HEADING: usize = 9;
/// How much one example may weigh against the rules.
const COST: f32 = 0.15;

/// How many of a treebank's sentences end in a word, with no punctuation.
#[derive(Clone, Copy, Debug, Default, Deserialize, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
enum BareEnds {
    #[default]
    None,
    /// Such as headings. They are looked for before capitals.
    Some,
    /// As in transcripts.
    Most,
}

/// A classifier of the places between tokens, which says where sentences end.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct SentenceSplitter {
    bare_ends: BareEnds,
    after_marks: Weights,
    after_words: Weights,
}

impl SentenceSplitter {
    pub fn learn(folds: &[Fold]) -> Self {
        let streams =
            Vec::from_iter(folds.iter().map(|fold| {
                Stream::new(&fold.treebank.text, &fold.treebank.tokens, fold.context())
            }));
        let places = || {
            streams.iter().zip(folds).flat_map(|(stream, fold)| {
                let own = 1..stream.tokens.len().min(fold.n_tokens + 1);
                own.map(move |at| (stream, at, fold.treebank.ends.binary_search(&at).is_ok()))
            })
        };
        let ends = || places().filter(|&(_, _, is_end)| is_end);
        let n_bare = ends()
            .filter(|(stream, at, _)| !stream.follows_mark(*at))
            .count();
        let n_unstopped = ends()
            .filter(|(stream, at, _)| {
                !stream.follows_mark(*at) || stream.boundary(*at).cue == Cue::Ellipsis
            })
            .count();
        let bare_ends = match n_bare {
            0 => BareEnds::None,
            _ if 2 * n_unstopped > ends().count() => BareEnds::Most,
            _ => BareEnds::Some,
        };
        let cases = |after_mark: bool| {
            let own = places().filter(move |(stream, at, _)| {
                stream.follows_mark(*at) == after_mark && stream.may_end(*at, bare_ends)
            });
            own.map(|(stream, at, is_end)| (stream.choice(at), is_end))
        };
        Self {
            bare_ends,
            after_marks: svm::learn(cases(true), variance, COST),
            after_words: match bare_ends {
                // Here the rules know nothing, and the SVM would learn that nothing is an end.
                BareEnds::Most => perceptron::learn(cases(false).map(|(choice, is_end)| {
                    (
                        Choice::no_or_yes(choice.prior > 0.0, choice.features),
                        is_end.into(),
                    )
                })),
                _ => svm::learn(cases(false), variance, COST),
            },
        }
    }

    pub fn reads_utterances(&self, habits: &Habits) -> bool {
        self.bare_ends == BareEnds::Most && !habits.has_stops
    }

    pub fn ends(&self, text: &str, tokens: &[Span], context: Context) -> Vec<usize> {
        let stream = Stream::new(text, tokens, context);
        let is_utterance = self.reads_utterances(context.habits) && tokens.len() <= LONG_SENTENCE;
        let is_end = |at| {
            if !stream.may_end(at, self.bare_ends)
                || is_utterance && !context.lexicon.has_stop(stream.token(at - 1))
            {
                return false;
            }
            let weights = if stream.follows_mark(at) {
                &self.after_marks
            } else {
                &self.after_words
            };
            if weights.is_empty() {
                stream.prior(at) > 0.0
            } else {
                weights.says_yes(&stream.choice(at))
            }
        };
        let is_last_resort = |at| self.bare_ends == BareEnds::Most && !stream.follows_mark(at);
        select_ends(tokens.len(), is_last_resort, is_end)
    }
}

/// Returns the places between tokens that pass `is_end`, and the place after the last token. A
/// last resort is examined only in a sentence that would be too long.
pub(crate) fn select_ends(
    n_tokens: usize,
    is_last_resort: impl Fn(usize) -> bool,
    is_end: impl Fn(usize) -> bool,
) -> Vec<usize> {
    let mut ends = Vec::new();
    for end in 1..=n_tokens {
        if end == n_tokens || !is_last_resort(end) && is_end(end) {
            let start = ends.last().copied().unwrap_or(0);
            if end - start > LONG_SENTENCE {
                ends.extend((start + 1..end).filter(|&at| is_last_resort(at) && is_end(at)));
            }
            ends.push(end);
        }
    }
    ends
}

/// Returns a mark of punctuation itself, or the shape of any other token.
pub(crate) fn kind(token: &str) -> String {
    match shape(token) {
        marks if marks == "p" => first(token, 3).to_owned(),
        shape => shape,
    }
}

/// Returns how freely the weight of a feature of this kind moves.
fn variance(kind: &str) -> f32 {
    match kind {
        "cue" | "enclosed" => 3.0,
        "before" => 2.0,
        _ => 1.0,
    }
}

/// A text and its tokens. Its methods take a place between two tokens, given as the number of
/// tokens before it.
struct Stream<'a> {
    text: &'a str,
    tokens: &'a [Span],
    boundaries: Vec<Boundary<'a>>,
    context: Context<'a>,
}

impl<'a> Stream<'a> {
    fn new(text: &'a str, tokens: &'a [Span], context: Context<'a>) -> Self {
        let boundaries = boundaries(text, tokens, context);
        Self {
            text,
            tokens,
            boundaries,
            context,
        }
    }

    fn token(&self, index: usize) -> &'a str {
        self.tokens
            .get(index)
            .map_or("", |span| &self.text[span.clone()])
    }

    fn boundary(&self, at: usize) -> &Boundary<'a> {
        &self.boundaries[at - 1]
    }

    fn has_space(&self, at: usize) -> bool {
        self.tokens[at - 1].end < self.tokens[at].start
    }

    fn follows_mark(&self, at: usize) -> bool {
        !matches!(self.boundary(at).cue, Cue::Word | Cue::Opening)
    }

    fn may_end(&self, at: usize, bare_ends: BareEnds) -> bool {
        self.follows_mark(at)
            || match bare_ends {
                BareEnds::None => false,
                BareEnds::Some => {
                    self.has_space(at) && case_of(self.boundary(at).next_word) == Case::Upper
                }
                BareEnds::Most => true,
            }
    }

    /// Returns how much speaks for a sentence starting at the next word: from 0 to 5.
    fn opens(&self, at: usize) -> u32 {
        let word = self.boundary(at).next_word;
        if !self.has_space(at) || case_of(word) != Case::Upper {
            return 0;
        }
        let is_title = case_of(self.token(at + 1)) == Case::Upper && word == self.token(at);
        let evidence = self.context.opening_evidence(&key(word));
        evidence.saturating_sub(if is_title { 2 } else { 0 })
    }

    /// Returns false after a word that the text uses often, but never before a dot: an article, say.
    fn may_close(&self, at: usize) -> bool {
        let uses = self.context.habits.uses(&key(self.token(at - 1)));
        uses.undotted < 4 || 10 * uses.dotted > uses.undotted
    }

    /// Returns the rules' score, which is above zero where they end a sentence.
    fn prior(&self, at: usize) -> f32 {
        let boundary = self.boundary(at);
        let opens = || 0.3 * self.opens(at) as f32;
        let prior = match boundary.cue {
            Cue::Stop => 1.0,
            Cue::StopBeforeLower | Cue::Ellipsis => 0.5,
            Cue::GoesOn => -0.6,
            // One sentence that ends in an abbreviation must not make all of them end one.
            Cue::Abbreviation => -2.0,
            Cue::Opening if !self.may_close(at) => opens() - 1.5,
            Cue::Opening if self.may_be_heading(at) => opens() - 0.45,
            Cue::Opening => opens() - 0.9,
            Cue::Mark if self.has_space(at) && case_of(boundary.next_word) != Case::Lower => {
                match boundary.mark {
                    ";" => opens() - 0.4,
                    ":" => opens() / 5.0 - 0.5,
                    "," | "(" | "-" | "–" | "—" => opens() / 2.0 - 1.1,
                    _ => opens() / 2.0 - 0.9,
                }
            }
            _ => -1.0,
        };
        match boundary.enclosure {
            Enclosure::Brackets => prior.min(-0.3),
            Enclosure::Quotes => prior.min(0.5),
            Enclosure::None => prior,
        }
    }

    /// Returns whether the words since the last stop are few, and do not end in a name.
    fn may_be_heading(&self, at: usize) -> bool {
        self.boundary(at).since_stop <= MAX_HEADING && case_of(self.token(at - 1)) != Case::Upper
    }

    fn choice(&self, at: usize) -> Choice {
        let Boundary {
            cue,
            mark,
            next_word,
            enclosure,
            ..
        } = self.boundary(at);
        let around = [at.wrapping_sub(2), at - 1, at, at + 1].map(|index| self.token(index));
        let [before, this, next, beyond] = around.map(|token| key(first(token, CONTEXT_CHARS)));
        let [before_kind, this_kind, next_kind, beyond_kind] = around.map(kind);
        let (space, opens, case) = (
            u8::from(self.has_space(at)),
            self.opens(at).div_ceil(2),
            case_of(next_word),
        );
        let (length, ending, mark) = (before.chars().take(4).count(), last(&this, 3), kind(mark));
        let mut features = Features::new(&[
            format_args!("cue {cue:?}{space} {mark} {case:?}"),
            format_args!(
                "opens {cue:?}{space} {opens} {case:?} {}",
                self.may_close(at)
            ),
            format_args!("enclosed {enclosure:?} {}", cue.is_end()),
            format_args!("this {cue:?}{space} {this}"),
            format_args!("next {space} {this_kind} {next}"),
            format_args!("before {before} {this}"),
            format_args!("kinds {space} {this_kind} {next_kind}"),
            format_args!("kinds- {space} {before_kind} {this_kind} {next_kind}"),
            format_args!("kinds+ {space} {this_kind} {next_kind} {beyond_kind}"),
            format_args!("length {cue:?} {length} {before_kind} {this_kind}"),
            format_args!("ending {ending}"),
            format_args!("ending- {} {this_kind}", last(&before, 2)),
            format_args!("pair {this} {next}"),
        ]);
        if *cue == Cue::Word {
            // A clitic in second place is often the only sign that a sentence has begun.
            features.add(format_args!("beyond {this_kind} {beyond}"));
        }
        Choice {
            prior: self.prior(at),
            features,
        }
    }
}
