//! The choices about a function's machine code, which change nothing that it computes.
//!
//! They are kept on each function, so that units which are merged for a link keep their own.

use bitflags::bitflags;
use weft_target::Registers;

use crate::flags::named;

bitflags! {
    /// Each is a departure from the usual code.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct CodeFlags: u32 {
        /// With neither of these two, only code at `-O0` and `-Og` has a frame pointer that it does not need.
        const FRAME_POINTER = 1 << 0;
        const NO_FRAME_POINTER = 1 << 1;
        /// Nothing is kept below the stack pointer.
        const NO_RED_ZONE = 1 << 2;
        const NO_TAIL_CALLS = 1 << 3;
        /// Calls to other modules go through the global offset table.
        const NO_PLT = 1 << 4;
        const NO_JUMP_TABLES = 1 << 5;
        const NO_UNWIND_TABLES = 1 << 6;
        /// The stack grows by at most a page between two accesses.
        const STACK_CLASH_PROTECTION = 1 << 7;
        /// The targets of indirect jumps and calls are marked.
        const CF_PROTECTION = 1 << 8;
        /// A caller may have aligned the stack to only eight bytes.
        const REALIGN_STACK = 1 << 9;
        /// Slots last until the function returns, also those of the bodies that it takes in.
        const NO_SLOT_REUSE = 1 << 10;
        /// The command line adds nothing to the features that the function states.
        const EXACT_FEATURES = 1 << 11;
        /// The upper parts of wide vector registers are not cleared before a call or a return.
        const NO_VECTOR_CLEARING = 1 << 12;
        /// Vectors that the optimizer chooses to make have at most this size.
        const PREFER_16_BYTE_VECTORS = 1 << 13;
        const PREFER_32_BYTE_VECTORS = 1 << 14;
        /// The function has no frame and saves no register, and `ret` traps. Its symbol must be `opaque`.
        const NAKED = 1 << 15;
        /// A shared library finds its thread-local variables through descriptors.
        const TLS_DESCRIPTORS = 1 << 16;
        /// No value is put in a vector register. A function that computes with floats or vectors there is refused.
        const NO_VECTOR_CODE = 1 << 17;
        /// Nor are those registers saved or cleared, so that assembly can keep values in them between its statements.
        const NO_VECTOR_REGISTERS = 1 << 18;
        /// A function that needs the processor's stack of floats is refused.
        const NO_FLOAT_STACK = 1 << 19;
        /// The function begins by calling the profiler.
        const CALLS_PROFILER = 1 << 20;
        /// That call comes without a frame.
        const FRAMELESS_PROFILER = 1 << 21;
        /// On leaving, the function clears the general registers for arguments that it has used. Each of the next three
        /// drops one of those conditions.
        const ZERO_REGISTERS = 1 << 24;
        const ZERO_UNUSED = 1 << 25;
        const ZERO_NON_GENERAL = 1 << 26;
        const ZERO_NON_ARGUMENT = 1 << 27;
        /// The blocks that training never reached stay in the function's own section.
        const NO_COLD_PART = 1 << 23;
    }
}

impl CodeFlags {
    /// The choices of `-fzero-call-used-regs=` and of its attribute.
    pub const ZEROING_CHOICES: [&str; 9] =
        ["skip", "used-gpr-arg", "used-gpr", "used-arg", "used", "all-gpr-arg", "all-gpr", "all-arg", "all"];

    /// Takes one of [`CodeFlags::ZEROING_CHOICES`].
    pub fn choose_zeroing(&mut self, choice: &str) {
        let zeroes = choice != "skip";
        self.set(CodeFlags::ZERO_REGISTERS, zeroes);
        self.set(CodeFlags::ZERO_UNUSED, choice.starts_with("all"));
        self.set(CodeFlags::ZERO_NON_GENERAL, zeroes && !choice.contains("-gpr"));
        self.set(CodeFlags::ZERO_NON_ARGUMENT, zeroes && !choice.contains("-arg"));
    }
}

named! {
    /// When a function checks a canary before it returns: if it has a buffer or a dynamic allocation; if it has any
    /// array, or any object that a pointer can reach; always.
    StackProtector { Buffers "buffers", Strong "strong", All "all" }
}

named! {
    /// What a slot holds, for the stack protector. A *buffer* is an array of characters that is long enough to count.
    /// The kinds lie under the canary in this order.
    SlotKind {
        Buffer "buffer", ShortBuffer "short_buffer", HoldsBuffer "holds_buffer", HoldsArray "holds_array",
        Unknown "unknown", Plain "plain"
    }
}

/// How many instructions that do nothing stand on each side of a function's entry, for a tracer to overwrite.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct PatchArea {
    pub before: u16,
    pub after: u16,
}

impl PatchArea {
    /// From the two numbers of `patchable_function_entry`.
    pub fn new(total: u16, before: u16) -> Option<PatchArea> {
        Some(PatchArea { before, after: total.checked_sub(before)? })
    }

    pub fn is_empty(self) -> bool {
        self == PatchArea::default()
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct CodeOptions {
    pub flags: CodeFlags,
    pub stack_protector: Option<StackProtector>,
    /// The code neither uses nor saves these, but where its IR names them.
    pub reserved: Registers,
    pub patch_area: PatchArea,
}

impl CodeOptions {
    #[inline]
    pub fn has(self, flags: CodeFlags) -> bool {
        self.flags.contains(flags)
    }

    /// Whether nothing may be computed in vector registers, or moved through them.
    #[inline]
    pub fn avoids_vectors(self) -> bool {
        self.flags.intersects(CodeFlags::NO_VECTOR_CODE | CodeFlags::NO_VECTOR_REGISTERS)
    }

    /// The flags that keep the code out of whole classes of registers.
    #[inline]
    pub fn register_bans(self) -> CodeFlags {
        self.flags & (CodeFlags::NO_VECTOR_CODE | CodeFlags::NO_VECTOR_REGISTERS | CodeFlags::NO_FLOAT_STACK)
    }

    /// The size of the widest vector that the optimizer should make of scalar code, where a register holds so many bytes.
    #[inline]
    pub fn preferred_vector_bytes(self, register_bytes: u32) -> u32 {
        if self.has(CodeFlags::PREFER_16_BYTE_VECTORS) {
            register_bytes.min(16)
        } else if self.has(CodeFlags::PREFER_32_BYTE_VECTORS) {
            register_bytes.min(32)
        } else {
            register_bytes
        }
    }

    /// Takes on what `other` asks for, and keeps the stronger protector.
    pub fn extend(&mut self, other: CodeOptions) {
        self.flags |= other.flags;
        self.reserved.insert_all(other.reserved);
        if self.patch_area.is_empty() {
            self.patch_area = other.patch_area;
        }
        let protectors = self.stack_protector.into_iter().chain(other.stack_protector);
        self.stack_protector = protectors.max_by_key(|&protector| protector as u8);
    }

    /// Whether a body with the options `callee` can go into one with these, so that no restriction is lost and no
    /// canary is lost or gained. `has_frame` says that the body brings objects on the stack with it.
    pub fn admit(self, callee: CodeOptions, has_frame: bool) -> bool {
        let mut kept =
            CodeFlags::NO_RED_ZONE | CodeFlags::NO_TAIL_CALLS | CodeFlags::NO_PLT | CodeFlags::NO_JUMP_TABLES;
        kept.set(CodeFlags::NO_SLOT_REUSE, has_frame);
        kept.set(CodeFlags::STACK_CLASH_PROTECTION, has_frame);
        let protector_matters = has_frame || callee.stack_protector == Some(StackProtector::All);
        self.has(callee.flags & kept) && (self.stack_protector == callee.stack_protector || !protector_matters)
    }
}
