//! Alias analysis: whether an instruction may touch a place.
//!
//! Two places are apart if they are different bytes off one pointer, if C's type rules say so, or if they
//! lie in different objects. Calls answer through their callee's summary. Each question costs O(1).
//!
//! Offsets are compared as if a pointer had one value. A client that looks around a back edge must
//! therefore ask only about places whose pointer is defined outside that cycle.

use super::escape::{Escapes, for_each_escape};
use super::indexed::Indexed;
use super::origin::{Object, Origins, split_address};
use super::place::{End, Place, accessed_value};
use crate::globals::Touch;
use crate::summary::{Bytes, Region, Regions, Summaries};
use std::rc::Rc;
use weft_ir::{
    AliasTag, Attributes, Block, Class, Definition, Function, FunctionFlags, Op, Symbol, Symbols, Type, Value,
};
use weft_target::intrinsics::Effect;

/// The part of the analysis that takes a walk over the function.
#[derive(PartialEq, Eq)]
pub struct PointerFacts {
    origins: Origins,
    escapes: Escapes,
}

impl PointerFacts {
    /// Whether there is any object that could be out of other code's reach.
    pub fn may_have_private_objects(func: &Function) -> bool {
        !func.slots.is_empty() || func.restrict_parameters != 0
    }

    /// Without the blocks in reverse postorder, every address counts as escaped.
    pub fn new(func: &Function, symbols: &Symbols, summaries: &Summaries, order: Option<&[Block]>) -> Self {
        let origins = Origins::new(func, summaries);
        let escapes = match order {
            Some(order) => Escapes::new(func, symbols, &origins, summaries, order),
            None => Escapes::default(),
        };
        PointerFacts { origins, escapes }
    }
}

/// Stays valid while the function is edited, so long as no call or store is moved.
pub struct Aliases<'a> {
    symbols: &'a Symbols,
    summaries: &'a Summaries,
    facts: Rc<PointerFacts>,
    restrict: u32,
}

impl<'a> Aliases<'a> {
    pub fn new(func: &Function, symbols: &'a Symbols, summaries: &'a Summaries, facts: Rc<PointerFacts>) -> Self {
        Aliases { symbols, summaries, facts, restrict: func.restrict_parameters }
    }

    /// The object that a pointer points into.
    #[inline]
    pub fn object(&self, func: &Function, pointer: Value) -> Object {
        self.facts.origins.of(func, self.summaries, pointer)
    }

    #[inline(always)]
    pub fn place_at(&self, func: &Function, pointer: Value, offset: i64, size: Option<u64>, tag: AliasTag) -> Place {
        let (base, own_offset) = split_address(func, pointer);
        let is_named = matches!(func.op(base), Op::Address | Op::SlotAddress);
        Place {
            object: self.object(func, base),
            base: if is_named { None } else { Some(base) },
            offset: own_offset.wrapping_add(offset),
            size,
            tag,
        }
    }

    /// What a load reads, or what a store, a block operation or the edge of a lifetime writes.
    pub fn place(&self, func: &Function, access: Value) -> Place {
        match func.op(access) {
            Op::Load | Op::Store => {
                let ty = func.ty(accessed_value(func, access));
                self.place_through(func, access, func.operand(access, 0), ty)
            }
            Op::BeginLifetime | Op::EndLifetime => {
                let (slot, _) = func.as_slot_address(func.operand(access, 0)).expect("a slot's address");
                let size = Some(func.slots[slot].size);
                Place { object: Object::Slot(slot), base: None, offset: 0, size, tag: AliasTag::ANY }
            }
            _ => self.block_place(func, access, End::Destination),
        }
    }

    /// The place of a load or a store, for one who has its pointer and its type at hand.
    #[inline(always)]
    pub fn place_through(&self, func: &Function, access: Value, pointer: Value, ty: Type) -> Place {
        self.place_at(func, pointer, func.offset(access).into(), Some(ty.bytes().into()), func.access(access).tag)
    }

    pub fn block_place(&self, func: &Function, operation: Value, end: End) -> Place {
        let size = func.as_bits(func.operand(operation, 2)).map(|size| size as u64);
        self.place_at(func, func.operand(operation, end.operand()), 0, size, func.access(operation).tag)
    }

    #[inline]
    pub fn overlap(&self, one: &Place, other: &Place) -> bool {
        if let Some(distance) = one.distance_to(other) {
            let (Some(size), Some(other_size)) = (one.size, other.size) else { return true };
            let size_of_first = if distance >= 0 { size } else { other_size };
            return distance.unsigned_abs() < size_of_first;
        }
        one.tag.may_alias(other.tag) && self.objects_overlap(one.object, other.object)
    }

    fn objects_overlap(&self, one: Object, other: Object) -> bool {
        use Object::{Argument, Escaped, Fresh, Slot, Symbol, Untraced};
        let is_restrict = |index: u32| self.restrict.unbounded_shr(index) & 1 != 0;
        let is_unaliased = |symbol| self.symbols[symbol].has(Attributes::UNALIASED);
        match (one, other) {
            _ if one == other => true,
            (Untraced, _) | (_, Untraced) => true,
            (Escaped, object) | (object, Escaped) => match object {
                Slot(slot) => self.facts.escapes.ever(slot),
                Argument(index) if is_restrict(index) => self.facts.escapes.has_argument(index),
                Symbol(symbol) => !is_unaliased(symbol),
                _ => true,
            },
            (Slot(_) | Fresh(_), _) | (_, Slot(_) | Fresh(_)) => false,
            (Symbol(one), Symbol(other)) => self.is_alias(one) || self.is_alias(other),
            (Argument(one), Argument(other)) => !is_restrict(one) && !is_restrict(other),
            (Argument(index), Symbol(symbol)) | (Symbol(symbol), Argument(index)) => {
                !is_restrict(index) && !is_unaliased(symbol)
            }
        }
    }

    /// Reports each slot and each argument whose address the instruction lets out of sight.
    #[inline]
    pub fn for_each_escape(&self, func: &Function, value: Value, escapes: impl FnMut(Object)) {
        for_each_escape(func, &self.facts.origins, self.summaries, value, escapes);
    }

    /// Whether the slot's address gets out of sight anywhere in the function.
    pub fn has_escaped(&self, slot: weft_ir::Slot) -> bool {
        self.facts.escapes.ever(slot)
    }

    fn is_alias(&self, symbol: Symbol) -> bool {
        matches!(self.symbols[symbol].definition, Definition::Alias(_))
    }

    /// Whether only this function, through pointers of known origin, can reach the place.
    pub fn is_private(&self, place: &Place) -> bool {
        matches!(place.object, Object::Slot(_)) && !self.objects_overlap(place.object, Object::Escaped)
    }

    fn is_read_only(&self, place: &Place) -> bool {
        matches!(place.object, Object::Symbol(symbol) if self.symbols[symbol].has(Attributes::READ_ONLY))
    }

    /// Whether an instruction that may touch anything that it can find may touch the place.
    fn is_within_reach(&self, func: &Function, value: Value, place: &Place) -> bool {
        let Object::Slot(slot) = place.object else { return true };
        let leads_there = |operand| {
            let object = self.object(func, operand);
            object == place.object || object == Object::Untraced
        };
        self.facts.escapes.by(slot, value) || func.operands(value).any(leads_there)
    }

    /// The place that a [`Region::Argument`] of the callee's summary is at this call.
    pub fn argument_place(&self, func: &Function, call: Value, index: u32, bytes: Option<Bytes>) -> Place {
        let Some(pointer) = func.operands(call).nth(index as usize + 1) else {
            return Place { object: Object::Untraced, base: None, offset: 0, size: None, tag: AliasTag::ANY };
        };
        match bytes {
            Some(Bytes { offset, size }) => self.place_at(func, pointer, offset, Some(size), AliasTag::ANY),
            None => self.place_at(func, pointer, 0, None, AliasTag::ANY),
        }
    }

    /// `regions` are those that the callee touches in this way, if they are known.
    fn call_touches(
        &self,
        func: &Function,
        call: Value,
        regions: Option<&Regions>,
        touch: Touch,
        place: &Place,
    ) -> bool {
        let Some(Regions::Only(regions)) = regions else { return self.is_within_reach(func, call, place) };
        regions.iter().any(|&region| match (region, place.object) {
            (Region::Argument(index, bytes), _) => self.overlap(&self.argument_place(func, call, index, bytes), place),
            (Region::Globals, Object::Symbol(symbol)) => {
                self.is_alias(symbol) || self.summaries.globals(func, call).contains(symbol, touch)
            }
            // To any other object, one symbol is like another.
            (Region::Globals, object) => self.objects_overlap(Object::Symbol(func.symbol), object),
        })
    }

    /// The bytes that an intrinsic reads or writes at its pointer.
    pub fn intrinsic_place(&self, func: &Function, value: Value, bytes: u8) -> Place {
        self.place_at(func, func.intrinsic_pointer(value), 0, Some(bytes.into()), AliasTag::ANY)
    }

    /// Whether `element` has a bounded index, and no value of that makes it overlap the place.
    #[inline]
    fn is_beyond_index(&self, func: &Function, element: &Place, place: &Place) -> bool {
        let Some(Indexed { start, reach }) = element.base.and_then(|base| Indexed::of(func, base)) else {
            return false;
        };
        let size = element.size.map(|size| size + u64::from(reach));
        // Without a tag, since the type rules do not separate two accesses through one pointer.
        !self.overlap(&self.place_at(func, start, element.offset, size, AliasTag::ANY), place)
    }

    /// Whether an instruction of any kind may change the place.
    #[inline]
    pub fn may_write(&self, func: &Function, value: Value, place: &Place) -> bool {
        let writes = match func.op(value) {
            Op::Store => {
                let written = self.place(func, value);
                self.overlap(&written, place) && !self.is_beyond_index(func, &written, place)
            }
            Op::MemCopy | Op::MemMove | Op::MemSet | Op::EndLifetime => self.overlap(&self.place(func, value), place),
            // No access may move out of its variable's scope.
            Op::BeginLifetime => self.overlap(&self.place(func, value), place),
            Op::Call => {
                let written = self.summaries.of_callee(func, value).map(|summary| &summary.writes);
                self.call_touches(func, value, written, Touch::Store, place)
            }
            Op::EffectIntrinsic if let Effect::Writes { bytes } = func.intrinsic_effect(value) => {
                self.overlap(&self.intrinsic_place(func, value, bytes), place)
            }
            _ => writes_as_barrier(func, value) && self.is_within_reach(func, value, place),
        };
        writes && !self.is_read_only(place)
    }

    /// Whether an instruction may change what a load reads. Only the path solver knows whether a pointer has the same
    /// value at both ends of a path, so offsets separate nothing unless it is an argument of the function.
    pub fn may_change_on_path(&self, func: &Function, writer: Value, load: Value) -> bool {
        let place = self.place(func, load);
        let is_argument = |base| func.op(base) == Op::Param && func.block_of(base) == Some(func.entry());
        let size = if place.base.is_none_or(is_argument) { place.size } else { None };
        self.may_write(func, writer, &Place { size, ..place })
    }

    /// Whether an instruction of any kind may look at the place. A `ret` shows the caller all but the slots.
    pub fn may_read(&self, func: &Function, value: Value, place: &Place) -> bool {
        let may_fault = || func.flags.contains(FunctionFlags::NON_CALL_EXCEPTIONS) && func.has_effect(value);
        match func.op(value) {
            _ if may_fault() && !self.is_private(place) => true,
            Op::Load => self.overlap(&self.place(func, value), place),
            Op::MemCopy | Op::MemMove => self.overlap(&self.block_place(func, value, End::Source), place),
            Op::Call => {
                // A callee that may not return shows memory to whoever runs next, and a copied argument is read too.
                let read = match self.summaries.of_callee(func, value) {
                    Some(summary) if summary.returns && func.call_signature(value).by_value.is_empty() => {
                        Some(&summary.reads)
                    }
                    _ => None,
                };
                self.call_touches(func, value, read, Touch::Load, place)
            }
            Op::Check if !func.check(value).is_fatal() => false,
            Op::Check | Op::Return | Op::Resume | Op::Trap => !matches!(place.object, Object::Slot(_)),
            Op::EffectIntrinsic => match func.intrinsic_effect(value) {
                Effect::Reads { bytes } => self.overlap(&self.intrinsic_place(func, value, bytes), place),
                Effect::Gathers | Effect::Ordered => self.is_within_reach(func, value, place),
                Effect::Pure | Effect::Writes { .. } | Effect::Scatters | Effect::Volatile => false,
            },
            op => is_barrier(op) && !func.is_pure_asm(value) && self.is_within_reach(func, value, place),
        }
    }

    /// Whether control may fail to go on from this instruction to the next.
    pub fn may_not_return(&self, func: &Function, value: Value) -> bool {
        match func.op(value) {
            Op::Call => !self.summaries.of_callee(func, value).is_some_and(|summary| summary.returns),
            Op::Asm => !func.is_pure_asm(value),
            Op::Check | Op::LongJump | Op::Resume => true,
            Op::Load | Op::Store if func.access(value).volatile => true,
            _ => func.flags.contains(FunctionFlags::NON_CALL_EXCEPTIONS) && func.has_effect(value),
        }
    }

    /// The size of a slot, or of a variable that is defined here.
    pub fn object_size(&self, func: &Function, object: Object) -> Option<u64> {
        match object {
            Object::Slot(slot) => Some(func.slots[slot].size),
            Object::Symbol(symbol) if let Definition::Data(data) = &self.symbols[symbol].definition => Some(data.size),
            _ => None,
        }
    }

    /// Whether a load cannot fault wherever it runs, because it lies within a slot or a variable.
    pub fn can_load(&self, func: &Function, load: Value) -> bool {
        let place = self.place(func, load);
        // The variable may be out of scope, poisoned, or in use by another thread.
        if func.watches_accesses() && !self.is_read_only(&place) {
            return false;
        }
        let size = self.object_size(func, place.object).unwrap_or(0);
        let whole_object = Place { base: None, offset: 0, size: Some(size), ..place };
        !func.access(load).volatile && whole_object.covers(&place)
    }
}

#[inline]
pub(super) fn writes_as_barrier(func: &Function, value: Value) -> bool {
    match func.op(value) {
        Op::Asm => !func.is_pure_asm(value) && !func.inline_asm(value).is_marker(),
        Op::EffectIntrinsic => {
            matches!(func.intrinsic_effect(value), Effect::Writes { .. } | Effect::Scatters | Effect::Ordered)
        }
        op => is_barrier(op),
    }
}

/// Whether the operation may read and write all that has escaped, as other threads may around an atomic.
///
/// Every effect counts unless it is listed here as one whose reach is known. So a masked access does.
#[inline]
fn is_barrier(op: Op) -> bool {
    use Op::*;
    op.class() == Class::Effect
        && !matches!(op, BeginLifetime | CheckAccess)
        && !matches!(op, Store | MemCopy | MemMove | MemSet | EndLifetime | Call | Check | Prefetch | EffectIntrinsic)
}
