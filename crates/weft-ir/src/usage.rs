//! The unit of the memory reports.

/// In bytes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Usage {
    pub live: usize,
    /// Held, whether live, dead or never used.
    pub reserved: usize,
}

impl Usage {
    pub fn count<T>(&mut self, live: usize, reserved: usize) {
        self.live += live * size_of::<T>();
        self.reserved += reserved * size_of::<T>();
    }

    pub fn count_vec<T>(&mut self, vec: &Vec<T>) {
        self.count::<T>(vec.len(), vec.capacity());
    }
}
