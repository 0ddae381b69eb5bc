//! Inline assembly: from constraints to operands. The text itself is left to the printer and the assembler.

use smallvec::SmallVec;
use weft_ir::{AsmOperand, InlineAsm, Type, Value};
use weft_mach::{Anchor, Class, Mem, Opcode, Operand, PReg, Reg, RegSet, Relocation, Role};

use super::call::Outcome;
use super::context::{Selector, full_width};
use super::x87::Step;
use crate::options::Unsupported;
use crate::table::Width::W32;
use crate::table::registers::{self, *};
use crate::table::{Cc, Op as X};

/// What a constraint asks for, if the operand is neither in memory nor an immediate.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Wish {
    Any(Class),
    Fixed(PReg),
    /// One of the four registers that have a second byte.
    Legacy,
    SameAs(usize),
    /// This far below the top of the x87 stack.
    X87(usize),
    Flag(Cc),
}

fn flag_named(name: &str) -> Option<Cc> {
    let plain = |name| match name {
        "c" => Some(Cc::B),
        "z" => Some(Cc::E),
        _ => Cc::ALL.into_iter().find(|cc| cc.name() == name),
    };
    plain(name).or_else(|| Some(plain(name.strip_prefix('n')?)?.inverted()))
}

fn wish(operand: &AsmOperand) -> Option<Wish> {
    let text = operand.constraint.trim_start_matches(['&', '%']);
    if let Some((_, rest)) = text.split_once('{') {
        return match rest.split('}').next()?.trim_start_matches('%') {
            "st" | "st(0)" => Some(Wish::X87(0)),
            "st(1)" => Some(Wish::X87(1)),
            name => registers::from_name(name).map(Wish::Fixed),
        };
    } else if let Some(name) = text.strip_prefix("@cc") {
        return flag_named(name).map(Wish::Flag);
    } else if let Some(number) = text.split(|letter: char| !letter.is_ascii_digit()).find(|digits| !digits.is_empty()) {
        return number.parse().ok().map(Wish::SameAs);
    } else if text.contains("Yz") {
        return Some(Wish::Fixed(xmm(0)));
    }
    let has = |letters: &str| text.contains(|letter| letters.contains(letter));
    let (general, vector) = (has("rqRlgXpU") && operand.ty.bits() <= 64, has("xvX") && operand.ty != Type::F80);
    let fixed = [('a', RAX), ('b', RBX), ('c', RCX), ('d', RDX), ('S', RSI), ('D', RDI), ('A', RAX)];
    match () {
        () if general && (operand.ty.is_int_or_ptr() || !vector) => Some(Wish::Any(Class::General)),
        () if vector => Some(Wish::Any(Class::Vector)),
        () if has("Q") => Some(Wish::Legacy),
        () if has("tf") || has("X") && operand.ty == Type::F80 => Some(Wish::X87(0)),
        () if has("u") => Some(Wish::X87(1)),
        () => fixed.into_iter().find(|&(letter, _)| text.contains(letter)).map(|(_, reg)| Wish::Fixed(reg)),
    }
}

fn accepts_number(constraint: &str, number: i64) -> bool {
    constraint.chars().any(|letter| match letter {
        'i' | 'n' | 'X' => true,
        'g' | 'e' => i32::try_from(number).is_ok(),
        'Z' => u32::try_from(number).is_ok(),
        'I' => (0..32).contains(&number),
        'J' => (0..64).contains(&number),
        'K' => i8::try_from(number).is_ok(),
        'L' => matches!(number, 0xff | 0xffff | 0xffff_ffff),
        'M' => (0..4).contains(&number),
        'N' => (0..256).contains(&number),
        'O' => (0..128).contains(&number),
        _ => false,
    })
}

/// The registers that the statement destroys, and how many values it pops from the x87 stack.
fn clobbers(asm: &InlineAsm) -> Result<(RegSet, usize), String> {
    let (mut set, mut popped) = (RegSet::EMPTY, 0);
    for name in asm.clobbers.iter().map(|name| name.trim_start_matches(['%', '#'])) {
        match registers::from_name(&name.replace("ymm", "xmm").replace("zmm", "xmm")) {
            Some(reg) => set.insert(reg),
            None if matches!(name, "st" | "st(0)") => popped = popped.max(1),
            None if name == "st(1)" => popped = 2,
            None if matches!(name, "memory" | "cc" | "flags" | "fpsr" | "dirflag" | "redzone") => {}
            None if name.starts_with("st(") || is_never_allocated(name) => {}
            None => return Err(format!("unknown register name '{name}' in 'asm'")),
        }
    }
    Ok((set.without(RSP), popped))
}

/// Whether it names one of the registers of MMX or AVX-512.
fn is_never_allocated(name: &str) -> bool {
    let is_below =
        |stem: &str, count: u8| name.strip_prefix(stem).and_then(|it| it.parse().ok()).is_some_and(|it: u8| it < count);
    is_below("mm", 8) || is_below("k", 8) || ["xmm", "ymm", "zmm"].into_iter().any(|stem| is_below(stem, 32))
}

fn class_of(wish: Wish) -> Class {
    match wish {
        Wish::Any(class) => class,
        Wish::Fixed(reg) if VECTOR.contains(reg) => Class::Vector,
        _ => Class::General,
    }
}

/// Settles every wish that names another operand or leaves a choice among few registers.
fn resolve(wishes: &mut [Option<Wish>], mut taken: RegSet) -> Option<()> {
    for wish in wishes.iter() {
        if let Some(Wish::Fixed(reg)) = wish {
            taken.insert(*reg);
        }
    }
    for index in 0..wishes.len() {
        match wishes[index] {
            Some(Wish::Legacy) => {
                let reg = [RAX, RDX, RCX, RBX].into_iter().find(|&reg| !taken.contains(reg))?;
                taken.insert(reg);
                wishes[index] = Some(Wish::Fixed(reg));
            }
            wish @ Some(Wish::SameAs(_)) if wishes[..index].contains(&wish) => return None,
            Some(Wish::SameAs(output)) => match (*wishes[..index].get(output)?)? {
                Wish::Any(_) => {}
                Wish::Flag(_) | Wish::SameAs(_) => return None,
                same => wishes[index] = Some(same),
            },
            _ => {}
        }
    }
    Some(())
}

/// A statement on its way to an instruction.
#[derive(Default)]
struct Statement {
    operands: Vec<Operand>,
    clobbers: RegSet,
    outcomes: Vec<Outcome>,
    /// Results that take an instruction after the statement: its opcode, the result and its input.
    fixes: Vec<(Opcode, Reg, Operand)>,
    /// Values on the x87 stack, by their depth.
    x87_inputs: [Option<Value>; 2],
    x87_outputs: [Option<Value>; 2],
}

impl Selector<'_> {
    pub(super) fn select_assembly(&mut self, value: Value) -> Result<(), Unsupported> {
        let (func, asm) = (self.func, self.func.inline_asm(value));
        let refuse = |message: &str| Unsupported::new(message, func.location(value));
        let impossible = || refuse("impossible constraint in 'asm'");
        let (clobbers, popped) = clobbers(asm).map_err(|message| refuse(&message))?;
        let template = Operand::Template(self.out.templates.len() as u32);
        self.out.templates.push(String::from_utf8_lossy(&asm.template).into_owned());
        let mut statement = Statement { operands: vec![template], clobbers, ..Statement::default() };

        let mut wishes: Vec<_> =
            asm.operands.iter().map(|operand| wish(operand).filter(|_| !operand.in_memory)).collect();
        resolve(&mut wishes, clobbers).ok_or_else(impossible)?;
        let mut inputs = func.operands(value);
        for (index, operand) in asm.operands.iter().enumerate() {
            let pair = if operand.is_result() {
                self.assembly_output(&mut statement, value, operand, &wishes, index)
            } else {
                let input = inputs.next().expect("an operand for each input");
                self.assembly_input(&mut statement, input, operand, &wishes, index)
            };
            let (size, placed) = pair.ok_or_else(impossible)?;
            statement.operands.extend([Operand::Imm(size.into()), placed]);
        }
        let fits = |class, bank| check_pressure(&statement, &self.out, class, bank).map_err(refuse);
        fits(Class::General, GENERAL.without(RSP))?;
        fits(Class::Vector, VECTOR)?;
        self.refusal_with_frame_pointer = match clobbers.contains(RBP) && !asm.template.is_empty() {
            true => Some(refuse("'rbp' cannot be clobbered by 'asm' in a function that has a frame pointer")),
            false => fits(Class::General, GENERAL.without(RSP).without(RBP)).err(),
        }
        .or(self.refusal_with_frame_pointer.take());
        statement.operands.push(Operand::Clobbers(statement.clobbers));

        let bottom_first = |values: &[Option<Value>]| values.iter().rev().flatten().copied().collect::<SmallVec<_>>();
        self.x87_step(Step::Give(bottom_first(&statement.x87_inputs)));
        self.emit(if asm.verbatim { X::BasicAsm } else { X::Asm }, &statement.operands);
        for (opcode, result, input) in statement.fixes {
            self.emit_to(opcode, result, &[input]);
        }
        // An input stays on the stack, below the outputs, unless it is tied to one or listed as a clobber.
        let is_kept = |depth: usize| {
            depth >= popped && statement.x87_inputs[depth].is_some() && statement.x87_outputs[depth].is_none()
        };
        let mut left: SmallVec<_> = (0..2).filter(|&depth| is_kept(depth)).map(|_| self.x87.fresh()).collect();
        left.extend(bottom_first(&statement.x87_outputs));
        self.x87_step(Step::Receive(left));
        self.define_projections(value, &statement.outcomes);
        Ok(())
    }

    fn assembly_output(
        &mut self,
        statement: &mut Statement,
        asm: Value,
        operand: &AsmOperand,
        wishes: &[Option<Wish>],
        index: usize,
    ) -> Option<(u32, Operand)> {
        let (wish, ty, outcome) = (wishes[index]?, operand.ty, self.outcome(asm, operand.ty));
        statement.outcomes.push(outcome);
        let result = match (outcome, wish) {
            (Outcome::X87(value), Wish::X87(depth)) => {
                statement.x87_outputs[depth] = Some(value);
                return Some((10, Operand::Imm(depth as i64)));
            }
            (Outcome::X87(_), _) | (_, Wish::X87(_)) => return None,
            (Outcome::Register(result), _) => result,
        };
        let is_early = operand.constraint.contains('&');
        let role = match wish {
            Wish::Flag(cc) => {
                let byte = self.general(W32);
                statement.fixes.extend([(X::Set.into(), byte, cc.into()), (X::Movzx8.of(W32), result, byte.into())]);
                return Some((1, Operand::Imm(0)));
            }
            Wish::Fixed(RSP) => {
                statement.fixes.push((X::Mov.into(), result, RSP.into()));
                return Some((8, Operand::Extra(RSP.into(), Role::Use)));
            }
            Wish::Fixed(reg) => {
                if is_early && !wishes[index + 1..].contains(&Some(wish)) {
                    statement.clobbers.insert(reg);
                }
                Role::DefIn(reg)
            }
            _ if is_early => Role::EarlyDef,
            _ => Role::Def,
        };
        let mut written = result;
        if (class_of(wish) == Class::General) != ty.is_int_or_ptr() {
            written = self.out.new_virtual(class_of(wish), full_width(ty).bytes());
            let crossing = if ty.is_int_or_ptr() { X::MovFromXmm } else { X::MovToXmm };
            statement.fixes.push((crossing.of(full_width(ty)), result, written.into()));
        }
        Some((ty.bytes(), Operand::Extra(written, role)))
    }

    fn assembly_input(
        &mut self,
        statement: &mut Statement,
        input: Value,
        operand: &AsmOperand,
        wishes: &[Option<Wish>],
        index: usize,
    ) -> Option<(u32, Operand)> {
        let (ty, constraint) = (self.func.ty(input), &operand.constraint);
        let is_free = !constraint.contains('{');
        if operand.in_memory {
            return Some((operand.ty.bytes().max(1), self.address(input, 0).into()));
        } else if let Some(number) = self.number(input).filter(|&number| is_free && accepts_number(constraint, number))
        {
            return Some((ty.bytes(), Operand::Imm(number)));
        } else if let Some((symbol, offset)) = self.func.as_address(input)
            && is_free
            && constraint.contains(['i', 's', 'X'])
            && wishes[index].is_none_or(|_| constraint.contains('X'))
        {
            return Some((0, Mem::at(Anchor::Symbol(symbol, Relocation::Absolute), offset.try_into().ok()?).into()));
        }
        let (role, class) = match wishes[index]? {
            Wish::X87(depth) if ty == Type::F80 => {
                let depth = if statement.x87_inputs[depth].is_some() { 1 } else { depth };
                statement.x87_inputs[depth] = Some(self.x87_operand(input));
                return Some((10, Operand::Imm(depth as i64)));
            }
            Wish::X87(_) | Wish::Flag(_) => return None,
            _ if ty == Type::F80 => return None,
            Wish::Fixed(RSP) => return Some((8, Operand::Extra(RSP.into(), Role::Use))),
            Wish::SameAs(output) => (Role::Tied(u8::try_from(2 + 2 * output).ok()?), class_of(wishes[output]?)),
            wish @ Wish::Fixed(reg) => (Role::UseIn(reg), class_of(wish)),
            wish => (Role::Use, class_of(wish)),
        };
        let mut reg = self.reg(input);
        if (class == Class::General) != ty.is_int_or_ptr() {
            let (crossing, source) = (if ty.is_int_or_ptr() { X::MovToXmm } else { X::MovFromXmm }, reg);
            reg = self.out.new_virtual(class, full_width(ty).bytes());
            self.emit_to(crossing.of(full_width(ty)), reg, &[source.into()]);
        }
        Some((ty.bytes(), Operand::Extra(reg, role)))
    }
}

/// Refuses a statement that wants one register for two purposes, or more registers of the class than `bank` has.
fn check_pressure(
    statement: &Statement,
    func: &weft_mach::Function,
    class: Class,
    bank: RegSet,
) -> Result<(), &'static str> {
    let mut inputs: SmallVec<[(Reg, Option<PReg>); 16]> = SmallVec::new();
    let (mut outputs, mut early, mut written) = (0, 0, RegSet::EMPTY);
    let is_counted = |reg: Reg| reg.is_virtual() && func.virtuals[reg.index()].class == class;
    for operand in &statement.operands {
        match *operand {
            Operand::Mem(mem) => inputs.extend([mem.base, mem.index].map(|reg| (reg, None))),
            Operand::Extra(reg, Role::UseIn(at)) => {
                if statement.clobbers.contains(at)
                    || inputs.iter().any(|&(other, place)| place == Some(at) && other != reg)
                {
                    return Err("'asm' operand has impossible constraints");
                }
                inputs.push((reg, Some(at)));
            }
            Operand::Extra(_, Role::DefIn(at)) if written.contains(at) => {
                return Err("invalid hard register usage between output operands");
            }
            Operand::Extra(_, Role::DefIn(at)) => written.insert(at),
            Operand::Extra(reg, Role::Def) => outputs += usize::from(is_counted(reg)),
            Operand::Extra(reg, Role::EarlyDef) => early += usize::from(is_counted(reg)),
            Operand::Extra(reg, Role::Use) => inputs.push((reg, None)),
            Operand::Extra(reg, Role::Tied(output))
                if matches!(statement.operands[output as usize], Operand::Extra(_, Role::Def)) =>
            {
                inputs.push((reg, Some(PReg(PReg::LIMIT as u8 + output))));
            }
            _ => {}
        }
    }
    inputs.retain(|&mut (reg, _)| is_counted(reg));
    inputs.sort_unstable();
    inputs.dedup();
    let outputs = outputs + ((written - statement.clobbers) & bank).len() as usize;
    let free = (bank - statement.clobbers).len() as usize;
    if inputs.len().max(outputs) + early > free { Err("'asm' operand has impossible constraints") } else { Ok(()) }
}
