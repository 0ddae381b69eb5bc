//! Which faults a function is asked to find at run time, and what it does on finding one.

use bitflags::bitflags;

bitflags! {
    /// A set of the checks that `-fsanitize=` names.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Sanitizers: u32 {
        const ADDRESS = 1 << 0;
        const POINTER_COMPARE = 1 << 1;
        const POINTER_SUBTRACT = 1 << 2;
        const THREAD = 1 << 3;
        const LEAK = 1 << 4;
        const SHIFT_BASE = 1 << 5;
        const SHIFT_EXPONENT = 1 << 6;
        const INTEGER_DIVIDE_BY_ZERO = 1 << 7;
        const UNREACHABLE = 1 << 8;
        const VLA_BOUND = 1 << 9;
        const NULL = 1 << 10;
        /// It concerns C++, as does `VPTR`.
        const RETURN = 1 << 11;
        const SIGNED_INTEGER_OVERFLOW = 1 << 12;
        const BOUNDS = 1 << 13;
        /// `BOUNDS` also covers an array at the end of a structure.
        const BOUNDS_STRICT = 1 << 14;
        const ALIGNMENT = 1 << 15;
        const OBJECT_SIZE = 1 << 16;
        const FLOAT_DIVIDE_BY_ZERO = 1 << 17;
        const FLOAT_CAST_OVERFLOW = 1 << 18;
        const NONNULL_ATTRIBUTE = 1 << 19;
        const RETURNS_NONNULL_ATTRIBUTE = 1 << 20;
        const BOOL = 1 << 21;
        const ENUM = 1 << 22;
        const VPTR = 1 << 23;
        const POINTER_OVERFLOW = 1 << 24;
        const BUILTIN = 1 << 25;
    }
}

impl Sanitizers {
    /// Those that instrument a function's accesses to memory, and so apply to a body as a whole.
    pub const OF_ACCESSES: Self =
        Self::ADDRESS.union(Self::POINTER_COMPARE).union(Self::POINTER_SUBTRACT).union(Self::THREAD);
    /// Those whose reports come from libubsan.
    pub const ANY_UNDEFINED: Self = Self::all().difference(Self::OF_ACCESSES).difference(Self::LEAK);
    /// What `-fsanitize=undefined` turns on.
    pub const UNDEFINED: Self = Self::ANY_UNDEFINED
        .difference(Self::BOUNDS_STRICT)
        .difference(Self::FLOAT_DIVIDE_BY_ZERO)
        .difference(Self::FLOAT_CAST_OVERFLOW);
    /// Those after whose report a program can be told to go on.
    pub const RECOVERABLE: Self = Self::all()
        .difference(Self::THREAD)
        .difference(Self::LEAK)
        .difference(Self::UNREACHABLE)
        .difference(Self::RETURN);

    /// GCC's names, of single checks and of groups.
    pub const NAMES: [(&'static str, Self); 29] = [
        ("address", Self::ADDRESS),
        ("pointer-compare", Self::POINTER_COMPARE),
        ("pointer-subtract", Self::POINTER_SUBTRACT),
        ("thread", Self::THREAD),
        ("leak", Self::LEAK),
        ("all", Self::all()),
        ("undefined", Self::UNDEFINED),
        ("shift", Self::SHIFT_BASE.union(Self::SHIFT_EXPONENT)),
        ("shift-base", Self::SHIFT_BASE),
        ("shift-exponent", Self::SHIFT_EXPONENT),
        ("integer-divide-by-zero", Self::INTEGER_DIVIDE_BY_ZERO),
        ("unreachable", Self::UNREACHABLE),
        ("vla-bound", Self::VLA_BOUND),
        ("null", Self::NULL),
        ("return", Self::RETURN),
        ("signed-integer-overflow", Self::SIGNED_INTEGER_OVERFLOW),
        ("bounds-strict", Self::BOUNDS.union(Self::BOUNDS_STRICT)),
        ("bounds", Self::BOUNDS),
        ("alignment", Self::ALIGNMENT),
        ("object-size", Self::OBJECT_SIZE),
        ("float-divide-by-zero", Self::FLOAT_DIVIDE_BY_ZERO),
        ("float-cast-overflow", Self::FLOAT_CAST_OVERFLOW),
        ("nonnull-attribute", Self::NONNULL_ATTRIBUTE),
        ("returns-nonnull-attribute", Self::RETURNS_NONNULL_ATTRIBUTE),
        ("bool", Self::BOOL),
        ("enum", Self::ENUM),
        ("vptr", Self::VPTR),
        ("pointer-overflow", Self::POINTER_OVERFLOW),
        ("builtin", Self::BUILTIN),
    ];

    /// The names of those that GCC has for kernels and for other processors.
    pub const FOREIGN: [&'static str; 4] = ["kernel-address", "hwaddress", "kernel-hwaddress", "shadow-call-stack"];

    pub fn named(name: &str) -> Option<Self> {
        Self::NAMES.iter().find(|(known, _)| *known == name).map(|&(_, set)| set)
    }

    /// The set as a list of names with commas between them.
    pub fn spell(self) -> String {
        let mut names = Vec::new();
        let mut named = Self::empty();
        for (name, set) in Self::NAMES {
            if self.contains(set) && !named.contains(set) {
                names.push(name);
                named |= set;
            }
        }
        names.join(",")
    }

    /// The set that such a list names, or the first name that is unknown.
    pub fn read(list: &str) -> Result<Self, &str> {
        let mut all = Self::empty();
        for name in list.split(',').filter(|name| !name.is_empty()) {
            all |= Self::named(name).ok_or(name)?;
        }
        Ok(all)
    }
}

/// What a program does when a check fails.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Reaction {
    /// It reports the fault and goes on.
    Recover,
    /// It reports the fault and exits.
    Abort,
    /// It runs `trap`, and needs no library.
    Trap,
}

impl Reaction {
    pub const ALL: &'static [Reaction] = &[Reaction::Recover, Reaction::Abort, Reaction::Trap];

    pub fn name(self) -> &'static str {
        ["recover", "abort", "trap"][self as usize]
    }

    pub fn from_name(name: &str) -> Option<Reaction> {
        Self::ALL.iter().copied().find(|reaction| reaction.name() == name)
    }
}

/// What the `-fsanitize` flags ask of a unit, or what its attributes leave of that for one function.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Sanitization {
    pub enabled: Sanitizers,
    pub recovering: Sanitizers,
    pub trapping: Sanitizers,
}

impl Default for Sanitization {
    fn default() -> Sanitization {
        Sanitization {
            enabled: Sanitizers::empty(),
            recovering: Sanitizers::ANY_UNDEFINED & Sanitizers::RECOVERABLE,
            trapping: Sanitizers::empty(),
        }
    }
}

impl Sanitization {
    /// Whether any of these is on.
    #[inline]
    pub fn has(self, sanitizers: Sanitizers) -> bool {
        self.enabled.intersects(sanitizers)
    }

    pub fn reaction(self, sanitizer: Sanitizers) -> Reaction {
        if self.trapping.intersects(sanitizer) {
            Reaction::Trap
        } else if self.recovering.intersects(sanitizer) {
            Reaction::Recover
        } else {
            Reaction::Abort
        }
    }

    /// Whether a body with the sanitization `callee` would get the same checks inside one with this. Checks of
    /// undefined behaviour travel with their body, but the promises of an unchecked body could talk them away.
    pub fn admits(self, callee: Sanitization) -> bool {
        let of_accesses = self.enabled & Sanitizers::OF_ACCESSES;
        self.enabled - Sanitizers::LEAK == callee.enabled - Sanitizers::LEAK
            && self.recovering & of_accesses == callee.recovering & of_accesses
    }
}
