//! Writing IR as text. Values and blocks keep their numbers, so that messages about them can be followed.

use super::spelling::{self, FORMAT_VERSION};
use crate::code_options::SlotKind;
use crate::entities::{Block, Edge, Symbol, Value};
use crate::eval::float_to_f64;
use crate::flags::AliasTag;
use crate::function::{Function, Terminator};
use crate::graph::reverse_postorder;
use crate::module::{Module, Toplevel};
use crate::sanitizers::{Sanitization, Sanitizers};
use crate::signature::Signature;
use crate::symbols::{Attributes, Data, Definition, Linkage, Symbols, Visibility};
use std::fmt::Write;
use weft_ops::Op;
use weft_ops::Type;
use weft_target::ConventionId;

/// Appends formatted text; writing to a string cannot fail.
macro_rules! put {
    ($printer:expr, $($format:tt)*) => {{ let _ = write!($printer.out, $($format)*); }};
}

pub fn print_module(module: &Module) -> String {
    let mut printer = Printer { symbols: &module.symbols, out: String::new() };
    put!(printer, "wir {FORMAT_VERSION}\n");
    put!(printer, "target {}\n", module.symbols.target.name);
    put!(printer, "output {}\n\n", module.symbols.output.name());
    let is_stand_in = |symbol| {
        let found = module.complaints.binary_search_by_key(&symbol, |complaint| complaint.function);
        found.is_ok_and(|index| module.complaints[index].is_stand_in)
    };
    for (symbol, _) in module.symbols.iter().filter(|&(symbol, _)| !is_stand_in(symbol)) {
        printer.declaration(symbol);
    }
    for (word, list) in [("constructor", &module.constructors), ("destructor", &module.destructors)] {
        for initializer in list {
            put!(printer, "{word} ");
            printer.symbol(initializer.function, 0);
            if let Some(priority) = initializer.priority {
                put!(printer, " priority {priority}");
            }
            put!(printer, "\n");
        }
    }
    for text in &module.comments {
        put!(printer, "comment ");
        printer.string(text);
        put!(printer, "\n");
    }
    for text in &module.assembly {
        put!(printer, "asm ");
        printer.string(text);
        put!(printer, "\n");
    }
    if !module.order.is_empty() {
        put!(printer, "order ");
        printer.list(&module.order, |printer, _, &item| match item {
            Toplevel::Symbol(symbol) => printer.symbol(symbol, 0),
            Toplevel::Assembly(index) => put!(printer, "asm {index}"),
        });
        put!(printer, "\n");
    }
    for func in &module.functions {
        put!(printer, "\n");
        printer.function(func);
    }
    printer.out
}

/// Leaves out unreachable blocks.
pub fn print_function(func: &Function, symbols: &Symbols) -> String {
    let mut printer = Printer { symbols, out: String::new() };
    printer.function(func);
    printer.out
}

struct Printer<'a> {
    symbols: &'a Symbols,
    out: String,
}

impl Printer<'_> {
    fn list<T>(&mut self, items: impl IntoIterator<Item = T>, mut each: impl FnMut(&mut Self, usize, T)) {
        for (index, item) in items.into_iter().enumerate() {
            put!(self, "{}", if index == 0 { "" } else { ", " });
            each(self, index, item);
        }
    }

    fn flags<F: bitflags::Flags>(&mut self, flags: F) {
        for (name, _) in flags.iter_names() {
            put!(self, " {}", name.to_ascii_lowercase());
        }
    }

    fn string(&mut self, bytes: &[u8]) {
        self.out.push('"');
        for &byte in bytes {
            match byte {
                b' '..=b'~' if byte != b'"' && byte != b'\\' => self.out.push(byte.into()),
                _ => put!(self, "\\{byte:02x}"),
            }
        }
        self.out.push('"');
    }

    fn displacement(&mut self, offset: i64) {
        if offset != 0 {
            put!(self, "{offset:+}");
        }
    }

    fn symbol(&mut self, symbol: Symbol, offset: i64) {
        let name = &self.symbols[symbol].name;
        self.out.push('@');
        if !name.is_empty() && name.bytes().all(spelling::is_name_byte) {
            self.out.push_str(name);
        } else {
            self.string(name.as_bytes());
        }
        self.displacement(offset);
    }

    fn declaration(&mut self, symbol: Symbol) {
        let data = &self.symbols[symbol];
        put!(self, "{} ", if data.has(Attributes::FUNCTION) { "declare" } else { "data" });
        self.symbol(symbol, 0);
        if data.linkage != Linkage::External {
            put!(self, " {}", data.linkage.name());
        }
        if data.visibility != Visibility::Default {
            put!(self, " {}", data.visibility.name());
        }
        self.flags(data.attributes - Attributes::FUNCTION);
        if let Some(model) = data.thread_local {
            put!(self, " {}", model.name());
        }
        let numbers =
            [("align", data.align, 1), ("non_null", data.non_null_arguments, 0), ("sized_by", data.size_arguments, 0)];
        for (word, number, default) in numbers {
            if number != default {
                put!(self, " {word} {number}");
            }
        }
        if let Some(touches) = data.touches {
            put!(self, " touches read {} written {} borrowed {}", touches.read, touches.written, touches.borrowed);
        }
        if let Some(computation) = data.computes {
            put!(self, " computes {}", computation.name());
        }
        if let Some(section) = &data.section {
            put!(self, " section ");
            self.string(section.as_bytes());
        }
        match &data.definition {
            Definition::Elsewhere | Definition::Function => {}
            Definition::Label => put!(self, " = label"),
            Definition::Data(contents) => self.contents(contents),
            Definition::Alias(target) | Definition::Indirect(target) => {
                put!(self, " = {} ", if matches!(data.definition, Definition::Alias(_)) { "alias" } else { "ifunc" });
                self.symbol(*target, 0);
            }
        }
        put!(self, "\n");
    }

    fn contents(&mut self, data: &Data) {
        put!(self, " = size {}", data.size);
        for run in &data.runs {
            put!(self, ", {}: ", run.offset);
            self.string(&run.bytes);
        }
        for relocation in &data.relocations {
            put!(self, ", {}: i{} ", relocation.offset, u32::from(relocation.size) * 8);
            self.symbol(relocation.target, relocation.addend);
            if let Some(minus) = relocation.minus {
                put!(self, " minus ");
                self.symbol(minus, 0);
            }
        }
    }

    /// What the signature says of one argument.
    /// The reactions to undefined behaviour are left out, since each check states its own.
    fn sanitization(&mut self, sanitization: Sanitization) {
        if !sanitization.enabled.is_empty() {
            put!(self, " sanitize \"{}\"", sanitization.enabled.spell());
        }
        let recovering = sanitization.recovering & sanitization.enabled & Sanitizers::OF_ACCESSES;
        if !recovering.is_empty() {
            put!(self, " recover \"{}\"", recovering.spell());
        }
    }

    fn passing(&mut self, signature: &Signature, index: usize) {
        if index == 0 && signature.has_result_pointer {
            put!(self, " result");
        }
        if signature.static_chain() == Some(index as u32) {
            put!(self, " chain");
        }
        if let Ok(found) = signature.by_value.binary_search_by_key(&index, |it| it.argument as usize) {
            put!(self, " by_value({}, {})", signature.by_value[found].size, signature.by_value[found].align);
        }
    }

    fn results(&mut self, func: &Function, signature: &Signature) {
        if signature.convention != ConventionId::USUAL {
            put!(self, " convention \"{}\"", func.target.convention(signature.convention).name);
        }
        put!(self, "{}", if signature.variadic { " variadic" } else { "" });
        put!(self, "{}", if signature.forwards_pack { " forwards_pack" } else { "" });
        put!(self, "{}", if signature.results.is_empty() { "" } else { " -> " });
        self.list(&signature.results, |this, _, ty| put!(this, "{ty}"));
    }

    fn function(&mut self, func: &Function) {
        put!(self, "func ");
        self.symbol(func.symbol, 0);
        put!(self, "(");
        self.list(func.parameters(func.entry()), |this, index, &parameter| {
            put!(this, "{parameter}: {}", func.ty(parameter));
            if u64::from(func.restrict_parameters).unbounded_shr(index as u32) & 1 != 0 {
                put!(this, " restrict");
            }
            this.passing(&func.signature, index);
        });
        put!(self, ")");
        self.results(func, &func.signature);
        self.flags(func.flags);
        self.flags(func.code_options.flags);
        if let Some(protector) = func.code_options.stack_protector {
            put!(self, " stack_protector {}", protector.name());
        }
        for register in func.code_options.reserved.iter() {
            put!(self, " reserves \"{}\"", (func.target.assembly.register_name)(register));
        }
        let patch_area = func.code_options.patch_area;
        if !patch_area.is_empty() {
            put!(self, " patch_area {}, {}", patch_area.before, patch_area.after);
        }
        self.sanitization(func.sanitization);
        if !func.features.is_baseline() {
            put!(self, " features \"{}\"", func.target.processors.spell(func.features));
        }
        if let Some(profile) = func.profile() {
            put!(self, " calls {} greatest {} hot {}", profile.calls, profile.greatest_count, profile.hot_count);
        }
        if let Some(level) = func.own_level() {
            put!(self, " optimize {}", level.name());
        }
        for switch in func.optimization.iter().flat_map(|own| &own.switches) {
            put!(self, " {} ", if switch.is_on { "with" } else { "without" });
            self.string(switch.pass.as_bytes());
        }
        put!(self, " {{\n");
        for (slot, data) in &func.slots {
            put!(self, "    slot {slot} size {} align {}", data.size, data.align);
            if data.kind != SlotKind::Unknown {
                put!(self, " {}", data.kind.name());
            }
            put!(self, "\n");
        }
        let order = reverse_postorder(func);
        let dispatches = order.iter().filter_map(|&block| func.last(block)).any(|end| func.op(end) == Op::IndirectJump);
        for label in &func.labels {
            put!(self, "    label ");
            self.symbol(label.symbol, 0);
            if dispatches && let Some(block) = label.block {
                put!(self, " {block}");
            }
            put!(self, "\n");
        }
        for block in order {
            self.block(func, block);
        }
        put!(self, "}}\n");
    }

    fn block(&mut self, func: &Function, block: Block) {
        put!(self, "{block}");
        if block != func.entry() && !func.parameters(block).is_empty() {
            put!(self, "(");
            self.list(func.parameters(block), |this, _, &parameter| put!(this, "{parameter}: {}", func.ty(parameter)));
            put!(self, ")");
        }
        put!(self, ":\n");
        for value in func.instructions(block) {
            put!(self, "    ");
            if func.ty(value) != Type::VOID {
                put!(self, "{value} = ");
            }
            self.head(func, value);
            self.operands(func, value);
            if func.op(value).is_terminator() {
                self.successors(func, block);
            }
            put!(self, "\n");
        }
    }

    /// A literal is written with its type unless the reader can tell it.
    fn value(&mut self, func: &Function, value: Value, type_is_known: bool) {
        let ty = func.ty(value);
        if let Some((symbol, offset)) = func.as_address(value) {
            return self.symbol(symbol, offset);
        } else if let Some((slot, offset)) = func.as_slot_address(value) {
            put!(self, "{slot}");
            return self.displacement(offset);
        } else if !func.is_constant(value) {
            return put!(self, "{value}");
        }
        let bits = func.as_bits(value);
        if !(type_is_known || ty == Type::PTR && bits == Some(0)) {
            put!(self, "{ty} ");
        }
        match (bits, func.as_lanes(value)) {
            (Some(bits), _) => self.number(ty, bits),
            (None, Some(lanes)) => {
                let written = if func.as_splat_bits(value).is_some() { &lanes.all()[..1] } else { lanes.all() };
                put!(self, "<");
                self.list(written, |this, _, &bits| this.number(ty.lane(), bits));
                put!(self, ">");
            }
            (None, None) => put!(self, "undef"),
        }
    }

    fn number(&mut self, ty: Type, bits: u128) {
        match ty {
            Type::PTR if bits == 0 => put!(self, "null"),
            Type::I1 => put!(self, "{bits}"),
            _ if ty.is_int_or_ptr() => put!(self, "{}", ty.signed(bits)),
            Type::F32 | Type::F64 if float_to_f64(ty, bits).is_finite() => put!(self, "{:?}", float_to_f64(ty, bits)),
            _ => put!(self, "{bits:#x}"),
        }
    }

    /// The name, and the words between it and the operands.
    fn head(&mut self, func: &Function, value: Value) {
        let instruction = func.instruction(value);
        let op = instruction.written_op();
        put!(self, "{}", op.name());
        if spelling::names_its_type(op) {
            put!(self, ".{}", instruction.ty);
        }
        self.flags(instruction.promises());
        if spelling::has_access(op) {
            let access = instruction.access();
            put!(self, "{}", if access.volatile { " volatile" } else { "" });
            put!(self, "{}", if instruction.is_aligned_load() { " aligned" } else { "" });
            put!(self, "{}", if instruction.is_bytewise() { " bytewise" } else { "" });
            if access.tag != AliasTag::ANY {
                put!(self, " tag({}, {})", access.tag.scalar(), access.tag.member());
            }
        }
        if op == Op::CheckAccess {
            let check = instruction.access_check();
            put!(self, " {}{}", check.size, if check.is_aligned { " aligned" } else { "" });
            if let Some(phase) = check.phase {
                put!(self, " phase {phase}");
            }
        }
        if op == Op::Reduce {
            put!(self, " {}", instruction.reduced_op().name());
        }
        if op == Op::AtomicUpdate {
            put!(self, " {}", instruction.atomic_operation().name());
        }
        if spelling::has_order(op) {
            put!(self, " {}", instruction.order().name());
        }
    }

    fn operands(&mut self, func: &Function, value: Value) {
        let op = func.instruction(value).written_op();
        if matches!(op, Op::ReadRegister | Op::WriteRegister) {
            put!(self, " \"{}\"", (func.target.assembly.register_name)(func.instruction(value).register()));
        }
        if func.operands(value).len() != 0 || matches!(op, Op::Asm | Op::ThreadAddress | Op::EffectIntrinsic) {
            put!(self, " ");
        }
        match op {
            Op::Call => return self.call(func, value),
            Op::Asm => return self.asm(func, value),
            Op::Check => return self.check(func, value),
            Op::Intrinsic | Op::EffectIntrinsic => return self.intrinsic(func, value),
            Op::ThreadAddress => return self.symbol(Symbol::from_u32(func.aux(value)), 0),
            _ => {}
        }
        let alike = spelling::first_alike_operand(op)
            .filter(|&first| func.operands(value).skip(first).any(|operand| !func.is_constant(operand)));
        self.list(func.operands(value), |this, index, operand| {
            let shared = alike.is_some_and(|first| index >= first);
            this.value(func, operand, shared || op == Op::Return || spelling::fixed_operand_type(op, index).is_some());
            if index == 0 && matches!(op, Op::Load | Op::Store | Op::CheckAccess) && func.offset(value) != 0 {
                put!(this, "[{}]", func.offset(value));
            }
        });
        if spelling::has_number(op) || op == Op::Subobject && func.aux(value) != 0 {
            put!(self, ", {}", func.aux(value));
        }
        if op == Op::Branch && func.aux(value) != 0 {
            put!(self, " unroll {}", func.aux(value));
        }
        if op == Op::Shuffle {
            put!(self, ", [");
            self.list(func.shuffle_indices(value), |this, _, index| put!(this, "{index}"));
            put!(self, "]");
        }
    }

    fn call(&mut self, func: &Function, call: Value) {
        self.value(func, func.operand(call, 0), true);
        put!(self, "(");
        self.list(func.operands(call).skip(1), |this, index, argument| {
            this.value(func, argument, false);
            this.passing(func.call_signature(call), index);
        });
        put!(self, ")");
        self.results(func, func.call_signature(call));
    }

    fn check(&mut self, func: &Function, check: Value) {
        put!(self, "{} (", super::checks::spell(func.check(check)));
        self.list(func.operands(check), |this, _, operand| this.value(func, operand, false));
        put!(self, ")");
    }

    fn intrinsic(&mut self, func: &Function, value: Value) {
        put!(self, "{}(", func.intrinsic(func.instruction(value)).name());
        self.list(func.operands(value), |this, _, argument| this.value(func, argument, true));
        put!(self, ")");
    }

    fn asm(&mut self, func: &Function, value: Value) {
        let asm = func.inline_asm(value);
        put!(self, "{}{}", if asm.pure { "pure " } else { "" }, if asm.verbatim { "verbatim " } else { "" });
        self.string(&asm.template);
        let mut values = func.operands(value);
        for operand in &asm.operands {
            put!(self, ", {} ", if operand.is_output { "out" } else { "in" });
            put!(self, "{}", if operand.in_memory { "memory " } else { "" });
            self.string(operand.constraint.as_bytes());
            put!(self, " {}", operand.ty);
            if !operand.is_result() {
                put!(self, " = ");
                if let Some(input) = values.next() {
                    self.value(func, input, true);
                }
            }
        }
        for clobber in &asm.clobbers {
            put!(self, ", clobber ");
            self.string(clobber.as_bytes());
        }
    }

    fn successors(&mut self, func: &Function, block: Block) {
        let edges = func.outgoing(block);
        if !edges.is_empty() {
            put!(self, "{}", if func.op(func.end_of(block)) == Op::Jump { " " } else { ", " });
        }
        let mut chosen_by = vec![Vec::new(); edges.len()];
        if let Terminator::Switch { cases, .. } = func.terminator(block) {
            for case in cases {
                chosen_by[case.successor as usize].push(case);
            }
        }
        self.list(edges.iter().zip(chosen_by), |this, _, (&edge, cases)| {
            if !cases.is_empty() {
                put!(this, "[");
                this.list(cases, |this, _, case| match case.low == case.high {
                    true => put!(this, "{}", case.low),
                    false => put!(this, "{} to {}", case.low, case.high),
                });
                put!(this, "] ");
            }
            this.edge(func, edge);
        });
    }

    fn edge(&mut self, func: &Function, edge: Edge) {
        put!(self, "{}", func.target(edge));
        if func.arguments(edge).len() != 0 {
            put!(self, "(");
            self.list(func.arguments(edge), |this, _, argument| this.value(func, argument, true));
            put!(self, ")");
        }
        if let Some(probability) = func.known_probability(edge) {
            put!(self, " ~{probability:?}");
        }
    }
}
