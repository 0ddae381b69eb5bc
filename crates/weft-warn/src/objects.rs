//! The object that a pointer points into, where its size can be seen.

use cranelift_entity::EntitySet;
use weft_ir::demand::Buffer;
use weft_ir::outline::Role;
use weft_ir::{Attributes, Definition, Function, Linkage, Loc, Op, Slot, Symbols, Type, Value};
use weft_range::Point;

use crate::limits;
use crate::source::{Source, base_of};
use crate::study::Study;

#[derive(Clone, Copy)]
pub enum Size {
    Fixed(u64),
    /// An `i64`.
    Varying(Value),
}

/// A pointer as a sum: it lies `offset` bytes into the object at `base`, and those of `index` more.
pub struct Sum {
    /// For a variable, any constant address within it.
    pub base: Value,
    pub offset: i128,
    pub index: Option<Value>,
}

/// The same, for an object whose size can be seen.
pub struct Located {
    pub base: Value,
    pub size: Size,
    pub offset: i128,
    pub index: Option<Value>,
}

/// The arguments of a call whose product is the size of the object that it returns.
pub fn size_factors(func: &Function, symbols: &Symbols, call: Value) -> impl Iterator<Item = Value> {
    let set = func.callee(call).map_or(0, |callee| symbols[callee].size_arguments);
    let arguments = func.operands(call).skip(1).take((u32::BITS - set.leading_zeros()) as usize).enumerate();
    arguments.filter(move |&(index, value)| set >> index & 1 != 0 && func.ty(value).is_int()).map(|(_, value)| value)
}

/// The size of the object that a value is the address of, or a constant address within.
pub fn size_at(func: &Function, symbols: &Symbols, base: Value) -> Option<Size> {
    let size_in = |value| match func.as_bits(value) {
        Some(bits) => Some(Size::Fixed(bits as u64)),
        None if func.ty(value) == Type::I64 => Some(Size::Varying(value)),
        None => None,
    };
    match func.op(base) {
        Op::SlotAddress => Some(Size::Fixed(func.slots[func.as_slot_address(base)?.0].size)),
        Op::Address => {
            let variable = &symbols[func.as_address(base)?.0];
            let Definition::Data(data) = &variable.definition else { return None };
            // The linker may choose a larger one, or lay several out as one array.
            let is_final = !matches!(variable.linkage, Linkage::Weak | Linkage::Common) && variable.section.is_none();
            if is_final && data.size > 0 { Some(Size::Fixed(data.size)) } else { None }
        }
        Op::Alloca => size_in(func.operand(base, 0)),
        Op::Call => {
            let mut factors = size_factors(func, symbols, base);
            let first = factors.next()?;
            let Some(second) = factors.next() else { return size_in(first) };
            u64::try_from(func.as_bits(first)?.checked_mul(func.as_bits(second)?)?).ok().map(Size::Fixed)
        }
        _ => None,
    }
}

/// None if more than one step varies.
pub fn split(func: &Function, mut pointer: Value) -> Option<Sum> {
    let mut offset = 0;
    let mut index = None;
    for _ in 0..limits::CHAIN {
        match func.op(pointer) {
            Op::Subobject => {}
            Op::PtrAdd => match func.as_i64(func.operand(pointer, 1)) {
                Some(bytes) => offset += i128::from(bytes),
                None if index.is_none() => index = Some(func.operand(pointer, 1)),
                None => return None,
            },
            _ => break,
        }
        pointer = func.operand(pointer, 0);
    }
    let own = func.as_address(pointer).map(|it| it.1).or(func.as_slot_address(pointer).map(|it| it.1));
    Some(Sum { base: pointer, offset: offset + i128::from(own.unwrap_or(0)), index })
}

pub fn locate(func: &Function, symbols: &Symbols, pointer: Value) -> Option<Located> {
    let Sum { base, offset, index } = split(func, pointer)?;
    Some(Located { base, size: size_at(func, symbols, base)?, offset, index })
}

/// The most bytes that there can be from a buffer's pointer, which is `pointer` in the copy, to the end of its member or
/// else of its object.
pub fn room(study: &mut Study<'_>, buffer: Buffer, pointer: Value, point: Point) -> Option<u64> {
    if let Some(member) = buffer.member {
        return Some(member.bytes);
    }
    let Located { size: Size::Fixed(size), mut offset, index, .. } = locate(study.func, study.source.symbols, pointer)?
    else {
        return None;
    };
    if let Some(index) = index {
        let (least_index, _) = study.range(index, point).signed_bounds()?;
        offset += i128::from(least_index);
    }
    Some((i128::from(size) - offset).clamp(0, size.into()) as u64)
}

/// The pointer variables of the original that are somewhere given the address of an object whose size can be seen.
#[derive(Default)]
pub struct Aims {
    slots: EntitySet<Slot>,
}

impl Aims {
    pub fn note_store(&mut self, source: Source<'_>, store: Value) {
        let Source { func, symbols, .. } = source;
        let (target, stored) = func.operand_pair(store);
        if let Some((slot, _)) = func.as_slot_address(target).filter(|_| func.ty(stored) == Type::PTR) {
            let base = base_of(func, stored);
            let is_literal =
                func.as_address(base).is_some_and(|(symbol, _)| symbols[symbol].has(Attributes::MERGEABLE));
            if !is_literal && size_at(func, symbols, base).is_some() {
                self.slots.insert(slot);
            }
        }
    }

    pub fn is_empty(&self) -> bool {
        self.slots.is_empty()
    }

    /// Whether a pointer is read from one of them.
    pub fn covers(&self, func: &Function, pointer: Value) -> bool {
        let base = base_of(func, pointer);
        func.op(base) == Op::Load
            && func.as_slot_address(func.operand(base, 0)).is_some_and(|(slot, _)| self.slots.contains(slot))
    }

    /// Whether the copy may show the room in a buffer.
    pub fn may_have_room(&self, source: Source<'_>, buffer: Buffer) -> bool {
        buffer.member.is_some()
            || locate(source.func, source.symbols, buffer.pointer).is_some()
            || self.covers(source.func, buffer.pointer)
    }
}

/// How a message refers to an object of the copy, and a note on where it comes from.
pub fn introduce(source: Source<'_>, copy: &Function, base: Value) -> (String, Option<(Loc, String)>) {
    let named = |name: &str, location| (format!("'{name}'"), Some((location, format!("'{name}' is declared here"))));
    if let Some((symbol, _)) = copy.as_address(base) {
        let data = &source.symbols[symbol];
        // A `static` in a block has a number after its name, and a literal has nothing but one.
        return match data.name.split('.').next().filter(|name| !name.is_empty()) {
            Some(name) => named(name, data.location),
            None => ("a literal".into(), None),
        };
    } else if let Some((slot, _)) = copy.as_slot_address(base) {
        return match source.variable_in(slot).filter(|variable| variable.role != Role::Literal) {
            Some(variable) => named(source.outline.spelled(variable.name), variable.location),
            None => ("an unnamed object".into(), None),
        };
    }
    ("an allocation".into(), Some((copy.in_source(copy.location(base)), "the memory is allocated here".into())))
}

/// The same for what [`room`] measures.
pub fn introduce_buffer(study: &Study<'_>, buffer: Buffer, pointer: Value) -> (String, Option<(Loc, String)>) {
    match (buffer.member, locate(study.func, study.source.symbols, pointer)) {
        (Some(member), _) => (format!("'{}'", study.source.outline.spelled(member.name)), None),
        (None, Some(Located { base, size: Size::Fixed(_), .. })) => introduce(study.source, study.func, base),
        _ => ("any object".into(), None),
    }
}
