//! The one thread pool of the process, which can be resized and survives a fork.
//!
//! Rayon's global pool does neither: a forked child inherits it without its threads, and waits
//! for them for ever. Nothing here takes a lock, which a fork could also leave held.

mod watch;

use std::num::NonZeroUsize;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use arc_swap::ArcSwapOption;
use rayon::{ThreadPool, ThreadPoolBuilder};

pub use watch::{Watch, supervise};

/// The environment variable that sets the default number of threads.
pub const VARIABLE: &str = "TREELING_THREADS";

/// More threads than this are taken for a mistake.
pub const MAX_THREADS: usize = 1024;

/// The number of threads, which is zero until it is set or first asked for.
static COUNT: AtomicUsize = AtomicUsize::new(0);
static POOL: ArcSwapOption<Pool> = ArcSwapOption::const_empty();

struct Pool {
    workers: ThreadPool,
    process: u32,
}

/// Returns how many threads [`install`] uses.
pub fn count() -> usize {
    if COUNT.load(Ordering::Relaxed) == 0 {
        set_count(None);
    }
    COUNT.load(Ordering::Relaxed)
}

/// Sets the number of threads for later work. `None` is [`VARIABLE`], or else every usable core.
pub fn set_count(count: Option<NonZeroUsize>) {
    let count = count
        .or_else(count_from_environment)
        .or_else(|| std::thread::available_parallelism().ok())
        .map_or(1, NonZeroUsize::get);
    COUNT.store(count.min(MAX_THREADS), Ordering::Relaxed);
}

fn count_from_environment() -> Option<NonZeroUsize> {
    let text = std::env::var(VARIABLE).ok().filter(|t| !t.is_empty())?;
    let count = text.trim().parse().ok();
    if count.is_none() {
        eprintln!("warning: {VARIABLE}={text} is ignored. Set it to a whole number from 1.");
    }
    count
}

/// Runs `work` so that the rayon calls inside it use this pool.
pub fn install<R: Send>(work: impl FnOnce() -> R + Send) -> R {
    current_pool().workers.install(work)
}

fn current_pool() -> Arc<Pool> {
    let (process, count) = (std::process::id(), count());
    match POOL.load_full() {
        // Dropping a parent's pool would signal threads that this process does not have.
        Some(pool) if pool.process != process => std::mem::forget(pool),
        Some(pool) if pool.workers.current_num_threads() == count => return pool,
        _ => {}
    }
    let workers = ThreadPoolBuilder::new()
        .num_threads(count)
        .thread_name(|index| format!("treeling-{index}"))
        .build()
        .expect("the system should let a process start threads");
    let pool = Arc::new(Pool { workers, process });
    POOL.store(Some(Arc::clone(&pool)));
    pool
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_pool_follows_the_count() {
        for threads in [3, 1, 2] {
            set_count(NonZeroUsize::new(threads));
            assert_eq!(install(rayon::current_num_threads), threads);
        }
    }
}
