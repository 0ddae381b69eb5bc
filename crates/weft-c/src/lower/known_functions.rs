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
    matches!(name, "sin" | "cos" | "tan" | "atan" | "tanh" | "asinh" | "cbrt" | "erf" | "fma")
}

fn only_sets_errno(name: &str) -> bool {
    matches!(name, "sqrt" | "pow" | "exp" | "exp2" | "expm1" | "log" | "log2" | "log10" | "log1p" | "fmod" | "hypot")
        || matches!(name, "asin" | "acos" | "atan2" | "sinh" | "cosh" | "acosh" | "atanh" | "ldexp" | "lround")
}
