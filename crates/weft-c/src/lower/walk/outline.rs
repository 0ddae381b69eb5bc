//! Recording the [`Outline`] of a function while it is lowered, if the options ask for one. The code is not affected.

use weft_base::Loc;
use weft_ir::outline::{Demand, DemandKind, Mention, Outline, Spelling, Spot, Transfer, Variable};
use weft_ir::{self as ir, Op, Symbol, Value};

use super::labels::Labels;
use super::spelling::Speller;
use crate::lower::code::Code;
use crate::lower::emit::emitter::Emitter;
use crate::lower::known_functions::{self, Length};
use crate::lower::linking::is_wrapper;
use crate::lower::members;
use crate::lower::source::Source;
use crate::lower::value::{Rvalue, Shape};
use crate::tree::{ExprId, ExprKind};
use crate::types::{ArrayLength, LocalId, Type, TypeKind};
use crate::unit::{Definition, Global, Linkage};

/// How many subscripts of one address are revised. It bounds the work where addresses nest deeply.
const MOST_DIMENSIONS: usize = 8;

/// A variable for the outline, which gets its slot only when it is first used.
struct Unplaced {
    local: LocalId,
    name: Spelling,
    unset_from: Option<Spot>,
}

pub struct Recorder<'a> {
    source: Source<'a>,
    is_wanted: bool,
    outline: Outline,
    unplaced: Vec<Unplaced>,
}

impl<'a> Recorder<'a> {
    pub fn new(source: Source<'a>, function: Symbol, is_wanted: bool) -> Self {
        Recorder { source, is_wanted, outline: Outline::new(function), unplaced: Vec::new() }
    }

    #[inline]
    fn is_recording(&self, code: &Code<'_>) -> bool {
        self.is_wanted && code.is_reachable()
    }

    fn spell(&mut self, write: impl FnOnce(&mut Speller<'_, '_>)) -> Spelling {
        let start = self.outline.text.len() as u32;
        write(&mut Speller { source: &self.source, text: &mut self.outline.text });
        Spelling { start, end: self.outline.text.len() as u32 }
    }

    fn spell_place(&mut self, place: ExprId) -> Spelling {
        self.spell(|speller| speller.place(place))
    }

    fn mention(&mut self, instruction: Value, ty: Type, name: Spelling) {
        let signed = self.source.is_signed(ty);
        let is_enumeration = matches!(self.source.types.kind(ty), TypeKind::Enum(_));
        self.outline.mentions.push(Mention { instruction, name, signed, is_enumeration });
    }

    fn demand(&mut self, code: &Code<'_>, kind: DemandKind) {
        self.outline.demands.push(Demand { spot: current_spot(code), location: code.location, kind });
    }

    /// A value has just been read from a place.
    #[inline]
    pub fn read(&mut self, code: &Code<'_>, place: ExprId, value: Rvalue) {
        if self.is_recording(code)
            && let Rvalue::Scalar(value) = value
        {
            let name = self.spell_place(place);
            self.mention(value, self.source.body[place].ty, name);
        }
    }

    /// A place has just been assigned.
    #[inline]
    pub fn write(&mut self, code: &Code<'_>, place: ExprId) {
        let expr = &self.source.body[place];
        if self.is_recording(code)
            && !matches!(expr.kind, ExprKind::Member { field, .. } if self.source.types.fields[field].bits.is_some())
            && let Some(store) = self.last_store(code, expr.ty)
        {
            let name = self.spell_place(place);
            self.mention(store, expr.ty, name);
        }
    }

    /// The store that has just assigned the whole of a scalar.
    fn last_store(&self, code: &Code<'_>, ty: Type) -> Option<Value> {
        let last = code.last(code.block())?;
        let is_whole = code.op(last) == Op::Store && matches!(self.source.shape(ty), Shape::Scalar(_));
        if is_whole { Some(last) } else { None }
    }

    /// A variable has just been declared and initialized, or a parameter received.
    pub fn variable(&mut self, code: &Code<'_>, local: LocalId, has_value: bool) {
        let variable = &self.source.body[local];
        if !self.is_recording(code) || variable.name.is_none() || self.source.has_varying_size(variable.ty) {
            return;
        }

        let name = self.spell(|speller| speller.name(variable.name));
        if has_value && let Some(store) = self.last_store(code, variable.ty) {
            return self.mention(store, variable.ty, name);
        }
        let is_unset = !has_value && variable.register.is_none();
        let unset_from = if is_unset { Some(current_spot(code)) } else { None };
        self.unplaced.push(Unplaced { local, name, unset_from });
    }

    pub fn array_on_stack(&mut self, code: &Code<'_>, bytes: Value) {
        if self.is_recording(code) {
            self.demand(code, DemandKind::Stack { bytes, is_array: true });
        }
    }

    pub fn alloca(&mut self, code: &Code<'_>, bytes: Value) {
        if self.is_recording(code) {
            self.demand(code, DemandKind::Stack { bytes, is_array: false });
        }
    }

    /// `pointer[index]` is about to be a place.
    #[inline]
    pub fn subscript(&mut self, code: &Code<'_>, pointer: ExprId, index: Value) {
        if self.is_recording(code) {
            self.demand_index_in_bounds(code, pointer, index);
        }
    }

    fn demand_index_in_bounds(&mut self, code: &Code<'_>, pointer: ExprId, index: Value) {
        let Source { body, types, .. } = self.source;
        let ExprKind::AddressOf(array) = body[pointer].kind else { return };
        let TypeKind::Array { element, length: ArrayLength::Fixed(length @ 1..) } = types.kind(body[array].ty) else {
            return;
        };

        let step = types.pointee(body[pointer].ty).map(|ty| self.source.size(ty));
        let is_plainly_inside = code.as_i64(index).is_some_and(|index| (index as u64) < length);
        if step != Some(self.source.size(element)) || is_plainly_inside {
            return;
        }

        if let Some(declared) = self.declaration_of_array(array) {
            let array = self.spell_place(array);
            self.demand(code, DemandKind::Subscript { index, array, declared, length, is_accessed: true });
        }
    }

    /// None if programs may let the array run on past its stated length.
    fn declaration_of_array(&self, array: ExprId) -> Option<Loc> {
        let source = &self.source;
        match source.body[array].kind {
            ExprKind::Local(local) => Some(source.body[local].loc),
            ExprKind::Global(global) => Some(source.unit.globals[global].loc),
            ExprKind::Member { .. } if members::may_be_flexible(source, array) => None,
            ExprKind::Member { field, .. } => Some(source.types.fields[field].loc),
            _ => Some(Loc::NONE),
        }
    }

    #[inline]
    pub fn demand_count(&self) -> usize {
        self.outline.demands.len()
    }

    /// The subscripts from this demand on have only served to make an address.
    #[inline]
    pub fn only_addressed_since(&mut self, first: usize) {
        for demand in self.outline.demands[first..].iter_mut().rev().take(MOST_DIMENSIONS) {
            if let DemandKind::Subscript { is_accessed, .. } = &mut demand.kind {
                *is_accessed = false;
            }
        }
    }

    /// A function is about to be called by name with these values of its arguments.
    #[inline]
    pub fn call(&mut self, emit: &Emitter<'_>, callee: &Global, arguments: &[ExprId], values: &[(Rvalue, Type)]) {
        if self.is_recording(&emit.code)
            && let Some(function) = self.library_name(callee)
        {
            let call = LibraryCall { emit, function, values };
            self.demand_non_null(&call);
            self.demand_room(&call, arguments);
        }
    }

    /// The name under which a function has the C library's meaning.
    fn library_name(&self, callee: &Global) -> Option<&'static str> {
        if callee.library.is_some() {
            return callee.library;
        }
        let is_foreign = matches!(callee.definition, Definition::None) || is_wrapper(callee);
        if !is_foreign || callee.linkage != Linkage::External || self.source.options.no_builtin {
            return None;
        }
        known_functions::input_or_output(self.source.names.get(callee.name?))
    }

    fn demand_non_null(&mut self, call: &LibraryCall<'_, '_>) {
        let function = call.function;
        let (_, non_null) = known_functions::assumptions(function, true);
        for index in 0..call.values.len().min(32) {
            if non_null >> index & 1 != 0
                && let Some(pointer) = call.pointer(index)
            {
                self.demand(&call.emit.code, DemandKind::NonNull { function, pointer, has_length: false });
            }
        }
    }

    fn demand_room(&mut self, call: &LibraryCall<'_, '_>, arguments: &[ExprId]) {
        let function = call.function;
        let code = &call.emit.code;
        let Some(extent) = known_functions::extent(function) else { return };
        let Some((count, unit)) = call.length(extent.length) else { return };

        for (index, writes) in [(extent.written, true), (extent.read, false)] {
            let Some(index) = index else { continue };
            let Some(pointer) = call.pointer(index) else { continue };
            if function.starts_with("mem") {
                self.demand(code, DemandKind::NonNull { function, pointer, has_length: true });
            }

            let room = if extent.is_text { members::room_in_member(&self.source, arguments[index]) } else { None };
            let member = room.map(|room| (self.spell_place(room.member), room.bytes));
            self.demand(code, DemandKind::Transfer(Transfer { function, pointer, writes, count, unit, member }));
        }
    }

    pub fn finish(self, emit: &Emitter<'_>, labels: &Labels) -> Option<Outline> {
        if !self.is_wanted {
            return None;
        }
        let body = self.source.body;
        let mut outline = self.outline;

        for Unplaced { local, name, unset_from } in self.unplaced {
            if let Some(address) = emit.locals.address_if_used(local)
                && let Some((slot, _)) = emit.code.as_slot_address(address)
            {
                outline.variables.push(Variable { slot, name, location: body[local].loc, unset_from });
            }
        }

        let named = body.labels.iter().filter(|(_, label)| label.name.is_some());
        outline.labels.extend(named.filter_map(|(label, _)| labels.block_if_used(label)));
        outline.mentions.sort_by_key(|mention| mention.instruction);
        Some(outline)
    }
}

fn current_spot(code: &Code<'_>) -> Spot {
    let block = code.block();
    Spot { block, after: code.last(block) }
}

/// A call without a prototype may pass anything, so each argument is checked for what it should be.
struct LibraryCall<'c, 'a> {
    emit: &'c Emitter<'a>,
    function: &'static str,
    values: &'c [(Rvalue, Type)],
}

impl LibraryCall<'_, '_> {
    fn argument(&self, index: usize, types: &[ir::Type]) -> Option<Value> {
        match self.values.get(index) {
            Some(&(Rvalue::Scalar(value), _)) if types.contains(&self.emit.code.ty(value)) => Some(value),
            _ => None,
        }
    }

    fn pointer(&self, index: usize) -> Option<Value> {
        self.argument(index, &[ir::Type::PTR])
    }

    fn number(&self, index: usize) -> Option<Value> {
        self.argument(index, &[ir::Type::I32, ir::Type::I64])
    }

    /// How many units it touches, or one if that is none, and the bytes in a unit.
    fn length(&self, length: Length) -> Option<(Option<Value>, u64)> {
        match length {
            Length::Argument(count) => Some((Some(self.number(count)?), 1)),
            Length::Product(size, count) => {
                let size = self.emit.code.as_i64(self.number(size)?).filter(|&size| size > 0)?;
                Some((Some(self.number(count)?), size as u64))
            }
            Length::String(index) => {
                let text = self.emit.literal(self.pointer(index)?)?;
                Some((None, text.len() as u64 + 1))
            }
        }
    }
}
