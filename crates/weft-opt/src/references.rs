//! Which symbols the program can reach, and how.

use cranelift_entity::EntityRef;
use rustc_hash::FxHashSet;
use weft_ir::{Attributes, Definition, Function, Linkage, Module, Op, Symbol, SymbolData, User, Users, Value};

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Usage {
    #[default]
    Unreached,
    /// Only called or loaded from.
    Direct,
    AddressTaken,
}

pub struct References {
    usage: Vec<Usage>,
    /// Reached, and not yet followed.
    pending: Vec<Symbol>,
    /// Whether it matters how a symbol is used once it is reached.
    notes_addresses: bool,
}

/// Whether a definition is left out even without optimization, if only dead code refers to it. So are inline
/// functions, and the data that belongs to a function and could keep others alive.
pub fn is_emitted_on_demand(data: &SymbolData) -> bool {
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

/// The functions whose names are words of some `asm`, which may call them unseen.
pub fn named_in_assembly(module: &Module) -> FxHashSet<Symbol> {
    let texts = module.assembly.iter().map(Vec::as_slice).chain(module.functions.iter().flat_map(Function::templates));
    let is_separator = |byte: &u8| byte.is_ascii() && !byte.is_ascii_alphanumeric() && !b"_.".contains(byte);
    let words: FxHashSet<&[u8]> = texts.flat_map(|text| text.split(is_separator)).collect();
    if words.is_empty() {
        return FxHashSet::default();
    }

    let symbols = module.functions.iter().map(|func| func.symbol);
    symbols.filter(|&symbol| words.contains(module.symbols[symbol].name.as_bytes())).collect()
}

impl References {
    /// Follows references from what other modules can see.
    pub fn new<'a>(module: &Module, functions: impl Iterator<Item = &'a Function>) -> References {
        let usage = vec![Usage::Unreached; module.symbols.count()];
        let mut references = References { usage, pending: Vec::new(), notes_addresses: true };
        references.follow(module, functions);
        references
    }

    /// Follows references from all but the symbols that are emitted on demand, and tells only what is reached.
    pub(crate) fn without_optimization(module: &Module) -> References {
        let usage = vec![Usage::Unreached; module.symbols.count()];
        let mut references = References { usage, pending: Vec::new(), notes_addresses: false };
        for (symbol, data) in module.symbols.iter() {
            if !is_emitted_on_demand(data) && data.definition != Definition::Label {
                references.reach(symbol, Usage::AddressTaken);
            }
        }
        references.follow(module, module.functions.iter());
        references
    }

    pub fn is_reached(&self, symbol: Symbol) -> bool {
        self.usage[symbol.index()] != Usage::Unreached
    }

    /// Whether it is used in some way other than being called or loaded from.
    pub fn is_address_taken(&self, symbol: Symbol) -> bool {
        self.usage[symbol.index()] == Usage::AddressTaken
    }

    fn follow<'a>(&mut self, module: &Module, functions: impl Iterator<Item = &'a Function>) {
        // By symbol: a function's own body, or that which a label is in.
        let mut bodies = vec![None; module.symbols.count()];
        for func in functions {
            bodies[func.symbol.index()] = Some(func);
            for label in &func.labels {
                bodies[label.symbol.index()] = Some(func);
            }
        }

        self.reach_roots(module);
        while let Some(symbol) = self.pending.pop() {
            match (&module.symbols[symbol].definition, bodies[symbol.index()]) {
                (Definition::Data(data), _) => {
                    for relocation in &data.relocations {
                        self.reach(relocation.target, Usage::AddressTaken);
                        if let Some(minus) = relocation.minus {
                            self.reach(minus, Usage::AddressTaken);
                        }
                    }
                }
                (Definition::Alias(target) | Definition::Indirect(target), _) => {
                    self.reach(*target, Usage::AddressTaken)
                }
                (Definition::Label, Some(owner)) => self.reach(owner.symbol, Usage::Direct),
                (_, Some(body)) => self.scan(body),
                (_, None) => {}
            }
        }
    }

    fn reach_roots(&mut self, module: &Module) {
        for (symbol, data) in module.symbols.iter() {
            if data.has(Attributes::USED) && data.linkage != Linkage::InlineOnly {
                self.reach(symbol, Usage::AddressTaken);
            } else if data.is_emitted() && !data.is_local() {
                self.reach(symbol, Usage::Direct);
            }
        }
        for initializer in module.constructors.iter().chain(&module.destructors) {
            self.reach(initializer.function, Usage::AddressTaken);
        }
    }

    fn reach(&mut self, symbol: Symbol, usage: Usage) {
        let known = &mut self.usage[symbol.index()];
        if *known == Usage::Unreached {
            self.pending.push(symbol);
        }
        *known = usage.max(*known);
    }

    fn scan(&mut self, func: &Function) {
        for label in &func.labels {
            self.reach(label.symbol, Usage::AddressTaken);
        }

        // The constants include all that the body names, and some that only dead code did.
        let is_new = |constant| func.as_address(constant).is_some_and(|(symbol, _)| !self.is_reached(symbol));
        if !self.notes_addresses && !func.constants().any(is_new) {
            return;
        }
        Users::for_each(func, |value, user| {
            if matches!(func.op(value), Op::Address | Op::ThreadAddress) {
                self.note_use(func, value, user);
            }
        });
    }

    #[inline(never)]
    fn note_use(&mut self, func: &Function, address: Value, user: User) {
        let is_direct = match user {
            User::Instruction(user) if func.op(address) == Op::Address => match func.op(user) {
                Op::Load => !func.access(user).volatile,
                Op::Call => {
                    func.callee(user).is_some() && func.operands(user).skip(1).all(|argument| argument != address)
                }
                _ => false,
            },
            _ => false,
        };
        self.reach(Symbol::from_u32(func.aux(address)), if is_direct { Usage::Direct } else { Usage::AddressTaken });
    }
}
