//! A linear model over named features, which adds to the prior of the rules.

use std::collections::BTreeMap;
use std::fmt::{Arguments, Write};

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize, Serializer};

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

    pub fn names(&self) -> impl Iterator<Item = &str> {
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
pub(crate) struct Weights(FxHashMap<String, f32>);

impl Weights {
    /// Returns the weights that matter, rounded. `ids` has each feature's index in `weights`.
    pub fn of(ids: FxHashMap<String, usize>, weights: &[f32]) -> Self {
        let kept = ids
            .into_iter()
            .filter(|&(_, id)| weights[id].abs() > NEGLIGIBLE);
        let rounded = kept.map(|(feature, id)| (feature, (weights[id] * 1e3).round() / 1e3));
        Self(rounded.collect())
    }

    pub fn iter(&self) -> impl Iterator<Item = (&str, f32)> {
        self.0.iter().map(|(name, &weight)| (name.as_str(), weight))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Returns the index of the best choice; of equal ones, the first.
    pub fn choose(&self, choices: &[Choice]) -> usize {
        best(choices.iter().map(|choice| self.score(choice)))
    }

    pub fn says_yes(&self, choice: &Choice) -> bool {
        self.score(choice) > 0.0
    }

    fn score(&self, choice: &Choice) -> f32 {
        let known = choice.features.names().filter_map(|name| self.0.get(name));
        choice.prior + known.sum::<f32>()
    }
}

/// Writes the features in order, so that the same data gives the same file.
impl Serialize for Weights {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        BTreeMap::from_iter(&self.0).serialize(serializer)
    }
}

pub(crate) fn best(scores: impl Iterator<Item = f32>) -> usize {
    let best = scores.enumerate().min_by(|a, b| b.1.total_cmp(&a.1));
    best.map_or(0, |(index, _)| index)
}
