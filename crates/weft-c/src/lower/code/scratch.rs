//! The slots for intermediate values. Each may take kilobytes, so a statement reuses those of the statements before it.

use rustc_hash::FxHashMap;
use weft_ir::Value;

/// A smaller slot serves once, which gives the optimizer the best chance to keep it in registers.
const FEWEST_REUSED_BYTES: u64 = 128;

#[derive(Default)]
pub struct Scratch {
    /// The size and the address of each slot that is in use.
    taken: Vec<(u64, Value)>,
    /// By their size.
    free: FxHashMap<u64, Vec<Value>>,
}

impl Scratch {
    /// The address of a slot that is in use until it is released. `new_slot` is asked if none is free.
    pub fn take(&mut self, bytes: u64, new_slot: impl FnOnce() -> Value) -> Value {
        let address = self.free.get_mut(&bytes).and_then(Vec::pop).unwrap_or_else(new_slot);
        if bytes >= FEWEST_REUSED_BYTES {
            self.taken.push((bytes, address));
        }
        address
    }

    #[inline]
    pub fn mark(&self) -> usize {
        self.taken.len()
    }

    /// Frees the slots that have been taken since the mark.
    #[inline]
    pub fn release(&mut self, mark: usize) {
        while self.taken.len() > mark {
            let (bytes, address) = self.taken.pop().expect("a slot above the mark");
            self.free.entry(bytes).or_default().push(address);
        }
    }
}
