//! Whether an instruction may read a vector straight from memory.
//!
//! Most instructions of SSE fault unless an operand of 16 bytes is aligned, so a load is folded into them only where
//! that is certain. A constant needs no choice here: the allocator reads it from the pool where that pays.

use weft_ir::{CodeFlags, Definition, Op, Value};
use weft_mach::Operand;

use crate::select::context::Selector;
use crate::table::{Accepts, Form};

const REGISTER_BYTES: u32 = 16;
/// How many casts and moves between a load and its use are looked through.
const STEPS_SKIPPED: usize = 6;

impl Selector<'_> {
    /// The operand for this position of the instruction: the address that the value is loaded from, or its register.
    pub(in crate::select) fn vector_operand(&mut self, value: Value, form: Form, position: usize) -> Operand {
        let field = &form.row().fields[position];
        let load = if field.accepts.contains(Accepts::ALIGNED_ONLY) {
            self.aligned_load(value)
        } else if field.accepts.contains(Accepts::MEM) {
            self.load_of_low_bytes(value, field.bytes(form.width).into())
        } else {
            None
        };
        self.place_or_register(load, value)
    }

    /// The same for the last operand of most instructions, which is 16 aligned bytes.
    pub(super) fn vector_or_memory(&mut self, value: Value) -> Operand {
        self.place_or_register(self.aligned_load(value), value)
    }

    /// Whether [`Self::vector_or_memory`] would give an address.
    pub(super) fn is_foldable(&self, value: Value) -> bool {
        self.aligned_load(value).is_some()
    }

    /// The load that `value` is, perhaps as other lanes, if reading memory here may replace it.
    pub(super) fn absorbable_vector_load(&self, value: Value) -> Option<Value> {
        self.load_of_low_bytes(value, self.func.ty(value).bytes())
    }

    fn place_or_register(&mut self, load: Option<Value>, value: Value) -> Operand {
        match load {
            Some(load) => self.place_of(load).into(),
            None => self.reg(value).into(),
        }
    }

    /// The load that gives at least so many of the value's low bytes, if reading memory here may replace it.
    fn load_of_low_bytes(&self, mut value: Value, bytes: u32) -> Option<Value> {
        let func = self.func;
        for _ in 0..STEPS_SKIPPED {
            if self.facts[value].uses != 1 || func.ty(value).bytes() < bytes {
                return None;
            }
            value = match func.op(value) {
                Op::Load if self.facts[value].epoch == self.epoch => return Some(value),
                Op::Bitcast | Op::VectorBitcast => func.operand(value, 0),
                Op::Shuffle if self.is_low_part_of_vector(value) => func.operand(value, 0),
                Op::Insert if func.aux(value) == 0 => func.operand(value, 1),
                _ => return None,
            };
        }
        None
    }

    fn aligned_load(&self, value: Value) -> Option<Value> {
        let load = self.load_of_low_bytes(value, REGISTER_BYTES)?;
        if self.func.instruction(load).is_aligned_load() || self.reads_aligned_variable(load) {
            Some(load)
        } else {
            None
        }
    }

    fn reads_aligned_variable(&self, load: Value) -> bool {
        let func = self.func;
        let pointer = func.operand(load, 0);
        let (align, offset) = if let Some((slot, offset)) = func.as_slot_address(pointer) {
            // A caller of such a function may not have aligned the stack.
            let is_trusted = !func.code_options.has(CodeFlags::REALIGN_STACK);
            (if is_trusted { func.slots[slot].align } else { 1 }, offset)
        } else if let Some((symbol, offset)) = func.as_address(pointer) {
            // Another definition may take the place of this one, and be less aligned.
            let data = &self.symbols[symbol];
            let is_ours = matches!(data.definition, Definition::Data(_)) && self.symbols.definition_is_final(symbol);
            (if is_ours { data.align } else { 1 }, offset)
        } else {
            return false;
        };
        align >= REGISTER_BYTES && offset.wrapping_add(func.offset(load).into()) % i64::from(REGISTER_BYTES) == 0
    }
}
