//! Operands and modifiers in the templates of `asm`.

use weft_mach::{Anchor, Finished, Mem, ObjectOptions, Operand, Relocation, Role};

use super::samples::{module, outside, tested};
use crate::print;
use crate::table::Op;
use crate::table::registers::{RBX, RSI, xmm};

fn filled(template: &str) -> Result<String, String> {
    let outside = Mem::at(Anchor::Symbol(outside(), Relocation::Relative), 4);
    let numbered = [
        (4, Operand::Extra(RBX.into(), Role::Def)),
        (2, Mem::based(RSI.into(), 8).into()),
        (4, Operand::Imm(5)),
        (0, outside.into()),
        (16, Operand::Extra(xmm(9).into(), Role::Use)),
    ];
    let mut operands = vec![Operand::Template(0)];
    operands.extend(numbered.into_iter().flat_map(|(size, operand)| [Operand::Imm(size), operand]));
    let mut function = Finished { templates: vec![template.into()], ..Finished::default() };
    function.code.push(Op::Asm.into(), &operands);
    let printed = print(tested(), &function, &module().symbols, &ObjectOptions::default()).map_err(|it| it.message)?;
    Ok(String::from_utf8(printed.text).unwrap().lines().nth(1).unwrap().trim().to_owned())
}

#[test]
fn modifiers_choose_how_an_operand_is_spelled() {
    for (template, expected) in [
        ("%0 %b0 %h0 %w0 %k0 %q0 %V0 %a0 %A0", "%ebx %bl %bh %bx %ebx %rbx rbx (%rbx) *%ebx"),
        ("add%z1 %2, %1; %H1", "addw $5, 8(%rsi); 16(%rsi)"),
        ("%c2 %n2 %k2", "5 -5 $5"),
        ("%3 %c3 %a3", "$outside+4 outside+4 outside+4(%rip)"),
        ("%4 %t4", "%xmm9 %ymm9"),
        ("mov{l %%eax, %0|%0, eax} %{%|%}", "movl %eax, %ebx {|}"),
    ] {
        assert_eq!(filled(template).as_deref(), Ok(expected));
    }
}

#[test]
fn faulty_templates_are_refused() {
    for (template, fault) in [
        ("%5", "out of range"),
        ("%99999999999999999999999", "out of range"),
        ("%eax", "number missing"),
        ("%c0", "invalid operand for code 'c'"),
        ("%", "invalid %-code"),
        ("{a|b", "unterminated"),
    ] {
        assert!(filled(template).unwrap_err().contains(fault), "{template}");
    }
}
