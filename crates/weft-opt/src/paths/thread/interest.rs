//! Which joins might matter to a branch: the filter that keeps most branches away from the path solver.
//!
//! The *interesting* values are those that feed the branch's condition, and those that feed a condition on the way.
//! A join matters if one of its parameters is interesting, or if the branches and stores in its arms mention the same
//! values. Everything here looks at a bounded number of instructions.

use crate::limits::paths::{
    ARM_BLOCKS, ARM_MENTIONS, ARM_STORE_WINDOW, ARMS_READ, POINTER_EDGES, SLICE_DEPTH, SLICE_VALUES, STATE_DEPTH,
    STATE_EDGES,
};
use crate::paths::survey::{Survey, condition_of};
use cranelift_entity::EntityRef;
use smallvec::SmallVec;
use std::ops::Range;
use weft_ir::{Block, Edge, Function, Op, Value};

/// Why a value is interesting, from the least reason to the greatest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    None,
    /// Feeds a condition on the way, which may rule some paths out.
    Guard,
    /// Feeds the condition in question.
    Subject,
}

/// An entry of the log by which roles are taken back.
#[derive(Clone, Copy)]
struct Promotion {
    value: Value,
    /// That of the value. Most searches of the log want only parameters, or only loads.
    op: Op,
    from: Role,
}

pub struct Interest<'a> {
    survey: &'a Survey<'a>,
    func: &'a Function,
    /// How many dominators up from a block a join is looked for.
    join_distance: usize,
    /// By value.
    roles: Vec<Role>,
    promotions: Vec<Promotion>,
    /// By join, once its arms have been read: its part of `mentions`.
    arms: Vec<Option<Range<u32>>>,
    /// The values that arms test, and their stores.
    mentions: Vec<Value>,
}

impl<'a> Interest<'a> {
    pub fn new(survey: &'a Survey<'a>) -> Self {
        let func = survey.func;
        Interest {
            survey,
            func,
            join_distance: 0,
            roles: vec![Role::None; func.value_count()],
            promotions: Vec::with_capacity(4 * SLICE_VALUES),
            arms: vec![None; func.block_count()],
            mentions: Vec::with_capacity(2 * func.block_count()),
        }
    }

    /// Forgets the last branch, and takes up the condition of another.
    pub fn focus(&mut self, condition: Value, join_distance: usize) {
        self.roll_back(0);
        self.join_distance = join_distance;
        self.add(condition, Role::Subject);
    }

    fn add(&mut self, root: Value, role: Role) {
        let func = self.func;
        let roles = self.roles.as_mut_slice();
        for_each_in_slice(func, root, |value| {
            let from = roles[value.index()];
            if from < role {
                roles[value.index()] = role;
                self.promotions.push(Promotion { value, op: func.op(value), from });
            }
        });
    }

    /// Goes back along an edge: a parameter passes its role to its argument, and the edge's condition is a guard.
    pub fn cross(&mut self, edge: Edge) {
        let func = self.func;
        let target = func.target(edge);
        if !func.parameters(target).is_empty() {
            for index in 0..self.promotions.len() {
                let Promotion { value, op, .. } = self.promotions[index];
                if op == Op::Param && func.block_of(value) == Some(target) {
                    self.add(func.argument_for(edge, value), self.roles[value.index()]);
                }
            }
        }
        if let Some(condition) = condition_of(func, func.source(edge)) {
            self.add(condition, Role::Guard);
        }
    }

    /// For [`Self::roll_back`].
    pub fn checkpoint(&self) -> usize {
        self.promotions.len()
    }

    pub fn roll_back(&mut self, checkpoint: usize) {
        for promotion in self.promotions.drain(checkpoint..).rev() {
            self.roles[promotion.value.index()] = promotion.from;
        }
    }

    /// The values that have at least this role.
    #[inline]
    fn values(&self, least: Role) -> impl Iterator<Item = Value> {
        let values = self.promotions.iter().map(|promotion| promotion.value);
        values.filter(move |value| self.roles[value.index()] >= least)
    }

    /// Those of them that are made by this operation.
    #[inline]
    fn values_of(&self, op: Op, least: Role) -> impl Iterator<Item = Value> {
        let values =
            self.promotions.iter().filter(move |promotion| promotion.op == op).map(|promotion| promotion.value);
        values.filter(move |value| self.roles[value.index()] >= least)
    }

    pub fn has_parameter(&self, block: Block, least: Role) -> bool {
        !self.func.parameters(block).is_empty()
            && self.values_of(Op::Param, least).any(|value| self.func.block_of(value) == Some(block))
    }

    /// Whether the condition depends on a parameter of a join or a loop header.
    pub fn has_joined_subject(&self) -> bool {
        let func = self.func;
        self.values_of(Op::Param, Role::Subject).any(|value| func.block_of(value) != Some(func.entry()))
    }

    /// Whether the condition depends on a parameter that some iteration of the loop sets to a constant.
    pub fn carries_state(&self, header: Block) -> bool {
        self.values_of(Op::Param, Role::Subject)
            .any(|value| self.func.block_of(value) == Some(header) && may_be_constant(self.survey, value, STATE_DEPTH))
    }

    /// The nearest join at or above `block` whose ways in may tell something about the subject. Loop headers do not
    /// count.
    pub fn next_join(&mut self, mut block: Block) -> Option<Block> {
        for _ in 0..self.join_distance {
            let is_join = self.func.incoming(block).len() > 1 && !self.survey.loops().is_header(block);
            if is_join && (self.has_parameter(block, Role::Subject) || self.arms_mention_subject(block)) {
                return Some(block);
            }
            block = self.survey.dominators.parent(block)?;
        }
        None
    }

    fn arms_mention_subject(&mut self, join: Block) -> bool {
        let func = self.func;
        let dominators = self.survey.dominators;

        // The arms can speak only of what existed before them.
        let rank = dominators.preorder_index(join);
        let is_older = |value| func.block_of(value).is_none_or(|home| dominators.preorder_index(home) < rank);
        let may_be_mentioned =
            |value| is_older(value) || func.op(value) == Op::Load && is_older(func.operand(value, 0));
        if !self.values(Role::Subject).any(may_be_mentioned) {
            return false;
        }

        let arms = self.arms_of(join);
        let mentions = &self.mentions[arms];
        if mentions.iter().any(|value| self.roles[value.index()] == Role::Subject) {
            return true;
        }

        // A load from before the join has its value already.
        self.values_of(Op::Load, Role::Subject).any(|load| !is_older(load) && mentions_place(func, mentions, load))
    }

    /// Whether the way into the join decides what a value with at least this role is: a parameter, or a later load.
    pub fn is_chosen_at(&mut self, join: Block, least: Role) -> bool {
        if self.has_parameter(join, least) {
            return true;
        }

        let func = self.func;
        let dominators = self.survey.dominators;
        let is_later = |load: Value| func.block_of(load).is_some_and(|home| dominators.dominates(join, home));
        if !self.values_of(Op::Load, least).any(is_later) {
            return false;
        }
        let arms = self.arms_of(join);
        let mentions = &self.mentions[arms];
        self.values_of(Op::Load, least).any(|load| is_later(load) && mentions_place(func, mentions, load))
    }

    /// The join's part of `mentions`.
    #[inline]
    fn arms_of(&mut self, join: Block) -> Range<usize> {
        let arms = self.arms[join.index()].clone().unwrap_or_else(|| self.read_arms(join));
        arms.start as usize..arms.end as usize
    }

    /// Notes what is tested and stored between the join and its immediate dominator.
    fn read_arms(&mut self, join: Block) -> Range<u32> {
        let func = self.func;
        let dominators = self.survey.dominators;
        let fork = dominators.parent(join);
        let start = self.mentions.len();

        let mut seen: SmallVec<[Block; 16]> = SmallVec::new();
        for &edge in func.incoming(join).iter().take(ARMS_READ) {
            let mut block = func.source(edge);
            for _ in 0..ARM_BLOCKS {
                if seen.contains(&block) || self.mentions.len() - start >= ARM_MENTIONS {
                    break;
                }
                seen.push(block);
                if let Some(condition) = condition_of(func, block) {
                    for_each_in_slice(func, condition, |value| self.mentions.push(value));
                }
                // A store in the fork comes before every arm alike.
                if Some(block) == fork {
                    break;
                }
                for value in func.instructions_backward(block).take(ARM_STORE_WINDOW) {
                    if func.op(value) == Op::Store {
                        self.mentions.push(value);
                    }
                }
                let Some(parent) = dominators.parent(block) else { break };
                block = parent;
            }
        }

        let arms = start as u32..self.mentions.len() as u32;
        self.arms[join.index()] = Some(arms.clone());
        arms
    }
}

/// Whether one of the values is an access through the load's address.
#[inline]
fn mentions_place(func: &Function, mentions: &[Value], load: Value) -> bool {
    mentions.iter().any(|&mention| {
        matches!(func.op(mention), Op::Load | Op::Store)
            && func.offset(mention) == func.offset(load)
            && func.operand(mention, 0) == func.operand(load, 0)
    })
}

/// Visits a value and those that it is computed from, nearest first: its backward slice.
#[inline]
fn for_each_in_slice(func: &Function, root: Value, mut visit: impl FnMut(Value)) {
    if func.is_constant(root) {
        return;
    }

    // The last value to be expanded may add three operands.
    let mut queue = [(root, 0); SLICE_VALUES + 2];
    let mut length = 1;
    let mut next = 0;
    while next < length {
        let (value, depth) = queue[next];
        next += 1;
        visit(value);
        if depth == SLICE_DEPTH || length >= SLICE_VALUES {
            continue;
        }

        let op = func.op(value);
        if op.is_arithmetic() && op.arity().is_some() {
            for operand in func.operands(value) {
                if !func.is_constant(operand) {
                    queue[length] = (operand, depth + 1);
                    length += 1;
                }
            }
        } else if op == Op::Load && may_name_variable(func, func.operand(value, 0)) {
            queue[length] = (func.operand(value, 0), depth + 1);
            length += 1;
        }
    }
}

/// Whether the pointer is a parameter that some edge sets to the address of a variable.
#[inline]
fn may_name_variable(func: &Function, pointer: Value) -> bool {
    if func.op(pointer) != Op::Param {
        return false;
    }
    let passes_address =
        |&edge: &Edge| matches!(func.op(func.argument_for(edge, pointer)), Op::Address | Op::SlotAddress);
    func.block_of(pointer).is_some_and(|block| func.incoming(block).iter().take(POINTER_EDGES).any(passes_address))
}

/// Whether a constant may reach the parameter from inside its loop.
fn may_be_constant(survey: &Survey<'_>, parameter: Value, depth: u32) -> bool {
    let func = survey.func;
    let Some(block) = func.block_of(parameter) else { return false };
    let is_header = survey.loops().is_header(block);

    let inner_edges = func.incoming(block).iter().filter(|&&edge| !is_header || survey.is_back_edge(edge));
    inner_edges.take(STATE_EDGES).any(|&edge| {
        let argument = func.argument_for(edge, parameter);
        match func.op(argument) {
            Op::Const => true,
            Op::Param => depth > 1 && argument != parameter && may_be_constant(survey, argument, depth - 1),
            _ => false,
        }
    })
}
