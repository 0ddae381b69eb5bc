//! The reserved words. They are interned first, so a small name number is all it takes to recognise one.

use weft_pp::{Dialect, Standard};

/// In which dialects a spelling is reserved.
#[derive(Clone, Copy)]
enum Since {
    Always,
    C99,
    C23,
    Gnu,
    GnuOrC99,
    GnuOrC23,
}

macro_rules! keywords {
    ($($keyword:ident: $($spelling:literal $since:ident)|+,)*) => {
        /// Ordered so that those which can begin a type name come first, and then the other declaration specifiers.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        pub enum Keyword { $($keyword,)* }

        pub const SPELLINGS: &[&str] = &[$($($spelling,)+)*];
        const MEANINGS: &[(Keyword, Since)] = &[$($((Keyword::$keyword, Since::$since),)+)*];
    };
}

keywords! {
    Void: "void" Always,
    Bool: "_Bool" Always | "bool" C23,
    Char: "char" Always,
    Short: "short" Always,
    Int: "int" Always,
    Long: "long" Always,
    Int128: "__int128" Always | "__int128__" Always,
    BitInt: "_BitInt" C23,
    Float: "float" Always,
    Double: "double" Always,
    Float16: "_Float16" Always,
    Float32: "_Float32" Always,
    Float32x: "_Float32x" Always,
    Float64: "_Float64" Always,
    Float64x: "_Float64x" Always,
    Float128: "_Float128" Always,
    UnsupportedType: "_Float128x" Always | "_Decimal32" Always | "_Decimal64" Always
        | "_Decimal128" Always | "_Imaginary" Always,
    Signed: "signed" Always | "__signed" Always | "__signed__" Always,
    Unsigned: "unsigned" Always,
    Complex: "_Complex" Always | "__complex" Always | "__complex__" Always,
    Struct: "struct" Always,
    Union: "union" Always,
    Enum: "enum" Always,
    Typeof: "typeof" GnuOrC23 | "__typeof" Always | "__typeof__" Always,
    TypeofUnqual: "typeof_unqual" C23 | "__typeof_unqual__" Always,
    Const: "const" Always | "__const" Always | "__const__" Always,
    Volatile: "volatile" Always | "__volatile" Always | "__volatile__" Always,
    FirstSegment: "__seg_fs" Always,
    SecondSegment: "__seg_gs" Always,
    Restrict: "restrict" C99 | "__restrict" Always | "__restrict__" Always,
    Atomic: "_Atomic" Always,
    Alignas: "_Alignas" Always | "alignas" C23,
    Attribute: "__attribute__" Always | "__attribute" Always,

    AutoType: "__auto_type" Always,
    Typedef: "typedef" Always,
    Extern: "extern" Always,
    Static: "static" Always,
    Auto: "auto" Always,
    Register: "register" Always,
    ThreadLocal: "_Thread_local" Always | "__thread" Always | "thread_local" C23,
    Constexpr: "constexpr" C23,
    Inline: "inline" GnuOrC99 | "__inline" Always | "__inline__" Always,
    Noreturn: "_Noreturn" Always,

    StaticAssert: "_Static_assert" Always | "static_assert" C23,
    Extension: "__extension__" Always,
    Label: "__label__" Always,
    Asm: "asm" Gnu | "__asm" Always | "__asm__" Always,
    If: "if" Always,
    Else: "else" Always,
    Switch: "switch" Always,
    Case: "case" Always,
    Default: "default" Always,
    While: "while" Always,
    Do: "do" Always,
    For: "for" Always,
    Goto: "goto" Always,
    Break: "break" Always,
    Continue: "continue" Always,
    Return: "return" Always,
    Sizeof: "sizeof" Always,
    Alignof: "_Alignof" Always | "alignof" C23,
    GnuAlignof: "__alignof" Always | "__alignof__" Always,
    Real: "__real" Always | "__real__" Always,
    Imag: "__imag" Always | "__imag__" Always,
    Generic: "_Generic" Always,
    True: "true" C23,
    False: "false" C23,
    Nullptr: "nullptr" C23,
    FunctionName: "__func__" Always | "__FUNCTION__" Always | "__PRETTY_FUNCTION__" Always,
    VaArg: "__builtin_va_arg" Always,
    Offsetof: "__builtin_offsetof" Always,
    TypesCompatible: "__builtin_types_compatible_p" Always,
    ChooseExpr: "__builtin_choose_expr" Always,
    ConvertVector: "__builtin_convertvector" Always,
}

impl Keyword {
    pub fn begins_type_name(self) -> bool {
        self <= Keyword::Attribute
    }

    pub fn begins_declaration(self) -> bool {
        self <= Keyword::Noreturn
    }
}

/// What each of the first names means in a dialect.
pub type KeywordTable = [Option<Keyword>; SPELLINGS.len()];

pub fn table(dialect: Dialect) -> KeywordTable {
    std::array::from_fn(|index| {
        let (keyword, since) = MEANINGS[index];
        let reserved = match since {
            Since::Always => true,
            Since::C99 => dialect.standard >= Standard::C99,
            Since::C23 => dialect.standard >= Standard::C23,
            Since::Gnu => dialect.gnu,
            Since::GnuOrC99 => dialect.gnu || dialect.standard >= Standard::C99,
            Since::GnuOrC23 => dialect.gnu || dialect.standard >= Standard::C23,
        };
        if reserved { Some(keyword) } else { None }
    })
}
