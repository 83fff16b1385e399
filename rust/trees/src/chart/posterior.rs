//! Projective marginals and partition functions, by the fastest arithmetic that proves enough.
//!
//! Scaled probabilities come first, in the caller's type and then in `f64`. Their outside pass
//! bounds the error that the limited range caused. If that could show, they are tried once more
//! with the scale corrected, and after that logs are used.

use fearless_simd::{Level, dispatch};
use treeling_threads::Watch;

use super::arcs::{Scale, load_scores, load_weights, read_marginals};
use super::cells::Chart;
use super::cells::Table::{OutsideLeft, Right};
use super::inside::inside;
use super::outside::outside;
use super::semiring::{Floored, LogSumExp};
use super::{SCRATCH, for_each_group};
use crate::float::MAX_LANES;
use crate::{Fault, Float, Job, MAX_SCORE_DEFICIT, Roots};

/// Writes each job's marginals and log-partition. Neighbours of equal length share the work.
pub fn projective_posteriors<F: Float>(
    jobs: &mut [Job<F, F>],
    scale: Scale,
    roots: Roots,
    watch: &Watch,
) {
    for_each_group(jobs, watch, |group| {
        let drifts = with_probabilities(group, scale, 0.0, roots, watch);
        for (job, drift) in group.iter_mut().zip(drifts) {
            if job.fault == Some(Fault::TooFarApart) {
                with_more_range(job, scale, drift, roots, watch);
            }
        }
    });
}

/// Runs inside-outside on probabilities. Leaves [`Fault::TooFarApart`] on the jobs that need more
/// range, and returns their drifts.
fn with_probabilities<F: Float>(
    group: &mut [Job<F, F>],
    scale: Scale,
    drift: f64,
    roots: Roots,
    watch: &Watch,
) -> [f64; MAX_LANES] {
    SCRATCH.with_borrow_mut(|scratch| {
        let chart = &mut Chart::new(scratch, group[0].words() + 1, group.len(), OutsideLeft);
        for (sentence, job) in group.iter_mut().enumerate() {
            let loaded = dispatch!(Level::new(), simd => {
                load_weights(simd, chart, sentence, job.scores, scale, drift)
            });
            (job.log_partition, job.fault) = (loaded.unwrap_or_default(), loaded.err());
        }
        both_passes(chart, group, roots, watch);
        std::array::from_fn(
            |sentence| match group.get(sentence).and_then(|job| job.fault) {
                Some(Fault::TooFarApart) => drift_of(chart, sentence),
                _ => 0.0,
            },
        )
    })
}

fn both_passes<F: Float>(
    chart: &mut Chart<F>,
    group: &mut [Job<F, F>],
    roots: Roots,
    watch: &Watch,
) {
    let level = Level::new();
    let stopped =
        dispatch!(level, simd => inside::<Floored<F, _>, F, _>(simd, chart, roots, watch)).err();
    // There are half this many spans, and an error in the total may double their effect.
    let floors = F::FLOOR * (chart.positions * chart.positions) as f64;
    let tolerance = F::epsilon().widen();
    for (sentence, job) in group.iter_mut().enumerate() {
        let total = chart.get(chart.at(Right, job.words(), sentence)).widen();
        let in_range = floors * (total + total.recip()) < tolerance;
        job.fault = job
            .fault
            .or(stopped)
            .or((!in_range).then_some(Fault::TooFarApart));
        job.log_partition += total.ln();
    }
    if group.iter().all(|job| job.fault.is_some()) {
        return;
    }
    let sensitivities =
        dispatch!(level, simd => outside::<Floored<F, _>, F, _>(simd, chart, roots, watch));
    for (sentence, job) in group.iter_mut().enumerate() {
        job.fault = job.fault.or(sensitivities.err());
        let (None, Ok(sensitivities)) = (job.fault, sensitivities) else {
            continue;
        };
        let error = floors * (sensitivities[sentence] + 1.0);
        if error < tolerance {
            // What is below the error may be all floor. Arcs that no tree has must come out as 0.
            let error = F::of(error);
            let probability = |marginal: F| {
                if marginal > F::one() {
                    F::one()
                } else if marginal > error {
                    marginal
                } else {
                    F::zero()
                }
            };
            read_marginals(chart, sentence, job.output, probability);
        } else {
            job.fault = Some(Fault::TooFarApart);
        }
    }
}

/// Returns by how much the log of a span's value grows with each word, until it nears the range's
/// end.
#[cold]
fn drift_of<F: Float>(chart: &Chart<F>, sentence: usize) -> f64 {
    let mut drift = 0.0;
    for width in 1..chart.positions {
        let spans = (sentence..chart.row_len(width)).step_by(chart.sentences);
        let values = spans.map(|offset| chart.get(chart.at(Right, width, offset)).widen());
        let log = values.fold(0.0, f64::max).ln();
        if log.abs() > -F::FLOOR.ln() / 2.0 {
            break;
        }
        drift = log / width as f64;
    }
    drift
}

#[cold]
fn with_more_range<F: Float>(
    job: &mut Job<F, F>,
    scale: Scale,
    drift: f64,
    roots: Roots,
    watch: &Watch,
) {
    let scores = job.scores.mapv(|arc| match scale {
        Scale::Log => arc.widen(),
        Scale::Linear => arc.widen().ln(),
    });
    let mut marginals = vec![0.0; scores.len()];
    let mut wide = [Job::new(job.sentence, scores.view(), &mut marginals)];
    if size_of::<F>() < size_of::<f64>() {
        projective_posteriors(&mut wide, Scale::Log, roots, watch);
    } else {
        with_probabilities(&mut wide, Scale::Log, drift, roots, watch);
        if wide[0].fault == Some(Fault::TooFarApart) {
            wide[0].fault = with_logs(&mut wide[0], roots, watch).err();
        }
    }
    (job.log_partition, job.fault) = (wide[0].log_partition, wide[0].fault);
    let rows = job.output.chunks_exact_mut(job.output.len().isqrt());
    for (row, wide_row) in rows.zip(marginals.chunks_exact(scores.ncols())) {
        for (marginal, &wide) in row.iter_mut().zip(wide_row) {
            *marginal = F::of(wide);
        }
    }
}

fn with_logs(job: &mut Job<f64, f64>, roots: Roots, watch: &Watch) -> Result<(), Fault> {
    SCRATCH.with_borrow_mut(|scratch| {
        let chart = &mut Chart::new(scratch, job.words() + 1, 1, OutsideLeft);
        let removed = dispatch!(Level::new(), simd => load_scores(simd, chart, 0, job.scores))?;
        dispatch!(Level::new(), simd => inside::<LogSumExp<_, _>, _, _>(simd, chart, roots, watch))?;
        let total = chart.get(chart.at(Right, job.words(), 0));
        if total == f64::NEG_INFINITY {
            return Err(Fault::NoTree);
        } else if total < -MAX_SCORE_DEFICIT {
            return Err(Fault::TooFarApart);
        }
        dispatch!(Level::new(), simd => outside::<LogSumExp<_, _>, _, _>(simd, chart, roots, watch))?;
        read_marginals(chart, 0, job.output, |marginal| marginal.exp().min(1.0));
        job.log_partition = removed + total;
        Ok(())
    })
}
