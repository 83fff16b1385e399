//! Romanising a list of strings on several threads. Reading and making Python strings needs the
//! GIL and takes as long as the conversion, so threads take turns at it while the others convert.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use pyo3::prelude::*;
use pyo3::types::{PyList, PyString};
use rayon::prelude::*;
use treeling_script::Scheme;

use super::texts::Texts;

/// The number of characters in one turn, few enough to stay in a core's own cache.
const TURN: usize = 1 << 15;
/// The most threads that romanise. More would only queue for the GIL.
const MAX_THREADS: usize = 3;

/// The list to romanise, and what the threads share while they do.
struct SharedWork<'a> {
    originals: Py<PyList>,
    results: Py<PyList>,
    length: usize,
    taken: AtomicUsize,
    /// Threads wait here, awake, because waking from a wait for the GIL takes longer than a turn.
    is_busy: AtomicBool,
    scheme: &'a Scheme,
}

impl SharedWork<'_> {
    /// Fills `texts` with the next strings, and returns the index of the first. It needs the turn.
    fn take(&self, py: Python, texts: &mut Texts) -> PyResult<usize> {
        let first = self.taken.load(Ordering::Relaxed);
        let mut next = first;
        texts.clear();
        while texts.n_characters() < TURN && next < self.length {
            texts.push(self.originals.bind(py).get_item(next)?.cast::<PyString>()?)?;
            next += 1;
        }
        self.taken.store(next, Ordering::Relaxed);
        Ok(first)
    }

    fn is_all_taken(&self) -> bool {
        self.taken.load(Ordering::Relaxed) == self.length
    }

    fn wait_for_turn(&self) {
        while self.is_busy.swap(true, Ordering::Acquire) {
            std::thread::yield_now();
        }
    }

    fn end_turn(&self) {
        self.is_busy.store(false, Ordering::Release);
    }

    fn work(&self) -> PyResult<()> {
        let (mut originals, mut results) = (Texts::default(), Texts::default());
        let mut romanize = self.scheme.romanizer();
        self.wait_for_turn();
        let outcome = Python::attach(|py| {
            while !self.is_all_taken() {
                let first = self.take(py, &mut originals)?;
                py.detach(|| {
                    self.end_turn();
                    results.convert(&originals, &mut romanize);
                    self.wait_for_turn();
                });
                results.write_to(self.results.bind(py), first)?;
            }
            Ok(())
        });
        self.end_turn();
        outcome
    }
}

/// Returns the romanisation of each string.
pub fn romanize_all(originals: Bound<PyList>, scheme: &Scheme) -> PyResult<Py<PyList>> {
    let (py, length) = (originals.py(), originals.len());
    let job = SharedWork {
        originals: originals.unbind(),
        results: PyList::new(py, (0..length).map(|_| py.None()))?.unbind(),
        length,
        taken: AtomicUsize::new(0),
        is_busy: AtomicBool::new(false),
        scheme,
    };
    // The first turn is the caller's: a short list is not worth waking a thread for.
    let (mut texts, mut results) = (Texts::default(), Texts::default());
    job.take(py, &mut texts)?;
    results.convert(&texts, scheme.romanizer());
    results.write_to(job.results.bind(py), 0)?;
    if !job.is_all_taken() {
        let workers = (0..treeling_threads::count().min(MAX_THREADS)).into_par_iter();
        py.detach(|| treeling_threads::install(|| workers.try_for_each(|_| job.work())))?;
    }
    Ok(job.results)
}
