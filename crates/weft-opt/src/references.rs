//! Which symbols the program can reach, and how; and the removal of the rest.

use crate::context::Session;
use crate::options::Level;
use cranelift_entity::EntityRef;
use weft_ir::{Attributes, Definition, Function, Linkage, Module, Op, Symbol, SymbolData, User, Users};

/// A larger variable that is never written may be mostly zeros, which cost no room in the file while it is writable.
const LARGEST_MADE_CONSTANT: u64 = 4096;

#[derive(Clone, Copy, Default)]
struct Usage {
    is_reached: bool,
    /// Used in some way other than being called or loaded from.
    is_address_taken: bool,
}

pub struct References {
    usage: Vec<Usage>,
    pending: Vec<Symbol>,
    /// Whether it matters how a symbol is used once it is reached.
    notes_addresses: bool,
}

impl References {
    /// Follows references from what other modules can see.
    pub fn new<'a>(module: &Module, functions: impl Iterator<Item = &'a Function>) -> References {
        let usage = vec![Usage::default(); module.symbols.count()];
        References { usage, pending: Vec::new(), notes_addresses: true }.follow(module, functions)
    }

    /// Follows references from all but the symbols that are emitted on demand, and tells only what is reached.
    fn without_optimization(module: &Module) -> References {
        let usage = vec![Usage::default(); module.symbols.count()];
        let mut references = References { usage, pending: Vec::new(), notes_addresses: false };
        for (symbol, data) in module.symbols.iter() {
            if !is_emitted_on_demand(data) && data.definition != Definition::Label {
                references.reach(symbol, true);
            }
        }
        references.follow(module, module.functions.iter())
    }

    fn follow<'a>(self, module: &Module, functions: impl Iterator<Item = &'a Function>) -> References {
        let symbols = &module.symbols;
        let mut bodies = vec![None; symbols.count()];
        functions.for_each(|func| bodies[func.symbol.index()] = Some(func));
        let mut references = self;
        for (symbol, data) in symbols.iter() {
            let is_kept = data.has(Attributes::USED) && data.linkage != Linkage::InlineOnly;
            if is_kept || data.is_emitted() && !data.is_local() {
                references.reach(symbol, is_kept);
            }
        }
        module.constructors.iter().chain(&module.destructors).for_each(|it| references.reach(it.function, true));
        let mut owners = vec![None; symbols.count()];
        for func in bodies.iter().flatten() {
            func.labels.iter().for_each(|label| owners[label.symbol.index()] = Some(func.symbol));
        }
        while let Some(symbol) = references.pending.pop() {
            match &symbols[symbol].definition {
                Definition::Data(data) => {
                    let targets = data.relocations.iter().flat_map(|it| [Some(it.target), it.minus]);
                    targets.flatten().for_each(|target| references.reach(target, true));
                }
                Definition::Alias(target) | Definition::Indirect(target) => references.reach(*target, true),
                Definition::Label => {
                    owners[symbol.index()].into_iter().for_each(|owner| references.reach(owner, false))
                }
                _ => bodies[symbol.index()].into_iter().for_each(|func| references.scan(func)),
            }
        }
        references
    }

    fn reach(&mut self, symbol: Symbol, takes_address: bool) {
        let usage = &mut self.usage[symbol.index()];
        usage.is_address_taken |= takes_address;
        if !std::mem::replace(&mut usage.is_reached, true) {
            self.pending.push(symbol);
        }
    }

    fn scan(&mut self, func: &Function) {
        func.labels.iter().for_each(|label| self.reach(label.symbol, true));
        // The constants include all that the body names, and some that only dead code did.
        let is_new = |constant| func.as_address(constant).is_some_and(|(symbol, _)| !self.is_reached(symbol));
        if !self.notes_addresses && !func.constants().any(is_new) {
            return;
        }
        Users::for_each(func, |value, user| match func.op(value) {
            Op::ThreadAddress => self.reach(Symbol::from_u32(func.aux(value)), true),
            Op::Address => {
                let is_plain = matches!(user, User::Instruction(user) if match func.op(user) {
                    Op::Load => !func.access(user).volatile,
                    Op::Call => func.callee(user).is_some() && func.operands(user).skip(1).all(|argument| argument != value),
                    _ => false,
                });
                self.reach(Symbol::from_u32(func.aux(value)), !is_plain);
            }
            _ => {}
        });
    }

    pub fn is_reached(&self, symbol: Symbol) -> bool {
        self.usage[symbol.index()].is_reached
    }

    pub fn is_address_taken(&self, symbol: Symbol) -> bool {
        self.usage[symbol.index()].is_address_taken
    }
}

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
    (data.definition, data.linkage) = (Definition::Elsewhere, Linkage::External);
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
            && matches!(&data.definition, Definition::Data(contents) if contents.size <= LARGEST_MADE_CONSTANT)
        {
            data.attributes |= Attributes::READ_ONLY;
        }
    }
    module.functions.retain(|func| references.is_reached(func.symbol));
}

/// Drops the bodies that were there only to be inlined.
pub fn remove_inline_only(module: &mut Module) {
    for func in module
        .functions
        .extract_if(.., |func| module.symbols[func.symbol].linkage == Linkage::InlineOnly)
        .collect::<Vec<_>>()
    {
        forget(&mut module.symbols[func.symbol]);
        func.labels.iter().for_each(|label| forget(&mut module.symbols[label.symbol]));
    }
    module.functions.shrink_to_fit();
}

/// Whether a definition is left out even without optimization, if only dead code refers to it. So are inline
/// functions, and the data that belongs to a function and could keep others alive.
fn is_emitted_on_demand(data: &SymbolData) -> bool {
    data.is_local()
        && match &data.definition {
            Definition::Function => data.has(Attributes::INLINE_HINT | Attributes::ALWAYS_INLINE),
            // No name at file scope has a dot.
            Definition::Data(contents) => {
                !contents.relocations.is_empty() && data.thread_local.is_none() && data.name.contains('.')
            }
            _ => false,
        }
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

/// At `-O0`, marks as used the static definitions that are emitted whether or not anything refers to them.
pub fn pin_statics(session: &mut Session, module: &mut Module) {
    if session.options.level != Level::O0 {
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
