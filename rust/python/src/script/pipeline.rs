//! Converting a list of strings on all threads. Reading and making Python strings needs the GIL
//! and takes longer than the conversion, so it goes on while other threads convert.

use pyo3::prelude::*;
use pyo3::types::{PyList, PyString};
use rayon::prelude::*;

use super::texts::Texts;

/// Characters in one task. Less than that is not worth waking a thread for.
const TASK: usize = 1 << 13;
/// Tasks in one round, few enough to stay in the processor's cache.
const ROUND: usize = 4;

#[derive(Default)]
struct Task {
    originals: Texts,
    results: Texts,
}

struct Lists {
    originals: Py<PyList>,
    taken: usize,
    results: Py<PyList>,
}

impl Lists {
    /// Hand the tasks' results to Python, and give them new texts. False if none were left.
    fn exchange(&mut self, py: Python, tasks: &mut [Task]) -> PyResult<bool> {
        let (originals, taken_before) = (self.originals.bind(py), self.taken);
        for task in tasks {
            task.results.append_to(self.results.bind(py))?;
            task.originals.clear();
            while task.originals.n_characters() < TASK && self.taken < originals.len() {
                task.originals
                    .push(originals.get_item(self.taken)?.cast::<PyString>()?)?;
                self.taken += 1;
            }
        }
        Ok(self.taken > taken_before)
    }
}

/// `convert` appends the result for one text.
pub fn convert_all(
    originals: Bound<PyList>,
    convert: impl Fn(&[char], &mut Vec<char>) + Sync,
) -> PyResult<Py<PyList>> {
    let py = originals.py();
    let mut lists = Lists {
        originals: originals.unbind(),
        taken: 0,
        results: PyList::empty(py).unbind(),
    };
    let run = |task: &mut Task| task.results.convert(&task.originals, &convert);
    let mut working: [Task; ROUND] = Default::default();
    lists.exchange(py, &mut working)?;
    if working[0].originals.n_characters() < TASK {
        run(&mut working[0]);
        lists.exchange(py, &mut working[..1])?;
        return Ok(lists.results);
    }
    let pipeline = || {
        let mut waiting: [Task; ROUND] = Default::default();
        loop {
            let (has_more, ()) = rayon::join(
                || Python::attach(|py| lists.exchange(py, &mut waiting)),
                || working.par_iter_mut().for_each(run),
            );
            if !has_more? {
                return Python::attach(|py| lists.exchange(py, &mut working));
            }
            std::mem::swap(&mut working, &mut waiting);
        }
    };
    py.detach(|| treeling_threads::install(pipeline))?;
    Ok(lists.results)
}
