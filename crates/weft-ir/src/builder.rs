//! Writing instructions one after another at a position. Nothing is folded here.
//!
//! Arithmetic and conversions take vectors as well as scalars, and then work on each lane.

use crate::entities::{Block, Edge, Symbol, Value};
use crate::flags::{Access, Promises};
use crate::function::{Case, Function, Instruction, Position};
use crate::signature::Signature;
use crate::source::Place;
use smallvec::SmallVec;
use std::ops::{Deref, DerefMut};
use weft_base::Loc;
use weft_ops::Op;
use weft_ops::Type;

pub struct Builder<'a> {
    pub func: &'a mut Function,
    pub position: Position,
    /// Given to each new instruction.
    pub location: Loc,
}

impl<'a> Builder<'a> {
    /// Appends to an open block.
    pub fn at_end(func: &'a mut Function, block: Block, location: Loc) -> Self {
        Builder { func, position: Position::End(block), location }
    }

    /// Inserts before an instruction, with its location.
    pub fn before(func: &'a mut Function, next: Value) -> Self {
        let location = func.location(next);
        Builder { func, position: Position::Before(next), location }
    }

    /// Inserts at the top of the entry block, as part of the prologue.
    pub fn at_start(func: &'a mut Function) -> Self {
        let first = func.first(func.entry()).expect("a finished function");
        let location = if func.is_for_debugger() { Place::ENTRY.location(false) } else { func.location(first) };
        Builder { func, position: Position::Before(first), location }
    }

    pub fn block(&self) -> Block {
        match self.position {
            Position::End(block) => block,
            Position::Before(next) => self.func.block_of(next).expect("a place in a block"),
        }
    }

    #[inline]
    pub fn emit(&mut self, instruction: Instruction, operands: &[Value]) -> Value {
        self.func.insert(self.position, instruction, operands, self.location)
    }

    /// An operation whose type follows from its first operand's.
    pub fn arithmetic(&mut self, op: Op, promises: Promises, operands: &[Value]) -> Value {
        let operand = self.func.ty(operands[0]);
        let ty = match op.is_test() {
            true if operand.is_vector() => operand.with_integer_lanes(),
            true => Type::I1,
            false => operand,
        };
        self.emit(Instruction::for_types(op, ty, operand).with_promises(promises), operands)
    }

    pub fn unary(&mut self, op: Op, operand: Value) -> Value {
        self.arithmetic(op, Promises::empty(), &[operand])
    }

    pub fn binary(&mut self, op: Op, left: Value, right: Value) -> Value {
        self.arithmetic(op, Promises::empty(), &[left, right])
    }

    /// With a constant of the left operand's type on the right, or an `i64` for `PtrAdd`.
    pub fn with_immediate(&mut self, op: Op, left: Value, right: i64) -> Value {
        let ty = if op == Op::PtrAdd { Type::I64 } else { self.func.ty(left) };
        let right = self.func.splat_constant(ty, i128::from(right) as u128);
        self.binary(op, left, right)
    }

    pub fn not(&mut self, operand: Value) -> Value {
        self.with_immediate(Op::Xor, operand, -1)
    }

    pub fn convert(&mut self, op: Op, to: Type, operand: Value) -> Value {
        self.emit(Instruction::for_types(op, to, self.func.ty(operand)), &[operand])
    }

    /// Truncates an integer, widens it with `extension`, or leaves it, as `to` requires.
    pub fn resize(&mut self, extension: Op, to: Type, operand: Value) -> Value {
        match self.func.ty(operand).bits().cmp(&to.bits()) {
            std::cmp::Ordering::Less => self.convert(extension, to, operand),
            std::cmp::Ordering::Equal => operand,
            std::cmp::Ordering::Greater => self.convert(Op::Trunc, to, operand),
        }
    }

    /// The same bits as another type of the same width, pointers included.
    pub fn reinterpret(&mut self, to: Type, operand: Value) -> Value {
        match (self.func.ty(operand), to) {
            (from, _) if from == to => operand,
            (Type::PTR, _) => {
                let number = self.convert(Op::PtrToInt, Type::I64, operand);
                self.reinterpret(to, number)
            }
            (_, Type::PTR) => {
                let number = self.reinterpret(Type::I64, operand);
                self.convert(Op::IntToPtr, to, number)
            }
            _ => self.convert(Op::Bitcast, to, operand),
        }
    }

    pub fn select(&mut self, condition: Value, if_true: Value, if_false: Value) -> Value {
        self.emit(Instruction::new(Op::Select, self.func.ty(if_true)), &[condition, if_true, if_false])
    }

    pub fn thread_address(&mut self, symbol: Symbol) -> Value {
        self.emit(Instruction::new(Op::ThreadAddress, Type::PTR).with_aux(symbol.as_u32()), &[])
    }

    pub fn load(&mut self, ty: Type, pointer: Value, offset: i32, access: Access) -> Value {
        self.emit(Instruction::new(Op::Load, ty).with_offset(offset).with_access(access), &[pointer])
    }

    pub fn store(&mut self, pointer: Value, offset: i32, value: Value, access: Access) -> Value {
        self.emit(Instruction::new(Op::Store, Type::VOID).with_offset(offset).with_access(access), &[pointer, value])
    }

    /// A `MemCopy`, a `MemMove` or a `MemSet`.
    pub fn block_operation(
        &mut self,
        op: Op,
        destination: Value,
        source: Value,
        length: Value,
        access: Access,
    ) -> Value {
        self.emit(Instruction::new(op, Type::VOID).with_access(access), &[destination, source, length])
    }

    pub fn call(&mut self, signature: &Signature, callee: Value, arguments: &[Value]) -> Value {
        let operands: SmallVec<[Value; 8]> = [callee].iter().chain(arguments).copied().collect();
        let call = self.func.describe_call(signature);
        self.emit(call, &operands)
    }

    pub fn project(&mut self, ty: Type, tuple: Value, index: u32) -> Value {
        self.emit(Instruction::new(Op::Project, ty).with_aux(index), &[tuple])
    }

    /// An operation with no result and no annotation: `Return`, `Unreachable`, `VaStart` and the like.
    pub fn statement(&mut self, op: Op, operands: &[Value]) -> Value {
        self.emit(Instruction::new(op, Type::VOID), operands)
    }

    pub fn jump(&mut self, target: Block, arguments: &[Value]) -> Edge {
        self.statement(Op::Jump, &[]);
        self.func.add_edge(self.block(), target, arguments)
    }

    /// Returns the true and the false edge, which have no arguments yet.
    pub fn branch(&mut self, condition: Value, if_true: Block, if_false: Block) -> [Edge; 2] {
        self.statement(Op::Branch, &[condition]);
        [if_true, if_false].map(|target| self.func.add_edge(self.block(), target, &[]))
    }

    /// `targets[0]` is the default. The edges have no arguments yet.
    pub fn switch(&mut self, value: Value, cases: Vec<Case>, targets: &[Block]) {
        let switch = self.func.describe_switch(cases);
        self.emit(switch, &[value]);
        for &target in targets {
            self.func.add_edge(self.block(), target, &[]);
        }
    }
}

impl Deref for Builder<'_> {
    type Target = Function;

    #[inline]
    fn deref(&self) -> &Function {
        self.func
    }
}

impl DerefMut for Builder<'_> {
    #[inline]
    fn deref_mut(&mut self) -> &mut Function {
        self.func
    }
}
