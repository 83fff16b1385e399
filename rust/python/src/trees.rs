use pyo3::prelude::*;

#[pymodule(submodule)]
pub mod trees {
    use std::num::NonZeroUsize;

    use pyo3::prelude::*;

    #[pymodule_export]
    const MAX_THREADS: usize = treeling_threads::MAX_THREADS;

    #[pyfunction]
    fn thread_count() -> usize {
        treeling_threads::count()
    }

    #[pyfunction]
    fn set_thread_count(count: Option<NonZeroUsize>) {
        treeling_threads::set_count(count);
    }
}
