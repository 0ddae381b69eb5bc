//! Questions about values, at a point or at the end of a path.

use std::fmt;

use weft_ir as ir;
use weft_range::{Effort, Inputs, PathSolver};

use super::error::{Error, misuse};
use super::function::{Block, Edge, Function, Value};
use super::kinds::Op;

/// A moment in a function's run.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Point<'m> {
    /// Just before an instruction runs.
    Before(Value<'m>),
    /// Just before a block's last instruction.
    End(Block<'m>),
    /// When an edge has been chosen, before its arguments are passed.
    On(Edge<'m>),
}

/// A set that holds every value that a run without undefined behaviour can give.
///
/// It may hold more, and a later release may find a different one. It is displayed like `[0, 9] or 20`.
#[derive(Clone, Debug)]
pub struct Range {
    set: weft_range::Range,
    ty: ir::Type,
}

impl Range {
    /// Whether no run gets there.
    pub fn is_empty(&self) -> bool {
        self.set.is_empty()
    }

    /// Whether an integer or a pointer may have the low bits of this number. It is always true of other types.
    pub fn contains(&self, number: i128) -> bool {
        !self.ty.is_int_or_ptr() || self.set.contains(number as u128 & self.ty.mask())
    }

    /// The least and the greatest integer, read as signed. `None` if it holds no integers, or they need over 64 bits.
    pub fn signed_bounds(&self) -> Option<(i64, i64)> {
        self.set.signed_bounds()
    }

    /// As [`Range::signed_bounds`], read as unsigned.
    pub fn unsigned_bounds(&self) -> Option<(u64, u64)> {
        self.set.unsigned_bounds()
    }
}

impl fmt::Display for Range {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}", self.set)
    }
}

/// The range engine for one function. It works out only what is asked, and remembers it.
///
/// C's local variables are in memory until the pass `scalars` has run, and nothing is known of them until then.
///
/// ```
/// use weft::{Module, Options, Point, Ranges};
///
/// let source = "int f(int n, int *out) { if (n < 0 || n > 57) return 0; *out = n + 31; return 1; }";
/// let mut module = Module::from_c("f.c", source, &Options::new(&[])?)?;
/// module.run_passes(&["scalars", "simplify"])?;
///
/// let f = module.function("f").unwrap();
/// let store = f.blocks().flat_map(|block| block.instructions()).find(|it| it.access().is_some()).unwrap();
/// let stored = store.operands().nth(1).unwrap();
/// assert_eq!(Ranges::new(f).at(stored, Point::Before(store))?.signed_bounds(), Some((31, 88)));
/// # Ok::<(), weft::Error>(())
/// ```
pub struct Ranges<'m> {
    function: Function<'m>,
    solver: PathSolver<'m>,
    /// By value: an instruction's place in its block, counted from 1.
    places: Vec<u32>,
}

impl<'m> Ranges<'m> {
    /// Costs one walk over the function.
    pub fn new(function: Function<'m>) -> Ranges<'m> {
        let body = function.body();
        let mut places = vec![0; body.value_count()];
        for (value, place) in body.blocks().flat_map(|block| body.instructions(block).zip(1..)) {
            places[value.as_u32() as usize] = place;
        }
        let inputs = Inputs::new(body, &function.unit.ir().symbols, function.dominators());
        Ranges { function, solver: PathSolver::new(inputs, &|_, _| true), places }
    }

    /// What a value can be at a point, given the branches taken and the instructions run on every way there.
    ///
    /// # Errors
    /// If either is of another function, or some way to the point does not define the value.
    pub fn at(&mut self, value: Value<'_>, point: Point<'_>) -> Result<Range, Error> {
        let (point, next) = self.locate(point)?;
        let value = self.defined_before(value, next)?;
        Ok(Range { set: self.solver.ranges().at(value, point), ty: self.function.body().ty(value) })
    }

    /// What a comparison of two integers or pointers would give at a point, if that is certain.
    ///
    /// Relations count as well as ranges: after `i < n`, it is known that `i <= n` whatever the two are.
    ///
    /// # Errors
    /// As for [`Ranges::at`], or if `op` cannot compare the two.
    pub fn compare(&mut self, op: Op, left: Value<'_>, right: Value<'_>, at: Point<'_>) -> Result<Option<bool>, Error> {
        let (point, next) = self.locate(at)?;
        let (left, right) = self.comparable(op, left, right, next)?;
        Ok(self.solver.ranges().compare(op.inner(), left, right, point))
    }

    /// Supposes that these edges are taken, one after another. `None` if no run can do that.
    ///
    /// # Errors
    /// If there is no edge, or one is of another function or does not start where the one before it ends.
    ///
    /// ```
    /// use weft::{Module, Options, Ranges};
    ///
    /// let text = "wir 2
    /// func @f(%x: i32) -> i32 {
    /// entry:
    ///     %negative = slt %x, 0
    ///     br %negative, join(0), join(%x)
    /// join(%y: i32):
    ///     %large = slt 100, %y
    ///     br %large, done(100), done(%y)
    /// done(%z: i32):
    ///     ret %z
    /// }";
    /// let module = Module::from_wir("f.wir", text, &Options::new(&[])?)?;
    /// let f = module.function("f").unwrap();
    /// let negative = f.entry().outgoing().next().unwrap();
    /// let [large, small] = negative.target().outgoing().collect::<Vec<_>>()[..] else { panic!() };
    ///
    /// let mut ranges = Ranges::new(f);
    /// assert_eq!(ranges.path(&[negative])?.unwrap().taken_edge(), Some(small));
    /// assert!(ranges.path(&[negative, large])?.is_none());
    /// # Ok::<(), weft::Error>(())
    /// ```
    pub fn path(&mut self, edges: &[Edge<'_>]) -> Result<Option<Path<'_, 'm>>, Error> {
        edges.iter().try_for_each(|edge| self.check_owner(edge.function))?;
        let Some(last) = edges.last() else { return misuse("a path needs at least one edge") };
        if let Some(pair) = edges.windows(2).find(|pair| pair[0].target() != pair[1].source()) {
            return misuse(format!("the path arrives at {} but goes on from {}", pair[0].target(), pair[1].source()));
        }
        self.solver.follow(&edges.iter().map(|edge| edge.id).collect::<Vec<_>>());
        let is_possible = self.solver.is_feasible(Effort::Full);
        let end = self.function.body().end_of(last.target().id);
        Ok(is_possible.then_some(Path { ranges: self, end }))
    }

    fn check_owner(&self, owner: Function<'_>) -> Result<(), Error> {
        if std::ptr::eq(owner.body(), self.function.body()) {
            return Ok(());
        }
        misuse(format!("the question is about {owner:?}, but these are the ranges of another, {:?}", self.function))
    }

    /// The engine's point, and the instruction that it lies before or in.
    fn locate(&self, point: Point<'_>) -> Result<(weft_range::Point, ir::Value), Error> {
        let body = self.function.body();
        self.check_owner(match point {
            Point::Before(Value { function, .. })
            | Point::End(Block { function, .. })
            | Point::On(Edge { function, .. }) => function,
        })?;
        match point {
            Point::Before(value) if self.place(value.id) == 0 => misuse(format!("{value} is not an instruction")),
            Point::Before(value) => Ok((weft_range::Point::Before(value.id), value.id)),
            Point::End(block) => Ok((weft_range::Point::End(block.id), body.end_of(block.id))),
            Point::On(edge) => Ok((weft_range::Point::Edge(edge.id), body.end_of(edge.source().id))),
        }
    }

    fn place(&self, value: ir::Value) -> u32 {
        self.places[value.as_u32() as usize]
    }

    fn defined_before(&self, value: Value<'_>, next: ir::Value) -> Result<ir::Value, Error> {
        self.check_owner(value.function)?;
        let body = self.function.body();
        if !body.ty(value.id).is_first_class() {
            return misuse(format!("{value} has no value"));
        }
        let is_defined = match (body.block_of(value.id), body.block_of(next)) {
            (Some(home), Some(block)) if home == block => self.place(value.id) < self.place(next),
            (Some(home), Some(block)) => self.function.dominators().dominates(home, block),
            _ => true,
        };
        if is_defined { Ok(value.id) } else { misuse(format!("{value} is not defined on every way to that point")) }
    }

    fn comparable(
        &self,
        op: Op,
        left: Value<'_>,
        right: Value<'_>,
        next: ir::Value,
    ) -> Result<(ir::Value, ir::Value), Error> {
        let pair = (self.defined_before(left, next)?, self.defined_before(right, next)?);
        let types = [pair.0, pair.1].map(|value| self.function.body().ty(value));
        if op.inner().is_int_comparison() && ir::types_fit(op.inner(), ir::Type::I1, &types) {
            return Ok(pair);
        }
        misuse(format!("{op} is not a comparison of integers or pointers that takes {types:?}"))
    }
}

/// What follows from a path that may be taken. Every question is about the end of the block that it leads to.
#[derive(Debug)]
pub struct Path<'r, 'm> {
    ranges: &'r mut Ranges<'m>,
    end: ir::Value,
}

impl<'m> Path<'_, 'm> {
    /// What a value can be.
    ///
    /// # Errors
    /// As for [`Ranges::at`].
    pub fn range(&mut self, value: Value<'_>) -> Result<Range, Error> {
        let value = self.ranges.defined_before(value, self.end)?;
        Ok(Range { set: self.ranges.solver.range(value), ty: self.ranges.function.body().ty(value) })
    }

    /// What a comparison would give, if that is certain.
    ///
    /// # Errors
    /// As for [`Ranges::compare`].
    pub fn compare(&mut self, op: Op, left: Value<'_>, right: Value<'_>) -> Result<Option<bool>, Error> {
        let (left, right) = self.ranges.comparable(op, left, right, self.end)?;
        Ok(self.ranges.solver.compare(op.inner(), left, right))
    }

    /// The edge that is taken next, if only one can be.
    pub fn taken_edge(&mut self) -> Option<Edge<'m>> {
        self.ranges.solver.taken_edge().map(|id| Edge { function: self.ranges.function, id })
    }
}

impl fmt::Debug for Ranges<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_tuple("Ranges").field(&self.function).finish()
    }
}
