//! Small random functions that are dense in what the engine reasons about: a few narrow integers that
//! are compared with each other, moved by sums and quotients, and carried around loops.
//!
//! Promises are made at random. A run ends where one is broken, and every claim until then must hold.

use fastrand::Rng;
use weft_ir::{Block, Builder, Function, Loc, Module, Op, Position, Promises, Type, Value, read_module};

const VARIABLES: usize = 4;
type Variables = [Value; VARIABLES];

struct Writer<'a> {
    builder: Builder<'a>,
    rng: Rng,
    ty: Type,
    variables: Variables,
}

impl Writer<'_> {
    fn variable(&mut self) -> Value {
        self.variables[self.rng.usize(..VARIABLES)]
    }

    fn operand(&mut self) -> Value {
        if self.rng.bool() { self.variable() } else { self.builder.int(self.ty, self.rng.i64(-2..8)) }
    }

    fn expression(&mut self, left: Value) -> Value {
        use Op::*;
        let ops =
            [Add, Add, Add, Add, Sub, Sub, Mul, Shl, AShr, LShr, SDiv, UDiv, SRem, URem, And, Or, Xor, SMin, UMax];
        let right = self.operand();
        let op = ops[self.rng.usize(..ops.len())];
        match self.rng.u8(..12) {
            0 => {
                let condition = self.condition();
                self.builder.select(condition, left, right)
            }
            1 => {
                let narrow = self.builder.convert(Trunc, Type::int(3), left);
                self.builder.convert(if self.rng.bool() { ZExt } else { SExt }, self.ty, narrow)
            }
            2 => self.builder.unary(Abs, left),
            _ => {
                let promises = [Promises::NSW, Promises::NSW, Promises::NUW, Promises::empty()][self.rng.usize(..4)];
                let promises = if matches!(op, Add | Sub | Mul) { promises } else { Promises::empty() };
                self.builder.arithmetic(op, promises, &[left, right])
            }
        }
    }

    fn condition(&mut self) -> Value {
        let mut left = self.variable();
        let right = self.operand();
        if self.rng.u8(..4) == 0 {
            left = self.expression(left);
        }
        let op = [Op::SLt, Op::SLt, Op::SLe, Op::ULt, Op::ULe, Op::Eq, Op::Ne, Op::Ne][self.rng.usize(..8)];
        let test =
            if self.rng.bool() { self.builder.binary(op, left, right) } else { self.builder.binary(op, right, left) };
        if self.rng.u8(..6) != 0 {
            return test;
        }
        let other = self.condition();
        self.builder.binary(if self.rng.bool() { Op::And } else { Op::Or }, test, other)
    }

    fn enter(&mut self, block: Block) {
        self.builder.position = Position::End(block);
    }

    /// Ends the block with a branch, and goes on in its true successor. Returns the other.
    fn fork(&mut self) -> Block {
        let condition = self.condition();
        let yes = self.builder.add_block();
        let no = self.builder.add_block();
        self.builder.branch(condition, yes, no);
        self.enter(yes);
        no
    }

    /// A block that takes these variables as parameters.
    fn join(&mut self, changing: &[usize]) -> (Block, Variables) {
        let block = self.builder.add_block();
        let mut variables = self.variables;
        changing.iter().for_each(|&index| variables[index] = self.builder.add_parameter(block, self.ty));
        (block, variables)
    }

    fn jump(&mut self, target: Block, changing: &[usize]) {
        let arguments: Vec<Value> = changing.iter().map(|&index| self.variables[index]).collect();
        self.builder.jump(target, &arguments);
    }

    fn statements(&mut self, depth: u32, writable: &[usize]) {
        for _ in 0..self.rng.usize(1..4) {
            let changing: Vec<usize> = writable.iter().copied().filter(|_| self.rng.u8(..3) != 0).collect();
            match self.rng.u8(..7) {
                0 | 1 if depth > 0 => self.diamond(depth - 1, &changing),
                2 | 3 if depth > 0 => self.repetition(depth - 1, &changing),
                4 => _ = self.condition(),
                _ => self.assignments(&changing),
            }
        }
    }

    fn assignments(&mut self, changing: &[usize]) {
        for &index in changing.iter().take(2) {
            let left = if self.rng.u8(..3) == 0 { self.variable() } else { self.variables[index] };
            self.variables[index] = if self.rng.u8(..6) == 0 { self.operand() } else { self.expression(left) };
        }
    }

    fn diamond(&mut self, depth: u32, changing: &[usize]) {
        let before = self.variables;
        let (join, after) = self.join(changing);
        let other = self.fork();
        self.statements(depth, changing);
        self.jump(join, changing);
        self.variables = before;
        self.enter(other);
        self.assignments(&changing[changing.len() / 2..]);
        self.jump(join, changing);
        self.variables = after;
        self.enter(join);
    }

    fn repetition(&mut self, depth: u32, changing: &[usize]) {
        let (header, carried) = self.join(changing);
        let tests_first = self.rng.bool();
        self.jump(header, changing);
        self.variables = carried;
        self.enter(header);
        let early_exit = tests_first.then(|| self.fork());
        self.statements(depth, changing.get(1..).unwrap_or_default());
        if let Some(&counter) = changing.first() {
            let step = self.builder.int(self.ty, self.rng.i64(-1..3));
            let promises = Promises::from_bits_retain(self.rng.u16(..2));
            self.variables[counter] = self.builder.arithmetic(Op::Add, promises, &[carried[counter], step]);
        }
        let exit = early_exit.unwrap_or_else(|| self.fork());
        self.jump(header, changing);
        if tests_first {
            self.variables = carried;
        }
        self.enter(exit);
    }
}

/// A module of one function of four `i32`, whose low bits it uses.
pub fn tangle(seed: u64) -> Module {
    let text = "wir 2\nfunc @f(%a: i32, %b: i32, %c: i32, %d: i32) {\nentry:\nret\n}\n";
    let mut module = read_module(text.as_bytes()).unwrap();
    let mut rng = Rng::with_seed(seed);
    let func: &mut Function = &mut module.functions[0];
    let entry = func.entry();
    let ty = Type::int([4, 5, 8][rng.usize(..3)]);
    func.remove_terminator(entry);
    let mut builder = Builder::at_end(func, entry, Loc::NONE);
    let variables = std::array::from_fn(|index| {
        let input = builder.parameters(entry)[index];
        let width = rng.u32(1..=ty.bits());
        let narrow = builder.convert(Op::Trunc, Type::int(width), input);
        builder.resize(if rng.bool() { Op::ZExt } else { Op::SExt }, ty, narrow)
    });
    let mut writer = Writer { builder, rng, ty, variables };
    (0..2).for_each(|_| writer.statements(2, &[0, 1, 2, 3]));
    writer.builder.statement(Op::Return, &[]);
    module
}
