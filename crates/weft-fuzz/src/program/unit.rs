//! A whole random module: some arrays, some functions, and an entry function whose result sums up all that happened.

use fastrand::Rng;
use weft_ir::{
    Access, Attributes, Builder, ByValue, Data, Definition, Function, Linkage, Loc, Module, Op, Output, Run, Signature,
    Symbol, SymbolData, Symbols, TlsModel, Type, Value,
};

use super::body::{Array, Body, ELEMENTS, GRID_ELEMENTS, SAFE_INDEXES, Shared, Storage};
use super::folds::random_folds;
use super::memory::STORED;
use super::style::{Statement, Style, chance, pick};

/// The entry function takes this many `i64`, and gives one.
pub(super) const ARGUMENTS: usize = 4;
/// Odd, so that multiplying by it loses nothing.
const MIXER: i64 = 1_000_003;

/// The last function is the entry, and is called `name`.
pub(super) fn random_module(name: &str, output: Output, style: Style, random: &mut Rng) -> (Module, Style) {
    let mut module = Module::new(Default::default(), output);
    let symbols = &mut module.symbols;
    let stored: Vec<Type> = style.types.iter().copied().filter(|ty| STORED.contains(ty)).collect();
    let pointee = pick(random, &stored);
    let mut globals = Vec::new();
    for number in 0..random.usize(1..4) {
        let element = if number == 0 { pointee } else { pick(random, &stored) };
        let attributes = if number > 0 && chance(random, 30) { Attributes::READ_ONLY } else { Attributes::empty() };
        let bytes = (0..ELEMENTS)
            .flat_map(|_| style.number(random, element).to_le_bytes()[..element.bytes() as usize].to_vec());
        let mut array = variable(format!("{name}_array{number}"), bytes.collect(), attributes);
        array.linkage = pick(random, &[Linkage::Internal, Linkage::External]);
        array.thread_local = (attributes.is_empty() && chance(random, 5)).then(|| pick(random, TlsModel::ALL));
        globals.push((symbols.add(array), element));
    }
    let mailbox = symbols.add(variable(format!("{name}_mailbox"), vec![0; 8], Attributes::empty()));
    let grid = (0..GRID_ELEMENTS * pointee.bytes()).map(|_| random.u8(b'0'..b'z')).collect();
    let grid = symbols.add(variable(format!("{name}_grid"), grid, Attributes::empty()));
    let sum = symbols.add(variable(format!("{name}_sum"), vec![0; 8], Attributes::empty()));
    let note = note_function(name, sum, symbols);
    let identity = identity_function(name, symbols);
    let allocator = SymbolData::new("malloc", Attributes::FUNCTION | Attributes::MALLOC | Attributes::LIBRARY);
    let malloc = symbols.add(SymbolData { size_arguments: 1, ..allocator });
    let free = symbols.add(SymbolData::new("free", Attributes::FUNCTION | Attributes::LIBRARY));
    let thread_exit = symbols.add(SymbolData::new("pthread_exit", Attributes::FUNCTION | Attributes::NO_RETURN));
    let (folds, fold_functions) = if style.statements.contains(&Statement::Fold) {
        random_folds(name, note.symbol, symbols, random)
    } else {
        Default::default()
    };
    let mut shared = Shared {
        style,
        name: name.to_owned(),
        pointee,
        globals,
        mailbox,
        grid,
        sum,
        note: note.symbol,
        identity: identity.symbol,
        malloc,
        free,
        thread_exit,
        folds,
        functions: Vec::new(),
    };
    for number in 0..pick(random, &[0, 1, 1, 2, 3]) {
        let helper = helper(format!("{name}_helper{number}"), &shared, symbols, random);
        shared.functions.push(helper);
    }
    let symbol = symbols.add(function(name.to_owned(), Linkage::External, Attributes::empty()));
    let entry = Function::new(Default::default(), symbol, Signature::returning(Type::I64));
    let entry = Body::begin(entry, &[Type::I64; ARGUMENTS], &shared, symbols, random).finish();
    module.functions =
        [note, identity].into_iter().chain(fold_functions).chain(shared.functions).chain([entry]).collect();
    (module, shared.style)
}

fn variable(name: String, bytes: Vec<u8>, attributes: Attributes) -> SymbolData {
    let data = Data { size: bytes.len() as u64, runs: vec![Run { offset: 0, bytes }], relocations: Vec::new() };
    SymbolData { definition: Definition::Data(data.into()), align: 16, ..SymbolData::new(name, attributes) }
}

fn function(name: String, linkage: Linkage, attributes: Attributes) -> SymbolData {
    SymbolData { definition: Definition::Function, linkage, ..SymbolData::new(name, attributes | Attributes::FUNCTION) }
}

fn mix(at: &mut Builder<'_>, sum: Value, next: Value) -> Value {
    let scaled = at.with_immediate(Op::Mul, sum, MIXER);
    at.binary(Op::Add, scaled, next)
}

/// Mixes its argument into a running sum, and gives that.
fn note_function(name: &str, sum: Symbol, symbols: &mut Symbols) -> Function {
    let attributes = Attributes::OPAQUE | Attributes::NO_INLINE;
    let symbol = symbols.add(function(format!("{name}_note"), Linkage::External, attributes));
    let mut func = Function::new(Default::default(), symbol, Signature::returning(Type::I64));
    let entry = func.entry();
    let sum = func.address(sum, 0);
    let argument = func.add_parameter(entry, Type::I64);
    let at = &mut Builder::at_end(&mut func, entry, Loc::NONE);
    let old = at.load(Type::I64, sum, 0, Access::PLAIN);
    let new = mix(at, old, argument);
    at.store(sum, 0, new, Access::PLAIN);
    at.statement(Op::Return, &[new]);
    func
}

fn identity_function(name: &str, symbols: &mut Symbols) -> Function {
    let attributes = Attributes::OPAQUE | Attributes::NO_INLINE;
    let symbol = symbols.add(function(format!("{name}_identity"), Linkage::External, attributes));
    let mut func = Function::new(Default::default(), symbol, Signature::returning(Type::PTR));
    let entry = func.entry();
    let pointer = func.add_parameter(entry, Type::PTR);
    Builder::at_end(&mut func, entry, Loc::NONE).statement(Op::Return, &[pointer]);
    func
}

fn helper(name: String, shared: &Shared, symbols: &mut Symbols, random: &mut Rng) -> Function {
    let passable = |random: &mut Rng| match pick(random, &shared.style.types) {
        ty if ty.is_int() && ty != Type::I64 => Type::I32,
        ty => ty,
    };
    let more = pick(random, &[0, 1, 1, 2, 3, 10]);
    let parameters: Vec<Type> = [Type::I32].into_iter().chain((0..more).map(|_| passable(random))).collect();
    let mut signature = Signature::default();
    for _ in 0..pick(random, &[0, 1, 1, 1, 2]) {
        // An x87 result can be paired only with another.
        let result = Some(passable(random)).filter(|&ty| ty != Type::PTR).unwrap_or(Type::I64);
        if signature.results.iter().all(|&first| (first == Type::F80) == (result == Type::F80)) {
            signature.results.push(result);
        }
    }
    for (argument, _) in (0..).zip(&parameters).filter(|it| *it.1 == Type::PTR && chance(random, 15)) {
        signature.by_value.push(ByValue { argument, size: SAFE_INDEXES * shared.pointee.bytes(), align: 8 });
    }
    let conventions: Vec<_> = symbols.target.conventions().collect();
    let (id, convention) = pick(random, &conventions);
    let is_admitted = parameters.iter().all(|&ty| (convention.admits_argument)(ty))
        && signature.results.iter().all(|&ty| (convention.admits_result)(ty))
        && signature.results.len() <= convention.most_results
        && (signature.by_value.is_empty() || !convention.passes_by_reference);
    if is_admitted {
        signature.convention = id;
    }
    let linkage = pick(random, &[Linkage::Internal, Linkage::Internal, Linkage::External]);
    let opaque = Attributes::OPAQUE | Attributes::NO_INLINE;
    let hints = [Attributes::empty(), Attributes::NO_INLINE, opaque, Attributes::INLINE_HINT, Attributes::COLD];
    let symbol = symbols.add(function(name, linkage, pick(random, &hints)));
    let mut func = Function::new(Default::default(), symbol, signature);
    for (index, _) in (0..).zip(&parameters).filter(|it| *it.1 == Type::PTR && chance(random, 40)) {
        func.restrict_parameters |= 1u32 << index;
    }
    Body::begin(func, &parameters, shared, symbols, random).finish()
}

impl<'a> Body<'a> {
    fn begin(
        mut func: Function,
        types: &[Type],
        shared: &'a Shared,
        symbols: &'a mut Symbols,
        random: &'a mut Rng,
    ) -> Self {
        func.flags.set(weft_ir::FunctionFlags::NO_TRAPPING_MATH, random.bool());
        let block = func.entry();
        let is_entry = *symbols[func.symbol].name == *shared.name;
        let values: Vec<Value> = types.iter().map(|&ty| func.add_parameter(block, ty)).collect();
        let is_quiet = !is_entry && chance(random, 30);
        let mut body = Body {
            func,
            block,
            random,
            shared,
            symbols,
            is_entry,
            values,
            writable: Vec::new(),
            indexes: Vec::new(),
            arrays: Vec::new(),
            cell: Vec::new(),
            is_quiet,
            comparisons: Vec::new(),
            escapes: Vec::new(),
            open_handler: None,
            statements_left: shared.style.statement_count / if is_entry { 1 } else { 2 },
            loop_depth: u32::from(!is_entry),
        };
        for &(symbol, element) in &shared.globals {
            let base = body.address_of(symbol);
            let read_only = body.symbols[symbol].has(Attributes::READ_ONLY);
            body.arrays.push(Array { base, element, read_only, is_lasting: true });
        }
        if is_entry {
            let mailbox = body.func.address(shared.mailbox, 0);
            let first = body.arrays[0].base;
            body.at().store(mailbox, 0, first, Access::PLAIN);
        }
        for _ in 0..body.pick(&[0, 0, 1, 2]) {
            body.local_array(true, Storage::Slot);
        }
        if shared.style.statements.contains(&Statement::ReuseCell) {
            body.make_cell();
        }
        body.make_variables();
        body
    }

    fn address_of(&mut self, symbol: Symbol) -> Value {
        match self.symbols[symbol].thread_local {
            Some(_) => self.at().thread_address(symbol),
            None => self.func.address(symbol, 0),
        }
    }

    /// Replaces the parameters with the style's own variables, made from them.
    fn make_variables(&mut self) {
        let style = &self.shared.style;
        let mut variables = Vec::new();
        for number in 0..style.variables {
            let ty = if number == 0 { style.types[0] } else { self.pick(&style.types) };
            variables.push(match self.values.get(number) {
                Some(&parameter) if ty != Type::PTR && self.func.ty(parameter) != Type::PTR => {
                    self.convert(parameter, ty)
                }
                Some(&parameter) if number > 0 => parameter,
                _ => self.value(ty),
            });
        }
        self.writable = (0..variables.len()).collect();
        self.values = variables;
        self.comparisons.clear();
    }

    fn finish(mut self) -> Function {
        let end = self.new_join();
        self.escapes.push(end);
        while self.statements_left > 0 {
            self.statement();
        }
        self.close_handler();
        let mut end = self.escapes.pop().expect("the function's own escape");
        self.jump_to(&mut end);
        self.resume_at(end);
        if self.is_entry {
            self.return_sum();
        } else {
            if self.chance(15) {
                self.recurse();
            }
            let results: Vec<Value> =
                self.func.signature.results.clone().into_iter().map(|ty| self.value(ty)).collect();
            self.at().statement(Op::Return, &results);
        }
        self.func.remove_unreachable_blocks();
        self.func
    }

    /// While the first parameter is small and positive, returns what a call with one less gives.
    fn recurse(&mut self) {
        let parameters = self.func.parameters(self.func.entry()).to_vec();
        let less = self.at().with_immediate(Op::Sub, parameters[0], 1);
        let is_small = self.at().with_immediate(Op::ULt, less, 3);
        let [again, done] = [(); 2].map(|()| self.func.add_block());
        self.at().branch(is_small, again, done);
        self.block = again;
        let mut arguments = vec![less];
        for (index, &parameter) in parameters.iter().enumerate().skip(1) {
            arguments.push(self.argument(self.func.ty(parameter), self.func.restrict_parameters >> index & 1 != 0));
        }
        let signature = self.func.signature.clone();
        let itself = self.func.address(self.func.symbol, 0);
        let call = self.at().call(&signature, itself, &arguments);
        let results = self.results_of(call, &signature);
        self.at().statement(Op::Return, &results);
        self.block = done;
    }

    /// Of most variables, and of a few words of each array. Later runs see the rest of the globals.
    fn return_sum(&mut self) {
        let mut sum = self.func.int(Type::I64, 0);
        for value in self.values.clone() {
            if self.chance(80) {
                let digest = self.digest(value);
                sum = mix(&mut self.at(), sum, digest);
            }
        }
        for array in self.arrays.clone().into_iter().filter(|array| !array.read_only) {
            let words = (SAFE_INDEXES * array.element.bytes() / 8) as i32;
            for word in (0..words).filter(|&word| word < 2 || word == words - 1) {
                let word = self.at().load(Type::I64, array.base, word * 8, Access::PLAIN);
                sum = mix(&mut self.at(), sum, word);
            }
        }
        let note = self.func.address(self.shared.note, 0);
        let result = self.at().call(&Signature::returning(Type::I64), note, &[sum]);
        self.at().statement(Op::Return, &[result]);
    }
}
