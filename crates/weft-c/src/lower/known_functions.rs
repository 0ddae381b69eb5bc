//! What the optimizer may assume about functions of the C library, beyond what their declarations say.

use weft_ir::Attributes;

/// The attributes of a library function, and a bit for each argument that must not be null.
///
/// Pointers that come with a length are left out: programs pass null with a length of zero, and C2y allows it.
pub fn assumptions(name: &str, math_sets_errno: bool) -> (Attributes, u32) {
    match name {
        "abort" => (Attributes::COLD, 0),
        "strlen" | "strchr" | "strrchr" | "index" | "rindex" | "strdup" => (Attributes::empty(), 0b1),
        "strcmp" | "strcasecmp" | "strstr" | "strspn" | "strcspn" | "strpbrk" => (Attributes::empty(), 0b11),
        "strcpy" | "stpcpy" | "strcat" => (Attributes::RETURNS_NON_NULL, 0b11),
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
        || matches!(name, "sin" | "cos" | "tan")
        || matches!(name, "asin" | "acos" | "atan2" | "sinh" | "cosh" | "acosh" | "atanh" | "ldexp" | "lround")
}

/// Which arguments of a library function say how many bytes it may touch.
#[derive(Clone, Copy)]
pub enum Length {
    Argument(usize),
    /// The size of an item, and their number.
    Product(usize, usize),
    /// A string, with its terminator.
    String(usize),
}

/// The memory that a library function is told it may touch, by the numbers of its arguments.
pub struct Extent {
    pub written: Option<usize>,
    pub read: Option<usize>,
    pub length: Length,
    /// It handles a string, which ends within the member that it begins in.
    pub is_text: bool,
}

pub fn extent(name: &str) -> Option<Extent> {
    let (written, read, length, is_text) = match name {
        "memcpy" | "mempcpy" | "memmove" => (Some(0), Some(1), Length::Argument(2), false),
        "memset" => (Some(0), None, Length::Argument(2), false),
        "bzero" => (Some(0), None, Length::Argument(1), false),
        "bcopy" => (Some(1), Some(0), Length::Argument(2), false),
        "strcpy" | "stpcpy" | "strcat" => (Some(0), None, Length::String(1), true),
        "strncpy" | "stpncpy" => (Some(0), None, Length::Argument(2), true),
        "snprintf" | "vsnprintf" | "fgets" | "getcwd" => (Some(0), None, Length::Argument(1), true),
        "read" | "pread" | "recv" | "readlink" => (Some(1), None, Length::Argument(2), false),
        "write" | "pwrite" | "send" => (None, Some(1), Length::Argument(2), false),
        "fread" => (Some(0), None, Length::Product(1, 2), false),
        "fwrite" => (None, Some(0), Length::Product(1, 2), false),
        _ => return None,
    };
    Some(Extent { written, read, length, is_text })
}

/// Those with an [`extent`] that the compiler knows in no other way.
pub fn input_or_output(name: &str) -> Option<&'static str> {
    let names = ["fgets", "fread", "fwrite", "getcwd", "pread", "pwrite", "read", "readlink", "recv", "send", "write"];
    names.into_iter().find(|&known| known == name)
}
