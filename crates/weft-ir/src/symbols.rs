//! The module's functions and variables, as the linker will see them, and the contents of its data.

use crate::entities::{Symbol, Value};
use crate::flags::named;
use crate::function::Function;
use crate::shadow;
use crate::usage::Usage;
use bitflags::bitflags;
use cranelift_entity::PrimaryMap;
use std::ops::{Index, IndexMut};
use weft_base::Loc;
use weft_ops::Op;
use weft_ops::Type;
use weft_target::Target;

named! {
    /// Who else can see a symbol. `Private` is absent from the object's symbol table: string literals
    /// and labels. `InlineOnly` is external, with a body here that may be inlined but is never emitted.
    Linkage {
        External "external", Weak "weak", Common "common", InlineOnly "inline_only",
        Internal "internal", Private "private"
    }
}

named! {
    /// ELF visibility.
    Visibility { Default "default", Protected "protected", Hidden "hidden" }
}

named! {
    /// The most general way that a thread-local variable must be reached.
    TlsModel {
        GlobalDynamic "global_dynamic", LocalDynamic "local_dynamic",
        InitialExec "initial_exec", LocalExec "local_exec"
    }
}

named! {
    /// What the module's code may be linked into.
    Output { Executable "executable", PositionIndependentExecutable "pie", SharedLibrary "shared" }
}

named! {
    /// What a function does with the bytes that its arguments point to.
    ///
    /// A string ends at its first zero. An order is negative, zero or positive as the first argument's bytes sort
    /// before, with or after the second's. A third argument bounds how many bytes are compared. The other
    /// jobs are named for the function of the C library that does them, whatever the symbol's own name is.
    Computation {
        StringLength "string_length", StringOrder "string_order",
        BoundedStringOrder "bounded_string_order", BytesOrder "bytes_order",
        Strnlen "strnlen", Memchr "memchr", Strchr "strchr", Strrchr "strrchr", Strstr "strstr",
        Strpbrk "strpbrk", Strspn "strspn", Strcspn "strcspn",
        Strcpy "strcpy", Stpcpy "stpcpy", Strncpy "strncpy", Stpncpy "stpncpy", Strcat "strcat", Strncat "strncat",
        Sprintf "sprintf", Vsprintf "vsprintf", Snprintf "snprintf", Vsnprintf "vsnprintf",
        Fputs "fputs", Fputc "fputc", Fwrite "fwrite",
        MemcpyChk "__memcpy_chk", MempcpyChk "__mempcpy_chk", MemmoveChk "__memmove_chk", MemsetChk "__memset_chk",
        StrcpyChk "__strcpy_chk", StpcpyChk "__stpcpy_chk", StrncpyChk "__strncpy_chk", StpncpyChk "__stpncpy_chk",
        StrcatChk "__strcat_chk", StrncatChk "__strncat_chk",
        SprintfChk "__sprintf_chk", VsprintfChk "__vsprintf_chk",
        SnprintfChk "__snprintf_chk", VsnprintfChk "__vsnprintf_chk"
    }
}

/// Of a function that returns, and touches no memory but the objects that its arguments point into. In each mask, bit
/// `i` stands for argument `i`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Touches {
    pub read: u32,
    pub written: u32,
    /// Nothing derived from these outlives the call, not even as its result.
    pub borrowed: u32,
}

bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Attributes: u32 {
        /// Code, not data.
        const FUNCTION = 1 << 0;
        /// Data that is never written.
        const READ_ONLY = 1 << 1;
        /// Data whose address has no identity, so that equal contents may be shared.
        const MERGEABLE = 1 << 2;
        /// Kept, with its calling convention, even if nothing refers to it.
        const USED = 1 << 3;
        const NO_RETURN = 1 << 4;
        const RETURNS_TWICE = 1 << 5;
        /// Returns, and writes no memory.
        const PURE = 1 << 6;
        /// Returns, and neither reads nor writes memory.
        const CONST = 1 << 7;
        /// The result points to a fresh object.
        const MALLOC = 1 << 8;
        const RETURNS_NON_NULL = 1 << 9;
        const COLD = 1 << 10;
        const HOT = 1 << 11;
        /// Declared `inline`.
        const INLINE_HINT = 1 << 12;
        const ALWAYS_INLINE = 1 << 13;
        const NO_INLINE = 1 << 14;
        /// Callers and callee may learn nothing about each other.
        const OPAQUE = 1 << 15;
        /// The C library's function of this name, with its standard meaning.
        const LIBRARY = 1 << 16;
        /// Every call in it that can be inlined is.
        const FLATTEN = 1 << 17;
        /// Stays global when modules are linked, even if no other object names it.
        const EXTERNALLY_VISIBLE = 1 << 18;
        /// Calls from other modules reach it through the global offset table.
        const NO_PLT = 1 << 19;
        /// Data that takes room in the file even if it is all zeros.
        const NO_BSS = 1 << 20;
        /// The module's block operations call this function in place of the library's.
        const AS_MEMCPY = 1 << 21;
        const AS_MEMMOVE = 1 << 22;
        const AS_MEMSET = 1 << 23;
        /// A `check` may name it as its handler.
        const HANDLES_CHECKS = 1 << 31;
        /// Data that the module never reaches through a pointer which it was passed, has loaded or has got from a call.
        const UNALIASED = 1 << 24;
        /// A function that is entered through trampolines on the stack, which must therefore be executable.
        const TRAMPOLINE = 1 << 25;
        /// No exception leaves it, and no thread ends in it.
        const NO_UNWIND = 1 << 27;
        /// The linker keeps its section even if nothing refers to it.
        const RETAIN = 1 << 28;
        /// Data that may lie at any distance from the code, in a section for large objects.
        const LARGE = 1 << 29;
        /// Data that is followed in the object file by a redzone for AddressSanitizer.
        const REDZONE = 1 << 30;
    }
}

impl Attributes {
    /// The library functions that block operations call, each with the mark of a symbol that takes its place.
    pub const SUBSTITUTES: [(&str, Attributes); 3] =
        [("memcpy", Self::AS_MEMCPY), ("memmove", Self::AS_MEMMOVE), ("memset", Self::AS_MEMSET)];
    pub const SUBSTITUTE: Attributes = Self::AS_MEMCPY.union(Self::AS_MEMMOVE).union(Self::AS_MEMSET);

    /// What a declaration says of the calls and the accesses that are made through it.
    pub const PROMISES: Attributes = Self::NO_RETURN
        .union(Self::NO_UNWIND)
        .union(Self::PURE)
        .union(Self::CONST)
        .union(Self::MALLOC)
        .union(Self::RETURNS_NON_NULL)
        .union(Self::COLD)
        .union(Self::READ_ONLY)
        .union(Self::LIBRARY);
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SymbolData {
    /// As it appears in the object file. Unique in the module, but for a [`crate::Complaint`]'s stand-in.
    pub name: Box<str>,
    pub linkage: Linkage,
    pub visibility: Visibility,
    pub attributes: Attributes,
    pub definition: Definition,
    /// In bytes; a power of two.
    pub align: u32,
    pub thread_local: Option<TlsModel>,
    pub section: Option<Box<str>>,
    /// Bit `i` is set if argument `i` of a call must not be null.
    pub non_null_arguments: u32,
    /// Bit `i` is set if argument `i` of a call is a factor in the size of the object that it returns.
    pub size_arguments: u32,
    pub touches: Option<Touches>,
    pub computes: Option<Computation>,
    pub location: Loc,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Definition {
    Elsewhere,
    /// Its body is among the module's functions.
    Function,
    Data(Box<Data>),
    /// Another name for a symbol defined here.
    Alias(Symbol),
    /// A function chosen at load time by the given resolver.
    Indirect(Symbol),
    /// A place inside a function, which lists it among its [`crate::Label`]s.
    Label,
}

impl Definition {
    /// Changes the symbols that a variable's contents refer to, and the one whose definition an alias or an indirect
    /// function stands on.
    pub fn rename_symbols(&mut self, reference: impl Fn(Symbol) -> Symbol, target: impl Fn(Symbol) -> Symbol) {
        match self {
            Definition::Alias(symbol) | Definition::Indirect(symbol) => *symbol = target(*symbol),
            Definition::Data(contents) => {
                for relocation in &mut contents.relocations {
                    relocation.target = reference(relocation.target);
                    relocation.minus = relocation.minus.map(&reference);
                }
            }
            Definition::Elsewhere | Definition::Function | Definition::Label => {}
        }
    }
}

/// A variable's first contents. What no run covers is zero.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Data {
    pub size: u64,
    /// Sorted and disjoint.
    pub runs: Vec<Run>,
    /// Sorted and disjoint. The bytes under them are zero.
    pub relocations: Vec<Relocation>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Run {
    pub offset: u64,
    pub bytes: Vec<u8>,
}

/// `size` bytes that hold `target + addend - minus`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Relocation {
    pub offset: u64,
    pub size: u8,
    pub target: Symbol,
    pub addend: i64,
    /// For the distance between two labels of one function.
    pub minus: Option<Symbol>,
}

impl Data {
    /// The relocations that overlap `size` bytes at `offset`.
    pub fn relocations_in(&self, offset: u64, size: u64) -> &[Relocation] {
        let first = self.relocations.partition_point(|it| it.offset + u64::from(it.size) <= offset);
        let end = self.relocations.partition_point(|it| it.offset < offset + size);
        &self.relocations[first..end.max(first)]
    }

    /// The little-endian number in up to 16 bytes, if they lie within the object and need no relocation.
    pub fn read(&self, offset: u64, size: u32) -> Option<u128> {
        let mut bytes = [0; 16];
        self.read_into(offset, &mut bytes[..size as usize])?;
        Some(u128::from_le_bytes(bytes))
    }

    /// The same for any number of bytes, which must start as zeros.
    pub fn read_into(&self, offset: u64, bytes: &mut [u8]) -> Option<()> {
        let size = bytes.len() as u64;
        let end = offset.checked_add(size).filter(|&end| end <= self.size)?;
        if !self.relocations_in(offset, size).is_empty() {
            return None;
        }
        let first = self.runs.partition_point(|run| run.offset + run.bytes.len() as u64 <= offset);
        for run in self.runs[first..].iter().take_while(|run| run.offset < end) {
            for at in run.offset.max(offset)..end.min(run.offset + run.bytes.len() as u64) {
                bytes[(at - offset) as usize] = run.bytes[(at - run.offset) as usize];
            }
        }
        Some(())
    }
}

impl SymbolData {
    /// An external symbol that is defined elsewhere.
    pub fn new(name: impl Into<Box<str>>, attributes: Attributes) -> SymbolData {
        SymbolData {
            name: name.into(),
            linkage: Linkage::External,
            visibility: Visibility::Default,
            attributes,
            definition: Definition::Elsewhere,
            align: 1,
            thread_local: None,
            section: None,
            non_null_arguments: 0,
            size_arguments: 0,
            touches: None,
            computes: None,
            location: Loc::NONE,
        }
    }

    #[inline]
    pub fn has(&self, attributes: Attributes) -> bool {
        self.attributes.intersects(attributes)
    }

    /// Drops each promise that `other`, another declaration of the same link name, does not make.
    ///
    /// A promise on a symbol holds for every use of it. glibc's `error` has two declarations, and only one of them
    /// is `noreturn`.
    pub fn keep_common_promises(&mut self, other: &SymbolData) {
        let writes_nothing = |data: &SymbolData| data.has(Attributes::PURE | Attributes::CONST);
        let is_pure = writes_nothing(self) && writes_nothing(other);
        // A definition is placed by these, and is as it says whatever else is declared.
        let placement = if self.is_emitted() { Attributes::READ_ONLY | Attributes::COLD } else { Attributes::empty() };
        self.attributes -= Attributes::PROMISES - placement - other.attributes;
        if is_pure && !writes_nothing(self) {
            self.attributes |= Attributes::PURE;
        }
        self.non_null_arguments &= other.non_null_arguments;
        if self.size_arguments != other.size_arguments {
            self.size_arguments = 0;
        }
        if self.touches != other.touches {
            self.touches = None;
        }
        if self.computes != other.computes {
            self.computes = None;
        }
    }

    /// Whether block operations end up calling this function, so that it must not contain one.
    pub fn implements_block_operation(&self) -> bool {
        self.has(Attributes::SUBSTITUTE) || Attributes::SUBSTITUTES.iter().any(|&(name, _)| *self.name == *name)
    }

    /// The bytes that the object file leaves unused after a variable of this size.
    pub fn padding_after(&self, size: u64) -> u64 {
        if self.has(Attributes::REDZONE) { shadow::size_with_redzone(size) - size } else { 0 }
    }

    /// Whether other modules cannot name it.
    #[inline]
    pub fn is_local(&self) -> bool {
        matches!(self.linkage, Linkage::Internal | Linkage::Private)
    }

    /// Whether this module's object file defines it.
    #[inline]
    pub fn is_emitted(&self) -> bool {
        !matches!(self.definition, Definition::Elsewhere) && self.linkage != Linkage::InlineOnly
    }

    /// Whether its address may be null, as an undefined weak symbol's is.
    #[inline]
    pub fn may_be_null(&self) -> bool {
        self.linkage == Linkage::Weak && !self.is_emitted()
    }
}

/// Whether a call has the type of `vfork`, of `setjmp` and `getcontext`, or of `sigsetjmp`.
fn is_shaped_like_setjmp(func: &Function, call: Value) -> bool {
    let arguments: Vec<Type> = func.operands(call).skip(1).map(|argument| func.ty(argument)).collect();
    func.ty(call) == Type::I32 && [Type::PTR, Type::I32].starts_with(&arguments)
}

/// All of a module but the bodies: what every function's passes may read while they run in parallel.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Symbols {
    table: PrimaryMap<Symbol, SymbolData>,
    pub target: &'static Target,
    pub output: Output,
    /// The address of a function such as `setjmp` is taken. The optimizer finds this out, and it is not stored.
    pub pointers_may_return_twice: bool,
}

impl Symbols {
    pub fn new(target: &'static Target, output: Output) -> Symbols {
        Symbols { table: PrimaryMap::new(), target, output, pointers_may_return_twice: false }
    }

    /// Whether the instruction may return a second time, as a call of `setjmp` does.
    #[inline(always)]
    pub fn returns_twice(&self, func: &Function, value: Value) -> bool {
        match func.op(value) {
            Op::Call => match func.callee(value) {
                Some(callee) => self[callee].has(Attributes::RETURNS_TWICE),
                None => self.pointers_may_return_twice && is_shaped_like_setjmp(func, value),
            },
            op => op == Op::SetJump,
        }
    }

    /// Whether unwinding may begin at the instruction. Even a callee that throws nothing can fault.
    pub fn may_unwind(&self, func: &Function, value: Value) -> bool {
        if func.op(value) == Op::Call && !func.faults_unwind() {
            return func.callee(value).is_none_or(|callee| !self[callee].has(Attributes::NO_UNWIND));
        }
        func.can_unwind(value)
    }

    pub fn add(&mut self, data: SymbolData) -> Symbol {
        self.table.push(data)
    }

    /// The symbol that other modules know by this name, which is declared if need be. Costs a search of all symbols.
    pub fn external(&mut self, name: &str, attributes: Attributes) -> Symbol {
        let Some((symbol, data)) = self.table.iter_mut().find(|(_, data)| *data.name == *name) else {
            return self.add(SymbolData::new(name, attributes));
        };
        if !data.is_local() {
            return symbol;
        }
        data.name = format!("{name}.local").into();
        self.add(SymbolData::new(name, attributes))
    }

    pub fn count(&self) -> usize {
        self.table.len()
    }

    pub fn iter(&self) -> impl Iterator<Item = (Symbol, &SymbolData)> {
        self.table.iter()
    }

    /// The bytes of the table with its names, and those of the variables' first contents.
    pub fn footprint(&self) -> (Usage, Usage) {
        let mut symbols = Usage::default();
        let mut contents = Usage::default();
        for data in self.table.values() {
            let bytes = size_of::<SymbolData>() + data.name.len() + data.section.as_ref().map_or(0, |name| name.len());
            symbols.count::<u8>(bytes, bytes);
            if let Definition::Data(data) = &data.definition {
                contents.count::<Data>(1, 1);
                contents.count_vec(&data.relocations);
                contents.count_vec(&data.runs);
                for run in &data.runs {
                    contents.count_vec(&run.bytes);
                }
            }
        }
        (symbols, contents)
    }

    /// Whether the symbol ends up in the same executable or library as this module, so that code may
    /// reach it without the global offset table.
    pub fn binds_locally(&self, symbol: Symbol) -> bool {
        let data = &self[symbol];
        data.is_local()
            || data.visibility != Visibility::Default && !data.may_be_null()
            || data.is_emitted() && self.output != Output::SharedLibrary
    }

    /// Whether the definition here is the one that the program will use, so that what it shows holds for every use.
    pub fn definition_is_final(&self, symbol: Symbol) -> bool {
        let data = &self[symbol];
        match data.linkage {
            _ if matches!(data.definition, Definition::Elsewhere | Definition::Indirect(_)) => false,
            Linkage::Weak | Linkage::Common | Linkage::InlineOnly => false,
            _ => self.binds_locally(symbol),
        }
    }

    /// Whether a call may run the body here. That of an `inline` function may run even if the program has another
    /// definition, but it tells nothing about a call that stays.
    pub fn body_may_replace_call(&self, function: Symbol) -> bool {
        let data = &self[function];
        let is_inline = data.has(Attributes::INLINE_HINT | Attributes::ALWAYS_INLINE);
        self.definition_is_final(function)
            || data.linkage == Linkage::InlineOnly
            || data.linkage == Linkage::External && is_inline
    }

    /// The contents of a variable that are known never to change.
    pub fn constant_data(&self, symbol: Symbol) -> Option<&Data> {
        let data = &self[symbol];
        match &data.definition {
            Definition::Data(contents) if data.has(Attributes::READ_ONLY) && self.definition_is_final(symbol) => {
                Some(contents)
            }
            _ => None,
        }
    }
}

impl Index<Symbol> for Symbols {
    type Output = SymbolData;

    #[inline]
    fn index(&self, symbol: Symbol) -> &SymbolData {
        &self.table[symbol]
    }
}

impl IndexMut<Symbol> for Symbols {
    #[inline]
    fn index_mut(&mut self, symbol: Symbol) -> &mut SymbolData {
        &mut self.table[symbol]
    }
}
