//! What outlives a function body: the objects, functions and strings of a translation unit.
//!
//! A later declaration may still add to a [`Global`] (`weak`, a visibility, an `extern` that makes an inline
//! definition external, an array's length), so how a symbol links is final only when the unit has ended.

use std::borrow::Cow;
use std::sync::Arc;

use bitflags::bitflags;
use cranelift_entity::{PrimaryMap, entity_impl};
use rustc_hash::{FxHashMap, FxHashSet};
use weft_base::Loc;
use weft_ir::{PatchArea, Sanitizers, TlsModel};
use weft_pp::Name;
use weft_target::{Register, Registers, Version};

use crate::contract::Contract;
use crate::options::{Options, Visibility};
use crate::simd::SimdRequest;
use crate::types::{Type, Types};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct GlobalId(u32);
entity_impl!(GlobalId, "global");

/// A string literal. Equal literals have one id.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct StringId(u32);
entity_impl!(StringId, "string");

/// A place in a function that can be jumped to: a named label, or a run of `case` and `default` labels.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct LabelId(u32);
entity_impl!(LabelId, "label");

pub struct Unit {
    pub types: Types,
    /// In order of first declaration. Only those marked [`GlobalFlags::NEEDED`] belong in the object file.
    pub globals: PrimaryMap<GlobalId, Global>,
    /// The functions that have bodies, in the order of these.
    pub functions: Vec<GlobalId>,
    pub strings: PrimaryMap<StringId, StringLiteral>,
    /// Whether `__builtin_object_size` has been asked about a member so far, as the headers do for fortification.
    pub asks_member_sizes: bool,
    /// Whether `__builtin_dynamic_object_size` has been asked so far.
    pub asks_dynamic_sizes: bool,
    /// The declarations of `memcpy`, `memmove` and `memset` that have an `asm` label, each with its symbol's mark.
    pub substitutes: Vec<(GlobalId, weft_ir::Attributes)>,
    /// The text of each file-scope `asm`, in order.
    pub assembly: Vec<Vec<u8>>,
    /// The definitions and the `asm` at file scope, in order. A global may come more than once.
    pub order: Vec<Toplevel>,
    /// The functions that a `malloc` attribute names, each with the parameter that it releases.
    pub deallocators: FxHashMap<Name, u16>,
    /// Where the variables and members with the attribute `nonstring` are declared.
    pub non_strings: FxHashSet<Loc>,
    /// Those of the global register variables.
    pub reserved_registers: Registers,
}

#[derive(Clone, Copy)]
pub enum Toplevel {
    Global(GlobalId),
    /// A position in [`Unit::assembly`].
    Assembly(usize),
}

pub struct StringLiteral {
    /// With the terminating zero.
    pub bytes: Box<[u8]>,
    /// The size and alignment of one character: 1, 2 or 4.
    pub unit: u8,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Linkage {
    External,
    Internal,
    /// A `static` variable in a block, or an unnamed object. Its name is not unique.
    None,
}

#[derive(Clone, Debug)]
pub enum Definition {
    /// Declared only.
    None,
    /// An object without an initializer, all zeros.
    Tentative,
    Data(Box<Data>),
    /// A function with a body.
    Function,
    /// `alias("target")`, where the target is defined in this unit.
    Alias(GlobalId),
    /// `ifunc("resolver")`.
    Indirect(GlobalId),
}

bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct GlobalFlags: u64 {
        /// Other units can see its definition, or something needed refers to it.
        const NEEDED = 1 << 0;
        /// Some declaration says `inline`.
        const INLINE = 1 << 1;
        /// The body serves only for inlining; the symbol is defined in another unit.
        const INLINE_ONLY = 1 << 2;
        const THREAD_LOCAL = 1 << 3;
        /// OpenMP has made it thread-local, which its declarations need not say.
        const THREAD_PRIVATE = 1 << 57;
        const WEAK = 1 << 4;
        /// A tentative definition goes to a common block.
        const COMMON = 1 << 5;
        /// Kept even if nothing refers to it.
        const USED = 1 << 6;
        /// Kept even by the linker's garbage collection.
        const RETAIN = 1 << 7;
        /// It keeps its place among the `asm` at file scope and the others with this flag.
        const NO_REORDER = 1 << 58;
        const NORETURN = 1 << 8;
        /// By attribute, or by a name such as `setjmp` or `vfork`.
        const RETURNS_TWICE = 1 << 9;
        const ALWAYS_INLINE = 1 << 10;
        const NOINLINE = 1 << 11;
        /// Callers may assume nothing from the body, nor the body from its callers.
        const NOIPA = 1 << 12;
        const FLATTEN = 1 << 13;
        const CONST = 1 << 14;
        const PURE = 1 << 15;
        const MALLOC = 1 << 16;
        const RETURNS_NONNULL = 1 << 17;
        const COLD = 1 << 18;
        const HOT = 1 << 19;
        /// Stays global under link-time optimization.
        const EXTERNALLY_VISIBLE = 1 << 20;
        const NO_STACK_PROTECTOR = 1 << 21;
        const STACK_PROTECT = 1 << 22;
        /// Its own assembly stands for a prologue and an epilogue.
        const NAKED = 1 << 24;
        const REALIGNS_STACK = 1 << 25;
        const GNU_INLINE = 1 << 26;
        const UNUSED = 1 << 27;
        const WARN_UNUSED_RESULT = 1 << 28;
        const NO_COMMON = 1 << 29;
        /// Like `WARN_UNUSED_RESULT`, but a cast to `void` silences it.
        const NODISCARD = 1 << 40;
        /// `weakref`: another name for the symbol `link_name`. If this unit defines that, it is the alias's target.
        const WEAK_REFERENCE = 1 << 45;
        /// Calls reach it through the global offset table.
        const NO_PLT = 1 << 46;
        /// An automatic variable that `-ftrivial-auto-var-init` leaves alone.
        const UNINITIALIZED = 1 << 47;
        /// No exception leaves it, and no thread is cancelled in it.
        const NOTHROW = 1 << 49;
        /// No copy of it is made for constant arguments.
        const NOCLONE = 1 << 50;
        /// The variable asks for the section `.noinit`, which start-up code does not clear.
        const NO_INIT = 1 << 54;
        /// The variable asks for the section `.persistent`, which start-up code does not fill again.
        const PERSISTENT = 1 << 55;
        /// It gets no counters for coverage or profiles.
        const NO_COUNTERS = 1 << 60;
        /// Neither `-finstrument-functions` nor `-pg` concerns it.
        const NO_HOOKS = 1 << 61;
        const NO_FUZZING_HOOKS = 1 << 62;
    }
}

/// The priority of a constructor or a destructor that states none.
pub const NO_PRIORITY: u16 = u16::MAX;

/// The attributes with arguments, which few declarations have.
#[derive(Clone, Debug, Default)]
pub struct Details {
    /// The symbol's name if it is not the C name. Several globals may have one symbol: `__builtin_memcpy` and
    /// `memcpy`, or an inline-only `read` and the `__read_alias` through which it calls the real one.
    pub link_name: Option<String>,
    pub section: Option<String>,
    /// Where a global register variable lives.
    pub register: Option<Register>,
    /// The priority of a constructor; [`NO_PRIORITY`] if none was given.
    pub constructor: Option<u16>,
    pub destructor: Option<u16>,
    pub tls_model: Option<TlsModel>,
    /// The choice of `zero_call_used_regs`.
    pub zeroed_registers: Option<&'static str>,
    pub patch_area: Option<PatchArea>,
    /// The comma-separated features of `target`.
    pub target: Option<String>,
    /// Those of `target_clones`, the best first, without the default.
    pub versions: Vec<Version>,
    /// What each `declare simd` and each attribute `simd` asks.
    pub simd: Vec<SimdRequest>,
    /// The flags of `optimize`, spelt as on the command line.
    pub optimize: Vec<String>,
    /// What those and the pragmas make of the unit's options, once the function is defined.
    pub options: Option<Arc<Options>>,
    pub symbol_versions: Vec<String>,
    /// The message for a call that survives optimization.
    pub error: Option<String>,
    pub warning: Option<String>,
    /// The arguments, from zero, whose product is the size of the object returned.
    pub alloc_size: Option<(u16, Option<u16>)>,
    pub accesses: Vec<SizedAccess>,
    /// What `no_sanitize` and its kin turn off.
    pub unsanitized: Sanitizers,
}

/// `access(MODE, pointer, count)`, with the parameters numbered from zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SizedAccess {
    pub pointer: u16,
    pub count: u16,
}

/// The first count that is given for a pointer holds.
fn joined_accesses(mut all: Vec<SizedAccess>, mut new: Vec<SizedAccess>) -> Vec<SizedAccess> {
    all.append(&mut new);
    all.sort_by_key(|access| access.pointer);
    all.dedup_by_key(|access| access.pointer);
    all
}

impl Details {
    /// Adds what later attributes say.
    pub fn merge(&mut self, new: Details) {
        let was = std::mem::take(self);
        *self = Details {
            link_name: was.link_name.or(new.link_name),
            section: was.section.or(new.section),
            register: was.register,
            constructor: first_priority(was.constructor, new.constructor),
            destructor: first_priority(was.destructor, new.destructor),
            tls_model: new.tls_model.or(was.tls_model),
            zeroed_registers: new.zeroed_registers.or(was.zeroed_registers),
            patch_area: new.patch_area.or(was.patch_area),
            target: new.target.or(was.target),
            versions: if new.versions.is_empty() { was.versions } else { new.versions },
            simd: [was.simd, new.simd].concat(),
            optimize: [was.optimize, new.optimize].concat(),
            options: was.options,
            symbol_versions: [was.symbol_versions, new.symbol_versions].concat(),
            error: new.error.or(was.error),
            warning: new.warning.or(was.warning),
            alloc_size: new.alloc_size.or(was.alloc_size),
            accesses: joined_accesses(was.accesses, new.accesses),
            unsanitized: was.unsanitized | new.unsanitized,
        };
    }
}

/// Of the priorities that declarations give a constructor or a destructor, the first one stated counts.
fn first_priority(earlier: Option<u16>, later: Option<u16>) -> Option<u16> {
    earlier.filter(|&priority| priority != NO_PRIORITY).or(later).or(earlier)
}

/// A function, or an object with static or thread storage.
#[derive(Clone, Debug)]
pub struct Global {
    /// None for a compound literal, or for the image of an automatic object's initializer.
    pub name: Option<Name>,
    pub ty: Type,
    pub loc: Loc,
    pub linkage: Linkage,
    pub definition: Definition,
    pub flags: GlobalFlags,
    /// From an attribute or a pragma. `-fvisibility` is filled in for definitions when the unit ends.
    pub visibility: Option<Visibility>,
    /// From `aligned` or `_Alignas`; it replaces the type's.
    pub align: Option<u32>,
    /// The C library function that this is known to be, such as `"memcpy"`, with the standard's type and meaning.
    pub library: Option<&'static str>,
    /// The function that a block-scope `static` belongs to.
    pub owner: Option<GlobalId>,
    pub details: Option<Box<Details>>,
    pub contract: Option<Box<Contract>>,
}

impl Global {
    /// The unit's options, as `optimize`, `target` and `no_sanitize` change them for this function.
    pub fn options<'a>(&'a self, of_unit: &'a Options) -> Cow<'a, Options> {
        let Some(details) = &self.details else { return Cow::Borrowed(of_unit) };
        let options = details.options.as_deref().unwrap_or(of_unit);
        let mut options = match &details.target {
            Some(text) => Cow::Owned(options.with_target(text).expect("the parser has checked it")),
            None => Cow::Borrowed(options),
        };
        if options.sanitization.has(details.unsanitized) {
            options.to_mut().sanitization.enabled -= details.unsanitized;
        }
        options
    }

    /// Whether its definition stays where the source has it. It is then kept even if nothing refers to it.
    pub(crate) fn keeps_place(&self, options: &Options) -> bool {
        let own = self.details.as_ref().and_then(|details| details.options.as_deref()).unwrap_or(options);
        self.flags.contains(GlobalFlags::NO_REORDER) || !own.toplevel_reorder.unwrap_or(options.optimize)
    }

    pub fn new(name: Option<Name>, ty: Type, loc: Loc, linkage: Linkage) -> Self {
        Global {
            name,
            ty,
            loc,
            linkage,
            definition: Definition::None,
            flags: GlobalFlags::empty(),
            visibility: None,
            align: None,
            library: None,
            owner: None,
            details: None,
            contract: None,
        }
    }

    #[inline]
    pub fn register(&self) -> Option<Register> {
        self.details.as_ref()?.register
    }

    pub fn link_name(&self) -> Option<&str> {
        self.details.as_ref()?.link_name.as_deref()
    }
}

/// The initial contents of a static object: zeros, but for the chunks and relocations.
#[derive(Clone, Debug, Default)]
pub struct Data {
    /// More than the type's size if a flexible array member is initialized.
    pub size: u64,
    /// In order, and disjoint. None at all if every byte is zero.
    pub chunks: Vec<Chunk>,
    /// In order, and disjoint. The bytes under a relocation are zero, and need not be in a chunk.
    pub relocations: Vec<Relocation>,
}

#[derive(Clone, Debug)]
pub struct Chunk {
    pub offset: u64,
    pub bytes: Vec<u8>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Relocation {
    pub offset: u64,
    /// In bytes: 8, or less for a difference of labels.
    pub size: u8,
    pub target: Target,
    pub addend: i64,
}

/// An address that only the assembler or the linker knows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Target {
    Global(GlobalId),
    String(StringId),
    Label { function: GlobalId, label: LabelId },
    LabelDifference { function: GlobalId, plus: LabelId, minus: LabelId },
}

impl Data {
    /// The parts of chunks that lie in the `size` bytes from `offset`, each with its offset from there.
    pub fn bytes_in(&self, offset: u64, size: u64) -> impl Iterator<Item = (u64, &[u8])> {
        let first = self.chunks.partition_point(|chunk| chunk.offset + chunk.bytes.len() as u64 <= offset);
        self.chunks[first..].iter().take_while(move |chunk| chunk.offset < offset + size).map(move |chunk| {
            let start = offset.saturating_sub(chunk.offset);
            let end = (offset + size - chunk.offset).min(chunk.bytes.len() as u64);
            (chunk.offset + start - offset, &chunk.bytes[start as usize..end as usize])
        })
    }

    /// The relocations that touch the `size` bytes from `offset`.
    pub fn relocations_in(&self, offset: u64, size: u64) -> &[Relocation] {
        let first = self.relocations.partition_point(|entry| entry.offset + u64::from(entry.size) <= offset);
        let count = self.relocations[first..].partition_point(|entry| entry.offset < offset + size);
        &self.relocations[first..][..count]
    }
}

impl Unit {
    pub fn is_function(&self, id: GlobalId) -> bool {
        self.types.signature(self.globals[id].ty).is_some()
    }

    pub(crate) fn new(types: Types) -> Unit {
        Unit {
            types,
            // A few standard headers declare this many.
            globals: PrimaryMap::with_capacity(1280),
            functions: Vec::new(),
            strings: PrimaryMap::new(),
            substitutes: Vec::new(),
            assembly: Vec::new(),
            order: Vec::new(),
            deallocators: FxHashMap::default(),
            non_strings: FxHashSet::default(),
            reserved_registers: Registers::default(),
            asks_member_sizes: false,
            asks_dynamic_sizes: false,
        }
    }
}
