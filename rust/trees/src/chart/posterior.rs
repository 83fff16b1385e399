//! Projective marginals and partition functions, by the fastest arithmetic that proves enough.
//!
//! Scaled probabilities come first, in the caller's type and then in `f64`. Their outside pass
//! bounds the error that the limited range caused. If that could show, they are tried once more
//! with the scale corrected, and after that logs are used.

use treeling_threads::Watch;

use super::arcs::{Scale, load_scores, load_tangents, load_weights, read_arcs};
use super::cells::Table::{OutsideLeft, Right, Tangents};
use super::cells::{Chart, Table};
use super::inside::{inside, range_of_spans};
use super::outside::outside;
use super::semiring::{Floored, LogSumExp};
use super::{SCRATCH, for_each_group};
use crate::float::MAX_LANES;
use crate::precision::solve_in_f64;
use crate::simd::dispatch;
use crate::{Float, Job, MAX_SCORE_DEFICIT, Roots, SentenceError, Want};

/// A longer sentence seldom stays in range on a guessed scale, and a wasted pass costs much. It
/// goes straight to `f64`, on a scale measured from its spans of up to [`PILOT_WIDTH`].
pub const MAX_WORDS_UNMEASURED: usize = 700;
const PILOT_WIDTH: usize = 192;

/// Writes each job's marginals and log-partition. Neighbours of equal length share the work.
pub fn projective_posteriors<F: Float>(
    jobs: &mut [Job<F, F>],
    scale: Scale,
    roots: Roots,
    watch: &Watch,
) {
    solve(jobs, scale, Want::Marginals, roots, watch);
}

/// Writes what is wanted of each job. Neighbours of equal length share the work.
pub fn solve<F: Float>(
    jobs: &mut [Job<F, F>],
    scale: Scale,
    want: Want,
    roots: Roots,
    watch: &Watch,
) {
    for_each_group(jobs, watch, |group| {
        let positions = group[0].words() + 1;
        let mut drifts = [None; MAX_LANES];
        let is_long = positions > MAX_WORDS_UNMEASURED && scale == Scale::Log;
        if !is_long {
            SCRATCH.with_borrow_mut(|scratch| {
                let chart = &mut Chart::new(scratch, positions, group.len(), last_table(want));
                with_probabilities(chart, group, scale, want, 0.0, roots, watch);
                for (sentence, job) in group.iter().enumerate() {
                    if job.fault == Some(SentenceError::TooFarApart) && F::IS_F64 {
                        drifts[sentence] = Some(drift_of(chart, sentence, positions - 1));
                    }
                }
            });
        }
        for (job, drift) in group.iter_mut().zip(drifts) {
            if is_long || job.fault == Some(SentenceError::TooFarApart) {
                solve_in_f64(job, scale, |wide| {
                    SCRATCH.with_borrow_mut(|scratch| {
                        let chart = &mut Chart::new(scratch, positions, 1, last_table(want));
                        wide.fault = in_f64(chart, wide, want, drift, roots, watch).err();
                    });
                });
            }
        }
    });
}

fn last_table(want: Want) -> Table {
    match want {
        Want::Covariances => Tangents,
        _ => OutsideLeft,
    }
}

/// Solves one job, from a known `drift` if there is one. Returns the scale of the inside values
/// that the chart is left with.
pub fn in_f64(
    chart: &mut Chart<f64>,
    job: &mut Job<f64, f64>,
    want: Want,
    drift: Option<f64>,
    roots: Roots,
    watch: &Watch,
) -> Result<Scale, SentenceError> {
    let (words, group) = (job.words(), std::slice::from_mut(job));
    let drift = match drift {
        Some(drift) => drift,
        None if words >= MAX_WORDS_UNMEASURED => {
            load(chart, group, Scale::Log, Want::Total, 0.0);
            group[0].fault.map_or(Ok(()), Err)?;
            inside_floored::<f64, false>(chart, PILOT_WIDTH, roots, watch)?;
            drift_of(chart, 0, PILOT_WIDTH)
        }
        None => {
            with_probabilities(chart, group, Scale::Log, want, 0.0, roots, watch);
            if group[0].fault != Some(SentenceError::TooFarApart) {
                return group[0].fault.map_or(Ok(Scale::Linear), Err);
            }
            drift_of(chart, 0, words)
        }
    };
    with_probabilities(chart, group, Scale::Log, want, drift, roots, watch);
    match (job.fault, want) {
        (None, _) => return Ok(Scale::Linear),
        (Some(SentenceError::TooFarApart), Want::Covariances) => {
            with_logs::<true>(chart, job, want, roots, watch)?
        }
        (Some(SentenceError::TooFarApart), _) => {
            with_logs::<false>(chart, job, want, roots, watch)?
        }
        (Some(fault), _) => return Err(fault),
    }
    Ok(Scale::Log)
}

/// Loads each job's weights. Returns, for each, a bound on its inside and outside values.
fn load<F: Float>(
    chart: &mut Chart<F>,
    group: &mut [Job<F, F>],
    scale: Scale,
    want: Want,
    drift: f64,
) -> [f64; MAX_LANES] {
    let bounds = dispatch!(simd => load_weights(simd, chart, group, scale, drift));
    if want == Want::Covariances {
        for (sentence, job) in group.iter().enumerate() {
            // The direction may be as large as a mask, and must not lift a weight off the floor.
            let floor = F::of(2.0 * F::FLOOR);
            load_tangents(chart, sentence, job.direction, |weight, slope| {
                if weight > floor {
                    weight * slope
                } else {
                    F::zero()
                }
            });
        }
    }
    bounds
}

#[inline(never)]
fn inside_floored<F: Float, const TANGENTS: bool>(
    chart: &mut Chart<F>,
    widest: usize,
    roots: Roots,
    watch: &Watch,
) -> Result<(), SentenceError> {
    dispatch!(simd => inside::<Floored<F, _, TANGENTS>, F, _>(simd, chart, widest, roots, watch))
}

/// Runs inside-outside on probabilities. Leaves [`SentenceError::TooFarApart`] on the jobs that
/// need more range.
pub fn with_probabilities<F: Float>(
    chart: &mut Chart<F>,
    group: &mut [Job<F, F>],
    scale: Scale,
    want: Want,
    drift: f64,
    roots: Roots,
    watch: &Watch,
) {
    let bounds = load(chart, group, scale, want, drift);
    let words = chart.positions - 1;
    let stopped = match want {
        Want::Covariances => inside_floored::<F, true>(chart, words, roots, watch),
        _ => inside_floored::<F, false>(chart, words, roots, watch),
    };
    // There are half this many spans, and an error in the total may double their effect.
    let floors = F::FLOOR * (chart.positions * chart.positions) as f64;
    let tolerance = F::epsilon().widen();
    let mut is_settled = [false; MAX_LANES];
    for (sentence, job) in group.iter_mut().enumerate() {
        let whole = chart.at(Right, words, sentence);
        let total = chart.get(whole).widen();
        let in_range = floors * (total + total.recip()) < tolerance;
        job.fault =
            (job.fault.or(stopped.err())).or((!in_range).then_some(SentenceError::TooFarApart));
        job.log_partition += total.ln();
        if want == Want::Covariances {
            job.value = chart.get(whole + chart.to_tangents()).widen() / total;
        }
        // Where the bound vouches for a total, it needs no outside pass. A span has seven values.
        let is_proven = want == Want::Total && 7.0 * floors * bounds[sentence] < tolerance * total;
        is_settled[sentence] = is_proven || job.fault.is_some();
    }
    if want == Want::Total && drift == 0.0 && is_settled[..group.len()].contains(&false) {
        // Nor does it where every span lies far above the floors. No arc weighs over 1, so they
        // add at most `words · (2 + largest)²` floors to a span, and a tree has 2 spans a word.
        let ranges = dispatch!(simd => range_of_spans(simd, chart));
        for (is_settled, (least, largest)) in is_settled.iter_mut().zip(ranges) {
            *is_settled |= 2.0 * floors * (2.0 + largest).powi(2) < tolerance * least;
        }
    }
    if !is_settled[..group.len()].contains(&false) {
        return;
    }
    let sensitivities = match want {
        Want::Covariances => {
            dispatch!(simd => outside::<Floored<F, _, true>, F, _>(simd, chart, roots, watch))
        }
        _ => {
            dispatch!(simd => outside::<Floored<F, _, false>, F, _>(simd, chart, roots, watch))
        }
    };
    for (sentence, job) in group.iter_mut().enumerate() {
        if !is_settled[sentence] {
            let errors = sensitivities.map(|all| floors * (all[sentence] + 1.0));
            job.fault = errors
                .and_then(|error| read(chart, sentence, job, want, error))
                .err();
        }
    }
}

/// Writes a job's output from a chart of probabilities, whose floors added at most `error`.
fn read<F: Float>(
    chart: &Chart<F>,
    sentence: usize,
    job: &mut Job<F, F>,
    want: Want,
    error: f64,
) -> Result<(), SentenceError> {
    let mut in_range = error < F::epsilon().widen();
    // What is below the error may be all floor. Arcs that no tree has must come out as 0.
    let error = F::of(error);
    match want {
        Want::Marginals if in_range => read_arcs(chart, sentence, job.output, |arc| {
            let marginal = chart.get(arc);
            let marginal = if marginal > F::one() {
                F::one()
            } else {
                marginal
            };
            if marginal > error {
                marginal
            } else {
                F::zero()
            }
        }),
        Want::Covariances if in_range => read_arcs(chart, sentence, job.output, |arc| {
            let tangent = chart.get(arc + chart.to_tangents());
            let covariance = if chart.get(arc) > error {
                tangent
            } else {
                F::zero()
            };
            in_range &= covariance.is_finite();
            covariance
        }),
        _ => {}
    }
    in_range.then_some(()).ok_or(SentenceError::TooFarApart)
}

/// Returns by how much the log of a span's value grows with each word, up to `widest` or until it
/// nears the range's end.
#[cold]
fn drift_of<F: Float>(chart: &Chart<F>, sentence: usize, widest: usize) -> f64 {
    let mut drift = 0.0;
    for width in 1..=widest {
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

fn with_logs<const TANGENTS: bool>(
    chart: &mut Chart<f64>,
    job: &mut Job<f64, f64>,
    want: Want,
    roots: Roots,
    watch: &Watch,
) -> Result<(), SentenceError> {
    let words = job.words();
    dispatch!(simd => load_scores(simd, chart, std::slice::from_mut(job)));
    job.fault.map_or(Ok(()), Err)?;
    if TANGENTS {
        load_tangents(chart, 0, job.direction, |_, slope| slope);
    }
    dispatch!(simd => inside::<LogSumExp<_, _, TANGENTS>, _, _>(simd, chart, words, roots, watch))?;
    let whole = chart.at(Right, words, 0);
    let total = chart.get(whole);
    if total == f64::NEG_INFINITY {
        return Err(SentenceError::NoTree);
    } else if total < -MAX_SCORE_DEFICIT {
        return Err(SentenceError::TooFarApart);
    }
    job.log_partition += total;
    if want == Want::Total {
        return Ok(());
    }
    dispatch!(simd => outside::<LogSumExp<_, _, TANGENTS>, _, _>(simd, chart, roots, watch))?;
    if TANGENTS {
        job.value = chart.get(whole + chart.to_tangents());
    }
    read_arcs(chart, 0, job.output, |arc| {
        let marginal = chart.get(arc).exp().min(1.0);
        match TANGENTS && marginal > 0.0 {
            true => marginal * chart.get(arc + chart.to_tangents()),
            false => marginal,
        }
    });
    Ok(())
}
