//! Random toy functions: any control flow, over a set of variables that are put in SSA form as they go.

use cranelift_entity::EntityRef;
use fastrand::Rng;
use weft_ir::Dominators;

use super::toy::{Op, R, UPPER, V, VOLATILE};
use crate::flow::{Arrivals, FlowGraph};
use crate::mir::*;

#[derive(Clone, Copy)]
pub struct Shape {
    pub blocks: usize,
    pub variables: usize,
    pub longest_block: usize,
    /// The chance in a hundred that an edge may lead anywhere, and that an instruction may be a call.
    pub far_edges: u32,
    pub calls: u32,
    /// The classes of the variables, in a pattern that repeats. It begins with three general ones.
    pub classes: &'static [Class],
}

struct Generator {
    rng: Rng,
    shape: Shape,
    func: Function,
    /// The current value of each variable. [`Shape::class_of`] gives its class.
    variables: Vec<Reg>,
    floating: [Vec<Reg>; Class::COUNT],
    /// The size of the widest vectors.
    vector_bytes: u8,
    slot: Slot,
}

impl Shape {
    fn class_of(&self, variable: usize) -> Class {
        self.classes[variable % self.classes.len()]
    }
}

pub fn generate(seed: u64, shape: Shape) -> Function {
    let mut rng = Rng::with_seed(seed);
    let frame_pointer = rng.u8(..10) == 0;
    let returns_twice = rng.u8(..20) == 0;
    let may_realign = rng.u8(..4) == 0;
    let vector_bytes = if rng.bool() { 8 } else { 64 };
    let mut func = Function { frame_pointer, returns_twice, may_realign, ..Function::default() };
    let sources = [Operand::Imm(0), Operand::Imm(5), Operand::Imm(500), Mem::at(Anchor::Incoming, 0).into()];
    let floating =
        Class::ALL.map(|class| sources.map(|source| func.new_floating(class, 8, Op::Move.code(), &[source])).to_vec());
    let slot = func.new_slot(8, if may_realign { 64 } else { 8 });
    let mut generator = Generator { rng, shape, func, variables: Vec::new(), floating, vector_bytes, slot };
    generator.make_graph();
    generator.fill_blocks();
    generator.func
}

impl Generator {
    fn make_graph(&mut self) {
        let count = self.shape.blocks;
        let rng = &mut self.rng;
        for index in 0..count {
            let block = self.func.new_block(if index == 0 { 1.0 } else { 2f32.powi(rng.i32(-4..6)) });
            let (exit, edges) = match if index + 1 == count { 0 } else { rng.u8(u8::from(count > 30)..20) } {
                0 => (Exit::Return, 0),
                1 => (Exit::Table(self.func.tables.next_key()), 4),
                2..8 => (Exit::Jump, 1),
                _ => (Exit::Branch(Condition(rng.u8(..4))), 2),
            };
            let mut targets: Vec<Block> = (0..edges)
                .map(|position| match rng.u32(..100) < self.shape.far_edges && position > 0 {
                    true => rng.usize(1..count),
                    false => rng.usize(index + 1..count.min(index + 2 + 3 * position)),
                })
                .map(Block::new)
                .collect();
            if let Exit::Table(_) = exit {
                self.func.tables.push(targets.clone());
                targets.sort();
                targets.dedup();
            }
            let first = rng.f32();
            let probability = |position| if edges == 2 { [first, 1.0 - first][position] } else { 1.0 / edges as f32 };
            let data = &mut self.func.blocks[block];
            data.exit = exit;
            data.edges =
                targets.iter().enumerate().map(|(position, &to)| Edge::new(to, probability(position))).collect();
        }
    }

    fn fill_blocks(&mut self) {
        let arrivals = Arrivals::new(&self.func);
        let dominators = Dominators::new(&FlowGraph(&self.func, &arrivals));
        let merged: Vec<Vec<usize>> = (0..self.shape.blocks)
            .map(|_| (0..self.rng.usize(..6)).map(|_| self.rng.usize(..self.shape.variables)).collect())
            .collect();
        let mut at_end: Vec<Vec<Reg>> = vec![Vec::new(); self.shape.blocks];
        for &block in dominators.order() {
            let start = self.func.code.position();
            if let Some(parent) = dominators.parent(block) {
                self.variables.clone_from(&at_end[parent.index()]);
                let parameters = merged[block.index()].iter().map(|&variable| self.assign(variable)).collect();
                self.func.blocks[block].parameters = parameters;
            } else {
                self.receive_arguments();
            }
            for _ in 0..self.rng.usize(..=self.shape.longest_block) {
                self.instruction();
            }
            self.terminate(block);
            self.func.blocks[block].insts = start..self.func.code.position();
            for position in 0..self.func.blocks[block].edges.len() {
                let to = self.func.blocks[block].edges[position].to;
                let argument = |&variable: &usize| {
                    if self.rng.u8(..4) == 0 {
                        self.any(self.shape.class_of(variable))
                    } else {
                        self.variables[variable]
                    }
                };
                self.func.blocks[block].edges[position].arguments = merged[to.index()].iter().map(argument).collect();
            }
            at_end[block.index()].clone_from(&self.variables);
        }
    }

    fn receive_arguments(&mut self) {
        self.variables = (0..self.shape.variables)
            .map(|variable| self.floating[self.shape.class_of(variable) as usize][1])
            .collect();
        let arguments = [0, 1, 2].map(|variable| Operand::Extra(self.assign(variable), Role::DefIn(R[variable])));
        self.func.code.push(Opcode::BIND, &arguments);
        for variable in 3..self.shape.variables {
            let operands = [self.assign(variable).into(), Operand::Imm(self.rng.i64(..))];
            self.func.code.push(Op::Move.code(), &operands);
        }
    }

    fn assign(&mut self, variable: usize) -> Reg {
        let class = self.shape.class_of(variable);
        let bytes = if class == Class::Vector && self.rng.bool() { self.vector_bytes } else { 8 };
        self.variables[variable] = self.func.new_virtual(class, bytes);
        self.variables[variable]
    }

    fn variable(&mut self, class: Class) -> usize {
        std::iter::repeat_with(|| self.rng.usize(..self.shape.variables))
            .find(|&variable| self.shape.class_of(variable) == class)
            .unwrap()
    }

    fn any(&mut self, class: Class) -> Reg {
        let variable = self.variable(class);
        if self.rng.u8(..8) == 0 {
            self.floating[class as usize][self.rng.usize(..4)]
        } else {
            self.variables[variable]
        }
    }

    fn fresh(&mut self, class: Class) -> Reg {
        let variable = self.variable(class);
        self.assign(variable)
    }

    fn instruction(&mut self) {
        use Class::General;
        let variable = self.rng.usize(..self.shape.variables);
        let class = self.shape.class_of(variable);
        let old = self.variables[variable];
        let [a, b] = [(); 2].map(|()| self.any(class));
        let [x, y, z] = [(); 3].map(|()| self.any(General));
        let (op, operands): (Op, Vec<Operand>) = match self.rng.u8(..18) {
            _ if self.rng.u32(..100) < self.shape.calls => (Op::Call, self.call_operands()),
            0..3 => (Op::Add, vec![self.assign(variable).into(), old.into(), a.into()]),
            3..5 => (Op::Add, vec![self.assign(variable).into(), a.into(), b.into()]),
            5..7 => (Op::Sub, vec![self.assign(variable).into(), a.into(), b.into()]),
            7 => (Op::Shift, vec![self.fresh(General).into(), x.into(), y.into()]),
            8 => (Op::Divide, [self.fresh(General), self.fresh(General), x, y, z].map(Operand::from).to_vec()),
            9 => (Op::Mix, vec![self.assign(variable).into(), a.into(), b.into()]),
            10 => {
                (Op::Address, vec![self.fresh(General).into(), Mem { index: y, scale: 2, ..Mem::based(x, 3) }.into()])
            }
            11 => (Op::Assembly, self.assembly_operands()),
            12 => {
                let operands = [self.assign(variable).into(), a.into()];
                return self.func.code.push(Opcode::COPY, &operands);
            }
            14 => {
                let regs = [self.assign(variable), a, b];
                for reg in regs {
                    self.func.confine(reg);
                }
                (Op::Short, regs.map(Operand::from).to_vec())
            }
            15 if class == Class::Vector => {
                let source = self.assign(variable);
                self.func.code.push(Op::Move.code(), &[source.into(), a.into()]);
                let result = Operand::Extra(self.assign(variable), Role::DefIn(UPPER[0]));
                (Op::Assembly, vec![result, Operand::Extra(source, Role::UseIn(UPPER[1]))])
            }
            13 if self.shape.calls > 10 => {
                let align = Operand::Imm(self.func.slots[self.slot].align.into());
                self.func.code.push(Op::CheckAligned.code(), &[Mem::slot(self.slot).into(), align]);
                self.func.code.push(Op::Store.code(), &[Mem::slot(self.slot).into(), a.into()]);
                (Op::Move, vec![self.fresh(General).into(), Mem::slot(self.slot).into()])
            }
            _ => (Op::Note, vec![a.into()]),
        };
        self.func.code.push(op.code(), &operands);
    }

    fn call_operands(&mut self) -> Vec<Operand> {
        let mut operands = vec![Operand::Clobbers(VOLATILE), Operand::Extra(self.any(Class::General), Role::Use)];
        for (class, regs) in [(Class::General, &R[..]), (Class::Vector, &V[..])] {
            operands.extend(
                regs[..self.rng.usize(..4)].iter().map(|&reg| Operand::Extra(self.any(class), Role::UseIn(reg))),
            );
        }
        operands.extend(
            [(Class::General, R[0]), (Class::Vector, V[0])]
                .map(|(class, reg)| Operand::Extra(self.fresh(class), Role::DefIn(reg))),
        );
        operands
    }

    fn assembly_operands(&mut self) -> Vec<Operand> {
        let [a, b, c] = [(); 3].map(|()| self.any(Class::General));
        let first = if self.rng.bool() { Role::Def } else { Role::EarlyDef };
        let last = *self.rng.choice(&[Role::Use, Role::UseIn(R[3]), Role::UseIn(R[5])]).unwrap();
        let [one, other] = [(); 2].map(|()| self.fresh(Class::General));
        let roles = [(one, first), (other, Role::Def), (a, Role::Tied(0)), (b, Role::Tied(1)), (c, last)];
        let clobbers = RegSet::of(&[R[self.rng.usize(..3) * 2], V[1]]);
        roles.map(|(reg, role)| Operand::Extra(reg, role)).into_iter().chain([Operand::Clobbers(clobbers)]).collect()
    }

    fn terminate(&mut self, block: Block) {
        let [a, b] = [(); 2].map(|()| self.any(Class::General));
        let (op, operands) = match self.func.blocks[block].exit {
            Exit::Return => (Op::Return, vec![Operand::Extra(a, Role::UseIn(R[0]))]),
            Exit::Table(table) => (Op::JumpThrough, vec![a.into(), Operand::Imm(table.index() as i64)]),

            Exit::Branch(_) if self.rng.u8(..4) == 0 => {
                (Op::Add, vec![self.fresh(Class::General).into(), a.into(), b.into()])
            }
            Exit::Branch(_) => (Op::Compare, vec![a.into(), b.into()]),
            _ => return,
        };
        self.func.code.push(op.code(), &operands);
    }
}
