//! What a run shows to whoever watches it.

use cranelift_entity::EntityRef;
use weft_ir::{Edge, Function, Value};

use crate::bits::Bits;

pub type Watcher<'w> = &'w mut dyn FnMut(Step<'_>);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Event {
    /// An instruction other than a terminator has run, or a parameter has its new value.
    Computed(Value),
    /// Control leaves along the edge. The target's parameters still have their old values.
    Leaving(Edge),
}

/// A moment in a run.
pub struct Step<'a> {
    pub func: &'a Function,
    pub event: Event,
    pub(crate) values: &'a [Bits],
}

impl Step<'_> {
    /// The latest bits of a constant, or of a value whose definition dominates this moment; none if any is open,
    /// or if it is a vector.
    pub fn bits(&self, value: Value) -> Option<u128> {
        self.values[value.index()].known().filter(|_| !self.func.ty(value).is_vector())
    }
}
