//! Reading a module's declarations and data. All that is read has passed the verifier.

use super::read_body::{Names, read_body};
use super::scanner::{Read, ReadError, Scanner};
use super::spelling::FORMAT_VERSION;
use crate::entities::Symbol;
use crate::module::{Initializer, Module, Toplevel};
use crate::symbols::{
    Attributes, Computation, Data, Definition, Linkage, Output, Relocation, Run, SymbolData, TlsModel, Touches,
    Visibility,
};
use rustc_hash::FxHashMap;
use weft_ops::Type;

pub fn read_module(text: &[u8]) -> Result<Module, ReadError> {
    let mut input = Scanner::new(text);
    if !input.keyword("wir") {
        return input.fail(format!("not Weft IR: the text must begin with `wir {FORMAT_VERSION}`"));
    }
    let version_at = input;
    let version: u32 = input.number()?;
    if version != FORMAT_VERSION {
        return version_at.fail(format!("the IR has version {version}, and this release knows 1 to {FORMAT_VERSION}"));
    }
    input.end_line()?;
    let mut module = Module::new(weft_target::DEFAULT, Output::PositionIndependentExecutable);
    let names = collect_symbols(input, &mut module)?;
    let mut reader = Reader { input, module, names, declared: FxHashMap::default() };
    // Bodies come last, since checking one needs every symbol's properties.
    let mut bodies = Vec::new();
    while reader.input.peek().is_some() {
        if reader.input.keyword("func") {
            bodies.push(reader.input);
            skip_body(&mut reader.input)?;
        } else {
            reader.statement()?;
        }
        reader.input.end_line()?;
    }
    for body in bodies {
        reader.function(body)?;
    }
    reader.check_references()?;
    Ok(reader.module)
}

fn skip_body(input: &mut Scanner<'_>) -> Read<()> {
    while input.peek().is_some_and(|byte| byte != b'}') {
        input.skip_line();
    }
    input.expect("}")
}

/// Numbers the symbols in the order of their declarations, so that a use may come before one.
fn collect_symbols(mut input: Scanner<'_>, module: &mut Module) -> Read<Names> {
    let mut names = Names::default();
    while input.peek().is_some() {
        if input.keyword("declare") || input.keyword("data") || input.keyword("func") {
            let name = Names::spelling(&mut input)?;
            let add = |name: &String| module.symbols.add(SymbolData::new(name.as_str(), Attributes::FUNCTION));
            names.symbols.entry(name).or_insert_with_key(add);
        }
        input.skip_line();
    }
    Ok(names)
}

struct Reader<'a> {
    input: Scanner<'a>,
    module: Module,
    names: Names,
    /// Where each symbol was declared.
    declared: FxHashMap<Symbol, Scanner<'a>>,
}

impl Reader<'_> {
    fn target(&mut self) -> Read<()> {
        let start = self.input;
        let name = self.input.name()?;
        match weft_target::named(name) {
            Some(target) => self.module.symbols.target = target,
            None => return start.fail(format!("this release has no target `{name}`")),
        }
        Ok(())
    }

    fn statement(&mut self) -> Read<()> {
        if self.input.keyword("declare") {
            self.declaration(Attributes::FUNCTION)?;
        } else if self.input.keyword("data") {
            self.declaration(Attributes::empty())?;
        } else if self.input.keyword("target") {
            self.target()?;
        } else if self.input.keyword("output") {
            self.module.symbols.output =
                self.input.expect_word("`executable`, `pie` or `shared`", Output::from_name)?;
        } else if self.input.keyword("asm") {
            self.module.assembly.push(self.input.string()?);
        } else if self.input.keyword("comment") {
            self.module.comments.push(self.input.string()?);
        } else if self.input.keyword("order") {
            self.order()?;
        } else if self.input.keyword("constructor") {
            let initializer = self.initializer()?;
            self.module.constructors.push(initializer);
        } else if self.input.keyword("destructor") {
            let initializer = self.initializer()?;
            self.module.destructors.push(initializer);
        } else {
            return self.input.fail("expected `func`, `declare`, `data` or another statement of a module");
        }
        Ok(())
    }

    fn order(&mut self) -> Read<()> {
        loop {
            let start = self.input;
            let item = match self.input.keyword("asm") {
                true => Toplevel::Assembly(self.input.number()?),
                false => Toplevel::Symbol(self.names.symbol(&mut self.input)?),
            };
            if matches!(item, Toplevel::Assembly(index) if index >= self.module.assembly.len()) {
                return start.fail("there is no `asm` of this number above");
            }
            self.module.order.push(item);
            if !self.input.eat(",") {
                return Ok(());
            }
        }
    }

    fn initializer(&mut self) -> Read<Initializer> {
        let function = self.names.symbol(&mut self.input)?;
        let priority = if self.input.keyword("priority") { Some(self.input.number()?) } else { None };
        Ok(Initializer { function, priority })
    }

    fn declaration(&mut self, kind: Attributes) -> Read<()> {
        let start = self.input;
        let symbol = self.names.symbol(&mut self.input)?;
        if self.declared.insert(symbol, start).is_some() {
            return start.fail("the symbol is declared twice");
        }
        let input = &mut self.input;
        let data = &mut self.module.symbols[symbol];
        data.attributes = kind;
        loop {
            data.attributes |= input.flags();
            if let Some(linkage) = input.word_as(Linkage::from_name) {
                data.linkage = linkage;
            } else if let Some(visibility) = input.word_as(Visibility::from_name) {
                data.visibility = visibility;
            } else if let Some(model) = input.word_as(TlsModel::from_name) {
                data.thread_local = Some(model);
            } else if input.keyword("align") {
                data.align = input.alignment()?;
            } else if input.keyword("non_null") {
                data.non_null_arguments = input.number()?;
            } else if input.keyword("sized_by") {
                data.size_arguments = input.number()?;
            } else if input.keyword("touches") {
                let mut mask = |word| input.expect_keyword(word).and_then(|()| input.number());
                data.touches =
                    Some(Touches { read: mask("read")?, written: mask("written")?, borrowed: mask("borrowed")? });
            } else if input.keyword("computes") {
                data.computes =
                    Some(input.expect_word("a computation such as `string_length`", Computation::from_name)?);
            } else if input.keyword("section") {
                data.section = Some(input.text()?.into());
            } else {
                break;
            }
        }
        if input.eat("=") {
            self.module.symbols[symbol].definition = self.definition()?;
        }
        Ok(())
    }

    fn definition(&mut self) -> Read<Definition> {
        Ok(if self.input.keyword("label") {
            Definition::Label
        } else if self.input.keyword("alias") {
            Definition::Alias(self.names.symbol(&mut self.input)?)
        } else if self.input.keyword("ifunc") {
            Definition::Indirect(self.names.symbol(&mut self.input)?)
        } else {
            self.input.expect_keyword("size")?;
            Definition::Data(Box::new(self.contents()?))
        })
    }

    fn contents(&mut self) -> Read<Data> {
        let mut data = Data { size: self.input.number::<i64>()?.max(0) as u64, ..Data::default() };
        let mut runs_end = 0;
        let mut relocations_end = 0;
        while self.input.eat(",") {
            let start = self.input;
            let offset: u64 = self.input.number()?;
            self.input.expect(":")?;
            let (end, length) = if self.input.peek() == Some(b'"') {
                data.runs.push(Run { offset, bytes: self.input.string()? });
                (&mut runs_end, data.runs[data.runs.len() - 1].bytes.len() as u64)
            } else {
                let whole_bytes = |ty: &Type| [Type::I8, Type::I16, Type::I32, Type::I64].contains(ty);
                let size =
                    self.input.expect_word("a string or a width", |word| Type::from_name(word).filter(whole_bytes))?;
                let target = self.names.symbol(&mut self.input)?;
                let addend = self.input.displacement()?;
                let minus = if self.input.keyword("minus") { Some(self.names.symbol(&mut self.input)?) } else { None };
                data.relocations.push(Relocation { offset, size: size.bytes() as u8, target, addend, minus });
                (&mut relocations_end, size.bytes().into())
            };
            if offset < *end || offset.saturating_add(length) > data.size {
                return start.fail("the contents overlap, are out of order, or lie outside the object");
            }
            *end = offset + length;
        }
        Ok(data)
    }

    fn function(&mut self, mut input: Scanner<'_>) -> Read<()> {
        let start = input;
        let symbol = self.names.symbol(&mut input)?;
        let data = &mut self.module.symbols[symbol];
        if data.definition != Definition::Elsewhere || !data.has(Attributes::FUNCTION) {
            return start.fail("the symbol is data, or is already defined");
        }
        data.definition = Definition::Function;
        self.module.functions.push(read_body(input, symbol, &self.names, &self.module.symbols)?);
        Ok(())
    }

    /// What the object writer takes for granted.
    fn check_references(&self) -> Read<()> {
        let symbols = &self.module.symbols;
        let mut placements = vec![0_u32; symbols.count()];
        for label in self.module.functions.iter().flat_map(|func| &func.labels) {
            placements[label.symbol.as_u32() as usize] += 1;
        }
        for (symbol, data) in symbols.iter() {
            let fault = match data.definition {
                _ if data.has(Attributes::HANDLES_CHECKS) && data.definition != Definition::Function => {
                    "a handler of checks must be a function defined here"
                }
                Definition::Label if placements[symbol.as_u32() as usize] != 1 => "one function must list the label",
                Definition::Elsewhere if data.is_local() => "a local symbol must be defined",
                Definition::Alias(target) | Definition::Indirect(target)
                    if !matches!(symbols[target].definition, Definition::Function | Definition::Data(_)) =>
                {
                    "the target must be a function or data defined here"
                }
                _ => continue,
            };
            return self.declared[&symbol].fail(fault);
        }
        Ok(())
    }
}
