//! What the optimizer may assume about functions of the C library, beyond what their declarations say.

use weft_ir::{Attributes, Computation, SymbolData, Touches};

use crate::unit::Global;

/// States on a symbol all that is known of the library function of its name.
pub fn describe(data: &mut SymbolData, math_sets_errno: bool) {
    let (attributes, non_null) = assumptions(&data.name, math_sets_errno);
    data.attributes |= attributes | Attributes::LIBRARY;
    data.non_null_arguments = non_null;
    data.touches = touches(&data.name);
    data.computes = computation(&data.name);
    if let Some(factors) = size_arguments(&data.name) {
        data.size_arguments = factors;
    }
}

fn touches(name: &str) -> Option<Touches> {
    match name {
        "strlen" | "strnlen" => Some(Touches { read: 0b1, written: 0, borrowed: 0b1 }),
        "memcmp" | "strcmp" | "strncmp" => Some(Touches { read: 0b11, written: 0, borrowed: 0b11 }),
        "memchr" | "strchr" | "strrchr" => Some(Touches { read: 0b1, written: 0, borrowed: 0 }),
        "strcpy" | "strncpy" => Some(Touches { read: 0b10, written: 0b01, borrowed: 0b10 }),
        _ => None,
    }
}

pub fn computation(name: &str) -> Option<Computation> {
    match name {
        "strlen" => Some(Computation::StringLength),
        "strcmp" => Some(Computation::StringOrder),
        "strncmp" => Some(Computation::BoundedStringOrder),
        "memcmp" => Some(Computation::BytesOrder),
        "index" => Some(Computation::Strchr),
        "rindex" => Some(Computation::Strrchr),
        _ => Computation::from_name(name),
    }
}

/// Whether each call that is left after optimization is reported.
pub fn complains(global: &Global) -> bool {
    global.details.as_ref().is_some_and(|details| details.error.is_some() || details.warning.is_some())
}

/// A bit for each argument that is a factor in the size of what an allocator returns.
fn size_arguments(name: &str) -> Option<u32> {
    match name {
        "malloc" => Some(0b01),
        "calloc" => Some(0b11),
        "realloc" | "aligned_alloc" => Some(0b10),
        _ => None,
    }
}

/// The attributes of a library function, and a bit for each argument that must not be null.
///
/// Pointers that come with a length are left out: programs pass null with a length of zero, and C2y allows it.
pub fn assumptions(name: &str, math_sets_errno: bool) -> (Attributes, u32) {
    match name {
        "abort" => (Attributes::COLD, 0),
        "strlen" | "strchr" | "strrchr" | "index" | "rindex" | "strdup" => (Attributes::empty(), 0b1),
        "strcmp" | "strcasecmp" | "strstr" | "strspn" | "strcspn" | "strpbrk" => (Attributes::empty(), 0b11),
        "strcpy" | "stpcpy" | "strcat" => (Attributes::RETURNS_NON_NULL, 0b11),
        // They read the rounding mode.
        "lrint" | "lrintf" | "lrintl" | "llrint" | "llrintf" | "llrintl" if !math_sets_errno => (Attributes::PURE, 0),
        _ => {
            let is_const = |name| never_sets_errno(name) || !math_sets_errno && only_sets_errno(name);
            let is_const = is_const(name) || name.strip_suffix(['f', 'l']).is_some_and(is_const);
            (if is_const { Attributes::CONST } else { Attributes::empty() }, 0)
        }
    }
}

fn never_sets_errno(name: &str) -> bool {
    matches!(name, "atan" | "tanh" | "asinh" | "cbrt" | "erf" | "fma")
}

fn only_sets_errno(name: &str) -> bool {
    matches!(name, "sqrt" | "pow" | "exp" | "exp2" | "expm1" | "log" | "log2" | "log10" | "log1p" | "fmod" | "hypot")
        || matches!(name, "sin" | "cos" | "tan" | "lround" | "llround")
        || matches!(name, "asin" | "acos" | "atan2" | "sinh" | "cosh" | "acosh" | "atanh" | "ldexp")
}

/// Which arguments of a library function say how many bytes it may touch.
#[derive(Clone, Copy)]
pub enum Length {
    Argument(usize),
    /// The size of an item, and their number.
    Product(usize, usize),
}

/// The memory that a library function is told it may touch, by the numbers of its arguments.
pub struct Extent {
    pub written: Option<usize>,
    pub read: &'static [usize],
    pub length: Length,
    /// It handles a string, which ends within the member that it begins in.
    pub is_text: bool,
}

pub fn extent(name: &str) -> Option<Extent> {
    let (written, read, length, is_text): (_, &[usize], _, _) = match name {
        "memcpy" | "mempcpy" | "memmove" => (Some(0), &[1], Length::Argument(2), false),
        "memset" => (Some(0), &[], Length::Argument(2), false),
        "memcmp" | "bcmp" => (None, &[0, 1], Length::Argument(2), false),
        "memchr" => (None, &[0], Length::Argument(2), false),
        "bzero" => (Some(0), &[], Length::Argument(1), false),
        "bcopy" => (Some(1), &[0], Length::Argument(2), false),
        "strncpy" | "stpncpy" => (Some(0), &[], Length::Argument(2), true),
        "snprintf" | "vsnprintf" | "strftime" | "fgets" | "getcwd" => (Some(0), &[], Length::Argument(1), true),
        "read" | "pread" | "recv" | "readlink" => (Some(1), &[], Length::Argument(2), false),
        "write" | "pwrite" | "send" => (None, &[1], Length::Argument(2), false),
        "fread" => (Some(0), &[], Length::Product(1, 2), false),
        "fwrite" => (None, &[0], Length::Product(1, 2), false),
        _ => return None,
    };
    Some(Extent { written, read, length, is_text })
}

/// A bit for each argument that is read up to its terminator.
pub fn strings_read(name: &str) -> u32 {
    match name {
        "strlen" | "strchr" | "strrchr" | "strdup" | "puts" | "fputs" | "sscanf" => 0b01,
        "strcpy" | "stpcpy" => 0b10,
        "strcat" | "strcmp" | "strcasecmp" | "strstr" | "strspn" | "strcspn" | "strpbrk" => 0b11,
        _ => 0,
    }
}

/// A bit for each argument that draws a warning if it is null. The optimizer assumes less.
pub fn followed_pointers(name: &str) -> u32 {
    match name {
        "memset" | "memchr" | "puts" | "printf" | "vprintf" | "scanf" => 0b1,
        "fputc" | "putc" => 0b10,
        "memcpy" | "mempcpy" | "memmove" | "memcmp" | "strncpy" | "strncat" | "strncmp" => 0b11,
        "fputs" | "fprintf" | "vfprintf" | "sprintf" | "vsprintf" | "fscanf" | "sscanf" => 0b11,
        "snprintf" | "vsnprintf" => 0b100,
        _ => assumptions(name, true).1,
    }
}

/// Those with an [`extent`] that the compiler knows in no other way.
pub fn input_or_output(name: &str) -> Option<&'static str> {
    let names = ["fgets", "fread", "fwrite", "getcwd", "pread", "pwrite", "read", "readlink", "recv", "send", "write"];
    names.into_iter().find(|&known| known == name)
}
