//! Waiting for Rust without holding up other Python threads, or Ctrl-C.

use pyo3::prelude::*;
use treeling_threads::Watch;

/// Shorter work is over before the GIL could be handed on.
const RELEASE_FROM_NANOSECONDS: usize = 5_000;
/// Shorter work need not be interrupted, and would notice the start of a thread.
const SUPERVISE_FROM_NANOSECONDS: usize = 20_000_000;

/// Runs `work`, of about this duration, in the cheapest way that keeps Python responsive.
#[inline]
pub fn wait_for<R: Send>(
    py: Python,
    nanoseconds: usize,
    work: impl FnOnce(&Watch) -> R + Send,
) -> PyResult<R> {
    if nanoseconds < RELEASE_FROM_NANOSECONDS {
        Ok(work(&Watch::default()))
    } else if nanoseconds < SUPERVISE_FROM_NANOSECONDS {
        Ok(py.detach(|| work(&Watch::default())))
    } else {
        supervise(py, None, work)
    }
}

/// Runs `work` until it ends or a signal handler raises. `progress` is told the items done.
pub fn supervise<R: Send>(
    py: Python,
    progress: Option<&Py<PyAny>>,
    work: impl FnOnce(&Watch) -> R + Send,
) -> PyResult<R> {
    let poll = |done: usize| {
        Python::attach(|py| {
            py.check_signals()?;
            progress.map_or(Ok(()), |report| report.call1(py, (done,)).map(drop))
        })
    };
    py.detach(|| treeling_threads::supervise(work, poll))
}
