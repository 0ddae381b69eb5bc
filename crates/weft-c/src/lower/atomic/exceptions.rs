//! The floating-point exceptions of a compound assignment to an atomic object.
//!
//! Only the attempt that is stored may raise any. So all attempts run with traps masked, the environment is then put
//! back as it was, and the arithmetic of the last attempt is done once more.

use weft_ir::{self as ir, Instruction, Op, Value};

use crate::lower::context::Lowerer;
use crate::lower::value::{Place, Update};

#[derive(Clone, Copy)]
pub(super) struct SavedEnvironment {
    address: Value,
    /// The width of the floats that the update computes with.
    bits: u32,
}

impl SavedEnvironment {
    fn instruction(self, op: Op) -> Instruction {
        Instruction::new(op, ir::Type::VOID).with_aux(self.bits)
    }
}

impl Lowerer<'_> {
    /// None if the update raises nothing that the program could see.
    pub(super) fn hold_float_exceptions(&mut self, update: Update) -> Option<SavedEnvironment> {
        let float = self.types.float(self.types.real_part(update.computation))?;
        if !self.code.observes_float_exceptions() {
            return None;
        }
        let address = self.code.slot(Op::FLOAT_ENVIRONMENT_BYTES, 8);
        let saved = SavedEnvironment { address, bits: self.types.format(float).bits() };
        self.code.emit(saved.instruction(Op::HoldFloatExceptions), &[address]);
        Some(saved)
    }

    /// `old` holds what the stored attempt began with.
    pub(super) fn raise_float_exceptions(&mut self, saved: SavedEnvironment, update: Update, old: Place) {
        self.code.emit(saved.instruction(Op::RestoreFloatEnvironment), &[saved.address]);

        // The optimizer must neither know the operand nor take the result for unused.
        let operand = self.load(Place { volatile: true, ..old.without_type() }, update.ty);
        let result = self.apply(update, operand);
        let sink = self.temporary(update.ty);
        self.store(Place { volatile: true, ..sink }, update.ty, result);
    }
}
