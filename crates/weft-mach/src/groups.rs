//! Lists of lists in one allocation.

use std::ops::Index;

/// Items grouped by a dense key. Within a group they keep the order in which they were given.
#[derive(Default)]
pub(crate) struct Groups<T> {
    starts: Vec<u32>,
    items: Vec<T>,
}

impl<T: Copy> Groups<T> {
    /// A counting sort of `pairs`, whose keys are below `keys`.
    pub fn new(keys: usize, pairs: impl Iterator<Item = (usize, T)> + Clone) -> Groups<T> {
        let mut starts = vec![0u32; keys + 2];
        let Some((_, filler)) = pairs.clone().next() else { return Groups { starts, items: Vec::new() } };
        for (key, _) in pairs.clone() {
            starts[key + 2] += 1;
        }
        for key in 2..starts.len() {
            starts[key] += starts[key - 1];
        }
        let mut items = vec![filler; starts[keys + 1] as usize];
        for (key, item) in pairs {
            items[starts[key + 1] as usize] = item;
            starts[key + 1] += 1;
        }
        Groups { starts, items }
    }
}

impl<T> Index<usize> for Groups<T> {
    type Output = [T];

    #[inline]
    fn index(&self, key: usize) -> &[T] {
        &self.items[self.starts[key] as usize..self.starts[key + 1] as usize]
    }
}
