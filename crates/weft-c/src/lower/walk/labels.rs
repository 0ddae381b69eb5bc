//! The blocks of labels, and the one indirect jump that all computed gotos share.

use cranelift_entity::packed_option::PackedOption;
use weft_ir::{self as ir, Block, Op, Value};

use crate::lower::code::Code;
use crate::lower::emit::emitter::Emitter;
use crate::tree::{Body, Routine, RoutineMap};
use crate::unit::LabelId;

#[derive(Clone, Copy, Default)]
struct State {
    block: PackedOption<Block>,
    /// For a case: its number among the successors of its switch, or zero before it has one.
    successor: u32,
    is_computed_target: bool,
}

pub struct Labels {
    states: RoutineMap<LabelId, State>,
    has_passed_named_label: bool,
    /// The block that all computed gotos go through.
    dispatch: Option<Block>,
    computed_goto_count: u32,
    /// The labels so far that a computed goto may lead to.
    computed_targets: Vec<LabelId>,
}

/// What had been met when a statement expression began.
pub struct Checkpoint {
    computed_goto_count: u32,
    computed_target_count: usize,
}

impl Labels {
    pub fn new(routine: &Routine<'_>) -> Labels {
        Labels {
            states: RoutineMap::starting_at(routine.keys_at_start.label),
            has_passed_named_label: false,
            dispatch: None,
            computed_goto_count: 0,
            computed_targets: Vec::new(),
        }
    }

    pub fn block(&mut self, code: &mut Code<'_>, label: LabelId) -> Block {
        if let Some(block) = self.block_if_used(label) {
            return block;
        }
        let block = code.add_block();
        self.states[label].block = block.into();
        block
    }

    pub fn block_if_used(&self, label: LabelId) -> Option<Block> {
        self.states[label].block.expand()
    }

    /// The number of a case's block among `successors`, to which it is added the first time.
    pub fn successor_number(&mut self, code: &mut Code<'_>, case: LabelId, successors: &mut Vec<Block>) -> u32 {
        if self.states[case].successor == 0 {
            self.states[case].successor = successors.len() as u32;
            successors.push(self.block(code, case));
        }
        self.states[case].successor
    }

    /// Carries on at a label. All jumps to a case are known by then, but a `goto` may still come.
    pub fn arrive_at(&mut self, code: &mut Code<'_>, body: &Body, label: LabelId) {
        if body[label].name.is_some() {
            let block = self.block(code, label);
            code.open(block);
            self.has_passed_named_label = true;
        } else if let Some(block) = self.block_if_used(label) {
            code.enter(block);
        }

        if body[label].address_taken {
            self.states[label].is_computed_target = true;
            self.computed_targets.push(label);
        }
    }

    /// Whether a `goto` may come back, and run again what is being lowered.
    pub fn may_come_back(&self) -> bool {
        self.has_passed_named_label
    }

    pub fn computed_goto(&mut self, code: &mut Code<'_>, address: Value) {
        let dispatch = *self.dispatch.get_or_insert_with(|| code.add_block());
        self.computed_goto_count += 1;
        code.jump(dispatch, &[address]);
    }

    pub fn checkpoint(&self) -> Checkpoint {
        Checkpoint { computed_goto_count: self.computed_goto_count, computed_target_count: self.computed_targets.len() }
    }

    /// No jump may enter a statement expression, so only its own computed gotos can lead to its labels.
    pub fn end_statement_expression(&mut self, start: Checkpoint) {
        if self.computed_goto_count == start.computed_goto_count {
            for label in self.computed_targets.drain(start.computed_target_count..) {
                self.states[label].is_computed_target = false;
            }
        }
    }

    /// Builds the indirect jump, and lists the labels whose addresses are taken.
    pub fn finish(&mut self, emit: &mut Emitter<'_>) {
        let body = emit.source.body;
        let dispatch = self.finish_dispatch(&mut emit.code);
        let routine = emit.source.routine;
        for label in routine.labels().filter(|&it| body[it].address_taken && body[it].home == routine.outlined) {
            let mut landing = None;
            if let Some(dispatch) = dispatch
                && self.states[label].is_computed_target
            {
                emit.code.location = body[label].loc;
                landing = Some(self.add_landing(&mut emit.code, dispatch, label));
            }
            let symbol = emit.module.label(body.function, label);
            emit.code.labels.push(ir::Label { symbol, block: landing });
        }
    }

    /// Gives the block that ends in the indirect jump, if one can happen.
    fn finish_dispatch(&self, code: &mut Code<'_>) -> Option<Block> {
        let address = code.enter_with_one(self.dispatch?, ir::Type::PTR);
        if !code.is_reachable() || self.computed_targets.is_empty() {
            code.end_with(Op::Unreachable, &[]);
            return None;
        }

        let block = code.block();
        code.end_with(Op::IndirectJump, &[address]);
        Some(block)
    }

    /// The IR wants a block that only the indirect jump leads to.
    fn add_landing(&mut self, code: &mut Code<'_>, dispatch: Block, label: LabelId) -> Block {
        let landing = code.add_block();
        let target = self.block(code, label);
        code.add_edge(dispatch, landing, &[]);
        code.open(landing);
        code.jump(target, &[]);
        landing
    }
}
