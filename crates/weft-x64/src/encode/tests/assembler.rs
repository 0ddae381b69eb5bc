//! What the printer prints must assemble to the encoder's very bytes and relocations.

use std::process::Command;

use object::{Object, ObjectSection, ObjectSymbol, RelocationFlags, RelocationTarget};
use weft_mach::{Finished, ObjectOptions, Syntax, write_assembly, write_object};

use super::samples::{function_of, module, samples, tested};
use crate::{INTEL_SYNTAX, MACHINE, encode, print};

/// The code, and each relocation's offset, type, symbol and addend.
type Text = (Vec<u8>, Vec<(u64, RelocationFlags, String, i64)>);

fn text_of(object: &[u8]) -> Text {
    let file = object::read::elf::ElfFile64::<object::Endianness>::parse(object).unwrap();
    let section = file.section_by_name(".text").unwrap();
    let relocations = section.relocations().map(|(offset, relocation)| {
        let RelocationTarget::Symbol(symbol) = relocation.target() else { panic!("{relocation:?}") };
        let name = file.symbol_by_index(symbol).unwrap().name().unwrap();
        (offset, relocation.flags(), name.to_owned(), relocation.addend())
    });
    let mut relocations: Vec<_> = relocations.collect();
    relocations.sort_by_key(|relocation| relocation.0);
    (section.data().unwrap().to_vec(), relocations)
}

/// By way of the encoder, and by way of the assembler.
pub fn both_ways(function: &Finished) -> [Text; 2] {
    both_ways_in(None, function)
}

fn both_ways_in(syntax: Option<&'static Syntax>, function: &Finished) -> [Text; 2] {
    let module = module();
    let options = ObjectOptions { syntax, ..ObjectOptions::default() };
    let folder = tempfile::tempdir().unwrap();
    let mut object = Vec::new();
    let mut listing = Vec::new();
    write_object(&module, vec![encode(tested(), function)], &MACHINE, &options, &mut object).unwrap();
    let printed = print(tested(), function, &module.symbols, &options).unwrap();
    write_assembly(&module, &[printed], &MACHINE, &options, &mut listing).unwrap();
    std::fs::write(folder.path().join("in.s"), listing).unwrap();
    let run = Command::new("as").args(["--64", "--fatal-warnings", "in.s"]).current_dir(&folder).output().unwrap();
    assert!(run.status.success(), "{:.2000}", String::from_utf8_lossy(&run.stderr));
    [text_of(&object), text_of(&std::fs::read(folder.path().join("a.out")).unwrap())]
}

#[test]
fn every_row_assembles_to_its_encoding() {
    check_every_row(None);
}

#[test]
fn every_row_assembles_to_its_encoding_from_intel_syntax() {
    check_every_row(Some(&INTEL_SYNTAX));
}

fn check_every_row(syntax: Option<&'static Syntax>) {
    let agree = |samples: &[_]| {
        let [ours, theirs] = both_ways_in(syntax, &function_of(samples));
        ours == theirs
    };
    let all = samples();
    if agree(&all) {
        return;
    }
    let mut suspects = &all[..];
    while suspects.len() > 1 {
        let (first, second) = suspects.split_at(suspects.len() / 2);
        suspects = if agree(first) { second } else { first };
    }
    panic!("{suspects:?} gives {:x?}", both_ways_in(syntax, &function_of(suspects)));
}
