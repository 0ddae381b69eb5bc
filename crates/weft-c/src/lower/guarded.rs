//! For AddressSanitizer: what its reports call the variables and string literals of a unit.

use weft_base::Loc;
use weft_ir::shadow::{GuardedGlobal, GuardedGlobals, SourcePosition};
use weft_ir::{Data, Definition, Module, Run, Sanitizers, Symbol};
use weft_pp::{FileId, Preprocessor};

use crate::unit::{self, Global};

/// A string that names a local variable. Its text waits for the end of the unit, when lines are looked up.
pub struct LocalName {
    pub symbol: Symbol,
    pub name: Box<str>,
    pub declaration: Loc,
}

/// Gives each string the text `NAME:LINE`.
pub fn spell_local_names(module: &mut Module, names: &[LocalName], pp: &Preprocessor) {
    for LocalName { symbol, name, declaration } in names {
        let text = match pp.sources.position(*declaration) {
            Some(position) => format!("{name}:{}\0", position.line),
            None => format!("{name}\0"),
        };
        let size = text.len() as u64;
        let contents = Data { size, runs: vec![Run { offset: 0, bytes: text.into_bytes() }], relocations: Vec::new() };
        module.symbols[*symbol].definition = Definition::Data(Box::new(contents));
    }
}

/// Lists the variables that the unit defines, and its string literals.
pub fn list_globals<'a>(
    module: &mut Module,
    globals: impl Iterator<Item = (&'a Global, Symbol)>,
    literals: impl Iterator<Item = Symbol>,
    pp: &Preprocessor,
) {
    let mut listed = Vec::new();
    for (global, symbol) in globals {
        let is_variable = matches!(global.definition, unit::Definition::Data(_) | unit::Definition::Tentative);
        let is_exempt = global.details.as_ref().is_some_and(|it| it.unsanitized.contains(Sanitizers::ADDRESS));
        if is_variable && !is_exempt {
            let name = global.name.map_or("<compound literal>", |name| pp.names.get(name)).to_owned();
            listed.push(GuardedGlobal { symbol, name, definition: position(pp, global.loc) });
        }
    }
    for symbol in literals {
        listed.push(GuardedGlobal { symbol, name: "<string literal>".to_owned(), definition: None });
    }

    let unit_name = pp.sources.file_name(FileId(0)).to_vec();
    module.guarded_globals = Some(GuardedGlobals { unit_name, globals: listed });
}

fn position(pp: &Preprocessor, location: Loc) -> Option<SourcePosition> {
    let position = pp.sources.position(location)?;
    let file = pp.sources.file_name(position.file).to_vec();
    Some(SourcePosition { file, line: position.line, column: position.column })
}
