//! What the target hands to the writers.

use std::sync::Arc;

use cranelift_entity::PrimaryMap;
use weft_ir::source::{Routine, Type, UnitData, Variable};

use crate::mir::{Block, Constant, ConstantId, Description, JumpTable, Line, PReg, PatchStart, Symbol, Unwind};

#[derive(Clone, Debug)]
pub struct ObjectOptions {
    /// The source file, for the symbol table; may be empty.
    pub source_name: String,
    /// The compiler and its version, for `.comment`; may be empty.
    pub producer: String,
    /// For `.GCC.command.line`.
    pub command_line: Option<String>,
    /// Hot and cold functions have sections of their own.
    pub groups_by_heat: bool,
    pub function_sections: bool,
    pub data_sections: bool,
    pub unwind_tables: bool,
    /// The kinds of control-flow protection that the object is marked as fit for: 1 for branches, 2 for returns.
    pub cf_protection: u32,
    /// In bytes, for functions that are not cold.
    pub function_align: u32,
    /// The names and contents of sections that the linker is to leave out.
    pub attachments: Vec<(&'static str, Vec<u8>)>,
    /// Asks for debugging information.
    pub debug: Option<DebugOptions>,
    /// That of printed instructions and of `asm`, if it is not the assembler's default.
    pub syntax: Option<&'static Syntax>,
}

/// Another way to write instructions.
#[derive(Debug)]
pub struct Syntax {
    /// The lines that switch to it and back. Data and directives stay outside them.
    pub enter: &'static str,
    pub leave: &'static str,
    /// Whether it takes this name for one of its own words. Such a symbol is reached through [`Text::stand_in`](crate::Text).
    pub is_reserved: fn(&str) -> bool,
}

#[derive(Clone, Debug)]
pub struct DebugOptions {
    /// Of DWARF.
    pub version: u16,
    /// Otherwise only lines, functions and the names of external variables are described.
    pub with_variables: bool,
    pub producer: String,
    pub units: Vec<UnitData>,
    /// `-gz`. The assembler does this for a listing.
    pub is_compressed: bool,
    /// `-gsplit-dwarf`: the file that is to get the sections whose names end in `.dwo`. There is then only one unit.
    pub split_file: Option<Vec<u8>>,
    pub files: Vec<Vec<u8>>,
    pub macros: Vec<MacroEvent>,
    pub type_lines: PrimaryMap<Type, Option<Line>>,
    pub variable_lines: PrimaryMap<Variable, Option<Line>>,
    pub routine_lines: PrimaryMap<Routine, Option<Line>>,
}

#[derive(Clone, Debug)]
pub enum MacroEvent {
    /// A file, and the line of the one before it that includes it.
    Enter(Line),
    Leave,
    /// The text is the name, and for a definition its parameters, a space and its body.
    Directive {
        line: u32,
        defines: bool,
        text: Vec<u8>,
    },
}

impl ObjectOptions {
    /// A debugger needs to unwind even if the program does not.
    pub fn describes_frames(&self) -> bool {
        self.unwind_tables || self.debug.is_some()
    }
}

impl Default for ObjectOptions {
    fn default() -> ObjectOptions {
        ObjectOptions {
            source_name: String::new(),
            producer: String::new(),
            command_line: None,
            groups_by_heat: true,
            function_sections: false,
            data_sections: false,
            unwind_tables: true,
            cf_protection: 0,
            function_align: 16,
            attachments: Vec::new(),
            debug: None,
            syntax: None,
        }
    }
}

/// The numbers by which ELF and DWARF know a 64-bit little-endian processor.
#[derive(Clone, Copy, Debug)]
pub struct Machine {
    pub elf_machine: u16,
    /// The relocations for an address of 1, 2, 4 and 8 bytes.
    pub absolute: [u32; 4],
    /// The relocations for a distance of 1, 2, 4 and 8 bytes from the place itself.
    pub relative: [u32; 4],
    /// The 4-byte relative relocation of a direct call.
    pub call: u32,
    /// The 8-byte relocation for the offset of a thread-local variable within its module's block.
    pub thread_offset: u32,
    /// The other relocations that depend on the target's address alone.
    pub by_address: &'static [u32],
    /// Fills the gaps between functions.
    pub trap_byte: u8,
    /// An instruction that does nothing.
    pub idle_byte: u8,
    /// The DWARF number of each physical register.
    pub dwarf_registers: &'static [u16],
    pub dwarf_return_address: u16,
    /// The canonical frame address on entry. The return address lies just below it.
    pub entry_cfa: (PReg, i32),
    /// The type and the value of the GNU property that announces control-flow protection.
    pub cf_protection_property: (u32, u32),
}

/// What a function's code refers to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Referent {
    Symbol(Symbol),
    Constant(ConstantId),
    Table(JumpTable),
    /// An offset in the function, which is in its other part.
    Code(u32),
}

/// Four bytes of code that depend on where something ends up.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Fixup {
    pub offset: u32,
    /// The ELF relocation type.
    pub kind: u32,
    pub target: Referent,
    pub addend: i64,
}

/// Some code from which unwinding lands in the function. Offsets count from its start.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CallSite {
    pub start: u32,
    pub end: u32,
    pub pad: u32,
}

/// Where the code that goes into another section begins.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ColdPart {
    /// In the function's bytes or text.
    pub offset: u32,
    /// The position of its first instruction.
    pub instruction: u32,
}

/// A function as bytes. Offsets count from its start.
#[derive(Clone, Debug)]
pub struct Encoded {
    pub symbol: Symbol,
    pub code: Vec<u8>,
    /// The largest alignment that its padding relies on.
    pub align: u32,
    pub fixups: Vec<Fixup>,
    pub constants: PrimaryMap<ConstantId, Constant>,
    pub tables: Vec<Vec<u32>>,
    pub labels: Vec<(Symbol, u32)>,
    pub unwind: Vec<(u32, Unwind)>,
    pub cold_part: Option<ColdPart>,
    /// For the cold part, from whose start these offsets count.
    pub cold_unwind: Vec<(u32, Unwind)>,
    /// By rising offset.
    pub call_sites: Vec<CallSite>,
    /// The routine that reads the call sites, if there are any.
    pub personality: Option<Symbol>,
    /// With the offset of each instruction, and of the end.
    pub description: Option<(Arc<Description>, Vec<u32>)>,
}

impl Encoded {
    /// The bytes before any cold part.
    pub fn hot_length(&self) -> u32 {
        self.cold_part.map_or(self.code.len() as u32, |part| part.offset)
    }
}

/// A function as assembly text: what stands between its name and its end.
#[derive(Clone, Debug)]
pub struct Printed {
    pub symbol: Symbol,
    pub text: Vec<u8>,
    /// The largest alignment that its padding relies on.
    pub align: u32,
    pub patch_start: Option<PatchStart>,
    /// The symbols that it names, with repeats.
    pub references: Vec<Symbol>,
    pub constants: PrimaryMap<ConstantId, Constant>,
    pub tables: PrimaryMap<JumpTable, Vec<Block>>,
    /// The label symbols that it defines.
    pub labels: Vec<Symbol>,
    /// The landing pad of each call site, in order.
    pub pads: Vec<Block>,
    pub cold_part: Option<ColdPart>,
    /// The routine that reads the call sites, if there are any.
    pub personality: Option<Symbol>,
    /// With the offset in `text` of each instruction, and of the end.
    pub description: Option<(Arc<Description>, Vec<u32>)>,
}
