//! The counts of shifts that move all lanes alike.
//!
//! The IR shifts by a `splat`, but the machine wants the count alone in a register. The shift asks for that register,
//! and the `splat`, which may stand outside a loop, fills it.

use rustc_hash::FxHashMap;
use weft_ir::{Type, Value};
use weft_mach::Reg;

use crate::select::parts::context::Context;

#[derive(Default)]
pub struct ShiftCounts {
    by_splat: FxHashMap<Value, Reg>,
}

impl ShiftCounts {
    pub fn request(&mut self, cx: &mut Context<'_>, splat: Value) -> Reg {
        cx.request(splat);
        *self.by_splat.entry(splat).or_insert_with(|| cx.code.temporary(Type::I64X2))
    }

    pub fn requested(&self, splat: Value) -> Option<Reg> {
        self.by_splat.get(&splat).copied()
    }
}
