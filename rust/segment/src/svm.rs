//! A linear support vector machine that starts from a prior, trained by dual coordinate descent
//! (Hsieh et al., 2008). Where the prior makes no mistake it learns nothing, and elsewhere it makes
//! the least change that mends the mistake, which is why a few sentences are enough.

use rustc_hash::FxHashMap;

use crate::weights::{Choice, Weights};

const EPOCHS: usize = 20;

/// Returns weights under which each case's score is above zero if its answer is yes. `variance` says
/// how freely a feature's weight moves, by the first word of its name. No case gains a weight of
/// more than `cost` times that.
pub(crate) fn learn(
    cases: impl IntoIterator<Item = (Choice, bool)>,
    variance: impl Fn(&str) -> f32,
    cost: f32,
) -> Weights {
    let (mut ids, mut variances) = (FxHashMap::default(), Vec::new());
    let mut cases = Vec::from_iter(cases.into_iter().map(|(choice, is_yes)| {
        let features = Vec::from_iter(choice.features.names().map(|name| {
            *ids.entry(name.to_owned()).or_insert_with(|| {
                variances.push(variance(name.split(' ').next().unwrap_or(name)));
                variances.len() - 1
            })
        }));
        let sign = if is_yes { 1.0 } else { -1.0 };
        (choice.prior, features, sign, 0.0_f32)
    }));
    let mut weights = vec![0.0; variances.len()];
    let mut generator = fastrand::Rng::with_seed(0);
    for _ in 0..EPOCHS {
        generator.shuffle(&mut cases);
        for (prior, features, sign, dual) in &mut cases {
            let score = *prior + features.iter().map(|&id| weights[id]).sum::<f32>();
            let norm: f32 = features.iter().map(|&id| variances[id]).sum();
            let new = (*dual + (1.0 - *sign * score) / norm).clamp(0.0, cost);
            for &id in features.iter() {
                weights[id] += (new - *dual) * *sign * variances[id];
            }
            *dual = new;
        }
    }
    Weights::of(ids, &weights)
}
