//! Freed blocks of memory that a thread keeps for its next allocations.
//!
//! Every pass makes and drops a few tables, of about the same sizes as the pass before. glibc keeps only seven tiny blocks
//! of each size at hand, and none for `calloc` or `realloc`. A thread that ends loses its spares, at most about 4 MB.

use std::alloc::Layout;
use std::cell::Cell;
use std::ptr::null_mut;

const LARGEST: usize = 64 << 10;
/// What `malloc` promises, and the distance between the smallest classes.
const GRAIN: usize = 16;
const CLASSES: usize = Class::of_size(LARGEST).index + 1;
/// A class keeps so many bytes, or so many blocks if that is more.
const BYTES_KEPT: usize = 32 << 10;
const BLOCKS_KEPT: usize = 4;

/// Sizes that share blocks. There are four classes to each doubling.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Class {
    index: usize,
    size: usize,
}

impl Class {
    /// None for a block that is never kept.
    #[inline]
    pub fn of(layout: Layout) -> Option<Class> {
        (layout.size() <= LARGEST && layout.align() <= GRAIN).then(|| Class::of_size(layout.size()))
    }

    #[inline]
    const fn of_size(size: usize) -> Class {
        let last = size.saturating_sub(1);
        // Most blocks are tiny, and their classes are evenly spaced.
        if last < 8 * GRAIN {
            return Class { index: last / GRAIN, size: (last / GRAIN + 1) * GRAIN };
        }

        let shift = last.ilog2() - 2;
        let steps = last >> shift;
        Class { index: 4 * (shift - GRAIN.ilog2()) as usize + steps, size: (steps + 1) << shift }
    }

    /// What each block of the class is allocated as.
    #[inline]
    pub fn layout(self) -> Layout {
        Layout::from_size_align(self.size, GRAIN).expect("a small size")
    }
}

/// A list that is linked through the first word of each block.
struct Shelf {
    first: Cell<*mut u8>,
    count: Cell<usize>,
}

thread_local! {
    static SHELVES: [Shelf; CLASSES] =
        const { [const { Shelf { first: Cell::new(null_mut()), count: Cell::new(0) } }; CLASSES] };
}

#[inline]
#[expect(unsafe_code, reason = "the list lives in the freed blocks")]
pub fn take(class: Class) -> Option<*mut u8> {
    SHELVES.with(|shelves| {
        let shelf = &shelves[class.index];
        shelf.count.set(shelf.count.get().checked_sub(1)?);
        // SAFETY: the shelf is not empty, and `keep` wrote this word.
        Some(shelf.first.replace(unsafe { shelf.first.get().cast::<*mut u8>().read() }))
    })
}

/// Returns false, and leaves the block alone, if there are enough spares of its class.
///
/// # Safety
/// The block must have the class's layout, and nobody may use it any more.
#[inline]
#[expect(unsafe_code, reason = "the list lives in the freed blocks")]
pub unsafe fn keep(class: Class, block: *mut u8) -> bool {
    SHELVES.with(|shelves| {
        let shelf = &shelves[class.index];
        let count = shelf.count.get();
        let has_room = count < BLOCKS_KEPT || count * class.size < BYTES_KEPT;
        if has_room {
            // SAFETY: the block is ours, and is large and aligned enough for a pointer.
            unsafe { block.cast::<*mut u8>().write(shelf.first.replace(block)) };
            shelf.count.set(count + 1);
        }
        has_room
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_size_fits_its_class_closely() {
        let mut previous = Class::of_size(1);
        for size in 1..=LARGEST {
            let class = Class::of_size(size);
            assert!(size <= class.size && class.size < size + (size / 4).max(GRAIN), "{size} in {class:?}");
            assert_eq!(class.index, previous.index + usize::from(class.size != previous.size));
            previous = class;
        }
        assert_eq!(previous.index, CLASSES - 1);
    }
}
