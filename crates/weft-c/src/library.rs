//! The functions of the C library whose type and meaning the compiler knows, each also spelt `__builtin_NAME`.
//!
//! A prototype is one letter for the result and one for each parameter, then `.` if it is variadic:
//!
//! | Letters | Types |
//! |---|---|
//! | `v i u l z q` | `void`, `int`, `unsigned`, `long`, `size_t`, `long long` |
//! | `p P s S A I` | `void *`, `const void *`, `char *`, `const char *`, `va_list`, `int *` |
//! | `F C R` | the function's floating type, its complex type, a pointer to the floating type |
//! | `e` | `long double` |

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use crate::types::FloatKind;
use crate::unit::GlobalFlags;

#[derive(Clone, Copy)]
pub struct LibraryFunction {
    pub name: &'static str,
    pub prototype: &'static str,
    pub float: FloatKind,
    pub flags: GlobalFlags,
    /// In ISO C. The other names are free for any use in a strict dialect.
    pub standard: bool,
}

const NONE: GlobalFlags = GlobalFlags::empty();
const NORETURN: GlobalFlags = GlobalFlags::NORETURN;
const PURE: GlobalFlags = GlobalFlags::PURE;
const CONST: GlobalFlags = GlobalFlags::CONST;
const MALLOC: GlobalFlags = GlobalFlags::MALLOC;

/// Functions with the same flags: names, each followed by its prototype.
type Group = (GlobalFlags, &'static str);

const STANDARD: &[Group] = &[
    (NORETURN, "abort v exit vi _Exit vi"),
    (MALLOC, "malloc pz calloc pzz aligned_alloc pzz"),
    (CONST, "abs ii labs ll llabs qq imaxabs ll"),
    (
        PURE,
        "memcmp iPPz memchr pPiz strlen zS strcmp iSS strncmp iSSz strchr sSi strrchr sSi strstr sSS strpbrk sSS \
         strspn zSS strcspn zSS isalnum ii isalpha ii isblank ii iscntrl ii isdigit ii isgraph ii islower ii \
         isprint ii ispunct ii isspace ii isupper ii isxdigit ii tolower ii toupper ii",
    ),
    (
        NONE,
        "free vp realloc ppz memcpy ppPz memmove ppPz memset ppiz strcpy ssS strncpy ssSz strcat ssS strncat ssSz \
         printf iS. fprintf ipS. sprintf isS. snprintf iszS. vprintf iSA vfprintf ipSA vsprintf isSA vsnprintf iszSA \
         scanf iS. fscanf ipS. sscanf iSS. puts iS putchar ii fputs iSp fputc iip putc iip fwrite zPzzp \
         strftime zszSP vscanf iSA vfscanf ipSA vsscanf iSSA iswalnum iu iswalpha iu iswblank iu iswcntrl iu \
         iswdigit iu iswgraph iu iswlower iu iswprint iu iswpunct iu iswspace iu iswupper iu iswxdigit iu towlower uu \
         towupper uu feclearexcept ii feraiseexcept ii fetestexcept ii fegetround i fesetround ii",
    ),
];

const EXTENSIONS: &[Group] = &[
    (NORETURN, "_exit vi"),
    (MALLOC, "strdup sS strndup sSz"),
    (CONST, "ffs ii ffsl il ffsll iq"),
    (PURE, "bcmp iPPz index sSi rindex sSi strnlen zSz strcasecmp iSS strncasecmp iSSz"),
    (
        NONE,
        "alloca pz bzero vpz bcopy vPpz mempcpy ppPz stpcpy ssS stpncpy ssSz fputs_unlocked iSp printf_unlocked iS. \
         fprintf_unlocked ipS. __memcpy_chk ppPzz __memmove_chk ppPzz __mempcpy_chk ppPzz __memset_chk ppizz \
         __strcpy_chk ssSz __stpcpy_chk ssSz __strcat_chk ssSz __strncpy_chk ssSzz __stpncpy_chk ssSzz \
         __strncat_chk ssSzz __sprintf_chk isizS. __snprintf_chk iszizS. __vsprintf_chk isizSA \
         __vsnprintf_chk iszizSA __printf_chk iiS. __fprintf_chk ipiS. __vprintf_chk iiSA __vfprintf_chk ipiSA \
         fputc_unlocked iip putc_unlocked iip putchar_unlocked ii fwrite_unlocked zPzzp isascii ii toascii ii \
         puts_unlocked iS gettext sS dgettext sSS dcgettext sSSi",
    ),
];

/// The rows of each function for `double`, `float`, `long double` and `_Float128`.
macro_rules! families {
    ($($flags:ident $prototype:literal: $($name:literal)*;)*) => {
        &[$($(($flags, $prototype, [$name, concat!($name, "f"), concat!($name, "l"), concat!($name, "f128")]),)*)*]
    };
}

const MATHEMATICS: &[(GlobalFlags, &str, [&str; 4])] = families! {
    CONST "FF": "fabs" "ceil" "floor" "trunc" "round";
    PURE "FF": "rint" "nearbyint";
    CONST "FFF": "copysign" "fmax" "fmin";
    CONST "FC": "creal" "cimag";
    CONST "CC": "conj" "cproj";
    NONE "FF": "sqrt" "cbrt" "exp" "exp2" "expm1" "log" "log2" "log10" "log1p" "logb" "sin" "cos" "tan" "asin" "acos"
        "atan" "sinh" "cosh" "tanh" "asinh" "acosh" "atanh" "erf" "erfc" "lgamma" "tgamma";
    NONE "FFF": "pow" "atan2" "fmod" "hypot" "fdim" "remainder" "nextafter";
    NONE "FFFF": "fma";
    NONE "FF": "exp10" "roundeven" "j0" "j1" "y0" "y1";
    NONE "FiF": "jn" "yn";
    NONE "vFRR": "sincos";
    NONE "FFi": "ldexp" "scalbn";
    NONE "FFl": "scalbln";
    NONE "FFe": "nexttoward";
    NONE "FFI": "frexp";
    NONE "FFR": "modf";
    NONE "FFFI": "remquo";
    NONE "iF": "ilogb";
    NONE "lF": "lrint" "lround";
    NONE "qF": "llrint" "llround";
    NONE "FC": "cabs" "carg";
    NONE "CC": "csqrt" "cexp" "clog" "csin" "ccos" "ctan" "casin" "cacos" "catan" "csinh" "ccosh" "ctanh" "casinh"
        "cacosh" "catanh";
    NONE "CCC": "cpow";
};

const MATHEMATICS_BEYOND_ISO: [&str; 9] = ["exp10", "sincos", "roundeven", "j0", "j1", "jn", "y0", "y1", "yn"];

static BY_NAME: LazyLock<FxHashMap<&str, LibraryFunction>> = LazyLock::new(|| {
    let mut table = FxHashMap::with_capacity_and_hasher(512, Default::default());
    for (groups, standard) in [(STANDARD, true), (EXTENSIONS, false)] {
        for &(flags, text) in groups {
            let mut words = text.split_ascii_whitespace();
            while let (Some(name), Some(prototype)) = (words.next(), words.next()) {
                table.insert(name, LibraryFunction { name, prototype, float: FloatKind::Double, flags, standard });
            }
        }
    }
    for &(flags, prototype, names) in MATHEMATICS {
        let floats = [FloatKind::Double, FloatKind::Float, FloatKind::LongDouble, FloatKind::Float128];
        for (name, float) in names.into_iter().zip(floats) {
            let standard = float != FloatKind::Float128 && !MATHEMATICS_BEYOND_ISO.contains(&names[0]);
            table.insert(name, LibraryFunction { name, prototype, float, flags, standard });
        }
    }
    table
});

pub fn find(name: &str) -> Option<LibraryFunction> {
    BY_NAME.get(name).copied()
}

/// Whether GCC takes a function of this name to return twice, whatever its declaration says.
pub fn returns_twice(name: &str) -> bool {
    matches!(
        name,
        "setjmp"
            | "_setjmp"
            | "__setjmp"
            | "sigsetjmp"
            | "_sigsetjmp"
            | "__sigsetjmp"
            | "savectx"
            | "vfork"
            | "getcontext"
    )
}
