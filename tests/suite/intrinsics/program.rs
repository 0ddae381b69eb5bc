//! Writes the C program that tries some rows. `harness.h` has the macros that it uses.

use std::fmt::Write;
use std::fs;

use libtest_mimic::Failed;
use weft_target::DEFAULT;
use weft_target::intrinsics::{Element, Indirection, Intrinsic, Parameter, ParameterKind, SignatureType, Visibility};

use crate::bench::{Bench, WEFT};

/// The harness passes a variable for this count.
const VARIABLE_COUNT: i32 = -2;

/// Rows with these words in their names take any address.
const UNALIGNED: &str = "loadu storeu lddqu loaddqu storedqu maskload maskstore maskmov _broadcast_";

/// One call of a row.
pub struct Case {
    pub row: Intrinsic,
    /// Its function is `case` and this number.
    pub number: usize,
    /// One for each parameter that is an immediate or a count.
    pub immediates: Vec<i32>,
    pub is_run: bool,
}

impl Case {
    pub fn label(&self) -> String {
        format!("{}{:?}", self.row.name(), self.immediates)
    }
}

pub fn cases(rows: &[Intrinsic], can_run: impl Fn(Intrinsic) -> bool) -> Vec<Case> {
    let mut cases = Vec::new();
    for &row in rows {
        let is_run = can_run(row);
        let choices: Vec<Vec<i32>> = row.parameters().iter().filter_map(|&it| values_to_try(it, is_run)).collect();
        for turn in 0..choices.iter().map(Vec::len).max().unwrap_or(1) {
            // Each starts at another place, so that two immediates cannot be swapped unnoticed.
            let immediates = choices.iter().zip(turn..).map(|(values, place)| values[place % values.len()]).collect();
            cases.push(Case { row, number: cases.len(), immediates, is_run });
        }
    }
    cases
}

/// None for an ordinary parameter. A case that is not run learns less from each value, and so gets fewer.
fn values_to_try(parameter: Parameter, is_run: bool) -> Option<Vec<i32>> {
    let mut values = match parameter.kind {
        ParameterKind::Variable => return None,
        ParameterKind::Count { limit } => {
            let limit = i32::from(limit);
            vec![5, VARIABLE_COUNT, limit, 0, limit - 1, 256, -1]
        }
        ParameterKind::OneOf { .. } => (0..16).rev().collect(),
        ParameterKind::AnyImmediate => vec![0x1b, 0xb6, 1, 0, 0x4e, 0xff],
        ParameterKind::Immediate { .. } => vec![0xd5, 0x3a, 3, 17, 9, 1, 0, 2, 7, 15, 16, 0x4c],
    };
    if parameter.is_immediate() {
        values.retain(|&value| parameter.admits(value.into()));
    }
    if !is_run {
        values.truncate(3);
    }
    Some(values)
}

pub struct Program<'a> {
    pub header: &'a str,
    pub cases: Vec<&'a Case>,
}

impl Program<'_> {
    /// Gives the object file.
    pub fn compile(&self, bench: &Bench, compiler: &str, flags: &[&str]) -> Result<Vec<u8>, Failed> {
        bench.write("cases.c", self.text());
        let mut command = vec![compiler, "-Werror=implicit-function-declaration", "-c", "cases.c"];
        command.extend(flags);
        if compiler == WEFT {
            command.push("--verify-each");
        }

        bench.run(command).succeeded(&format!("{compiler} {flags:?}"))?;
        Ok(fs::read(bench.path("cases.o"))?)
    }

    fn text(&self) -> String {
        let mut text = format!("#include <{}.h>\n{}", self.header, include_str!("../../intrinsics/harness.h"));
        let mut list = String::new();
        for of_one_row in self.cases.chunk_by(|left, right| left.row.id == right.row.id) {
            text += &type_check(of_one_row[0].row);
            for case in of_one_row {
                text += &definition(case);
                if case.is_run {
                    let number = case.number;
                    let nan_bits = bits_of_unsigned_nans(case.row);
                    _ = writeln!(list, "    {{{number}, case{number}, \"{}\", {nan_bits}}},", pools(case.row));
                }
            }
        }
        format!("{text}const struct entry entries[] = {{\n{list}    {{0}}\n}};\n")
    }
}

/// Asserts that the name has the row's type. GCC gives some immediates an enumerated type, which is unsigned.
fn type_check(row: Intrinsic) -> String {
    if row.visibility() == Visibility::Everywhere {
        return String::new();
    }

    let name = row.name();
    let mut alternatives = Vec::new();
    let mut types: Vec<String> = row.parameters().iter().map(|parameter| spelling(parameter.ty)).collect();
    let mut immediates = (0..types.len()).filter(|&index| row.parameters()[index].is_immediate());
    loop {
        let list = if types.is_empty() { "void".to_owned() } else { types.join(", ") };
        alternatives.push(format!("HAS_TYPE({name}, {} ({list}))", spelling(row.result())));
        let Some(index) = immediates.next() else { break };
        types[index] = "unsigned".to_owned();
    }
    format!("#ifndef {name}\n_Static_assert({}, \"{name}\");\n#endif\n", alternatives.join(" || "))
}

/// For each parameter, the letter of the harness's pool from which it comes.
fn pools(row: Intrinsic) -> String {
    let name = row.name();
    let is_indexed = name.contains("gather") || name.contains("scatter");
    let is_unaligned = is_indexed || UNALIGNED.split(' ').any(|word| name.contains(word));
    let pool = |parameter: &Parameter| match parameter.ty.element {
        _ if parameter.ty.indirection != Indirection::None && is_unaligned => 'u',
        _ if parameter.ty.indirection != Indirection::None => 'm',
        Element::Float => 'f',
        Element::Double => 'd',
        _ if !is_indexed || parameter.ty.lanes.is_none() => 'i',
        _ if name.contains("_i32") => 'x',
        _ => 'y',
    };
    row.parameters().iter().map(pool).collect()
}

/// The width of the result's lanes if the sign of a NaN there means nothing, and else 0. GCC makes one fused operation
/// from another by negating operands.
fn bits_of_unsigned_nans(row: Intrinsic) -> u32 {
    let is_fused = ["_fmadd", "_fmsub", "_fnm"].iter().any(|word| row.name().contains(word));
    if is_fused { row.result().ir_type().lane().bits() } else { 0 }
}

fn definition(case: &Case) -> String {
    let row = case.row;
    let name = row.name();
    let number = case.number;
    // A bit scan gives no particular result for zero.
    let is_scan = name.contains("_bsf") || name.contains("_bsr") && !name.starts_with("_mm");

    let mut immediates = case.immediates.iter();
    let mut arguments = Vec::new();
    for ((index, parameter), pool) in row.parameters().iter().enumerate().zip(pools(row).chars()) {
        let immediate = if parameter.kind == ParameterKind::Variable { None } else { immediates.next() };
        let input = format!("INPUT({}, {pool}, {number}, {index})", spelling(parameter.ty));
        arguments.push(match immediate {
            Some(&value) if value != VARIABLE_COUNT => format!("IMMEDIATE({value})"),
            _ if matches!(pool, 'm' | 'u') => format!("ADDRESS({pool}, {index})"),
            _ if is_scan => format!("{input} | 16"),
            _ => input,
        });
    }

    let call = format!("{name}({})", arguments.join(", "));
    let statement = match spelling(row.result()).as_str() {
        "void" => call,
        result => format!("OUTPUT({result}, {call}); {}", forget_unspecified_lanes(row)),
    };
    let features = if row.features().is_baseline() { "sse2".into() } else { DEFAULT.processors.spell(row.features()) };
    format!("CASE(case{number}, \"{features}\", {statement})\n")
}

/// A cast to a longer vector says nothing of the lanes that it adds.
fn forget_unspecified_lanes(row: Intrinsic) -> String {
    match row.parameters() {
        [source] if row.name().contains("_cast") => format!("FORGET_FROM(sizeof({}))", spelling(source.ty)),
        _ => String::new(),
    }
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
