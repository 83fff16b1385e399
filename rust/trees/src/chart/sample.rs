//! Random projective trees: each split is drawn in proportion to its inside value.

use fastrand::Rng;
use treeling_threads::Watch;

use super::SCRATCH;
use super::arcs::Scale;
use super::cells::Chart;
use super::cells::Table::OutsideLeft;
use super::posterior::in_f64;
use super::trace::trace;
use crate::random::{accumulate, draw};
use crate::{Fault, Job, Roots, Want, stop_if_cancelled};

/// Fills the job's output, which is `[tree, stride]`, with independent samples.
pub fn sample(
    job: &mut Job<f64, i64>,
    stride: usize,
    rng: &mut Rng,
    roots: Roots,
    watch: &Watch,
) -> Result<(), Fault> {
    SCRATCH.with_borrow_mut(|scratch| {
        let chart = &mut Chart::new(scratch, job.words() + 1, 1, OutsideLeft);
        let total = &mut Job::new(job.sentence, job.scores, &mut []);
        let scale = in_f64(chart, total, Want::Total, None, roots, watch)?;
        let (pending, mut sums) = (&mut Vec::new(), vec![0.0; chart.positions]);
        for heads in job.output.chunks_exact_mut(stride) {
            stop_if_cancelled(watch)?;
            trace(chart, 0, pending, heads, |splits| {
                let (sums, all) = (&mut sums[..splits.count], 0..splits.count);
                if scale == Scale::Linear {
                    let parts = all.map(|split| splits.parts(split));
                    accumulate(sums, parts.map(|(first, second)| first * second));
                } else {
                    let scores = all.map(|split| splits.score(split));
                    let best = scores.clone().fold(f64::MIN, f64::max);
                    accumulate(sums, scores.map(|score| (score - best).exp()));
                }
                draw(sums, rng)
            });
        }
        Ok(())
    })
}
