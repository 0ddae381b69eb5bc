//! Where objects lie, how long they live, and which one a pointer leads to.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use weft_ir::AliasTag;

use super::pointer::{ObjectId, Pointer, Provenance};
use super::restrict::{Lineage, Restriction};
use crate::stop::Reason;

/// Each byte of the program's takes twelve of the interpreter's.
pub const LARGEST_OBJECT: u64 = 16 << 20;
const MOST_LIVE_BYTES: u64 = 64 << 20;
const STACK_SIZE: u64 = 8 << 20;
/// Making or moving this many bytes counts as a step.
pub(super) const BYTES_PER_STEP: u64 = 32;

/// Odd, so that even the first object has no alignment to spare.
const FIRST_ADDRESS: u64 = 0x5500_0000_0001;
const STACK_BASE: u64 = 0x7f00_0000_0001;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Variable,
    ReadOnly,
    Heap,
    Stack,
    /// It has an address but no bytes here: code, or a variable that is too large.
    Opaque,
}

#[derive(Clone, Copy)]
pub(super) struct Byte {
    pub value: u8,
    pub open: u8,
    pub tag: AliasTag,
    pub provenance: Provenance,
}

impl Byte {
    pub const OPEN: Byte = Byte { value: 0, open: u8::MAX, tag: AliasTag::ANY, provenance: Provenance::EXPOSED };
}

pub(super) struct Object {
    pub start: u64,
    pub kind: Kind,
    pub bytes: Vec<Byte>,
    is_exposed: bool,
    /// The `restrict` parameters of unfinished calls that point into it, oldest first.
    pub restrictions: Vec<Restriction>,
}

/// The oldest objects that may be touched. A `pure` or `const` function is kept from those that it did not make.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Reach {
    pub read: ObjectId,
    pub write: ObjectId,
}

pub struct Memory {
    /// Only the living.
    pub(super) objects: FxHashMap<ObjectId, Object>,
    /// By their first address.
    exposed: BTreeMap<u64, ObjectId>,
    pub(super) lineage: Lineage,
    /// Oldest first, which is from the highest address down.
    stack: Vec<ObjectId>,
    stack_pointer: u64,
    free_address: u64,
    next_object: ObjectId,
    live_bytes: u64,
    pub reach: Reach,
    /// Whether a load that breaks a promise is undefined, or only gives an unspecified value.
    pub is_strict: bool,
    /// How many loads have given such a value.
    pub broken_loads: u64,
    /// The steps that long operations stand for.
    pub steps: u64,
}

impl Memory {
    pub fn new() -> Memory {
        Memory {
            objects: FxHashMap::default(),
            exposed: BTreeMap::new(),
            lineage: Lineage::new(),
            stack: Vec::new(),
            stack_pointer: STACK_BASE,
            free_address: FIRST_ADDRESS,
            next_object: ObjectId(1),
            live_bytes: 0,
            reach: Reach::default(),
            is_strict: false,
            broken_loads: 0,
            steps: 0,
        }
    }

    /// Every object so far is older than this one.
    pub fn next_object(&self) -> ObjectId {
        self.next_object
    }

    fn insert(&mut self, object: Object) -> ObjectId {
        let id = self.next_object;
        self.next_object.0 += 1;
        self.live_bytes += object.bytes.len() as u64;
        self.objects.insert(id, object);
        id
    }

    fn remove(&mut self, id: ObjectId) -> Object {
        let object = self.objects.remove(&id).expect("only a living object ends");
        if object.is_exposed {
            self.exposed.remove(&object.start);
        }
        self.live_bytes -= object.bytes.len() as u64;
        object
    }

    /// A new object, whose bits are all open. Even an empty one has an address of its own.
    pub fn allocate(&mut self, kind: Kind, size: u64, align: u64) -> Result<Pointer, Reason> {
        let start;
        if kind == Kind::Stack {
            start = self.stack_pointer.saturating_sub(size.max(1)) / align * align;
            if STACK_BASE - start > STACK_SIZE {
                return Err(Reason::OutOfStack);
            }
            self.stack_pointer = start;
            self.stack.push(self.next_object);
        } else {
            if size > LARGEST_OBJECT || self.live_bytes + size > MOST_LIVE_BYTES {
                return Err(Reason::unsupported("so much memory"));
            }
            start = self.free_address.next_multiple_of(align);
            self.free_address = start + size.max(1);
        }
        self.steps += size / BYTES_PER_STEP;
        let bytes = vec![Byte::OPEN; size as usize];
        let id = self.insert(Object { start, kind, bytes, is_exposed: false, restrictions: Vec::new() });
        Ok(Pointer::to(id, start))
    }

    /// Takes up address space for something whose bytes cannot be reached.
    pub fn reserve(&mut self, size: u64, align: u64) -> Pointer {
        let pointer = self.allocate(Kind::Opaque, 0, align).expect("an empty object fits");
        self.free_address = self.free_address.wrapping_add(size.saturating_sub(1));
        pointer
    }

    pub fn make_read_only(&mut self, pointer: Pointer) {
        self.objects.entry(pointer.provenance.object).and_modify(|object| object.kind = Kind::ReadOnly);
    }

    pub fn stack_pointer(&self) -> u64 {
        self.stack_pointer
    }

    /// Ends the objects that were put on the stack since its pointer had this value.
    pub fn restore_stack(&mut self, address: u64) {
        while let Some(id) = self.stack.pop_if(|id| self.objects[id].start < address) {
            self.remove(id);
        }
        self.stack_pointer = address;
    }

    /// The size of the block that `malloc` gave as this pointer.
    pub fn block_size(&self, pointer: Pointer) -> Result<u64, Reason> {
        let object = self.find(pointer).ok().map(|id| &self.objects[&id]);
        let block = object.filter(|object| object.kind == Kind::Heap && object.start == pointer.address);
        Ok(block.ok_or("release of what is not an allocated block")?.bytes.len() as u64)
    }

    pub fn free(&mut self, pointer: Pointer) -> Result<(), Reason> {
        self.block_size(pointer)?;
        let id = self.find(pointer)?;
        self.check_reach(id, true)?;
        self.remove(id);
        Ok(())
    }

    /// Opens all of a slot's bits.
    pub fn forget(&mut self, slot: Pointer) {
        let object = self.objects.get_mut(&slot.provenance.object).expect("a slot lives as long as its frame");
        object.bytes.fill(Byte::OPEN);
        self.steps += object.bytes.len() as u64 / BYTES_PER_STEP;
    }

    /// Puts a new object in a slot's place, so that the pointers to the old one dangle.
    pub fn renew(&mut self, slot: Pointer) -> Pointer {
        let old = slot.provenance.object;
        let position = self.stack.partition_point(|id| self.objects[id].start > slot.address);
        let object = Object { is_exposed: false, ..self.remove(old) };
        self.stack[position] = self.insert(object);
        Pointer::to(self.stack[position], slot.address)
    }

    /// Notes that a pointer has been seen as a number, from which another may be made.
    pub fn expose(&mut self, provenance: Provenance) {
        if let Some(object) = self.objects.get_mut(&provenance.object) {
            if !std::mem::replace(&mut object.is_exposed, true) {
                self.exposed.insert(object.start, provenance.object);
            }
            for restriction in &mut object.restrictions {
                restriction.is_exposed |= self.lineage.is_based_on(provenance.based_on, restriction.id);
            }
        }
    }

    /// The living object that a pointer was derived from. The address may lie outside it.
    pub fn find(&self, pointer: Pointer) -> Result<ObjectId, &'static str> {
        if pointer.provenance != Provenance::EXPOSED {
            let id = pointer.provenance.object;
            return if self.objects.contains_key(&id) { Ok(id) } else { Err("access to an object whose life is over") };
        }
        let below = self.exposed.range(..=pointer.address).next_back();
        match below {
            Some((start, id)) if pointer.address - start < self.objects[id].bytes.len().max(1) as u64 => Ok(*id),
            _ if pointer.address < 4096 => Err("access through a null pointer"),
            _ => Err("access through a number that is the address of no exposed object"),
        }
    }

    /// How many bytes lie between a pointer and the end of its object.
    pub fn room(&self, pointer: Pointer) -> u64 {
        let Ok(id) = self.find(pointer) else { return 0 };
        let object = &self.objects[&id];
        (object.bytes.len() as u64).saturating_sub(pointer.address.wrapping_sub(object.start))
    }

    /// Whether the pointer is outside its object, in code that the optimizer may have written.
    pub fn tolerates_reading_outside(&self, pointer: Pointer) -> bool {
        !self.is_strict && self.room(pointer) == 0
    }

    pub(super) fn check_reach(&self, id: ObjectId, is_write: bool) -> Result<(), &'static str> {
        if is_write && id < self.reach.write {
            Err("a 'pure' or 'const' function writes memory")
        } else if id < self.reach.read && self.objects[&id].kind != Kind::ReadOnly {
            Err("a 'const' function reads memory")
        } else {
            Ok(())
        }
    }

    /// For output, and for the end of the program.
    pub fn check_side_effect(&self) -> Result<(), &'static str> {
        if self.reach == Reach::default() { Ok(()) } else { Err("a 'pure' or 'const' function has a side effect") }
    }

    /// Gives the value that a `restrict` parameter has for this argument.
    pub fn begin_restriction(&mut self, argument: Pointer) -> Pointer {
        let Provenance { object, based_on } = argument.provenance;
        let Some(restrictions) = self.objects.get_mut(&object).map(|object| &mut object.restrictions) else {
            return argument;
        };
        // Finished calls are left out of the lineage, or `p = f(p)` in a loop would make it ever longer.
        let mut unfinished = restrictions.iter().rev().map(|restriction| restriction.id);
        let parent = unfinished.find(|&id| self.lineage.is_based_on(based_on, id)).unwrap_or_default();
        let id = self.lineage.add(parent);
        restrictions.push(Restriction::new(id));
        Pointer { provenance: Provenance { object, based_on: id }, ..argument }
    }

    pub fn end_restriction(&mut self, parameter: Pointer) {
        if let Some(object) = self.objects.get_mut(&parameter.provenance.object) {
            object.restrictions.retain(|restriction| restriction.id != parameter.provenance.based_on);
        }
    }
}
