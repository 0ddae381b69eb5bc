//! Recording the [`Outline`] of a function while it is lowered, if the options ask for one. The code is not affected.

use std::fmt::Write;

use weft_base::Loc;
use weft_ir::outline::{Demand, DemandKind, Mention, Outline, Spelling, Spot, Transfer, Variable};
use weft_ir::{self as ir, Op, Value};
use weft_pp::Name;

use super::context::Lowerer;
use super::known_functions::{self, Length};
use super::linking::is_wrapper;
use super::value::{Rvalue, Shape};
use crate::tree::{ExprFlags, ExprId, ExprKind};
use crate::types::{ArrayLength, LocalId, Type, TypeKind};
use crate::unit::{Definition, Global, Linkage};

/// The nodes of a place that are spelled out. What lies deeper becomes `...`.
const SPELLED_DEPTH: u32 = 10;

impl Lowerer<'_> {
    fn spot(&self) -> Spot {
        let block = self.code.block();
        Spot { block, after: self.code.last(block) }
    }

    #[inline]
    fn is_recording(&self) -> bool {
        self.outline.is_some() && self.code.is_reachable()
    }

    fn recorded(&mut self) -> &mut Outline {
        self.outline.as_mut().expect("an outline is being recorded")
    }

    fn spelling(&mut self, write: impl FnOnce(&Self, &mut String)) -> Spelling {
        let mut text = std::mem::take(&mut self.recorded().text);
        let start = text.len() as u32;
        write(self, &mut text);
        let end = text.len() as u32;
        self.recorded().text = text;
        Spelling { start, end }
    }

    fn spell_place(&mut self, place: ExprId) -> Spelling {
        self.spelling(|this, text| this.spell(place, SPELLED_DEPTH, text))
    }

    fn spell_name(&self, name: Option<Name>, text: &mut String) {
        text.push_str(name.map_or("...", |name| self.names.get(name)));
    }

    fn spell(&self, id: ExprId, depth: u32, text: &mut String) {
        let Some(depth) = depth.checked_sub(1) else { return text.push_str("...") };
        match self.body[id].kind {
            ExprKind::Local(local) => self.spell_name(self.body[local].name, text),
            ExprKind::Global(global) => self.spell_name(self.unit.globals[global].name, text),
            ExprKind::String(_) => text.push_str("\"...\""),
            ExprKind::Load(inner) | ExprKind::AddressOf(inner) | ExprKind::Convert(inner) => {
                self.spell(inner, depth, text)
            }
            ExprKind::Constant(bits) => _ = write!(text, "{}", bits.get() as i128),
            ExprKind::Binary { op, left, right } => {
                let is_nested = |operand: ExprId| self.body[operand].flags.contains(ExprFlags::PARENTHESIZED);
                for (operand, after) in [(left, Some(op)), (right, None)] {
                    if is_nested(operand) && matches!(self.body[operand].kind, ExprKind::Binary { .. }) {
                        text.push_str("(...)");
                    } else {
                        self.spell(operand, depth, text);
                    }
                    after.into_iter().for_each(|op| _ = write!(text, " {} ", op.spelling()));
                }
            }
            ExprKind::Member { mut base, field } => {
                while let ExprKind::Member { base: outer, field } = self.body[base].kind
                    && self.types.fields[field].name.is_none()
                {
                    base = outer;
                }
                match self.body[base].kind {
                    ExprKind::Deref(pointer) if self.as_subscript(pointer).is_none() => {
                        self.spell(pointer, depth, text);
                        text.push_str("->");
                    }
                    _ => {
                        self.spell(base, depth, text);
                        text.push('.');
                    }
                }
                self.spell_name(self.types.fields[field].name, text);
            }
            ExprKind::Deref(pointer) => match self.as_subscript(pointer) {
                Some((array, index)) => {
                    self.spell(array, depth, text);
                    text.push('[');
                    self.spell(index, depth, text);
                    text.push(']');
                }
                None => {
                    text.push('*');
                    self.spell(pointer, depth, text);
                }
            },
            _ => text.push_str("..."),
        }
    }

    fn as_subscript(&self, address: ExprId) -> Option<(ExprId, ExprId)> {
        match self.body[address].kind {
            ExprKind::PointerAdd { pointer, index, subtract: false } => Some((pointer, index)),
            _ => None,
        }
    }

    fn mention(&mut self, instruction: Value, ty: Type, name: Spelling) {
        let (signed, is_enumeration) = (self.is_signed(ty), matches!(self.types.kind(ty), TypeKind::Enum(_)));
        self.recorded().mentions.push(Mention { instruction, name, signed, is_enumeration });
    }

    /// A scalar has just been read from a place.
    #[inline]
    pub(super) fn outline_read(&mut self, place: ExprId, value: Rvalue) {
        if let (true, Rvalue::Scalar(value)) = (self.is_recording(), value) {
            let name = self.spell_place(place);
            self.mention(value, self.body[place].ty, name);
        }
    }

    /// The store that has just assigned the whole of a scalar.
    fn last_store(&self, ty: Type) -> Option<Value> {
        let last = self.code.last(self.code.block())?;
        (self.code.op(last) == Op::Store && matches!(self.shape(ty), Shape::Scalar(_))).then_some(last)
    }

    /// A place has just been assigned.
    #[inline]
    pub(super) fn outline_write(&mut self, place: ExprId) {
        let expr = &self.body[place];
        if self.is_recording()
            && !matches!(expr.kind, ExprKind::Member { field, .. } if self.types.fields[field].bits.is_some())
            && let Some(store) = self.last_store(expr.ty)
        {
            let name = self.spell_place(place);
            self.mention(store, expr.ty, name);
        }
    }

    /// A variable has just been declared and initialized, or a parameter received.
    pub(super) fn outline_variable(&mut self, local: LocalId, has_value: bool) {
        let variable = self.body[local];
        if !self.is_recording() || variable.name.is_none() || self.has_varying_size(variable.ty) {
            return;
        }
        let name = self.spelling(|this, text| this.spell_name(variable.name, text));
        match self.last_store(variable.ty).filter(|_| has_value) {
            Some(store) => self.mention(store, variable.ty, name),
            None => {
                let unset_from = (!has_value && variable.register.is_none()).then(|| self.spot());
                self.unplaced_variables.push((local, name, unset_from));
            }
        }
    }

    fn demand(&mut self, kind: DemandKind) {
        let (spot, location) = (self.spot(), self.code.location);
        self.recorded().demands.push(Demand { spot, location, kind });
    }

    pub(super) fn outline_stack(&mut self, bytes: Value, is_array: bool) {
        if self.is_recording() {
            self.demand(DemandKind::Stack { bytes, is_array });
        }
    }

    /// `pointer[index]` is about to be a place.
    #[inline]
    pub(super) fn outline_subscript(&mut self, pointer: ExprId, index: Value) {
        if self.is_recording()
            && let ExprKind::AddressOf(array) = self.body[pointer].kind
            && let TypeKind::Array { element, length: ArrayLength::Fixed(length @ 1..) } =
                self.types.kind(self.body[array].ty)
            && self.types.pointee(self.body[pointer].ty).map(|ty| self.size(ty)) == Some(self.size(element))
            && self.code.as_i64(index).is_none_or(|index| index as u64 >= length)
            && let Some(declared) = self.declaration_of_array(array)
        {
            let array = self.spell_place(array);
            self.demand(DemandKind::Subscript { index, array, declared, length, is_accessed: true });
        }
    }

    /// None if programs may let the array run on past its stated length.
    fn declaration_of_array(&self, array: ExprId) -> Option<Loc> {
        match self.body[array].kind {
            ExprKind::Local(local) => Some(self.body[local].loc),
            ExprKind::Global(global) => Some(self.unit.globals[global].loc),
            ExprKind::Member { field, .. } => (!self.may_be_flexible(array)).then(|| self.types.fields[field].loc),
            _ => Some(Loc::NONE),
        }
    }

    #[inline]
    pub(super) fn demands_so_far(&self) -> usize {
        self.outline.as_ref().map_or(0, |outline| outline.demands.len())
    }

    /// The subscripts from this demand on have only served to make an address.
    #[inline]
    pub(super) fn outline_address(&mut self, first: usize) {
        /// Bounds the work where addresses nest deeply.
        const DIMENSIONS: usize = 8;
        let Some(outline) = &mut self.outline else { return };
        for demand in outline.demands[first..].iter_mut().rev().take(DIMENSIONS) {
            if let DemandKind::Subscript { is_accessed, .. } = &mut demand.kind {
                *is_accessed = false;
            }
        }
    }

    /// The name under which a function has the C library's meaning.
    fn library_name(&self, callee: &Global) -> Option<&'static str> {
        let is_foreign = matches!(callee.definition, Definition::None) || is_wrapper(callee);
        let is_trusted = is_foreign && callee.linkage == Linkage::External && !self.options.no_builtin;
        let by_name = || known_functions::input_or_output(self.names.get(callee.name.filter(|_| is_trusted)?));
        callee.library.or_else(by_name)
    }

    /// A function is about to be called by name with these values of its arguments.
    pub(super) fn outline_call(&mut self, callee: &Global, arguments: &[ExprId], values: &[(Rvalue, Type)]) {
        let Some(function) = self.is_recording().then(|| self.library_name(callee)).flatten() else { return };
        let scalar = |this: &Self, index: usize, is_pointer: bool| match values.get(index)?.0 {
            Rvalue::Scalar(value) if is_pointer => (this.code.ty(value) == ir::Type::PTR).then_some(value),
            Rvalue::Scalar(value) => matches!(this.code.ty(value), ir::Type::I32 | ir::Type::I64).then_some(value),
            _ => None,
        };
        let non_null = known_functions::assumptions(function, true).1;
        for index in (0..values.len().min(32)).filter(|index| non_null >> index & 1 != 0) {
            if let Some(pointer) = scalar(self, index, true) {
                self.demand(DemandKind::NonNull { function, pointer, has_length: false });
            }
        }
        let Some(extent) = known_functions::extent(function) else { return };
        let length = match extent.length {
            Length::Argument(index) => scalar(self, index, false).map(|count| (Some(count), 1)),
            Length::Product(size, count) => {
                let size = scalar(self, size, false).and_then(|size| self.code.as_i64(size)).filter(|&size| size > 0);
                scalar(self, count, false).zip(size).map(|(count, size)| (Some(count), size as u64))
            }
            Length::String(index) => {
                scalar(self, index, true).and_then(|text| self.literal(text)).map(|text| (None, text.len() as u64 + 1))
            }
        };
        let Some((count, unit)) = length else { return };
        let ends = extent.written.map(|index| (index, true)).into_iter().chain(extent.read.map(|index| (index, false)));
        for (index, writes) in ends {
            let Some(pointer) = scalar(self, index, true) else { continue };
            if function.starts_with("mem") {
                self.demand(DemandKind::NonNull { function, pointer, has_length: true });
            }
            let member = self.room_in_member(arguments[index]).filter(|_| extent.is_text);
            let member = member.map(|(member, room)| (self.spell_place(member), room));
            self.demand(DemandKind::Transfer(Transfer { function, pointer, writes, count, unit, member }));
        }
    }

    pub(super) fn finish_outline(&mut self) -> Option<Outline> {
        let mut outline = self.outline.take()?;
        let slot_of = |local| self.code.as_slot_address(self.locals[local].expand()?);
        let placed = self.unplaced_variables.iter().filter_map(|&(local, name, unset_from)| {
            Some(Variable { slot: slot_of(local)?.0, name, location: self.body[local].loc, unset_from })
        });
        outline.variables.extend(placed);
        let named = self.body.labels.iter().filter(|(_, label)| label.name.is_some());
        outline.labels.extend(named.filter_map(|(label, _)| self.flow.labels[label].block.expand()));
        outline.mentions.sort_by_key(|mention| mention.instruction);
        Some(outline)
    }
}
