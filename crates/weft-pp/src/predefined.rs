//! The macros that exist before the first line, and those of the command line, as the text of directives.

use std::io::Write;

use crate::options::{Input, MacroFlag, Options, Standard};

pub(crate) fn write_builtin(options: &Options, out: &mut Vec<u8>) {
    let dialect = options.dialect;
    if options.no_predefined {
        out.extend_from_slice(b"#define __STDC__ 1\n");
    } else {
        out.extend_from_slice(include_bytes!("predefined.h"));
        out.extend_from_slice(options.target.platform.macros.as_bytes());
    }
    let mut define = |name: &str, body: &dyn std::fmt::Display| _ = writeln!(out, "#define {name} {body}");
    define("__STDC_HOSTED__", &u8::from(!options.freestanding));
    if options.input == Input::Assembly {
        define("__ASSEMBLER__", &1);
    } else if let Some(version) = version_number(dialect.standard) {
        define("__STDC_VERSION__", &version);
    }
    if dialect.standard >= Standard::C11 || (dialect.gnu && dialect.standard == Standard::C99) {
        define("__STDC_UTF_16__", &1);
        define("__STDC_UTF_32__", &1);
    }
    for (value, name) in ["__STDC_EMBED_NOT_FOUND__", "__STDC_EMBED_FOUND__", "__STDC_EMBED_EMPTY__"].iter().enumerate()
    {
        define(name, &value);
    }
    if options.no_predefined {
        return;
    }
    if dialect.standard >= Standard::C23 {
        define("__BITINT_MAXWIDTH__", &u16::MAX);
    }
    define("__WEFT__", &1);
    define("__WEFT_VERSION__", &concat!('"', env!("CARGO_PKG_VERSION"), '"'));
    let [major, minor, patch] = options.claimed_gcc_version();
    if major != 0 {
        define("__GNUC__", &major);
        define("__GNUC_MINOR__", &minor);
        define("__GNUC_PATCHLEVEL__", &patch);
    }
    define("__VERSION__", &format_args!("\"{major}.{minor}.{patch} (weft {})\"", env!("CARGO_PKG_VERSION")));
    let gnu_inline = options.gnu89_inline.unwrap_or(dialect.standard < Standard::C99);
    define(if gnu_inline { "__GNUC_GNU_INLINE__" } else { "__GNUC_STDC_INLINE__" }, &1);
    if dialect.gnu {
        define("linux", &1);
        define("unix", &1);
    } else {
        define("__STRICT_ANSI__", &1);
    }
    let processors = options.target.processors;
    for name in options.feature_choice.macros(processors) {
        define(&name, &1);
    }
    let derived_macros = (processors.derived_macros)(options.feature_choice.enabled(processors));
    for (name, body) in options.flag_macros.iter().chain(&derived_macros) {
        _ = writeln!(out, "#undef {name}\n#define {name} {body}");
    }
}

fn version_number(standard: Standard) -> Option<&'static str> {
    match standard {
        Standard::C89 => None,
        Standard::C94 => Some("199409L"),
        Standard::C99 => Some("199901L"),
        Standard::C11 => Some("201112L"),
        Standard::C17 => Some("201710L"),
        Standard::C23 => Some("202311L"),
    }
}

pub(crate) fn write_command_line(options: &Options, out: &mut Vec<u8>) {
    for flag in &options.macros {
        let (MacroFlag::Define(text) | MacroFlag::Undefine(text)) = flag;
        let line = text.split(|byte| matches!(byte, b'\n' | b'\r')).next().unwrap_or_default();
        let parts: [&[u8]; 4] = match (flag, memchr::memchr(b'=', line)) {
            (MacroFlag::Undefine(_), _) => [b"#undef ", line, b"", b""],
            (MacroFlag::Define(_), Some(equals)) => [b"#define ", &line[..equals], b" ", &line[equals + 1..]],
            (MacroFlag::Define(_), None) => [b"#define ", line, b" ", b"1"],
        };
        out.extend(parts.concat());
        out.push(b'\n');
    }
}
