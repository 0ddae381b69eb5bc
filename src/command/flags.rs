//! The table of flags. Of those that fit an argument, the longest name wins.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;

use weft_c::Visibility;
use weft_ir::{CodeFlags, Sanitizers, TlsModel};
use weft_pp::{Dialect, MacroFlag, Standard};

use super::settings::{Argument, AuxiliaryFolder, DiagnosticsFormat, Product, Query, Settings, Stage, Target};
use super::spelling::{choose, number};
use super::values::{self, add_prefix, split_at_commas};
use super::{coverage, machine, page, sanitize, switches, warnings};
use crate::failure::Outcome;

#[derive(Clone, Copy)]
pub enum Action {
    /// The name is the whole argument.
    Plain(fn(&mut Settings)),
    /// A value follows the name in the same argument.
    Joined(fn(&mut Settings, &str) -> Outcome),
    /// Likewise, and it may be a file's name.
    JoinedRaw(fn(&mut Settings, &OsStr) -> Outcome),
    /// The value is in the same argument or the next; after a long name, an `=` may come between.
    Either(fn(&mut Settings, &str) -> Outcome),
    EitherRaw(fn(&mut Settings, &OsStr)),
    /// Any argument that starts with the name is not supported.
    Refused,
}

use Action::{Either, EitherRaw, Joined, JoinedRaw, Plain, Refused};

#[rustfmt::skip]
pub const FLAGS: &[(&str, Action)] = &[
    // What to make.
    ("-c", Plain(|s| s.stop_after(Stage::Object))),
    ("-S", Plain(|s| s.stop_after(Stage::Assembly))),
    ("-E", Plain(|s| s.stop_after(Stage::Preprocess))),
    ("--emit-ir", Plain(|s| s.stop_after(Stage::Ir))),
    ("--run", Plain(|s| s.run = Some(Vec::new()))),
    ("-o", EitherRaw(|s, path| s.output = Some(path.into()))),
    ("--output", EitherRaw(|s, path| s.output = Some(path.into()))),
    ("-dumpdir", EitherRaw(|s, prefix| s.auxiliary.folder = AuxiliaryFolder::Prefix(prefix.into()))),
    ("-dumpbase", EitherRaw(|s, name| s.auxiliary.base = Some(name.into()))),
    ("-dumpbase-ext", EitherRaw(|s, suffix| s.auxiliary.base_suffix = suffix.into())),
    ("-save-temps", Plain(|s| s.saves_temporaries = true)),
    ("-save-temps=", Joined(values::temporaries)),
    ("-x", Either(values::language)),
    ("-v", Plain(|s| s.verbose = true)),
    ("--verbose", Plain(|s| s.verbose = true)),
    ("-###", Plain(|s| s.dry_run = true)),
    ("-B", EitherRaw(|s, path| s.tool_folders.push(path.into()))),
    ("-specs", EitherRaw(|s, path| s.spec_files.push(path.into()))),
    ("-specs=", EitherRaw(|s, path| s.spec_files.push(path.into()))),
    ("--sysroot", EitherRaw(|s, path| s.preprocessor.sysroot = Some(path.into()))),

    // Questions.
    ("--help", Plain(|s| s.queries.push(Query::Help))),
    ("--version", Plain(|s| s.queries.push(Query::Version))),
    ("-dumpversion", Plain(|s| s.queries.push(Query::MajorVersion))),
    ("-dumpfullversion", Plain(|s| s.queries.push(Query::FullVersion))),
    ("-dumpmachine", Plain(|s| s.queries.push(Query::Target))),
    ("-print-multiarch", Plain(|s| s.queries.push(Query::Target))),
    ("-print-sysroot", Plain(|s| s.queries.push(Query::Sysroot))),
    ("-print-search-dirs", Plain(|s| s.queries.push(Query::SearchFolders))),
    ("-print-multi-directory", Plain(|s| s.queries.push(Query::Text(".")))),
    ("-print-multi-lib", Plain(|s| s.queries.push(Query::Text(".;")))),
    ("-print-multi-os-directory", Plain(|s| s.queries.push(Query::Text("../lib")))),
    ("-print-libgcc-file-name", Plain(|s| s.queries.push(Query::File("libgcc.a".into())))),
    ("-print-file-name=", EitherRaw(|s, name| s.queries.push(Query::File(name.into())))),
    ("-print-prog-name=", EitherRaw(|s, name| s.queries.push(Query::Program(name.into())))),

    // The preprocessor.
    ("-D", EitherRaw(|s, text| s.preprocessor.macros.push(MacroFlag::Define(text.as_bytes().into())))),
    ("-U", EitherRaw(|s, name| s.preprocessor.macros.push(MacroFlag::Undefine(name.as_bytes().into())))),
    ("-undef", Plain(|s| s.preprocessor.no_predefined = true)),
    ("-I", EitherRaw(|s, path| s.preprocessor.user_folders.push(path.into()))),
    ("-iquote", EitherRaw(|s, path| s.preprocessor.quote_folders.push(path.into()))),
    ("-isystem", EitherRaw(|s, path| s.preprocessor.system_folders.push(path.into()))),
    ("-idirafter", EitherRaw(|s, path| s.preprocessor.last_folders.push(path.into()))),
    ("-isysroot", EitherRaw(|s, path| s.preprocessor.sysroot = Some(path.into()))),
    ("--embed-dir", EitherRaw(|s, path| s.preprocessor.embed_folders.push(path.into()))),
    ("-include", EitherRaw(|s, path| s.preprocessor.forced_includes.push(path.into()))),
    ("-imacros", EitherRaw(|s, path| s.preprocessor.macro_files.push(path.into()))),
    ("-nostdinc", Plain(|s| s.preprocessor.no_standard_folders = true)),
    ("-trigraphs", Plain(|s| s.preprocessor.trigraphs = true)),
    ("-H", Plain(|s| s.preprocessor.lists_headers = true)),
    ("-P", Plain(|s| s.print_style.no_line_markers = true)),
    ("-C", Plain(|s| s.print_style.keep_comments = true)),
    ("-dD", Plain(|s| s.print_style.keep_definitions = true)),
    ("-dM", Plain(|s| s.print_style.only_definitions = true)),
    ("-dN", Plain(|s| (s.print_style.keep_definitions, s.print_style.only_macro_names) = (true, true))),
    ("-dI", Plain(|s| s.print_style.keep_includes = true)),
    ("-nostdinc++", Plain(|s| s.complaints.push("command-line option '-nostdinc++' is not valid for C".into()))),
    ("-M", Plain(|s| list_dependencies(s, Stage::Dependencies, false))),
    ("-MM", Plain(|s| list_dependencies(s, Stage::Dependencies, true))),
    ("-MD", Plain(|s| list_dependencies(s, Stage::Link, false))),
    ("-MMD", Plain(|s| list_dependencies(s, Stage::Link, true))),
    ("-MP", Plain(|s| s.dependencies.phony_headers = true)),
    ("-MG", Plain(|s| s.preprocessor.missing_headers_are_generated = true)),
    ("-MF", EitherRaw(|s, path| s.dependencies.file = Some(path.into()))),
    ("-MT", EitherRaw(|s, target| s.dependencies.targets.push(Target::Verbatim(target.into())))),
    ("-MQ", EitherRaw(|s, target| s.dependencies.targets.push(Target::Quoted(target.into())))),
    ("-fgnuc-version=", Joined(values::gnuc_version)),
    ("-fmacro-prefix-map=", JoinedRaw(|s, map| add_prefix(&mut s.preprocessor.prefix_map, map))),
    ("-fdebug-prefix-map=", JoinedRaw(|s, map| add_prefix(&mut s.debug_prefix_map, map))),
    ("-ffile-prefix-map=", JoinedRaw(|s, map| {
        add_prefix(&mut s.coverage.prefix_map, map)?;
        add_prefix(&mut s.preprocessor.prefix_map, map).and(add_prefix(&mut s.debug_prefix_map, map))
    })),

    // The language and its diagnostics.
    ("-std=", Joined(values::standard)),
    ("--std", Either(values::standard)),
    ("-ansi", Plain(|s| s.preprocessor.dialect = Dialect { standard: Standard::C89, gnu: false })),
    ("-pedantic", Plain(|s| s.preprocessor.warnings.set("pedantic", true))),
    ("-pedantic-errors", Plain(|s| s.preprocessor.warnings.set_pedantic_errors())),
    ("-w", Plain(|s| s.preprocessor.warnings.silent = true)),
    ("-W", Joined(warnings::apply)),
    ("-fmax-errors=", Joined(values::max_errors)),
    ("-fdiagnostics-format=", Joined(|s, format| {
        choose("-fdiagnostics-format=", format, &DiagnosticsFormat::NAMES).map(|format| s.diagnostics_format = format)
    })),
    ("--explain=", JoinedRaw(values::explain)),
    ("-fdiagnostics-color=", Joined(|s, when| {
        let choices = [("auto", None), ("always", Some(true)), ("never", Some(false))];
        choose("-fdiagnostics-color=", when, &choices).map(|colour| s.colour = colour)
    })),

    // The code.
    ("-O", Joined(values::level)),
    ("-g", Joined(values::debug)),
    ("-m", Joined(machine::apply)),
    ("-f", Joined(switches::apply)),
    ("-pthread", Plain(|s| s.pthread = true)),
    ("--param", Either(values::param)),
    ("-fpack-struct=", Joined(values::pack_struct)),
    ("-fsso-struct=", Joined(|s, order| {
        let choices = [("big-endian", true), ("little-endian", false), ("native", false)];
        choose("-fsso-struct=", order, &choices).map(|is_big| s.c.big_endian_records = is_big)
    })),
    ("-fvisibility=", Joined(|s, name| choose("-fvisibility=", name, &VISIBILITIES).map(|kind| s.c.visibility = kind))),
    ("-ftls-model=", Joined(|s, name| choose("-ftls-model=", name, &TLS_MODELS).map(|it| s.c.tls_model = Some(it)))),
    ("-fcf-protection=", Joined(values::cf_protection)),
    ("-fzero-call-used-regs=", Joined(values::zeroed_registers)),
    ("-fpatchable-function-entry=", Joined(values::patch_area)),
    ("-mlarge-data-threshold=", Joined(values::large_data_threshold)),
    ("-ffixed-", Joined(values::fixed_register)),
    ("-falign-functions=", Joined(values::function_alignment)),
    ("-fexcess-precision=", Joined(values::excess_precision)),
    ("-ffp-contract=", Joined(values::contraction)),
    ("-fstack-reuse=", Joined(values::stack_reuse)),
    ("-flto=", Joined(values::lto)),
    ("-ftrivial-auto-var-init=", Joined(|s, fill| {
        let fills = [("uninitialized", None), ("zero", Some(0)), ("pattern", Some(0xfe))];
        choose("-ftrivial-auto-var-init=", fill, &fills).map(|fill| s.c.variable_fill = fill)
    })),
    ("--passes=", Joined(values::passes)),
    ("--verify-each", Plain(|s| (s.optimizer.verify_each, s.backend.check_allocation) = (true, true))),
    ("--interpret", Plain(|s| s.interpret = Some(crate::interpret::DEFAULT_STEP_LIMIT))),
    ("--interpret=", Joined(|s, count| number("--interpret=", count).map(|count| s.interpret = Some(count)))),
    ("--fuel=", Joined(|s, count| number("--fuel=", count).map(|count| s.optimizer.fuel = Some(count)))),
    ("--html=", Joined(page::ask)),
    ("--stats", Plain(|s| s.stats = true)),

    // Coverage and profiles.
    ("-coverage", Plain(coverage::ask_for_coverage)),
    ("-pg", Plain(coverage::call_profiler)),
    ("-p", Plain(coverage::call_profiler)),
    ("-mfentry", Plain(|s| s.c.code_options.flags |= CodeFlags::FRAMELESS_PROFILER)),
    ("-mno-fentry", Plain(|s| s.c.code_options.flags -= CodeFlags::FRAMELESS_PROFILER)),
    ("-finstrument-functions-exclude-function-list=", Joined(coverage::exclude_names)),
    ("-finstrument-functions-exclude-file-list=", Joined(coverage::exclude_files)),
    ("-fsanitize-coverage=", Joined(|s, list| coverage::fuzzing_hooks(list).map(|it| s.c.fuzzing_hooks |= it))),
    ("-fno-sanitize-coverage=", Joined(|s, list| coverage::fuzzing_hooks(list).map(|it| s.c.fuzzing_hooks -= it))),
    ("-fprofile-generate=", JoinedRaw(coverage::generate_in)),
    ("-fprofile-use=", JoinedRaw(coverage::use_from)),
    ("-fauto-profile=", Joined(coverage::ask_for_samples)),
    ("-fprofile-dir=", JoinedRaw(coverage::set_folder)),
    ("-fprofile-update=", Joined(coverage::set_update)),
    ("-fprofile-note=", EitherRaw(|s, path| s.coverage.notes_path = Some(path.into()))),
    ("-fprofile-prefix-path=", EitherRaw(|s, path| s.coverage.prefix_path = Some(path.into()))),
    ("-fprofile-prefix-map=", JoinedRaw(|s, map| add_prefix(&mut s.coverage.prefix_map, map))),
    ("-fprofile-filter-files=", Joined(|s, list| coverage::patterns(list).map(|it| s.coverage.only_files = it))),
    ("-fprofile-exclude-files=", Joined(|s, list| coverage::patterns(list).map(|it| s.coverage.excluded_files = it))),

    // Sanitizers.
    ("-fsanitize=", Joined(sanitize::enable)),
    ("-fno-sanitize=", Joined(sanitize::disable)),
    ("-fsanitize-recover=", Joined(sanitize::recover)),
    ("-fno-sanitize-recover=", Joined(sanitize::do_not_recover)),
    ("-fsanitize-recover", Plain(|s| sanitize::recover_from_undefined(s, true))),
    ("-fno-sanitize-recover", Plain(|s| sanitize::recover_from_undefined(s, false))),
    ("-fsanitize-trap=", Joined(sanitize::trap)),
    ("-fno-sanitize-trap=", Joined(sanitize::do_not_trap)),
    ("-fsanitize-trap", Plain(|s| sanitize::trap_on_undefined(s, true))),
    ("-fno-sanitize-trap", Plain(|s| sanitize::trap_on_undefined(s, false))),
    ("-fsanitize-undefined-trap-on-error", Plain(|s| sanitize::trap_on_undefined(s, true))),
    ("-fno-sanitize-undefined-trap-on-error", Plain(|s| sanitize::trap_on_undefined(s, false))),
    ("-static-libasan", Plain(|s| s.linking.static_sanitizers |= Sanitizers::ADDRESS)),
    ("-static-liblsan", Plain(|s| s.linking.static_sanitizers |= Sanitizers::LEAK)),
    ("-static-libtsan", Plain(|s| s.linking.static_sanitizers |= Sanitizers::THREAD)),
    ("-static-libubsan", Plain(|s| s.linking.static_sanitizers |= Sanitizers::ANY_UNDEFINED)),

    // The assembler and the linker.
    ("-Wa,", EitherRaw(|s, words| s.assembler_arguments.extend(split_at_commas(words).map(Into::into)))),
    ("-Xassembler", EitherRaw(|s, word| s.assembler_arguments.push(word.into()))),
    ("-Wl,", EitherRaw(|s, words| s.pass_to_linker(split_at_commas(words)))),
    ("-Xlinker", EitherRaw(|s, word| s.pass_to_linker([word]))),
    ("-l", EitherRaw(|s, name| s.pass_to_linker([prefixed("-l", name)]))),
    ("-L", EitherRaw(|s, path| s.linking.folders.push(path.into()))),
    ("-z", EitherRaw(|s, word| s.pass_to_linker(["-z".as_ref(), word]))),
    ("-u", EitherRaw(|s, symbol| s.arguments.insert(0, Argument::LinkerFlag(prefixed("-u", symbol))))),
    ("-e", EitherRaw(|s, symbol| s.pass_to_linker(["-e".as_ref(), symbol]))),
    ("-T", EitherRaw(|s, script| s.pass_to_linker([prefixed("-T", script)]))),
    ("-s", Plain(|s| s.linking.strip = true)),
    ("-r", Plain(|s| s.linking.relocatable = true)),
    ("-shared", Plain(|s| s.linking.asked = Product::Shared)),
    ("-pie", Plain(|s| s.linking.asked = Product::PositionIndependent)),
    ("-no-pie", Plain(|s| s.linking.asked = Product::Fixed)),
    ("-static-pie", Plain(|s| s.linking.asked = Product::StaticPositionIndependent)),
    ("-static", Plain(|s| s.linking.is_static = true)),
    ("-static-libgcc", Plain(|s| s.linking.static_libgcc = true)),
    ("-shared-libgcc", Plain(|s| s.linking.static_libgcc = false)),
    ("-rdynamic", Plain(|s| s.linking.export_dynamic = true)),
    ("-export-dynamic", Plain(|s| s.linking.export_dynamic = true)),
    ("-nostartfiles", Plain(|s| s.linking.no_start_files = true)),
    ("-nodefaultlibs", Plain(|s| s.linking.no_default_libraries = true)),
    ("-nolibc", Plain(|s| s.linking.no_c_library = true)),
    ("-nostdlib", Plain(|s| (s.linking.no_start_files, s.linking.no_default_libraries) = (true, true))),
    ("-fuse-ld=", Joined(|s, name| {
        let linkers = ["bfd", "gold", "lld", "mold"].map(|name| (name, name));
        choose("-fuse-ld=", name, &linkers).map(|name| s.linking.linker = format!("ld.{name}"))
    })),

    // Not to be taken for a folder.
    ("-I-", Refused),
];

const VISIBILITIES: [(&str, Visibility); 4] = [
    ("default", Visibility::Default),
    ("protected", Visibility::Protected),
    ("hidden", Visibility::Hidden),
    ("internal", Visibility::Internal),
];

const TLS_MODELS: [(&str, TlsModel); 4] = [
    ("global-dynamic", TlsModel::GlobalDynamic),
    ("local-dynamic", TlsModel::LocalDynamic),
    ("initial-exec", TlsModel::InitialExec),
    ("local-exec", TlsModel::LocalExec),
];

fn prefixed(flag: &str, value: &OsStr) -> OsString {
    [flag.as_ref(), value].into_iter().collect()
}

fn list_dependencies(settings: &mut Settings, stage: Stage, skip_system_headers: bool) {
    settings.stop_after(stage);
    settings.dependencies.wanted = true;
    settings.dependencies.skip_system_headers = skip_system_headers;
}

/// The text of `--help`.
pub fn help() -> String {
    let switches: Vec<String> = switches::all().map(|switch| format!("-f{}", switch.0)).collect();
    let lines: String = switches.chunks(4).map(|names| format!("  {}\n", names.join("  "))).collect();
    format!("{}\nSwitches, each with a -fno- form:\n{lines}", include_str!("help.txt"))
}

#[cfg(test)]
mod tests {
    use super::{FLAGS, switches};

    #[test]
    fn the_manual_names_every_flag() {
        let manual = include_str!("../../docs/options.md").replace("-fno-", "-f");
        let switches = switches::all().map(|switch| format!("-f{}", switch.0));
        let mut names: Vec<String> = FLAGS.iter().map(|flag| flag.0.to_owned()).chain(switches).collect();
        names.retain(|name| !manual.contains(&format!("`{}", name.replace("-fno-", "-f"))));
        assert_eq!(names, [""; 0]);
    }
}
