//! Each header shows the names that GCC's shows, no more and no fewer, and none needs more features than in GCC.
//! The names of features that Weft lacks are refused.

use std::collections::{BTreeMap, BTreeSet};

use libtest_mimic::{Failed, Trial};
use weft_target::intrinsics::Visibility;
use weft_target::x86_64::features::SSE3;
use weft_target::{DEFAULT, Features};

use crate::bench::{Bench, WEFT};

/// Those that a program may include by themselves, without `intrin.h`.
const HEADERS: &str = "mm xmm emm pmm tmm smm nmm wmm amm popcnt mwait mwaitx clzero x86gpr imm x86";

/// GCC has it only in 32-bit code.
const ONLY_OURS: [&str; 1] = ["_mulx_u32"];

pub fn trials() -> Vec<Trial> {
    let trial = |stem| Trial::test(format!("intrinsics/headers/{stem}intrin"), move || check(stem));
    HEADERS.split(' ').map(trial).collect()
}

fn check(stem: &str) -> Result<(), Failed> {
    let bench = Bench::new();
    bench.write("header.c", format!("#include <{stem}intrin.h>\n"));
    let text_from = |compiler| bench.run([compiler, "-O2", "-E", "-dD", "header.c"]).succeeded(compiler);
    let theirs = names_of_gcc(&text_from("gcc")?.stdout);
    let ours = text_from(WEFT)?.stdout;

    let mut faults = Vec::new();
    let mut our_names: BTreeSet<&str> = ours.lines().filter_map(macro_name).collect();
    let shown = pragma_strings(&ours, "#pragma weft intrinsics");
    for row in DEFAULT.intrinsics.all() {
        let Visibility::Header(header) = row.visibility() else { continue };
        if !shown.contains(&DEFAULT.intrinsics.header_name(header)) {
            continue;
        }

        our_names.insert(row.name());
        match theirs.get(row.name()) {
            None if ONLY_OURS.contains(&row.name()) => {}
            None => faults.push(format!("{} is not in GCC's header", row.name())),
            Some(Name::Function { needs }) if !needs.contains(row.features()) => {
                faults.push(format!("{} needs more features than in GCC", row.name()));
            }
            Some(_) => {}
        }
    }

    let refused_prefixes = pragma_strings(&ours, "#pragma weft unsupported");
    for (name, kind) in theirs.iter().filter(|(name, _)| !our_names.contains(name.as_str())) {
        let (Name::Function { needs } | Name::Macro { among: needs }) = *kind;
        if DEFAULT.processors.supported.contains(needs) {
            faults.push(format!("{name} is missing"));
        } else if matches!(kind, Name::Function { .. }) && !refused_prefixes.iter().any(|it| name.starts_with(it)) {
            faults.push(format!("{name} is not refused by name"));
        }
    }
    if faults.is_empty() { Ok(()) } else { Err(faults.join("\n").into()) }
}

#[derive(Clone, Copy)]
enum Name {
    Function {
        needs: Features,
    },
    /// It stands among functions that need these features.
    Macro {
        among: Features,
    },
}

/// Reads the preprocessed text, in which `#pragma GCC target` says what each function needs.
fn names_of_gcc(text: &str) -> BTreeMap<String, Name> {
    let mut names = BTreeMap::new();
    let mut is_in_header = false;
    let mut is_in_body = false;
    let mut features = Features::BASELINE;
    let mut pushed = Vec::new();

    for line in text.lines() {
        if line.starts_with("# ") {
            is_in_header = line.contains("intrin.h\"");
        } else if let Some(list) = line.strip_prefix("#pragma GCC target") {
            features |= features_in(list);
        } else if line.starts_with("#pragma GCC push_options") {
            pushed.push(features);
        } else if line.starts_with("#pragma GCC pop_options") {
            features = pushed.pop().expect("the pragmas are in pairs");
        } else if !is_in_header {
            continue;
        } else if let Some(name) = macro_name(line) {
            // The guards tell which parts there are, and names with two underscores are the header's own business.
            if !name.starts_with("__") && !name.ends_with("_INCLUDED") {
                names.insert(name.to_owned(), Name::Macro { among: features });
            }
        } else if line.starts_with(['{', '}']) {
            is_in_body = line.starts_with('{') && !line.contains('}');
        } else if !is_in_body && let Some(name) = function_name(line) {
            names.insert(name.to_owned(), Name::Function { needs: features });
        }
    }
    names
}

/// The name of a definition starts its line, or follows `extern __inline` and the type.
fn function_name(line: &str) -> Option<&str> {
    if !line.starts_with(['_', 'e']) {
        return None;
    }
    let (before, _) = line.split_once('(')?;
    before.split_whitespace().last().filter(|name| name.starts_with('_') && !name.starts_with("__attribute"))
}

fn pragma_strings<'t>(text: &'t str, pragma: &str) -> Vec<&'t str> {
    let lists = text.lines().filter_map(|line| line.strip_prefix(pragma));
    lists.flat_map(|list| list.split('"').skip(1).step_by(2)).collect()
}

fn macro_name(line: &str) -> Option<&str> {
    line.strip_prefix("#define ")?.split([' ', '(']).next()
}

/// Of a text such as `("avx512vl,avx512bw")`, with all that they require.
fn features_in(list: &str) -> Features {
    let mut features = Features::BASELINE;
    for name in list.split(['"', ',']) {
        // `monitor` and `mwait` come with SSE3.
        if name == "mwait" {
            features |= SSE3;
        } else if let Some(feature) = DEFAULT.processors.feature(name) {
            features |= feature.bit;
        }
    }
    DEFAULT.processors.with_requirements(features)
}
