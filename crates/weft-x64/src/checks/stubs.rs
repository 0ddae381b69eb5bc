//! Turns the checks of a finished function into branches, and puts their stubs after its last instruction.

use cranelift_entity::EntityRef;
use weft_base::Loc;
use weft_mach::{Block, Code, Finished, Function, Inst, Mem, Opcode, Operand, Relocation, Target};

use super::pending::{Comparison, PointerFilter, Report};
use super::ticket;
use crate::access_checks::unwind_state::UnwindState;
use crate::table::Width::{W8, W32, W64};
use crate::table::registers::{RAX, RSP};
use crate::table::{Cc, Op};

struct Stub {
    block: Block,
    /// The block after the check.
    back: Block,
    report: Option<Report>,
    location: Loc,
    /// A position in the list of the states that stubs have.
    state: usize,
}

pub fn are_needed(func: &weft_ir::Function, selected: &Function) -> bool {
    func.checks_undefined_behaviour() && selected.code.insts.iter().any(|&inst| is_check(inst))
}

fn is_check(inst: Inst) -> bool {
    inst.opcode == Op::Check.into() || inst.opcode == Op::CheckPointer.into()
}

pub fn add(func: &mut Finished, target: &dyn Target) {
    let code = &mut func.code;
    let mut state = UnwindState::on_entry();
    let mut states: Vec<UnwindState> = Vec::new();
    let mut stubs = Vec::new();
    for inst in std::mem::take(&mut code.insts) {
        if !is_check(inst) {
            state.follow(code, inst);
            code.insts.push(inst);
            continue;
        }

        // A function has few states: with its frame and without.
        if !states.contains(&state) {
            states.push(state.clone());
        }
        let stub = Stub {
            block: Block::new(func.block_count),
            back: Block::new(func.block_count + 1),
            report: Report::of(code.operands(inst)),
            location: inst.loc,
            state: states.iter().position(|known| *known == state).expect("it has been listed"),
        };
        func.block_count += 2;
        branch_to(&stub, inst, code, target);
        stubs.push(stub);
    }

    stubs.sort_by_key(|stub| stub.state);
    for stub in &stubs {
        code.loc = stub.location;
        code.push(Opcode::LABEL, &[Operand::Block(stub.block)]);
        state.change_to(&states[stub.state], code);
        write_stub(stub, code);
    }
}

fn branch_to(stub: &Stub, check: Inst, code: &mut Code, target: &dyn Target) {
    code.loc = check.loc;
    match (code.operands(check), stub.report) {
        (&[.., Operand::Condition(condition)], _) => target.branch(code, condition, stub.block, stub.back),
        (operands, Some(report)) => filter_pointer(PointerFilter::of(operands), report.values[0], stub.block, code),
        (_, None) => panic!("a check that traps has a condition"),
    }
    code.push(Opcode::LABEL, &[Operand::Block(stub.back)]);
}

fn filter_pointer(filter: PointerFilter, pointer: Operand, stub: Block, code: &mut Code) {
    let plain = |operand: Operand| Operand::Reg(operand.reg().expect("a pointer is in a register"));
    let pointer = plain(pointer);
    let mut test = |opcode, operands: [Operand; 2], cc: Cc| {
        code.push(opcode, &operands);
        code.push(Op::Jcc.into(), &[Operand::Block(stub), cc.into()]);
    };

    match filter.pointer {
        Some(Comparison { cc, number: 0 }) => test(Op::Test.of(W64), [pointer, pointer], cc),
        Some(Comparison { cc, number }) => test(Op::Cmp.of(W64), [pointer, Operand::Imm(number)], cc),
        None => {}
    }
    if let Some((element, cc)) = filter.element {
        test(Op::Test.of(W64), [plain(element); 2], cc);
    }
    if filter.low_bits != 0 {
        let width = if filter.low_bits <= i8::MAX.into() { W8 } else { W32 };
        test(Op::Test.of(width), [pointer, Operand::Imm(filter.low_bits)], Cc::Ne);
    }
}

fn write_stub(stub: &Stub, code: &mut Code) {
    let Some(Report { entry, site, values: [first, second] }) = stub.report else {
        return code.push(Op::Ud2.into(), &[]);
    };

    let first = match first {
        Operand::Imm(_) => leave_below_stack(first, ticket::FIRST_WORD, ticket::IN_FIRST_WORD, code),
        _ => number_of_register(first),
    };
    let second = match second {
        Operand::Imm(constant) if let Some(number) = ticket::for_constant(constant) => number,
        Operand::Imm(_) => leave_below_stack(second, ticket::SECOND_WORD, ticket::IN_SECOND_WORD, code),
        _ => number_of_register(second),
    };
    code.push(Op::Call.into(), &[Operand::Symbol(entry, Relocation::Relative)]);
    code.push(Op::Test.of(W32), &[RAX.into(), Operand::Imm(ticket::new(site, first, second))]);
    code.push(Op::Jmp.into(), &[Operand::Block(stub.back)]);
}

/// Gives `number`, which tells the entry to look there.
fn leave_below_stack(constant: Operand, offset: i32, number: u8, code: &mut Code) -> u8 {
    code.push(Op::Store.of(W64), &[Mem::based(RSP.into(), offset).into(), constant]);
    number
}

fn number_of_register(value: Operand) -> u8 {
    // A value that is absent may as well be in any register.
    ticket::in_register(value.reg().and_then(|reg| reg.as_physical()).unwrap_or(RAX))
}
