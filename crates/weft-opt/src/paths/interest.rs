//! Which joins might matter to a branch: the filter that keeps most branches away from the path solver.
//!
//! A join matters if one of its parameters feeds the condition, or if the branches and stores on the way
//! into it concern the same values. Everything here looks at a bounded number of instructions.

use super::survey::Survey;
use cranelift_entity::EntityRef;
use smallvec::SmallVec;
use weft_ir::{Block, Edge, Function, Op, Value};

const SLICE_DEPTH: u32 = 6;
const SLICE_SIZE: usize = 14;
/// How far up from each incoming edge a join's arms are read, in blocks.
const ARM_LENGTH: usize = 4;
/// How far back from the end of such a block a store is looked for.
const STORE_WINDOW: usize = 6;
const MOST_TOPICS: usize = 40;

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Concern {
    #[default]
    None,
    /// Feeds a condition on the way, which may rule some paths out.
    Guard,
    /// Feeds the condition in question.
    Subject,
}

pub struct Interest {
    /// How many dominators up from a block a join is looked for.
    pub horizon: usize,
    concerns: Vec<Concern>,
    /// Each raised concern, and what it was.
    raised: Vec<(Value, Concern)>,
    /// By join: where in `topics` lie the values that its arms test, and their stores.
    arms: Vec<Option<(u32, u32)>>,
    topics: Vec<Value>,
}

/// Visits a value and those that it is computed from, nearest first.
#[inline]
pub fn for_each_in_slice(func: &Function, root: Value, mut visit: impl FnMut(Value)) {
    let mut slice = [(root, 0); SLICE_SIZE + 2];
    let (mut next, mut length) = (0, usize::from(!func.is_constant(root)));
    while next < length {
        let (value, depth) = slice[next];
        next += 1;
        visit(value);
        let op = func.op(value);
        if depth < SLICE_DEPTH && length < SLICE_SIZE && (op == Op::Load || op.is_arithmetic()) {
            for operand in func.operands(value) {
                if if op == Op::Load { may_name_an_object(func, operand) } else { !func.is_constant(operand) } {
                    slice[length] = (operand, depth + 1);
                    length += 1;
                }
            }
        }
    }
}

fn may_name_an_object(func: &Function, pointer: Value) -> bool {
    let is_object = |&edge: &Edge| matches!(func.op(func.argument_for(edge, pointer)), Op::Address | Op::SlotAddress);
    func.op(pointer) == Op::Param
        && func.block_of(pointer).is_some_and(|block| func.incoming(block).iter().take(ARM_LENGTH).any(is_object))
}

/// What a block's branch or switch tests.
pub fn condition_of(func: &Function, block: Block) -> Option<Value> {
    let end = func.end_of(block);
    matches!(func.op(end), Op::Branch | Op::Switch).then(|| func.operand(end, 0))
}

impl Interest {
    pub fn new(func: &Function) -> Interest {
        let (concerns, arms) = (vec![Concern::None; func.value_count()], vec![None; func.block_count()]);
        Interest { horizon: 0, concerns, raised: Vec::new(), arms, topics: Vec::new() }
    }

    pub fn add(&mut self, func: &Function, root: Value, concern: Concern) {
        for_each_in_slice(func, root, |value| {
            let old = self.concerns[value.index()];
            if old < concern {
                self.raised.push((value, old));
                self.concerns[value.index()] = concern;
            }
        });
    }

    /// Takes in what a path learns by going back along an edge.
    pub fn cross(&mut self, func: &Function, edge: Edge) {
        let target = func.target(edge);
        for index in 0..if func.parameters(target).is_empty() { 0 } else { self.raised.len() } {
            let value = self.raised[index].0;
            if func.op(value) == Op::Param && func.block_of(value) == Some(target) {
                self.add(func, func.argument_for(edge, value), self.concerns[value.index()]);
            }
        }
        if let Some(condition) = condition_of(func, func.source(edge)) {
            self.add(func, condition, Concern::Guard);
        }
    }

    pub fn mark(&self) -> usize {
        self.raised.len()
    }

    pub fn forget_since(&mut self, mark: usize) {
        self.raised.drain(mark..).rev().for_each(|(value, old)| self.concerns[value.index()] = old);
    }

    /// The block's parameters that are of at least this concern.
    pub fn parameters<'a>(&'a self, func: &'a Function, block: Block, least: Concern) -> impl Iterator<Item = Value> {
        self.raised.iter().map(|raised| raised.0).filter(move |&value| {
            func.op(value) == Op::Param && func.block_of(value) == Some(block) && self.concerns[value.index()] >= least
        })
    }

    /// Whether the way into a join, which is no loop header, may tell something about the subject.
    pub fn informs(&mut self, survey: &Survey<'_>, join: Block) -> bool {
        let func = survey.func;
        if !func.parameters(join).is_empty() && self.parameters(func, join, Concern::Subject).next().is_some() {
            return true;
        }
        // The arms can speak only of what existed before them.
        let rank = survey.dominators.preorder_index(join);
        let is_older = |value| func.block_of(value).is_none_or(|home| survey.dominators.preorder_index(home) < rank);
        let mut subjects = self.raised.iter().map(|it| it.0).filter(|it| self.concerns[it.index()] == Concern::Subject);
        if !subjects.any(|it| is_older(it) || func.op(it) == Op::Load && is_older(func.operand(it, 0))) {
            return false;
        }
        let (start, end) = self.arms[join.index()].unwrap_or_else(|| self.read_arms(survey, join));
        let is_subject = |value: Value| self.concerns[value.index()] == Concern::Subject;
        let place = |access: Value| (func.operand(access, 0), func.offset(access));
        let mut loads = self.raised.iter().map(|it| it.0).filter(|&it| func.op(it) == Op::Load && is_subject(it));
        let topics = &self.topics[start as usize..end as usize];
        topics.iter().any(|&topic| is_subject(topic))
            || loads.any(|load| {
                // A load from before the join has its value already.
                func.block_of(load).is_some_and(|block| survey.dominators.dominates(join, block))
                    && topics.iter().any(|&it| matches!(func.op(it), Op::Load | Op::Store) && place(it) == place(load))
            })
    }

    /// The nearest join at or above `block` that [`Self::informs`].
    pub fn next_informing_join(&mut self, survey: &Survey<'_>, block: Block) -> Option<Block> {
        let above = std::iter::successors(Some(block), |&block| survey.dominators.parent(block));
        above.take(self.horizon).find(|&block| {
            survey.func.incoming(block).len() > 1 && !survey.loops.is_header(block) && self.informs(survey, block)
        })
    }

    fn read_arms(&mut self, survey: &Survey<'_>, join: Block) -> (u32, u32) {
        let (func, start, top) = (survey.func, self.topics.len(), survey.dominators.parent(join));
        let mut seen: SmallVec<[Block; 16]> = SmallVec::new();
        for &edge in func.incoming(join).iter().take(MOST_TOPICS / ARM_LENGTH) {
            let mut block = func.source(edge);
            for _ in 0..ARM_LENGTH {
                if seen.contains(&block) || self.topics.len() - start >= MOST_TOPICS {
                    break;
                }
                seen.push(block);
                if let Some(condition) = condition_of(func, block) {
                    for_each_in_slice(func, condition, |value| self.topics.push(value));
                }
                // A store at the top comes before every arm alike.
                let recent = func.instructions_backward(block).take(if Some(block) == top { 0 } else { STORE_WINDOW });
                recent.filter(|&value| func.op(value) == Op::Store).for_each(|store| self.topics.push(store));
                match survey.dominators.parent(block) {
                    Some(parent) if Some(block) != top => block = parent,
                    _ => break,
                }
            }
        }
        *self.arms[join.index()].insert((start as u32, self.topics.len() as u32))
    }
}
