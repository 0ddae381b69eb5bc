//! What the matcher needs from whoever applies the rules.

use super::bits::Bits;
use weft_ir::{Function, FunctionFlags, Instruction, Op, Promises, Type, Value};

/// An arithmetic instruction that need not exist yet. A commutative one has its constant on the right.
pub struct Root {
    pub instruction: Instruction,
    pub operands: [Value; 3],
    /// The operands' operations, which reject most rules without a look at the function.
    pub ops: [Op; 3],
}

impl Root {
    #[inline]
    pub fn new(func: &Function, instruction: Instruction, given: &[Value]) -> Root {
        // Places beyond the last operand repeat it.
        let mut operands = match *given {
            [first] => [first; 3],
            [first, second] => [first, second, second],
            _ => [given[0], given[1], given[2]],
        };
        let mut ops = [func.op(operands[0]), func.op(operands[1]), func.op(operands[2])];

        // A number goes to the right of an address or `undef`, and those to the right of anything else.
        let rank = |op: Op| (op == Op::Const, op.is_constant());
        if ops[0].is_constant() && instruction.op.is_commutative() && rank(ops[0]) > rank(ops[1]) {
            operands.swap(0, 1);
            ops.swap(0, 1);
        }
        Root { instruction, operands, ops }
    }
}

pub trait Rewriter {
    fn func(&self) -> &Function;
    fn func_mut(&mut self) -> &mut Function;
    /// Asked once a rule has matched, before its result is built.
    fn permits(&mut self, rule: &'static str) -> bool;
    /// Whether the root seems to be the value's only user. It decides what pays, never what is right.
    fn once(&self, value: Value) -> bool;
    fn make(&mut self, instruction: Instruction, operands: &[Value]) -> Value;

    #[inline]
    fn ty(&self, value: Value) -> Type {
        self.func().ty(value)
    }

    #[inline]
    fn width(&self, value: Value) -> u32 {
        self.ty(value).bits()
    }

    #[inline]
    fn bits(&self, value: Value) -> Option<Bits> {
        self.func().as_bits(value).map(|bits| Bits::new(self.ty(value), bits))
    }

    /// Whether rounding is known to be to nearest.
    fn rounds_to_nearest(&self) -> bool {
        !self.func().flags.contains(FunctionFlags::ROUNDING_MATH)
    }

    fn ignores_sign_of_zero(&self) -> bool {
        self.func().flags.contains(FunctionFlags::NO_SIGNED_ZEROS)
    }

    fn assumes_finite(&self) -> bool {
        self.func().flags.contains(FunctionFlags::FINITE_MATH_ONLY)
    }

    fn reassociates(&self) -> bool {
        self.func().may_reassociate_floats()
    }

    fn uses_reciprocals(&self) -> bool {
        self.func().flags.contains(FunctionFlags::RECIPROCAL_MATH)
    }

    fn rewrites_roots(&self) -> bool {
        self.func().flags.contains(FunctionFlags::UNSAFE_MATH)
    }

    #[inline(never)]
    fn constant(&mut self, bits: Bits) -> Value {
        self.func_mut().constant(bits.ty, bits.unsigned())
    }

    /// `converted` is the result's type if the operands do not tell it. A conversion to the operand's own
    /// type is left out, and an extension to a narrower one truncates.
    #[inline(never)]
    fn build(&mut self, mut op: Op, converted: Type, promises: Promises, operands: &[Value]) -> Value {
        let source = self.ty(operands[usize::from(op == Op::Select)]);
        let ty = match op {
            Op::PtrToInt => Type::I64,
            Op::IntToPtr => Type::PTR,
            _ if op.is_conversion() && source == converted => return operands[0],
            _ if op.is_conversion() => converted,
            _ if op.is_test() => Type::I1,
            _ => source,
        };
        if matches!(op, Op::ZExt | Op::SExt) && ty.bits() < source.bits() {
            op = Op::Trunc;
        }
        self.make(Instruction::new(op, ty).with_promises(promises), operands)
    }
}
