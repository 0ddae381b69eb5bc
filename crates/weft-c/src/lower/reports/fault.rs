//! The things that libubsan can be asked to report.

use crate::types::Type;

/// Numbered as the library has them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum AccessKind {
    Load = 0,
    Store = 1,
    Member = 3,
}

/// Each says what the two values of its check are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Fault {
    /// The wrapped result and the right operand, as for the next. The left one then need not outlive the operation.
    Sum(Type),
    Difference(Type),
    /// Both operands, as for the next five.
    WideSum(Type),
    WideDifference(Type),
    Product(Type),
    Quotient(Type),
    Shift {
        left: Type,
        count: Type,
    },
    /// The operand, as for the next four.
    Negation(Type),
    FloatCast {
        from: Type,
        to: Type,
        /// The result goes to a bit-field that has fewer bits than its type.
        is_narrowed: bool,
    },
    Index {
        array: Type,
        index: Type,
    },
    ArrayLength(Type),
    Truth(Type),
    /// None, as for the next four.
    LeadingZeros,
    TrailingZeros,
    /// Counted from one.
    NullArgument(u32),
    NullResult,
    Unreachable,
    /// The address.
    ShortObject {
        ty: Type,
        kind: AccessKind,
    },
    /// A pointer, and an index that counts in `scale`, as for the next two. The handler tests these itself.
    Access {
        ty: Type,
        kind: AccessKind,
        null: bool,
        align: u32,
        scale: i32,
    },
    /// Adding the index wraps.
    Step {
        scale: i32,
    },
    /// After that, adding the site's own offset does.
    Offset {
        scale: i32,
    },
}

impl Fault {
    /// Whether GCC finds it before it merges an operation with the assignment or the call around it.
    pub fn keeps_place_of_operator(self) -> bool {
        let is_of_call = matches!(self, Fault::LeadingZeros | Fault::TrailingZeros | Fault::NullArgument(_));
        is_of_call
            || matches!(self, Fault::Quotient(_) | Fault::Shift { .. } | Fault::FloatCast { .. } | Fault::Index { .. })
    }

    /// The library's function is `__ubsan_handle_` and this.
    pub fn handler(self) -> &'static str {
        match self {
            Fault::Sum(_) | Fault::WideSum(_) => "add_overflow",
            Fault::Difference(_) | Fault::WideDifference(_) => "sub_overflow",
            Fault::Product(_) => "mul_overflow",
            Fault::Quotient(_) => "divrem_overflow",
            Fault::Shift { .. } => "shift_out_of_bounds",
            Fault::Negation(_) => "negate_overflow",
            Fault::FloatCast { .. } => "float_cast_overflow",
            Fault::Index { .. } => "out_of_bounds",
            Fault::ArrayLength(_) => "vla_bound_not_positive",
            Fault::Truth(_) => "load_invalid_value",
            Fault::LeadingZeros | Fault::TrailingZeros => "invalid_builtin",
            Fault::NullArgument(_) => "nonnull_arg",
            Fault::NullResult => "nonnull_return_v1",
            Fault::Unreachable => "builtin_unreachable",
            Fault::ShortObject { .. } | Fault::Access { .. } => "type_mismatch_v1",
            Fault::Step { .. } | Fault::Offset { .. } => "pointer_overflow",
        }
    }
}
