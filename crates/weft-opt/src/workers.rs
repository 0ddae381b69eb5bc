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

/// Applies `task` to each item, and returns the results in the items' order.
pub(crate) fn map<T: Send, U: Send>(workers: &dyn Workers, items: Vec<T>, task: impl Fn(T) -> U + Sync) -> Vec<U> {
    const UNSHARED: &str = "each cell is one task's alone";
    let cells: Vec<Mutex<(Option<T>, Option<U>)>> =
        items.into_iter().map(|item| Mutex::new((Some(item), None))).collect();
    workers.for_each(cells.len(), &|index| {
        let mut cell = cells[index].lock().expect(UNSHARED);
        cell.1 = cell.0.take().map(&task);
    });
    cells.into_iter().filter_map(|cell| cell.into_inner().expect(UNSHARED).1).collect()
}
