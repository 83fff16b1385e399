//! An averaged perceptron that starts from a prior. Where the prior makes no mistake, it learns
//! nothing, which is why a few sentences are enough.

use rustc_hash::FxHashMap;

use crate::weights::{Choice, Weights, best};

const EPOCHS: usize = 10;
/// The size of an update. Beside a prior of 1, one mistake with ten features is nearly enough to
/// change a decision.
const LEARNING_RATE: f32 = 0.1;
/// A right choice that leads by less than this counts as a mistake.
const MARGIN: f32 = 0.9;

/// Returns the trained perceptron. Each case is its choices, and the index of the right one.
pub(crate) fn learn(cases: impl IntoIterator<Item = (Vec<Choice>, usize)>) -> Weights {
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
    Weights::of(ids, &weights)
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
