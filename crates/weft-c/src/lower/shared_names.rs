//! Link names that more than one thing lays claim to.
//!
//! Several declarations may stand for one symbol, through `asm` labels, `weakref` or `#pragma redefine_extname`, and
//! so may the calls that lowering makes up. The symbol keeps only the promises that all of them make. A `static` is no
//! part of this unless the program asks for it: if its name is also a library function's, it takes another.

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;
use weft_ir::{self as ir, Attributes, Symbol, SymbolData};
use weft_pp::{Interner, Preprocessor};

use super::known_functions;
use super::linking::{ModuleBuilder, attributes_of_flags, describe, is_static, is_weak_reference, link_name};
use crate::library;
use crate::options::Options;
use crate::unit::{Definition, Global, GlobalFlags, Unit};

/// Whether the checker declared it, for a builtin or for a call of its own.
fn is_made_up(global: &Global, names: &Interner) -> bool {
    global.name.map(|name| names.get(name)).is_some_and(|name| name.starts_with("__builtin_") || name.ends_with(' '))
}

impl ModuleBuilder {
    /// Gives each symbol its final name, and makes one of those that turn out to have the same.
    ///
    /// A label or a pragma may come after the first use, and a `static` may come after the call that it must not catch.
    pub(super) fn settle_names(&mut self, unit: &Unit, pp: &mut Preprocessor) {
        let used = || unit.globals.iter().filter(|&(id, _)| self.globals[id].is_some());
        let (statics, externals): (Vec<_>, Vec<_>) = used().partition(|(_, global)| is_static(global));
        let mut replacements: FxHashMap<Symbol, Symbol> = FxHashMap::default();
        let mut is_declared: SecondaryMap<Symbol, bool> = SecondaryMap::new();
        for (id, global) in externals.into_iter().chain(statics) {
            let Some(name) = link_name(global, &pp.names) else { continue };
            let symbol = follow(&replacements, self.globals[id].expect("a global that is used"));
            let holder = match self.by_name.get(name) {
                Some(&holder) => follow(&replacements, holder),
                None => {
                    self.module.symbols[symbol].name = name.into();
                    self.by_name.insert(name.into(), symbol);
                    symbol
                }
            };
            let is_meant = is_declared[holder] || global.flags.contains(GlobalFlags::USED);
            if holder != symbol && is_static(global) && !is_meant {
                self.withdraw_name(symbol);
                continue;
            }
            if holder != symbol {
                if self.is_defined(holder) && self.is_defined(symbol) {
                    pp.diagnostics.error(global.loc, format!("symbol '{name}' is already defined"));
                }
                let (kept, dropped) = if self.is_defined(symbol) { (symbol, holder) } else { (holder, symbol) };
                self.module.symbols[kept].name = name.into();
                self.withdraw_name(dropped);
                replacements.insert(dropped, kept);
            }
            is_declared[follow(&replacements, symbol)] |= is_declared[holder] || !is_made_up(global, &pp.names);
        }
        if !replacements.is_empty() {
            self.replace_symbols(|symbol| follow(&replacements, symbol));
        }
    }

    /// Makes each stand-in a copy of its function's declaration, or an alias if another declaration defines it here.
    pub(super) fn settle_stand_ins(&mut self, unit: &Unit) {
        let mut replacements: FxHashMap<Symbol, Symbol> = FxHashMap::default();
        for (id, stand_in) in std::mem::take(&mut self.stand_ins) {
            let function = self.globals[id].expect("a function that is called");
            let data = &self.module.symbols[function];
            let is_fixed = data.is_local()
                || data.linkage == ir::Linkage::External && self.module.symbols.output != ir::Output::SharedLibrary;
            let is_defined_by_another =
                data.definition == ir::Definition::Function && matches!(unit.globals[id].definition, Definition::None);
            // An alias would pass by a definition that takes this one's place.
            if is_defined_by_another && is_fixed {
                let alias = SymbolData::new(
                    data.name.clone(),
                    Attributes::FUNCTION | data.attributes & Attributes::RETURNS_TWICE,
                );
                self.module.symbols[stand_in] =
                    SymbolData { linkage: ir::Linkage::Internal, definition: ir::Definition::Alias(function), ..alias };
                self.list_complaints(stand_in, &unit.globals[id], false);
                self.withdraw_name(stand_in);
            } else if self.is_defined(function) {
                self.withdraw_name(stand_in);
                replacements.insert(stand_in, function);
            } else {
                self.module.symbols[stand_in] = self.module.symbols[function].clone();
                self.list_complaints(stand_in, &unit.globals[id], true);
            }
        }
        if !replacements.is_empty() {
            self.replace_symbols(|symbol| follow(&replacements, symbol));
        }
    }

    fn withdraw_name(&mut self, symbol: Symbol) {
        let data = &mut self.module.symbols[symbol];
        data.name = format!("{}.{}", data.name, symbol.as_u32()).into();
    }

    fn replace_symbols(&mut self, replace: impl Fn(Symbol) -> Symbol + Copy) {
        for func in &mut self.module.functions {
            func.rename_symbols(replace);
        }
        for symbol in (0..self.module.symbols.count() as u32).map(Symbol::from_u32) {
            self.module.symbols[symbol].definition.rename_symbols(replace, replace);
        }
        for symbol in self.globals.values_mut() {
            *symbol = symbol.map(replace).into();
        }
        for symbol in self.by_name.values_mut() {
            *symbol = replace(*symbol);
        }
        self.made_up = self.made_up.drain().map(|(symbol, attributes)| (replace(symbol), attributes)).collect();
    }

    /// Takes from a symbol what one of its several declarations does not promise.
    pub(super) fn heed_declaration(&mut self, symbol: Symbol, global: &Global, unit: &Unit, options: &Options) {
        let data = &mut self.module.symbols[symbol];
        let mut own = SymbolData::new(data.name.clone(), Attributes::empty());
        describe(&mut own, global, &unit.types, options);
        data.keep_common_promises(&own);
        data.attributes |= own.attributes & Attributes::RETURNS_TWICE;
        if own.linkage == ir::Linkage::Weak && !is_weak_reference(global) && !data.is_emitted() {
            data.linkage = ir::Linkage::Weak;
        }
    }

    /// A call that lowering makes up expects what the library's function does, whatever the program has declared.
    pub(super) fn heed_made_up_calls(&mut self, is_declared: impl Fn(Symbol) -> bool, options: &Options) {
        for (&symbol, &attributes) in &self.made_up {
            let data = &mut self.module.symbols[symbol];
            if !is_declared(symbol) {
                data.attributes |= attributes;
                continue;
            }
            data.attributes |= attributes & Attributes::RETURNS_TWICE;
            let mut own = SymbolData::new(data.name.clone(), attributes);
            if let Some(function) = library::find(&data.name) {
                own.attributes |= attributes_of_flags(function.flags);
                known_functions::describe(&mut own, !options.no_math_errno);
            }
            data.keep_common_promises(&own);
        }
    }
}

fn follow(replacements: &FxHashMap<Symbol, Symbol>, mut symbol: Symbol) -> Symbol {
    while let Some(&next) = replacements.get(&symbol) {
        symbol = next;
    }
    symbol
}
