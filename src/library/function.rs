//! Reading a function. Each handle borrows the module, so none can outlive what it names.

use std::fmt;
use std::hash::{Hash, Hasher};

use weft_ir as ir;

use super::diagnostic::Position;
use super::kinds::{Op, Type};
use super::unit::Unit;

/// A function that has a body. It is displayed as `.wir` text.
#[derive(Clone, Copy)]
pub struct Function<'m> {
    pub(super) unit: &'m Unit,
    pub(super) index: usize,
}

/// A run of instructions that ends in a jump, a branch or a return. It is displayed by its name, such as `b2`.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Block<'m> {
    pub(super) function: Function<'m>,
    pub(super) id: ir::Block,
}

/// One way from a block to another, which passes arguments to the latter's parameters.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Edge<'m> {
    pub(super) function: Function<'m>,
    pub(super) id: ir::Edge,
}

/// An instruction and its result, a block's parameter, or a constant. It is displayed by its name, such as `%7`.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Value<'m> {
    pub(super) function: Function<'m>,
    pub(super) id: ir::Value,
}

/// The bytes that a load or a store touches.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Access<'m> {
    /// They start at this pointer plus `offset`.
    pub pointer: Value<'m>,
    /// In bytes.
    pub offset: i64,
    /// In bytes.
    pub size: u64,
}

/// A constant address: a place in a variable or a function.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Place<'m> {
    /// The symbol's name. A local variable has no symbol.
    pub symbol: Option<&'m str>,
    /// The variable's size in bytes, if it is defined in this module.
    pub size: Option<u64>,
    /// In bytes from its start.
    pub offset: i64,
}

impl<'m> Function<'m> {
    pub(super) fn body(self) -> &'m ir::Function {
        &self.unit.ir().functions[self.index]
    }

    pub(super) fn dominators(self) -> &'m ir::Dominators {
        self.unit.dominators(self.index)
    }

    fn values(self, ids: impl Iterator<Item = ir::Value>) -> impl Iterator<Item = Value<'m>> {
        ids.map(move |id| Value { function: self, id })
    }

    /// As the linker sees it.
    pub fn name(self) -> &'m str {
        &self.unit.ir().symbols[self.body().symbol].name
    }

    /// The first block, whose parameters are the function's.
    pub fn entry(self) -> Block<'m> {
        Block { function: self, id: self.body().entry() }
    }

    /// The blocks that can be reached, in reverse postorder: each comes after those that dominate it.
    pub fn blocks(self) -> impl Iterator<Item = Block<'m>> {
        self.dominators().order().iter().map(move |&id| Block { function: self, id })
    }
}

impl<'m> Block<'m> {
    /// They take the place of phi nodes.
    pub fn parameters(self) -> impl Iterator<Item = Value<'m>> {
        self.function.values(self.function.body().parameters(self.id).iter().copied())
    }

    /// In order; the last leaves the block.
    pub fn instructions(self) -> impl Iterator<Item = Value<'m>> {
        self.function.values(self.function.body().instructions(self.id))
    }

    /// The edges that leave it, in the order of its last instruction.
    pub fn outgoing(self) -> impl Iterator<Item = Edge<'m>> {
        self.function.body().outgoing(self.id).iter().map(move |&id| Edge { function: self.function, id })
    }

    /// The edges that lead to it from blocks that can be reached.
    pub fn incoming(self) -> impl Iterator<Item = Edge<'m>> {
        let edges = self.function.body().incoming(self.id).iter().map(move |&id| Edge { function: self.function, id });
        edges.filter(move |edge| self.function.dominators().is_reachable(edge.source().id))
    }
}

impl<'m> Edge<'m> {
    /// The block that it leaves.
    pub fn source(self) -> Block<'m> {
        Block { function: self.function, id: self.function.body().source(self.id) }
    }

    /// The block that it leads to.
    pub fn target(self) -> Block<'m> {
        Block { function: self.function, id: self.function.body().target(self.id) }
    }

    /// One for each parameter of the target.
    pub fn arguments(self) -> impl Iterator<Item = Value<'m>> {
        self.function.values(self.function.body().arguments(self.id))
    }
}

impl<'m> Value<'m> {
    /// `None` for a constant, and for an operation that [`Op`] does not name yet.
    pub fn op(self) -> Option<Op> {
        match self.function.body().op(self.id) {
            weft_ir::Op::VectorBitcast => Some(Op::Bitcast),
            op => Op::from_inner(op),
        }
    }

    /// `None` if it gives no value, or one of a type that [`Type`] does not name yet.
    pub fn ty(self) -> Option<Type> {
        let ty = self.function.body().ty(self.id);
        if ty.is_vector() && ty.bytes() == 16 { Some(Type::V128) } else { Type::from_inner(ty) }
    }

    /// A constant or a parameter has none.
    pub fn operands(self) -> impl Iterator<Item = Value<'m>> {
        let body = self.function.body();
        let is_instruction = !body.is_constant(self.id) && body.op(self.id) != ir::Op::Param;
        self.function.values(is_instruction.then(|| body.operands(self.id)).into_iter().flatten())
    }

    /// The block that defines it. A constant has none.
    pub fn block(self) -> Option<Block<'m>> {
        self.function.body().block_of(self.id).map(|id| Block { function: self.function, id })
    }

    /// Where an instruction that came from C was written.
    pub fn position(self) -> Option<Position> {
        let body = self.function.body();
        Position::find(
            &self.function.unit.sources,
            body.block_of(self.id).map(|_| body.in_source(body.location(self.id)))?,
        )
    }

    /// An integer constant, read as signed.
    pub fn as_int(self) -> Option<i128> {
        let body = self.function.body();
        let ty = self.function.body().ty(self.id);
        body.as_bits(self.id).filter(|_| ty.is_int()).map(|bits| ty.signed(bits))
    }

    /// What a constant address points to.
    pub fn as_place(self) -> Option<Place<'m>> {
        let body = self.function.body();
        if let Some((slot, offset)) = body.as_slot_address(self.id) {
            return Some(Place { symbol: None, size: Some(body.slots[slot].size), offset });
        }
        let (symbol, offset) = body.as_address(self.id)?;
        let data = &self.function.unit.ir().symbols[symbol];
        let size = if let ir::Definition::Data(contents) = &data.definition { Some(contents.size) } else { None };
        Some(Place { symbol: Some(&data.name), size, offset })
    }

    /// What an [`Op::Load`] or an [`Op::Store`] touches.
    pub fn access(self) -> Option<Access<'m>> {
        let body = self.function.body();
        let moved = match body.op(self.id) {
            ir::Op::Load => self.id,
            ir::Op::Store => body.operand(self.id, 1),
            _ => return None,
        };
        let offset = body.offset(self.id).into();
        let size = body.ty(moved).bytes().into();
        Some(Access { pointer: self.operands().next()?, offset, size })
    }
}

impl PartialEq for Function<'_> {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.body(), other.body())
    }
}

impl Eq for Function<'_> {}

impl Hash for Function<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.index.hash(state);
    }
}

impl fmt::Display for Function<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&ir::print_function(self.body(), &self.unit.ir().symbols))
    }
}

impl fmt::Debug for Function<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "@{}", self.name())
    }
}

macro_rules! shown_by_name {
    ($($format:ident $handle:ident),*) => {$(
        impl fmt::$format for $handle<'_> {
            fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
                write!(out, "{}", self.id)
            }
        }
    )*};
}

shown_by_name!(Display Block, Debug Block, Debug Edge, Display Value, Debug Value);
