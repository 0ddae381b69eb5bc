//! What a target's system and GCC's port for it have: macros, folders, loaders and extensions of C.

use weft_ops::Type;

pub struct Platform {
    /// GNU's name for it, as `-dumpmachine` prints it.
    pub triple: &'static str,
    /// The `#define` lines for its types, its processor and its system.
    pub macros: &'static str,
    pub include_folders: &'static [&'static str],
    pub library_folders: &'static [&'static str],
    pub glibc_loader: &'static str,
    pub musl_loader: &'static str,
    /// What `ld -m` calls it.
    pub linker_emulation: &'static str,
    /// The names of floating types that are predefined, with their formats.
    pub float_names: &'static [(&'static str, Type)],
    /// The function attributes of this port alone, besides those that choose a calling convention.
    pub attributes: &'static [(&'static str, TargetAttribute)],
    pub cpu_queries: CpuQueries,
    /// Where AddressSanitizer's library keeps the shadow of address zero.
    pub shadow_offset: i64,
    pub trampoline: Trampoline,
    /// The flag of an ELF section that the linker is to place behind all the others.
    pub large_section_flag: u32,
}

/// The code that gives a nested function its static chain, and jumps to it. It is made on the stack.
pub struct Trampoline {
    /// A whole number of pointers long.
    pub code: &'static [u8],
    /// Where the two addresses go in it.
    pub function_offset: u64,
    pub chain_offset: u64,
}

/// What an attribute that only some targets have does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TargetAttribute {
    /// Callers may leave the stack less aligned than the convention says.
    RealignsStack,
    /// The function has neither a prologue nor an epilogue.
    Naked,
    Inert,
    Refused,
}

/// How `__builtin_cpu_supports` and `__builtin_cpu_is` find their answers in the variables of libgcc.
pub struct CpuQueries {
    /// The function behind `__builtin_cpu_init`, which fills those variables.
    pub initializer: &'static str,
    pub supports: fn(&str) -> Option<CpuTest>,
    pub is: fn(&str) -> Option<CpuTest>,
    /// The features and architectures that `target_clones` takes. Of those that a processor has, the first is chosen.
    pub dispatch_order: &'static [&'static str],
}

/// A question about the 32-bit word at an offset in a variable.
#[derive(Clone, Copy, Debug)]
pub struct CpuTest {
    pub variable: &'static str,
    pub offset: u64,
    pub condition: CpuCondition,
}

#[derive(Clone, Copy, Debug)]
pub enum CpuCondition {
    HasBit(u32),
    Equals(u32),
}
