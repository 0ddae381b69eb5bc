//! What depends on the processor: builtins that are instructions, and questions about its features.

use weft_ir::{self as ir, Attributes, InlineAsm, Op, Value};

use super::context::Lowerer;
use super::value::Place;
use crate::instructions::Instruction;
use crate::types::Type;

/// The bits that libgcc keeps: 32 in a word of `__cpu_model`, and the rest in `__cpu_features2`.
const FEATURES: &str = "cmov mmx popcnt sse sse2 sse3 ssse3 sse4.1 sse4.2 avx avx2 sse4a fma4 xop fma avx512f bmi bmi2 \
    aes pclmul avx512vl avx512bw avx512dq avx512cd avx512er avx512pf avx512vbmi avx512ifma avx5124vnniw avx5124fmaps \
    avx512vpopcntdq avx512vbmi2 gfni vpclmulqdq avx512vnni avx512bitalg avx512bf16 avx512vp2intersect 3dnow 3dnowp adx \
    abm cldemote clflushopt clwb clzero cmpxchg16b cmpxchg8b enqcmd f16c fsgsbase fxsave hle ibt lahf_lm lm lwp lzcnt \
    movbe movdir64b movdiri mwaitx osxsave pconfig pku prefetchwt1 prfchw ptwrite rdpid rdrnd rdseed rtm serialize sgx \
    sha shstk tbm tsxldtrk vaes waitpkg wbnoinvd xsave xsavec xsaveopt xsaves amx-tile amx-int8 amx-bf16 uintr hreset \
    kl aeskle widekl avxvnni avx512fp16 x86-64 x86-64-v2 x86-64-v3 x86-64-v4";
const FEATURES_OFFSET: u64 = 12;
/// The values, from 1, of the first word of `__cpu_model`.
const VENDORS: &str = "intel amd";

impl Lowerer<'_> {
    pub(super) fn instruction(&mut self, row: &Instruction, arguments: &[Value]) -> Option<Value> {
        let result = (row.result != Type::VOID).then(|| self.scalar_type(row.result));
        let types =
            result.map(|ty| (ty, true)).into_iter().chain(arguments.iter().map(|&it| (self.code.ty(it), false)));
        let operand = |((ty, is_output), constraint): (_, &str)| ir::AsmOperand {
            constraint: constraint.into(),
            ty,
            is_output,
            in_memory: false,
        };
        let asm = InlineAsm {
            template: row.template.into(),
            pure: row.pure,
            verbatim: false,
            operands: types.zip(row.constraints.split_ascii_whitespace()).map(operand).collect(),
            clobbers: row.clobbers.split_ascii_whitespace().map(str::to_owned).collect(),
        };
        let instruction = self.code.describe_asm(asm);
        result.and(Some(self.code.emit(instruction, arguments)))
    }

    /// Gives the 16 bytes that were found.
    pub(super) fn compare_exchange_wide(&mut self, pointer: Value, wanted: Value, desired: Value) -> Value {
        let mut inputs = vec![self.code.reinterpret(ir::Type::I64, pointer)];
        for (whole, shift) in [(wanted, 0), (wanted, 64), (desired, 0), (desired, 64)] {
            let half = self.code.shifted(Op::LShr, whole, shift);
            inputs.push(self.code.resize(half, ir::Type::I64, false));
        }
        let operand = |(index, constraint): (usize, &str)| ir::AsmOperand {
            constraint: constraint.into(),
            ty: ir::Type::I64,
            is_output: index < 2,
            in_memory: false,
        };
        let asm = InlineAsm {
            template: "lock cmpxchg16b (%2)".into(),
            operands: ["a", "d", "r", "0", "1", "b", "c"].into_iter().enumerate().map(operand).collect(),
            clobbers: vec!["memory".into()],
            ..InlineAsm::default()
        };
        let halves = self.emit_asm(asm, &inputs);
        let [low, high] = [0, 1].map(|index| self.code.resize(halves[index], ir::Type::I128, false));
        let high = self.code.shifted(Op::Shl, high, 64);
        self.code.binary(Op::Or, low, high)
    }

    pub(super) fn cpu_supports(&mut self, name: Value) -> Value {
        let bit = self.position_in(FEATURES, name, "__builtin_cpu_supports");
        let word = match bit / 32 {
            0 => self.libgcc_word("__cpu_model", FEATURES_OFFSET),
            later => self.libgcc_word("__cpu_features2", u64::from(later - 1) * 4),
        };
        let word = self.code.shifted(Op::LShr, word, bit % 32);
        self.code.with_immediate(Op::And, word, 1)
    }

    pub(super) fn cpu_is(&mut self, name: Value) -> Value {
        let (wanted, vendor) =
            (self.position_in(VENDORS, name, "__builtin_cpu_is"), self.libgcc_word("__cpu_model", 0));
        let is_same = self.code.with_immediate(Op::Eq, vendor, i64::from(wanted) + 1);
        self.code.resize(is_same, ir::Type::I32, false)
    }

    fn position_in(&mut self, names: &str, name: Value, builtin: &str) -> u32 {
        let name = self.literal(name);
        let position = names.split_ascii_whitespace().position(|known| Some(known.as_bytes()) == name);
        if position.is_none() {
            self.error(format!("this argument of '{builtin}' is not supported"));
        }
        position.unwrap_or(0) as u32
    }

    fn libgcc_word(&mut self, name: &str, offset: u64) -> Value {
        let symbol = self.module.named(name, Attributes::empty());
        let variable = Place::untyped(self.code.address(symbol, 0));
        self.load_bytes(variable.advanced(offset), ir::Type::I32)
    }
}
