//! Writing a function.
//!
//! The first mistake is remembered and all after it does nothing, so that a front end has one result to check.
//! Types and dominance are left to the IR's verifier. Until the function has passed it, new symbols are only
//! declared, so a refused function leaves nothing that reaches the object.

use std::fmt;
use std::sync::atomic::{AtomicU64, Ordering};

use weft_base::{Loc, limits};
use weft_ir::{self as ir, Attributes, Definition, Linkage, Signature, SymbolData};

use super::error::{Error, misuse};
use super::kinds::{Op, Type};
use super::unit::Unit;

/// A value in the function that a [`Builder`] is writing. It means nothing to another builder.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Operand {
    builder: u64,
    id: ir::Value,
}

/// A block in the function that a [`Builder`] is writing. It means nothing to another builder.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Label {
    builder: u64,
    id: ir::Block,
}

/// Writes one function, instruction by instruction, starting in its entry block. See [`Module::define`].
///
/// Every block must end in one [`jump`](Self::jump), [`branch`](Self::branch) or [`ret`](Self::ret). There is no need
/// to build SSA form: keep each variable in a [`slot`](Self::slot), and the optimizer will. No method fails; the
/// first mistake is reported by [`finish`](Self::finish).
///
/// [`Module::define`]: crate::Module::define
#[must_use = "the function is not in the module until `finish`"]
pub struct Builder<'m> {
    unit: &'m mut Unit,
    func: ir::Function,
    block: ir::Block,
    serial: u64,
    strings: Vec<(ir::Symbol, ir::Data)>,
    mistake: Option<String>,
}

type Step<T> = Result<T, String>;

/// The stack is aligned to this, and no scalar needs more.
const SLOT_ALIGN: u64 = 16;

impl<'m> Builder<'m> {
    pub(super) fn new(
        unit: &'m mut Unit,
        name: &str,
        parameters: &[Type],
        result: Option<Type>,
        options: &weft_c::Options,
    ) -> Result<Builder<'m>, Error> {
        static SERIAL: AtomicU64 = AtomicU64::new(0);
        let symbol = function_symbol(unit, name).or_else(misuse)?;
        if unit.ir().symbols[symbol].definition != Definition::Elsewhere {
            return misuse(format!("'{name}' is already defined"));
        }
        let mut func = ir::Function::new(options.target, symbol, signature(result));
        func.code_options = options.code_options;
        func.features = options.features;
        let block = func.entry();
        for ty in parameters.iter() {
            func.add_parameter(block, ty.inner());
        }
        let serial = SERIAL.fetch_add(1, Ordering::Relaxed);
        Ok(Builder { unit, func, block, serial, strings: Vec::new(), mistake: None })
    }

    /// The block that the function starts in. Nothing may jump to it.
    pub fn entry(&self) -> Label {
        Label { builder: self.serial, id: self.func.entry() }
    }

    /// A new, empty block with parameters of these types.
    pub fn block(&mut self, parameters: &[Type]) -> Label {
        let id = self.func.add_block();
        for ty in parameters.iter() {
            self.func.add_parameter(id, ty.inner());
        }
        Label { builder: self.serial, id }
    }

    /// Makes instructions go at the end of this block.
    pub fn switch_to(&mut self, label: Label) {
        self.block = self.attempt(|this| this.label(label)).unwrap_or(self.block);
    }

    /// A parameter of a block, counted from 0. Those of the [`entry`](Self::entry) are the function's.
    pub fn parameter(&mut self, label: Label, index: usize) -> Operand {
        self.give(|this| {
            let block = this.label(label)?;
            this.func.parameters(block).get(index).copied().ok_or_else(|| format!("{block} has no parameter {index}"))
        })
    }

    /// An integer or pointer constant with the low bits of `number`.
    pub fn int(&mut self, ty: Type, number: i128) -> Operand {
        self.give(|this| match ty.inner() {
            ty if ty.is_int_or_ptr() => Ok(this.func.constant(ty, number as u128)),
            ty => Err(format!("{ty} is not an integer type")),
        })
    }

    /// The floating-point constant nearest to `number`.
    pub fn float(&mut self, ty: Type, number: f64) -> Operand {
        self.give(|this| match ty.inner() {
            ty if ty.is_float() => Ok(this.func.constant(ty, ir::float_from_f64(ty, number))),
            ty => Err(format!("{ty} is not a floating-point type")),
        })
    }

    /// The address of `size` bytes in the function's frame, aligned for any scalar that fits. They start undefined.
    pub fn slot(&mut self, size: u64) -> Operand {
        self.give(|this| {
            if size > limits::OBJECT_BYTES {
                return Err(format!("a slot of {size} bytes is too large"));
            }
            let align = size.min(SLOT_ALIGN).next_power_of_two() as u32;
            let slot = this.func.slots.push(ir::SlotData::new(size, align));
            Ok(this.func.slot_address(slot, 0))
        })
    }

    /// The address of a read-only copy of these bytes, followed by a zero.
    pub fn string(&mut self, bytes: &[u8]) -> Operand {
        self.give(|this| {
            let names = (this.unit.ir().symbols.count()..).map(|number| format!(".Lstring.{number}"));
            let name = names.into_iter().find(|name| this.unit.symbol(name).is_none()).unwrap_or_default();
            let symbol = this.unit.set_symbol(SymbolData::new(name, Attributes::READ_ONLY));
            this.strings.push((symbol, contents(bytes.len() as u64 + 1, bytes)));
            Ok(this.func.address(symbol, 0))
        })
    }

    /// The address of a function, which may be defined earlier, later or in another object. It must not be `static`.
    pub fn function(&mut self, name: &str) -> Operand {
        self.give(|this| function_symbol(this.unit, name).map(|symbol| this.func.address(symbol, 0)))
    }

    /// The address of a variable, which may be defined earlier, later or in another object. It must not be `static`.
    pub fn variable(&mut self, name: &str) -> Operand {
        self.give(|this| variable_symbol(this.unit, name).map(|symbol| this.func.address(symbol, 0)))
    }

    /// Arithmetic, a comparison, [`Op::PtrAdd`] or [`Op::Select`].
    pub fn apply(&mut self, op: Op, operands: &[Operand]) -> Operand {
        self.give(|this| {
            let inner = op.inner();
            let operands = this.values(operands)?;
            if !inner.is_arithmetic() || inner.is_conversion() || inner.arity() != Some(operands.len()) {
                return Err(format!("{op} cannot be applied to {} operands", operands.len()));
            }
            Ok(match operands[..] {
                [condition, if_true, if_false] => this.end()?.select(condition, if_true, if_false),
                _ => this.end()?.arithmetic(inner, ir::Promises::empty(), &operands),
            })
        })
    }

    /// One of the conversions among [`Op`].
    pub fn convert(&mut self, op: Op, operand: Operand, to: Type) -> Operand {
        self.give(|this| match this.value(operand)? {
            operand if op.inner().is_conversion() => Ok(this.end()?.convert(op.inner(), to.inner(), operand)),
            _ => Err(format!("{op} is not a conversion")),
        })
    }

    /// Reads memory. The address need not be aligned.
    pub fn load(&mut self, ty: Type, address: Operand) -> Operand {
        self.give(|this| {
            let address = this.value(address)?;
            Ok(this.end()?.load(ty.inner(), address, 0, ir::Access::PLAIN))
        })
    }

    /// Writes memory. The address need not be aligned.
    pub fn store(&mut self, address: Operand, value: Operand) {
        self.attempt(|this| {
            let address = this.value(address)?;
            let value = this.value(value)?;
            Ok(this.end()?.store(address, 0, value, ir::Access::PLAIN))
        });
    }

    /// Calls a function by the C convention, and gives its result if `result` is a type.
    ///
    /// Integers narrower than `I32` must be widened, as C does.
    pub fn call(&mut self, callee: Operand, arguments: &[Operand], result: Option<Type>) -> Operand {
        self.call_as(&signature(result), callee, arguments)
    }

    /// As [`call`](Self::call), for a function such as `printf`.
    pub fn call_variadic(&mut self, callee: Operand, arguments: &[Operand], result: Option<Type>) -> Operand {
        self.call_as(&Signature { variadic: true, ..signature(result) }, callee, arguments)
    }

    /// Ends the block, passing an argument to each of the target's parameters.
    pub fn jump(&mut self, target: Label, arguments: &[Operand]) {
        self.attempt(|this| {
            let target = this.label(target)?;
            let arguments = this.values(arguments)?;
            Ok(this.end()?.jump(target, &arguments))
        });
    }

    /// Ends the block with a choice by an `I1` between two blocks that have no parameters.
    pub fn branch(&mut self, condition: Operand, if_true: Label, if_false: Label) {
        self.attempt(|this| {
            let condition = this.value(condition)?;
            let if_true = this.label(if_true)?;
            let if_false = this.label(if_false)?;
            Ok(this.end()?.branch(condition, if_true, if_false))
        });
    }

    /// Ends the block by returning.
    pub fn ret(&mut self, result: Option<Operand>) {
        self.attempt(|this| {
            let results = this.values(result.as_slice())?;
            Ok(this.end()?.statement(ir::Op::Return, &results))
        });
    }

    /// Checks the function and adds it to the module.
    ///
    /// # Errors
    /// The first mistake, such as operands of the wrong type, an open block, or a use that its definition may not
    /// reach. The function is then not added, and may be defined again.
    pub fn finish(mut self) -> Result<(), Error> {
        let symbols = &self.unit.ir().symbols;
        if let Some(mistake) = self.mistake.or_else(|| ir::verify(&self.func, symbols).err().map(|it| it.to_string())) {
            return misuse(format!("in function '{}': {mistake}", symbols[self.func.symbol].name));
        }
        for (symbol, data) in self.strings {
            let declared = self.unit.ir().symbols[symbol].clone();
            let definition = Definition::Data(Box::new(data));
            self.unit.set_symbol(SymbolData { linkage: Linkage::Private, definition, ..declared });
        }
        // The verifier has not looked inside these.
        self.func.remove_unreachable_blocks();
        self.unit.add_body(self.func);
        Ok(())
    }

    fn call_as(&mut self, signature: &Signature, callee: Operand, arguments: &[Operand]) -> Operand {
        self.give(|this| {
            let callee = this.value(callee)?;
            let arguments = this.values(arguments)?;
            Ok(this.end()?.call(signature, callee, &arguments))
        })
    }

    fn attempt<T>(&mut self, step: impl FnOnce(&mut Self) -> Step<T>) -> Option<T> {
        if self.mistake.is_some() {
            return None;
        }
        step(self).map_err(|mistake| self.mistake = Some(mistake)).ok()
    }

    fn give(&mut self, step: impl FnOnce(&mut Self) -> Step<ir::Value>) -> Operand {
        let id = self.attempt(step).unwrap_or_else(|| self.func.undef(ir::Type::I1));
        Operand { builder: self.serial, id }
    }

    fn end(&mut self) -> Step<ir::Builder<'_>> {
        if self.func.is_terminated(self.block) {
            return Err(format!("{} has already ended", self.block));
        }
        Ok(ir::Builder::at_end(&mut self.func, self.block, Loc::NONE))
    }

    fn label(&self, label: Label) -> Step<ir::Block> {
        if label.builder == self.serial { Ok(label.id) } else { Err("a label is from another builder".into()) }
    }

    fn value(&self, operand: Operand) -> Step<ir::Value> {
        if operand.builder == self.serial { Ok(operand.id) } else { Err("an operand is from another builder".into()) }
    }

    fn values(&self, operands: &[Operand]) -> Step<Vec<ir::Value>> {
        operands.iter().map(|&operand| self.value(operand)).collect()
    }
}

impl fmt::Debug for Builder<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_tuple("Builder").field(&self.unit.ir().symbols[self.func.symbol].name).finish()
    }
}

fn signature(result: Option<Type>) -> Signature {
    Signature::returning(result.map_or(ir::Type::VOID, Type::inner))
}

fn contents(size: u64, start: &[u8]) -> ir::Data {
    let runs = Vec::from_iter((!start.is_empty()).then(|| ir::Run { offset: 0, bytes: start.to_vec() }));
    ir::Data { size, runs, relocations: Vec::new() }
}

fn function_symbol(unit: &mut Unit, name: &str) -> Step<ir::Symbol> {
    external_symbol(unit, name, Attributes::FUNCTION)
}

fn variable_symbol(unit: &mut Unit, name: &str) -> Step<ir::Symbol> {
    external_symbol(unit, name, Attributes::empty())
}

/// Declares the name if it is new. A local one is refused, since the optimizer may have fitted it to the uses it saw.
fn external_symbol(unit: &mut Unit, name: &str, kind: Attributes) -> Step<ir::Symbol> {
    if name.is_empty() || name.starts_with(".L") || name.contains(char::is_control) {
        return Err(format!("{name:?} cannot be the name of a symbol"));
    }
    let symbol = unit.symbol(name).unwrap_or_else(|| unit.set_symbol(SymbolData::new(name, kind)));
    match &unit.ir().symbols[symbol] {
        data if data.is_local() => Err(format!("'{name}' is static")),
        data if data.attributes & Attributes::FUNCTION != kind => {
            Err(format!("'{name}' cannot be both a function and a variable"))
        }
        _ => Ok(symbol),
    }
}

pub(super) fn define_variable(unit: &mut Unit, name: &str, size: u64, start: &[u8]) -> Result<(), Error> {
    let symbol = variable_symbol(unit, name).or_else(misuse)?;
    let declared = unit.ir().symbols[symbol].clone();
    if declared.definition != Definition::Elsewhere {
        return misuse(format!("'{name}' is already defined"));
    } else if !(start.len() as u64..=limits::OBJECT_BYTES).contains(&size) {
        return misuse(format!("'{name}' cannot have {size} bytes and start with {} of them", start.len()));
    }
    let align = declared.align.max(size.min(SLOT_ALIGN).next_power_of_two() as u32);
    unit.set_symbol(SymbolData { align, definition: Definition::Data(Box::new(contents(size, start))), ..declared });
    Ok(())
}
