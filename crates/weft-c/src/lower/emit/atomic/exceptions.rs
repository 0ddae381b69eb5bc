//! The floating-point exceptions of a compound assignment to an atomic object.
//!
//! Only the attempt that is stored may raise any. So all attempts run with traps masked, the environment is then put
//! back as it was, and the arithmetic of the last attempt is done once more.

use weft_ir::{self as ir, Instruction, Op, Value};

use crate::lower::emit::emitter::Emitter;
use crate::lower::emit::operators;
use crate::lower::value::{Place, Update};

pub struct HeldExceptions {
    environment: Value,
    /// The width of the floats that the update computes with.
    bits: u32,
}

impl HeldExceptions {
    /// None if the update raises nothing that the program could see.
    pub fn begin(emit: &mut Emitter<'_>, update: Update) -> Option<HeldExceptions> {
        let float = emit.types.float(emit.types.real_part(update.computation))?;
        if !emit.code.observes_float_exceptions() {
            return None;
        }

        let environment = emit.code.slot(Op::FLOAT_ENVIRONMENT_BYTES, 8);
        // `_Float16` is computed on as `float`.
        let held = HeldExceptions { environment, bits: emit.types.format(float).bits().max(32) };
        held.emit(emit, Op::HoldFloatExceptions);
        Some(held)
    }

    /// `old` holds what the stored attempt began with.
    pub fn raise(self, emit: &mut Emitter<'_>, update: Update, old: Place) {
        self.emit(emit, Op::RestoreFloatEnvironment);

        // The optimizer must neither know the operand nor take the result for unused.
        let operand = emit.load(Place { volatile: true, ..old.without_type() }, update.ty);
        let result = operators::apply(emit, update, operand);
        let sink = emit.temporary(update.ty);
        emit.store(Place { volatile: true, ..sink }, update.ty, result);
    }

    fn emit(&self, emit: &mut Emitter<'_>, op: Op) {
        emit.code.emit(Instruction::new(op, ir::Type::VOID).with_aux(self.bits), &[self.environment]);
    }
}
