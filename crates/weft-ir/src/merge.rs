//! Several modules as one, with their symbols resolved as a linker would.
//!
//! Of the definitions of one name, the first strong one wins, else the largest common one, else the first
//! weak one. A definition that loses stays as a local symbol, since an alias may still stand for it.

use crate::entities::Symbol;
use crate::module::{Initializer, Module, Toplevel};
use crate::symbols::{Attributes, Definition, Linkage, Output, SymbolData, Symbols};
use cranelift_entity::EntityRef;
use rustc_hash::{FxHashMap, FxHashSet};
use weft_target::Target;

/// What a declaration may tell of a function that its definition does not repeat.
const SHARED: Attributes = Attributes::RETURNS_TWICE
    .union(Attributes::USED)
    .union(Attributes::EXTERNALLY_VISIBLE)
    .union(Attributes::NO_PLT)
    .union(Attributes::LARGE);

/// The first module that is not for the target of the whole, by its number.
#[derive(Debug)]
pub struct OtherTarget {
    pub module: usize,
    pub target: &'static Target,
}

/// Orders the candidates for one name.
fn strength(data: &SymbolData) -> (u8, u64) {
    match (&data.definition, data.linkage) {
        (Definition::Elsewhere, Linkage::Weak) => (0, 0),
        (Definition::Elsewhere, _) => (1, 0),
        (_, Linkage::Weak) => (2, 0),
        (Definition::Data(contents), Linkage::Common) => (3, contents.size),
        _ => (4, 0),
    }
}

/// `is_overridden` tells, by a module's number and a name, that a definition outside all the modules wins over its own.
/// No local symbol keeps one of the `reserved` names, which are referred to from outside the IR.
pub fn merge_modules(
    modules: Vec<Module>,
    target: &'static Target,
    output: Output,
    reserved: &[String],
    is_overridden: impl Fn(usize, &str) -> bool,
) -> Result<Module, OtherTarget> {
    if let Some(module) = modules.iter().position(|module| module.symbols.target != target) {
        return Err(OtherTarget { module, target: modules[module].symbols.target });
    }

    let mut merged = Module::new(target, output);
    let mut globals: FxHashMap<Box<str>, Symbol> = FxHashMap::default();
    let mut winners: FxHashMap<Symbol, (usize, Symbol)> = FxHashMap::default();
    for (number, module) in modules.iter().enumerate() {
        for (own, data) in module.symbols.iter().filter(|(_, data)| !data.is_local()) {
            let declaration =
                || SymbolData { definition: Definition::Elsewhere, name: data.name.clone(), section: None, ..*data };
            let symbol = *globals.entry(data.name.clone()).or_insert_with(|| merged.symbols.add(declaration()));
            let known = &mut merged.symbols[symbol];
            known.attributes |= data.attributes & SHARED;
            known.keep_common_promises(data);
            known.align = known.align.max(data.align);
            known.visibility = std::cmp::max_by_key(known.visibility, data.visibility, |&it| it as u8);
            // A reference is weak only if all are.
            known.linkage = if (known.linkage, data.linkage) == (Linkage::Weak, Linkage::Weak) {
                Linkage::Weak
            } else {
                Linkage::External
            };
            let beats = |&(other, rival): &(usize, Symbol)| strength(data) > strength(&modules[other].symbols[rival]);
            if data.is_emitted() && !is_overridden(number, &data.name) && winners.get(&symbol).is_none_or(beats) {
                winners.insert(symbol, (number, own));
            }
        }
    }
    let mut taken: FxHashSet<Box<str>> = globals.keys().cloned().collect();
    taken.extend(reserved.iter().map(|name| name.as_str().into()));
    for (number, module) in modules.into_iter().enumerate() {
        let mut place = |(own, data): (Symbol, &SymbolData)| {
            let global = globals.get(&data.name).copied().filter(|_| !data.is_local());
            let holds_definition = |global: &Symbol| !data.is_emitted() || winners.get(global) == Some(&(number, own));
            let home = global
                .filter(holds_definition)
                .unwrap_or_else(|| add_local(&mut merged.symbols, &mut taken, data, number));
            (global.unwrap_or(home), home)
        };
        let (references, homes): (Vec<Symbol>, Vec<Symbol>) = module.symbols.iter().map(&mut place).unzip();
        absorb(&mut merged, module, &references, &homes);
    }
    Ok(merged)
}

fn add_local(symbols: &mut Symbols, taken: &mut FxHashSet<Box<str>>, data: &SymbolData, module: usize) -> Symbol {
    let mut name = data.name.clone();
    while !taken.insert(name.clone()) {
        name = format!("{name}.{module}").into();
    }
    let linkage = if data.is_local() { data.linkage } else { Linkage::Internal };
    symbols.add(SymbolData { linkage, ..SymbolData::new(name, Attributes::empty()) })
}

/// By the module's symbols, `references` has what a use means and `homes` where the definition goes.
fn absorb(merged: &mut Module, mut module: Module, references: &[Symbol], homes: &[Symbol]) {
    let refer = |symbol: Symbol| references[symbol.index()];
    for (own, &home) in homes.iter().enumerate() {
        let data = &mut module.symbols[Symbol::new(own)];
        let mut definition = std::mem::replace(&mut data.definition, Definition::Elsewhere);
        if definition == Definition::Elsewhere {
            continue;
        }
        definition.rename_symbols(refer, |target| homes[target.index()]);
        let known = &mut merged.symbols[home];
        let declared = if known.is_local() { None } else { Some(known.clone()) };
        *known = SymbolData {
            name: std::mem::take(&mut known.name),
            linkage: if known.is_local() { known.linkage } else { data.linkage },
            visibility: known.visibility,
            attributes: data.attributes | known.attributes & SHARED,
            align: known.align.max(data.align),
            section: data.section.take(),
            definition,
            ..*data
        };
        if let Some(declared) = &declared {
            known.keep_common_promises(declared);
        }
    }
    for mut func in module.functions {
        func.symbol = homes[func.symbol.index()];
        func.rename_symbols(refer);
        merged.functions.push(func);
    }
    let renamed = |initializer: &Initializer| Initializer { function: refer(initializer.function), ..*initializer };
    merged.constructors.extend(module.constructors.iter().map(renamed));
    merged.destructors.extend(module.destructors.iter().map(renamed));
    merged.declarations.append(module.declarations, refer);
    merged.order.extend(module.order.iter().map(|&item| match item {
        Toplevel::Symbol(symbol) => Toplevel::Symbol(homes[symbol.index()]),
        Toplevel::Assembly(index) => Toplevel::Assembly(merged.assembly.len() + index),
    }));
    merged.assembly.append(&mut module.assembly);
    merged.comments.append(&mut module.comments);
}
