//! Every row of the table of intrinsics against GCC: the same header, the same type, and the same results.
//!
//! There is one program for each header, with a case for each row and each choice of its immediate.

use std::collections::BTreeMap;
use std::fmt::Write;

use libtest_mimic::{Failed, Trial};
use weft_target::intrinsics::{Element, Indirection, Intrinsic, ParameterKind, SignatureType, Visibility};
use weft_target::{DEFAULT, Features};

use crate::bench::{Bench, WEFT};

/// These are only compiled: their results are unspecified or change, or they disturb the process.
const NOT_RUN: [&str; 6] = ["undefined", "rdtsc", "csr", "thread_pointer", "monitor", "mwait"];

/// How Weft compiles each program. `harness.h` explains the macros.
const BUILDS: [&[&str]; 4] = [&["-O0"], &["-O2"], &["-O2", "-DLATE"], &["-O2", "-DFOLDED"]];

pub fn trials() -> Vec<Trial> {
    let mut by_header: BTreeMap<&str, Vec<Intrinsic>> = BTreeMap::new();
    for intrinsic in DEFAULT.intrinsics.all() {
        let header = match intrinsic.visibility() {
            Visibility::Header(header) => DEFAULT.intrinsics.header_name(header),
            Visibility::Everywhere => "stddef",
            Visibility::Internal => continue,
        };
        by_header.entry(header).or_default().push(intrinsic);
    }

    let host = (DEFAULT.processors.of_host)();
    let mut trials = Vec::new();
    for (header, rows) in by_header {
        let features = rows.iter().fold(Features::BASELINE, |all, row| all | row.features());
        let can_run = host.is_some_and(|host| host.contains(features));
        let trial = Trial::test(format!("intrinsics/{header}"), move || check(header, &rows, features));
        trials.push(trial.with_ignored_flag(!can_run));
    }
    trials
}

fn check(header: &str, rows: &[Intrinsic], features: Features) -> Result<(), Failed> {
    let bench = Bench::new();
    bench.write("cases.c", program(header, rows));
    let feature_flags: Vec<String> = DEFAULT.processors.members(features).map(|it| format!("-m{}", it.name)).collect();

    let output_of = |compiler: &str, flags: &[&str]| -> Result<String, Failed> {
        let mut command = vec![compiler, "-Werror=implicit-function-declaration", "cases.c", "-o", "cases"];
        command.extend(flags);
        command.extend(feature_flags.iter().map(String::as_str));
        bench.run(command).succeeded(&format!("{compiler} {flags:?}"))?;
        Ok(bench.run(["./cases"]).succeeded(&format!("the program of {compiler} {flags:?}"))?.stdout)
    };

    let expected = output_of("gcc", &["-O1", "-DREFERENCE"])?;
    for flags in BUILDS {
        let found = output_of(WEFT, &[flags, &["--verify-each"]].concat())?;
        // A build that runs fewer rounds prints a shorter line.
        let pairs = expected.lines().zip(found.lines());
        let wrong: Vec<&str> = pairs.filter(|(theirs, ours)| !theirs.starts_with(ours)).map(|(_, ours)| ours).collect();
        if !wrong.is_empty() || expected.lines().count() != found.lines().count() {
            return Err(format!("with {flags:?}, these differ from GCC:\n{}", wrong.join("\n")).into());
        }
    }
    Ok(())
}

fn program(header: &str, rows: &[Intrinsic]) -> String {
    let mut text = format!("#include <{header}.h>\n{}", include_str!("../intrinsics/harness.h"));
    let mut calls = String::new();
    let mut count = 0;
    for &row in rows {
        text += &type_check(row);
        for immediate in immediates(row) {
            count += 1;
            text += &case(row, count, immediate);
            if !NOT_RUN.iter().any(|word| row.name().contains(word)) {
                _ = writeln!(calls, "    run(\"{} {immediate}\", case{count});", row.name());
            }
        }
    }
    format!("{text}int main(void) {{\n{calls}}}\n")
}

/// The values to try for the row's immediate or count. A row has at most one.
fn immediates(row: Intrinsic) -> Vec<i32> {
    let mut kinds = row.parameters().iter().map(|parameter| parameter.kind);
    match kinds.find(|&kind| kind != ParameterKind::Variable) {
        Some(ParameterKind::AnyImmediate) => vec![0, 1, 0x1b, 0x4e, 0xb6, 0xff],
        Some(ParameterKind::Immediate { limit }) => {
            let mut values = vec![0, 1, 2, 3, 7, 9, 15, 16, 17, 0x3a, 0x4c, 0xd5];
            values.retain(|&value| value < i32::from(limit));
            values
        }
        // The harness makes -2 a variable.
        Some(ParameterKind::Count { limit }) => vec![0, 5, i32::from(limit) - 1, limit.into(), 256, -1, -2],
        _ => vec![0],
    }
}

fn type_check(row: Intrinsic) -> String {
    if row.visibility() == Visibility::Everywhere {
        return String::new();
    }
    let name = row.name();
    let parameters: Vec<String> = row.parameters().iter().map(|parameter| spelling(parameter.ty)).collect();
    let list = if parameters.is_empty() { "void".to_owned() } else { parameters.join(", ") };
    format!("#ifndef {name}\nHAS_TYPE({name}, {} ({list}));\n#endif\n", spelling(row.result()))
}

fn case(row: Intrinsic, number: usize, immediate: i32) -> String {
    let mut setup = String::new();
    let mut arguments = Vec::new();
    for (index, parameter) in row.parameters().iter().enumerate() {
        if parameter.ty.indirection != Indirection::None {
            arguments.push("(void *)memory".to_owned());
        } else if parameter.kind != ParameterKind::Variable && immediate != -2 {
            arguments.push(format!("IMMEDIATE({immediate})"));
        } else {
            let pool = match parameter.ty.element {
                Element::Float => "floats",
                Element::Double => "doubles",
                _ => "integers",
            };
            _ = write!(setup, "INPUT({}, a{index}, {pool}, {number}, {index}); ", spelling(parameter.ty));
            // A bit scan gives no particular result for zero.
            let is_scan = row.name().contains("_bsf") || row.name().contains("_bsr") && !row.name().contains("_mm_");
            arguments.push(format!("a{index}{}", if is_scan { " | 16" } else { "" }));
        }
    }

    let call = format!("{}({})", row.name(), arguments.join(", "));
    let result = spelling(row.result());
    let statement = if result == "void" { call } else { format!("OUTPUT({result}, {call})") };
    format!("CASE(case{number}, {immediate}, {setup}{statement})\n")
}

fn spelling(ty: SignatureType) -> String {
    let element = match ty.element {
        Element::Void => "void",
        Element::Char => "char",
        Element::UChar => "unsigned char",
        Element::Short => "short",
        Element::UShort => "unsigned short",
        Element::Int => "int",
        Element::UInt => "unsigned",
        Element::LongLong => "long long",
        Element::ULongLong => "unsigned long long",
        Element::Float => "float",
        Element::Double => "double",
    };
    let value = match ty.lanes {
        Some(count) => format!("VECTOR({element}, {count})"),
        None => element.to_owned(),
    };
    match ty.indirection {
        Indirection::None => value,
        Indirection::Pointer => format!("{value} *"),
        Indirection::ConstPointer => format!("const {value} *"),
    }
}
