//! Calls, and the moves between a value and the registers that it travels in.

use smallvec::{SmallVec, smallvec};
use weft_ir::{self as ir, Attributes, Op, Signature, Value};

use super::abi::{Passing, Piece, Registers};
use super::context::Lowerer;
use super::linking::is_wrapper;
use super::value::{Fate, Place, Rvalue, Shape, integer_of_size};
use crate::builtin::Builtin;
use crate::tree::{Expr, ExprFlags, ExprId, ExprKind};
use crate::types::Type;
use crate::unit::{Definition, GlobalFlags, GlobalId};

/// The accesses of 4, 2 and 1 bytes, or the one of 8, that cover so many bytes: the offset and size of each.
fn accesses(bytes: u8) -> impl Iterator<Item = (u8, u8)> {
    [8, 4, 2, 1].into_iter().filter(move |size| bytes & size != 0).map(move |size| (bytes & !(2 * size - 1), size))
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
        self.note_guards_in_force();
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
        if !declared.microsoft {
            let named_count = if declared.variadic { self.types.parameters(declared).len() } else { values.len() };
            self.check_wide_vectors(named, values.iter().take(named_count).map(|it| it.1).chain([expr.ty]));
        }
        let has_body = global.is_some_and(|global| matches!(global.definition, Definition::Function));
        let variadic = declared.variadic || !declared.prototyped && !has_body;
        let pointer = pointer.unwrap_or_else(|| {
            let symbol =
                self.module.callee(self.unit, self.names, named.expect("a callee without a pointer has a name"));
            self.code.address(symbol, 0)
        });
        let signature = Signature { variadic, forwards_pack, ..Signature::default() };
        let destination = if let Fate::StoredIn(place) = fate { Some(place) } else { None };
        let result = match declared.microsoft {
            true => self.call_microsoft(pointer, expr.ty, &values, destination),
            false => self.emit_call(pointer, signature, expr.ty, &values, destination),
        };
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
        self.emit_call(callee, Signature::default(), result, arguments, None)
    }

    /// The same, where all that is passed is of a type that a register holds.
    pub(super) fn call_helper(&mut self, name: &str, result: ir::Type, arguments: &[Value]) -> Value {
        let callee = self.helper_address(name, Attributes::empty());
        self.code.call(&Signature::returning(result), callee, arguments)
    }

    fn emit_call(
        &mut self,
        callee: Value,
        mut signature: Signature,
        ty: Type,
        arguments: &[(Rvalue, Type)],
        destination: Option<Place>,
    ) -> Rvalue {
        let result = Passing::of_result(self.types, ty);
        let mut registers = Registers::after(&result);
        let mut operands: SmallVec<[Value; 8]> = SmallVec::new();
        let home = self.result_home(&result, ty, destination);
        if let (Passing::Memory, Some(home)) = (&result, home) {
            operands.push(self.address(home));
        }
        for &(value, ty) in arguments {
            match registers.pass(self.types, ty) {
                Passing::Direct(passed) => operands.push(self.widen_passed(value.scalar(), ty, passed)),
                Passing::Split(pieces) => operands.extend(self.split_into_pieces(value, ty, &pieces)),
                Passing::Memory => {
                    signature.by_value.push(self.by_value(operands.len() as u32, ty));
                    let place = self.in_memory(value, ty);
                    operands.push(self.address(place));
                }
            }
        }
        signature.results = result.result_types();
        let call = self.code.call(&signature, callee, &operands);
        self.call_result(call, &result, ty, home)
    }

    /// The memory for a result that needs some.
    pub(super) fn result_home(&mut self, result: &Passing, ty: Type, destination: Option<Place>) -> Option<Place> {
        let needs_memory = matches!(result, Passing::Memory) || self.shape(ty) == Shape::Memory;
        needs_memory.then(|| destination.unwrap_or_else(|| self.temporary(ty)))
    }

    pub(super) fn call_result(&mut self, call: Value, result: &Passing, ty: Type, home: Option<Place>) -> Rvalue {
        let pieces = match result {
            Passing::Direct(_) => return self.narrow_received(call, ty).into(),
            Passing::Split(pieces) => pieces,
            Passing::Memory => return self.load(home.expect("a result in memory has a home").without_type(), ty),
        };
        let values: SmallVec<[Value; 2]> = match pieces[..] {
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

    pub(super) fn widen_passed(&mut self, value: Value, ty: Type, passed: ir::Type) -> Value {
        let signed = self.is_signed(ty);
        self.code.resize(value, passed, signed)
    }

    pub(super) fn narrow_received(&mut self, value: Value, ty: Type) -> Value {
        let scalar = self.scalar_type(ty);
        let narrow = self.code.resize(value, scalar, false);
        self.fit(narrow, ty)
    }

    /// Whether each part of a complex number is one piece as it is.
    fn pieces_are_parts(&self, ty: Type, pieces: &[Piece]) -> bool {
        matches!((self.shape(ty), pieces), (Shape::Complex(part), [first, _]) if self.scalar_type(part) == first.ty)
    }

    pub(super) fn split_into_pieces(&mut self, value: Rvalue, ty: Type, pieces: &[Piece]) -> SmallVec<[Value; 2]> {
        match value {
            Rvalue::Scalar(wide) => {
                let high = self.code.with_immediate(Op::LShr, wide, 64);
                [wide, high].iter().map(|&half| self.code.resize(half, ir::Type::I64, false)).collect()
            }
            Rvalue::Complex(real, imaginary) if self.pieces_are_parts(ty, pieces) => smallvec![real, imaginary],
            _ => {
                let place = self.in_memory(value, ty);
                pieces.iter().map(|&piece| self.load_piece(place, piece)).collect()
            }
        }
    }

    /// For a type whose values are not held in memory.
    fn join_pieces(&mut self, ty: Type, pieces: &[Piece], values: &[Value]) -> Rvalue {
        match *values {
            [low, high] if self.shape(ty) == Shape::Scalar(ir::Type::I128) => {
                let [low, high] = [low, high].map(|half| self.code.resize(half, ir::Type::I128, false));
                let high = self.code.with_immediate(Op::Shl, high, 64);
                let whole = self.code.binary(Op::Or, low, high);
                self.fit(whole, ty).into()
            }
            [real, imaginary] if self.pieces_are_parts(ty, pieces) => Rvalue::Complex(real, imaginary),
            _ => {
                let place = self.temporary(ty);
                self.store_pieces(place, pieces, values);
                self.load(place, ty)
            }
        }
    }

    pub(super) fn join_pieces_into(&mut self, place: Place, ty: Type, pieces: &[Piece], values: &[Value]) {
        if self.shape(ty) == Shape::Memory {
            return self.store_pieces(place, pieces, values);
        }
        let value = self.join_pieces(ty, pieces, values);
        self.store(place, ty, value);
    }

    fn load_piece(&mut self, object: Place, piece: Piece) -> Value {
        let place = object.advanced(piece.offset.into());
        if u32::from(piece.bytes) == piece.ty.bytes() {
            return self.load_bytes(place, piece.ty);
        }
        let mut whole = None;
        for (offset, size) in accesses(piece.bytes) {
            let part = self.load_bytes(place.advanced(offset.into()), integer_of_size(size.into()));
            let part = self.code.resize(part, ir::Type::int(piece.ty.bits()), false);
            let part = self.code.shifted(Op::Shl, part, u32::from(offset) * 8);
            whole = Some(whole.map_or(part, |lower| self.code.binary(Op::Or, lower, part)));
        }
        self.code.reinterpret(piece.ty, whole.expect("a piece has bytes"))
    }

    pub(super) fn store_pieces(&mut self, object: Place, pieces: &[Piece], values: &[Value]) {
        for (piece, &value) in pieces.iter().zip(values) {
            let place = object.advanced(piece.offset.into());
            if u32::from(piece.bytes) == piece.ty.bytes() {
                self.store_bytes(place, value);
                continue;
            }
            let whole = self.code.reinterpret(ir::Type::int(piece.ty.bits()), value);
            for (offset, size) in accesses(piece.bytes) {
                let part = self.code.shifted(Op::LShr, whole, u32::from(offset) * 8);
                let part = self.code.resize(part, integer_of_size(size.into()), false);
                self.store_bytes(place.advanced(offset.into()), part);
            }
        }
    }
}
