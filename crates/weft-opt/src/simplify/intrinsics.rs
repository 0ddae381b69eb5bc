//! An intrinsic is folded on constants, or replaced by its formula once its immediates have become constants.
//!
//! ```text
//! %r = intrinsic shift_left(%a, 3)      =>      %r = shl %a, i32x4 <3>
//! ```

use weft_ir::{Builder, Instruction, Value};

use super::state::Simplifier;

impl Simplifier<'_, '_> {
    pub fn improve_intrinsic(&mut self, instruction: Instruction, operands: &[Value]) -> Option<Value> {
        if let Some(constant) = self.func.fold_intrinsic(instruction, operands) {
            return if self.cx.spend("folded constants") { Some(constant) } else { None };
        }

        let intrinsic = self.func.intrinsic(instruction);
        if self.func.formula_for(intrinsic, operands).is_none() || !self.cx.spend("intrinsics replaced by formulas") {
            return None;
        }
        Some(Builder::before(self.func, self.current).use_intrinsic(intrinsic, operands))
    }
}
