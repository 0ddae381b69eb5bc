//! The object that a pointer points into, where its size can be seen.

use weft_ir::{Attributes, Definition, Function, Linkage, Loc, Op, Symbols, Value};

use crate::limits;
use crate::source::Source;

#[derive(Clone, Copy)]
pub enum Size {
    Fixed(u64),
    /// An `i64`.
    Varying(Value),
}

pub struct Located {
    /// The value that the object begins at.
    pub base: Value,
    pub size: Size,
    /// The pointer lies this many bytes into the object, and those of `index` more.
    pub offset: i128,
    pub index: Option<Value>,
}

/// The size of the object that a value is the address of, or a constant address within.
pub fn size_at(func: &Function, symbols: &Symbols, base: Value) -> Option<Size> {
    let argument = |index: usize| func.operands(base).nth(index).filter(|&it| func.ty(it).bits() == 64);
    let size_in = |value| func.as_bits(value).map_or(Size::Varying(value), |bits| Size::Fixed(bits as u64));
    match func.op(base) {
        Op::SlotAddress => Some(Size::Fixed(func.slots[func.as_slot_address(base)?.0].size)),
        Op::Address => {
            let variable = &symbols[func.as_address(base)?.0];
            let Definition::Data(data) = &variable.definition else { return None };
            // The linker may choose a larger one, or lay several out as one array.
            let is_final = !matches!(variable.linkage, Linkage::Weak | Linkage::Common) && variable.section.is_none();
            (is_final && data.size > 0).then_some(Size::Fixed(data.size))
        }
        Op::Alloca => argument(0).map(size_in),
        Op::Call => {
            let callee = Some(&symbols[func.callee(base)?]).filter(|callee| callee.has(Attributes::LIBRARY))?;
            match &*callee.name {
                "malloc" => argument(1).map(size_in),
                "realloc" | "aligned_alloc" => argument(2).map(size_in),
                "calloc" => {
                    let [count, size] = [1, 2].map(|index| func.as_bits(argument(index)?).map(|bits| bits as u64));
                    count?.checked_mul(size?).map(Size::Fixed)
                }
                _ => None,
            }
        }
        _ => None,
    }
}

pub fn locate(func: &Function, symbols: &Symbols, mut pointer: Value) -> Option<Located> {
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
    let size = size_at(func, symbols, pointer)?;
    Some(Located { base: pointer, size, offset: offset + i128::from(own.unwrap_or(0)), index })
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
        let variable = source.outline.variables.iter().find(|variable| variable.slot == slot);
        return match variable {
            Some(variable) => named(source.outline.spelled(variable.name), variable.location),
            None => ("its object".into(), None),
        };
    }
    ("an allocation".into(), Some((copy.in_source(copy.location(base)), "the memory is allocated here".into())))
}
