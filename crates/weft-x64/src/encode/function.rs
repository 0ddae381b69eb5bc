//! The walk over a function's instructions.

use weft_ir::Module;
use weft_mach::{CallSite, Encoded, Finished, Opcode, Operand, Symbol};

use super::instruction::Buffer;
use super::relax::{Gap, Gaps};
use crate::table::{Cc, Form, Scheme};

/// About the average size of an instruction.
const BYTES_PER_INSTRUCTION: usize = 4;

/// Whether the module holds assembly text, so that it must be printed and given to the assembler.
pub fn needs_assembler(module: &Module) -> bool {
    let templates = module.functions.iter().flat_map(|function| function.templates());
    module.assembly.iter().map(Vec::as_slice).chain(templates).any(|text| !text.trim_ascii().is_empty())
}

/// Encodes a function of a module that does not need the assembler.
pub fn encode(symbol: Symbol, function: &Finished) -> Encoded {
    let code = &function.code;
    let mut buffer = Buffer { bytes: Vec::with_capacity(code.insts.len() * BYTES_PER_INSTRUCTION), fixups: Vec::new() };
    let mut gaps = Gaps::new(function.block_count);
    let (mut fixup_positions, mut unwind, mut align) = (Vec::new(), Vec::new(), 1);
    let (mut starts, is_described) = (Vec::new(), function.description.is_some());
    let mut site_starts = Vec::new();
    let mut site_ends = Vec::new();
    for &inst in &code.insts {
        let (operands, here) = (code.operands(inst), buffer.bytes.len());
        starts.extend(is_described.then(|| gaps.position(here)));
        if inst.opcode.is_pseudo() {
            match (inst.opcode, operands) {
                (Opcode::LABEL, &[Operand::Block(block)]) => gaps.begin_block(here, block),
                (Opcode::UNWIND, &[Operand::Unwind(change)]) => unwind.push((gaps.position(here), change)),
                (Opcode::BEGIN_SITE, &[Operand::Block(pad)]) => site_starts.push((gaps.position(here), pad)),
                (Opcode::END_SITE, []) => site_ends.push(gaps.position(here)),
                (Opcode::ALIGN, &[Operand::Imm(log2), Operand::Imm(most)]) => {
                    align = align.max(1 << log2);
                    gaps.add(here, Gap::Padding { boundary: 1 << log2, most: most as u32 });
                }
                (opcode, _) => panic!("{opcode:?} {operands:?} has no place in finished code"),
            }
            continue;
        }
        let form = Form::new(inst.opcode);
        match (form.row().scheme, operands) {
            (Scheme::Branch, &[Operand::Block(to), ref rest @ ..]) => {
                let condition = match rest {
                    &[Operand::Condition(it), ..] => Some(Cc::from_condition(it).expect("the condition is one test")),
                    _ => None,
                };
                gaps.add(here, Gap::Branch { to, condition, is_long: false });
            }
            (Scheme::Assembly, &[Operand::Template(template), ..]) => {
                let template = &function.templates[template as usize];
                assert!(template.trim_ascii().is_empty(), "only the assembler can encode a template");
            }
            _ => {
                buffer.instruction(form, operands);
                let new_fixups = &buffer.fixups[fixup_positions.len()..];
                fixup_positions.extend(new_fixups.iter().map(|fixup| gaps.position(fixup.offset as usize)));
            }
        }
    }
    let code = gaps.splice(&buffer.bytes);
    for (fixup, position) in buffer.fixups.iter_mut().zip(fixup_positions) {
        fixup.offset = gaps.offset(position);
    }
    let offsets = starts.into_iter().map(|position| gaps.offset(position)).chain([code.len() as u32]);
    let description = function.description.clone().map(|description| (description, offsets.collect()));
    let call_sites = site_starts.into_iter().zip(site_ends).map(|((start, pad), end)| CallSite {
        start: gaps.offset(start),
        end: gaps.offset(end),
        pad: gaps.block_offset(pad),
    });
    Encoded {
        symbol,
        code,
        align,
        fixups: buffer.fixups,
        constants: function.constants.clone(),
        tables: function.tables.values().map(|table| table.iter().map(|&to| gaps.block_offset(to)).collect()).collect(),
        labels: function.labels.iter().map(|&(label, block)| (label, gaps.block_offset(block))).collect(),
        unwind: unwind.into_iter().map(|(position, change)| (gaps.offset(position), change)).collect(),
        call_sites: call_sites.collect(),
        personality: function.personality,
        description,
    }
}
