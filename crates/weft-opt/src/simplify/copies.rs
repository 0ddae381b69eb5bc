//! A copy of a copy reads the original instead, which usually leaves the temporary dead.

use super::state::Simplifier;
use crate::memory::{Object, Place};
use crate::rules::Rewriter;
use weft_ir::{AliasTag, Op, Promises, Type, Value};

impl Simplifier<'_, '_> {
    /// Where else `reader` would find the bytes of a slot, if they were copied there and the original is unchanged.
    fn original_of(&mut self, reader: Value, bytes: &Place) -> Option<(Value, i64, Place)> {
        let Object::Slot(_) = bytes.object else { return None };
        let copy = self.last_writer(self.versions.before(reader), bytes)?;
        if self.func.op(copy) != Op::MemCopy || self.func.access(copy).volatile {
            return None;
        }
        let distance =
            Some(self.aliases.place(self.func, copy)).filter(|written| written.covers(bytes))?.distance_to(bytes)?;
        let source = self.func.operand(copy, 1);
        let original = self.aliases.place_at(self.func, source, distance, bytes.size, AliasTag::ANY);
        let (since, until) = (self.versions.after(copy), self.versions.before(reader));
        self.versions
            .is_unchanged(self.func, &self.aliases, &original, since, until)
            .then_some((source, distance, original))
    }

    fn read_from(&mut self, reader: Value, operand: usize, source: Value, distance: i64) {
        if self.spend("copies of copies") {
            self.allow_rewrites();
            let distance = self.func.int(Type::I64, distance);
            let pointer = self.build(Op::PtrAdd, Type::PTR, Promises::empty(), &[source, distance]);
            self.func.set_operand(reader, operand, pointer);
        }
    }

    pub fn forward_copy(&mut self, copy: Value) {
        if let Some((source, distance, original)) =
            self.original_of(copy, &self.aliases.block_place(self.func, copy, 1))
            && !self.aliases.overlap(&original, &self.aliases.place(self.func, copy))
            && self.func.access(copy).tag == AliasTag::ANY
        {
            self.read_from(copy, 1, source, distance);
        }
    }

    pub fn forward_arguments(&mut self, call: Value) {
        for index in 0..self.func.call_signature(call).by_value.len() {
            let copied = self.func.call_signature(call).by_value[index];
            let operand = copied.argument as usize + 1;
            let bytes = self.aliases.place_at(
                self.func,
                self.func.operand(call, operand),
                0,
                Some(copied.size.into()),
                AliasTag::ANY,
            );
            if let Some((source, distance, _)) = self.original_of(call, &bytes) {
                self.read_from(call, operand, source, distance);
            }
        }
    }
}
