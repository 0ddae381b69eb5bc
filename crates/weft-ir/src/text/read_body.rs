//! Reading a function's body.
//!
//! Block headers are read first, so a jump may name a later block. A value must be written before its uses.

use super::scanner::{Read, Scanner};
use super::spelling;
use crate::asm::{AsmOperand, InlineAsm};
use crate::code_options::{SlotKind, StackProtector};
use crate::entities::{Block, Slot, Symbol, Value};
use crate::eval::float_from_f64;
use crate::flags::{Access, AliasTag, AtomicOperation, MemoryOrder};
use crate::function::{Case, Function, Instruction, Label, Position, SlotData};
use crate::lane_values::Lanes;
use crate::optimization::{Level, PassSwitch};
use crate::profile::Profile;
use crate::sanitizers::Sanitizers;
use crate::shadow::AccessCheck;
use crate::signature::{ByValue, Signature};
use crate::symbols::Symbols;
use crate::verify::verify;
use rustc_hash::FxHashMap;
use weft_base::Loc;
use weft_ops::Op;
use weft_ops::Type;
use weft_target::Target;

/// The module's symbols by name.
#[derive(Default)]
pub(super) struct Names {
    pub symbols: FxHashMap<String, Symbol>,
}

impl Names {
    pub fn spelling(input: &mut Scanner<'_>) -> Read<String> {
        input.expect("@")?;
        if input.peek() == Some(b'"') { input.text() } else { input.name().map(str::to_owned) }
    }

    pub fn symbol(&self, input: &mut Scanner<'_>) -> Read<Symbol> {
        let start = *input;
        self.symbols.get(&Names::spelling(input)?).copied().map_or_else(|| start.fail("the symbol is not declared"), Ok)
    }
}

/// `input` stands at the opening parenthesis.
pub(super) fn read_body(mut input: Scanner<'_>, symbol: Symbol, names: &Names, symbols: &Symbols) -> Read<Function> {
    let start = input;
    let mut body = Body {
        func: Function::new(symbols.target, symbol, Signature::default()),
        names,
        values: FxHashMap::default(),
        blocks: FxHashMap::default(),
        slots: FxHashMap::default(),
        places: FxHashMap::default(),
    };
    body.heading(&mut input)?;
    let starts = body.block_headers(input)?;
    while !is_header(input) {
        body.preamble(&mut input)?;
        input.end_line()?;
    }
    for &(block, mut input) in &starts {
        input.skip_line();
        while !is_header(input) && input.peek() != Some(b'}') {
            body.instruction(&mut input, block)?;
            input.end_line()?;
        }
    }
    if let Err(fault) = verify(&body.func, symbols) {
        let header = starts.get(fault.block.as_u32() as usize).map_or(start, |found| found.1);
        return fault.value.map_or(header, |value| body.places[&value]).fail(fault.message);
    }
    body.func.remove_unreachable_blocks();
    Ok(body.func)
}

fn non_empty(text: &str) -> Option<()> {
    if text.is_empty() { None } else { Some(()) }
}

/// Whether the line is `name:` or `name(...):`.
fn is_header(mut input: Scanner<'_>) -> bool {
    input.word_as(non_empty).is_some() && matches!(input.peek(), Some(b':' | b'('))
}

fn read_type(input: &mut Scanner<'_>) -> Read<Type> {
    input.expect_word("a type", |word| Type::from_name(word).filter(|ty| ty.is_first_class()))
}

/// What the signature says of one argument.
fn passing(input: &mut Scanner<'_>, signature: &mut Signature, argument: usize) -> Read<()> {
    if argument == 0 && input.keyword("result") {
        signature.has_result_pointer = true;
    } else if argument == usize::from(signature.has_result_pointer) && input.keyword("chain") {
        signature.has_static_chain = true;
    } else if input.keyword("by_value") {
        input.expect("(")?;
        let size = input.number()?;
        input.expect(",")?;
        signature.by_value.push(ByValue { argument: argument as u32, size, align: input.alignment()? });
        input.expect(")")?;
    }
    Ok(())
}

fn results(input: &mut Scanner<'_>, target: &Target, signature: &mut Signature) -> Read<()> {
    if input.keyword("convention") {
        let start = *input;
        let name = input.text()?;
        let Some(convention) = target.convention_named(&name) else {
            return start.fail(format!("the target has no calling convention `{name}`"));
        };
        signature.convention = convention;
    }
    signature.variadic = input.keyword("variadic");
    signature.forwards_pack = input.keyword("forwards_pack");
    let mut more = input.eat("->");
    while more {
        signature.results.push(read_type(input)?);
        more = input.eat(",");
    }
    Ok(())
}

fn access(input: &mut Scanner<'_>) -> Read<Access> {
    let mut access = Access { volatile: input.keyword("volatile"), tag: AliasTag::ANY };
    if input.keyword("tag") {
        input.expect("(")?;
        let scalar = input.numeral(|text| text.parse().ok().filter(|it| (1..=AliasTag::MAX_SCALAR).contains(it)))?;
        input.expect(",")?;
        let member = input.numeral(|text| text.parse().ok().filter(|&it| it <= AliasTag::MAX_MEMBER))?;
        input.expect(")")?;
        access.tag = AliasTag::new(scalar, member);
    }
    Ok(access)
}

/// Hexadecimal gives the bits of any type; decimal, the number.
fn literal_bits(text: &str, ty: Type) -> Option<u128> {
    if let Some(digits) = text.strip_prefix("0x") {
        u128::from_str_radix(digits, 16).ok().filter(|&bits| bits <= ty.mask())
    } else if ty.is_float() {
        text.parse().ok().map(|number| float_from_f64(ty, number))
    } else if text.starts_with('-') {
        text.parse::<i128>().ok().filter(|&number| ty.signed(number as u128) == number).map(|number| number as u128)
    } else {
        text.parse().ok().filter(|&bits| bits <= ty.mask())
    }
}

/// `<1, 2, 3, 4>`, or `<1>` for the same in each lane.
fn vector_literal(input: &mut Scanner<'_>, ty: Type) -> Read<Lanes> {
    let start = *input;
    let mut lanes = Vec::new();
    input.expect("<")?;
    input.list(">", |input| input.numeral(|text| literal_bits(text, ty.lane())).map(|bits| lanes.push(bits)))?;
    if lanes.len() != 1 && lanes.len() != ty.lane_count() as usize {
        return start.fail(format!("expected one lane, or all those of {ty}"));
    }
    Ok(Lanes::from_fn(ty, |lane| lanes[lane as usize % lanes.len()]))
}

/// An operand whose type may have to come from its neighbours.
#[derive(Clone, Copy)]
enum Operand<'a> {
    Typed(Value),
    Bare(Scanner<'a>),
}

struct Body<'a, 'm> {
    func: Function,
    names: &'m Names,
    values: FxHashMap<&'a str, Value>,
    blocks: FxHashMap<&'a str, Block>,
    slots: FxHashMap<&'a str, Slot>,
    /// Where each instruction is written, for the verifier's complaints.
    places: FxHashMap<Value, Scanner<'a>>,
}

fn access_check(input: &mut Scanner<'_>) -> Read<AccessCheck> {
    let start = *input;
    let size = input.number()?;
    let is_aligned = input.keyword("aligned");
    let phase = if input.keyword("phase") { Some(input.number()?) } else { None };

    let check = AccessCheck { size, is_aligned, phase };
    if check.is_valid() { Ok(check) } else { start.fail("no access has this size and phase") }
}

/// Reads a name that must be new to `table`.
fn define<'a, T>(input: &mut Scanner<'a>, table: &mut FxHashMap<&'a str, T>, meaning: T) -> Read<()> {
    let start = *input;
    table.insert(input.name()?, meaning).map_or(Ok(()), |_| start.fail("the name is defined twice"))
}

fn read_profile(input: &mut Scanner<'_>) -> Read<Profile> {
    let start = *input;
    let calls = input.number()?;
    input.expect_keyword("greatest")?;
    let greatest_count = input.number()?;
    input.expect_keyword("hot")?;
    let profile = Profile { calls, greatest_count, hot_count: input.number()? };
    if profile.is_valid() { Ok(profile) } else { start.fail("no run can have these counts") }
}

fn look_up<'a, T: Copy>(input: &mut Scanner<'a>, table: &FxHashMap<&'a str, T>, what: &str) -> Read<T> {
    input.expect_word(what, |name| table.get(name).copied())
}

impl<'a> Body<'a, '_> {
    fn parameter(&mut self, input: &mut Scanner<'a>, block: Block) -> Read<()> {
        input.expect("%")?;
        let mut name = *input;
        input.name()?;
        input.expect(":")?;
        define(&mut name, &mut self.values, self.func.add_parameter(block, read_type(input)?))
    }

    fn heading(&mut self, input: &mut Scanner<'a>) -> Read<()> {
        input.expect("(")?;
        input.list(")", |input| {
            let index = self.func.parameters(self.func.entry()).len();
            self.parameter(input, self.func.entry())?;
            if input.keyword("restrict") {
                self.func.restrict_parameters |= 1_u32.unbounded_shl(index as u32);
            }
            passing(input, &mut self.func.signature, index)
        })?;
        results(input, self.func.target, &mut self.func.signature)?;
        self.func.flags = input.flags();
        self.func.code_options.flags = input.flags();
        if input.keyword("stack_protector") {
            let protector = input.expect_word("`buffers`, `strong` or `all`", StackProtector::from_name)?;
            self.func.code_options.stack_protector = Some(protector);
        }
        while input.keyword("reserves") {
            let register = self.register(input)?;
            self.func.code_options.reserved.insert(register);
        }
        if input.keyword("patch_area") {
            self.func.code_options.patch_area.before = input.number()?;
            input.expect(",")?;
            self.func.code_options.patch_area.after = input.number()?;
        }
        if input.keyword("sanitize") {
            self.func.sanitization.enabled = sanitizers(input)?;
        }
        if input.keyword("recover") {
            self.func.sanitization.recovering |= sanitizers(input)?;
        }
        if input.keyword("features") {
            let list = *input;
            match self.func.target.processors.read(&input.text()?) {
                Ok(features) => self.func.features = features,
                Err(name) => return list.fail(format!("the target has no feature `{name}`")),
            }
        }
        if input.keyword("calls") {
            self.func.set_profile(read_profile(input)?);
        }
        if input.keyword("optimize") {
            let level = input.expect_word("a level such as `O2`", Level::from_name)?;
            self.func.optimization.get_or_insert_default().level = Some(level);
        }
        while let word @ ("with" | "without") = input.peek_word() {
            input.expect_keyword(word)?;
            let switch = PassSwitch { pass: input.text()?, is_on: word == "with" };
            self.func.optimization.get_or_insert_default().switches.push(switch);
        }
        input.expect("{")?;
        input.end_line()
    }

    fn block_headers(&mut self, mut input: Scanner<'a>) -> Read<Vec<(Block, Scanner<'a>)>> {
        let mut starts = Vec::new();
        while input.peek().is_some_and(|byte| byte != b'}') {
            if !is_header(input) {
                input.skip_line();
                continue;
            }
            let block = if starts.is_empty() { self.func.entry() } else { self.func.add_block() };
            starts.push((block, input));
            define(&mut input, &mut self.blocks, block)?;
            if block != self.func.entry() && input.eat("(") {
                input.list(")", |input| self.parameter(input, block))?;
            }
            input.expect(":")?;
            input.end_line()?;
        }
        Ok(starts)
    }

    fn preamble(&mut self, input: &mut Scanner<'a>) -> Read<()> {
        if input.keyword("label") {
            let symbol = self.names.symbol(input)?;
            let block = if input.at_line_end() { None } else { Some(look_up(input, &self.blocks, "a block")?) };
            self.func.labels.push(Label { symbol, block });
        } else if input.keyword("slot") {
            input.expect("$")?;
            define(input, &mut self.slots, self.func.slots.next_key())?;
            input.expect_keyword("size")?;
            let size = input.number()?;
            input.expect_keyword("align")?;
            let align = input.alignment()?;
            let kind = input.word_as(SlotKind::from_name).unwrap_or(SlotKind::Unknown);
            self.func.slots.push(SlotData { kind, ..SlotData::new(size, align) });
        } else {
            return input.fail("expected a slot, a label or the first block");
        }
        Ok(())
    }

    fn literal(&mut self, input: &mut Scanner<'a>, ty: Type) -> Read<Value> {
        if !ty.is_first_class() {
            return input.fail("the literal needs its type, as in `i32 1`");
        } else if input.keyword("undef") {
            return Ok(self.func.undef(ty));
        } else if ty.is_vector() {
            return Ok(self.func.constant_of(&vector_literal(input, ty)?));
        }
        Ok(self.func.constant(ty, input.numeral(|text| literal_bits(text, ty))?))
    }

    fn operand(&mut self, input: &mut Scanner<'a>) -> Read<Operand<'a>> {
        Ok(Operand::Typed(if input.eat("%") {
            look_up(input, &self.values, "a value that is defined above")?
        } else if input.eat("$") {
            let slot = look_up(input, &self.slots, "a slot")?;
            self.func.slot_address(slot, input.displacement()?)
        } else if input.peek() == Some(b'@') {
            let symbol = self.names.symbol(input)?;
            self.func.address(symbol, input.displacement()?)
        } else if input.keyword("null") {
            self.func.constant(Type::PTR, 0)
        } else if let Some(ty) = input.word_as(Type::from_name) {
            self.literal(input, ty)?
        } else {
            let start = *input;
            let skip_number = |input: &mut Scanner<'a>| input.numeral(non_empty);
            if input.eat("<") {
                input.list(">", skip_number)?;
            } else {
                skip_number(input)?;
            }
            return Ok(Operand::Bare(start));
        }))
    }

    /// `ty` is for a bare literal, and is `VOID` where there can be none.
    fn settle(&mut self, operand: Operand<'a>, ty: Type) -> Read<Value> {
        match operand {
            Operand::Typed(value) => Ok(value),
            Operand::Bare(mut input) => self.literal(&mut input, ty),
        }
    }

    fn value(&mut self, input: &mut Scanner<'a>, ty: Type) -> Read<Value> {
        let operand = self.operand(input)?;
        self.settle(operand, ty)
    }

    fn instruction(&mut self, input: &mut Scanner<'a>, block: Block) -> Read<()> {
        let start = *input;
        if self.func.is_terminated(block) {
            return input.fail("an instruction follows the block's terminator");
        }
        let name = input.eat("%").then_some(*input);
        if name.is_some() {
            input.name()?;
            input.expect("=")?;
        }
        let head = input.expect_word("an operation", |word| {
            let (op, ty) = word.split_once('.').map_or((word, None), |(op, ty)| (op, Some(ty)));
            let op = spelling::op_named(op)?;
            let ty = if spelling::names_its_type(op) {
                Type::from_name(ty?)?
            } else {
                ty.is_none().then_some(Type::VOID)?
            };
            Some(Instruction::new(op, ty))
        })?;
        let mut operands = Vec::new();
        let instruction = match head.op {
            Op::Call => self.call(input, &mut operands)?,
            Op::Asm => self.asm(input, &mut operands)?,
            Op::Check => self.check(input, &mut operands)?,
            Op::Intrinsic | Op::EffectIntrinsic => self.intrinsic(input, head.op, &mut operands)?,
            _ => self.regular(input, head, &mut operands)?,
        };
        let value = self.func.insert(Position::End(block), instruction, &operands, Loc::NONE);
        self.places.insert(value, start);
        if head.op.is_terminator() {
            self.successors(input, block)?;
        }
        name.map_or(Ok(()), |mut name| define(&mut name, &mut self.values, value))
    }

    fn register(&self, input: &mut Scanner<'a>) -> Read<weft_target::Register> {
        let start = *input;
        let assembly = self.func.target.assembly;
        match (assembly.register_named)(&input.text()?) {
            Some(register) if (assembly.reservable)(register).is_some() => Ok(register),
            _ => start.fail("expected a register that can be reserved"),
        }
    }

    fn annotations(&self, input: &mut Scanner<'a>, mut head: Instruction) -> Read<Instruction> {
        if head.op == Op::AtomicUpdate {
            head = head.with_atomic_operation(input.expect_word("an atomic operation", AtomicOperation::from_name)?);
        }
        Ok(match head.op {
            Op::ThreadAddress => head.with_aux(self.names.symbol(input)?.as_u32()),
            Op::ReadRegister | Op::WriteRegister => head.with_aux(self.register(input)?.0.into()),
            Op::Reduce => Instruction::reduction(input.expect_word("an operation", spelling::op_named)?, head.ty),
            op if op.is_arithmetic() => head.with_promises(input.flags()),
            Op::Load if input.keyword("aligned") => Instruction::aligned_load(head.ty),
            Op::CheckAccess => Instruction::check_access(access_check(input)?),
            op if spelling::has_access(op) => {
                let head = head.with_access(access(input)?);
                if input.keyword("bytewise") { head.bytewise() } else { head }
            }
            op if spelling::has_order(op) => head.with_order(input.expect_word("an order", MemoryOrder::from_name)?),
            _ => head,
        })
    }

    fn regular(&mut self, input: &mut Scanner<'a>, head: Instruction, operands: &mut Vec<Value>) -> Read<Instruction> {
        let op = head.op;
        let mut instruction = self.annotations(input, head)?;
        let mut written = Vec::new();
        for index in 0..op.arity().unwrap_or(self.func.signature.results.len()) {
            if index != 0 {
                input.expect(",")?;
            }
            written.push(self.operand(input)?);
            if index == 0 && matches!(op, Op::Load | Op::Store | Op::CheckAccess) && input.eat("[") {
                instruction = instruction.with_offset(input.number()?);
                input.expect("]")?;
            }
        }
        if spelling::has_number(op) {
            input.expect(",")?;
            instruction = instruction.with_aux(input.number()?);
        } else if op == Op::Subobject && input.eat(",") || op == Op::Branch && input.keyword("unroll") {
            instruction = instruction.with_aux(input.number()?);
        }
        let typed =
            |operand: &Operand<'_>| if let Operand::Typed(value) = operand { Some(self.func.ty(*value)) } else { None };
        let alike = spelling::first_alike_operand(op).and_then(|first| written[first..].iter().find_map(typed));
        for (index, &operand) in written.iter().enumerate() {
            let returned = if op == Op::Return { Some(self.func.signature.results[index]) } else { None };
            let ty = returned.or(spelling::fixed_operand_type(op, index)).or(alike).unwrap_or(Type::VOID);
            operands.push(self.settle(operand, ty)?);
        }
        if !spelling::names_its_type(op) {
            instruction.ty = spelling::implied_type(op, alike.unwrap_or(Type::VOID));
        }
        let first = operands.first().map_or(Type::VOID, |&operand| self.func.ty(operand));
        match op {
            Op::Shuffle => self.shuffle_indices(input, first),
            Op::Insert | Op::Permute => Ok(Instruction { ty: first, ..instruction }),
            _ if op.works_lanewise() || op == Op::Bitcast => {
                Ok(Instruction::for_types(op, instruction.ty, first).with_promises(instruction.promises()))
            }
            _ => Ok(instruction),
        }
    }

    fn shuffle_indices(&mut self, input: &mut Scanner<'a>, source: Type) -> Read<Instruction> {
        input.expect(",")?;
        let start = *input;
        let mut indices = Vec::new();
        input.expect("[")?;
        input.list("]", |input| input.number().map(|index| indices.push(index)))?;
        if Type::try_vector(source.lane(), indices.len() as u32).is_none() {
            return start.fail(format!("no vector has {} lanes of {}", indices.len(), source.lane()));
        }
        Ok(self.func.describe_shuffle(source.lane(), &indices))
    }

    fn call(&mut self, input: &mut Scanner<'a>, operands: &mut Vec<Value>) -> Read<Instruction> {
        let mut signature = Signature::default();
        operands.push(self.value(input, Type::PTR)?);
        input.expect("(")?;
        input.list(")", |input| {
            operands.push(self.value(input, Type::VOID)?);
            passing(input, &mut signature, operands.len() - 2)
        })?;
        results(input, self.func.target, &mut signature)?;
        Ok(self.func.describe_call(&signature))
    }

    fn check(&mut self, input: &mut Scanner<'a>, operands: &mut Vec<Value>) -> Read<Instruction> {
        let check = super::checks::read(input)?;
        input.expect("(")?;
        input.list(")", |input| self.value(input, Type::VOID).map(|operand| operands.push(operand)))?;
        Ok(check.instruction())
    }

    /// The operation is the one that is written, so that the verifier can hold it against the table.
    fn intrinsic(&mut self, input: &mut Scanner<'a>, op: Op, operands: &mut Vec<Value>) -> Read<Instruction> {
        let table = self.func.target.intrinsics;
        let intrinsic = input.expect_word("an intrinsic of the target", |name| table.find(name))?;
        let mut types = intrinsic.parameters().iter().map(|parameter| parameter.ty.ir_type());
        input.expect("(")?;
        input.list(")", |input| {
            operands.push(self.value(input, types.next().unwrap_or(Type::VOID))?);
            Ok(())
        })?;
        Ok(Instruction { op, ..Instruction::intrinsic(intrinsic) })
    }

    fn asm(&mut self, input: &mut Scanner<'a>, operands: &mut Vec<Value>) -> Read<Instruction> {
        let pure = input.keyword("pure");
        let verbatim = input.keyword("verbatim");
        let mut asm = InlineAsm { pure, verbatim, template: input.string()?, ..InlineAsm::default() };
        while input.eat(",") {
            if input.keyword("clobber") {
                asm.clobbers.push(input.text()?);
                continue;
            }
            let is_output = input.keyword("out");
            if !is_output {
                input.expect_keyword("in")?;
            }
            let in_memory = input.keyword("memory");
            let constraint = input.text()?;
            let ty = if in_memory { input.expect_word("a type", Type::from_name)? } else { read_type(input)? };
            let operand = AsmOperand { constraint, ty, is_output, in_memory };
            if !operand.is_result() {
                input.expect("=")?;
                operands.push(self.value(input, if in_memory { Type::PTR } else { ty })?);
            }
            asm.operands.push(operand);
        }
        Ok(self.func.describe_asm(asm))
    }

    fn successors(&mut self, input: &mut Scanner<'a>, block: Block) -> Read<()> {
        let end = self.func.end_of(block);
        let op = self.func.op(end);
        let mut cases = Vec::new();
        let mut more = op == Op::Jump || input.eat(",");
        while more {
            if op == Op::Switch && input.eat("[") {
                let successor = self.func.outgoing(block).len() as u32;
                input.list("]", |input| {
                    let low = input.number()?;
                    cases.push(Case { low, high: if input.keyword("to") { input.number()? } else { low }, successor });
                    Ok(())
                })?;
            }
            self.edge(input, block)?;
            more = input.eat(",");
        }
        if op == Op::Switch {
            cases.sort_by_key(|case| case.low);
            let switch = self.func.describe_switch(cases);
            self.func.rewrite(end, switch, &[self.func.operand(end, 0)]);
        }
        Ok(())
    }

    fn edge(&mut self, input: &mut Scanner<'a>, block: Block) -> Read<()> {
        let target = look_up(input, &self.blocks, "a block")?;
        let mut arguments = Vec::new();
        if input.eat("(") {
            input.list(")", |input| {
                let ty = self.func.parameters(target).get(arguments.len()).map_or(Type::VOID, |&it| self.func.ty(it));
                arguments.push(self.value(input, ty)?);
                Ok(())
            })?;
        }
        let edge = self.func.add_edge(block, target, &arguments);
        if input.eat("~") {
            self.func.set_probability(edge, Some(input.number()?));
        }
        Ok(())
    }
}

fn sanitizers(input: &mut Scanner<'_>) -> Read<Sanitizers> {
    let list = *input;
    Sanitizers::read(&input.text()?).or_else(|name| list.fail(format!("there is no sanitizer `{name}`")))
}
