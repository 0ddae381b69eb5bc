//! For each program, `-S` followed by `as` must give what `-c` gives: bytes, relocations, symbols and unwind tables.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use libtest_mimic::{Failed, Trial};
use object::elf::{R_X86_64_PC32, R_X86_64_PLT32};
use object::read::elf::{ElfFile64, ElfSection64, SectionHeader};
use object::{Endianness, Object, ObjectSection, ObjectSymbol, RelocationFlags, RelocationTarget, SymbolKind};

use crate::bench::{Bench, flags_in, read_source};

const WAYS: [&[&str]; 2] = [&["-O2"], &["-O1", "-fPIC", "-ffunction-sections", "-fdata-sections", "-fcf-protection"]];

type Elf<'a> = ElfFile64<'a, Endianness>;

pub fn trials(programs: Vec<(String, PathBuf)>) -> impl Iterator<Item = Trial> {
    programs.into_iter().map(|(name, path)| Trial::test(name.replacen("run", "listing", 1), move || agrees(&path)))
}

fn agrees(path: &Path) -> Result<(), Failed> {
    let bench = Bench::new();
    let source = read_source(path)?;
    for way in WAYS {
        for stage in [["-c", "-o", "direct.o"], ["-S", "-o", "listing.s"]] {
            bench.compile(path, &[way, &stage, &flags_in(&source)].concat()).succeeded("compiling")?;
        }
        bench.run(["as", "--64", "listing.s", "-o", "assembled.o"]).succeeded("assembling")?;
        let direct = facts(&bench, "direct.o")?;
        let assembled = facts(&bench, "assembled.o")?;
        if direct != assembled {
            let only = |these: &BTreeSet<String>, those| these.difference(those).take(4).cloned().collect::<Vec<_>>();
            let ours = only(&direct, &assembled);
            let theirs = only(&assembled, &direct);
            return Err(format!("with {way:?}, only -c has {ours:#?} and only -S has {theirs:#?}").into());
        }
    }
    Ok(())
}

/// All that matters to a linker, in a form that does not depend on the order of sections and symbols.
fn facts(bench: &Bench, name: &str) -> Result<BTreeSet<String>, Failed> {
    let bytes = fs::read(bench.path(name))?;
    let file = Elf::parse(&bytes)?;
    let mut facts = BTreeSet::new();
    for section in file.sections().filter(|it| it.size() > 0 && it.kind() != object::SectionKind::Metadata) {
        // The assembler spells unwind tables in its own way, and gives debugging information of its own.
        if section.name()? != ".eh_frame" && !section.name()?.starts_with(".debug") {
            section_facts(&file, &section, &mut facts)?;
        }
    }
    for symbol in file.symbols().filter(|symbol| symbol.kind() != SymbolKind::Section) {
        let name = symbol.name()?;
        let home = symbol.section_index().map(|it| file.section_by_index(it)?.name());
        if !name.starts_with(".L") && name != "_GLOBAL_OFFSET_TABLE_" {
            facts.insert(format!("{name}: {:?} {home:?} {} {}", symbol.flags(), symbol.address(), symbol.size()));
        }
    }
    let frames = bench.run(["readelf", "--debug-dump=frames-interp", name]).succeeded("reading the unwind tables")?;
    let rows = frames.stdout.lines().filter(|line| line.contains("sp+") || line.contains("bp+"));
    facts.extend(rows.enumerate().map(|(number, row)| format!("unwinding {number}: {row}")));
    Ok(facts)
}

fn section_facts(
    file: &Elf<'_>,
    section: &ElfSection64<'_, '_, Endianness>,
    facts: &mut BTreeSet<String>,
) -> Result<(), Failed> {
    let name = section.name()?;
    let mut bytes = section.data()?.to_vec();
    let kind = section.elf_section_header().sh_type(Endianness::Little);
    facts.insert(format!("{name}: {kind} {:?} {} {}", section.flags(), section.size(), section.align()));
    for (offset, relocation) in section.relocations() {
        let (RelocationTarget::Symbol(target), RelocationFlags::Elf { r_type }) =
            (relocation.target(), relocation.flags())
        else {
            return Err(format!("unexpected {relocation:?}").into());
        };
        let target = file.symbol_by_index(target)?;
        let place = target.address() as i64 + relocation.addend();
        let referent = match target.section_index() {
            // Either of the two may settle this at once, or leave it to the linker.
            Some(home) if home == section.index() && matches!(r_type, R_X86_64_PC32 | R_X86_64_PLT32) => {
                bytes[offset as usize..][..4].copy_from_slice(&((place - offset as i64) as i32).to_le_bytes());
                continue;
            }
            Some(home) if target.is_local() => format!("{}{place:+}", file.section_by_index(home)?.name()?),
            _ => format!("{}{:+}", target.name()?, relocation.addend()),
        };
        facts.insert(format!("{name}+{offset:#06x}: relocation {r_type} to {referent}"));
    }
    facts.extend((0..).step_by(16).zip(bytes.chunks(16)).map(|(at, line)| format!("{name}+{at:#06x}: {line:02x?}")));
    Ok(())
}
