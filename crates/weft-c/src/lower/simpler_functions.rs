//! Declares the library functions that the optimizer may call in place of those that the program calls.
//!
//! The optimizer calls only what the module declares, so this is where `-fno-builtin` and the program's own use of a
//! name have their say.

use weft_ir::{Attributes, Computation, SymbolData};
use weft_pp::Interner;

use super::known_functions;
use super::linking::{ModuleBuilder, attributes_of_flags, is_wrapper, link_name};
use crate::library;
use crate::options::Options;
use crate::unit::{Definition, Global, Unit};

/// The functions that a call may become in one step.
fn simpler_functions(function: Computation) -> &'static [&'static str] {
    use Computation::*;
    match function {
        Strchr | Strrchr | Strcspn | Strcat => &["strlen"],
        Strstr | Strpbrk => &["strchr"],
        Stpcpy | Sprintf | StrcpyChk => &["strcpy"],
        Stpncpy | StrncpyChk => &["strncpy"],
        Strncat => &["strcat"],
        Fputs => &["fputc", "fwrite"],
        MempcpyChk => &["__memcpy_chk"],
        StpcpyChk => &["stpcpy", "__strcpy_chk"],
        StpncpyChk => &["stpncpy", "__strncpy_chk"],
        StrncatChk => &["__strcat_chk"],
        SprintfChk => &["sprintf"],
        VsprintfChk => &["vsprintf"],
        SnprintfChk => &["snprintf"],
        VsnprintfChk => &["vsnprintf"],
        _ => &[],
    }
}

impl ModuleBuilder {
    /// Also describes the functions that only lowering has called. All other symbols must have been described.
    pub(super) fn declare_simpler_functions(&mut self, unit: &Unit, names: &Interner, options: &Options) {
        if !options.optimize || options.no_builtin {
            return;
        }

        let mut pending: Vec<&'static str> = Vec::new();
        for (symbol, data) in self.module.symbols.iter() {
            if let Some(function) = data.computes {
                pending.extend(simpler_functions(function));
            } else if self.made_up.contains_key(&symbol) {
                pending.extend(library::find(&data.name).map(|function| function.name));
            }
        }

        let mut tried = Vec::new();
        while let Some(name) = pending.pop() {
            let Some(function) = known_functions::computation(name).filter(|_| !tried.contains(&name)) else {
                continue;
            };
            tried.push(name);
            if !options.no_builtin_names.iter().any(|off| off == name) && is_left_to_library(unit, names, name) {
                self.declare_library_function(name, options);
                pending.extend(simpler_functions(function));
            }
        }
    }

    fn declare_library_function(&mut self, name: &str, options: &Options) {
        let symbol = match self.by_name.get(name) {
            // A symbol that a declaration has described keeps just the promises of the source.
            Some(&symbol) if self.globals.values().any(|used| used.expand() == Some(symbol)) => return,
            Some(&symbol) => symbol,
            None => self.module.symbols.add(SymbolData::new(name, Attributes::FUNCTION)),
        };

        let data = &mut self.module.symbols[symbol];
        data.attributes |= attributes_of_flags(library::find(name).expect("a function of the library").flags);
        // A thread may be cancelled while it writes to a stream.
        data.attributes.set(Attributes::NO_UNWIND, !matches!(name, "fputs" | "fputc" | "fwrite"));
        known_functions::describe(data, !options.no_math_errno);
    }
}

/// Whether the unit gives the name no meaning of its own, and nothing else that name in the object file.
fn is_left_to_library(unit: &Unit, names: &Interner, text: &str) -> bool {
    let name = names.find(text);
    let has_name = |global: &Global| name.is_some() && global.name == name || global.link_name() == Some(text);
    let is_of_library = |global: &Global| {
        let is_defined = !matches!(global.definition, Definition::None) && !is_wrapper(global);
        let is_renamed = link_name(global, names) != Some(text);
        // A second declaration with the name as its label, as in the fortified headers, is no other function.
        let is_known = global.library.is_some() || global.name != name;
        is_known && !is_defined && !is_renamed && !known_functions::complains(global)
    };
    unit.globals.values().filter(|global| has_name(global)).all(is_of_library)
}
