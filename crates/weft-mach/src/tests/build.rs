//! Toy functions written out by hand.

use super::machine::Machine;
use super::toy::{Op, R, Toy, VOLATILE};
use crate::mir::*;
use crate::{Goal, finish};

pub struct Builder {
    pub func: Function,
    current: Block,
}

impl Builder {
    /// Starts in the entry block, and returns the three arguments.
    pub fn new() -> (Builder, [Reg; 3]) {
        let mut func = Function::default();
        let current = func.new_block(1.0);
        let arguments = [(); 3].map(|()| func.new_virtual(Class::General, 8));
        func.code.push(Opcode::BIND, &[0, 1, 2].map(|index| Operand::Extra(arguments[index], Role::DefIn(R[index]))));
        (Builder { func, current }, arguments)
    }

    pub fn value(&mut self) -> Reg {
        self.func.new_virtual(Class::General, 8)
    }

    pub fn block(&mut self, frequency: f32, parameters: usize) -> Block {
        let block = self.func.new_block(frequency);
        self.func.blocks[block].parameters = (0..parameters).map(|_| self.value()).collect();
        block
    }

    /// Goes on in `block`, and returns its parameters.
    pub fn enter(&mut self, block: Block) -> Vec<Reg> {
        self.current = block;
        self.func.blocks[block].insts.start = self.func.code.position();
        self.func.blocks[block].parameters.to_vec()
    }

    pub fn binary(&mut self, op: Op, left: Reg, right: impl Into<Operand>) -> Reg {
        let result = self.value();
        self.func.code.push(op.code(), &[result.into(), left.into(), right.into()]);
        result
    }

    pub fn note(&mut self, value: Reg) {
        self.func.code.push(Op::Note.code(), &[value.into()]);
    }

    pub fn call(&mut self) -> Reg {
        let result = self.value();
        self.func.code.push(Op::Call.code(), &[Operand::Clobbers(VOLATILE), Operand::Extra(result, Role::DefIn(R[0]))]);
        result
    }

    fn leave(&mut self, exit: Exit, edges: &[(Block, f32, &[Reg])]) {
        let data = &mut self.func.blocks[self.current];
        data.exit = exit;
        data.insts.end = self.func.code.position();
        data.edges = edges
            .iter()
            .map(|&(to, probability, arguments)| Edge { to, probability, arguments: arguments.into() })
            .collect();
    }

    pub fn jump(&mut self, to: Block, arguments: &[Reg]) {
        self.leave(Exit::Jump, &[(to, 1.0, arguments)]);
    }

    /// Whatever it claims, the branch goes either way at random.
    pub fn branch(&mut self, on: Reg, probability: f32, first: (Block, &[Reg]), second: (Block, &[Reg])) {
        self.func.code.push(Op::Compare.code(), &[on.into(), Operand::Imm(0)]);
        self.leave(
            Exit::Branch(Condition(0)),
            &[(first.0, probability, first.1), (second.0, 1.0 - probability, second.1)],
        );
    }

    pub fn ret(&mut self, value: Reg) {
        self.func.code.push(Op::Return.code(), &[Operand::Extra(value, Role::UseIn(R[0]))]);
        self.leave(Exit::Return, &[]);
    }

    /// The finished instructions, block by block, once they are seen to do what the function did.
    pub fn listing(self) -> Vec<Vec<Op>> {
        let before = Machine::run_virtual(&self.func, 100);
        let finished = finish(self.func, &Toy, Goal::Speed).expect("the frame is small");
        assert_eq!(Machine::run_finished(&finished, before.trace.len()).trace, before.trace);
        let blocks = finished.code.insts.split(|inst| inst.opcode == Opcode::LABEL).skip(1);
        blocks
            .map(|insts| insts.iter().filter(|inst| !inst.opcode.is_pseudo()).map(|inst| Op::of(inst.opcode)).collect())
            .collect()
    }
}
