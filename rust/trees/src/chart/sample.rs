//! Random projective trees: each split is drawn in proportion to its inside value.

use treeling_threads::Watch;

use super::arcs::Scale;
use super::cells::Chart;
use super::cells::Table::OutsideLeft;
use super::posterior::{MAX_WORDS_UNMEASURED, in_f64, with_probabilities};
use super::trace::{Side, trace};
use super::{SCRATCH, for_each_group};
use crate::random::{accumulate, draw, generator};
use crate::{Float, Job, Roots, SentenceError, Want, stop_if_cancelled};

/// Fills each job's output, which is `[tree, stride]`, with independent samples.
pub fn sample<F: Float>(
    jobs: &mut [Job<F, i64>],
    stride: usize,
    seed: u64,
    roots: Roots,
    watch: &Watch,
) {
    let mut sampler = Sampler {
        stride,
        seed,
        watch,
        pending: Vec::new(),
        sums: Vec::new(),
    };
    for_each_group(jobs, watch, |group| {
        let positions = group[0].words() + 1;
        let is_long = positions > MAX_WORDS_UNMEASURED;
        SCRATCH.with_borrow_mut(|scratch| {
            if !is_long {
                let chart = &mut Chart::new(scratch, positions, group.len(), OutsideLeft);
                let totals = group.iter().map(|job| Job::new(0, job.scores, &mut []));
                let mut totals: Vec<_> = totals.collect();
                with_probabilities(
                    chart,
                    &mut totals,
                    Scale::Log,
                    Want::Total,
                    0.0,
                    roots,
                    watch,
                );
                for (sentence, (job, total)) in group.iter_mut().zip(totals).enumerate() {
                    let drawn = || sampler.draw(chart, sentence, Scale::Linear, job).err();
                    job.fault = total.fault.or_else(drawn);
                }
            }
            for job in group {
                if is_long || job.fault == Some(SentenceError::TooFarApart) {
                    let chart = &mut Chart::new(scratch, positions, 1, OutsideLeft);
                    let scores = job.scores.mapv(F::widen);
                    let total = &mut Job::new(0, scores.view(), &mut []);
                    let scale = in_f64(chart, total, Want::Total, None, roots, watch);
                    job.fault = scale
                        .and_then(|scale| sampler.draw(chart, 0, scale, job))
                        .err();
                }
            }
        });
    });
}

struct Sampler<'w> {
    stride: usize,
    seed: u64,
    watch: &'w Watch,
    pending: Vec<Side>,
    sums: Vec<f64>,
}

impl Sampler<'_> {
    /// Draws a job's trees from one sentence of a chart, whose inside values are on this `scale`.
    fn draw<C: Float, F>(
        &mut self,
        chart: &Chart<C>,
        sentence: usize,
        scale: Scale,
        job: &mut Job<F, i64>,
    ) -> Result<(), SentenceError> {
        let rng = &mut generator(self.seed, job.sentence);
        self.sums.resize(chart.positions, 0.0);
        for heads in job.output.chunks_exact_mut(self.stride) {
            stop_if_cancelled(self.watch)?;
            trace(
                chart,
                sentence,
                &mut self.pending,
                heads,
                #[inline(always)]
                |splits| {
                    if splits.count == 1 {
                        return 0;
                    }
                    let (sums, all) = (&mut self.sums[..splits.count], 0..splits.count);
                    if scale == Scale::Linear {
                        let parts = all.map(|split| splits.parts(split));
                        accumulate(
                            sums,
                            parts.map(|(first, second)| first.widen() * second.widen()),
                        );
                    } else {
                        let scores = all.map(|split| splits.score(split).widen());
                        let best = scores.clone().fold(f64::MIN, f64::max);
                        accumulate(sums, scores.map(|score| (score - best).exp()));
                    }
                    draw(sums, rng)
                },
            );
        }
        Ok(())
    }
}
