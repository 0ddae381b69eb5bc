//! The two tables that find a dominating twin: of a computation, and of a memory access.
//!
//! The walk is in preorder, so an entry that does not dominate the current block never will again. A full table starts
//! afresh, so that it and what it points to stay in the processor's cache. That costs one repetition of each computation.

use crate::memory::{Object, Place};
use hashbrown::HashTable;
use hashbrown::hash_table::Entry;
use rustc_hash::{FxBuildHasher, FxHashMap};
use std::hash::BuildHasher;
use weft_ir::{Block, Dominators, Function, Instruction, Promises, Value};

const MOST_ENTRIES: usize = 7 << 11;

fn dominates(func: &Function, dominators: &Dominators, value: Value, block: Block) -> bool {
    func.block_of(value).is_some_and(|home| dominators.dominates(home, block))
}

/// Promises are no part of the key: the dominating twin has run, so it kept whichever it made. But a quiet comparison
/// is no twin of one that signals.
pub struct Numbering(HashTable<(u32, Value)>);

impl Numbering {
    pub fn new(func: &Function) -> Numbering {
        Numbering(HashTable::with_capacity(MOST_ENTRIES.min(func.value_count() / 4)))
    }

    /// Gives the same for both orders of two operands.
    #[inline]
    pub fn hash(instruction: Instruction, operands: &[Value]) -> u32 {
        let mixed = operands.iter().fold(0_u64, |sum, operand| sum.wrapping_add(FxBuildHasher.hash_one(operand)));
        FxBuildHasher.hash_one((instruction.op as u8, instruction.ty, mixed ^ u64::from(instruction.aux))) as u32
    }

    #[inline]
    fn spread(hash: u32) -> u64 {
        u64::from(hash) << 32 | u64::from(hash)
    }

    #[inline]
    fn is_twin(func: &Function, known: Value, instruction: Instruction, operands: &[Value]) -> bool {
        let other = func.instruction(known);
        (other.op, other.ty, other.aux) == (instruction.op, instruction.ty, instruction.aux)
            && !(other.promises() ^ instruction.promises()).contains(Promises::SIGNALS)
            && (func.operands(known).eq(operands.iter().copied())
                || instruction.is_commutative() && func.operand_pair(known) == (operands[1], operands[0]))
    }

    /// A twin that dominates the end of `block` as far as the walk has come.
    #[inline]
    pub fn find(
        &self,
        func: &Function,
        dominators: &Dominators,
        block: Block,
        instruction: Instruction,
        operands: &[Value],
    ) -> Option<Value> {
        let hash = Self::hash(instruction, operands);
        let found =
            self.0.find(Self::spread(hash), |it| it.0 == hash && Self::is_twin(func, it.1, instruction, operands));
        found.map(|it| it.1).filter(|&twin| dominates(func, dominators, twin, block))
    }

    /// Makes `value` the one to be found for its computation.
    #[inline]
    pub fn record(&mut self, func: &Function, value: Value, operands: &[Value]) {
        if self.0.len() == MOST_ENTRIES {
            self.0.clear();
        }
        let instruction = func.instruction(value);
        let hash = Self::hash(instruction, operands);
        let same = |it: &(u32, Value)| it.0 == hash && Self::is_twin(func, it.1, instruction, operands);
        match self.0.entry(Self::spread(hash), same, |it| Self::spread(it.0)) {
            Entry::Occupied(mut entry) => entry.get_mut().1 = value,
            Entry::Vacant(entry) => _ = entry.insert((hash, value)),
        }
    }
}

/// For each address, the loads and stores made there, latest first.
pub struct Accesses {
    latest: FxHashMap<(u64, i64), u32>,
    /// An access, and the index of the one before it. Entry 0 ends every list.
    chain: Vec<(Value, u32)>,
}

impl Accesses {
    pub fn new(func: &Function) -> Accesses {
        let mut chain = Vec::with_capacity(MOST_ENTRIES.min(func.value_count() / 4));
        chain.push((func.end_of(func.entry()), 0));
        Accesses { latest: FxHashMap::with_capacity_and_hasher(chain.capacity() / 2, FxBuildHasher), chain }
    }

    #[inline]
    fn key(place: &Place) -> (u64, i64) {
        let base = match (place.base, place.object) {
            (Some(base), _) => base.as_u32().into(),
            (None, Object::Slot(slot)) => 1 << 32 | u64::from(slot.as_u32()),
            (None, Object::Symbol(symbol)) => 2 << 32 | u64::from(symbol.as_u32()),
            (None, object) => unreachable!("{object:?} has no start to count from"),
        };
        (base, place.offset)
    }

    /// Records an access, and returns the latest one before it that starts at the same address and dominates it.
    #[inline]
    pub fn follow(&mut self, func: &Function, dominators: &Dominators, access: Value, place: &Place) -> Option<Value> {
        let block = func.block_of(access)?;
        if self.chain.len() == MOST_ENTRIES {
            self.chain.truncate(1);
            self.latest.clear();
        }
        let head = self.latest.entry(Self::key(place)).or_insert(0);
        let mut earlier = *head;
        while earlier != 0 && !dominates(func, dominators, self.chain[earlier as usize].0, block) {
            earlier = self.chain[earlier as usize].1;
        }
        *head = self.chain.len() as u32;
        self.chain.push((access, earlier));
        (earlier != 0).then(|| self.chain[earlier as usize].0)
    }
}
