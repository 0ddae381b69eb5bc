//! Keeping a function's [`Origins`] true while it is edited. Each operation is free for a function that has none.
//!
//! Replacing or deleting a value needs no care: a binding follows the forwarding address, or lapses. A pass must speak
//! up only if it copies code, moves it to where it runs at another time, or leaves memory other than the source has it.

use super::body::{Function, Position};
use crate::entities::{Slot, Symbol, Value};
use crate::source::{Binding, Held, LocalData, Origins, Place, PlaceData, Variable};
use cranelift_entity::EntityRef;
use weft_base::Loc;
use weft_ops::Op;

/// Code that is inlined more deeply is put down to the call at this depth.
const DEEPEST_INLINING: u8 = 64;
/// How many conversions and additions a lost value is traced back through.
const LONGEST_SALVAGE: usize = 4;
/// How many static variables of one function a debugger is warned of.
const MOST_LAGGING: usize = 64;

/// A copy of some of a function, within another.
pub struct Transplant<'a> {
    pub from: &'a Function,
    /// The location of the call that it replaces, if it does.
    pub call: Option<Loc>,
    /// The new instructions. They still have the locations of the old ones.
    pub copies: &'a [Value],
    pub value: &'a dyn Fn(Value) -> Option<Value>,
    pub slot: &'a dyn Fn(Slot) -> Option<Slot>,
}

impl Function {
    /// The source's variable in a slot, if the front end described it.
    pub fn variable_in(&self, slot: Slot) -> Option<Variable> {
        Some(self.origins.as_ref()?.locals[self.slots[slot].local.expand()?].variable)
    }

    /// An instruction's location as the source map knows it. With `-g` they differ.
    pub fn in_source(&self, location: Loc) -> Loc {
        self.origins.as_ref().map_or(location, |origins| origins.in_source(location))
    }

    #[inline]
    pub fn is_for_debugger(&self) -> bool {
        self.origins.as_ref().is_some_and(|origins| origins.is_for_debugger())
    }

    /// Moves an instruction out of the source's order. It keeps its line, but a debugger no longer stops there.
    pub fn displace(&mut self, value: Value, position: Position) {
        self.move_to(value, position);
        self.mark_displaced(value);
    }

    pub fn mark_displaced(&mut self, value: Value) {
        if let Some(place) = Place::of(self.location(value)) {
            self.set_location(value, place.location(true));
        }
    }

    /// Notes that when this instruction runs, variables in the frame, and `symbol`, may not be as the source has them.
    pub fn let_memory_lag(&mut self, value: Value, symbol: Option<Symbol>) {
        let Some(place) = Place::of(self.location(value)) else { return };
        let Some(origins) = &mut self.origins else { return };
        origins.places[place].memory_lags = true;
        if let Some(symbol) = symbol {
            note_lagging(origins, symbol);
        }
    }

    /// Notes that these slots no longer hold all of their variables.
    pub fn disown_slots(&mut self, is_hollow: impl Fn(Slot) -> bool) {
        if self.is_for_debugger() {
            for (slot, data) in self.slots.iter_mut() {
                if is_hollow(slot) {
                    data.local = None.into();
                }
            }
            self.edit_bindings(|_, it| !matches!(it.held, Held::SlotAddress(slot, _) if is_hollow(slot)));
        }
    }

    /// Before values go: restates the bindings to them in terms of their operands, where that can be done.
    pub fn salvage_bindings(&mut self, is_lost: impl Fn(Value) -> bool) {
        self.edit_bindings(|func, binding| {
            binding.held = func.salvaged(binding.held, &is_lost);
            true
        });
    }

    /// The same quantity, in terms of a value that is not lost if one is near.
    pub fn salvaged(&self, mut held: Held, is_lost: impl Fn(Value) -> bool) -> Held {
        for _ in 0..LONGEST_SALVAGE {
            let Held::Value(value, offset) = held else { break };
            let step = match self.op(value) {
                _ if !is_lost(value) => None,
                Op::Trunc if self.ty(value).bits() >= 8 => Some(0),
                Op::PtrToInt | Op::IntToPtr | Op::VectorBitcast => Some(0),
                Op::Add | Op::PtrAdd => self.as_i64(self.operand(value, 1)),
                _ => None,
            };
            let sum = step.and_then(|step| i32::try_from(step).ok()?.checked_add(offset));
            let Some(simpler) = sum.and_then(|sum| self.settled(Held::Value(self.operand(value, 0), sum))) else {
                break;
            };
            held = simpler;
        }
        held
    }

    /// Brings each binding up to date, and keeps it if its value is still there and `edit` agrees.
    pub fn edit_bindings(&mut self, mut edit: impl FnMut(&Function, &mut Binding) -> bool) {
        let Some(mut bindings) = self.origins.as_mut().map(|origins| std::mem::take(&mut origins.bindings)) else {
            return;
        };
        bindings.retain_mut(|binding| {
            let Some(held) = self.settled(binding.held) else { return false };
            binding.held = held;
            edit(self, binding)
        });
        self.origins.as_mut().expect("it had bindings").bindings = bindings;
    }

    /// Follows replacements, and spells out constants.
    pub fn settled(&self, held: Held) -> Option<Held> {
        let Held::Value(value, offset) = held else { return Some(held) };
        let value = self.resolve(value);
        let plus = |own: i64| i32::try_from(own).ok()?.checked_add(offset);
        match self.op(value) {
            Op::Const if self.ty(value).bits() <= 64 => {
                Some(Held::Bits((self.as_bits(value)? as u64).wrapping_add_signed(offset.into())))
            }
            Op::Address => self.as_address(value).and_then(|(symbol, own)| Some(Held::Address(symbol, plus(own)?))),
            Op::SlotAddress => {
                self.as_slot_address(value).and_then(|(slot, own)| Some(Held::SlotAddress(slot, plus(own)?)))
            }
            _ => self.block_of(value).map(|_| Held::Value(value, offset)),
        }
    }

    /// Takes over as much of another function's origins as the copy of it needs. Costs the size of those origins.
    pub fn adopt_origins(&mut self, copy: &Transplant<'_>) {
        let twins =
            || copy.from.slots.iter().filter_map(|(slot, data)| Some(((copy.slot)(slot)?, data.local.expand()?)));
        let call = copy.call.map(Place::of);
        let is_traced = copy.from.is_for_debugger() && call != Some(None);
        if !is_traced && (self.is_for_debugger() || copy.from.is_for_debugger()) {
            // Only one of the two was compiled with `-g`, or the call has no place.
            for &value in copy.copies {
                self.set_location(value, copy.call.unwrap_or_default());
            }
            for (slot, _) in twins() {
                self.slots[slot].local = None.into();
            }
            return;
        }

        let Some(old) = &copy.from.origins else { return };
        let mut new = self.origins.take().unwrap_or_default();
        let used = copy.copies.iter().filter_map(|&value| Place::of(self.location(value)));
        let places = Renumbering::new(old, &mut new, used, call.flatten());
        let is_call_displaced = copy.call.is_some_and(Place::is_displaced);
        for &value in copy.copies {
            let location = self.location(value);
            if let Some(place) = Place::of(location).and_then(|place| places.stand_ins[place.index()]) {
                self.set_location(value, place.location(is_call_displaced || Place::is_displaced(location)));
            }
        }

        for (slot, local) in twins() {
            let LocalData { variable, call } = old.locals[local];
            let call = if is_traced { places.frame(&new, call.expand()) } else { Some(None) };
            self.slots[slot].local = call.map(|call| new.locals.push(LocalData { variable, call: call.into() })).into();
        }

        new.bindings.extend(old.bindings.iter().filter_map(|it| places.binding(it, copy)));
        if copy.call.is_none() {
            new.is_bound = old.is_bound;
            new.end = old.end;
        }
        for &symbol in &old.lagging {
            note_lagging(&mut new, symbol);
        }
        self.origins = Some(new);
    }
}

fn note_lagging(origins: &mut Origins, symbol: Symbol) {
    if origins.lagging.len() < MOST_LAGGING && !origins.lagging.contains(&symbol) {
        origins.lagging.push(symbol);
    }
}

/// What becomes of the places of a function that is copied. Those that are kept stay in order.
struct Renumbering {
    call: Option<Place>,
    /// For each old place and for the end, the number of the next place that is kept.
    next: Vec<u32>,
    /// For each that is used: its twin, or if it lies too deep, that of a call around it.
    stand_ins: Vec<Option<Place>>,
}

impl Renumbering {
    fn new(old: &Origins, new: &mut Origins, used: impl Iterator<Item = Place>, call: Option<Place>) -> Renumbering {
        let mut is_used = vec![false; old.places.len()];
        for place in used {
            is_used[place.index()] = true;
        }
        for (place, data) in old.places.iter().rev() {
            is_used[place.index()] |= place == Place::ENTRY && call.is_none();
            if let Some(outer) = data.call.expand().filter(|_| is_used[place.index()]) {
                is_used[outer.index()] = true;
            }
        }

        let mut this = Renumbering { call, next: Vec::with_capacity(is_used.len() + 1), stand_ins: Vec::new() };
        for (data, is_used) in old.places.values().zip(is_used) {
            this.next.push(new.places.len() as u32);
            if !is_used {
                this.stand_ins.push(None);
                continue;
            }

            let outer = data.call.expand().map_or(call, |outer| this.stand_ins[outer.index()]);
            let stand_in = match outer {
                Some(outer) if new.places[outer].depth == DEEPEST_INLINING => {
                    new.places[outer].memory_lags |= data.memory_lags;
                    outer
                }
                _ => {
                    let depth = outer.map_or(0, |outer| new.places[outer].depth + 1);
                    new.places.push(PlaceData { call: outer.into(), depth, ..*data })
                }
            };
            this.stand_ins.push(Some(stand_in));
        }
        this.next.push(new.places.len() as u32);
        this
    }

    /// The new call of the inlined copy that had this one; none if the copy is not told apart any more.
    fn frame(&self, new: &Origins, call: Option<Place>) -> Option<Option<Place>> {
        let new_call = match call {
            Some(call) => Some(self.stand_ins[call.index()]?),
            None => self.call,
        };
        let is_too_deep = new_call.is_some_and(|call| new.places[call].depth >= DEEPEST_INLINING);
        if is_too_deep { None } else { Some(new_call) }
    }

    fn binding(&self, old: &Binding, copy: &Transplant<'_>) -> Option<Binding> {
        let first = self.next[old.first.index()];
        let end = self.next[old.last.index() + 1];
        let held = match copy.from.settled(old.held).filter(|_| first < end)? {
            Held::Value(value, offset) => Held::Value((copy.value)(value)?, offset),
            Held::SlotAddress(slot, offset) => Held::SlotAddress((copy.slot)(slot)?, offset),
            other => other,
        };
        Some(Binding { first: Place::from_u32(first), last: Place::from_u32(end - 1), held, ..*old })
    }
}
