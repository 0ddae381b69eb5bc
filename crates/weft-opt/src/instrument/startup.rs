//! The data and the constructors that sanitizers add to a module.

use super::library::{Library, add_symbol};
use crate::context::Session;
use weft_ir::shadow::STARTUP_PRIORITY;
use weft_ir::{
    Attributes, Builder, Data, Definition, Function, Initializer, Linkage, Loc, Module, Op, Run, Signature, Symbol,
    SymbolData,
};

/// A symbol that is in no symbol table.
pub fn add_private(session: &mut Session, module: &mut Module, stem: &str, definition: Definition) -> Symbol {
    // After a link of units the number alone could repeat one of theirs.
    let stage = if session.options.is_linked { "linked." } else { "" };
    let name = format!(".L{stem}.{stage}{}", module.symbols.count());
    let data = SymbolData { linkage: Linkage::Private, definition, ..SymbolData::new(name, Attributes::empty()) };
    add_symbol(&mut module.symbols, &mut session.summaries, data)
}

pub fn add_string(session: &mut Session, module: &mut Module, text: &[u8]) -> Symbol {
    let runs = vec![Run { offset: 0, bytes: text.to_vec() }];
    let contents = Data { size: text.len() as u64 + 1, runs, relocations: Vec::new() };
    let symbol = add_private(session, module, "text", Definition::Data(Box::new(contents)));
    module.symbols[symbol].attributes = Attributes::READ_ONLY | Attributes::MERGEABLE;
    symbol
}

/// Adds a function that is to run before every constructor of the program's own, or after every destructor.
pub fn add_initializer(
    session: &mut Session,
    module: &mut Module,
    name: &str,
    body: impl FnOnce(&mut Builder<'_>, &Library),
) -> Initializer {
    let declaration = SymbolData::new(format!("{name}.{}", module.symbols.count()), Attributes::FUNCTION);
    let data = SymbolData { linkage: Linkage::Internal, definition: Definition::Function, ..declaration };
    let function = add_symbol(&mut module.symbols, &mut session.summaries, data);

    let mut func = Function::new(module.symbols.target, function, Signature::default());
    func.code_options = session.options.added_code_options;
    let entry = func.entry();
    let mut builder = Builder::at_end(&mut func, entry, Loc::NONE);
    body(&mut builder, &session.sanitizers.library);
    builder.statement(Op::Return, &[]);

    module.functions.push(func);
    Initializer { function, priority: Some(STARTUP_PRIORITY) }
}
