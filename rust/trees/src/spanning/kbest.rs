//! The k best spanning trees, by Lawler's partition.
//!
//! The trees other than one just found fall into sets by the first word whose head differs. A set
//! waits under a bound on its scores, and is decoded only if that bound comes to lead.

use ndarray::Array2;
use treeling_threads::Watch;

use crate::agenda::Agenda;
use crate::tree::score_of;
use crate::{Job, Roots, SentenceError, mst};

const FORBIDDEN: f64 = f64::NEG_INFINITY;

/// The trees that agree with tree `parent` before `word`, and give `word` none of some heads.
struct Subset {
    parent: usize,
    word: usize,
    banned: Vec<usize>,
    /// The best of them, once it is known.
    best: Option<Vec<i64>>,
}

/// Writes the best trees to the job's output, which is `[tree, stride]`, as far as there are any.
pub fn kbest(
    job: &mut Job<f64, i64>,
    stride: usize,
    roots: Roots,
    watch: &Watch,
) -> Result<(), SentenceError> {
    let (size, scores) = (job.words() + 1, job.scores);
    let best_arc = |dep: usize, banned: &[usize]| {
        let heads = (0..size).filter(|head| *head != dep && !banned.contains(head));
        heads
            .map(|head| scores[[dep, head]])
            .fold(FORBIDDEN, f64::max)
    };
    // The sum of the best arcs of the words after each one.
    let mut later = vec![0.0; size];
    for dep in (1..size).rev() {
        later[dep - 1] = later[dep] + best_arc(dep, &[]);
    }

    let mut agenda = Agenda::default();
    let all = Subset {
        parent: 0,
        word: 1,
        banned: Vec::new(),
        best: None,
    };
    agenda.push(0.0, all);
    let (mut found, mut allowed) = (0, Array2::zeros(scores.dim()));
    while found * stride < job.output.len()
        && let Some((score, mut subset)) = agenda.pop()
    {
        let Some(heads) = subset.best else {
            allowed.assign(&scores);
            for dep in 1..subset.word {
                allowed.row_mut(dep).fill(FORBIDDEN);
                allowed[[dep, job.output[subset.parent * stride + dep] as usize]] = 0.0;
            }
            for &head in &subset.banned {
                allowed[[subset.word, head]] = FORBIDDEN;
            }
            let mut heads = vec![-1; size];
            let mut best = [Job::new(job.sentence, allowed.view(), &mut heads)];
            mst::solve(&mut best, roots, watch);
            match best[0].fault {
                Some(SentenceError::NoTree) if found > 0 => continue,
                Some(fault) => return Err(fault),
                None => {}
            }
            let score = score_of(scores, &heads);
            subset.best = Some(heads);
            agenda.push(score, subset);
            continue;
        };
        job.output[found * stride..][..size].copy_from_slice(&heads);
        let mut earlier = 0.0;
        for word in 1..size {
            if word >= subset.word {
                let mut banned = std::mem::take(&mut subset.banned);
                banned.push(heads[word] as usize);
                let bound = earlier + best_arc(word, &banned) + later[word];
                if bound > FORBIDDEN {
                    let others = Subset {
                        parent: found,
                        word,
                        banned,
                        best: None,
                    };
                    agenda.push(bound.min(score), others);
                }
            }
            earlier += scores[[word, heads[word] as usize]];
        }
        found += 1;
    }
    Ok(())
}
