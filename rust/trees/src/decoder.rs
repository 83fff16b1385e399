//! Giving jobs to the algorithm for their kind of tree.

use treeling_threads::Watch;

use crate::float::MAX_LANES;
use crate::precision::{relative_to, solve_in_f64};
use crate::tree::UNKNOWN;
use crate::{Float, Job, Projectivity, Roots, Scale, Want, chart, mst, spanning};

/// A kind of tree, and the watch on the work.
#[derive(Clone, Copy)]
pub struct Decoder<'w> {
    pub projectivity: Projectivity,
    pub roots: Roots,
    pub watch: &'w Watch,
}

impl Decoder<'_> {
    pub fn solve<F: Float>(self, jobs: &mut [Job<F, F>], want: Want) {
        match self.projectivity {
            Projectivity::Projective => {
                chart::solve(jobs, Scale::Log, want, self.roots, self.watch)
            }
            Projectivity::NonProjective => spanning::solve(jobs, want, self.roots, self.watch),
        }
    }

    pub fn best<F: Float>(self, jobs: &mut [Job<F, i64>]) {
        match self.projectivity {
            Projectivity::Projective => chart::best_projective_trees(jobs, self.roots, self.watch),
            Projectivity::NonProjective => mst::solve(jobs, self.roots, self.watch),
        }
    }

    /// Has `solve` do a job again in `f64`, on scores relative to its best tree, which it is also
    /// given. Then no large score that the likely trees share can round the others away.
    #[cold]
    pub fn redo_relative<F: Float>(
        self,
        job: &mut Job<F, F>,
        solve: impl FnOnce(&mut [Job<f64, f64>], &[i64]),
    ) {
        solve_in_f64(job, Scale::Log, |wide| {
            let mut heads = vec![UNKNOWN; wide.scores.nrows()];
            let mut best = [Job::new(0, wide.scores, &mut heads)];
            self.best(&mut best);
            wide.fault = best[0].fault;
            if wide.fault.is_none() {
                let scores = relative_to(wide.scores, &heads);
                let mut relative = [Job::new(wide.sentence, scores.view(), &mut *wide.output)];
                solve(&mut relative, &heads);
                (wide.value, wide.fault) = (relative[0].value, relative[0].fault);
            }
        });
    }
}

/// Returns groups of equally long jobs: few enough that their squares stay in the cache, and enough
/// to fill vectors.
pub fn cached_groups<'j, 's, 'o, F>(
    jobs: &'j mut [Job<'s, 'o, F, F>],
) -> impl Iterator<Item = &'j mut [Job<'s, 'o, F, F>]> {
    let equals = jobs.chunk_by_mut(|a, b| a.words() == b.words());
    equals.flat_map(|equals| {
        let count = ((1 << 14) / equals[0].scores.len()).next_multiple_of(MAX_LANES);
        equals.chunks_mut(count.max(1))
    })
}
