//! The builtins that ask about the processor or speak to it. The answers come from libgcc.

use weft_base::Loc;

use super::builtins::{Call, Outcome};
use super::state::Checker;
use crate::tree::{Asm, BinaryOp, ExprId};
use crate::types::{ArrayLength, Type};

/// The features in the order of their bits in the last word of libgcc's `__cpu_model`.
const FEATURES: &str = "cmov mmx popcnt sse sse2 sse3 ssse3 sse4.1 sse4.2 avx avx2 sse4a fma4 xop fma avx512f bmi bmi2 \
    aes pclmul avx512vl avx512bw avx512dq avx512cd avx512er avx512pf avx512vbmi avx512ifma avx5124vnniw avx5124fmaps \
    avx512vpopcntdq avx512vbmi2";

const MODEL_WORDS: u64 = 4;

impl Checker<'_> {
    pub fn cpu_init(&mut self, loc: Loc) -> ExprId {
        let function = self.support_function("__cpu_indicator_init", Type::INT, &[], loc);
        self.call(function, &mut [], loc)
    }

    pub fn cpu_supports(&mut self, call: Call) -> Outcome {
        let ([name], loc) = (self.exactly(call)?, call.loc);
        let position = |name: &[u8]| FEATURES.split_ascii_whitespace().position(|feature| feature.as_bytes() == name);
        let Some(bit) = self.literal_text(name).and_then(position) else {
            return self.refuse_call(call, "this argument of {} is not supported");
        };
        let ty = self.unit.types.array(Type::INT, ArrayLength::Fixed(MODEL_WORDS));
        let model = self.support_symbol("__cpu_model", ty, loc);
        let [last, shift, one] =
            [u128::from(MODEL_WORDS - 1), bit as u128, 1].map(|value| self.constant(value, Type::INT, loc));
        let word = self.subscript(model, last, loc);
        let shifted = self.binary(BinaryOp::Shr, word, shift, loc);
        Some(self.binary(BinaryOp::And, shifted, one, loc))
    }

    /// An instruction without operands, across which no access to memory moves.
    pub fn fencing_instruction(&mut self, mnemonic: &str, loc: Loc) -> ExprId {
        let mark = self.open_block();
        self.asm_statement(
            Asm { template: mnemonic.to_owned(), clobbers: vec!["memory".to_owned()], ..Asm::default() },
            &[],
            loc,
        );
        self.statement_expression(mark, false, loc)
    }
}
