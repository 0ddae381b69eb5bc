//! Runs toy code, before allocation and after, and reports what it did.

use cranelift_entity::EntityRef;
use rustc_hash::FxHashMap;

use super::toy::{CALLEE_SAVED, Op, R, SP, Toy, UPPER, V};
use crate::mir::*;

/// Aligned as the stack must be, and no more.
const STACK_TOP: u64 = (1 << 20) + 16;
const GARBAGE: u64 = 0xdead_0000_0000;
pub const ARGUMENTS: [u64; 3] = [11, 22, 33];

fn mix(a: u64, b: u64) -> u64 {
    let product = (a ^ b.rotate_left(23)).wrapping_add(1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    product ^ product >> 31
}

#[derive(Default)]
pub struct Machine {
    regs: FxHashMap<Reg, u64>,
    memory: FxHashMap<u64, u64>,
    flags: u64,
    compares: u64,
    /// What the program noted, passed to calls and returned.
    pub trace: Vec<u64>,
    pub returned: bool,
    pub executed: Vec<(Op, Vec<Operand>)>,
}

enum Flow {
    Next,
    To(Block),
}

impl Machine {
    fn new() -> Machine {
        let mut machine = Machine::default();
        machine.regs.extend(R.iter().chain(&V).map(|&reg| (reg.into(), GARBAGE + u64::from(reg.0))));
        machine.regs.extend(R.iter().map(|&reg| Reg::from(reg)).zip(ARGUMENTS));
        machine.regs.insert(SP.into(), STACK_TOP - 8);
        machine.memory.insert(STACK_TOP, 77);
        machine
    }

    fn reg(&self, reg: impl Into<Reg>) -> u64 {
        let reg = reg.into();
        if reg.is_none() { 0 } else { self.regs.get(&reg).copied().unwrap_or(GARBAGE) }
    }

    fn address(&self, mem: Mem) -> u64 {
        let anchor = match mem.anchor {
            Anchor::Incoming => STACK_TOP,
            Anchor::Slot(slot) => 64 * slot.index() as u64,
            _ => 0,
        };
        let index = self.reg(mem.index).wrapping_mul(mem.scale.into());
        anchor.wrapping_add(self.reg(mem.base)).wrapping_add(index).wrapping_add_signed(mem.displacement.into())
    }

    fn read(&self, operand: Operand) -> u64 {
        match operand {
            Operand::Imm(value) => value as u64,
            Operand::Mem(mem) => self.memory.get(&self.address(mem)).copied().unwrap_or(GARBAGE),
            _ => self.reg(operand.reg().expect("the operand has a value")),
        }
    }

    fn write(&mut self, operand: Operand, value: u64) {
        match operand {
            Operand::Mem(mem) => self.memory.insert(self.address(mem), value),
            _ => self.regs.insert(operand.reg().expect("the operand is a place"), value),
        };
    }

    fn holds(&self, condition: Condition) -> bool {
        (self.flags >> (condition.0 / 2) ^ u64::from(condition.0)) & 1 == 0
    }

    fn grow(&mut self, bytes: i64) -> Operand {
        self.write(SP.into(), self.reg(SP).wrapping_add_signed(-bytes));
        Mem::based(SP.into(), 0).into()
    }

    fn execute(&mut self, op: Op, operands: &[Operand], tables: &[Vec<Block>]) -> Flow {
        let value = |position: usize| self.read(operands[position]);
        let flags = self.flags;
        let result = match op {
            Op::Move | Op::Store => Some(value(1)),
            Op::Zero => Some(0),
            Op::Address => Some(if let Operand::Mem(mem) = operands[1] { self.address(mem) } else { 0 }),
            Op::Add | Op::Add3 => Some(value(1).wrapping_add(value(2))),
            Op::AddTo => Some(value(0).wrapping_add(value(1))),
            Op::Sub => Some(value(1).wrapping_sub(value(2))),
            Op::Shift | Op::Mix | Op::Short => Some(mix(value(1), value(2))),
            _ => None,
        };
        if Toy.flags(op.code()).contains(InstFlags::WRITES_FLAGS) {
            self.flags = result.map_or(!flags, |result| mix(result, self.compares));
        }
        match result {
            Some(result) => self.write(operands[0], result),
            None => return self.execute_effect(op, operands, tables),
        }
        Flow::Next
    }

    fn execute_effect(&mut self, op: Op, operands: &[Operand], tables: &[Vec<Block>]) -> Flow {
        match (op, operands) {
            (Op::Swap, &[one, other]) => {
                let values = (self.read(one), self.read(other));
                self.write(one, values.1);
                self.write(other, values.0);
            }
            (Op::Divide, &[quotient, remainder, low, high, divisor]) => {
                let result = mix(mix(self.read(low), self.read(high)), self.read(divisor));
                self.write(quotient, result);
                self.write(remainder, !result);
            }
            (Op::Compare, &[one, other]) => {
                self.compares += 1;
                self.flags = mix(mix(self.read(one), self.read(other)), self.compares);
            }
            (Op::Note, &[value]) => self.trace.push(self.read(value)),
            (Op::Call | Op::Assembly | Op::Return, _) => self.execute_opaque(op, operands),
            (Op::Jump, &[Operand::Block(to)]) => return Flow::To(to),
            (Op::Branch, &[Operand::Condition(condition), Operand::Block(to)]) if self.holds(condition) => {
                return Flow::To(to);
            }
            (Op::Branch, _) => {}
            (Op::JumpThrough, &[selector, Operand::Imm(table)]) => {
                self.compares += 1;
                let table = &tables[table as usize];
                return Flow::To(table[mix(self.read(selector), self.compares) as usize % table.len()]);
            }
            (Op::Push, &[reg]) => {
                let top = self.grow(8);
                self.write(top, self.read(reg));
            }
            (Op::Pop, &[reg]) => {
                self.write(reg, self.read(Mem::based(SP.into(), 0).into()));
                self.grow(-8);
            }
            (Op::Grow, &[Operand::Imm(bytes)]) => drop(self.grow(bytes)),
            (Op::Align, &[Operand::Imm(align)]) => self.write(SP.into(), self.reg(SP) & -align as u64),
            (Op::CheckAligned, &[Operand::Mem(place), Operand::Imm(align)]) => {
                assert!(self.address(place).is_multiple_of(align as u64), "a slot is misaligned");
            }
            _ => panic!("{op:?} {operands:?} is malformed"),
        }
        Flow::Next
    }

    /// Reads every use, destroys what it may, and writes every definition.
    fn execute_opaque(&mut self, op: Op, operands: &[Operand]) {
        let extras = || {
            operands
                .iter()
                .filter_map(|operand| if let Operand::Extra(reg, role) = *operand { Some((reg, role)) } else { None })
        };
        let digest = extras().filter(|(_, role)| !role.is_def()).fold(1, |digest, (reg, _)| mix(digest, self.reg(reg)));
        self.trace.push(digest);
        self.returned = op == Op::Return;
        for operand in operands {
            if let Operand::Clobbers(regs) = operand {
                self.regs.extend(regs.iter().map(|reg| (reg.into(), GARBAGE)));
            }
        }
        if op == Op::Call {
            let below = self.reg(SP);
            self.memory.retain(|&address, _| address >= below || address < STACK_TOP / 2);
        }
        self.regs.extend(
            extras().filter(|(_, role)| role.is_def()).zip(1..).map(|((reg, _), salt)| (reg, mix(digest, salt))),
        );
    }

    /// Runs a function over virtual registers for at most `fuel` blocks.
    pub fn run_virtual(func: &Function, fuel: usize) -> Machine {
        let mut machine = Machine::new();
        let tables: Vec<_> = func.tables.values().cloned().collect();
        for inst in func.virtuals.iter().filter_map(|data| data.floating) {
            machine.execute(Op::of(inst.opcode), func.code.operands(inst), &tables);
        }
        let mut block = Block::new(0);
        for _ in 0..fuel {
            let mut flow = Flow::Next;
            for &inst in func.insts(block) {
                match (inst.opcode, func.code.operands(inst)) {
                    (Opcode::BIND, operands) => {
                        operands.iter().zip(ARGUMENTS).for_each(|(&to, value)| machine.write(to, value))
                    }
                    (Opcode::COPY, operands) => machine.write(operands[0], machine.read(operands[1])),
                    (opcode, operands) => flow = machine.execute(Op::of(opcode), operands, &tables),
                }
            }
            let data = &func.blocks[block];
            let edge = match (data.exit, flow) {
                (Exit::Return, _) => break,
                (Exit::Branch(condition), _) => &data.edges[usize::from(!machine.holds(condition))],
                (_, Flow::To(to)) => data.edges.iter().rfind(|edge| edge.to == to).expect("the target has an edge"),
                (_, Flow::Next) => &data.edges[0],
            };
            let values: Vec<u64> = edge.arguments.iter().map(|&argument| machine.reg(argument)).collect();
            machine.regs.extend(func.blocks[edge.to].parameters.iter().copied().zip(values));
            block = edge.to;
        }
        machine
    }

    /// Runs finished code until it returns or has traced `enough`, checking the conventions as it goes.
    pub fn run_finished(finished: &Finished, enough: usize) -> Machine {
        let mut machine = Machine::new();
        let code = &finished.code;
        let tables: Vec<_> = finished.tables.values().cloned().collect();
        let mut position = 0;
        while !machine.returned && machine.trace.len() < enough {
            let inst = code.insts[position];
            let operands = code.operands(code.insts[position]);
            position += 1;
            if inst.opcode.is_pseudo() {
                continue;
            }
            let op = Op::of(inst.opcode);
            assert!(machine.executed.len() < 1000 * enough, "the finished code loops without effect");
            assert!(
                !Toy.info(inst.opcode).roles.contains(&Role::Tied(0)) || operands[0] == operands[1],
                "a tie is broken"
            );
            let names_upper = UPPER.iter().any(|&reg| operands.contains(&reg.into()));
            assert!(op != Op::Short || !names_upper, "a confined value is out of reach");
            assert!(op != Op::Call || machine.reg(SP).is_multiple_of(16), "the stack is misaligned");
            if matches!(op, Op::Call | Op::Note | Op::Return) {
                machine.check_unwinding(code, position);
            }
            machine.executed.push((op, operands.to_vec()));
            if let Flow::To(to) = machine.execute(op, operands, &tables) {
                let is_label =
                    |inst: &Inst| inst.opcode == Opcode::LABEL && code.operands(*inst) == [Operand::Block(to)];
                position = code.insts.iter().position(is_label).expect("the target has a label");
            }
        }
        let kept = |reg: PReg| machine.reg(reg) == Machine::new().reg(reg);
        assert!(!machine.returned || CALLEE_SAVED.with(SP).iter().all(kept), "a register is not restored");
        machine
    }

    /// The unwinding information before `position` must recover the caller's stack pointer and registers.
    fn check_unwinding(&self, code: &Code, position: usize) {
        let mut cfa = (SP, 8);
        let mut saved = FxHashMap::default();
        for operand in code.insts[..position].iter().flat_map(|&inst| code.operands(inst)) {
            match *operand {
                Operand::Unwind(Unwind::Cfa(reg, offset)) => cfa = (reg, offset),
                Operand::Unwind(Unwind::Saved(reg, offset)) => drop(saved.insert(reg, offset)),
                Operand::Unwind(Unwind::Restored(reg)) => drop(saved.remove(&reg)),
                _ => {}
            }
        }
        assert_eq!(self.reg(cfa.0) + cfa.1 as u64, STACK_TOP, "the frame's address is misdescribed");
        for reg in CALLEE_SAVED.iter() {
            let found =
                saved.get(&reg).map_or(self.reg(reg), |&offset| self.read(Mem::at(Anchor::Incoming, offset).into()));
            assert_eq!(found, GARBAGE + u64::from(reg.0), "a saved register is misdescribed");
        }
    }
}
