//! The sites of a unit's checks, as lowering comes upon them.

use rustc_hash::FxHashMap;
use weft_ir::{Attributes, Check, Linkage, Reaction, Symbol, SymbolData, Symbols};
use weft_pp::{FileId, Position};

use super::fault::Fault;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Template {
    pub fault: Fault,
    pub reaction: Reaction,
    pub file: FileId,
}

pub struct Site {
    pub line: u32,
    pub column: u32,
    /// A position in [`Table::templates`].
    pub template: u32,
    /// See [`Fault::Offset`].
    pub offset: i32,
    /// The next site belongs to the same check.
    pub goes_on: bool,
}

/// The sites that one handler serves.
pub struct Table {
    pub handler: Symbol,
    pub sites: Vec<Site>,
    pub templates: Vec<Template>,
    template_numbers: FxHashMap<Template, u32>,
    /// The line of the last site, and the first site of that line.
    last_line: Option<(FileId, u32)>,
    first_on_line: u32,
}

/// One of the things that a check may have found.
#[derive(Clone, Copy)]
pub struct Suspicion {
    pub fault: Fault,
    pub offset: i32,
}

impl From<Fault> for Suspicion {
    fn from(fault: Fault) -> Suspicion {
        Suspicion { fault, offset: 0 }
    }
}

/// How a check names its place.
#[derive(Clone, Copy)]
pub struct Ticket {
    /// None for a check that traps.
    pub handler: Option<Symbol>,
    pub reaction: Reaction,
    pub site: u32,
    pub line: u32,
}

/// A check has no more sites than this.
const MOST_SITES_OF_CHECK: u32 = 4;

/// A second table is begun only when the numbers of the first have run out.
#[derive(Default)]
pub struct Sites {
    pub tables: Vec<Table>,
}

impl Sites {
    /// The sites of one check. That of `alone`, for its object's size, comes before the one that the ticket names.
    pub fn add(
        &mut self,
        symbols: &mut Symbols,
        position: Position,
        reaction: Reaction,
        alone: Option<Fault>,
        suspicions: &[Suspicion],
    ) -> Ticket {
        if reaction == Reaction::Trap {
            return Ticket { handler: None, reaction, site: 0, line: 0 };
        }
        if self.tables.last().is_none_or(|table| table.next_site() + MOST_SITES_OF_CHECK >= Check::SITES) {
            self.tables.push(Table::new(symbols));
        }
        let table = self.tables.last_mut().expect("there is a table");
        table.move_to(position);

        if let Some(fault) = alone {
            table.push(position, reaction, fault.into(), false);
        }
        let site = table.next_site();
        for (index, &suspicion) in suspicions.iter().enumerate() {
            table.push(position, reaction, suspicion, index + 1 < suspicions.len());
        }
        Ticket { handler: Some(table.handler), reaction, site, line: table.first_on_line }
    }
}

impl Table {
    fn new(symbols: &mut Symbols) -> Table {
        let attributes = Attributes::FUNCTION
            | Attributes::HANDLES_CHECKS
            | Attributes::OPAQUE
            | Attributes::NO_INLINE
            | Attributes::NO_UNWIND
            | Attributes::COLD;
        let name = format!("__ubsan_report.{}", symbols.count());
        Table {
            handler: symbols.add(SymbolData { linkage: Linkage::Internal, ..SymbolData::new(name, attributes) }),
            sites: Vec::new(),
            templates: Vec::new(),
            template_numbers: FxHashMap::default(),
            last_line: None,
            first_on_line: 0,
        }
    }

    fn next_site(&self) -> u32 {
        self.sites.len() as u32
    }

    fn move_to(&mut self, position: Position) {
        let line = Some((position.file, position.line));
        let is_full = self.next_site() - self.first_on_line + MOST_SITES_OF_CHECK >= Check::SITES_ON_LINE;
        if line != self.last_line || is_full {
            self.last_line = line;
            self.first_on_line = self.next_site();
        }
    }

    fn push(&mut self, position: Position, reaction: Reaction, suspicion: Suspicion, goes_on: bool) {
        let template = Template { fault: suspicion.fault, reaction, file: position.file };
        let template = *self.template_numbers.entry(template).or_insert_with(|| {
            self.templates.push(template);
            self.templates.len() as u32 - 1
        });
        self.sites.push(Site {
            line: position.line,
            column: position.column,
            template,
            offset: suspicion.offset,
            goes_on,
        });
    }
}
