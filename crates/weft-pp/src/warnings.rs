//! The warnings that Weft can give, and which of them the command line turns on.

/// What turns a warning on when it is not named.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Group {
    Always,
    All,
    Extra,
    AllAndExtra,
    AllOrExtra,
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
    AllocaLargerThan "alloca-larger-than=" Named,
    ArrayBounds "array-bounds" All,
    AttributeWarning "attribute-warning" Always,
    Attributes "attributes" Always,
    BuiltinDeclarationMismatch "builtin-declaration-mismatch" Always,
    BuiltinMacroRedefined "builtin-macro-redefined" Always,
    Cpp "cpp" Always,
    DanglingElse "dangling-else" All,
    DateTime "date-time" Named,
    DeclarationAfterStatement "declaration-after-statement" Named,
    DeprecatedDeclarations "deprecated-declarations" Always,
    DiscardedQualifiers "discarded-qualifiers" Always,
    DivByZero "div-by-zero" Always,
    EndifLabels "endif-labels" Always,
    Format "format" All,
    FormatExtraArgs "format-extra-args" All,
    FormatSecurity "format-security" Named,
    FormatZeroLength "format-zero-length" All,
    ImplicitFallthrough "implicit-fallthrough" Extra,
    ImplicitFunctionDeclaration "implicit-function-declaration" Always,
    ImplicitInt "implicit-int" Always,
    IncompatiblePointerTypes "incompatible-pointer-types" Always,
    IntConversion "int-conversion" Always,
    IntToPointerCast "int-to-pointer-cast" Always,
    LogicalNotParentheses "logical-not-parentheses" All,
    LongLong "long-long" Pedantic,
    MaybeUninitialized "maybe-uninitialized" AllOrExtra,
    MissingProfile "missing-profile" Always,
    Multichar "multichar" Always,
    NonNull "nonnull" All,
    NullDereference "null-dereference" Named,
    Overflow "overflow" Always,
    Parentheses "parentheses" All,
    Pedantic "pedantic" Pedantic,
    PointerArith "pointer-arith" Pedantic,
    PointerSign "pointer-sign" All,
    PointerToIntCast "pointer-to-int-cast" Always,
    Pragmas "pragmas" Always,
    Psabi "psabi" Always,
    // The part of `-Wreturn-type` that the standard demands.
    ReturnMismatch "return-type" Always,
    ReturnType "return-type" All,
    ShiftCountNegative "shift-count-negative" Always,
    ShiftCountOverflow "shift-count-overflow" Always,
    SignCompare "sign-compare" Extra,
    StringopOverflow "stringop-overflow" All,
    StringopOverread "stringop-overread" All,
    Switch "switch" All,
    Undef "undef" Named,
    Uninitialized "uninitialized" AllOrExtra,
    UnknownPragmas "unknown-pragmas" All,
    UnusedButSetParameter "unused-but-set-parameter" AllAndExtra,
    UnusedButSetVariable "unused-but-set-variable" All,
    UnusedConstVariable "unused-const-variable" All,
    UnusedFunction "unused-function" All,
    UnusedLabel "unused-label" All,
    UnusedLocalTypedefs "unused-local-typedefs" All,
    UnusedParameter "unused-parameter" AllAndExtra,
    UnusedResult "unused-result" Always,
    UnusedValue "unused-value" All,
    UnusedVariable "unused-variable" All,
    Vla "vla" Named,
    VlaLargerThan "vla-larger-than=" Named,
}

impl Warning {
    /// The flag without its `-W`; empty if there is none.
    pub fn name(self) -> &'static str {
        TABLE[self as usize].1
    }

    /// The warnings that `-Wname` stands for: none if Weft never gives it.
    pub fn named(name: &str) -> impl Iterator<Item = Warning> {
        TABLE.iter().filter(move |&&(_, own, group)| covers(name, own, group)).map(|row| row.0)
    }

    /// Whether the standard demands this diagnostic, so that `-pedantic-errors` makes it an error.
    fn is_required(self) -> bool {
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

fn covers(flag: &str, name: &str, group: Group) -> bool {
    match flag {
        "" => false,
        "all" => matches!(group, Group::All | Group::AllOrExtra),
        "extra" => matches!(group, Group::Extra | Group::AllOrExtra),
        "uninitialized" => name.ends_with("uninitialized"),
        "format" => name.starts_with("format") && group == Group::All,
        "parentheses" => name == "parentheses" || name == "dangling-else",
        "unused-variable" => name == "unused-variable" || name == "unused-const-variable",
        "implicit" => name == "implicit-int" || name == "implicit-function-declaration",
        "unused" => name.starts_with("unused-") && group == Group::All,
        _ => flag.trim_end_matches('=') == name.trim_end_matches('='),
    }
}

/// What becomes of a warning.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Level {
    Ignored,
    Warning,
    Error,
}

/// The flags of the command line that govern diagnostics.
#[derive(Clone, Debug)]
pub struct WarningOptions {
    pub all: bool,
    pub extra: bool,
    pub pedantic: bool,
    pub pedantic_errors: bool,
    /// `-w`
    pub silent: bool,
    /// `-Werror`
    pub as_errors: bool,
    pub in_system_headers: bool,
    /// Stop after this many errors.
    pub max_errors: usize,
    named_on: [Option<bool>; TABLE.len()],
    named_error: [Option<bool>; TABLE.len()],
    values: [Option<u64>; TABLE.len()],
}

impl Default for WarningOptions {
    fn default() -> Self {
        WarningOptions {
            all: false,
            extra: false,
            pedantic: false,
            pedantic_errors: false,
            silent: false,
            as_errors: false,
            in_system_headers: false,
            max_errors: weft_base::limits::ERRORS,
            named_on: [None; TABLE.len()],
            named_error: [None; TABLE.len()],
            values: [None; TABLE.len()],
        }
    }
}

impl WarningOptions {
    /// `-Wname` or `-Wno-name`. A warning's own flag wins over its group's, in either order.
    pub fn set(&mut self, name: &str, on: bool) {
        match name {
            "all" => self.all = on,
            "extra" => self.extra = on,
            "pedantic" => self.pedantic = on,
            "system-headers" => self.in_system_headers = on,
            _ => {
                for warning in Warning::named(name) {
                    let setting = &mut self.named_on[warning as usize];
                    if warning.name().trim_end_matches('=') == name || setting.is_none() {
                        *setting = Some(on);
                    }
                }
            }
        }
    }

    /// `-Werror=name` or `-Wno-error=name`.
    pub fn set_error(&mut self, name: &str, error: bool) {
        if error {
            self.set(name, true);
        }
        for warning in Warning::named(name) {
            self.named_error[warning as usize] = Some(error);
        }
    }

    /// The level or the size in `-Wname=value`.
    pub fn set_value(&mut self, name: &str, value: u64) {
        for warning in Warning::named(name) {
            self.values[warning as usize] = Some(value);
        }
    }

    /// Whether `-Wall` or its own flag asks for a warning, which some dialects give only then.
    pub(crate) fn requested(&self, warning: Warning) -> bool {
        self.named_on[warning as usize].unwrap_or(self.all)
    }

    pub fn value(&self, warning: Warning) -> Option<u64> {
        self.values[warning as usize]
    }

    pub(crate) fn level(&self, warning: Warning) -> Level {
        let by_group = match TABLE[warning as usize].2 {
            Group::Always => true,
            Group::All => self.all,
            Group::Extra => self.extra,
            Group::AllAndExtra => self.all && self.extra && self.named_on[Warning::UnusedValue as usize] != Some(false),
            Group::AllOrExtra => self.all || self.extra,
            Group::Pedantic => self.pedantic || self.pedantic_errors,
            Group::Named => false,
        };
        if !self.named_on[warning as usize].unwrap_or(by_group) {
            Level::Ignored
        } else if self.pedantic_errors && warning.is_required() {
            Level::Error
        } else if self.silent {
            Level::Ignored
        } else if self.named_error[warning as usize].unwrap_or(self.as_errors) {
            Level::Error
        } else {
            Level::Warning
        }
    }
}
