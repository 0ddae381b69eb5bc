//! The arguments of the C library's functions that GCC reports if they are null, whatever a header declares.

/// A bit for each parameter, which counts only if it is a pointer.
pub fn non_null_parameters(name: &str) -> u32 {
    let name = name.trim_end_matches("_unlocked");
    match name {
        "snprintf" | "vsnprintf" => 0b100,
        "__snprintf_chk" | "__vsnprintf_chk" => 0b10000,
        "printf" | "vprintf" | "scanf" | "vscanf" => 0b1,
        "__printf_chk" | "__vprintf_chk" => 0b10,
        "fprintf" | "vfprintf" | "sprintf" | "vsprintf" | "fscanf" | "vfscanf" | "sscanf" | "vsscanf" => 0b11,
        "__fprintf_chk" | "__vfprintf_chk" => 0b101,
        "__sprintf_chk" | "__vsprintf_chk" => 0b1001,
        "strftime" => 0b100,
        "puts" | "fputs" | "fputc" | "putc" | "fwrite" | "bcmp" | "bcopy" | "bzero" | "index" | "rindex" => u32::MAX,
        _ if ["mem", "str", "stp"].iter().any(|stem| name.trim_start_matches('_').starts_with(stem)) => u32::MAX,
        _ => 0,
    }
}
