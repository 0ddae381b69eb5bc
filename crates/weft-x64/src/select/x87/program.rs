//! The x87 work of a function, before its values have places on the stack.

use cranelift_entity::EntityRef;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use weft_ir::{Function, Type, Value};
use weft_mach::{Block, Code, Inst, Mem, Opcode, Operand};

use crate::select::parts::emitter::Emitter;
use crate::table::Op;

/// Values in the order of the stack: the last is on top.
pub type Values = SmallVec<[Value; 2]>;

#[derive(Clone)]
pub enum Step {
    Load {
        result: Value,
        opcode: Opcode,
        from: Mem,
    },
    /// The opcode is one that pops.
    Store {
        value: Value,
        opcode: Opcode,
        to: Mem,
    },
    /// Without an instruction, it renames its operand.
    Unary {
        result: Value,
        op: Option<Op>,
        operand: Value,
    },
    Binary {
        result: Value,
        op: weft_ir::Op,
        operands: [Value; 2],
    },
    /// Sets the flags as an unsigned comparison of the first with the second would.
    Compare {
        operands: [Value; 2],
        signals: bool,
    },
    /// The next instruction is a call, which needs the whole stack.
    Empty,
    /// The next instruction takes these off the stack, which must hold nothing else.
    Give(Values),
    /// The last instruction left these on the stack.
    Receive(Values),
}

impl Step {
    pub fn uses(&self) -> &[Value] {
        match self {
            Step::Store { value, .. } | Step::Unary { operand: value, .. } => std::slice::from_ref(value),
            Step::Binary { operands, .. } | Step::Compare { operands, .. } => operands,
            Step::Give(operands) => operands,
            _ => &[],
        }
    }

    pub fn definitions(&self) -> &[Value] {
        match self {
            Step::Load { result, .. } | Step::Unary { result, .. } | Step::Binary { result, .. } => {
                std::slice::from_ref(result)
            }
            Step::Receive(results) => results,
            _ => &[],
        }
    }
}

pub struct Program {
    /// Whether the function has any `f80` value. Without one, no step is recorded.
    is_used: bool,
    steps: Vec<Step>,
    /// For a block and the position of an edge in it, the `f80` parameters with their arguments.
    arguments: FxHashMap<(Block, usize), Vec<(Value, Value)>>,
    /// Arguments of the function, which are in memory from the start.
    homes: FxHashMap<Value, Mem>,
    next_value: usize,
}

impl Program {
    pub fn new(func: &Function) -> Program {
        let is_extended = |value| match func.op(value) {
            weft_ir::Op::Call if func.ty(value) == Type::TUPLE => {
                func.call_signature(value).results.contains(&Type::F80)
            }
            weft_ir::Op::Asm => func.inline_asm(value).operands.iter().any(|operand| operand.ty == Type::F80),
            _ => func.ty(value) == Type::F80,
        };
        let is_used = (0..func.value_count()).map(Value::new).any(is_extended);
        Program {
            is_used,
            steps: Vec::new(),
            arguments: FxHashMap::default(),
            homes: FxHashMap::default(),
            next_value: func.value_count(),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.steps.is_empty() && self.arguments.is_empty()
    }

    /// Adds a step, and the instruction that stands for it.
    #[inline]
    pub fn record(&mut self, code: &mut Emitter, step: Step) {
        if self.is_used {
            code.emit(Op::Nop, &[Operand::Imm(self.steps.len() as i64)]);
            self.steps.push(step);
        }
    }

    /// `edge` is a position among the block's edges.
    pub fn add_argument(&mut self, block: Block, edge: usize, parameter: Value, argument: Value) {
        self.arguments.entry((block, edge)).or_default().push((parameter, argument));
    }

    pub fn set_home(&mut self, parameter: Value, home: Mem) {
        self.homes.insert(parameter, home);
    }

    /// Where the value is, if it is an argument of the function.
    pub fn home(&self, value: Value) -> Option<Mem> {
        self.homes.get(&value).copied()
    }

    /// A name for something that is no value of the IR.
    pub fn fresh(&mut self) -> Value {
        self.next_value += 1;
        Value::new(self.next_value - 1)
    }

    /// The step that an instruction stands for.
    pub fn step(&self, code: &Code, inst: Inst) -> Option<&Step> {
        match code.operands(inst) {
            &[Operand::Imm(number)] if inst.opcode == Op::Nop.into() => Some(&self.steps[number as usize]),
            _ => None,
        }
    }

    pub fn arguments(&self, block: Block, edge: usize) -> &[(Value, Value)] {
        self.arguments.get(&(block, edge)).map_or(&[], Vec::as_slice)
    }
}
