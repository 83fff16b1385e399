//! Where tokens end: between two characters, or not even at a space.

use std::collections::BTreeSet;

use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};
use treeling_script::fold_arabic;

use crate::model::Fold;
use crate::rules::{Context, Reason, Run, Unit, cut_runs, is_clause_mark, script_name};
use crate::text::{
    CONTEXT_CHARS, PUNCTUATION, first, fold_apostrophe, is_in_word, key, last, runs, shape,
};
use crate::weights::{Choice, Features, Weights};
use crate::{Span, joins, svm};

/// A treebank that splits more pairs of letters than this will split others in new text.
const MAX_LISTED_PAIRS: usize = 8;
/// How much one example may weigh against the rules.
const COST_OF_BREAKS: f32 = 0.2;
const COST_OF_JOINS: f32 = 0.3;

/// The pairs of letters that a treebank splits inside a word of the rules. Only these are examined,
/// unless they are too many to list, as in Chinese.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
pub(crate) struct SplitLetters(Option<BTreeSet<[char; 2]>>);

impl SplitLetters {
    pub fn of(pairs: impl Iterator<Item = [char; 2]>, most: usize) -> Self {
        let pairs = BTreeSet::from_iter(pairs);
        Self((pairs.len() <= most).then_some(pairs))
    }

    pub fn may_have(&self, pair: [char; 2]) -> bool {
        self.0.as_ref().is_none_or(|pairs| pairs.contains(&pair))
    }
}

/// A classifier of the places between characters, which says where tokens end.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Tokenizer {
    /// Whether the treebank has a space after every token.
    is_spaced: bool,
    /// The marks of clauses that the treebank has only as tokens, and never at the end of a word.
    lone_marks: BTreeSet<char>,
    split_letters: SplitLetters,
    breaks: Weights,
    joins: Weights,
}

impl Tokenizer {
    pub fn learn(folds: &[Fold]) -> Self {
        let mut examples = Vec::new();
        for fold in folds {
            let tokens = &fold.treebank.tokens[..fold.n_tokens];
            let text = &fold.treebank.text[..tokens.last().map_or(0, |token| token.end)];
            let ends = FxHashSet::from_iter(tokens.iter().map(|token| token.end));
            for run in cut_runs(text, fold.context()) {
                let is_end = Vec::from_iter(
                    run.units
                        .iter()
                        .map(|unit| ends.contains(&(run.start + unit.at))),
                );
                examples.push((run, is_end, fold.context()));
            }
        }
        let gaps = || {
            examples.iter().flat_map(|(run, is_end, context)| {
                (1..run.units.len()).map(|index| {
                    (
                        Gap {
                            run,
                            index,
                            context: *context,
                        },
                        is_end[index],
                    )
                })
            })
        };
        let splits = gaps().filter(|(gap, is_end)| *is_end && gap.is_in_word());
        let split_letters = SplitLetters::of(splits.map(|(gap, _)| gap.pair()), MAX_LISTED_PAIRS);
        let breaks = gaps().filter(|(gap, _)| gap.may_break(&split_letters));
        let spaces = Vec::from_iter(folds.iter().flat_map(|fold| {
            let own = joins::examples(&fold.treebank.text, &fold.treebank.tokens[..fold.n_tokens]);
            own.into_iter()
                .map(|(words, is_joined)| (words, fold.context(), is_joined))
        }));
        let has_spaces = spaces.iter().any(|&(_, _, is_joined)| is_joined);
        let joins = spaces.into_iter().filter(|_| has_spaces);
        Self {
            is_spaced: !examples.is_empty() && !gaps().any(|(_, is_end)| is_end),
            breaks: svm::learn(
                breaks.map(|(gap, is_end)| (gap.choice(), is_end)),
                variance,
                COST_OF_BREAKS,
            ),
            joins: svm::learn(
                joins.map(|(words, context, is_joined)| (join_choice(words, context), is_joined)),
                variance,
                COST_OF_JOINS,
            ),
            split_letters,
            lone_marks: lone_marks(examples.iter().map(|(run, ..)| run.text)),
        }
    }

    pub fn split(&self, text: &str, context: Context) -> Vec<Span> {
        let mut parts = Vec::new();
        if self.is_spaced && !context.habits.attaches_marks {
            for (start, run) in runs(text) {
                let word = run.strip_suffix(|c| self.lone_marks.contains(&c));
                let cut = word
                    .filter(|word| word.ends_with(is_in_word))
                    .map(|word| start + word.len());
                parts.extend(cut.map(|end| start..end));
                parts.push(cut.unwrap_or(start)..start + run.len());
            }
        } else {
            cut_runs(text, context).for_each(|run| self.split_run(&run, context, &mut parts));
        }
        if self.joins.is_empty() {
            return parts;
        }
        joins::joined(text, parts, |words| {
            self.joins.says_yes(&join_choice(words, context))
        })
    }

    fn split_run(&self, run: &Run, context: Context, parts: &mut Vec<Span>) {
        let mut start = run.start;
        for (index, unit) in run.units.iter().enumerate().skip(1) {
            let gap = Gap {
                run,
                index,
                context,
            };
            let is_cut = if self.breaks.is_empty() {
                unit.is_cut
            } else {
                gap.may_break(&self.split_letters) && self.breaks.says_yes(&gap.choice())
            };
            if is_cut {
                let end = run.start + unit.at;
                parts.push(std::mem::replace(&mut start, end)..end);
            }
        }
        parts.push(start..run.start + run.text.len());
    }
}

fn lone_marks<'a>(runs: impl Iterator<Item = &'a str>) -> BTreeSet<char> {
    let (mut lone, mut attached) = (BTreeSet::new(), BTreeSet::new());
    for run in runs {
        let marks = if run.contains(is_in_word) {
            &mut attached
        } else {
            &mut lone
        };
        marks.extend(run.chars().next_back().filter(|&c| is_clause_mark(c)));
    }
    &lone - &attached
}

/// Returns how freely the weight of a feature of this kind moves.
fn variance(kind: &str) -> f32 {
    match kind {
        "reason" | "mark" => 2.0,
        "both" | "left" | "right" => 1.5,
        "classes" => 0.3,
        _ => 1.0,
    }
}

/// The place before a unit of a run.
struct Gap<'a> {
    run: &'a Run<'a>,
    index: usize,
    context: Context<'a>,
}

impl Gap<'_> {
    /// Returns two units on each side, and spaces beyond the run.
    fn window(&self) -> [&Unit; 4] {
        [0, 1, 2, 3].map(|n| self.run.unit((self.index + n).wrapping_sub(2)))
    }

    fn pair(&self) -> [char; 2] {
        let [_, before, after, _] = self.window();
        [before, after].map(folded)
    }

    fn is_in_word(&self) -> bool {
        let [_, before, after, _] = self.window();
        !after.is_cut
            && (before.is_letter() && after.is_letter() || after.reason == Reason::Variant)
    }

    fn may_break(&self, split_letters: &SplitLetters) -> bool {
        !self.is_in_word() || split_letters.may_have(self.pair())
    }

    /// Returns the text on the left and on the right, as far as the nearest cut of the rules and as
    /// far as the one beyond that.
    fn sides(&self) -> [[String; 2]; 2] {
        let (run, index) = (self.run, self.index);
        let word_end = |from: usize| {
            (from + 1..from + CONTEXT_CHARS)
                .find(|&at| run.unit(at).is_cut)
                .unwrap_or(from + CONTEXT_CHARS)
        };
        let (start, end) = (run.word_start(index), word_end(index));
        [
            [start, run.word_start(start)]
                .map(|start| key(last(run.slice(start, index), CONTEXT_CHARS))),
            [end, word_end(end)].map(|end| key(first(run.slice(index, end), CONTEXT_CHARS))),
        ]
    }

    fn choice(&self) -> Choice {
        let units = self.window();
        let (rule, reason) = (u8::from(units[2].is_cut), units[2].reason);
        let confidence = if reason.is_disputed() { 0.4 } else { 1.0 };
        let prior = if units[2].is_cut {
            confidence
        } else {
            -confidence
        };
        let [a, b, c, d] = units.map(folded);
        let [ka, kb, kc, kd] = units.map(|unit| unit.class);
        // A mark of punctuation stands for itself, and any other character for its class.
        let [sa, sb, sc, sd] = units.map(|unit| match unit.class {
            PUNCTUATION => folded(unit),
            class => class,
        });
        let [la, lb, lc, ld] = [sa, sb, sc, sd].map(|x| x.to_ascii_lowercase());
        if reason == Reason::Web {
            // These features are its own: that a treebank cuts at a slash says nothing of addresses.
            let features = Features::new(&[
                format_args!("mark web{lb}{lc}"),
                format_args!("mark web{la}{lb}{lc}{ld}"),
                format_args!("classes web{kb}{kc}"),
            ]);
            return Choice { prior, features };
        }
        let [[left, far_left], [right, far_right]] = self.sides();
        let length = |text: &str| text.chars().take(5).count();
        let mut features = Features::new(&[
            format_args!("pair {rule}{b}{c}"),
            format_args!("two- {rule}{a}{b}{sc}"),
            format_args!("two+ {rule}{sb}{c}{d}"),
            format_args!("one- {rule}{b}{lc}"),
            format_args!("one+ {rule}{lb}{c}"),
            format_args!("left {left} {lc}"),
            format_args!("right {lb} {right}"),
            format_args!("both {left} {right}"),
            format_args!(
                "length {rule}{}{lb}{lc}{ld}{}",
                length(&left),
                length(&right)
            ),
        ]);
        if units[1].is_letter() && units[2].is_letter() {
            let known = |text: &str| u8::from(self.context.lexicon.has_word(text));
            let (l, r, whole) = (
                known(&left),
                known(&right),
                known(&format!("{left}{right}")),
            );
            let [left_script, right_script] = [b, c].map(script_name);
            features.add(format_args!(
                "known {rule}{l}{r}{whole} {left_script} {right_script}"
            ));
            features.add(format_args!("known {rule}{whole}"));

            features.add(format_args!(
                "known {rule}{l}{r}{whole} {} {}",
                length(&left),
                length(&right)
            ));
        } else {
            features.add(format_args!("classes {rule}{ka}{kb}{kc}{kd}"));
            features.add(format_args!("shape {rule}{sa}{sb}{sc}{sd}"));
            features.add(format_args!("mark {rule}{reason:?}{lb}{lc}"));
            features.add(format_args!("near- {rule}{la}{lb}{lc}"));
            features.add(format_args!("near+ {rule}{lb}{lc}{ld}"));
            features.add(format_args!("far- {far_left} {lc}"));
            features.add(format_args!("far+ {lb} {far_right}"));
            if reason != Reason::Unicode {
                features.add(format_args!(
                    "reason {rule}{reason:?}{}",
                    u8::from(kb == PUNCTUATION)
                ));
            }
        }
        Choice { prior, features }
    }
}

fn folded(unit: &Unit) -> char {
    fold_apostrophe(fold_arabic(unit.c).next().unwrap_or(' '))
}

fn join_choice(words: [&str; 2], context: Context) -> Choice {
    let mut features = joins::features(words, key);
    let texts = [words[0], words[1], &words.join(" ")];
    let known = texts.map(|text| u8::from(context.lexicon.has_word(&key(text))));
    let [left, right] = words.map(shape);
    features.add(format_args!("known {left} {right} {known:?}"));
    Choice {
        prior: -1.0,
        features,
    }
}
