//! The walk over a function's instructions.

use rustc_hash::FxHashMap;
use weft_base::Loc;
use weft_ir::Symbols;
use weft_mach::{Block, ColdPart, Finished, ObjectOptions, Opcode, Operand, PReg, Printed, Symbol, Text, Unwind};

use super::operand::Printer;
use crate::encode::dictated_branches;
use crate::table::{Form, Op, registers};

/// About the average length of a line.
const BYTES_PER_LINE: usize = 24;

/// A fault in the template of an `asm` statement.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TemplateError {
    pub message: String,
    pub location: Loc,
}

pub fn print(
    symbol: Symbol,
    function: &Finished,
    symbols: &Symbols,
    options: &ObjectOptions,
) -> Result<Printed, TemplateError> {
    print_noting(symbol, function, symbols, options, |_, _| {})
}

/// Also tells `note` where each instruction's text begins, and the instruction's location.
pub fn print_noting(
    symbol: Symbol,
    function: &Finished,
    symbols: &Symbols,
    options: &ObjectOptions,
    mut note: impl FnMut(usize, Loc),
) -> Result<Printed, TemplateError> {
    let code = &function.code;
    let text = Text(Vec::with_capacity(code.insts.len() * BYTES_PER_LINE));
    let is_intel = options.syntax.is_some();
    let mut printer = Printer { text, references: Vec::new(), symbol, function, symbols, is_intel };
    let mut labels = FxHashMap::<Block, Vec<Symbol>>::default();
    for &(label, block) in &function.labels {
        labels.entry(block).or_default().push(label);
    }

    let mut align = 1;
    let mut serial = 0;
    let mut starts = Vec::new();
    let mut pads = Vec::new();
    let mut cold_offset = 0;
    let dictated = dictated_branches(function);
    for (position, &inst) in code.insts.iter().enumerate() {
        let text = &mut printer.text;
        note(text.0.len(), inst.loc);
        if function.description.is_some() {
            starts.push(text.0.len() as u32);
        }

        match (inst.opcode, code.operands(inst)) {
            (Opcode::LABEL, &[Operand::Block(block)]) => {
                text.block(symbol, block).put(":\n");
                for &label in labels.get(&block).into_iter().flatten() {
                    text.symbol(symbols, label).put(":\n");
                }
            }
            (Opcode::ALIGN, &[Operand::Imm(log2), Operand::Imm(most)]) => {
                align = align.max(1 << log2);
                // To the assembler a limit of zero is no limit.
                if most > 0 {
                    text.put("\t.p2align\t").number(log2).put(",,").number(most).put("\n");
                }
            }
            (Opcode::UNWIND, &[Operand::Unwind(change)]) if options.describes_frames() => unwind(text, change),
            (Opcode::UNWIND, _) => {}
            (Opcode::COLD_PART, _) => cold_offset = text.0.len() as u32,
            (Opcode::BEGIN_SITE, &[Operand::Block(pad)]) => {
                text.site_start(symbol, pads.len()).put(":\n");
                pads.push(pad);
            }
            (Opcode::END_SITE, _) => {
                text.site_end(symbol, pads.len() - 1).put(":\n");
            }
            (opcode, &[Operand::Template(template), ref operands @ ..]) => {
                let template = &function.templates[template as usize];
                text.put("#APP\n\t");
                if Form::new(opcode).op == Op::BasicAsm {
                    text.put(template);
                } else {
                    serial += 1;
                    let error = |message| TemplateError { message, location: inst.loc };
                    printer.template(template, operands, serial).map_err(error)?;
                }
                printer.text.put("\n#NO_APP\n");
            }
            (opcode, operands) if dictated.binary_search(&position).is_ok() => {
                printer.long_branch(Form::new(opcode), operands);
            }
            (opcode, operands) => printer.instruction(Form::new(opcode), operands),
        }
    }
    if function.description.is_some() {
        starts.push(printer.text.0.len() as u32);
    }

    Ok(Printed {
        symbol,
        text: printer.text.0,
        align,
        patch_start: function.patch_start,
        references: printer.references,
        constants: function.constants.clone(),
        tables: function.tables.clone(),
        labels: function.labels.iter().map(|&(label, _)| label).collect(),
        pads,
        cold_part: function.cold_part().map(|position| ColdPart { offset: cold_offset, instruction: position + 1 }),
        personality: function.personality,
        description: function.description.clone().map(|description| (description, starts)),
    })
}

fn unwind(text: &mut Text, change: Unwind) {
    let name = |reg: PReg| registers::name(reg, 8);
    match change {
        Unwind::Cfa(reg, offset) => text.put("\t.cfi_def_cfa %").put(name(reg)).put(", ").number(offset),
        Unwind::Saved(reg, offset) => text.put("\t.cfi_offset %").put(name(reg)).put(", ").number(offset),
        Unwind::Restored(reg) => text.put("\t.cfi_restore %").put(name(reg)),
    }
    .put("\n");
}
