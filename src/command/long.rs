//! GCC's long spellings of flags, such as `--define-macro=X` for `-DX`.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;

/// How a long flag takes a value, and how the short one gets it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Value {
    None,
    /// After `=` or in the next argument. The short flag has it in the next argument.
    Separate,
    /// Likewise, but it is joined to the short flag.
    Joined,
    /// After `=`, or left out.
    Optional,
}

#[rustfmt::skip]
pub const LONG_FLAGS: &[(&str, &str, Value)] = &[
    ("--all-warnings", "-Wall", Value::None),
    ("--assemble", "-S", Value::None),
    ("--comments", "-C", Value::None),
    ("--compile", "-c", Value::None),
    ("--debug", "-g", Value::Optional),
    ("--define-macro", "-D", Value::Separate),
    ("--dependencies", "-M", Value::None),
    ("--dump", "-d", Value::Joined),
    ("--entry", "-e", Value::Separate),
    ("--extra-warnings", "-Wextra", Value::None),
    ("--for-assembler", "-Xassembler", Value::Separate),
    ("--for-linker", "-Xlinker", Value::Separate),
    ("--force-link", "-u", Value::Separate),
    ("--include-directory", "-I", Value::Separate),
    ("--include-directory-after", "-idirafter", Value::Separate),
    ("--language", "-x", Value::Separate),
    ("--library-directory", "-L", Value::Separate),
    ("--machine", "-m", Value::Joined),
    ("--no-line-commands", "-P", Value::None),
    ("--no-standard-includes", "-nostdinc", Value::None),
    ("--no-standard-libraries", "-nostdlib", Value::None),
    ("--no-warnings", "-w", Value::None),
    ("--optimize", "-O", Value::Optional),
    ("--prefix", "-B", Value::Separate),
    ("--preprocess", "-E", Value::None),
    ("--print-file-name", "-print-file-name=", Value::Joined),
    ("--print-missing-file-dependencies", "-MG", Value::None),
    ("--print-prog-name", "-print-prog-name=", Value::Joined),
    ("--trace-includes", "-H", Value::None),
    ("--undefine-macro", "-U", Value::Separate),
    ("--user-dependencies", "-MM", Value::None),
    ("--write-dependencies", "-MD", Value::None),
    ("--write-user-dependencies", "-MMD", Value::None),
];

/// Whole families: `--warn-unused` is `-Wunused`.
pub const LONG_PREFIXES: &[(&str, &str)] = &[("--machine-", "-m"), ("--warn-", "-W")];

/// The short spelling of a long flag in the tables. Its value may be taken from `rest`, or be left there for it.
pub fn shorten(argument: &OsStr, rest: &mut Vec<OsString>) -> Option<OsString> {
    let bytes = argument.as_bytes();
    let joined = |short: &str, value: &[u8]| OsStr::from_bytes(&[short.as_bytes(), value].concat()).to_owned();
    let mut parts = bytes.splitn(2, |&byte| byte == b'=');
    let name = parts.next()?;
    let Some(&(_, short, kind)) = LONG_FLAGS.iter().find(|row| row.0.as_bytes() == name) else {
        let in_family = |&(long, short): &(&str, &str)| Some(joined(short, bytes.strip_prefix(long.as_bytes())?));
        return LONG_PREFIXES.iter().find_map(in_family);
    };
    match (kind, parts.next()) {
        (Value::None, Some(_)) => None,
        (Value::None | Value::Separate | Value::Optional, None) => Some(short.into()),
        (Value::Separate, Some(value)) => {
            rest.push(OsStr::from_bytes(value).into());
            Some(short.into())
        }
        (Value::Joined | Value::Optional, Some(value)) => Some(joined(short, value)),
        (Value::Joined, None) => Some(joined(short, rest.pop()?.as_bytes())),
    }
}
