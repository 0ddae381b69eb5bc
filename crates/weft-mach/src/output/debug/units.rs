//! The compilation units of an object, and their line tables. There are several only after link-time optimization.

use cranelift_entity::EntityRef;
use gimli::write::{Address, AttributeValue, Dwarf, LineProgram, LineStringTable, Range, RangeList, Unit};
use gimli::{Encoding, Format, LineEncoding};
use rustc_hash::FxHashMap;
use weft_ir::Module;
use weft_ir::source::{Extent, Storage, Type, TypeKind, UnitData, Variable};

use super::sections::{DebugSection, Files, Target, Targets, valid_name};
use super::split;
use super::unit::{Described, Shared, UnitWriter};
use crate::groups::Groups;
use crate::mir::Point;
use crate::output::parts::{DebugOptions, Encoded, Machine, Printed};
use crate::output::unwind::debugger_table;

/// The functions, as one writer or the other has them.
#[derive(Clone, Copy)]
pub enum Functions<'a> {
    Encoded {
        functions: &'a [Encoded],
        has_unwind_table: bool,
    },
    /// The assembler will make the code, its line table and its frames.
    Printed(&'a [Printed]),
}

impl<'a> Functions<'a> {
    fn described(self) -> Vec<Described<'a>> {
        match self {
            Functions::Encoded { functions, .. } => {
                Vec::from_iter((0..).zip(functions).filter_map(|(position, it)| {
                    let (description, offsets) = it.description.as_ref()?;
                    Some(Described { position, description, offsets: Some(offsets) })
                }))
            }
            Functions::Printed(functions) => Vec::from_iter((0..).zip(functions).filter_map(|(position, it)| {
                Some(Described { position, description: &it.description.as_ref()?.0, offsets: None })
            })),
        }
    }
}

pub fn debug_sections(
    module: &Module,
    code: Functions<'_>,
    machine: &Machine,
    options: &DebugOptions,
    files: &mut Files<'_>,
) -> Vec<DebugSection> {
    let mut functions = code.described();
    let is_text = matches!(code, Functions::Printed(_));
    let declarations = &module.declarations;
    let scoped = (0..declarations.variables.len())
        .map(Variable::new)
        .filter_map(|variable| Some((declarations.variables[variable].scope?.index(), variable)));
    let statics = declarations.variables.iter().filter_map(|(variable, data)| match data.storage {
        Storage::Static { symbol, .. } => Some((symbol?, variable)),
        _ => None,
    });
    let variables = Groups::new(declarations.scopes.len(), scoped);
    let statics = statics.collect();
    let shared = Shared { options, machine, symbols: &module.symbols, declarations, variables, statics, is_text };
    let mut dwarf = Dwarf::new();
    let mut targets = Targets::default();
    let mut macros = None;
    let mut split_unit = None;
    let unit_of =
        |it: &Described<'_>| options.units.partition_point(|unit| unit.end.routines <= it.description.routine.index());
    functions.sort_by_key(unit_of);
    let mut rest = &functions[..];
    let mut start = Extent::default();
    for (number, source) in options.units.iter().enumerate() {
        let own = rest.split_off(..rest.partition_point(|it| unit_of(it) == number)).expect("it is within the list");
        let mut writer = UnitWriter {
            shared: &shared,
            files,
            targets: &mut targets,
            unit: empty_unit(source, &shared, &mut dwarf.line_strings),
            strings: &mut dwarf.strings,
            line_strings: &mut dwarf.line_strings,
            file_ids: FxHashMap::default(),
            types: FxHashMap::default(),
            unwritten_types: Vec::new(),
            abstracts: FxHashMap::default(),
        };
        writer.fill_unit(source, std::mem::replace(&mut start, source.end), own);
        if !options.macros.is_empty() {
            macros = Some(writer.macro_section(&options.macros).expect("writing to memory cannot fail"));
        }
        if let Some(file) = &options.split_file {
            let skeleton = split::skeleton_of(&mut writer.unit, file);
            split_unit = Some(std::mem::replace(&mut writer.unit, skeleton));
            writer.locate_unit(source, own);
        }
        dwarf.units.add(writer.unit);
    }
    let frames = match code {
        Functions::Encoded { functions: functions @ [_, ..], has_unwind_table: false } => {
            let address_of = |position, instruction| targets.address(Target::Code(position, instruction), 0);
            Some(debugger_table(functions, machine, address_of))
        }
        _ => None,
    };
    match split_unit {
        Some(unit) => split::write(&targets, dwarf, frames, unit, macros, &functions),
        None => targets.write(dwarf, frames).into_iter().chain(macros).collect(),
    }
}

fn empty_unit(source: &UnitData, shared: &Shared<'_>, strings: &mut LineStringTable) -> Unit {
    let encoding = Encoding { address_size: 8, format: Format::Dwarf32, version: shared.options.version };
    let [name, folder] = [&source.name, &source.folder].map(|name| shared.line_path(valid_name(name), strings));
    Unit::new(encoding, LineProgram::new(encoding, LineEncoding::default(), folder, None, name, None))
}

impl UnitWriter<'_, '_> {
    fn fill_unit(&mut self, source: &UnitData, start: Extent, functions: &[Described<'_>]) {
        let root = self.unit.root();
        let Shared { options, declarations, .. } = self.shared;
        let language = if options.version >= 5 { gimli::DW_LANG_C11 } else { gimli::DW_LANG_C99 };
        let is_split = options.split_file.is_some();
        if is_split {
            split::reserve_id(&mut self.unit);
        }
        self.set(root, gimli::DW_AT_producer, AttributeValue::String(options.producer.clone().into()));
        self.set(root, gimli::DW_AT_language, AttributeValue::Language(language));
        if is_split {
            self.set(root, gimli::DW_AT_name, AttributeValue::String(valid_name(&source.name).to_vec()));
        } else {
            self.locate_unit(source, functions);
        }
        for variable in (start.variables..source.end.variables)
            .map(Variable::new)
            .filter(|&it| declarations.variables[it].scope.is_none())
        {
            self.add_static(root, variable);
        }
        for function in functions {
            self.add_function(function);
            for part in function.parts() {
                self.add_lines(function, part);
            }
        }
        for ty in (start.types..source.end.types).map(Type::new).filter(|_| options.with_variables) {
            let data = &declarations.types[ty];
            if (!data.name.is_empty() || matches!(data.kind, TypeKind::Enumeration { .. })) && !data.is_varying {
                self.include_type(ty);
            }
        }
        if self.shared.is_text || (is_split || !options.macros.is_empty()) && functions.is_empty() {
            // Only a unit with lines gets the attribute that leads to its files, or to the assembler's table.
            self.unit.line_program.begin_sequence(Some(Address::Constant(0)));
            self.unit.line_program.end_sequence(0);
        }
    }

    /// Tells where the unit's source and its code are.
    fn locate_unit(&mut self, source: &UnitData, functions: &[Described<'_>]) {
        let root = self.unit.root();
        // Only out of line can a tool such as `debugedit` change their length.
        for (attribute, path) in [(gimli::DW_AT_name, &source.name), (gimli::DW_AT_comp_dir, &source.folder)] {
            let path = self.strings.add(valid_name(path));
            self.set(root, attribute, AttributeValue::StringRef(path));
        }
        if !functions.is_empty() {
            let mut ranges = RangeList(Vec::with_capacity(functions.len()));
            for function in functions {
                for part in function.parts() {
                    let [begin, end] = [part.start, part.end].map(|point| self.code_address(function, point));
                    ranges.0.push(Range::StartEnd { begin, end });
                }
            }
            let ranges = self.unit.ranges.add(ranges);
            self.set(root, gimli::DW_AT_low_pc, AttributeValue::Address(Address::Constant(0)));
            self.set(root, gimli::DW_AT_ranges, AttributeValue::RangeListRef(ranges));
        }
    }

    fn add_lines(&mut self, function: &Described<'_>, part: std::ops::Range<Point>) {
        let rows = function.description.rows.iter().filter(|row| row.point >= part.start);
        let Some((base, end)) = function.offset(part.start).zip(function.offset(part.end)) else {
            return rows.for_each(|row| _ = self.files.number(row.line));
        };
        let start = self.code_address(function, part.start);
        self.unit.line_program.begin_sequence(Some(start));
        for row in rows {
            let Some(offset) = function.offset(row.point).filter(|&offset| offset < end) else { break };
            let file = self.file_id(row.line);
            let next = self.unit.line_program.row();
            next.address_offset = offset - base;
            next.file = file;
            next.line = row.line.number.into();
            next.is_statement = row.is_statement;
            next.prologue_end = row.ends_prologue;
            self.unit.line_program.generate_row();
        }
        self.unit.line_program.end_sequence(end - base);
    }
}
