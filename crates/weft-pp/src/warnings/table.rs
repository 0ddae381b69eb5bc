//! GCC's name for each warning that Weft checks, and the groups that turn it on.

/// One way in which a warning gets its level. Level 0 is off, and most warnings know only 0 and 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Rule {
    /// It has this level before any flag.
    Always(u8),
    /// Its flag means this level, not 1, when it has no `=N`.
    Plain(u8),
    /// Another flag turns it on.
    By(Warning),
    /// Another flag gives it this level.
    ByAt(Warning, u8),
    /// Another flag turns it on, if that one has at least this level.
    FromLevel(Warning, u8),
    /// Two flags together turn it on.
    ByBoth(Warning, Warning),
}

pub(super) struct Row {
    pub warning: Warning,
    name: &'static str,
    pub rules: &'static [Rule],
}

macro_rules! warnings {
    ($($warning:ident $name:literal $rules:expr,)*) => {
        /// A kind of warning, or a group of them.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Warning { $($warning,)* }

        pub(super) const TABLE: &[Row] = {
            use {Rule::*, Warning::*};
            &[$(Row { warning: $warning, name: $name, rules: &$rules },)*]
        };
    };
}

warnings! {
    // On by default, with no flag of its own.
    Unnamed "" [Always(1)],
    // Likewise, but the standard demands it, so `-pedantic-errors` makes it an error.
    Required "" [Always(1)],

    All "all" [],
    Extra "extra" [],
    Implicit "implicit" [By(All)],
    Unused "unused" [By(All)],

    AbsoluteValue "absolute-value" [By(Extra)],
    Address "address" [By(All)],
    AddressOfPackedMember "address-of-packed-member" [Always(1)],
    AggregateReturn "aggregate-return" [],
    AggressiveLoopOptimizations "aggressive-loop-optimizations" [Always(1)],
    AllocSizeLargerThan "alloc-size-larger-than=" [Always(1)],
    Alloca "alloca" [],
    AllocaLargerThan "alloca-larger-than=" [],
    ArithConversion "arith-conversion" [],
    ArrayBounds "array-bounds" [By(All)],
    ArrayCompare "array-compare" [By(All)],
    ArrayParameter "array-parameter=" [ByAt(All, 2), Plain(2)],
    AttributeAlias "attribute-alias=" [Always(1)],
    AttributeWarning "attribute-warning" [Always(1)],
    Attributes "attributes" [Always(1)],
    BadFunctionCast "bad-function-cast" [],
    BidiChars "bidi-chars=" [Always(1), Plain(2)],
    BoolCompare "bool-compare" [By(All)],
    BoolOperation "bool-operation" [By(All)],
    BuiltinDeclarationMismatch "builtin-declaration-mismatch" [Always(1)],
    BuiltinMacroRedefined "builtin-macro-redefined" [Always(1)],
    CastAlign "cast-align" [],
    CastFunctionType "cast-function-type" [By(Extra)],
    CastQual "cast-qual" [],
    CharSubscripts "char-subscripts" [By(All)],
    Clobbered "clobbered" [By(Extra)],
    Comment "comment" [By(All)],
    Conversion "conversion" [],
    CoverageMismatch "coverage-mismatch" [Always(1)],
    Cpp "cpp" [Always(1)],
    DanglingElse "dangling-else" [By(Parentheses)],
    DanglingPointer "dangling-pointer=" [ByAt(All, 2), Plain(2)],
    DateTime "date-time" [],
    DeclarationAfterStatement "declaration-after-statement" [],
    DeprecatedDeclarations "deprecated-declarations" [Always(1)],
    DesignatedInit "designated-init" [Always(1)],
    DiscardedArrayQualifiers "discarded-array-qualifiers" [Always(1)],
    DiscardedQualifiers "discarded-qualifiers" [Always(1)],
    DivByZero "div-by-zero" [Always(1)],
    DoublePromotion "double-promotion" [],
    DuplicateDeclSpecifier "duplicate-decl-specifier" [By(All)],
    DuplicatedBranches "duplicated-branches" [],
    DuplicatedCond "duplicated-cond" [],
    EmptyBody "empty-body" [By(Extra)],
    EndifLabels "endif-labels" [Always(1)],
    EnumCompare "enum-compare" [By(All)],
    EnumConversion "enum-conversion" [By(Extra)],
    ExpansionToDefined "expansion-to-defined" [By(Extra), By(Pedantic)],
    FloatConversion "float-conversion" [By(Conversion)],
    FloatEqual "float-equal" [],
    Format "format" [By(All)],
    FormatContainsNul "format-contains-nul" [By(Format)],
    FormatExtraArgs "format-extra-args" [By(Format)],
    FormatNonliteral "format-nonliteral" [FromLevel(Format, 2)],
    FormatOverflow "format-overflow=" [By(Format)],
    FormatSecurity "format-security" [FromLevel(Format, 2)],
    FormatSignedness "format-signedness" [],
    FormatTruncation "format-truncation=" [By(Format)],
    FormatY2k "format-y2k" [FromLevel(Format, 2)],
    FormatZeroLength "format-zero-length" [By(Format)],
    FrameAddress "frame-address" [By(All)],
    FrameLargerThan "frame-larger-than=" [],
    FreeNonheapObject "free-nonheap-object" [Always(1), By(All)],
    IfNotAligned "if-not-aligned" [Always(1)],
    IgnoredQualifiers "ignored-qualifiers" [By(Extra)],
    ImplicitFallthrough "implicit-fallthrough" [ByAt(Extra, 3), Plain(3)],
    ImplicitFunctionDeclaration "implicit-function-declaration" [Always(1), By(Implicit)],
    ImplicitInt "implicit-int" [Always(1), By(Implicit)],
    IncompatiblePointerTypes "incompatible-pointer-types" [Always(1)],
    InfiniteRecursion "infinite-recursion" [By(All)],
    InitSelf "init-self" [],
    IntConversion "int-conversion" [Always(1)],
    IntInBoolContext "int-in-bool-context" [By(All)],
    IntToPointerCast "int-to-pointer-cast" [Always(1)],
    InvalidMemoryModel "invalid-memory-model" [Always(1)],
    JumpMissesInit "jump-misses-init" [],
    LogicalNotParentheses "logical-not-parentheses" [By(All)],
    LogicalOp "logical-op" [],
    LongLong "long-long" [By(Pedantic)],
    Main "main" [By(All), By(Pedantic)],
    MaybeUninitialized "maybe-uninitialized" [By(Uninitialized), By(All)],
    MemsetEltSize "memset-elt-size" [By(All)],
    MemsetTransposedArgs "memset-transposed-args" [By(All)],
    MisleadingIndentation "misleading-indentation" [By(All)],
    MismatchedDealloc "mismatched-dealloc" [By(All)],
    MissingAttributes "missing-attributes" [By(All)],
    MissingBraces "missing-braces" [By(All)],
    MissingDeclarations "missing-declarations" [],
    MissingFieldInitializers "missing-field-initializers" [By(Extra)],
    MissingIncludeDirs "missing-include-dirs" [],
    MissingParameterType "missing-parameter-type" [By(Extra)],
    MissingProfile "missing-profile" [Always(1)],
    MissingPrototypes "missing-prototypes" [],
    Multichar "multichar" [Always(1)],
    MultistatementMacros "multistatement-macros" [By(All)],
    NestedExterns "nested-externs" [],
    NonNull "nonnull" [By(All), By(Format)],
    NonNullCompare "nonnull-compare" [By(All)],
    Normalized "normalized=" [Always(2), Plain(2)],
    NullDereference "null-dereference" [],
    OldStyleDeclaration "old-style-declaration" [By(Extra)],
    OldStyleDefinition "old-style-definition" [],
    Overflow "overflow" [Always(1)],
    OverrideInit "override-init" [By(Extra)],
    OverrideInitSideEffects "override-init-side-effects" [Always(1)],
    PackedNotAligned "packed-not-aligned" [By(All)],
    Parentheses "parentheses" [By(All)],
    Pedantic "pedantic" [],
    PointerArith "pointer-arith" [By(Pedantic)],
    PointerCompare "pointer-compare" [Always(1)],
    PointerSign "pointer-sign" [By(All), By(Pedantic)],
    PointerToIntCast "pointer-to-int-cast" [Always(1)],
    Pragmas "pragmas" [Always(1)],
    PrioCtorDtor "prio-ctor-dtor" [Always(1)],
    Psabi "psabi" [Always(1)],
    RedundantDecls "redundant-decls" [],
    Restrict "restrict" [By(All)],
    ReturnLocalAddr "return-local-addr" [Always(1)],
    // The part of `-Wreturn-type` that the standard demands.
    ReturnMismatch "return-type" [Always(1)],
    ReturnType "return-type" [By(All)],
    ScalarStorageOrder "scalar-storage-order" [Always(1)],
    SequencePoint "sequence-point" [By(All)],
    Shadow "shadow" [],
    ShadowCompatibleLocal "shadow=compatible-local" [By(ShadowLocal)],
    ShadowLocal "shadow=local" [By(Shadow)],
    ShiftCountNegative "shift-count-negative" [Always(1)],
    ShiftCountOverflow "shift-count-overflow" [Always(1)],
    ShiftNegativeValue "shift-negative-value" [By(Extra)],
    ShiftOverflow "shift-overflow=" [Always(1)],
    SignCompare "sign-compare" [By(Extra)],
    SignConversion "sign-conversion" [By(Conversion)],
    SizeofArrayArgument "sizeof-array-argument" [Always(1)],
    SizeofArrayDiv "sizeof-array-div" [By(All)],
    SizeofPointerDiv "sizeof-pointer-div" [By(All)],
    SizeofPointerMemaccess "sizeof-pointer-memaccess" [By(All)],
    StackUsage "stack-usage=" [],
    StrictAliasing "strict-aliasing" [ByAt(All, 3), Plain(3)],
    StrictPrototypes "strict-prototypes" [],
    StringCompare "string-compare" [By(Extra)],
    StringopOverflow "stringop-overflow" [Always(2), ByAt(All, 2), Plain(2)],
    StringopOverread "stringop-overread" [Always(1), By(All)],
    StringopTruncation "stringop-truncation" [By(All)],
    SuggestAttributeFormat "suggest-attribute=format" [],
    Switch "switch" [By(All)],
    SwitchBool "switch-bool" [Always(1)],
    SwitchDefault "switch-default" [],
    SwitchEnum "switch-enum" [],
    SwitchOutsideRange "switch-outside-range" [Always(1)],
    SwitchUnreachable "switch-unreachable" [Always(1)],
    SyncNand "sync-nand" [Always(1)],
    TautologicalCompare "tautological-compare" [By(All)],
    Trampolines "trampolines" [],
    Trigraphs "trigraphs" [Always(1), By(All)],
    TypeLimits "type-limits" [By(Extra)],
    Undef "undef" [],
    Uninitialized "uninitialized" [By(All), By(Extra)],
    UnknownPragmas "unknown-pragmas" [By(All)],
    UnusedButSetParameter "unused-but-set-parameter" [ByBoth(Unused, Extra)],
    UnusedButSetVariable "unused-but-set-variable" [By(Unused)],
    UnusedConstVariable "unused-const-variable" [By(UnusedVariable), Plain(2)],
    UnusedFunction "unused-function" [By(Unused)],
    UnusedLabel "unused-label" [By(Unused)],
    UnusedLocalTypedefs "unused-local-typedefs" [By(Unused)],
    UnusedMacros "unused-macros" [],
    UnusedParameter "unused-parameter" [ByBoth(Unused, Extra)],
    UnusedResult "unused-result" [Always(1)],
    UnusedValue "unused-value" [By(Unused)],
    UnusedVariable "unused-variable" [By(Unused)],
    UseAfterFree "use-after-free" [ByAt(All, 2)],
    Varargs "varargs" [Always(1)],
    Vla "vla" [],
    VlaLargerThan "vla-larger-than=" [],
    VlaParameter "vla-parameter" [By(All)],
    VolatileRegisterVar "volatile-register-var" [By(All)],
    WriteStrings "write-strings" [],
    ZeroLengthBounds "zero-length-bounds" [By(All)],
}

/// Other spellings of a flag: the spelling, the name in the table, and the level that it stands for.
const ALIASES: &[(&str, &str, u8)] = &[
    ("bidi-chars=any", "bidi-chars", 2),
    ("bidi-chars=any,ucn", "bidi-chars", 4),
    ("bidi-chars=none", "bidi-chars", 0),
    ("bidi-chars=ucn", "bidi-chars", 3),
    ("bidi-chars=ucn,any", "bidi-chars", 4),
    ("bidi-chars=ucn,unpaired", "bidi-chars", 3),
    ("bidi-chars=unpaired", "bidi-chars", 1),
    ("bidi-chars=unpaired,ucn", "bidi-chars", 3),
    ("cast-align=strict", "cast-align", 2),
    ("comments", "comment", 1),
    ("missing-format-attribute", "suggest-attribute=format", 1),
    ("normalized=id", "normalized", 1),
    ("normalized=nfc", "normalized", 2),
    ("normalized=nfkc", "normalized", 3),
    ("normalized=none", "normalized", 0),
    ("shadow-compatible-local", "shadow=compatible-local", 1),
    ("shadow-local", "shadow=local", 1),
    ("shadow=global", "shadow", 1),
];

/// Takes a flag without its `-W` apart into a name and, if it gives one, a level.
pub(super) fn name_and_level(flag: &str) -> (&str, Option<u8>) {
    if let Some(&(_, name, level)) = ALIASES.iter().find(|&&(spelling, ..)| spelling == flag) {
        return (name, Some(level));
    }
    match flag.split_once('=') {
        Some((name, value)) if name.ends_with("-than") || name == "stack-usage" || value.is_empty() => (name, None),
        Some((name, value)) if value.starts_with(|first: char| first.is_ascii_digit()) => (name, value.parse().ok()),
        _ => (flag, None),
    }
}

impl Rule {
    /// Whether the flag of `group` has a say in this rule.
    pub fn depends_on(self, group: Warning) -> bool {
        match self {
            Rule::Always(_) | Rule::Plain(_) => false,
            Rule::By(other) | Rule::ByAt(other, _) | Rule::FromLevel(other, _) => other == group,
            Rule::ByBoth(first, second) => first == group || second == group,
        }
    }
}

impl Warning {
    /// The flag without its `-W`; empty if there is none.
    pub fn name(self) -> &'static str {
        TABLE[self as usize].name
    }

    /// The rows that have this name.
    pub(super) fn called(name: &str) -> impl Iterator<Item = Warning> {
        let rows = TABLE.iter().filter(move |row| !name.is_empty() && row.name.trim_end_matches('=') == name);
        rows.map(|row| row.warning)
    }

    /// The warnings that `-Wflag` turns on by itself: none if Weft does not check it.
    pub fn named(flag: &str) -> impl Iterator<Item = Warning> {
        let (name, level) = name_and_level(flag);
        let mut found: Vec<Warning> = Warning::called(name).collect();

        let mut next = 0;
        while let Some(&group) = found.get(next) {
            let is_member = |rule: &Rule| match *rule {
                Rule::FromLevel(other, least) => other == group && next == 0 && level >= Some(least),
                Rule::ByBoth(..) => false,
                _ => rule.depends_on(group),
            };
            for row in TABLE {
                if row.rules.iter().any(is_member) && !found.contains(&row.warning) {
                    found.push(row.warning);
                }
            }
            next += 1;
        }
        found.into_iter()
    }

    /// The level before any flag.
    pub(super) fn initial_level(self) -> u8 {
        match TABLE[self as usize].rules.first() {
            Some(&Rule::Always(level)) => level,
            _ => 0,
        }
    }

    /// The level that its flag means without `=N`.
    pub(super) fn plain_level(self) -> u8 {
        match TABLE[self as usize].rules.last() {
            Some(&Rule::Plain(level)) => level,
            _ => 1,
        }
    }

    /// Whether the standard demands this diagnostic, so that `-pedantic-errors` makes it an error.
    pub(super) fn is_required(self) -> bool {
        use Warning::*;
        matches!(
            self,
            Required
                | Pedantic
                | DiscardedQualifiers
                | EndifLabels
                | ImplicitFunctionDeclaration
                | ImplicitInt
                | IncompatiblePointerTypes
                | IntConversion
                | PointerSign
                | ReturnMismatch
        )
    }
}
