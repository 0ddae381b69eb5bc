//! How the optimizer asks for parallel work without starting a thread itself.

use std::sync::Mutex;

pub trait Workers {
    /// Runs `task` once for each number below `count`, in any order, and waits for them all.
    fn for_each(&self, count: usize, task: &(dyn Fn(usize) + Sync));
}

/// Works on the calling thread.
pub struct Serial;

impl Workers for Serial {
    fn for_each(&self, count: usize, task: &(dyn Fn(usize) + Sync)) {
        (0..count).for_each(task);
    }
}

/// An item until its task has run, and then the result.
struct Job<T, U> {
    item: Option<T>,
    result: Option<U>,
}

/// Applies `task` to each item, and returns the results in the items' order.
pub(crate) fn map<T: Send, U: Send>(workers: &dyn Workers, items: Vec<T>, task: impl Fn(T) -> U + Sync) -> Vec<U> {
    const UNSHARED: &str = "each job is one task's alone";
    let jobs: Vec<_> = items.into_iter().map(|item| Mutex::new(Job { item: Some(item), result: None })).collect();
    workers.for_each(jobs.len(), &|index| {
        let mut job = jobs[index].lock().expect(UNSHARED);
        job.result = job.item.take().map(&task);
    });
    jobs.into_iter().filter_map(|job| job.into_inner().expect(UNSHARED).result).collect()
}
