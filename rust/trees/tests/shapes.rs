//! Every size of group and every overhang, with the debug assertions that guard unchecked reads.
//! Python's tests compare the results with oracles.

use ndarray::Array3;
use treeling_threads::{Watch, supervise};
use treeling_trees::{Batch, Complexity, DecodeError, Float, Projectivity, Roots, SentenceError};

/// Makes groups of 8, 4, 2 and 1.
const SENTENCES: usize = 15;

/// Returns each word prefers the one before it, by a `lead` that leaves the other trees no
/// probability.
fn check_chain<F: Float>(size: usize, lead: f64, projectivity: Projectivity, roots: Roots) {
    let score = |(_, dep, head): (usize, usize, usize)| match (dep, head) {
        _ if dep == head + 1 => F::of(lead),
        // A bait that only a cycle could take puts the total out of the range of probabilities.
        (1, 2) if size > 2 => F::of(1.5 * lead),
        _ => F::zero(),
    };
    let scores = Array3::from_shape_fn((SENTENCES, size, size), score);
    let batch = Batch::new(scores.view(), None, Complexity::Cubic).unwrap();
    let watch = Watch::default();

    let mut heads = vec![0; SENTENCES * size];
    batch
        .best_trees(projectivity, roots, &mut heads, &watch)
        .unwrap();
    let mut marginals = vec![F::zero(); scores.len()];
    let mut totals = [F::zero(); SENTENCES];
    batch
        .posteriors(projectivity, roots, &mut marginals, &mut totals, &watch)
        .unwrap();
    for (cell, marginal) in marginals.iter().enumerate() {
        let is_in_tree = heads[cell / size] == (cell % size) as i64;
        assert!(
            (marginal.widen() - f64::from(is_in_tree)).abs() < 1e-5,
            "{size} {lead} {cell}"
        );
    }
}

#[test]
fn a_clear_best_tree_has_all_the_probability() {
    for size in (2..=23).chain([45, 47, 60]) {
        for projectivity in [Projectivity::Projective, Projectivity::NonProjective] {
            for roots in [Roots::One, Roots::Many] {
                for lead in [50.0, 5000.0] {
                    check_chain::<f32>(size, lead, projectivity, roots);
                    check_chain::<f64>(size, lead, projectivity, roots);
                }
            }
        }
    }
}

#[test]
fn cancelled_work_reads_no_further_sentence() {
    let scores = Array3::from_elem((2, 3, 3), f64::NAN);
    let batch = Batch::new(scores.view(), None, Complexity::Cubic).unwrap();
    let mut errors = Vec::new();
    let work = |watch: &Watch| {
        while !watch.is_cancelled() {
            std::thread::yield_now();
        }
        for projectivity in [Projectivity::Projective, Projectivity::NonProjective] {
            errors.push(batch.best_trees(projectivity, Roots::One, &mut [0; 6], watch));
            errors.push(batch.posteriors(
                projectivity,
                Roots::One,
                &mut [0.0; 18],
                &mut [0.0; 2],
                watch,
            ));
        }
    };
    supervise(work, |_| Err(())).unwrap_err();
    let cancelled = |_| {
        Err(DecodeError::Sentence {
            sentence: 0,
            fault: SentenceError::Cancelled,
        })
    };
    assert_eq!(errors, [(); 4].map(cancelled));
}
