//! `-fsanitize-coverage=`: calls that tell a fuzzer which blocks run, and what the branches compare.
//!
//! ```text
//! check:                             check:
//!                                        call @__sanitizer_cov_trace_pc()
//!     %is_magic = eq %word, 7            %is_magic = eq %word, 7
//!                                        call @__sanitizer_cov_trace_const_cmp4(7, %word)
//!     br %is_magic, found, other         br %is_magic, found, other
//! ```
//!
//! They go in before the optimizer runs. So it knows that the hooks may change memory, it keeps the branches that the
//! fuzzer is to explore, and an exempt function stays exempt wherever it is inlined.

use weft_ir::{Attributes, Block, Builder, Function, Op, Signature, Type, Value};

use super::linking::ModuleBuilder;
use crate::options::FuzzingHooks;

/// In a finished function. No block is added or split.
pub fn add(func: &mut Function, hooks: FuzzingHooks, module: &mut ModuleBuilder) {
    let blocks: Vec<Block> = func.blocks().collect();
    for block in blocks {
        let end = func.end_of(block);
        if hooks.contains(FuzzingHooks::COMPARISONS) {
            let mut tracer = Tracer { code: Builder::before(func, end), module };
            match tracer.code.op(end) {
                Op::Branch => tracer.comparison(tracer.code.operand(end, 0)),
                Op::Switch => tracer.switch(end),
                _ => {}
            }
        }
        if hooks.contains(FuzzingHooks::BLOCKS) && !only_leads_on(func, block) {
            let first = func.first(block).expect("a finished block");
            Tracer { code: Builder::before(func, first), module }.call("pc", &[]);
        }
    }
}

/// Whether the block does nothing, and tells nothing of a branch that its successor does not.
fn only_leads_on(func: &Function, block: Block) -> bool {
    let is_empty = func.first(block).is_some_and(|first| matches!(func.op(first), Op::Jump | Op::Unreachable));
    let follows_jumps = func.incoming(block).iter().all(|&edge| func.outgoing(func.source(edge)).len() == 1);
    is_empty && follows_jumps && block != func.entry()
}

struct Tracer<'a> {
    code: Builder<'a>,
    module: &'a mut ModuleBuilder,
}

impl Tracer<'_> {
    fn call(&mut self, kind: &str, arguments: &[Value]) {
        let name = format!("__sanitizer_cov_trace_{kind}");
        let hook = self.module.named(&name, Attributes::FUNCTION | Attributes::NO_UNWIND);
        let hook = self.code.address(hook, 0);
        self.code.call(&Signature::returning(Type::VOID), hook, arguments);
    }

    fn comparison(&mut self, test: Value) {
        let is_of_integers = matches!(self.code.op(test), Op::Eq | Op::Ne | Op::SLt | Op::SLe | Op::ULt | Op::ULe);
        let is_of_floats = matches!(self.code.op(test), Op::FEq | Op::FNe | Op::FLt | Op::FLe);
        if !is_of_integers && !is_of_floats {
            return;
        }

        let (left, right) = self.code.operand_pair(test);
        match self.code.ty(left) {
            Type::F32 => self.call("cmpf", &[left, right]),
            Type::F64 => self.call("cmpd", &[left, right]),
            Type::I8 | Type::I16 | Type::I32 | Type::I64 => self.integer_comparison(left, right),
            _ => {}
        }
    }

    /// A constant comes first. The width is the one before promotion, since a fuzzer looks for that many bytes.
    fn integer_comparison(&mut self, left: Value, right: Value) {
        let (kind, first, second) = if self.code.as_bits(right).is_some() {
            ("const_cmp", right, left)
        } else if self.code.as_bits(left).is_some() {
            ("const_cmp", left, right)
        } else {
            ("cmp", left, right)
        };

        let ty = self.compared_type(first, second);
        let arguments = [first, second].map(|value| {
            let narrow = self.code.resize(Op::ZExt, ty, value);
            self.code.resize(Op::ZExt, if ty == Type::I64 { ty } else { Type::I32 }, narrow)
        });
        self.call(&format!("{kind}{}", ty.bytes()), &arguments);
    }

    /// The type from which `second` was widened, if `first` fits that too, and else their own.
    fn compared_type(&self, first: Value, second: Value) -> Type {
        let code = &self.code;
        let wide = code.ty(second);
        let extension = code.op(second);
        if !matches!(extension, Op::ZExt | Op::SExt) {
            return wide;
        }

        let narrow = code.ty(code.operand(second, 0));
        let fits = match code.as_i64(first) {
            Some(number) if extension == Op::SExt => matches!(number >> (narrow.bits() - 1), 0 | -1),
            Some(number) => number >> narrow.bits() == 0,
            None => code.op(first) == extension && code.ty(code.operand(first, 0)) == narrow,
        };
        if fits && narrow != Type::I1 { narrow } else { wide }
    }

    /// The hook gets the value and a table: the number of cases, the value's bits, and the cases in rising order.
    fn switch(&mut self, switch: Value) {
        let value = self.code.operand(switch, 0);
        let mut cases: Vec<u64> = self.code.cases(switch).iter().flat_map(|case| [case.low, case.high]).collect();
        cases.dedup();

        let heading = [cases.len() as u64, self.code.ty(value).bits().into()];
        let bytes = heading.into_iter().chain(cases).flat_map(u64::to_le_bytes).collect();
        let table = self.module.constant_text(bytes, Type::I64.bytes());
        let table = self.code.address(table, 0);
        let value = self.code.resize(Op::ZExt, Type::I64, value);
        self.call("switch", &[value, table]);
    }
}
