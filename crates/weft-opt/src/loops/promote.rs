//! Register promotion: keeps in a register a place that an innermost loop both reads and writes.
//!
//! ```text
//!     jump head                          %first = load.i32 %p
//! head:                                  jump head(%first)
//!     %old = load.i32 %p       =>    head(%old):
//!     %new = add %old, 1                 %new = add %old, 1
//!     store %p, %new                     br %more, head(%new), done
//!     br %more, head, done           done:
//!                                        store %p, %new
//! ```
//!
//! The place is loaded once, before the loop. If every iteration is sure to store to it and nothing else can look, the
//! stores sink to the exits as well. Otherwise they stay, since a store that the program might not have made could race
//! with another thread.

use super::dependence::accessed_type;
use super::effects::Effects;
use super::nest::Nest;
use super::pressure::Pressure;
use crate::changed::Changed;
use crate::context::Context;
use crate::limits::loops::SUNK_STORE_EXITS;
use crate::memory::{Aliases, Place, split_address};
use crate::ssa::{Placement, Variables};
use smallvec::SmallVec;
use weft_ir::{Access, Builder, Edge, Function, FunctionFlags, Instruction, Loop, Op, Type, Value};

/// One loop, with what is known of it.
pub struct Site<'a, 'b> {
    pub nest: &'a Nest,
    pub of: Loop,
    pub aliases: &'a Aliases<'a>,
    /// Have been read for this loop.
    pub effects: &'a mut Effects,
    pub pressure: &'a mut Pressure<'b>,
}

/// What needs the current contents of a promoted place.
enum Reader {
    Load(Value),
    /// A store to be made on an exit.
    Exit {
        edge: Edge,
        pointer: Value,
        store: Instruction,
    },
}

/// The promoted places of a whole function, which are put into SSA together.
#[derive(Default)]
pub struct Promotions {
    variables: Variables<Reader>,
    sunk_stores: Vec<Value>,
    count: usize,
}

impl Promotions {
    pub fn find(&mut self, func: &mut Function, cx: &mut Context<'_>, site: Site<'_, '_>) {
        let Site { nest, of, aliases, effects, pressure } = site;
        // Some loads have just been hoisted.
        effects.accesses.retain(|&access| !nest.is_outside(func, of, access));

        let mut seen: SmallVec<[Place; 8]> = SmallVec::new();
        for index in 0..effects.accesses.len() {
            let store = effects.accesses[index];
            if func.op(store) != Op::Store || func.access(store).volatile {
                continue;
            }

            let place = aliases.place(func, store);
            let is_fixed = place.base.is_none_or(|base| nest.is_outside(func, of, base));
            let is_new = || seen.iter().all(|other| other.distance_to(&place) != Some(0));
            if !is_fixed || !effects.afford(effects.accesses.len()) || !is_new() {
                continue;
            }
            seen.push(place);

            let Some(group) = Group::gather(func, aliases, effects, store) else { continue };
            let exits = if group.may_sink { exits_for_stores(func, nest, of) } else { None };
            let has_load = group.members.iter().any(|&member| func.op(member) == Op::Load);
            if exits.is_none() && !has_load {
                continue;
            }

            pressure.measure(func, of);
            if pressure.take_register(func, group.ty) && cx.spend("places promoted") {
                self.record(func, nest.entry(of), &group, exits.as_deref());
                if exits.is_some() && func.is_for_debugger() {
                    note_lagging_memory(func, nest, of, &place);
                }
            }
        }
    }

    /// Loads the place in the preheader, and makes it a variable. With `exits`, the stores sink to them.
    fn record(&mut self, func: &mut Function, entry: Edge, group: &Group, exits: Option<&[Edge]>) {
        let preheader = func.source(entry);
        let access = Access { volatile: false, tag: group.place.tag };
        let mut builder = Builder::before(func, func.end_of(preheader));
        let pointer = group.emit_pointer(&mut builder);
        let variable = self.variables.add(group.ty);
        let load = builder.load(group.ty, pointer, 0, access);
        self.variables.write(variable, preheader, load);
        if func.checks_addresses() {
            let first = group.members[0];
            if func.instruction(first).is_bytewise() {
                func.mark_bytewise(load);
            }
            func.set_location(load, func.location(first));
            func.mark_displaced(load);
        }

        for &member in &group.members {
            let block = func.block_of(member).expect("an access in the loop");
            if func.op(member) == Op::Load {
                self.variables.read(variable, block, Reader::Load(member));
                continue;
            }
            self.variables.write(variable, block, func.operand(member, 1));
            if exits.is_some() {
                self.sunk_stores.push(member);
            }
        }

        let store = Instruction::new(Op::Store, Type::VOID).with_access(access);
        for &edge in exits.unwrap_or_default() {
            self.variables.read(variable, func.source(edge), Reader::Exit { edge, pointer, store });
        }
        self.count += 1;
    }

    pub fn apply(self, func: &mut Function, nest: &Nest) -> Changed {
        if self.count == 0 {
            return Changed::Nothing;
        }

        let placement = Placement::new(func, &nest.dominators, self.variables, usize::MAX);
        placement.apply(func, |func, reader, value| match reader {
            Reader::Load(load) => func.replace(load, value),
            Reader::Exit { edge, pointer, store } => {
                let way_out = func.split_edge(edge);
                let late = Builder::before(func, func.end_of(way_out)).emit(store, &[pointer, value]);
                func.mark_displaced(late);
            }
        });
        for store in self.sunk_stores {
            func.remove(store);
        }
        Changed::Graph
    }
}

/// Whether a sanitizer would say of the load before the loop what it would of the first access in it. ThreadSanitizer
/// names the store as well, which would have moved.
fn is_faithful(func: &Function, effects: &Effects, first: Value) -> bool {
    !func.watches_accesses() || func.checks_addresses() && func.op(first) == Op::Load && effects.is_certain(first)
}

/// The loop's exits, if they are few and a store can be put on each.
fn exits_for_stores(func: &Function, nest: &Nest, of: Loop) -> Option<SmallVec<[Edge; SUNK_STORE_EXITS]>> {
    let mut exits = SmallVec::new();
    for exit in nest.exits(func, of) {
        if exits.len() == SUNK_STORE_EXITS || func.is_landing(func.target(exit)) {
            return None;
        }
        exits.push(exit);
    }
    Some(exits)
}

/// Tells a debugger that within the loop, the place does not hold what the source says.
fn note_lagging_memory(func: &mut Function, nest: &Nest, of: Loop, place: &Place) {
    let inside: Vec<Value> = nest.instructions(func, of).collect();
    for value in inside {
        place.object.lag_at(func, value);
    }
}

/// The loads and stores of exactly one place.
struct Group {
    /// One of the members.
    store: Value,
    place: Place,
    ty: Type,
    members: SmallVec<[Value; 4]>,
    /// Whether the stores may wait until the loop is left.
    may_sink: bool,
}

impl Group {
    /// None if anything else may write the place, or if it is not safe to load before the loop.
    fn gather(func: &Function, aliases: &Aliases<'_>, effects: &Effects, store: Value) -> Option<Group> {
        let ty = accessed_type(func, store);
        let own_place = aliases.place(func, store);
        let is_member = |access: Value| {
            matches!(func.op(access), Op::Load | Op::Store)
                && accessed_type(func, access) == ty
                && !func.access(access).volatile
                && own_place.distance_to(&aliases.place(func, access)) == Some(0)
        };
        let members: SmallVec<[Value; 4]> = effects.accesses.iter().copied().filter(|&it| is_member(it)).collect();

        let is_safe = members.iter().any(|&member| effects.is_certain(member) || aliases.can_load(func, member));
        if !is_safe
            || !is_faithful(func, effects, members[0])
            || func.flags.contains(FunctionFlags::NON_CALL_EXCEPTIONS)
        {
            return None;
        }

        let tag = members.iter().fold(own_place.tag, |tag, &member| tag.union(func.access(member).tag));
        let place = Place { tag, ..own_place };
        let is_certain_store = |access: Value| func.op(access) == Op::Store && effects.is_certain(access);
        let last_store = effects.accesses.iter().rposition(|&access| is_certain_store(access) && is_member(access));

        let mut may_sink = last_store.is_some();
        for (position, &other) in effects.accesses.iter().enumerate() {
            if is_member(other) {
                continue;
            }
            if aliases.may_write(func, other, &place) {
                return None;
            }
            may_sink &= !aliases.may_read(func, other, &place) && !aliases.may_not_return(func, other);
            // A later store of another type may have reused the place, and must stay the last.
            may_sink &= Some(position) < last_store || !aliases.may_write(func, other, &place.untyped());
        }
        Some(Group { store, place, ty, members, may_sink })
    }

    /// The store's own pointer will not do, since it may be a sum that is computed inside the loop.
    fn emit_pointer(&self, builder: &mut Builder<'_>) -> Value {
        let (root, mut offset) = split_address(builder, builder.operand(self.store, 0));
        if self.place.base.is_none() {
            // The root is a constant address, whose own offset has been counted.
            let (_, own_offset) = split_address(builder, root);
            offset = offset.wrapping_sub(own_offset);
        }
        let offset = offset.wrapping_add(builder.offset(self.store).into());
        builder.with_immediate(Op::PtrAdd, root, offset)
    }
}
