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

use crate::types::FloatKind;
use crate::unit::GlobalFlags;

#[derive(Clone, Copy)]
pub struct LibraryFunction {
    pub name: &'static str,
    pub prototype: &'static [u8],
    pub float: FloatKind,
    pub flags: GlobalFlags,
    /// In ISO C. The other names are free for any use in a strict dialect.
    pub standard: bool,
}

impl LibraryFunction {
    /// The letter of its result.
    pub fn result(self) -> u8 {
        self.prototype[0]
    }

    /// The letters of its parameters.
    pub fn parameters(self) -> &'static [u8] {
        let letters = &self.prototype[1..];
        letters.strip_suffix(b".").unwrap_or(letters)
    }

    pub fn is_variadic(self) -> bool {
        self.prototype.ends_with(b".")
    }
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

type Family = (GlobalFlags, &'static str, [&'static str; 4]);

const MATHEMATICS: &[Family] = families! {
    CONST "FF": "fabs" "ceil" "floor" "trunc" "round";
    PURE "FF": "rint" "nearbyint";
    CONST "FFF": "copysign" "fmax" "fmin";
    CONST "FC": "creal" "cimag";
    CONST "CC": "conj" "cproj";
    NONE "FF": "sqrt" "cbrt" "exp" "exp2" "expm1" "log" "log2" "log10" "log1p" "logb" "sin" "cos" "tan" "asin" "acos"
        "atan" "sinh" "cosh" "tanh" "asinh" "acosh" "atanh" "erf" "erfc" "lgamma" "tgamma";
    NONE "FFF": "pow" "atan2" "fmod" "hypot" "fdim" "remainder" "nextafter";
    NONE "FFFF": "fma";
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

const MATHEMATICS_BEYOND_ISO: &[Family] = families! {
    NONE "FF": "exp10" "roundeven" "j0" "j1" "y0" "y1";
    NONE "FiF": "jn" "yn";
    NONE "vFRR": "sincos";
};

/// A hash table with linear probing, built while Weft is compiled. It holds no pointers, so a run pays nothing for it.
struct Table {
    /// One more than the number of a row, or zero where the slot is free.
    slots: [u16; Table::SLOTS],
    rows: [Row; Table::ROWS],
    row_count: usize,
}

#[derive(Clone, Copy)]
struct Row {
    name: Word<19>,
    prototype: Word<8>,
    float: FloatKind,
    flags: GlobalFlags,
    standard: bool,
}

/// A short text that is stored in place.
#[derive(Clone, Copy)]
struct Word<const ROOM: usize> {
    bytes: [u8; ROOM],
    length: u8,
}

impl<const ROOM: usize> Word<ROOM> {
    const fn new(text: &[u8]) -> Self {
        let mut bytes = [0; ROOM];
        bytes.split_at_mut(text.len()).0.copy_from_slice(text);
        Word { bytes, length: text.len() as u8 }
    }

    const fn text(&self) -> &[u8] {
        self.bytes.split_at(self.length as usize).0
    }
}

static BY_NAME: Table = {
    let unused =
        Row { name: Word::new(b""), prototype: Word::new(b""), float: FloatKind::Double, flags: NONE, standard: false };
    let mut table = Table { slots: [0; Table::SLOTS], rows: [unused; Table::ROWS], row_count: 0 };
    table.add_groups(STANDARD, true);
    table.add_groups(EXTENSIONS, false);
    table.add_families(MATHEMATICS, true);
    table.add_families(MATHEMATICS_BEYOND_ISO, false);
    table
};

// A `const fn` cannot use iterators, hence the `while` loops.
impl Table {
    const SLOTS: usize = 2048;
    const ROWS: usize = 512;

    const fn first_slot(mut name: &[u8]) -> usize {
        let mut hash = 0usize;
        while let [byte, rest @ ..] = name {
            hash = hash.wrapping_mul(37).wrapping_add(*byte as usize);
            name = rest;
        }
        hash % Table::SLOTS
    }

    const fn add(&mut self, row: Row) {
        let mut slot = Table::first_slot(row.name.text());
        while self.slots[slot] != 0 {
            slot = (slot + 1) % Table::SLOTS;
        }
        self.rows[self.row_count] = row;
        self.row_count += 1;
        self.slots[slot] = self.row_count as u16;
    }

    const fn add_groups(&mut self, mut groups: &[Group], standard: bool) {
        while let [(flags, text), later @ ..] = groups {
            let mut text = text.as_bytes();
            while !text.is_empty() {
                let name = Word::new(take_word(&mut text));
                let prototype = Word::new(take_word(&mut text));
                self.add(Row { name, prototype, float: FloatKind::Double, flags: *flags, standard });
            }
            groups = later;
        }
    }

    const fn add_families(&mut self, mut families: &[Family], standard: bool) {
        while let [(flags, prototype, [double, float, long_double, quad]), later @ ..] = families {
            let name = Word::new(double.as_bytes());
            let prototype = Word::new(prototype.as_bytes());
            let row = Row { name, prototype, float: FloatKind::Double, flags: *flags, standard };
            self.add(row);
            self.add(Row { name: Word::new(float.as_bytes()), float: FloatKind::Float, ..row });
            self.add(Row { name: Word::new(long_double.as_bytes()), float: FloatKind::LongDouble, ..row });
            self.add(Row { name: Word::new(quad.as_bytes()), float: FloatKind::Float128, standard: false, ..row });
            families = later;
        }
    }
}

/// Takes a word, and the spaces after it, off the front of the text.
const fn take_word<'a>(text: &mut &'a [u8]) -> &'a [u8] {
    let mut length = 0;
    while length < text.len() && text[length] != b' ' {
        length += 1;
    }
    let (word, rest) = text.split_at(length);
    *text = rest.trim_ascii_start();
    word
}

pub fn find(name: &str) -> Option<LibraryFunction> {
    let mut slot = Table::first_slot(name.as_bytes());
    loop {
        let row = &BY_NAME.rows[usize::from(BY_NAME.slots[slot].checked_sub(1)?)];
        if row.name.text() == name.as_bytes() {
            let name = str::from_utf8(row.name.text()).expect("it equals a string");
            let Row { float, flags, standard, .. } = *row;
            return Some(LibraryFunction { name, prototype: row.prototype.text(), float, flags, standard });
        }
        slot = (slot + 1) % Table::SLOTS;
    }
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_row_is_found_by_its_own_name() {
        for row in &BY_NAME.rows[..BY_NAME.row_count] {
            let name = str::from_utf8(row.name.text()).unwrap();
            let found = find(name).unwrap();
            assert_eq!((found.prototype, found.float), (row.prototype.text(), row.float), "{name}");
        }
        assert!(find("").is_none() && find("memcp").is_none());
    }
}
