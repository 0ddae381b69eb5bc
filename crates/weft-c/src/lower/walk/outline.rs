//! Recording the [`Outline`] of a function while it is lowered, if the options ask for one. The code is not affected.

use weft_base::Loc;
use weft_ir::demand::{DemandKind, Reader, Spelling, Spot};
use weft_ir::outline::{Mention, Outline, Role, Variable};
use weft_ir::{Op, Symbol, Value};

use super::call_demands::{self, NamedCall, current_spot, demand};
use super::labels::Labels;
use super::spelling::spell;
use crate::contract::bit;
use crate::lower::code::Code;
use crate::lower::emit::emitter::Emitter;
use crate::lower::members;
use crate::lower::source::Source;
use crate::lower::value::{Rvalue, Shape};
use crate::tree::{ExprId, ExprKind, LocalFlags};
use crate::types::{ArrayLength, LocalId, Type, TypeKind};

/// How many of the latest demands are revised when it turns out what an expression is for. It bounds the work where
/// expressions nest deeply.
const MOST_REVISED: usize = 8;

/// A variable for the outline, which gets its slot only when it is first used.
struct Unplaced {
    local: LocalId,
    name: Spelling,
    role: Role,
    unset_from: Option<Spot>,
    scope_end: Option<u32>,
}

pub struct Recorder<'a> {
    source: Source<'a>,
    is_wanted: bool,
    outline: Outline,
    in_scope: Vec<Unplaced>,
    /// Where the variables of each open block begin among those.
    scope_starts: Vec<usize>,
    ended: Vec<Unplaced>,
}

impl<'a> Recorder<'a> {
    pub fn new(source: Source<'a>, function: Symbol, is_wanted: bool) -> Self {
        Recorder {
            source,
            is_wanted,
            outline: Outline::new(function),
            in_scope: Vec::new(),
            scope_starts: Vec::new(),
            ended: Vec::new(),
        }
    }

    #[inline]
    fn is_recording(&self, code: &Code<'_>) -> bool {
        self.is_wanted && code.is_reachable()
    }

    fn spell_place(&mut self, place: ExprId) -> Spelling {
        spell(&self.source, &mut self.outline, |speller| speller.place(place))
    }

    fn mention(&mut self, instruction: Value, ty: Type, name: Spelling) {
        let signed = self.source.is_signed(ty);
        let is_enumeration = matches!(self.source.types.kind(ty), TypeKind::Enum(_));
        self.outline.mentions.push(Mention { instruction, name, signed, is_enumeration });
    }

    fn demand(&mut self, code: &Code<'_>, kind: DemandKind) {
        self.outline.demands.push(demand(code, Spelling::default(), kind));
    }

    /// A value has just been read from a place.
    #[inline]
    pub fn read(&mut self, code: &Code<'_>, place: ExprId, value: Rvalue) {
        if !self.is_recording(code) {
            return;
        }
        let ty = self.source.body[place].ty;
        match value {
            Rvalue::Scalar(value) => {
                let name = self.spell_place(place);
                self.mention(value, ty, name);
            }
            Rvalue::Memory(object) if code.op(object.base) == Op::SlotAddress && !object.volatile => {
                let has_data = self.source.size(ty) > 0 && !self.source.types.is_all_padding(ty);
                if has_data {
                    self.demand(code, DemandKind::Read { pointer: object.base, reader: Reader::Copy });
                }
            }
            _ => {}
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

    /// A variable has just been declared and initialized.
    #[inline]
    pub fn variable(&mut self, code: &Code<'_>, local: LocalId, has_value: bool) {
        if self.is_recording(code) {
            self.add_variable(code, local, Role::Local, has_value);
        }
    }

    /// A parameter has just been received.
    #[inline]
    pub fn parameter(&mut self, code: &Code<'_>, local: LocalId, position: usize) {
        if self.is_recording(code) {
            let Source { unit, body, routine, types, .. } = self.source;
            let non_null = unit.globals[routine.function].contract.as_ref().map_or(0, |contract| contract.non_null);
            let is_non_null = non_null & bit(position) != 0 && types.pointee(body[local].ty).is_some();
            self.add_variable(code, local, if is_non_null { Role::NonNullParameter } else { Role::Parameter }, true);
        }
    }

    fn add_variable(&mut self, code: &Code<'_>, local: LocalId, role: Role, has_value: bool) {
        let variable = &self.source.body[local];
        if variable.name.is_none() || self.source.has_varying_size(variable.ty) {
            return;
        }

        let name = spell(&self.source, &mut self.outline, |speller| speller.name(variable.name));
        if has_value && let Some(store) = self.last_store(code, variable.ty) {
            self.mention(store, variable.ty, name);
        }
        let is_unset = !has_value && variable.register.is_none() && !variable.flags.contains(LocalFlags::CAPTURED);
        let unset_from = if is_unset { Some(current_spot(code)) } else { None };
        self.in_scope.push(Unplaced { local, name, role, unset_from, scope_end: None });
    }

    pub fn literal(&mut self, code: &Code<'_>, local: LocalId) {
        if self.is_recording(code) {
            let name = Spelling::default();
            self.in_scope.push(Unplaced { local, name, role: Role::Literal, unset_from: None, scope_end: None });
        }
    }

    #[inline]
    pub fn open_scope(&mut self) {
        if self.is_wanted {
            self.scope_starts.push(self.in_scope.len());
        }
    }

    #[inline]
    pub fn close_scope(&mut self, code: &Code<'_>) {
        if let Some(start) = self.scope_starts.pop() {
            let scope_end = Some(code.value_count() as u32);
            self.ended.extend(self.in_scope.drain(start..).map(|variable| Unplaced { scope_end, ..variable }));
        }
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
        let TypeKind::Array { element, length: ArrayLength::Fixed(length) } = types.kind(body[array].ty) else {
            return;
        };

        let step = types.pointee(body[pointer].ty).map(|ty| self.source.size(ty));
        let is_plainly_inside = code.as_i64(index).is_some_and(|index| (index as u64) < length);
        if step != Some(self.source.size(element)) || is_plainly_inside {
            return;
        }

        if length == 0 && !members::is_interior(&self.source, array) {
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
        for demand in self.outline.demands.iter_mut().skip(first).rev().take(MOST_REVISED) {
            if let DemandKind::Subscript { is_accessed, .. } = &mut demand.kind {
                *is_accessed = false;
            }
        }
    }

    /// These values are about to be passed to a function, which need not look at a structure among them.
    #[inline]
    pub fn pass(&mut self, values: &[(Rvalue, Type)]) {
        if !self.is_wanted {
            return;
        }
        for (value, _) in values {
            let Rvalue::Memory(place) = value else { continue };
            let is_its_read =
                |kind: &DemandKind| matches!(*kind, DemandKind::Read { pointer, .. } if pointer == place.base);
            let demands = &mut self.outline.demands;
            if let Some(age) = demands.iter().rev().take(MOST_REVISED).position(|demand| is_its_read(&demand.kind)) {
                demands.remove(demands.len() - 1 - age);
            }
        }
    }

    #[inline]
    pub fn call(&mut self, emit: &Emitter<'_>, call: NamedCall<'_>) {
        if self.is_recording(&emit.code) {
            call_demands::record(&mut self.outline, emit, call);
        }
    }

    pub fn finish(self, emit: &Emitter<'_>, labels: &Labels) -> Option<Outline> {
        if !self.is_wanted {
            return None;
        }
        let body = self.source.body;
        let mut outline = self.outline;

        for Unplaced { local, name, role, unset_from, scope_end } in self.in_scope.into_iter().chain(self.ended) {
            if let Some(address) = emit.locals.address_if_used(local)
                && let Some((slot, _)) = emit.code.as_slot_address(address)
            {
                outline.variables.push(Variable { slot, name, location: body[local].loc, role, unset_from, scope_end });
            }
        }

        let named = self.source.routine.labels().filter(|&label| body[label].name.is_some());
        outline.labels.extend(named.filter_map(|label| labels.block_if_used(label)));
        outline.mentions.sort_by_key(|mention| mention.instruction);
        Some(outline)
    }
}
