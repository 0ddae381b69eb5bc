//! The caller's side of a call.

use smallvec::{SmallVec, smallvec};
use weft_ir::{self as ir, Attributes, ByValue, Op, Signature, Value};
use weft_target::{Convention, Passing};

use super::context::Lowerer;
use super::linking::is_wrapper;
use super::passing::{self, Classifier, Naming};
use super::pieces::PieceValues;
use super::value::{Fate, Place, Rvalue, Shape};
use crate::builtin::Builtin;
use crate::tree::{Expr, ExprFlags, ExprId, ExprKind};
use crate::types::Type;
use crate::unit::{Definition, GlobalFlags, GlobalId};

/// A call whose arguments have been evaluated.
pub(super) struct Call<'c> {
    pub callee: Value,
    /// With the convention and the variadic flags. The rest is filled in as the values are taken apart.
    pub signature: Signature,
    pub result: Type,
    pub arguments: &'c [(Rvalue, Type)],
    /// How many of them are not among those that `...` stands for.
    pub named_count: usize,
    pub vector_bytes: u64,
    /// Where the result should go, if the callee has no other way to reach that place.
    pub destination: Option<Place>,
}

impl Lowerer<'_> {
    pub(super) fn call(&mut self, expr: &Expr, callee: ExprId, arguments: &[ExprId], fate: Fate) -> Rvalue {
        let named = self.named_callee(callee);
        let global = named.map(|id| &self.unit.globals[id]);
        let pointer = if named.is_none() { Some(self.scalar(callee)) } else { None };
        let is_pack =
            |&id: &ExprId| matches!(self.body[id].kind, ExprKind::Builtin { builtin: Builtin::VaArgPack, .. });
        let forwards_pack = arguments.last().is_some_and(is_pack);
        let arguments = &arguments[..arguments.len() - usize::from(forwards_pack)];
        // From last to first, like GCC: programs that depend on the order by mistake were tested with it.
        let is_fortified = self.marks_members() && global.is_some_and(is_wrapper);
        let evaluate =
            |&id: &ExprId| (if is_fortified { self.wrapper_argument(id) } else { self.value(id) }, self.body[id].ty);
        let mut values: SmallVec<[_; 8]> = arguments.iter().rev().map(evaluate).collect();
        values.reverse();
        self.code.location = expr.loc;
        if let Some(global) = global {
            self.outline_call(global, arguments, &values);
        }

        let library = global.filter(|global| !is_wrapper(global) && !forwards_pack).and_then(|global| global.library);
        // What a call becomes may end in a call of the plain name, which an `asm` label has ruled out.
        let link_name = global.and_then(|global| global.link_name());
        let library = library.filter(|&name| link_name.is_none_or(|link_name| link_name == name));
        if let Some(result) = library.and_then(|name| self.library_call(name, expr.ty, &values)) {
            return result;
        }
        let may_print = matches!(fate, Fate::Dropped) && self.options.optimize;
        if library.filter(|_| may_print).and_then(|name| self.print_simply(name, &values)).is_some() {
            return Rvalue::Void;
        }
        let declared = self.types.pointee(self.body[callee].ty).and_then(|ty| self.types.signature(ty));
        let declared = declared.expect("a callee points to a function");
        if forwards_pack && declared.convention != self.code.signature.convention {
            self.error("passing '__builtin_va_arg_pack ()' under another calling convention is not supported");
        }
        let has_body = global.is_some_and(|global| matches!(global.definition, Definition::Function));
        let variadic = declared.variadic || !declared.prototyped && !has_body;
        let pointer = pointer.unwrap_or_else(|| {
            let symbol =
                self.module.callee(self.unit, self.names, named.expect("a callee without a pointer has a name"));
            self.code.address(symbol, 0)
        });
        let result = self.emit_call(Call {
            callee: pointer,
            signature: Signature { convention: declared.convention, variadic, forwards_pack, ..Signature::default() },
            result: expr.ty,
            arguments: &values,
            named_count: if declared.variadic { self.types.parameters(declared).len() } else { values.len() },
            vector_bytes: passing::vector_bytes(self.options, global),
            destination: if let Fate::StoredIn(place) = fate { Some(place) } else { None },
        });
        if global.map_or_else(|| self.is_no_return_pointer(callee), |it| it.flags.contains(GlobalFlags::NORETURN)) {
            self.code.end_with(Op::Unreachable, &[]);
        }
        result
    }

    /// Whether the callee is read from an object that is declared `noreturn`.
    fn is_no_return_pointer(&self, mut callee: ExprId) -> bool {
        loop {
            match self.body[callee].kind {
                ExprKind::AddressOf(inner) | ExprKind::Deref(inner) => callee = inner,
                ExprKind::Load(object) => {
                    let is_cast = self.body[callee].flags.contains(ExprFlags::CAST);
                    return !is_cast && self.types.variant(self.body[object].ty).no_return;
                }
                _ => return false,
            }
        }
    }

    pub(super) fn named_callee(&self, mut callee: ExprId) -> Option<GlobalId> {
        loop {
            match self.body[callee].kind {
                ExprKind::AddressOf(inner) | ExprKind::Deref(inner) => callee = inner,
                ExprKind::Global(global) => return self.types.signature(self.unit.globals[global].ty).map(|_| global),
                _ => return None,
            }
        }
    }

    pub(super) fn helper_address(&mut self, name: &str, attributes: Attributes) -> Value {
        let symbol = self.module.named(name, attributes | Attributes::FUNCTION);
        self.code.address(symbol, 0)
    }

    /// Calls a function that the source need not have declared.
    pub(super) fn call_named(&mut self, name: &str, result: Type, arguments: &[(Rvalue, Type)]) -> Rvalue {
        let callee = self.helper_address(name, Attributes::empty());
        self.emit_call(Call {
            callee,
            signature: Signature::default(),
            result,
            arguments,
            named_count: arguments.len(),
            vector_bytes: 0,
            destination: None,
        })
    }

    /// The same, where all that is passed is of a type that a register holds.
    pub(super) fn call_helper(&mut self, name: &str, result: ir::Type, arguments: &[Value]) -> Value {
        let callee = self.helper_address(name, Attributes::empty());
        self.code.call(&Signature::returning(result), callee, arguments)
    }

    fn emit_call(&mut self, call: Call<'_>) -> Rvalue {
        let mut signature = call.signature;
        let mut classifier = Classifier::new(self.types, signature.convention, call.vector_bytes);
        let mut operands: SmallVec<[Value; 8]> = SmallVec::new();

        let result = classifier.result(call.result);
        signature.results = passing::result_types(&result);
        signature.has_result_pointer = result == Passing::ByReference;
        let mut home = None;
        if signature.has_result_pointer || self.shape(call.result) == Shape::Memory {
            let place = call.destination.unwrap_or_else(|| self.temporary(call.result));
            if signature.has_result_pointer {
                operands.push(self.address(place));
            }
            home = Some(place);
        }

        for (index, &(value, ty)) in call.arguments.iter().enumerate() {
            let naming = if index < call.named_count { Naming::Named } else { Naming::Unnamed };
            match classifier.argument(ty, naming) {
                Passing::Word(word) => operands.push(self.widen_to_word(value.scalar(), ty, word)),
                Passing::Pieces(pieces) => operands.extend(self.split_into_pieces(value, ty, &pieces)),
                Passing::OnStack => {
                    signature.by_value.push(self.by_value(operands.len() as u32, ty, classifier.convention()));
                    let place = self.in_memory(value, ty);
                    operands.push(self.address(place));
                }
                Passing::ByReference => {
                    // The callee may change what it is given.
                    let copy = self.temporary(ty);
                    self.store(copy, ty, value);
                    operands.push(self.address(copy));
                }
            }
        }
        if let Some(refusal) = classifier.refusal {
            self.error(refusal);
        }

        let instruction = self.code.call(&signature, call.callee, &operands);
        self.call_result(instruction, &result, call.result, home)
    }

    pub(super) fn by_value(&mut self, argument: u32, ty: Type, convention: &Convention) -> ByValue {
        let size = i32::try_from(self.size(passing::passed_type(self.types, ty))).unwrap_or_else(|_| {
            self.error("passing an argument of 2 GB or more is not supported");
            0
        });
        ByValue { argument, size: size as u32, align: passing::stack_align(self.types, ty, convention) }
    }

    /// `home` is the memory for a result that needs some.
    fn call_result(&mut self, call: Value, result: &Passing, ty: Type, home: Option<Place>) -> Rvalue {
        let pieces = match result {
            Passing::Word(_) => return self.narrow_from_word(call, ty).into(),
            Passing::Pieces(pieces) => pieces,
            Passing::OnStack | Passing::ByReference => {
                return self.load(home.expect("a result in memory has a home").without_type(), ty);
            }
        };
        let values: PieceValues = match pieces[..] {
            [_] => smallvec![call],
            _ => (0..).zip(pieces).map(|(index, piece)| self.code.project(piece.ty, call, index)).collect(),
        };
        match home {
            Some(home) => {
                self.join_pieces_into(home, ty, pieces, &values);
                Rvalue::Memory(home)
            }
            None if pieces.is_empty() => Rvalue::Void,
            None => self.join_pieces(ty, pieces, &values),
        }
    }
}
