//! The walk over a function's instructions.

use cranelift_entity::EntitySet;
use object::elf::R_X86_64_PC32;
use weft_ir::Module;
use weft_mach::{Block, CallSite, ColdPart, Encoded, Finished, Opcode, Operand, Referent, Symbol, Unwind};

use super::buffer::Buffer;
use super::relax::{Gap, Gaps, Position, push_long_opcode};
use crate::table::{Cc, Form, Scheme};

/// About the average size of an instruction, and halfway between a short branch and a long one.
const BYTES_PER_INSTRUCTION: usize = 4;

/// Whether the module holds assembly text or a patch area, so that it must be printed and given to the assembler.
pub fn needs_assembler(module: &Module) -> bool {
    if module.functions.iter().any(|function| !function.code_options.patch_area.is_empty()) {
        return true;
    }
    let templates = module.functions.iter().flat_map(|function| function.templates());
    module.assembly.iter().map(Vec::as_slice).chain(templates).any(|text| !text.trim_ascii().is_empty())
}

/// Encodes a function of a module that does not need the assembler.
pub fn encode(symbol: Symbol, function: &Finished) -> Encoded {
    let mut encoder = Encoder::new(function);
    let code = &function.code;
    for &inst in &code.insts {
        if function.description.is_some() {
            encoder.starts.push(encoder.here());
        }
        encoder.add(inst.opcode, code.operands(inst));
    }
    encoder.finish(symbol)
}

/// The positions, in order, of the branches that the assembler must be told to make long, if it is to give the encoder's
/// bytes. It then starts from the encoder's layout, in which every other branch reaches.
pub(crate) fn dictated_branches(function: &Finished) -> Vec<usize> {
    if function.templates.iter().any(|text| !text.trim_ascii().is_empty()) {
        return Vec::new();
    }

    let mut encoder = Encoder::new(function);
    let mut position_of_gap = Vec::new();
    for (position, &inst) in function.code.insts.iter().enumerate() {
        encoder.add(inst.opcode, function.code.operands(inst));
        position_of_gap.resize(encoder.here().gaps as usize, position);
    }

    let is_long = encoder.gaps.sizes_to_dictate().unwrap_or_default();
    position_of_gap.into_iter().zip(is_long).filter(|&(_, is_long)| is_long).map(|(position, _)| position).collect()
}

/// See [`weft_mach::Target::likely_size`].
pub(crate) fn likely_size(form: Form, operands: &[Operand]) -> Option<u32> {
    match form.row().scheme {
        Scheme::Assembly => None,
        Scheme::Branch => Some(BYTES_PER_INSTRUCTION as u32),
        _ => {
            let mut buffer = Buffer::default();
            buffer.instruction(form, operands);
            Some(buffer.bytes.len() as u32)
        }
    }
}

/// A call site whose offsets are not known yet.
struct Site {
    start: Position,
    end: Position,
    pad: Block,
}

/// Until the branches have their sizes, each place in the code is noted as a [`Position`].
struct Encoder<'a> {
    function: &'a Finished,
    buffer: Buffer,
    gaps: Gaps,
    align: u32,
    /// One for each fixup of the buffer.
    fixups: Vec<Position>,
    unwind: Vec<(Position, Unwind)>,
    sites: Vec<Site>,
    /// For a debugger, one for each instruction.
    starts: Vec<Position>,
    cold_blocks: EntitySet<Block>,
    /// Once it is reached.
    cold_start: Option<Position>,
    cold_unwind: Vec<(Position, Unwind)>,
}

fn cold_blocks(function: &Finished) -> EntitySet<Block> {
    let mut blocks = EntitySet::new();
    let Some(start) = function.cold_part() else { return blocks };
    for &inst in &function.code.insts[start as usize..] {
        if let (Opcode::LABEL, &[Operand::Block(block)]) = (inst.opcode, function.code.operands(inst)) {
            blocks.insert(block);
        }
    }
    blocks
}

impl<'a> Encoder<'a> {
    fn new(function: &'a Finished) -> Encoder<'a> {
        let bytes = Vec::with_capacity(function.code.insts.len() * BYTES_PER_INSTRUCTION);
        Encoder {
            function,
            buffer: Buffer { bytes, fixups: Vec::new() },
            gaps: Gaps::new(function.block_count),
            align: 1,
            fixups: Vec::new(),
            unwind: Vec::new(),
            sites: Vec::new(),
            starts: Vec::new(),
            cold_blocks: cold_blocks(function),
            cold_start: None,
            cold_unwind: Vec::new(),
        }
    }

    fn here(&self) -> Position {
        self.gaps.position(self.buffer.bytes.len())
    }

    #[inline(always)]
    fn add(&mut self, opcode: Opcode, operands: &[Operand]) {
        if opcode.is_pseudo() {
            self.pseudo_instruction(opcode, operands);
        } else {
            self.instruction(Form::new(opcode), operands);
        }
    }

    #[inline]
    fn pseudo_instruction(&mut self, opcode: Opcode, operands: &[Operand]) {
        let here = self.here();
        match (opcode, operands) {
            (Opcode::LABEL, &[Operand::Block(block)]) => self.gaps.begin_block(self.buffer.bytes.len(), block),
            (Opcode::COLD_PART, []) => self.cold_start = Some(here),
            (Opcode::UNWIND, &[Operand::Unwind(change)]) if self.cold_start.is_some() => {
                self.cold_unwind.push((here, change))
            }
            (Opcode::UNWIND, &[Operand::Unwind(change)]) => self.unwind.push((here, change)),
            (Opcode::BEGIN_SITE, &[Operand::Block(pad)]) => self.sites.push(Site { start: here, end: here, pad }),
            (Opcode::END_SITE, []) => self.sites.last_mut().expect("a site has begun").end = here,
            (Opcode::ALIGN, &[Operand::Imm(log2), Operand::Imm(most)]) => {
                self.align = self.align.max(1 << log2);
                self.gaps.add(self.buffer.bytes.len(), Gap::Padding { boundary: 1 << log2, most: most as u32 });
            }
            _ => panic!("{opcode:?} {operands:?} has no place in finished code"),
        }
    }

    #[inline]
    fn instruction(&mut self, form: Form, operands: &[Operand]) {
        match (&form.row().scheme, operands) {
            (Scheme::Branch, &[Operand::Block(to), ref rest @ ..]) => {
                let condition = match rest {
                    &[Operand::Condition(it), ..] => Some(Cc::from_condition(it).expect("the condition is one test")),
                    _ => None,
                };
                if self.cold_blocks.contains(to) == self.cold_start.is_some() {
                    self.gaps.add(self.buffer.bytes.len(), Gap::Branch { to, condition, is_long: false });
                } else {
                    self.branch_to_other_part(to, condition);
                }
            }
            (Scheme::Assembly, &[Operand::Template(template), ..]) => {
                let template = &self.function.templates[template as usize];
                assert!(template.trim_ascii().is_empty(), "only the assembler can encode a template");
            }
            _ => {
                self.buffer.instruction(form, operands);
                while let Some(fixup) = self.buffer.fixups.get(self.fixups.len()) {
                    self.fixups.push(self.gaps.position(fixup.offset as usize));
                }
            }
        }
    }

    /// Only the linker knows the distance. Until the gaps have their sizes, the fixup holds the block's number.
    fn branch_to_other_part(&mut self, to: Block, condition: Option<Cc>) {
        push_long_opcode(&mut self.buffer.bytes, condition);
        self.fixups.push(self.here());
        self.buffer.fixup(R_X86_64_PC32, Referent::Code(to.as_u32()), -4);
    }

    fn finish(mut self, symbol: Symbol) -> Encoded {
        let code = self.gaps.splice(&self.buffer.bytes);
        let function = self.function;
        let gaps = &self.gaps;
        for (fixup, position) in self.buffer.fixups.iter_mut().zip(self.fixups) {
            fixup.offset = gaps.offset(position);
            if let Referent::Code(target) = &mut fixup.target {
                *target = gaps.block_offset(Block::from_u32(*target));
            }
        }
        let cold_offset = self.cold_start.map_or(0, |start| gaps.offset(start));
        let in_cold_part = |(position, change)| (gaps.offset(position) - cold_offset, change);

        let offsets = self.starts.into_iter().map(|position| gaps.offset(position)).chain([code.len() as u32]);
        let call_site = |site: Site| CallSite {
            start: gaps.offset(site.start),
            end: gaps.offset(site.end),
            pad: gaps.block_offset(site.pad),
        };
        let table = |blocks: &Vec<Block>| blocks.iter().map(|&to| gaps.block_offset(to)).collect();
        Encoded {
            symbol,
            code,
            align: self.align,
            fixups: self.buffer.fixups,
            constants: function.constants.clone(),
            tables: function.tables.values().map(table).collect(),
            labels: function.labels.iter().map(|&(label, block)| (label, gaps.block_offset(block))).collect(),
            unwind: self.unwind.into_iter().map(|(position, change)| (gaps.offset(position), change)).collect(),
            cold_part: function.cold_part().map(|position| ColdPart { offset: cold_offset, instruction: position + 1 }),
            cold_unwind: self.cold_unwind.into_iter().map(in_cold_part).collect(),
            call_sites: self.sites.into_iter().map(call_site).collect(),
            personality: function.personality,
            description: function.description.clone().map(|description| (description, offsets.collect())),
        }
    }
}
