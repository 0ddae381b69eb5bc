//! What the rules for every family of functions ask of the arguments, and the simplest rewrites.

use super::functions::LibraryFunctions;
use super::rewrite::{Outcome, Rewrite};
use crate::choices::choices;
use crate::constant_strings::{Extent, constant_bytes};
use weft_ir::{Computation, Function, Op, Symbols, Type, Value};

pub struct Planner<'a> {
    /// Planning may add constants to it, and nothing else.
    pub func: &'a mut Function,
    pub symbols: &'a Symbols,
    pub library: &'a LibraryFunctions,
    pub favours_size: bool,
}

impl Planner<'_> {
    pub fn number(&self, value: Value) -> Option<u64> {
        self.func.as_bits(value).map(|bits| bits as u64)
    }

    /// The greatest of the constants that a size is chosen from, if none is negative.
    pub fn greatest(&self, mut size: Value) -> Option<u64> {
        if matches!(self.func.op(size), Op::SExt | Op::ZExt) && self.func.ty(self.func.operand(size, 0)) == Type::I32 {
            size = self.func.operand(size, 0);
        }

        let mut greatest = 0;
        for choice in choices(self.func, size)? {
            greatest = greatest.max(u64::try_from(self.func.as_i64(choice)?).ok()?);
        }
        Some(greatest)
    }

    /// A constant string, without its zero.
    pub fn text(&self, string: Value) -> Option<Vec<u8>> {
        let mut bytes = constant_bytes(self.func, self.symbols, string, Extent::STRING)?;
        bytes.pop();
        Some(bytes)
    }

    pub fn is_empty(&self, string: Value) -> bool {
        let first = Extent { most_bytes: 1, stops_at_zero: true };
        constant_bytes(self.func, self.symbols, string, first).is_some_and(|bytes| bytes == [0])
    }

    /// The length that all the constants have which a string is chosen from.
    pub fn length(&self, string: Value) -> Option<u64> {
        let lengths = self.lengths(string)?;
        let &first = lengths.first()?;
        if lengths.iter().all(|&length| length == first) { Some(first) } else { None }
    }

    pub fn greatest_length(&self, string: Value) -> Option<u64> {
        self.lengths(string)?.into_iter().max()
    }

    fn lengths(&self, string: Value) -> Option<Vec<u64>> {
        choices(self.func, string)?.into_iter().map(|choice| Some(self.text(choice)?.len() as u64)).collect()
    }

    pub fn size(&mut self, bytes: u64) -> Value {
        self.func.constant(Type::I64, bytes.into())
    }

    pub fn constant(&mut self, ty: Type, number: u64) -> Rewrite {
        Rewrite::value(self.func.constant(ty, number.into()))
    }

    pub fn advanced(&mut self, pointer: Value, bytes: u64) -> Outcome {
        if bytes == 0 { Outcome::Value(pointer) } else { Outcome::Advanced { pointer, bytes: self.size(bytes) } }
    }

    /// None if the module does not let the function be called.
    pub fn call(&self, function: Computation, arguments: &[Value]) -> Option<Rewrite> {
        let callee = self.library.symbol_for(function)?;
        Some(Rewrite::Call { function, callee, arguments: arguments.into() })
    }
}
