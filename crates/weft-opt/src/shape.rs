//! The analyses of a function's graph, kept from pass to pass until an edge or a block changes.

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;
use weft_ir::{Dominators, Function, Loops, Symbol};

struct Shape {
    of: (Symbol, u64),
    dominators: Rc<Dominators>,
    loops: OnceCell<Rc<Loops>>,
}

#[derive(Default)]
pub struct LatestShape(RefCell<Option<Shape>>);

impl LatestShape {
    fn with<T>(&self, func: &Function, read: impl FnOnce(&Shape) -> T) -> T {
        let (mut latest, of) = (self.0.borrow_mut(), (func.symbol, func.graph_version()));
        latest.take_if(|shape| shape.of != of);
        read(latest.get_or_insert_with(|| Shape {
            of,
            dominators: Dominators::new(func).into(),
            loops: OnceCell::new(),
        }))
    }

    pub fn dominators(&self, func: &Function) -> Rc<Dominators> {
        self.with(func, |shape| shape.dominators.clone())
    }

    pub fn loops(&self, func: &Function) -> Rc<Loops> {
        self.with(func, |shape| shape.loops.get_or_init(|| Loops::new(func, &shape.dominators).into()).clone())
    }

    /// Whether what would be handed out for the function is what a new analysis finds.
    pub fn is_right(&self, func: &Function) -> bool {
        let (kept, new) = (self.dominators(func), Dominators::new(func));
        kept.order() == new.order() && new.order().iter().all(|&block| kept.parent(block) == new.parent(block))
    }
}
