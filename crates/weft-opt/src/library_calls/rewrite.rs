//! A call of the library, and what may take its place.

use smallvec::SmallVec;
use weft_ir::{Computation, Op, Symbol, Value};

pub struct Call {
    pub function: Computation,
    /// They have the types of the function's prototype.
    pub arguments: SmallVec<[Value; 6]>,
    pub is_result_used: bool,
}

pub enum Rewrite {
    /// It gives the same result, if that is used.
    Call { function: Computation, callee: Symbol, arguments: SmallVec<[Value; 6]> },
    /// The effect comes first.
    Inline { effect: Effect, result: Outcome },
}

pub enum Effect {
    Nothing,
    /// A `mem_copy`, a `mem_move` or a `mem_set`.
    Block {
        op: Op,
        destination: Value,
        source: Value,
        length: Value,
    },
    /// A copy, and a fill of what follows it.
    Copy {
        destination: Value,
        source: Value,
        bytes: u64,
        zeros: u64,
    },
    /// A copy to the end of a string, which the function `measure` finds.
    Append {
        destination: Value,
        source: Value,
        bytes: u64,
        measure: Symbol,
    },
}

pub enum Outcome {
    Unused,
    Value(Value),
    /// `pointer + bytes`
    Advanced {
        pointer: Value,
        bytes: Value,
    },
    /// `string + measure(string)`
    End {
        string: Value,
        measure: Symbol,
    },
    /// `*left - *right`, of unsigned bytes
    Difference {
        left: Value,
        right: Value,
    },
    /// `min(bytes - skipped, limit)`
    Length {
        bytes: Value,
        skipped: Value,
        limit: Value,
    },
}

impl Rewrite {
    pub fn giving(result: Outcome) -> Rewrite {
        Rewrite::Inline { effect: Effect::Nothing, result }
    }

    pub fn value(result: Value) -> Rewrite {
        Rewrite::giving(Outcome::Value(result))
    }
}
