//! An averaged perceptron that starts from a prior. Where the prior makes no mistake, it learns
//! nothing, which is why a few sentences are enough.

use std::collections::BTreeMap;
use std::fmt::{Arguments, Write};

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize, Serializer};

const EPOCHS: usize = 10;
/// The size of an update. Beside a prior of 1, one mistake with ten features is nearly enough to
/// change a decision.
const LEARNING_RATE: f32 = 0.1;
/// A right choice that leads by less than this counts as a mistake.
const MARGIN: f32 = 0.9;
const NEGLIGIBLE: f32 = 0.005;

/// The names of a choice's features, in one string: there are many, and most are used once.
pub(crate) struct Features(String);

impl Features {
    pub fn new(names: &[Arguments]) -> Self {
        let mut features = Self(String::with_capacity(32 * names.len()));
        names.iter().for_each(|name| features.add(*name));
        features
    }

    pub fn add(&mut self, name: Arguments) {
        writeln!(self.0, "{name}").expect("a string takes any text");
    }

    fn names(&self) -> impl Iterator<Item = &str> {
        self.0.split_terminator('\n')
    }
}

pub(crate) struct Choice<Description = Features> {
    pub prior: f32,
    pub features: Description,
}

impl Choice {
    /// Returns the choices "no" and "yes", of which the prior favours `expected`.
    pub fn no_or_yes(expected: bool, features: Features) -> Vec<Self> {
        let no = Self {
            prior: 0.0,
            features: Features::new(&[]),
        };
        let prior = if expected { 1.0 } else { -1.0 };
        vec![no, Self { prior, features }]
    }
}

/// The weight of each feature, by its name.
#[derive(Clone, Debug, Default, Deserialize)]
pub(crate) struct Perceptron(FxHashMap<String, f32>);

impl Perceptron {
    /// Returns the trained perceptron. Each case is its choices, and the index of the right one.
    pub fn learn(cases: impl IntoIterator<Item = (Vec<Choice>, usize)>) -> Self {
        let mut ids = FxHashMap::default();
        let mut number = |choice: Choice| Choice {
            prior: choice.prior,
            features: Vec::from_iter(choice.features.names().map(|feature| {
                let new = ids.len();
                *ids.entry(feature.to_owned()).or_insert(new)
            })),
        };
        let cases = cases.into_iter().filter(|(choices, _)| choices.len() > 1);
        let cases = cases.map(|(all, right)| (all.into_iter().map(&mut number).collect(), right));
        let cases = cases.collect();
        let weights = average_perceptron(cases, ids.len());
        let kept = ids
            .into_iter()
            .filter(|&(_, id)| weights[id].abs() > NEGLIGIBLE);
        let rounded = kept.map(|(feature, id)| (feature, (weights[id] * 1e3).round() / 1e3));
        Self(rounded.collect())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Returns the index of the best choice; of equal ones, the first.
    pub fn choose(&self, choices: &[Choice]) -> usize {
        let score = |choice: &Choice| {
            let known = choice.features.names().filter_map(|name| self.0.get(name));
            choice.prior + known.sum::<f32>()
        };
        best(choices.iter().map(score))
    }
}

/// Writes the features in order, so that the same data gives the same file.
impl Serialize for Perceptron {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        BTreeMap::from_iter(&self.0).serialize(serializer)
    }
}

fn average_perceptron(mut cases: Vec<(Vec<Choice<Vec<usize>>>, usize)>, size: usize) -> Vec<f32> {
    let (mut weights, mut average) = (vec![0.0; size], vec![0.0; size]);
    let (mut done, total) = (0, EPOCHS * cases.len());
    let mut generator = fastrand::Rng::with_seed(0);
    for _ in 0..EPOCHS {
        generator.shuffle(&mut cases);
        for (choices, right) in &cases {
            let rival = best(choices.iter().enumerate().map(|(index, choice)| {
                let handicap = if index == *right { MARGIN } else { 0.0 };
                choice.prior - handicap + choice.features.iter().map(|&id| weights[id]).sum::<f32>()
            }));
            if rival != *right {
                for (index, step) in [(*right, LEARNING_RATE), (rival, -LEARNING_RATE)] {
                    for &id in &choices[index].features {
                        weights[id] += step;
                        average[id] += step * (1.0 - done as f32 / total as f32);
                    }
                }
            }
            done += 1;
        }
    }
    average
}

fn best(scores: impl Iterator<Item = f32>) -> usize {
    let best = scores.enumerate().min_by(|a, b| b.1.total_cmp(&a.1));
    best.map_or(0, |(index, _)| index)
}
