//! Guesses which functions an indirect call reaches, from where the module puts their addresses.
//!
//! A guess proves nothing, and the call tests it. So pointers that arrive by ways not followed here do no harm.

use crate::limits::inline::{LIKELY_TARGETS, TARGET_TRACE_DEPTH, TARGET_TRACE_EDGES};
use crate::memory::split_address;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use weft_ir::{Attributes, Definition, Function, Op, Symbol, Symbols, Type, Value};

/// Where pointers to functions are kept.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Holder {
    /// A variable, with all its elements.
    Variable(Symbol),
    /// A member of a structure, by its number in the alias tags.
    Member(u32),
    /// What lies so far into any object. An initializer has no tags.
    Offset(i64),
    Parameter {
        function: Symbol,
        index: u32,
    },
}

/// What a pointer may lead to.
#[derive(Clone, Default)]
pub struct Targets {
    /// One more than the limit stands for any number.
    functions: SmallVec<[Symbol; LIKELY_TARGETS + 1]>,
    has_unknown: bool,
}

pub enum Guess {
    Likely(SmallVec<[Symbol; LIKELY_TARGETS + 1]>),
    TooMany,
    NoEvidence,
}

impl Targets {
    fn add(&mut self, function: Symbol) {
        if self.functions.len() <= LIKELY_TARGETS && !self.functions.contains(&function) {
            self.functions.push(function);
        }
    }

    fn include(&mut self, other: &Targets) {
        self.has_unknown |= other.has_unknown;
        for &function in &other.functions {
            self.add(function);
        }
    }
}

/// The functions that a module puts in each holder.
pub struct Census<'a> {
    symbols: &'a Symbols,
    holders: FxHashMap<Holder, Targets>,
}

impl<'a> Census<'a> {
    pub fn new<'f>(symbols: &'a Symbols, functions: impl Iterator<Item = &'f Function> + Clone) -> Self {
        let mut census = Census { symbols, holders: FxHashMap::default() };
        census.note_initializers();
        for func in functions.clone() {
            census.for_each_handover(func, |census, holder, pointer| census.note_functions(func, holder, pointer));
        }
        // Few pointers are functions, so the others are noted only for the holders that have one.
        for func in functions {
            census.for_each_handover(func, |census, holder, pointer| census.note_unknown(func, holder, pointer));
        }
        census
    }

    fn note_initializers(&mut self) {
        for (variable, data) in self.symbols.iter() {
            let Definition::Data(contents) = &data.definition else { continue };
            for relocation in contents.relocations.iter().filter(|it| self.symbols[it.target].has(Attributes::FUNCTION))
            {
                for holder in [Holder::Variable(variable), Holder::Offset(relocation.offset as i64)] {
                    self.holders.entry(holder).or_default().add(relocation.target);
                }
            }
        }
    }

    /// Visits each pointer that the function stores, or passes to another.
    fn for_each_handover(&mut self, func: &Function, mut visit: impl FnMut(&mut Self, Holder, Value)) {
        for value in func.instructions_where(|op| matches!(op, Op::Store | Op::Call)) {
            match func.op(value) {
                Op::Store if func.ty(func.operand(value, 1)) == Type::PTR => {
                    visit(self, holder_of_access(func, value), func.operand(value, 1));
                }
                Op::Call if let Some(function) = func.callee(value) => {
                    for (argument, index) in func.operands(value).skip(1).zip(0..) {
                        if func.ty(argument) == Type::PTR {
                            visit(self, Holder::Parameter { function, index }, argument);
                        }
                    }
                }
                _ => {}
            }
        }
    }

    fn note_functions(&mut self, func: &Function, holder: Holder, pointer: Value) {
        let symbols = self.symbols;
        for_each_source(func, pointer, TARGET_TRACE_DEPTH, &mut |source| {
            if let Some(function) = as_function(symbols, func, source) {
                self.holders.entry(holder).or_default().add(function);
            }
        });
    }

    fn note_unknown(&mut self, func: &Function, holder: Holder, pointer: Value) {
        let Some(targets) = self.holders.get_mut(&holder) else { return };
        for_each_source(func, pointer, TARGET_TRACE_DEPTH, &mut |source| {
            // A copy from one structure to another, or a recursive call, brings nothing new.
            targets.has_unknown |= !func.is_constant(source) && holder_of(func, source) != Some(holder);
        });
    }

    pub fn guess(&self, func: &Function, pointer: Value) -> Guess {
        let mut targets = Targets::default();
        for_each_source(func, pointer, TARGET_TRACE_DEPTH, &mut |source| {
            if let Some(function) = as_function(self.symbols, func, source) {
                targets.add(function);
            } else if let Some(held) = self.held_by(func, source) {
                targets.include(held);
            } else {
                targets.has_unknown |= !func.is_constant(source);
            }
        });

        if targets.functions.len() > LIKELY_TARGETS {
            Guess::TooMany
        } else if targets.has_unknown || targets.functions.is_empty() {
            Guess::NoEvidence
        } else {
            Guess::Likely(targets.functions)
        }
    }

    fn held_by(&self, func: &Function, source: Value) -> Option<&Targets> {
        let holder = holder_of(func, source)?;
        match holder {
            // Other modules may pass anything.
            Holder::Parameter { function, .. } if !self.symbols[function].is_local() => None,
            Holder::Member(_) => {
                self.holders.get(&holder).or_else(|| self.holders.get(&holder_by_offset(func, source)))
            }
            _ => self.holders.get(&holder),
        }
    }
}

/// Looks through selections and joins.
fn for_each_source(func: &Function, pointer: Value, depth: u32, visit: &mut impl FnMut(Value)) {
    let join = func.block_of(pointer).filter(|&block| func.op(pointer) == Op::Param && block != func.entry());
    if depth > 0 && func.op(pointer) == Op::Select {
        for choice in func.operands(pointer).skip(1) {
            for_each_source(func, choice, depth - 1, visit);
        }
    } else if depth > 0
        && let Some(join) = join
        && func.incoming(join).len() <= TARGET_TRACE_EDGES
    {
        for &edge in func.incoming(join) {
            for_each_source(func, func.argument_for(edge, pointer), depth - 1, visit);
        }
    } else {
        visit(pointer);
    }
}

fn as_function(symbols: &Symbols, func: &Function, pointer: Value) -> Option<Symbol> {
    match func.as_address(pointer) {
        Some((symbol, 0)) if symbols[symbol].has(Attributes::FUNCTION) => Some(symbol),
        _ => None,
    }
}

/// Where a pointer was taken from.
fn holder_of(func: &Function, pointer: Value) -> Option<Holder> {
    match func.op(pointer) {
        Op::Load => Some(holder_of_access(func, pointer)),
        Op::Param if func.block_of(pointer) == Some(func.entry()) => {
            Some(Holder::Parameter { function: func.symbol, index: func.aux(pointer) })
        }
        _ => None,
    }
}

fn holder_of_access(func: &Function, access: Value) -> Holder {
    let (mut base, _) = split_address(func, func.operand(access, 0));
    if func.op(base) == Op::PtrAdd {
        base = func.operand(base, 0);
    }
    match (func.access(access).tag.member(), func.as_address(base)) {
        (0, Some((variable, _))) => Holder::Variable(variable),
        (0, None) => holder_by_offset(func, access),
        (member, _) => Holder::Member(member),
    }
}

fn holder_by_offset(func: &Function, access: Value) -> Holder {
    let (_, offset) = split_address(func, func.operand(access, 0));
    Holder::Offset(offset.wrapping_add(func.offset(access).into()))
}
