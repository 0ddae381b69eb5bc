//! Scalar replacement at `-Og`, where a debugger may assign to any variable, so the program must read each from its slot.
//!
//! Only the operands that the compiler itself needs to know are given the values that were stored: the pointer of an
//! `object_size`, and an immediate. What computes them from a load is copied, since the program may use it too.
//!
//! ```text
//! store $p, $buffer                    store $p, $buffer
//! %p = load.ptr $p                     %p = load.ptr $p
//! %q = ptr_add %p, 4          =>       %known = ptr_add $buffer, 4
//! %room = object_size %q               %q = ptr_add %p, 4
//! call @fill(%q, %room)                %room = object_size %known
//!                                      call @fill(%q, %room)
//! ```

use super::pieces::Pieces;
use super::survey::{SlotAccess, Survey};
use crate::immediates::open_immediates;
use crate::limits::scalar::QUESTION_DEPTH;
use crate::ssa::{Placement, Variable, Variables};
use cranelift_entity::EntityRef;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use weft_ir::{Dominators, Function, Op, Position, Type, Value};

/// An operand that is needed at compile time.
struct Question {
    user: Value,
    index: usize,
}

/// `budget` is that of SSA construction.
pub fn forward_to_questions(func: &mut Function, dominators: &Dominators, budget: usize) {
    let questions = questions(func);
    if questions.is_empty() {
        return;
    }

    let variables = whole_variables(func, dominators);
    let mut stored = FxHashMap::default();
    Placement::new(func, dominators, variables, budget).apply(func, |_, load, value| _ = stored.insert(load, value));

    let mut tracer = Tracer { stored, known: FxHashMap::default(), joins: Vec::new() };
    for Question { user, index } in questions {
        let known = tracer.trace(func, func.operand(user, index), QUESTION_DEPTH);
        if known != func.operand(user, index) {
            func.set_operand(user, index, known);
        }
    }
    tracer.trace_joins(func);
}

fn questions(func: &Function) -> Vec<Question> {
    let mut questions = Vec::new();
    for user in func.all_instructions() {
        let immediates = open_immediates(func, user);
        for (index, operand) in func.operands(user).enumerate() {
            if func.op(user) == Op::ObjectSize || immediates.contains(&operand) {
                questions.push(Question { user, index });
            }
        }
    }
    questions
}

/// The loads and stores of the slots whose pieces are only ever accessed whole.
fn whole_variables(func: &Function, dominators: &Dominators) -> Variables<Value> {
    let mut survey = Survey::new(func, dominators);
    for operation in std::mem::take(&mut survey.block_operations) {
        for (slot, _) in func.operands(operation).filter_map(|operand| func.as_slot_address(operand)) {
            survey.pin(slot);
        }
    }
    survey.accesses.retain(|access| access.field.ty != Type::VOID);
    survey.forget_pinned();

    let pieces = Pieces::new(func.slots.len(), survey.accesses.iter().map(|access| access.field));
    for &SlotAccess { field, .. } in &survey.accesses {
        let piece = pieces.all[pieces.after(field.slot, field.offset).start];
        survey.pinned[field.slot.index()] |= piece.ty != Some(field.ty);
    }
    survey.forget_pinned();

    let mut variables = Variables::default();
    let mut by_piece: Vec<Option<Variable>> = vec![None; pieces.all.len()];
    for &SlotAccess { instruction, field } in &survey.accesses {
        let piece = pieces.after(field.slot, field.offset).start;
        let variable = *by_piece[piece].get_or_insert_with(|| variables.add(field.ty));
        let block = func.block_of(instruction).expect("a surveyed instruction");
        if func.op(instruction) == Op::Load {
            variables.read(variable, block, instruction);
        } else {
            variables.write(variable, block, func.operand(instruction, 1));
        }
    }
    variables
}

/// Finds for a value an equal one that depends on no load of a variable.
struct Tracer {
    /// What each load reads unless a debugger steps in.
    stored: FxHashMap<Value, Value>,
    known: FxHashMap<Value, Value>,
    /// The copies of parameters whose arguments are still to be traced.
    joins: Vec<Value>,
}

impl Tracer {
    /// Gives the value itself where it finds nothing better.
    fn trace(&mut self, func: &mut Function, value: Value, depth: u32) -> Value {
        if let Some(&known) = self.known.get(&value) {
            return known;
        }
        if depth == 0 || func.is_constant(value) {
            return value;
        }

        let op = func.op(value);
        let mut known = value;
        if let Some(&stored) = self.stored.get(&value) {
            known = self.trace(func, stored, depth - 1);
        } else if op == Op::Param {
            known = self.copy_parameter(func, value);
        } else if op.is_arithmetic() || op == Op::Subobject {
            known = self.copy(func, value, depth - 1);
        }
        self.known.insert(value, known);
        known
    }

    fn copy(&mut self, func: &mut Function, value: Value, depth: u32) -> Value {
        let mut operands: SmallVec<[Value; 3]> = func.operands(value).collect();
        for operand in &mut operands {
            *operand = self.trace(func, *operand, depth);
        }
        if func.operands(value).eq(operands.iter().copied()) {
            return value;
        }
        func.insert(Position::Before(value), func.instruction(value), &operands, func.location(value))
    }

    /// Its arguments are traced later, since in a loop they lead back to it.
    fn copy_parameter(&mut self, func: &mut Function, parameter: Value) -> Value {
        let block = func.block_of(parameter).expect("a parameter of a block");
        if block == func.entry() || func.is_landing(block) {
            return parameter;
        }

        let copy = func.add_parameter(block, func.ty(parameter));
        for edge in func.incoming(block).to_vec() {
            func.push_argument(edge, func.argument_for(edge, parameter));
        }
        self.joins.push(copy);
        copy
    }

    fn trace_joins(&mut self, func: &mut Function) {
        while let Some(parameter) = self.joins.pop() {
            let block = func.block_of(parameter).expect("a parameter of a block");
            let column = func.parameters(block).iter().position(|&other| other == parameter).expect("its own block");
            for edge in func.incoming(block).to_vec() {
                let known = self.trace(func, func.argument(edge, column), QUESTION_DEPTH);
                func.set_argument(edge, column, known);
            }
        }
    }
}
