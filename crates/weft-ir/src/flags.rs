//! The small annotations on instructions and functions.

use bitflags::bitflags;

bitflags! {
    /// What an instruction guarantees about its operands. Breaking a promise is undefined *at that
    /// instruction*, so code that is moved to where it did not run before must drop them.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Promises: u16 {
        /// No signed wrap.
        const NSW = 1;
        /// No unsigned wrap.
        const NUW = 2;
        /// A division or right shift leaves no remainder.
        const EXACT = 4;
        /// See the shifts, the bit counts and `PtrAdd`.
        const IN_RANGE = 8;
        /// The program expects an ordering of floats to raise the invalid exception for any NaN.
        const SIGNALS = 16;
        /// A chain of sums, or of products, of floats that all have this may be regrouped.
        const REGROUP = 32;
        /// The step of a loop's counter: no access of that loop depends on a later one in the body of an earlier iteration.
        const INDEPENDENT = 64;
    }

    /// The options under which a body was compiled. Bodies that differ in meaning are not inlined together.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct FunctionFlags: u16 {
        /// A faulting access or division is an event that the program may observe, in its place.
        const NON_CALL_EXCEPTIONS = 1;
        /// Address zero may be read and written.
        const NULL_IS_VALID = 2;
        /// The rounding mode may change at run time.
        const ROUNDING_MATH = 4;
        /// Loops must not become calls to `memset` or `memcpy`.
        const NO_LIBRARY_IDIOMS = 8;
        /// A product need not be rounded before it is added to something.
        const CONTRACT = 16;
        /// Sums and products of floats may be regrouped, as if they were exact.
        const ASSOCIATIVE_MATH = 1 << 5;
        /// A division of floats may multiply by the reciprocal instead.
        const RECIPROCAL_MATH = 1 << 6;
        /// An operation on floats gives an unspecified value if an operand or its result is a NaN or infinite.
        const FINITE_MATH_ONLY = 1 << 7;
        /// An operation on floats may give a zero of either sign.
        const NO_SIGNED_ZEROS = 1 << 8;
        /// Roots and powers may be replaced by what equals them for real numbers.
        const UNSAFE_MATH = 1 << 9;
        /// The program does not observe floating-point exceptions, so an operation may run where it is not reached.
        const NO_TRAPPING_MATH = 1 << 15;
    }
}

impl FunctionFlags {
    /// The permissions to give other results than IEEE 754 does.
    pub const FAST_MATH: Self = Self::ASSOCIATIVE_MATH
        .union(Self::RECIPROCAL_MATH)
        .union(Self::FINITE_MATH_ONLY)
        .union(Self::NO_SIGNED_ZEROS)
        .union(Self::UNSAFE_MATH);

    /// Whether a body with the flags `callee` means the same inside one with these.
    pub fn admit(self, callee: Self) -> bool {
        // Inlining settles these by itself.
        let permissions = Self::NO_TRAPPING_MATH | Self::CONTRACT | Self::FAST_MATH;
        self - permissions == callee - permissions
    }
}

/// Which accesses C's type rules allow this one to overlap.
///
/// Both halves are chosen by the front end and mean the same in every module, so no table is needed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct AliasTag(u16);

impl AliasTag {
    /// May overlap anything.
    pub const ANY: AliasTag = AliasTag(0);
    /// That of the counters for coverage and profiles. No type of a source has its kind.
    pub const COUNTER: AliasTag = AliasTag(Self::MAX_SCALAR as u16);
    /// The largest number of a kind of scalar.
    pub const MAX_SCALAR: u32 = 15;
    /// The largest number of a member.
    pub const MAX_MEMBER: u32 = 2047;

    /// An access to a scalar of the kind numbered `scalar`, from 1 up.
    ///
    /// `member` is 0, or a hash that is equal for the same member of compatible structures.
    /// Two members that collide are merely assumed to overlap.
    pub fn new(scalar: u32, member: u32) -> AliasTag {
        assert!((1..=Self::MAX_SCALAR).contains(&scalar) && member <= Self::MAX_MEMBER, "alias tag out of range");
        AliasTag((member << 4 | scalar) as u16)
    }

    #[inline]
    pub fn scalar(self) -> u32 {
        u32::from(self.0 & 15)
    }

    #[inline]
    pub fn member(self) -> u32 {
        u32::from(self.0 >> 4)
    }

    #[inline]
    pub fn may_alias(self, other: AliasTag) -> bool {
        self == AliasTag::ANY
            || other == AliasTag::ANY
            || self.scalar() == other.scalar()
                && (self.member() == other.member() || self.member() == 0 || other.member() == 0)
    }

    /// Whether this tag overlaps whatever the other does.
    #[inline]
    pub fn includes(self, other: AliasTag) -> bool {
        self.union(other) == self
    }

    /// A tag that overlaps whatever either of the two does.
    pub fn union(self, other: AliasTag) -> AliasTag {
        if self == other {
            self
        } else if self.scalar() == other.scalar() {
            AliasTag(self.0 & 15)
        } else {
            AliasTag::ANY
        }
    }
}

/// How a load, a store or a block operation touches memory.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Access {
    pub volatile: bool,
    pub tag: AliasTag,
}

impl Access {
    /// Not volatile, and free to overlap anything.
    pub const PLAIN: Access = Access { volatile: false, tag: AliasTag::ANY };

    /// Marks an aligned load: no tag has a member without a scalar. It is no part of the access, so a pass that makes
    /// a new load from an old one's access does not carry the promise over.
    pub(crate) const ALIGNED_BITS: u16 = 1 << 5;
    /// Marks a bytewise access in the same way. It may be volatile too.
    pub(crate) const BYTEWISE_BITS: u16 = 1 << 15;

    #[inline]
    pub(crate) fn pack(self) -> u16 {
        self.tag.0 << 1 | u16::from(self.volatile)
    }

    #[inline]
    pub(crate) fn unpack(bits: u16) -> Access {
        if bits == Self::ALIGNED_BITS || bits & !1 == Self::BYTEWISE_BITS {
            return Access { volatile: bits & 1 != 0, tag: AliasTag::ANY };
        }
        Access { volatile: bits & 1 != 0, tag: AliasTag(bits >> 1) }
    }
}

/// Defines an enumeration whose variants have names in the text form and fit an instruction's spare bits.
macro_rules! named {
    ($(#[$doc:meta])* $type:ident { $($variant:ident $name:literal),* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum $type { $($variant),* }

        impl $type {
            pub const ALL: &'static [$type] = &[$($type::$variant),*];

            pub fn name(self) -> &'static str {
                match self { $($type::$variant => $name),* }
            }

            pub fn from_name(name: &str) -> Option<$type> {
                Self::ALL.iter().copied().find(|variant| variant.name() == name)
            }
        }
    };
}
pub(crate) use named;

named! {
    /// C11's memory orders; "consume" is read as `Acquire`.
    MemoryOrder {
        Relaxed "relaxed", Acquire "acquire", Release "release", AcquireRelease "acq_rel", Sequential "seq_cst"
    }
}

named! {
    /// What `AtomicUpdate` does.
    AtomicOperation { Exchange "exchange", Add "add", Sub "sub", And "and", Or "or", Xor "xor", Nand "nand" }
}
