//! The floating-point exceptions of a compound assignment to an atomic object.
//!
//! Only the attempt that is stored may raise any. So all attempts run with traps masked, the environment is then put
//! back as it was, and the arithmetic of the last attempt is done once more.

use weft_ir::{self as ir, InlineAsm, Value};

use crate::lower::context::Lowerer;
use crate::lower::value::{Place, Update};

/// Two copies of the SSE control word, then the x87's environment.
const ENVIRONMENT_BYTES: u64 = 8 + 28;
const HOLD_SSE: &str = "stmxcsr (%0); stmxcsr 4(%0); orl $0x1f80, 4(%0); ldmxcsr 4(%0)";
const RESTORE_SSE: &str = "ldmxcsr (%0)";
/// Storing the environment also masks every trap.
const HOLD_X87: &str = "fnstenv 8(%0)";
const RESTORE_X87: &str = "fldenv 8(%0)";
/// The environment says which of these are in use, so none may be.
const X87_STACK: [&str; 8] = ["st", "st(1)", "st(2)", "st(3)", "st(4)", "st(5)", "st(6)", "st(7)"];

#[derive(Clone, Copy)]
pub(super) struct SavedEnvironment {
    address: Value,
    includes_x87: bool,
}

impl Lowerer<'_> {
    /// None if the update raises nothing that the program could see.
    pub(super) fn hold_float_exceptions(&mut self, update: Update) -> Option<SavedEnvironment> {
        let float = self.types.float(self.types.real_part(update.computation))?;
        if !self.code.observes_float_exceptions() {
            return None;
        }
        // libgcc raises some exceptions of `_Float128` in the x87.
        let saved = SavedEnvironment {
            address: self.code.slot(ENVIRONMENT_BYTES, 4),
            includes_x87: self.types.format(float).bits() > 64,
        };
        self.on_environment(saved, HOLD_SSE, HOLD_X87);
        Some(saved)
    }

    /// `old` holds what the stored attempt began with.
    pub(super) fn raise_float_exceptions(&mut self, saved: SavedEnvironment, update: Update, old: Place) {
        // The optimizer must neither know the operand nor take the result for unused.
        let old = self.address(old);
        self.opaque_use("", old, &[]);
        self.on_environment(saved, RESTORE_SSE, RESTORE_X87);
        let operand = self.load(Place::untyped(old), update.ty);
        let result = self.apply(update, operand);
        let result = self.in_memory(result, update.ty);
        let result = self.address(result);
        self.opaque_use("", result, &[]);
    }

    fn on_environment(&mut self, saved: SavedEnvironment, sse: &str, x87: &str) {
        self.opaque_use(sse, saved.address, &[]);
        if saved.includes_x87 {
            self.opaque_use(x87, saved.address, &X87_STACK);
        }
    }

    /// Assembly that may read and write what the pointer points to.
    fn opaque_use(&mut self, template: &str, pointer: Value, clobbers: &[&str]) {
        let operand = ir::AsmOperand { constraint: "r".into(), ty: ir::Type::PTR, is_output: false, in_memory: false };
        let asm = InlineAsm {
            template: template.into(),
            operands: vec![operand],
            clobbers: clobbers.iter().chain(&["memory"]).map(|&name| name.into()).collect(),
            ..InlineAsm::default()
        };
        self.emit_asm(asm, &[pointer]);
    }
}
