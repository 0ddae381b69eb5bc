//! Runs selected code on this machine, against the IR's evaluator. `SEEDS=FIRST..END` tries other programs.
//!
//! A function for features that the machine lacks is only compiled and decoded, unless `EMULATOR` names a command that
//! runs a program with them all.

mod generate;
mod levels;
mod vectors;

use std::path::{Path, PathBuf};
use std::process::Command;

use weft_ir::{
    Attributes, CodeFlags, Definition, Function, Module, Output, SymbolData, print_function, read_module, verify,
};
use weft_mach::{Goal, ObjectOptions, write_assembly};
use weft_x64::{Backend, FpMoves, MACHINE, Options, encode, print};

/// Calls `test` and exits with status 0.
const START: &str = ".text\n.globl _start\n_start: call test\nxor %edi, %edi\nmov $60, %eax\nsyscall\n";
const IDENTITY: &str = "wir 2\nfunc @identity(%x: i64) -> i64 {\nentry:\n    ret %x\n}\n";

fn emulator() -> Option<PathBuf> {
    std::env::var_os("EMULATOR").map(PathBuf::from)
}

fn options(rng: &mut fastrand::Rng) -> Options {
    Options {
        goal: [Goal::Speed, Goal::Speed, Goal::Size, Goal::CompileTime][rng.usize(..4)],
        fp_moves: if rng.bool() { FpMoves::Auto } else { FpMoves::Fixed(rng.u8(..6)) },
        check_allocation: true,
    }
}

/// A program that runs the functions of these seeds, and their IR.
fn assembly(seeds: std::ops::Range<u64>) -> (Vec<u8>, String) {
    let mut module: Module = read_module(IDENTITY.as_bytes()).expect("valid IR");
    module.symbols.output = Output::Executable;
    let mut functions: Vec<(Function, Options)> = vec![(module.functions.remove(0), Options::default())];
    let identity = functions[0].0.symbol;
    let mut calls = String::new();
    let mut listing = String::new();
    for seed in seeds {
        let name = format!("seed{seed}");
        let call = format!("call {name}\n");
        let symbol = module
            .symbols
            .add(SymbolData { definition: Definition::Function, ..SymbolData::new(name, Attributes::FUNCTION) });
        let mut rng = fastrand::Rng::with_seed(seed);
        let mut func = if seed % 3 == 0 {
            generate::function(symbol, identity, &mut rng)
        } else {
            vectors::function(symbol, &mut rng)
        };
        func.code_options.flags = if rng.bool() { CodeFlags::FRAME_POINTER } else { CodeFlags::NO_FRAME_POINTER };
        func.features = levels::any(&mut rng);
        if levels::host_has(func.features) || emulator().is_some() {
            calls += &call;
        }
        verify(&func, &module.symbols).expect("generated IR is valid");
        listing = print_function(&func, &module.symbols);
        functions.push((func, options(&mut rng)));
    }
    module.assembly.push(START.replace("call test\n", &calls).into_bytes());
    let object = ObjectOptions::default();
    let mut printed = Vec::new();
    let mut text = Vec::new();
    for (func, options) in functions {
        let symbol = func.symbol;
        let features = func.features;
        let backend = Backend::new(&mut module, options);
        let finished = backend.compile(func, &module.symbols).expect("supported IR");
        let stray = levels::first_stray_instruction(&encode(symbol, &finished).code, features);
        assert_eq!(stray.map(|instruction| instruction.code()), None, "in {}", module.symbols[symbol].name);
        printed.push(print(symbol, &finished, &module.symbols, &object).expect("no templates"));
    }
    write_assembly(&module, &printed, &MACHINE, &object, &mut text).expect("room in memory");
    (text, listing)
}

fn passes(seeds: std::ops::Range<u64>, folder: &Path) -> bool {
    let (text, listing) = assembly(seeds);
    std::fs::write(folder.join("native.s"), text).expect("a writable folder");
    std::fs::write(folder.join("native.wir"), listing).expect("a writable folder");
    let run = |program: &Path, arguments: &[&str]| {
        Command::new(program).args(arguments).current_dir(folder).status().expect("a program that starts").success()
    };
    assert!(run("as".as_ref(), &["native.s", "-o", "native.o"]) && run("ld".as_ref(), &["native.o", "-o", "native"]));
    match emulator() {
        Some(emulator) => run(&emulator, &["./native"]),
        None => run(&folder.join("native"), &[]),
    }
}

#[test]
#[cfg_attr(not(target_arch = "x86_64"), ignore = "it runs the code")]
fn selected_code_agrees_with_the_evaluator() {
    let seeds = std::env::var("SEEDS").unwrap_or_else(|_| "0..1200".into());
    let (first, end) = seeds.split_once("..").expect("FIRST..END");
    let seeds = first.parse().expect("a number")..end.parse().expect("a number");
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR"));
    if !passes(seeds.clone(), folder) {
        let seed = seeds.into_iter().find(|&seed| !passes(seed..seed + 1, folder));
        panic!("the code for seed {seed:?} is wrong; see native.wir and native.s in {}", folder.display());
    }
}
