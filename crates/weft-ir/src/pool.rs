//! Where lists of operands and edges are kept.
//!
//! A list is a handle of one or two words, and most lists fit in it. A longer one owns a chunk of its function's
//! pool: a header with the length and the size class, then the entries. Freed chunks wait on a list per class. The
//! pools' buffers in turn come from free lists that all functions share, and go back there when clean-up is done.
//!
//! The classes follow the histogram in `docs/memory.md`: one for each length up to [`LONGEST_EXACT`], then two
//! for each doubling. A list keeps its chunk until it is empty, so adding and removing cost O(1) in any order.

use crate::entities::{Edge, Value};
use std::sync::{Mutex, MutexGuard, PoisonError};

pub(crate) const LONGEST_EXACT: usize = 8;

/// An unused word of a handle.
const VACANT: u32 = u32::MAX;
/// Set in a handle's first word when the rest of that word is the start of a chunk.
const POOLED: u32 = 1 << 31;
/// A header has the length in this many bits, and the class above them.
const LENGTH_BITS: u32 = 26;
const CLASSES: usize = LONGEST_EXACT + 2 * (LENGTH_BITS - LONGEST_EXACT.ilog2()) as usize + 1;

/// The shared buffers have from 2^4 to 2^9 cells. Larger ones are too rare to be worth holding on to.
const SMALLEST_BUFFER: usize = 16;
const BUFFER_CLASSES: usize = 6;
const SPARES_PER_CLASS: usize = 2;

pub(crate) struct Spares<T> {
    /// Those that no function is using, by size class.
    buffers: [Vec<Vec<T>>; BUFFER_CLASSES],
    /// How often a pool has needed a larger buffer, and how often one was here.
    pub requests: usize,
    pub reuses: usize,
}

impl<T> Spares<T> {
    pub fn cells(&self) -> usize {
        self.buffers.iter().flatten().map(Vec::capacity).sum()
    }
}

pub(crate) trait Entry: Copy + 'static {
    fn from_word(word: u32) -> Self;
    fn word(self) -> u32;
    fn spares() -> MutexGuard<'static, Spares<Self>>;
}

macro_rules! entries {
    ($($type:ident),*) => {$(
        impl Entry for $type {
            #[inline]
            fn from_word(word: u32) -> Self {
                $type::from_bits(word)
            }

            #[inline]
            fn word(self) -> u32 {
                self.as_bits()
            }

            fn spares() -> MutexGuard<'static, Spares<Self>> {
                static SPARES: Mutex<Spares<$type>> =
                    Mutex::new(Spares { buffers: [const { Vec::new() }; BUFFER_CLASSES], requests: 0, reuses: 0 });
                SPARES.lock().unwrap_or_else(PoisonError::into_inner)
            }
        }
    )*};
}
entries!(Value, Edge);

/// A handle to a list in a [`Pool`], which holds up to `N` entries itself.
pub(crate) type List<T, const N: usize> = [T; N];

#[inline]
pub(crate) fn empty<T: Entry, const N: usize>() -> List<T, N> {
    [T::from_word(VACANT); N]
}

/// Leaves an empty list in its place.
pub(crate) fn take<T: Entry, const N: usize>(list: &mut List<T, N>) -> List<T, N> {
    std::mem::replace(list, empty())
}

#[inline]
fn chunk_of<T: Entry, const N: usize>(list: &List<T, N>) -> Option<usize> {
    let word = list[0].word();
    (POOLED..VACANT).contains(&word).then_some((word & !POOLED) as usize)
}

#[inline]
fn length_in_place<T: Entry, const N: usize>(list: &List<T, N>) -> usize {
    list.iter().map(|entry| usize::from(entry.word() != VACANT)).sum()
}

fn class_of(length: usize) -> usize {
    if length <= LONGEST_EXACT {
        return length;
    }
    let power = length.next_power_of_two();
    LONGEST_EXACT + 2 * (power / LONGEST_EXACT).ilog2() as usize - usize::from(length <= power / 4 * 3)
}

fn capacity_of(class: usize) -> usize {
    let Some(above) = class.checked_sub(LONGEST_EXACT) else { return class };
    (LONGEST_EXACT / 2 * (2 + above % 2)) << (above / 2)
}

fn take_buffer<T: Entry>(cells: usize) -> Vec<T> {
    let cells = cells.next_power_of_two().max(SMALLEST_BUFFER);
    let mut spares = T::spares();
    let spare = spares.buffers.get_mut((cells / SMALLEST_BUFFER).ilog2() as usize).and_then(Vec::pop);
    spares.requests += 1;
    spares.reuses += usize::from(spare.is_some());
    drop(spares);
    spare.unwrap_or_else(|| Vec::with_capacity(cells))
}

fn give_buffer<T: Entry>(mut buffer: Vec<T>) {
    let Some(class) = (buffer.capacity() / SMALLEST_BUFFER).checked_ilog2() else { return };
    if let Some(spares) = T::spares().buffers.get_mut(class as usize).filter(|spares| spares.len() < SPARES_PER_CLASS) {
        buffer.clear();
        spares.push(buffer);
    }
}

#[derive(Clone)]
pub(crate) struct Pool<T: Entry> {
    cells: Vec<T>,
    /// For each class, the start of its first free chunk, whose header holds the start of the next.
    free: Option<Box<[u32; CLASSES]>>,
}

impl<T: Entry> Drop for Pool<T> {
    fn drop(&mut self) {
        give_buffer(std::mem::take(&mut self.cells));
    }
}

impl<T: Entry> Pool<T> {
    pub fn new() -> Self {
        Pool { cells: Vec::new(), free: None }
    }

    /// The length and the class of a chunk.
    #[inline]
    fn header(&self, start: usize) -> (usize, usize) {
        let word = self.cells[start].word();
        ((word & ((1 << LENGTH_BITS) - 1)) as usize, (word >> LENGTH_BITS) as usize)
    }

    #[inline]
    fn set_header(&mut self, start: usize, length: usize, class: usize) {
        assert!(length < 1 << LENGTH_BITS, "a list of operands or edges is too long");
        self.cells[start] = T::from_word((class << LENGTH_BITS | length) as u32);
    }

    #[inline]
    pub fn get<'a, const N: usize>(&'a self, list: &'a List<T, N>) -> &'a [T] {
        if list[0].word() < POOLED {
            return &list[..length_in_place(list)];
        }
        match chunk_of(list) {
            Some(start) => &self.cells[start + 1..start + 1 + self.header(start).0],
            None => &[],
        }
    }

    #[inline]
    pub fn get_mut<'a, const N: usize>(&'a mut self, list: &'a mut List<T, N>) -> &'a mut [T] {
        match chunk_of(list) {
            Some(start) => {
                let (length, _) = self.header(start);
                &mut self.cells[start + 1..start + 1 + length]
            }
            None => {
                let length = length_in_place(list);
                &mut list[..length]
            }
        }
    }

    #[inline]
    pub fn list_of<const N: usize>(&mut self, entries: &[T]) -> List<T, N> {
        if entries.len() <= N {
            return std::array::from_fn(|index| entries.get(index).copied().unwrap_or(T::from_word(VACANT)));
        }
        let start = self.take_chunk(entries.len());
        self.cells[start + 1..][..entries.len()].copy_from_slice(entries);
        [T::from_word(POOLED | start as u32); N]
    }

    #[inline]
    pub fn push<const N: usize>(&mut self, list: &mut List<T, N>, entry: T) {
        match list.iter_mut().find(|word| word.word() == VACANT) {
            Some(vacant) => *vacant = entry,
            None => self.push_to_chunk(list, entry),
        }
    }

    fn push_to_chunk<const N: usize>(&mut self, list: &mut List<T, N>, entry: T) {
        let length = self.get(list).len();
        let start = match chunk_of(list).map(|start| (start, self.header(start).1)) {
            Some((start, class)) if length < capacity_of(class) => {
                self.set_header(start, length + 1, class);
                start
            }
            Some((old, _)) => {
                let start = self.take_chunk(length + 1);
                self.cells.copy_within(old + 1..old + 1 + length, start + 1);
                self.give_chunk(old);
                start
            }
            None => {
                let start = self.take_chunk(N + 1);
                self.cells[start + 1..][..N].copy_from_slice(list);
                start
            }
        };
        self.cells[start + 1 + length] = entry;
        *list = [T::from_word(POOLED | start as u32); N];
    }

    /// `length` must not be more than the list has.
    #[inline]
    pub fn truncate<const N: usize>(&mut self, list: &mut List<T, N>, length: usize) {
        match chunk_of(list) {
            Some(start) if length == 0 => {
                self.give_chunk(start);
                *list = empty();
            }
            Some(start) => self.set_header(start, length, self.header(start).1),
            None => list[length..].fill(T::from_word(VACANT)),
        }
    }

    fn take_chunk(&mut self, length: usize) -> usize {
        let class = class_of(length);
        let start = match self.free.as_mut().map(|free| &mut free[class]) {
            Some(head) if *head != VACANT => std::mem::replace(head, self.cells[*head as usize].word()) as usize,
            _ => {
                let start = self.cells.len();
                let end = self.cells.len() + 1 + capacity_of(class);
                if end > self.cells.capacity() {
                    self.move_to(take_buffer(end));
                }
                self.cells.resize(end, T::from_word(VACANT));
                start
            }
        };
        self.set_header(start, length, class);
        start
    }

    fn give_chunk(&mut self, start: usize) {
        let (_, class) = self.header(start);
        let head = &mut self.free.get_or_insert_with(|| Box::new([VACANT; CLASSES]))[class];
        self.cells[start] = T::from_word(std::mem::replace(head, start as u32));
    }

    fn move_to(&mut self, mut buffer: Vec<T>) {
        buffer.extend_from_slice(&self.cells);
        give_buffer(std::mem::replace(&mut self.cells, buffer));
    }

    /// Keeps no room to grow, and lets other functions have the buffer.
    pub fn shrink_to_fit(&mut self) {
        self.free = None;
        self.move_to(Vec::with_capacity(self.cells.len()));
    }

    /// The cells that hold the list's length and entries, beside its handle.
    pub fn cells_of<const N: usize>(&self, list: &List<T, N>) -> usize {
        chunk_of(list).map_or(0, |start| 1 + self.header(start).0)
    }

    pub fn reserved_cells(&self) -> usize {
        self.cells.capacity() + self.free.as_ref().map_or(0, |free| free.len())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn follow_a_model<const N: usize>() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut pool = Pool::new();
        let mut lists = vec![(empty::<Value, N>(), Vec::new()); 8];
        for step in 0..20_000 {
            let (list, model) = &mut lists[random.usize(..8)];
            if random.u32(..8) == 0 || model.len() == 40 {
                model.truncate(random.usize(..=model.len()) * random.usize(..2));
                pool.truncate(list, model.len());
            } else {
                model.push(Value::from_u32(step));
                pool.push(list, Value::from_u32(step));
            }
            assert_eq!(pool.get(list), model);
        }
        assert!(pool.cells.len() < 2_000, "freed chunks are used again");
    }

    #[test]
    fn lists_keep_their_entries_and_reuse_freed_chunks() {
        follow_a_model::<1>();
        follow_a_model::<2>();
    }

    #[test]
    fn a_list_that_hovers_at_the_end_of_its_class_is_not_copied_each_time() {
        let mut pool = Pool::new();
        let entry = Value::from_u32(0);
        let mut list: List<Value, 2> = pool.list_of(&[entry; 65]);
        let chunk = chunk_of(&list);
        pool.truncate(&mut list, 64);
        pool.push(&mut list, entry);
        assert_eq!((chunk_of(&list), pool.cells.len()), (chunk, 97));
    }

    #[test]
    fn every_length_has_a_class_that_holds_it() {
        for length in (1..100).chain([(1 << LENGTH_BITS) - 1]) {
            assert!(class_of(length) < CLASSES && (length..2 * length).contains(&capacity_of(class_of(length))));
        }
    }
}
