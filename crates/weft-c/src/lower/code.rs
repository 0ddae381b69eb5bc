//! Writing IR in source order, with no code in places that cannot be reached.
//!
//! A block is made before the jumps to it, and *entered* once they are all known. One that nothing leads to is dropped,
//! and one with a single jump to it continues its predecessor. After a jump, instructions go to a block that is thrown
//! away, so callers need not ask whether they are reachable.

mod scratch;

use std::ops::{Deref, DerefMut};

use weft_base::Loc;
use weft_ir::{
    Block, Builder, Function, InlineAsm, Instruction, MemoryOrder, Op, Position, Promises, SlotData, Type, Value,
    evaluate,
};

use scratch::Scratch;

/// The chance of what almost never happens.
pub const RARELY: Option<f32> = Some(0.0005);

/// Where a jump or one side of a branch goes, with the value for the block's parameter if it has one.
#[derive(Clone, Copy)]
pub struct Exit {
    pub block: Block,
    pub argument: Option<Value>,
}

impl From<Block> for Exit {
    fn from(block: Block) -> Exit {
        Exit { block, argument: None }
    }
}

pub struct Code<'a> {
    builder: Builder<'a>,
    /// Takes the instructions that cannot be reached.
    limbo: Block,
    /// Some block was opened before anything led to it.
    has_doubtful_blocks: bool,
    pub scratch: Scratch,
    /// The jumps that close a loop within one operation. Coverage does not count those loops.
    pub inner_latches: Vec<Value>,
}

impl<'a> Code<'a> {
    pub fn new(func: &'a mut Function, location: Loc) -> Self {
        let entry = func.entry();
        let limbo = func.add_block();
        Code {
            builder: Builder::at_end(func, entry, location),
            limbo,
            has_doubtful_blocks: false,
            scratch: Scratch::default(),
            inner_latches: Vec::new(),
        }
    }

    pub fn finish(&mut self) {
        self.builder.remove_block(self.limbo);
        if self.has_doubtful_blocks {
            self.remove_unreachable_blocks();
        }
    }

    /// Deletes the instructions so far that cannot be reached. No block may be open.
    pub fn discard_unreachable(&mut self) {
        self.builder.remove_block(self.limbo);
        self.limbo = self.add_block();
        self.leave();
    }

    #[inline]
    pub fn is_reachable(&self) -> bool {
        self.position != Position::End(self.limbo)
    }

    /// To be called after each terminator.
    pub fn leave(&mut self) {
        self.position = Position::End(self.limbo);
    }

    /// Ends the block with `Return`, `Unreachable` or `Trap`.
    pub fn end_with(&mut self, op: Op, operands: &[Value]) {
        if self.is_reachable() {
            self.statement(op, operands);
            self.leave();
        }
    }

    pub fn jump(&mut self, target: Block, arguments: &[Value]) {
        if self.is_reachable() {
            self.builder.jump(target, arguments);
            self.leave();
        }
    }

    pub fn exit(&mut self, exit: Exit) {
        self.jump(exit.block, exit.argument.as_slice());
    }

    /// `chance` is that of the true side.
    pub fn branch(&mut self, condition: Value, if_true: Exit, if_false: Exit, chance: Option<f32>) {
        if let Some(bits) = self.as_bits(condition) {
            return self.exit(if bits != 0 { if_true } else { if_false });
        }
        if !self.is_reachable() {
            return;
        }

        self.statement(Op::Branch, &[condition]);
        let source = self.block();
        for (exit, chance) in [(if_true, chance), (if_false, chance.map(|chance| 1.0 - chance))] {
            let edge = self.add_edge(source, exit.block, exit.argument.as_slice());
            self.set_probability(edge, chance);
        }
        self.leave();
    }

    /// Goes to `exit` if the condition holds, and else carries on.
    pub fn exit_if(&mut self, condition: Value, exit: Exit, chance: Option<f32>) {
        let onward = self.add_block();
        self.branch(condition, exit, onward.into(), chance);
        self.enter(onward);
    }

    /// Falls into a block that no later jump leads to, and carries on there.
    pub fn enter(&mut self, block: Block) {
        if self.incoming(block).is_empty() {
            return self.remove_block(block);
        }
        self.jump(block, &[]);
        self.enter_with(block, []);
    }

    /// Carries on in a block that all jumps have reached, and gives what they pass to it.
    pub fn enter_with<const N: usize>(&mut self, block: Block, types: [Type; N]) -> [Value; N] {
        match *self.incoming(block) {
            [] => {
                self.remove_block(block);
                types.map(|ty| self.undef(ty))
            }
            [edge] if self.op(self.end_of(self.source(edge))) == Op::Jump => {
                let source = self.source(edge);
                let values = std::array::from_fn(|index| self.argument(edge, index));
                self.remove_terminator(source);
                self.remove_block(block);
                self.position = Position::End(source);
                values
            }
            _ => {
                self.position = Position::End(block);
                types.map(|ty| self.add_parameter(block, ty))
            }
        }
    }

    pub fn enter_with_one(&mut self, block: Block, ty: Type) -> Value {
        let [value] = self.enter_with(block, [ty]);
        value
    }

    /// Falls into a block that later jumps may lead to.
    pub fn open(&mut self, block: Block) {
        self.jump(block, &[]);
        self.has_doubtful_blocks |= self.incoming(block).is_empty();
        self.position = Position::End(block);
    }

    /// The address of a new slot.
    pub fn slot(&mut self, size: u64, align: u32) -> Value {
        let slot = self.slots.push(SlotData::new(size, align));
        self.slot_address(slot, 0)
    }

    /// The address of a slot that lasts until the end of the statement.
    pub fn scratch_slot(&mut self, size: u64) -> Value {
        self.scratch.take(size, || {
            let slot = self.builder.slots.push(SlotData::new(size, 8));
            self.builder.slot_address(slot, 0)
        })
    }

    /// Integers only: whether floats may be folded depends on the rounding mode.
    fn fold(&mut self, op: Op, ty: Type, left: Value, right: Option<Value>) -> Option<Value> {
        let first = self.as_bits(left).filter(|_| self.ty(left).is_int_or_ptr() && ty.is_int_or_ptr())?;
        let second = right.map_or(Some(0), |right| self.as_bits(right))?;
        let operands = &[first, second][..1 + usize::from(right.is_some())];
        let bits = evaluate(Instruction::new(op, ty), self.ty(left), operands).value()?;
        Some(self.constant(ty, bits))
    }

    #[inline]
    pub fn promising(&mut self, op: Op, promises: Promises, left: Value, right: Value) -> Value {
        let ty = if op.is_test() { Type::I1 } else { self.ty(left) };
        // A variable that is read only for this need not be defined anywhere, as with GCC.
        if matches!(op, Op::And | Op::Mul) && (self.as_bits(left) == Some(0) || self.as_bits(right) == Some(0)) {
            return self.constant(ty, 0);
        }
        self.fold(op, ty, left, Some(right)).unwrap_or_else(|| self.arithmetic(op, promises, &[left, right]))
    }

    pub fn binary(&mut self, op: Op, left: Value, right: Value) -> Value {
        self.promising(op, Promises::empty(), left, right)
    }

    /// With a constant of the left operand's type on the right.
    pub fn with_immediate(&mut self, op: Op, left: Value, right: i64) -> Value {
        let ty = self.ty(left);
        let right = self.int(ty, right);
        self.binary(op, left, right)
    }

    pub fn convert(&mut self, op: Op, to: Type, operand: Value) -> Value {
        self.fold(op, to, operand, None).unwrap_or_else(|| self.builder.convert(op, to, operand))
    }

    /// Brings an integer to another width.
    pub fn resize(&mut self, operand: Value, to: Type, signed: bool) -> Value {
        match self.ty(operand).bits().cmp(&to.bits()) {
            std::cmp::Ordering::Less => self.convert(if signed { Op::SExt } else { Op::ZExt }, to, operand),
            std::cmp::Ordering::Equal => operand,
            std::cmp::Ordering::Greater => self.convert(Op::Trunc, to, operand),
        }
    }

    /// Reduces an integer to its low `bits`, and extends it again.
    pub fn wrap(&mut self, operand: Value, bits: u32, signed: bool) -> Value {
        let ty = self.ty(operand);
        let spare = i64::from(ty.bits() - bits);
        if spare == 0 {
            operand
        } else if signed {
            let raised = self.with_immediate(Op::Shl, operand, spare);
            self.with_immediate(Op::AShr, raised, spare)
        } else {
            let mask = self.constant(ty, ty.mask() >> spare);
            self.binary(Op::And, operand, mask)
        }
    }

    /// A shift that may be by zero.
    pub fn shifted(&mut self, op: Op, operand: Value, count: u32) -> Value {
        if count == 0 { operand } else { self.with_immediate(op, operand, count.into()) }
    }

    /// Whether a number or a pointer is not zero, as an `i1`.
    pub fn is_non_zero(&mut self, value: Value) -> Value {
        if self.op(value) == Op::ZExt && self.ty(self.operand(value, 0)) == Type::I1 {
            return self.operand(value, 0);
        }
        let op = if self.ty(value).is_float() { Op::FNe } else { Op::Ne };
        self.with_immediate(op, value, 0)
    }

    /// Of an integer, with no promise about overflow.
    pub fn negated(&mut self, value: Value) -> Value {
        let ty = self.ty(value);
        let zero = self.int(ty, 0);
        self.binary(Op::Sub, zero, value)
    }

    /// -1 for a negative number, and else 0.
    pub fn sign_of(&mut self, value: Value, signed: bool) -> Value {
        let ty = self.ty(value);
        if signed { self.shifted(Op::AShr, value, ty.bits() - 1) } else { self.int(ty, 0) }
    }

    /// Whether the optimizer will find the value to be a constant.
    pub fn ask_if_constant(&mut self, value: Value) -> Value {
        self.emit(Instruction::new(Op::IsConstant, Type::I1), &[value])
    }

    pub fn fence(&mut self, order: MemoryOrder) {
        self.emit(Instruction::new(Op::Fence, Type::VOID).with_order(order), &[]);
    }

    /// Emits the statement, and gives its results.
    pub fn inline_asm_results(&mut self, asm: InlineAsm, inputs: &[Value]) -> Vec<Value> {
        let types = asm.results();
        let instruction = self.describe_asm(asm);
        let value = self.emit(instruction, inputs);
        match types[..] {
            [_] => vec![value],
            _ => (0..).zip(types).map(|(index, ty)| self.project(ty, value, index)).collect(),
        }
    }

    /// A pointer moved by a constant.
    pub fn displaced(&mut self, pointer: Value, bytes: i64, promises: Promises) -> Value {
        if bytes == 0 {
            pointer
        } else if let Some((slot, offset)) = self.as_slot_address(pointer) {
            self.slot_address(slot, offset.wrapping_add(bytes))
        } else if let Some((symbol, offset)) = self.as_address(pointer) {
            self.address(symbol, offset.wrapping_add(bytes))
        } else {
            let bytes = self.int(Type::I64, bytes);
            self.promising(Op::PtrAdd, promises, pointer, bytes)
        }
    }
}

impl<'a> Deref for Code<'a> {
    type Target = Builder<'a>;

    #[inline]
    fn deref(&self) -> &Builder<'a> {
        &self.builder
    }
}

impl DerefMut for Code<'_> {
    #[inline]
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.builder
    }
}
