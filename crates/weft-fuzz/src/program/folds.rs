//! Functions that take a mode and a callback, and calls of them with constants: work for specialization, and for the
//! ranges of recursive cycles.
//!
//! ```c
//! long fold(long count, long sum, long mode, long (*callback)(long)) {
//!     if (count == 0) return sum;
//!     long next = callback(sum);
//!     next = mode < 2 ? next + count : next / (mode | 1);
//!     return fold(count - 1, next, mode, callback);       // or a loop, or a call through `relay`
//! }
//! ```

use fastrand::Rng;
use weft_ir::{
    Attributes, Block, Builder, Definition, Function, Linkage, Loc, Op, Signature, Symbol, SymbolData, Symbols, Type,
    Value,
};

use super::body::{Body, Folds};
use super::style::{chance, pick};

/// What a fold takes: a count, a sum, a mode and a callback.
const PARAMETERS: [Type; 4] = [Type::I64, Type::I64, Type::I64, Type::PTR];

/// How a fold gets to its next step.
#[derive(Clone, Copy)]
enum Repetition {
    Loop,
    /// Of itself, or of a function that hands all its arguments back to it.
    Call(Symbol),
}

/// `note` serves as a callback that no pass can look into.
pub(super) fn random_folds(
    name: &str,
    note: Symbol,
    symbols: &mut Symbols,
    random: &mut Rng,
) -> (Folds, Vec<Function>) {
    let mut functions = Vec::new();
    let mut callbacks = vec![note];
    for number in 0..2 {
        let symbol = declare(format!("{name}_callback{number}"), symbols, random);
        callbacks.push(symbol);
        functions.push(callback_function(symbol, random));
    }

    let fold = declare(format!("{name}_fold"), symbols, random);
    let relay = declare(format!("{name}_relay"), symbols, random);
    let repetition = pick(random, &[Repetition::Loop, Repetition::Call(fold), Repetition::Call(relay)]);
    functions.push(fold_function(fold, repetition, random));
    functions.push(relay_function(relay, fold));
    (Folds { entries: vec![fold, relay], callbacks }, functions)
}

fn declare(name: String, symbols: &mut Symbols, random: &mut Rng) -> Symbol {
    let linkage = pick(random, &[Linkage::Internal, Linkage::Internal, Linkage::External]);
    let hint = pick(random, &[Attributes::empty(), Attributes::NO_INLINE]);
    let data = SymbolData::new(name, hint | Attributes::FUNCTION);
    symbols.add(SymbolData { definition: Definition::Function, linkage, ..data })
}

fn new_function(symbol: Symbol) -> Function {
    Function::new(Default::default(), symbol, Signature::returning(Type::I64))
}

fn add_parameters(func: &mut Function, block: Block) -> [Value; 4] {
    PARAMETERS.map(|ty| func.add_parameter(block, ty))
}

fn at_end(func: &mut Function, block: Block) -> Builder<'_> {
    Builder::at_end(func, block, Loc::NONE)
}

fn small_step(at: &mut Builder<'_>, value: Value, random: &mut Rng) -> Value {
    let op = pick(random, &[Op::Add, Op::Sub, Op::Mul, Op::Xor, Op::And, Op::And, Op::UMin]);
    at.with_immediate(op, value, random.i64(1..16))
}

fn callback_function(symbol: Symbol, random: &mut Rng) -> Function {
    let mut func = new_function(symbol);
    let entry = func.entry();
    let argument = func.add_parameter(entry, Type::I64);
    let at = &mut at_end(&mut func, entry);
    let result = small_step(at, argument, random);
    at.statement(Op::Return, &[result]);
    func
}

fn relay_function(symbol: Symbol, fold: Symbol) -> Function {
    let mut func = new_function(symbol);
    let entry = func.entry();
    let arguments = add_parameters(&mut func, entry);
    let fold = func.address(fold, 0);
    let at = &mut at_end(&mut func, entry);
    let result = at.call(&Signature::returning(Type::I64), fold, &arguments);
    at.statement(Op::Return, &[result]);
    func
}

fn fold_function(symbol: Symbol, repetition: Repetition, random: &mut Rng) -> Function {
    let mut func = new_function(symbol);
    let entry = func.entry();
    let [first_count, first_sum, mode, callback] = add_parameters(&mut func, entry);
    let [header, step, done] = [(); 3].map(|()| func.add_block());
    at_end(&mut func, entry).jump(header, &[first_count, first_sum]);

    let count = func.add_parameter(header, Type::I64);
    let sum = func.add_parameter(header, Type::I64);
    let at = &mut at_end(&mut func, header);
    let is_done = at.with_immediate(pick(random, &[Op::Eq, Op::SLe]), count, 0);
    at.branch(is_done, done, step);
    at_end(&mut func, done).statement(Op::Return, &[sum]);

    let mapped = at_end(&mut func, step).call(&Signature::returning(Type::I64), callback, &[sum]);
    let (join, next) = branch_on_mode(&mut func, step, [count, mapped, mode], random);
    let at = &mut at_end(&mut func, join);
    let rest = at.with_immediate(Op::Sub, count, 1);
    match repetition {
        Repetition::Loop => {
            at.jump(header, &[rest, next]);
        }
        Repetition::Call(callee) => {
            // A copy for one mode must not serve the calls that change it.
            let next_mode = if chance(random, 25) { small_step(at, mode, random) } else { mode };
            let callee = at.func.address(callee, 0);
            let inner = at.call(&Signature::returning(Type::I64), callee, &[rest, next, next_mode, callback]);
            let result = if random.bool() { small_step(at, inner, random) } else { inner };
            at.statement(Op::Return, &[result]);
        }
    }
    func
}

/// Ends `fork` with a choice between a sum and a division. Gives the block after it, and the chosen value.
fn branch_on_mode(func: &mut Function, fork: Block, inputs: [Value; 3], random: &mut Rng) -> (Block, Value) {
    let [count, mapped, mode] = inputs;
    let [adding, dividing, join] = [(); 3].map(|()| func.add_block());
    let chosen = func.add_parameter(join, Type::I64);

    let at = &mut at_end(func, fork);
    let adds = at.with_immediate(pick(random, &[Op::Eq, Op::ULt, Op::SLt]), mode, random.i64(0..4));
    at.branch(adds, adding, dividing);

    let at = &mut at_end(func, adding);
    let sum = at.binary(Op::Add, mapped, count);
    at.jump(join, &[sum]);

    let at = &mut at_end(func, dividing);
    let divisor = at.with_immediate(Op::Or, mode, 1);
    let divided = at.binary(pick(random, &[Op::UDiv, Op::URem]), mapped, divisor);
    at.jump(join, &[divided]);
    (join, chosen)
}

impl Body<'_> {
    pub fn call_fold(&mut self) {
        let count = self.small_number(50);
        let sum = self.argument(Type::I64, false);
        let mode = self.small_number(75);
        let mut callback = self.any_callback();
        if self.chance(20) {
            let condition = self.condition();
            let other = self.any_callback();
            callback = self.at().select(condition, callback, other);
        }

        let callee = self.pick(&self.shared.folds.entries);
        let callee = self.func.address(callee, 0);
        let result = self.at().call(&Signature::returning(Type::I64), callee, &[count, sum, mode, callback]);
        self.keep(result);
    }

    /// Below eight, and a constant in `percent` of the cases.
    fn small_number(&mut self, percent: u32) -> Value {
        if self.chance(percent) {
            return self.func.int(Type::I64, self.random.i64(0..8));
        }
        let value = self.value(Type::I64);
        self.at().with_immediate(Op::And, value, 3)
    }

    fn any_callback(&mut self) -> Value {
        let symbol = self.pick(&self.shared.folds.callbacks);
        self.func.address(symbol, 0)
    }
}
