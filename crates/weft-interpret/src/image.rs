//! What the linker and the loader would do: gives each symbol an address, and each variable its first contents.

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;
use weft_ir::{AliasTag, Attributes, Data, Definition, Symbol, SymbolData, Symbols, Type};

use crate::bits::Bits;
use crate::library;
use crate::memory::{Kind, LARGEST_OBJECT, Memory, Pointer};
use crate::stop::Reason;

#[derive(Default)]
pub struct Image {
    /// None where only the linker knows: for a variable elsewhere, and for a weak reference.
    addresses: SecondaryMap<Symbol, Option<Pointer>>,
    /// By address.
    functions: FxHashMap<u64, Symbol>,
}

impl Image {
    pub fn load(symbols: &Symbols, memory: &mut Memory) -> Result<Image, Reason> {
        let mut image = Image::default();
        for (symbol, data) in symbols.iter() {
            image.addresses[symbol] = place(data, memory)?;
            if let Some(pointer) = image.addresses[symbol] {
                if data.has(Attributes::FUNCTION) {
                    image.functions.insert(pointer.address, symbol);
                }
                // Another module may know the address as a number.
                if !data.is_local() {
                    memory.expose(pointer.provenance);
                }
            }
        }
        for (symbol, data) in symbols.iter() {
            let mut target = symbol;
            while let Definition::Alias(next) = symbols[target].definition {
                target = next;
            }
            image.addresses[symbol] = image.addresses[target];
            if target != symbol && data.align > symbols[target].align && !data.has(Attributes::FUNCTION) {
                return Err("an alias claims more alignment than its target has".into());
            }
        }
        for (symbol, data) in symbols.iter() {
            if let Definition::Data(contents) = &data.definition
                && contents.size <= LARGEST_OBJECT
            {
                let start = image.address(symbols, symbol)?;
                image.initialize(symbols, start, contents, memory)?;
                if data.has(Attributes::READ_ONLY) {
                    memory.make_read_only(start);
                }
            }
        }
        Ok(image)
    }

    fn initialize(&self, symbols: &Symbols, start: Pointer, data: &Data, memory: &mut Memory) -> Result<(), Reason> {
        memory.fill(start, Bits::fixed(0), data.size, AliasTag::ANY)?;
        for run in &data.runs {
            memory.write(start.plus(run.offset), &run.bytes)?;
        }
        for relocation in &data.relocations {
            let place = start.plus(relocation.offset);
            let target = self.address(symbols, relocation.target)?.plus(relocation.addend as u64);
            if relocation.size == 8 && relocation.minus.is_none() {
                memory.store(Type::PTR, place, target.into(), AliasTag::ANY)?;
            } else {
                let minus = relocation.minus.map_or(Ok(Pointer::NULL), |minus| self.address(symbols, minus))?;
                let number = target.address.wrapping_sub(minus.address);
                memory.expose(target.provenance);
                memory.write(place, &number.to_le_bytes()[..relocation.size.into()])?;
            }
        }
        Ok(())
    }

    pub fn address(&self, symbols: &Symbols, symbol: Symbol) -> Result<Pointer, Reason> {
        self.addresses[symbol].ok_or_else(|| Reason::unsupported(format!("the address of '{}'", symbols[symbol].name)))
    }

    pub fn function_at(&self, address: u64) -> Option<Symbol> {
        self.functions.get(&address).copied()
    }
}

fn place(data: &SymbolData, memory: &mut Memory) -> Result<Option<Pointer>, Reason> {
    let align = data.align.into();
    Ok(Some(match &data.definition {
        Definition::Data(contents) if contents.size > LARGEST_OBJECT => memory.reserve(contents.size, align),
        Definition::Data(contents) => memory.allocate(Kind::Variable, contents.size, align)?,
        Definition::Alias(_) => return Ok(None),
        Definition::Elsewhere if data.may_be_null() => return Ok(None),
        Definition::Elsewhere if !data.has(Attributes::FUNCTION) => return library::variable(&data.name, memory),
        _ => memory.reserve(1, align),
    }))
}
