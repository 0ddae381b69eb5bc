//! The two tables that find a dominating twin: of a computation, and of a memory access.
//!
//! The walk is in preorder, so an entry that does not dominate the current block never will again. A full table starts
//! afresh, so that it and what it points to stay in the processor's cache. That costs one repetition of each computation.

use crate::limits::scalar::NUMBERING_ENTRIES;
use crate::memory::{Object, Place};
use hashbrown::HashTable;
use rustc_hash::{FxBuildHasher, FxHashMap};
use std::hash::BuildHasher;
use weft_ir::{Block, Dominators, Function, Instruction, Promises, Slot, Symbol, Value};

#[inline]
fn dominates(func: &Function, dominators: &Dominators, value: Value, block: Block) -> bool {
    func.block_of(value).is_some_and(|home| dominators.dominates(home, block))
}

/// About how many of a function's values are computations, or accesses.
fn expected_entries(func: &Function) -> usize {
    NUMBERING_ENTRIES.min(func.value_count() / 3)
}

struct Computation {
    hash: u32,
    value: Value,
}

/// Promises are no part of the key: the dominating twin has run, so it kept whichever it made. But a quiet comparison
/// is no twin of one that signals.
pub struct Numbering {
    table: HashTable<Computation>,
}

/// Gives the same for both orders of two operands.
#[inline]
fn hash_of(instruction: Instruction, operands: &[Value]) -> u32 {
    let mut sum = u64::from(instruction.aux);
    for operand in operands {
        sum = sum.wrapping_add(FxBuildHasher.hash_one(operand));
    }
    FxBuildHasher.hash_one((instruction.op as u8, instruction.ty, sum)) as u32
}

/// The table reads both ends of a 64-bit hash.
#[inline]
fn spread(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}

fn is_twin(func: &Function, known: Value, instruction: Instruction, operands: &[Value]) -> bool {
    let other = func.instruction(known);
    let is_same_operation = other.op == instruction.op && other.ty == instruction.ty && other.aux == instruction.aux;
    if !is_same_operation || (other.promises() ^ instruction.promises()).contains(Promises::SIGNALS) {
        return false;
    }
    func.operands(known).eq(operands.iter().copied())
        || instruction.is_commutative() && func.operand_pair(known) == (operands[1], operands[0])
}

impl Numbering {
    pub fn new(func: &Function) -> Numbering {
        Numbering { table: HashTable::with_capacity(expected_entries(func)) }
    }

    /// A twin that dominates the end of `block` as far as the walk has come.
    pub fn find(
        &self,
        func: &Function,
        dominators: &Dominators,
        block: Block,
        instruction: Instruction,
        operands: &[Value],
    ) -> Option<Value> {
        let hash = hash_of(instruction, operands);
        let is_same = |known: &Computation| known.hash == hash && is_twin(func, known.value, instruction, operands);
        let twin = self.table.find(spread(hash), is_same)?.value;
        dominates(func, dominators, twin, block).then_some(twin)
    }

    /// Makes `value` the one to be found for its computation.
    pub fn record(&mut self, func: &Function, value: Value, operands: &[Value]) {
        self.entry(func, value, func.instruction(value), operands).value = value;
    }

    /// A twin that dominates `value`. If there is none, `value` becomes the one to be found.
    #[inline(always)]
    pub fn find_or_record(
        &mut self,
        func: &Function,
        dominators: &Dominators,
        value: Value,
        instruction: Instruction,
        operands: &[Value],
    ) -> Option<Value> {
        let entry = self.entry(func, value, instruction, operands);
        if entry.value != value && dominates(func, dominators, entry.value, func.block_of(value)?) {
            return Some(entry.value);
        }
        entry.value = value;
        None
    }

    /// The entry for a computation. A new one holds `value`.
    #[inline(always)]
    fn entry(
        &mut self,
        func: &Function,
        value: Value,
        instruction: Instruction,
        operands: &[Value],
    ) -> &mut Computation {
        if self.table.len() == NUMBERING_ENTRIES {
            self.table.clear();
        }
        let hash = hash_of(instruction, operands);
        let is_same = |known: &Computation| known.hash == hash && is_twin(func, known.value, instruction, operands);
        let entry = self.table.entry(spread(hash), is_same, |known| spread(known.hash));
        entry.or_insert(Computation { hash, value }).into_mut()
    }
}

/// What an address counts from.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Start {
    Pointer(Value),
    Slot(Slot),
    Symbol(Symbol),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Address {
    start: Start,
    offset: i64,
}

impl Address {
    #[inline]
    fn of(place: &Place) -> Address {
        let start = match (place.base, place.object) {
            (Some(base), _) => Start::Pointer(base),
            (None, Object::Slot(slot)) => Start::Slot(slot),
            (None, Object::Symbol(symbol)) => Start::Symbol(symbol),
            (None, object) => unreachable!("{object:?} has no start to count from"),
        };
        Address { start, offset: place.offset }
    }
}

#[derive(Clone, Copy)]
struct Link {
    access: Value,
    /// The index of the access before it at the same address.
    earlier: Option<u32>,
}

/// For each address, the loads and stores made there, latest first.
pub struct Accesses {
    /// Indices into `links`.
    latest: FxHashMap<Address, u32>,
    links: Vec<Link>,
}

impl Accesses {
    pub fn new(func: &Function) -> Accesses {
        let expected = expected_entries(func);
        let latest = FxHashMap::with_capacity_and_hasher(expected / 2, FxBuildHasher);
        Accesses { latest, links: Vec::with_capacity(expected) }
    }

    /// Records an access in `block`, and returns the latest one that starts at the same address and dominates it.
    #[inline(always)]
    pub fn follow(
        &mut self,
        func: &Function,
        dominators: &Dominators,
        block: Block,
        access: Value,
        place: &Place,
    ) -> Option<Value> {
        if self.links.len() == NUMBERING_ENTRIES {
            self.links.clear();
            self.latest.clear();
        }

        let mut earlier = self.latest.insert(Address::of(place), self.links.len() as u32);
        while let Some(link) = earlier.map(|index| self.links[index as usize])
            && !dominates(func, dominators, link.access, block)
        {
            earlier = link.earlier;
        }
        self.links.push(Link { access, earlier });
        earlier.map(|index| self.links[index as usize].access)
    }
}
