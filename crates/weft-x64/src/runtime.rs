//! The library functions that emitted code may call of its own accord.
//!
//! They are declared once for the unit, so that functions compiled in parallel only read the symbol table.

use rustc_hash::FxHashMap;
use weft_ir::{Attributes, Module, Symbol, SymbolData};

use crate::checks::entry::Entries;

const NAMES: &str = "memcpy memmove memset sqrtf128 __tls_get_addr __stack_chk_fail \
    _Unwind_Resume __gcc_personality_v0 \
    __divti3 __udivti3 __modti3 __umodti3 \
    __floattisf __floattidf __floattixf __floattitf __floatuntisf __floatuntidf __floatuntixf __floatuntitf \
    __fixsfti __fixdfti __fixxfti __fixtfti __fixunssfti __fixunsdfti __fixunsxfti __fixunstfti \
    __addtf3 __subtf3 __multf3 __divtf3 __eqtf2 __netf2 __lttf2 __letf2 __unordtf2 \
    __extendsftf2 __extenddftf2 __extendxftf2 __trunctfsf2 __trunctfdf2 __trunctfxf2 \
    __floatditf __floatunditf __fixtfdi __fixunstfdi \
    __atomic_load_16 __atomic_store_16 __atomic_exchange_16 __atomic_compare_exchange_16 __atomic_fetch_add_16 \
    __atomic_fetch_sub_16 __atomic_fetch_and_16 __atomic_fetch_or_16 __atomic_fetch_xor_16 __atomic_fetch_nand_16";

/// The names that emitted code may refer to though no IR does.
pub fn runtime_names() -> impl Iterator<Item = &'static str> {
    NAMES.split(' ')
}

pub(crate) struct Runtime {
    known: FxHashMap<&'static str, Option<Symbol>>,
    pub check_entries: Entries,
}

impl Runtime {
    pub fn declare(module: &mut Module) -> Runtime {
        let check_entries = Entries::declare(module);
        let symbols = &mut module.symbols;
        let mut known: FxHashMap<_, _> = runtime_names().map(|name| (name, None)).collect();
        let mut substitutes = Vec::new();
        for symbol in (0..symbols.count() as u32).map(Symbol::from_u32) {
            let data = &mut symbols[symbol];
            if data.attributes.intersects(Attributes::SUBSTITUTE) {
                for &(name, attribute) in &Attributes::SUBSTITUTES {
                    if data.has(attribute) {
                        substitutes.push((name, Some(symbol)));
                    }
                }
            }
            let Some(entry) = known.get_mut(&*data.name) else { continue };
            // A static of the same name is another thing, unless it is kept for references that cannot be seen.
            if data.is_local() && !data.has(Attributes::USED) {
                data.name = format!("{}.local", data.name).into();
            } else {
                *entry = Some(symbol);
            }
        }
        known.extend(substitutes);

        for name in runtime_names() {
            let declare = || symbols.add(SymbolData::new(name, Attributes::FUNCTION | Attributes::NO_UNWIND));
            known.entry(name).or_default().get_or_insert_with(declare);
        }
        Runtime { known, check_entries }
    }

    pub fn get(&self, name: &str) -> Symbol {
        self.known.get(name).copied().flatten().unwrap_or_else(|| panic!("{name} is not among the run-time functions"))
    }
}
