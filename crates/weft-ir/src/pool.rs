//! Many short lists in one vector, with a free list per size class.
//!
//! A list of length `n` owns the next power of two of cells, so its handle needs no capacity and its
//! cells need no header. A freed chunk's first cell links it to the next free chunk of its class.

use cranelift_entity::EntityRef;

/// A handle to a list in a [`Pool`].
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct List {
    pub start: u32,
    pub len: u32,
}

#[derive(Clone)]
pub(crate) struct Pool<T> {
    cells: Vec<T>,
    /// For each class, one more than the start of its first free chunk, or 0.
    free: Vec<u32>,
}

fn class_of(len: u32) -> usize {
    len.next_power_of_two().trailing_zeros() as usize
}

impl<T: EntityRef> Pool<T> {
    pub fn new() -> Self {
        Pool { cells: Vec::new(), free: Vec::new() }
    }

    #[inline]
    pub fn get(&self, list: List) -> &[T] {
        &self.cells[list.start as usize..][..list.len as usize]
    }

    #[inline]
    pub fn get_mut(&mut self, list: List) -> &mut [T] {
        &mut self.cells[list.start as usize..][..list.len as usize]
    }

    pub fn list_of(&mut self, items: &[T]) -> List {
        if items.is_empty() {
            return List::default();
        }
        let len = items.len() as u32;
        let list = List { start: self.take_chunk(class_of(len)), len };
        self.get_mut(list).copy_from_slice(items);
        list
    }

    pub fn push(&mut self, list: &mut List, item: T) {
        if list.len == 0 {
            list.start = self.take_chunk(0);
        } else if list.len.is_power_of_two() {
            let (old, class) = (list.start, class_of(list.len));
            list.start = self.take_chunk(class + 1);
            self.cells.copy_within(old as usize..(old + list.len) as usize, list.start as usize);
            self.give_chunk(old, class);
        }
        self.cells[(list.start + list.len) as usize] = item;
        list.len += 1;
    }

    /// Shortens the list, and frees the cells that it no longer owns.
    pub fn truncate(&mut self, list: &mut List, len: u32) {
        if len >= list.len {
            return;
        }
        if len == 0 {
            self.give_chunk(list.start, class_of(list.len));
            list.start = 0;
        } else {
            for class in class_of(len)..class_of(list.len) {
                self.give_chunk(list.start + (1 << class), class);
            }
        }
        list.len = len;
    }

    fn take_chunk(&mut self, class: usize) -> u32 {
        match self.free.get(class) {
            Some(&head) if head != 0 => {
                self.free[class] = self.cells[head as usize - 1].index() as u32;
                head - 1
            }
            _ => {
                let start = self.cells.len();
                self.cells.resize(start + (1 << class), T::new(0));
                start as u32
            }
        }
    }

    fn give_chunk(&mut self, start: u32, class: usize) {
        if self.free.len() <= class {
            self.free.resize(class + 1, 0);
        }
        self.cells[start as usize] = T::new(self.free[class] as usize);
        self.free[class] = start + 1;
    }

    pub fn capacity(&self) -> usize {
        self.cells.capacity()
    }

    pub fn shrink_to_fit(&mut self) {
        self.cells.shrink_to_fit();
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::entities::Value;

    #[test]
    fn lists_keep_their_items_and_reuse_freed_cells() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut pool = Pool::new();
        let mut lists = vec![(List::default(), Vec::new()); 8];
        for step in 0..20_000 {
            let (list, model) = &mut lists[random.usize(..8)];
            if random.u32(..8) == 0 || model.len() == 32 {
                model.truncate(random.usize(..=model.len() / 8) * 2);
                pool.truncate(list, model.len() as u32);
            } else {
                model.push(Value::from_u32(step));
                pool.push(list, Value::from_u32(step));
            }
            assert_eq!(pool.get(*list), model);
        }
        assert!(pool.cells.len() < 20_000);
    }
}
