//! The log-probability of a tree, or of all trees that agree with a partial one.

use ndarray::ArrayView2;

use crate::decoder::cached_groups;
use crate::precision::is_huge;
use crate::tree::{UNKNOWN, check, score_of};
use crate::{Decoder, Float, Job, SentenceError, Want};

impl Decoder<'_> {
    /// Sets each job's value to the log-probability of its heads, and any output to the gradient.
    pub fn log_probs<'h, F: Float>(
        self,
        jobs: &mut [Job<F, F>],
        heads_of: impl Fn(usize) -> &'h [i64],
    ) {
        self.subtract_totals(jobs, &heads_of);
        for job in jobs {
            if job.fault.is_none() && is_huge(job.log_partition) {
                self.redo_relative(job, |jobs, _| self.subtract_totals(jobs, &heads_of));
            }
        }
    }

    /// Finds log-probabilities as differences from the log-partitions.
    fn subtract_totals<'h, F: Float>(
        self,
        jobs: &mut [Job<F, F>],
        heads_of: &impl Fn(usize) -> &'h [i64],
    ) {
        let (mut above, mut room) = (Vec::new(), Vec::new());
        for group in cached_groups(jobs) {
            let want = Want::to_fill(group[0].output);
            self.solve(group, want);
            let mut partial = Vec::new();
            for job in group.iter_mut().filter(|job| job.fault.is_none()) {
                let heads = heads_of(job.sentence);
                match check(job.scores, heads, self.projectivity, self.roots, &mut above) {
                    Ok(true) => of_whole_tree(job, heads),
                    Ok(false) => partial.push((job, heads)),
                    Err(fault) => job.fault = Some(fault),
                }
            }
            if !partial.is_empty() {
                self.of_partial_trees(&mut partial, want, &mut room);
            }
        }
    }

    /// Completes solved jobs of equal length, by solving them again with the known heads forced.
    fn of_partial_trees<F: Float>(
        self,
        jobs: &mut [(&mut Job<F, F>, &[i64])],
        want: Want,
        room: &mut Vec<F>,
    ) {
        let (size, area) = (jobs[0].0.scores.nrows(), jobs[0].0.scores.len());
        room.resize(2 * area * jobs.len(), F::zero());
        let mut agreeing = Vec::with_capacity(jobs.len());
        for ((job, heads), squares) in jobs.iter().zip(room.chunks_exact_mut(2 * area)) {
            let (allowed, marginals) = squares.split_at_mut(area);
            allowed.fill(F::neg_infinity());
            for dep in 1..size {
                let (row, scores) = (&mut allowed[dep * size..][..size], job.scores.row(dep));
                match (heads[dep], scores.as_slice()) {
                    (UNKNOWN, Some(scores)) => row.copy_from_slice(scores),
                    (UNKNOWN, None) => row
                        .iter_mut()
                        .zip(scores)
                        .for_each(|(to, &from)| *to = from),
                    (head, _) => row[head as usize] = scores[head as usize],
                }
            }
            let allowed = ArrayView2::from_shape((size, size), allowed).expect("it is a square");
            let wanted = area.min(job.output.len());
            agreeing.push(Job::new(job.sentence, allowed, &mut marginals[..wanted]));
        }
        self.solve(&mut agreeing, want);
        for ((job, _), agreeing) in jobs.iter_mut().zip(agreeing) {
            job.fault = agreeing.fault.map(|fault| match fault {
                SentenceError::NoTree => SentenceError::NoCompletion,
                _ => fault,
            });
            job.value = (agreeing.log_partition - job.log_partition).min(0.0);
            let stride = job.output.len().isqrt();
            for (dep, marginals) in agreeing.output.chunks_exact(size).enumerate().skip(1) {
                for (arc, &marginal) in job.output[dep * stride..].iter_mut().zip(marginals) {
                    *arc = marginal - *arc;
                }
            }
        }
    }
}

/// Completes a solved job whose heads are all known.
fn of_whole_tree<F: Float>(job: &mut Job<F, F>, heads: &[i64]) {
    job.value = (score_of(job.scores, heads) - job.log_partition).min(0.0);
    if !job.output.is_empty() {
        let (size, stride) = (job.words() + 1, job.output.len().isqrt());
        for arc in &mut job.output[..size * stride] {
            *arc = F::zero() - *arc;
        }
        for (dep, &head) in heads[..size].iter().enumerate().skip(1) {
            let arc = &mut job.output[dep * stride + head as usize];
            *arc += F::one();
        }
    }
}
