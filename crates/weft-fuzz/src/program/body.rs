//! The state of a function being generated, and how its variables become block parameters.

use fastrand::Rng;
use weft_ir::{Block, Builder, Edge, Function, Loc, Op, Symbol, Symbols, Type, Value};

use super::style::{Style, chance, pick};

/// Every array has this many elements.
pub(super) const ELEMENTS: u32 = 12;
pub(super) const GRID_ELEMENTS: u32 = 88;
/// An index below this is safe in any array, and from any pointer.
pub(super) const SAFE_INDEXES: u32 = 8;

/// What the functions of one program share.
pub(super) struct Shared {
    pub style: Style,
    /// The prefix of its symbols' names.
    pub name: String,
    /// What every pointer points to.
    pub pointee: Type,
    /// Arrays, with the type of their elements. The first holds pointees and is writable.
    pub globals: Vec<(Symbol, Type)>,
    /// A variable through which the entry function lets a pointer escape.
    pub mailbox: Symbol,
    /// An array of [`GRID_ELEMENTS`] pointees, for loops to stride over.
    pub grid: Symbol,
    /// The `i64` that becomes the result.
    pub sum: Symbol,
    /// An opaque function that mixes its argument into the sum.
    pub note: Symbol,
    /// An opaque function that returns the pointer that it is given.
    pub identity: Symbol,
    /// The C library's.
    pub malloc: Symbol,
    pub free: Symbol,
    pub thread_exit: Symbol,
    /// Empty if the style has no use for them.
    pub folds: Folds,
    /// The functions so far, each of which later ones may call.
    pub functions: Vec<Function>,
}

/// Functions that apply a callback again and again.
#[derive(Default)]
pub(super) struct Folds {
    pub entries: Vec<Symbol>,
    /// Each takes an `i64` and gives one.
    pub callbacks: Vec<Symbol>,
}

#[derive(Clone, Copy)]
pub(super) struct Array {
    pub base: Value,
    pub element: Type,
    pub read_only: bool,
    /// It outlives every variable, so a pointer may be taken to it.
    pub is_lasting: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Storage {
    Slot,
    DynamicStack,
    Heap,
}

/// Something that can be read again later, to be tested once more.
#[derive(Clone, Copy)]
pub(super) enum Subject {
    Variable(usize),
    Constant(u128),
    /// An element of a lasting array.
    Element(Array, u32),
    /// An element counted from a pointer variable.
    Pointee(usize, u32),
}

#[derive(Clone, Copy)]
pub(super) struct Comparison {
    pub op: Op,
    pub ty: Type,
    pub sides: [Subject; 2],
}

/// A block that is generated after all the edges that lead to it.
pub(super) struct Join {
    pub block: Block,
    arrivals: Vec<(Edge, Vec<Value>)>,
}

/// A block that is generated before some edges that lead to it. Its parameters are the variables that may change.
pub(super) struct Header {
    pub block: Block,
    changing: Vec<usize>,
    values: Vec<Value>,
}

pub(super) struct Body<'a> {
    pub func: Function,
    /// Always open.
    pub block: Block,
    pub random: &'a mut Rng,
    pub shared: &'a Shared,
    pub symbols: &'a mut Symbols,
    pub is_entry: bool,
    /// What each variable holds here. The first is an ordinary integer.
    pub values: Vec<Value>,
    /// The variables that statements here may assign.
    pub writable: Vec<usize>,
    /// Integers known to be below [`SAFE_INDEXES`] here.
    pub indexes: Vec<Value>,
    pub arrays: Vec<Array>,
    /// Pointers to one `i64` whose type changes. Empty if the style has no use for it.
    pub cell: Vec<Value>,
    /// It has no statement that is meant to write memory, so that it may turn out `pure` or `const`.
    pub is_quiet: bool,
    pub comparisons: Vec<Comparison>,
    /// Where a return, a break or a continue may go from here.
    pub escapes: Vec<Join>,
    /// A handler that later calls may share.
    pub open_handler: Option<Join>,
    pub statements_left: u32,
    pub loop_depth: u32,
}

impl Body<'_> {
    pub fn at(&mut self) -> Builder<'_> {
        Builder::at_end(&mut self.func, self.block, Loc::NONE)
    }

    pub fn chance(&mut self, percent: u32) -> bool {
        chance(self.random, percent)
    }

    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        pick(self.random, choices)
    }

    pub fn type_of(&self, variable: usize) -> Type {
        self.func.ty(self.values[variable])
    }

    pub fn any_variable(&mut self, suits: impl Fn(Type) -> bool) -> Option<usize> {
        let suitable: Vec<usize> = (0..self.values.len()).filter(|&it| suits(self.type_of(it))).collect();
        self.random.choice(suitable)
    }

    pub fn writable_variable(&mut self, suits: impl Fn(Type) -> bool) -> Option<usize> {
        let suitable: Vec<usize> = self.writable.iter().copied().filter(|&it| suits(self.type_of(it))).collect();
        self.random.choice(suitable)
    }

    pub fn new_join(&mut self) -> Join {
        Join { block: self.func.add_block(), arrivals: Vec::new() }
    }

    /// Notes an edge from here to the join.
    pub fn arrive(&self, join: &mut Join, edge: Edge) {
        join.arrivals.push((edge, self.values.clone()));
    }

    pub fn jump_to(&mut self, join: &mut Join) {
        let edge = self.at().jump(join.block, &[]);
        self.arrive(join, edge);
    }

    /// Goes to the join if the condition holds, and otherwise goes on in a new block.
    pub fn jump_if(&mut self, condition: Value, join: &mut Join) {
        let next = self.func.add_block();
        let [taken, _] = self.at().branch(condition, join.block, next);
        self.arrive(join, taken);
        self.block = next;
    }

    /// Goes on in the join, with a parameter for each variable on which its edges disagree.
    pub fn resume_at(&mut self, join: Join) {
        self.block = join.block;
        for variable in 0..self.values.len() {
            let first = join.arrivals[0].1[variable];
            self.values[variable] = first;
            if join.arrivals.iter().any(|(_, values)| values[variable] != first) {
                self.values[variable] = self.func.add_parameter(join.block, self.func.ty(first));
                for (edge, values) in join.arrivals.iter() {
                    self.func.push_argument(*edge, values[variable]);
                }
            }
        }
    }

    pub fn new_header(&mut self, changing: &[usize]) -> Header {
        let block = self.func.add_block();
        let mut values = self.values.clone();
        for &variable in changing {
            values[variable] = self.func.add_parameter(block, self.type_of(variable));
        }
        Header { block, changing: changing.to_vec(), values }
    }

    /// Gives its arguments to an edge from here to the header.
    pub fn bind(&mut self, edge: Edge, header: &Header) {
        for &variable in header.changing.iter() {
            self.func.push_argument(edge, self.values[variable]);
        }
    }

    pub fn jump_to_header(&mut self, header: &Header) {
        let edge = self.at().jump(header.block, &[]);
        self.bind(edge, header);
    }

    pub fn resume_at_header(&mut self, header: &Header) {
        self.block = header.block;
        self.values.clone_from(&header.values);
    }
}
