//! Floats joined by block parameters form a *web*, which changes bank as a whole if nothing computes with it.

use cranelift_entity::{EntityRef, SecondaryMap};
use weft_ir::{Function, Op, Symbols, Type, User, Users, Value};

use crate::math_calls;

pub(super) struct Web {
    pub ty: Type,
    /// Loads and parameters.
    pub members: Vec<Value>,
    /// Each member with one of its users.
    pub uses: Vec<(Value, User)>,
    pub in_integers: bool,
}

pub(super) struct Webs {
    /// Only those that are merely moved.
    pub list: Vec<Web>,
    positions: SecondaryMap<Value, Option<u32>>,
}

/// Whether a load or a store may be made in pieces.
pub(super) fn is_plain(func: &Function, access: Value) -> bool {
    !func.access(access).volatile && func.offset(access) < i32::MAX - 8
}

pub(super) fn is_movable(ty: Type) -> bool {
    matches!(ty, Type::F32 | Type::F64 | Type::F80)
}

/// An `f80` argument of the function arrives in memory, but any other in a vector register.
fn is_source(func: &Function, value: Value) -> bool {
    match func.op(value) {
        Op::Load => is_plain(func, value),
        Op::Param => func.ty(value) == Type::F80 || func.block_of(value) != Some(func.entry()),
        _ => false,
    }
}

fn only_moves(func: &Function, symbols: &Symbols, value: Value, user: User) -> bool {
    match user {
        User::Argument(..) => true,
        User::Instruction(user) if func.op(user) == Op::Store => is_plain(func, user),
        User::Instruction(user) => {
            // Selection may make an instruction of these, which takes its operand whole.
            let rounds = || matches!(math_calls::name(func, symbols, user), Some("rint" | "lrint" | "llrint"));
            func.op(user) == Op::Call && func.ty(value) == Type::F80 && !rounds()
        }
    }
}

/// A union-find forest's root, halving the path.
fn root(parents: &mut [Value], mut value: Value) -> Value {
    while parents[value.index()] != value {
        parents[value.index()] = parents[parents[value.index()].index()];
        value = parents[value.index()];
    }
    value
}

impl Webs {
    pub fn new(func: &Function, symbols: &Symbols) -> Webs {
        let mut parents: Vec<Value> = (0..func.value_count()).map(Value::new).collect();
        let mut uses = Vec::new();
        Users::for_each(func, |value, user| {
            if is_movable(func.ty(value)) && !func.is_constant(value) {
                uses.push((value, user));
                if let User::Argument(_, parameter) = user {
                    let one = root(&mut parents, value);
                    let other = root(&mut parents, parameter);
                    parents[one.index()] = other;
                }
            }
        });

        let mut is_computed: SecondaryMap<Value, bool> = SecondaryMap::new();
        for &(value, user) in &uses {
            is_computed[root(&mut parents, value)] |=
                !is_source(func, value) || !only_moves(func, symbols, value, user);
        }

        let mut webs = Webs { list: Vec::new(), positions: SecondaryMap::new() };
        let mut by_root: SecondaryMap<Value, Option<u32>> = SecondaryMap::new();
        for (value, user) in uses {
            let root = root(&mut parents, value);
            if is_computed[root] {
                continue;
            }
            let position = *by_root[root].get_or_insert_with(|| {
                webs.list.push(Web { ty: func.ty(value), members: Vec::new(), uses: Vec::new(), in_integers: false });
                webs.list.len() as u32 - 1
            });
            let web = &mut webs.list[position as usize];
            web.uses.push((value, user));
            let parameter = if let User::Argument(_, parameter) = user { Some(parameter) } else { None };
            for member in [value].into_iter().chain(parameter) {
                if webs.positions[member].replace(position).is_none() {
                    web.members.push(member);
                }
            }
        }
        webs
    }

    pub fn choose_all(&mut self, is_chosen: impl Fn(&Web) -> bool) {
        for web in &mut self.list {
            web.in_integers = is_chosen(web);
        }
    }

    /// None if something computes with the value.
    pub fn of(&self, value: Value) -> Option<&Web> {
        self.positions[value].map(|position| &self.list[position as usize])
    }

    pub fn is_in_integers(&self, value: Value) -> bool {
        self.of(value).is_some_and(|web| web.in_integers)
    }
}
