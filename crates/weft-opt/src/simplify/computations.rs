//! One computation: fold it, rewrite it by rule, or find it already done.
//!
//! ```text
//! %a = add 2, 3                 (uses of %a read 5)
//! %b = mul %x, 8          =>    %b = shl %x, 3
//! %c = mul 8, %x                (uses of %c read %b)
//! ```

use super::constants::fold_constants;
use super::state::Simplifier;
use crate::limits::scalar::ROUNDING_TWIN_DISTANCE;
use crate::rules::{self, Rewriter, Root};
use smallvec::SmallVec;
use std::iter::successors;
use weft_ir::{Function, Instruction, Op, Type, Value};

type Operands = SmallVec<[Value; 3]>;

impl Simplifier<'_, '_> {
    #[inline]
    pub fn computation(&mut self, value: Value) {
        // The commonest arities each get a copy of the code, in which the loops over the operands are unrolled.
        match self.func.op(value).arity() {
            Some(1) => self.computation_of(value, &mut [self.func.operand(value, 0)]),
            Some(2) => {
                let (left, right) = self.func.operand_pair(value);
                self.computation_of(value, &mut [left, right]);
            }
            _ => {
                let mut operands: Operands = self.func.operands(value).collect();
                self.computation_of(value, &mut operands);
            }
        }
    }

    #[inline(always)]
    fn computation_of(&mut self, value: Value, operands: &mut [Value]) {
        let instruction = self.func.instruction(value);
        let fingerprint = self.cx.settled.fingerprint(instruction, operands);
        if !self.cx.settled.contains(value, fingerprint) {
            if let Some(better) = self.revisit(value, instruction, operands) {
                return self.replace(value, better);
            }
        } else if self.cx.options.verify_each {
            assert!(self.revisit(value, instruction, operands).is_none(), "a rule applies to the settled {value}");
        }

        let Some(twin) = self.numbering.find_or_record(self.func, self.dominators, value, instruction, operands) else {
            return;
        };
        if self.rounds_alike(twin, instruction) && self.cx.spend("repeated computations") {
            self.replace(value, twin);
        } else {
            self.numbering.record(self.func, value, operands);
        }
    }

    /// Something simpler than an instruction that is new or has changed. Failing that, leaves it in normal form.
    fn revisit(&mut self, value: Value, instruction: Instruction, operands: &mut [Value]) -> Option<Value> {
        self.cx.count("computations revisited", 1);
        self.allow_rewrites();
        self.has_looked_around.set(false);
        let first = operands.first().copied();
        if let Some(better) = self.improve(instruction, operands) {
            return Some(better);
        }

        if operands.first().copied() != first {
            self.func.rewrite(value, instruction, operands);
        }
        let fingerprint = self.cx.settled.fingerprint(instruction, operands);
        self.cx.settled.record(value, fingerprint, !self.has_looked_around.get());
        None
    }

    /// Whether the rounding mode, if it matters, is surely the same at the instruction at hand as at its twin.
    fn rounds_alike(&self, twin: Value, instruction: Instruction) -> bool {
        let func = &*self.func;
        if !func.depends_on_rounding(instruction) {
            return true;
        }
        let earlier = successors(func.previous(self.current), |&value| func.previous(value));
        let mut in_this_mode =
            earlier.take(ROUNDING_TWIN_DISTANCE).take_while(|&value| !func.may_touch_float_environment(value));
        in_this_mode.any(|value| value == twin)
    }

    /// Something simpler than this computation, if there is any; else puts its operands in normal order.
    #[inline]
    fn improve(&mut self, instruction: Instruction, operands: &mut [Value]) -> Option<Value> {
        if operands.is_empty() {
            return None;
        }
        if instruction.op.is_vector_operation() {
            return rules::rewrite_vectors(self, instruction, operands);
        }
        if instruction.op == Op::Intrinsic {
            return self.improve_intrinsic(instruction, operands);
        }
        if instruction.op == Op::Select
            && let Some(chosen) = self.chosen_operand(operands)
        {
            return self.cx.spend("decided selections").then_some(chosen);
        }
        if instruction.op == Op::ZExt
            && let Some(truth) = self.known_equality(operands[0])
            && self.cx.spend("decided truth values")
        {
            return Some(self.func.constant(instruction.ty, truth.into()));
        }

        let root = Root::new(self.func, instruction, operands);
        // No rule expects constants alone.
        if root.ops.iter().all(|op| op.is_constant()) {
            let folded = fold_constants(self.func, self.cx.symbols, instruction, operands)?;
            return self.cx.spend("folded constants").then_some(folded);
        }
        if root.operands[0] != operands[0] {
            operands.swap(0, 1);
        }
        rules::rewrite(self, &root)
    }

    /// What a dominating branch on an `eq` or a `ne`, or on its opposite, says of it. `if (flag) flag = !flag` has both.
    fn known_equality(&self, test: Value) -> Option<bool> {
        let opposite = match self.func.op(test) {
            Op::Eq => Op::Ne,
            Op::Ne => Op::Eq,
            _ => return None,
        };
        self.has_looked_around.set(true);
        if let Some(truth) = self.truth(test) {
            return Some(truth);
        }

        let (left, right) = self.func.operand_pair(test);
        let opposite = Instruction::new(opposite, Type::I1);
        let twin = self.numbering.find(self.func, self.dominators, self.block, opposite, &[left, right])?;
        self.truth(twin).map(|truth| !truth)
    }

    /// What a selection gives, if its condition is known here or one of its choices is `undef`.
    fn chosen_operand(&self, operands: &[Value]) -> Option<Value> {
        let &[condition, if_true, if_false] = operands else { return None };
        self.has_looked_around.set(true);
        match self.truth(condition) {
            Some(true) => Some(if_true),
            Some(false) => Some(if_false),
            None if self.func.op(if_false) == Op::Undef => Some(if_true),
            None if self.func.op(if_true) == Op::Undef => Some(if_false),
            None => None,
        }
    }

    /// The same bits as another type of the same width.
    pub fn reinterpret(&mut self, ty: Type, value: Value) -> Value {
        let op = match (self.func.ty(value), ty) {
            (from, _) if from == ty => return value,
            (Type::PTR, Type::I64) => Op::PtrToInt,
            (Type::I64, Type::PTR) => Op::IntToPtr,
            (Type::PTR, _) | (_, Type::PTR) => {
                let number = self.reinterpret(Type::I64, value);
                return self.reinterpret(ty, number);
            }
            _ => Op::Bitcast,
        };
        self.make(Instruction::for_types(op, ty, self.func.ty(value)), &[value])
    }
}

impl Rewriter for Simplifier<'_, '_> {
    #[inline]
    fn func(&self) -> &Function {
        self.func
    }

    #[inline]
    fn func_mut(&mut self) -> &mut Function {
        self.func
    }

    #[inline(never)]
    fn permits(&mut self, rule: &'static str) -> bool {
        self.rewrites_left = self.rewrites_left.saturating_sub(1);
        self.rewrites_left != 0 && self.cx.spend(rule)
    }

    #[inline]
    fn once(&self, value: Value) -> bool {
        self.has_looked_around.set(true);
        self.uses.of(value) <= 1
    }

    fn make(&mut self, instruction: Instruction, operands: &[Value]) -> Value {
        let mut operands = Operands::from_slice(operands);
        if let Some(better) = self.improve(instruction, &mut operands) {
            return better;
        }
        if let Some(twin) = self.numbering.find(self.func, self.dominators, self.block, instruction, &operands)
            && self.rounds_alike(twin, instruction)
        {
            return twin;
        }

        let value = self.insert(instruction, &operands);
        self.numbering.record(self.func, value, &operands);
        value
    }
}
