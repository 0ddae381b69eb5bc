//! Functions of the C library that the sanitizer's library does not intercept, so that their callers must check.
//!
//! ```text
//!                                               call @__asan_loadN(%from, %n)
//! call @__memcpy_chk(%to, %from, %n, 16)   =>   call @__asan_storeN(%to, %n)
//!                                               call @__memcpy_chk(%to, %from, %n, 16)
//! ```

use crate::instrument::accesses::Direction;
use crate::instrument::library::Library;
use smallvec::{SmallVec, smallvec};
use weft_ir::{Builder, Definition, Function, Op, Symbols, Type, Value};

/// The plain function whose accesses a callee makes.
#[derive(Clone, Copy)]
enum Model {
    Memcpy,
    Memset,
    Strcpy,
}

impl Model {
    fn of(name: &str) -> Option<Model> {
        match name {
            "mempcpy" | "__memcpy_chk" | "__mempcpy_chk" | "__memmove_chk" => Some(Model::Memcpy),
            "__memset_chk" => Some(Model::Memset),
            "stpcpy" | "__strcpy_chk" | "__stpcpy_chk" => Some(Model::Strcpy),
            _ => None,
        }
    }

    fn parameters(self) -> &'static [Type] {
        match self {
            Model::Memcpy => &[Type::PTR, Type::PTR, Type::I64],
            Model::Memset => &[Type::PTR, Type::I32, Type::I64],
            Model::Strcpy => &[Type::PTR, Type::PTR],
        }
    }
}

/// Bytes whose number is known only when the program runs.
pub struct Region {
    pub start: Value,
    pub length: Value,
    pub direction: Direction,
}

pub struct UninterceptedCall {
    pub call: Value,
    model: Model,
}

impl UninterceptedCall {
    pub fn of(func: &Function, symbols: &Symbols, call: Value) -> Option<UninterceptedCall> {
        if func.op(call) != Op::Call {
            return None;
        }
        let callee = &symbols[func.callee(call)?];
        let model = Model::of(&callee.name)?;

        // A program may have its own function of this name, or call it through a declaration of another type.
        let passed = func.operands(call).skip(1).take(model.parameters().len()).map(|argument| func.ty(argument));
        if matches!(callee.definition, Definition::Elsewhere) && passed.eq(model.parameters().iter().copied()) {
            Some(UninterceptedCall { call, model })
        } else {
            None
        }
    }

    /// What is left to check of the call's accesses, the source first.
    pub fn emit_regions(&self, builder: &mut Builder<'_>, library: &Library) -> SmallVec<[Region; 2]> {
        let destination = builder.operand(self.call, 1);
        let source = builder.operand(self.call, 2);
        let written = |length| Region { start: destination, length, direction: Direction::Write };

        match self.model {
            Model::Memcpy => {
                let length = builder.operand(self.call, 3);
                smallvec![Region { start: source, length, direction: Direction::Read }, written(length)]
            }
            Model::Memset => smallvec![written(builder.operand(self.call, 3))],
            Model::Strcpy => {
                // The interceptor of `strlen` checks the source.
                let characters = library.call_for(builder, "strlen", Type::I64, &[source]);
                smallvec![written(builder.with_immediate(Op::Add, characters, 1))]
            }
        }
    }
}
