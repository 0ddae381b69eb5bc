//! The passes that decide which definitions the module keeps, from what refers to them.
//!
//! ```text
//! static int limit = 9;                 static const int limit = 9;
//! static int unused(void) {...}    =>
//! int f(void) { return limit; }         int f(void) { return limit; }
//! ```

use crate::context::Session;
use crate::limits::memory::BYTES_MADE_CONSTANT;
use crate::options::Level;
use crate::references::{References, is_emitted_on_demand};
use cranelift_entity::EntityRef;
use weft_ir::{Attributes, Definition, Function, Linkage, Module, Symbol, SymbolData};

/// Tells the symbols whether an indirect call may reach a function such as `setjmp`.
pub fn note_pointers_that_return_twice(session: &Session, module: &mut Module) {
    // Unoptimized code keeps its variables in memory and its frame in place anyway.
    if !session.optimizes_anything(module) {
        return;
    }

    let returning_twice = module.symbols.iter().filter(|(_, data)| data.has(Attributes::RETURNS_TWICE));
    let candidates: Vec<Symbol> = returning_twice.map(|(symbol, _)| symbol).collect();
    if !candidates.is_empty() {
        let references = References::new(module, module.functions.iter());
        module.symbols.pointers_may_return_twice = candidates.iter().any(|&symbol| references.is_address_taken(symbol));
    }
}

fn forget(data: &mut SymbolData) {
    data.definition = Definition::Elsewhere;
    data.linkage = Linkage::External;
}

/// Drops the definitions that nothing reaches, and finds the static variables that nothing writes.
pub fn remove_unreferenced(module: &mut Module) {
    let references = References::new(module, module.functions.iter());
    for symbol in (0..module.symbols.count()).map(Symbol::new) {
        let data = &mut module.symbols[symbol];
        if !references.is_reached(symbol) && data.definition != Definition::Elsewhere {
            forget(data);
        } else if data.is_local()
            && !references.is_address_taken(symbol)
            && data.section.is_none()
            && module.assembly.is_empty()
            && matches!(&data.definition, Definition::Data(contents) if contents.size <= BYTES_MADE_CONSTANT)
        {
            data.attributes |= Attributes::READ_ONLY;
        }
    }
    module.functions.retain(|func| references.is_reached(func.symbol));
}

/// Drops the bodies that were there only to be inlined.
pub fn remove_inline_only(module: &mut Module) {
    let is_inline_only = |func: &mut Function| module.symbols[func.symbol].linkage == Linkage::InlineOnly;
    let dropped: Vec<Function> = module.functions.extract_if(.., is_inline_only).collect();
    for func in dropped {
        forget(&mut module.symbols[func.symbol]);
        for label in &func.labels {
            forget(&mut module.symbols[label.symbol]);
        }
    }
    module.functions.shrink_to_fit();
}

/// Without optimization: drops the definitions that are emitted on demand, and that nothing reaches.
pub fn remove_unreferenced_on_demand(module: &mut Module) {
    if !module.symbols.iter().any(|(_, data)| is_emitted_on_demand(data)) {
        return;
    }
    let references = References::without_optimization(module);
    for symbol in (0..module.symbols.count()).map(Symbol::new).filter(|&symbol| !references.is_reached(symbol)) {
        forget(&mut module.symbols[symbol]);
    }
    module.functions.retain(|func| references.is_reached(func.symbol));
}

/// At `-O0` and `-Og`, marks as used the static definitions that are emitted whether or not anything refers to them.
pub fn pin_statics(session: &mut Session, module: &mut Module) {
    if session.options.level > Level::Og {
        return;
    }
    for symbol in (0..module.symbols.count()).map(Symbol::new) {
        let data = &mut module.symbols[symbol];
        if data.linkage == Linkage::Internal && !is_emitted_on_demand(data) && !data.has(Attributes::USED) {
            data.attributes |= Attributes::USED;
            session.pinned.push(symbol);
        }
    }
}

pub fn unpin_statics(session: &mut Session, module: &mut Module) {
    for symbol in session.pinned.drain(..) {
        module.symbols[symbol].attributes -= Attributes::USED;
    }
}
