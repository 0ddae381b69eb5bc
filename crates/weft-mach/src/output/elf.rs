//! Streams sections, symbols and relocations out as a relocatable ELF file.

use std::io::{self, BufWriter, Write};

use object::write::StreamingBuffer;
use object::write::elf::{FileHeader, Rel, SectionHeader, SectionIndex, Sym, Writer};
use object::{Endianness, elf};

use super::image::{Contents, Entry, Home};
use super::parts::Machine;
use super::plan::Section;

/// Alignment beyond this matters in memory, but not in a relocatable file.
const FILE_ALIGN: u32 = 64;

pub(super) struct File<'a> {
    pub machine: &'a Machine,
    pub sections: &'a [Section],
    pub contents: &'a [Contents<'a>],
    pub entries: &'a [Entry<'a>],
}

impl File<'_> {
    pub fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        let names: Vec<String> = self.sections.iter().map(|section| format!(".rela{}", section.name)).collect();
        let mut buffer = StreamingBuffer::new(BufWriter::with_capacity(1 << 16, out));
        self.lay_out_and_write(&mut Writer::new(Endianness::Little, true, &mut buffer), &names)?;
        buffer.result()?;
        buffer.into_inner().flush()
    }

    /// The writer wants everything twice, in one order: first reserved, then written.
    fn lay_out_and_write<'w>(&'w self, writer: &mut Writer<'w>, relocation_names: &'w [String]) -> io::Result<()> {
        writer.reserve_file_header();
        let mut headers = Vec::with_capacity(self.sections.len());
        for (section, contents) in self.sections.iter().zip(self.contents) {
            headers.push((writer.reserve_section_index(), reserve_section(writer, section, contents)));
        }
        let index_of = |entry: &Entry<'_>| match entry.home {
            Home::Section(section) => Some(headers[section].0),
            _ => None,
        };

        let is_local = |&entry: &usize| self.entries[entry].binding == elf::STB_LOCAL;
        let (locals, globals): (Vec<usize>, Vec<usize>) = (0..self.entries.len()).partition(is_local);
        let mut numbers = vec![0; self.entries.len()];
        let mut symbols = Vec::with_capacity(self.entries.len());
        writer.reserve_null_symbol_index();
        for &position in locals.iter().chain(&globals) {
            let entry = &self.entries[position];
            numbers[position] = writer.reserve_symbol_index(index_of(entry)).0;
            symbols.push(symbol(writer, entry, index_of(entry)));
        }

        let mut tables = Vec::new();
        for (section, contents) in self.contents.iter().enumerate().filter(|it| !it.1.relocations.is_empty()) {
            writer.reserve_section_index();
            let name = writer.add_section_name(relocation_names[section].as_bytes());
            let offset = writer.reserve_relocations(contents.relocations.len(), true);
            tables.push((name, headers[section].0, offset, &contents.relocations));
        }
        let symbol_table = reserve_trailer(writer);

        writer.write_file_header(&self.header()).map_err(io::Error::other)?;
        for ((section, contents), (_, header)) in self.sections.iter().zip(self.contents).zip(&headers) {
            if section.kind != elf::SHT_NOBITS {
                let filler = if section.flags & elf::SHF_EXECINSTR != 0 { self.machine.trap_byte } else { 0 };
                write_contents(writer, contents, header.sh_offset as usize, filler);
            }
        }
        for &(.., relocations) in &tables {
            writer.write_align_relocation();
            for it in relocations {
                let r_sym = numbers[it.entry as usize];
                writer
                    .write_relocation(true, &Rel { r_offset: it.offset, r_sym, r_type: it.kind, r_addend: it.addend });
            }
        }
        writer.write_null_symbol();
        for symbol in symbols.iter() {
            writer.write_symbol(symbol);
        }
        writer.write_symtab_shndx();
        writer.write_strtab();
        writer.write_shstrtab();

        writer.write_null_section_header();
        for (_, header) in headers.iter() {
            writer.write_section_header(header);
        }
        for (name, section, offset, relocations) in tables {
            writer.write_relocation_section_header(name, section, symbol_table, offset, relocations.len(), true);
        }
        writer.write_symtab_section_header(locals.len() as u32 + 1);
        writer.write_symtab_shndx_section_header();
        writer.write_strtab_section_header();
        writer.write_shstrtab_section_header();
        Ok(())
    }

    fn header(&self) -> FileHeader {
        let needs_gnu = self.entries.iter().any(|entry| entry.kind == elf::STT_GNU_IFUNC)
            || self.sections.iter().any(|section| section.flags & elf::SHF_GNU_RETAIN != 0);
        FileHeader {
            os_abi: if needs_gnu { elf::ELFOSABI_GNU } else { elf::ELFOSABI_NONE },
            abi_version: 0,
            e_type: elf::ET_REL,
            e_machine: self.machine.elf_machine,
            e_entry: 0,
            e_flags: 0,
        }
    }
}

fn reserve_section<'w>(writer: &mut Writer<'w>, section: &'w Section, contents: &Contents<'_>) -> SectionHeader {
    let align = contents.align.max(1);
    let offset = match section.kind {
        elf::SHT_NOBITS => writer.reserved_len(),
        _ => writer.reserve(contents.size as usize, align.min(FILE_ALIGN) as usize),
    };
    SectionHeader {
        name: Some(writer.add_section_name(section.name.as_bytes())),
        sh_type: section.kind,
        sh_flags: section.flags.into(),
        sh_addr: 0,
        sh_offset: offset as u64,
        sh_size: contents.size,
        sh_link: 0,
        sh_info: 0,
        sh_addralign: align.into(),
        sh_entsize: section.entry_size.into(),
    }
}

/// Reserves the symbol and string tables and the section headers, and gives the symbol table's index.
fn reserve_trailer(writer: &mut Writer<'_>) -> SectionIndex {
    let symbol_table = writer.reserve_symtab_section_index();
    if writer.symtab_shndx_needed() {
        writer.reserve_symtab_shndx_section_index();
    }
    writer.reserve_strtab_section_index();
    writer.reserve_shstrtab_section_index();
    writer.reserve_symtab();
    writer.reserve_symtab_shndx();
    writer.reserve_strtab();
    writer.reserve_shstrtab();
    writer.reserve_section_headers();
    symbol_table
}

fn symbol<'w>(writer: &mut Writer<'w>, entry: &Entry<'w>, section: Option<SectionIndex>) -> Sym {
    Sym {
        name: (!entry.name.is_empty()).then(|| writer.add_string(entry.name)),
        section,
        st_info: entry.binding << 4 | entry.kind,
        st_other: entry.visibility,
        st_shndx: match entry.home {
            Home::Absolute => elf::SHN_ABS,
            Home::Common => elf::SHN_COMMON,
            Home::Undefined | Home::Section(_) => elf::SHN_UNDEF,
        },
        st_value: entry.value,
        st_size: entry.size,
    }
}

fn write_contents(writer: &mut Writer<'_>, contents: &Contents<'_>, start: usize, filler: u8) {
    writer.pad_until(start);
    let filler = [filler; 4096];
    let end = (contents.size, [].as_slice());
    for (offset, bytes) in contents.pieces.iter().map(|(offset, bytes)| (*offset, &**bytes)).chain([end]) {
        while writer.len() < start + offset as usize {
            writer.write(&filler[..filler.len().min(start + offset as usize - writer.len())]);
        }
        writer.write(bytes);
    }
}
