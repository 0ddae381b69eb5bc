//! Keeps in a register a place that an innermost loop both reads and writes.
//!
//! The place is loaded once, before the loop. If every round is sure to store to it and nothing else can
//! look, the stores move to the exits as well; otherwise they stay, since a store that the program might
//! not have made could race with another thread.

use super::body::Body;
use super::nest::Nest;
use crate::context::Context;
use crate::memory::{Aliases, Place, split_address};
use crate::ssa::{Placement, Variables};
use smallvec::SmallVec;
use weft_ir::{Access, Builder, Edge, Function, FunctionFlags, Instruction, Loop, Op, Type, Value};

const MOST_EXITS: usize = 6;

enum Reader {
    Load(Value),
    Exit { edge: Edge, pointer: Value, store: Instruction },
}

#[derive(Default)]
pub struct Promotions {
    variables: Variables<Reader>,
    sunk_stores: Vec<Value>,
    any: bool,
}

fn type_moved(func: &Function, access: Value) -> Type {
    func.ty(if func.op(access) == Op::Store { func.operand(access, 1) } else { access })
}

impl Promotions {
    pub fn find(
        &mut self,
        func: &mut Function,
        cx: &mut Context<'_>,
        nest: &Nest,
        aliases: &Aliases<'_>,
        body: &mut Body,
        of: Loop,
    ) {
        body.accesses.retain(|&access| !nest.is_outside(func, of, access));
        let mut seen: SmallVec<[Place; 8]> = SmallVec::new();
        for index in 0..body.accesses.len() {
            let store = body.accesses[index];
            if func.op(store) != Op::Store || func.access(store).volatile {
                continue;
            }
            let (place, ty) = (aliases.place(func, store), type_moved(func, store));
            if !place.base.is_none_or(|base| nest.is_outside(func, of, base))
                || !body.afford(body.accesses.len())
                || seen.iter().any(|other| other.distance_to(&place) == Some(0))
            {
                continue;
            }
            seen.push(place);
            let Some(group) = Group::gather(func, aliases, body, store) else { continue };
            let exits: SmallVec<[Edge; MOST_EXITS]> = nest.exits(func, of).take(MOST_EXITS + 1).collect();
            let sinks = group.may_sink
                && exits.len() <= MOST_EXITS
                && !exits.iter().any(|&it| func.is_landing(func.target(it)));
            let has_load = group.members.iter().any(|&member| func.op(member) == Op::Load);
            if (sinks || has_load) && body.take_register(ty) && cx.spend("places promoted") {
                self.record(func, nest.entry(of), &group, if sinks { Some(&exits) } else { None });
                if sinks && func.is_for_debugger() {
                    let inside = nest.loops.blocks(of).iter().flat_map(|&block| func.instructions(block));
                    inside.collect::<Vec<_>>().into_iter().for_each(|value| place.object.lag_at(func, value));
                }
            }
        }
    }

    fn record(&mut self, func: &mut Function, entry: Edge, group: &Group, exits: Option<&[Edge]>) {
        let (preheader, ty) = (func.source(entry), type_moved(func, group.store));
        let access = Access { volatile: false, tag: group.place.tag };
        // The store's own pointer may be a sum that is computed inside the loop.
        let (root, offset) = split_address(func, func.operand(group.store, 0));
        let counted = if group.place.base.is_none() { split_address(func, root).1 } else { 0 };
        let offset = offset.wrapping_sub(counted).wrapping_add(func.offset(group.store).into());
        let mut builder = Builder::before(func, func.end_of(preheader));
        let pointer = builder.with_immediate(Op::PtrAdd, root, offset);
        let variable = self.variables.add(ty);
        self.variables.write(variable, preheader, builder.load(ty, pointer, 0, access));
        for &member in &group.members {
            let block = func.block_of(member).expect("an access in the loop");
            if func.op(member) == Op::Load {
                self.variables.read(variable, block, Reader::Load(member));
            } else {
                self.variables.write(variable, block, func.operand(member, 1));
                self.sunk_stores.extend(exits.map(|_| member));
            }
        }
        let store = Instruction::new(Op::Store, Type::VOID).with_access(access);
        for &edge in exits.unwrap_or_default() {
            self.variables.read(variable, func.source(edge), Reader::Exit { edge, pointer, store });
        }
        self.any = true;
    }

    /// Returns whether there was anything to do.
    pub fn apply(self, func: &mut Function, nest: &Nest) -> bool {
        if !self.any {
            return false;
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
        self.sunk_stores.into_iter().for_each(|store| func.remove(store));
        true
    }
}

/// The loads and stores of exactly one place.
struct Group {
    store: Value,
    place: Place,
    members: SmallVec<[Value; 4]>,
    may_sink: bool,
}

impl Group {
    /// None if anything else may write the place, or if it is not safe to load before the loop.
    fn gather(func: &Function, aliases: &Aliases<'_>, body: &Body, store: Value) -> Option<Group> {
        let (mut place, ty) = (aliases.place(func, store), type_moved(func, store));
        let is_member = |access: Value| {
            matches!(func.op(access), Op::Load | Op::Store)
                && type_moved(func, access) == ty
                && !func.access(access).volatile
                && aliases.place(func, store).distance_to(&aliases.place(func, access)) == Some(0)
        };
        let members: SmallVec<[Value; 4]> = body.accesses.iter().copied().filter(|&it| is_member(it)).collect();
        place.tag = members.iter().fold(place.tag, |tag, &member| tag.union(func.access(member).tag));
        let is_certain_store = |&access: &Value| func.op(access) == Op::Store && body.is_certain(access);
        let last_store = body.accesses.iter().rposition(|access| is_certain_store(access) && is_member(*access));
        let mut may_sink = last_store.is_some();
        for (position, &other) in body.accesses.iter().enumerate().filter(|&(_, &access)| !is_member(access)) {
            if aliases.may_write(func, other, &place) {
                return None;
            }
            may_sink &= !aliases.may_read(func, other, &place) && !aliases.may_not_return(func, other);
            // A later store of another type may have reused the place, and must stay the last.
            may_sink &= Some(position) < last_store || !aliases.may_write(func, other, &place.untyped());
        }
        let is_safe = members.iter().any(|&member| body.is_certain(member) || aliases.can_load(func, member));
        let traps_count = func.flags.contains(FunctionFlags::NON_CALL_EXCEPTIONS);
        (is_safe && !traps_count).then_some(Group { store, place, members, may_sink })
    }
}
