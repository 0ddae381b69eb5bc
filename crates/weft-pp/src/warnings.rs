//! The warnings that Weft can give, and which of them the command line turns on.

/// What turns a warning on when it is not named.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Group {
    Always,
    All,
    Extra,
    Pedantic,
    Named,
}

macro_rules! warnings {
    ($($warning:ident $name:literal $group:ident,)*) => {
        /// A kind of warning. Its name and its group are GCC's.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Warning { $($warning,)* }

        const TABLE: &[(Warning, &str, Group)] = &[$((Warning::$warning, $name, Group::$group),)*];
    };
}

warnings! {
    // On by default, with no flag of its own.
    Unnamed "" Always,
    // Likewise, but the standard demands it, so `-pedantic-errors` makes it an error.
    Required "" Always,
    AggressiveLoopOptimizations "aggressive-loop-optimizations" Always,
    ArrayBounds "array-bounds" All,
    AttributeWarning "attribute-warning" Always,
    Attributes "attributes" Always,
    BuiltinDeclarationMismatch "builtin-declaration-mismatch" Always,
    BuiltinMacroRedefined "builtin-macro-redefined" Always,
    Cpp "cpp" Always,
    DateTime "date-time" Named,
    DeclarationAfterStatement "declaration-after-statement" Named,
    DeprecatedDeclarations "deprecated-declarations" Always,
    DiscardedQualifiers "discarded-qualifiers" Always,
    DivByZero "div-by-zero" Always,
    EndifLabels "endif-labels" Always,
    ImplicitFunctionDeclaration "implicit-function-declaration" Always,
    ImplicitInt "implicit-int" Always,
    IncompatiblePointerTypes "incompatible-pointer-types" Always,
    IntConversion "int-conversion" Always,
    IntToPointerCast "int-to-pointer-cast" Always,
    Multichar "multichar" Always,
    Overflow "overflow" Always,
    OverrideInit "override-init" Extra,
    Pedantic "pedantic" Pedantic,
    PointerSign "pointer-sign" All,
    PointerToIntCast "pointer-to-int-cast" Always,
    Pragmas "pragmas" Always,
    ReturnType "return-type" All,
    ShiftCountNegative "shift-count-negative" Always,
    ShiftCountOverflow "shift-count-overflow" Always,
    Undef "undef" Named,
    UnknownPragmas "unknown-pragmas" All,
    UnusedFunction "unused-function" All,
    UnusedLabel "unused-label" All,
    UnusedResult "unused-result" Always,
    UnusedVariable "unused-variable" All,
    Vla "vla" Named,
}

impl Warning {
    /// The flag without its `-W`; empty if there is none.
    pub fn name(self) -> &'static str {
        TABLE[self as usize].1
    }
}

/// The `-W` flags of the command line.
#[derive(Clone, Debug, Default)]
pub struct WarningOptions {
    pub all: bool,
    pub extra: bool,
    pub pedantic: bool,
}

impl WarningOptions {
    pub(crate) fn enabled(&self, warning: Warning) -> bool {
        match TABLE[warning as usize].2 {
            Group::Always => true,
            Group::All => self.all,
            Group::Extra => self.extra,
            Group::Pedantic => self.pedantic,
            Group::Named => false,
        }
    }
}
