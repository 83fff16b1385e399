//! Long work that reports its progress and can be called off.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

const POLL_INTERVAL: Duration = Duration::from_millis(50);

/// What a piece of work shares with the thread that waits for it.
#[derive(Default)]
pub struct Watch {
    cancelled: AtomicBool,
    done: AtomicUsize,
}

impl Watch {
    /// Returns whether to give up. The result of cancelled work is thrown away, so it may be
    /// incomplete.
    #[inline]
    pub fn is_cancelled(&self) -> bool {
        self.cancelled.load(Ordering::Relaxed)
    }

    /// Counts `items` more as done.
    pub fn advance(&self, items: usize) {
        self.done.fetch_add(items, Ordering::Relaxed);
    }
}

/// Runs `work` on another thread, and calls `poll` on this one, often, with the items done so far.
///
/// An error from `poll` cancels the work and is returned once that has stopped.
pub fn supervise<R: Send, E>(
    work: impl FnOnce(&Watch) -> R + Send,
    mut poll: impl FnMut(usize) -> Result<(), E>,
) -> Result<R, E> {
    let watch = &Watch::default();
    let (running, finished) = mpsc::channel::<()>();
    std::thread::scope(|scope| {
        let worker = scope.spawn(move || {
            let _running = running;
            work(watch)
        });
        while finished.recv_timeout(POLL_INTERVAL) == Err(RecvTimeoutError::Timeout) {
            poll(watch.done.load(Ordering::Relaxed))
                .inspect_err(|_| watch.cancelled.store(true, Ordering::Relaxed))?;
        }
        Ok(worker
            .join()
            .unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_failing_poll_stops_endless_work() {
        let endless = |watch: &Watch| {
            watch.advance(7);
            while !watch.is_cancelled() {
                std::thread::sleep(Duration::from_millis(1));
            }
        };
        let stop_at_progress = |done| if done > 0 { Err(done) } else { Ok(()) };
        assert_eq!(supervise(endless, stop_at_progress), Err(7));
    }
}
