//! Values, conditions and ranges in words. Expressions are read back from the original instructions, which still
//! follow the source operator by operator.

use weft_ir::outline::Mention;
use weft_ir::{Edge, Loc, Op, Promises, Terminator, Type, Value, float_to_f64};
use weft_range::Range;

use crate::limits;
use crate::source::{Source, unwidened};

/// The cases of a switch that are listed.
const CASES_SHOWN: usize = 3;

fn operator(op: Op) -> Option<&'static str> {
    Some(match op {
        Op::Add | Op::FAdd => "+",
        Op::Sub | Op::FSub => "-",
        Op::Mul | Op::FMul => "*",
        Op::SDiv | Op::UDiv | Op::FDiv => "/",
        Op::SRem | Op::URem => "%",
        Op::And => "&",
        Op::Or => "|",
        Op::Xor => "^",
        Op::Shl => "<<",
        Op::LShr | Op::AShr => ">>",
        _ => return None,
    })
}

/// The operator that is true of a test's operands when the test holds, or when it fails.
fn relation(op: Op, holds: bool) -> Option<&'static str> {
    Some(match (op, holds) {
        (Op::Eq | Op::FEq, true) | (Op::Ne | Op::FNe, false) => "==",
        (Op::Eq | Op::FEq, false) | (Op::Ne | Op::FNe, true) => "!=",
        (Op::SLt | Op::ULt | Op::FLt, true) => "<",
        (Op::SLe | Op::ULe | Op::FLe, true) => "<=",
        (Op::SLt | Op::ULt, false) => ">=",
        (Op::SLe | Op::ULe, false) => ">",
        _ => return None,
    })
}

/// The operator that says the same of the operands swapped.
fn mirrored(relation: &str) -> &str {
    match relation {
        "<" => ">",
        "<=" => ">=",
        ">" => "<",
        ">=" => "<=",
        symmetric => symmetric,
    }
}

/// Where an expression stands, which decides whether an operation needs parentheses.
#[derive(Clone, Copy)]
enum Position {
    Alone,
    Operand,
}

impl Position {
    fn enclose(self, operation: String) -> String {
        match self {
            Position::Alone => operation,
            Position::Operand => format!("({operation})"),
        }
    }
}

fn describe_span(low: i128, high: i128) -> String {
    if low == high { low.to_string() } else { format!("[{low}, {high}]") }
}

/// A range as a person would give it.
pub fn describe(range: &Range, ty: Type, signed: bool) -> String {
    let Some(spans) = range.spans(signed).filter(|_| !range.is_empty()) else {
        return if signed || ty.is_float() { format!("{range}") } else { format!("{range:#}") };
    };
    match (ty, range.as_constant()) {
        (Type::PTR, Some(0)) => "null".into(),
        (Type::PTR, _) if range.is_non_zero() => "not null".into(),
        _ => {
            let spans: Vec<String> = spans.iter().map(|&(low, high)| describe_span(low, high)).collect();
            spans.join(" or ")
        }
    }
}

impl Source<'_> {
    /// Whether the source reads an integer as signed, as far as its instructions tell.
    pub fn is_signed(&self, value: Value) -> bool {
        let func = self.func;
        match (self.outline.mention_of(value), func.op(value)) {
            (Some(Mention { signed, .. }), _) => *signed,
            (_, Op::UDiv | Op::URem | Op::LShr) => false,
            (_, Op::Add | Op::Sub | Op::Mul) => func.promises(value).contains(Promises::NSW),
            _ => func.ty(value) != Type::PTR && func.ty(value) != Type::I1,
        }
    }

    /// An expression, with `...` for what is too deep or has no spelling.
    pub fn expression(&self, value: Value) -> String {
        self.spell(value, limits::SPELLED_DEPTH, self.is_signed(value), Position::Alone)
    }

    /// An expression in quotes after a space, or nothing if that would tell nothing.
    pub fn quoted(&self, value: Value) -> String {
        let text = self.expression(value);
        if self.func.is_constant(value) || text.starts_with("...") { String::new() } else { format!(" '{text}'") }
    }

    fn spell(&self, value: Value, depth: u32, signed: bool, position: Position) -> String {
        if let Some(name) = self.name_of(value) {
            return name.into();
        }

        let func = self.func;
        let op = func.op(value);
        let text = match op {
            Op::Const => Some(self.constant(value, signed)),
            _ if depth == 0 => None,
            Op::Call => self.call(value),
            Op::Expect | Op::Subobject => Some(self.spell(func.operand(value, 0), depth, signed, position)),
            _ if op.is_conversion() => Some(self.spell(func.operand(value, 0), depth - 1, signed, position)),
            _ if op.is_test() => self.comparison(value, true, depth - 1).map(|text| position.enclose(text)),
            _ => self.arithmetic(value, depth - 1).map(|text| position.enclose(text)),
        };
        text.unwrap_or_else(|| "...".into())
    }

    fn call(&self, call: Value) -> Option<String> {
        let callee = self.func.callee(call)?;
        // The body of a fortified function has a number after its name.
        let name = self.symbols[callee].name.split('.').next().unwrap_or_default();
        let arguments = if self.func.operands(call).len() > 1 { "..." } else { "" };
        Some(format!("{name}({arguments})"))
    }

    fn arithmetic(&self, value: Value, depth: u32) -> Option<String> {
        let op = self.func.op(value);
        let operator = operator(op)?;
        // A mask reads best without a sign.
        let signed = self.is_signed(value) && !matches!(op, Op::And | Op::Or);

        let (left, right) = self.func.operand_pair(value);
        let left = self.spell(left, depth, signed, Position::Operand);
        let right = self.spell(right, depth, signed, Position::Operand);
        Some(format!("{left} {operator} {right}"))
    }

    fn constant(&self, value: Value, signed: bool) -> String {
        let ty = self.func.ty(value);
        let bits = self.func.as_bits(value).unwrap_or(0);
        match self.func.as_i64(value) {
            Some(0) if ty == Type::PTR => "NULL".into(),
            Some(number) if signed => number.to_string(),
            _ if ty.is_float() => format!("{:?}", float_to_f64(ty, bits)),
            _ => bits.to_string(),
        }
    }

    fn comparison(&self, test: Value, holds: bool, depth: u32) -> Option<String> {
        let func = self.func;
        let op = self.func.op(test);
        // With a NaN, `!(a < b)` is not `a >= b`.
        if matches!(op, Op::FLt | Op::FLe) && !holds {
            return Some(format!("!({})", self.comparison(test, true, depth)?));
        }

        let mut operator = relation(op, holds)?;
        let (mut left, mut right) = func.operand_pair(test);
        // Lowering turns `a > b` round, and a constant reads best on the right.
        if !func.is_constant(right) && (func.is_constant(left) || right < left) {
            std::mem::swap(&mut left, &mut right);
            operator = mirrored(operator);
        }

        let signed = match op {
            Op::Eq | Op::Ne => self.is_signed(left),
            _ => matches!(op, Op::SLt | Op::SLe),
        };
        let side = |value| {
            let binds_loosely = matches!(func.op(value), Op::And | Op::Or | Op::Xor | Op::ZExt);
            let position = if binds_loosely { Position::Operand } else { Position::Alone };
            self.spell(value, depth, signed, position)
        };
        let left = side(left);
        let right = side(right);
        Some(format!("{left} {operator} {right}"))
    }

    /// What the terminator of an edge tests.
    pub fn subject(&self, edge: Edge) -> Option<Value> {
        let func = self.func;
        // The copy has edges that the original lacks.
        if edge.as_u32() >= func.edge_count() as u32 {
            return None;
        }
        let end = func.end_of(func.source(edge));
        match func.op(end) {
            Op::Branch | Op::Switch => Some(func.operand(end, 0)),
            _ => None,
        }
    }

    /// Where the condition of an edge is written, and what holds on the edge.
    pub fn condition(&self, edge: Edge) -> Option<(Loc, String)> {
        let func = self.func;
        let subject = self.subject(edge)?;
        let text = match func.terminator(func.source(edge)) {
            Terminator::Branch { if_true, .. } => self.comparison(subject, edge == if_true, limits::SPELLED_DEPTH),
            _ => Some(self.cases(edge, subject)),
        };
        Some((self.location(subject), text.unwrap_or_else(|| "a test goes a certain way".into())))
    }

    /// What an edge of a switch says of its subject.
    fn cases(&self, edge: Edge, subject: Value) -> String {
        let func = self.func;
        let block = self.func.source(edge);
        let name = self.expression(subject);
        let ty = func.ty(subject);
        if func.outgoing(block)[0] == edge {
            return format!("{name} matches no case");
        }

        let signed = self.is_signed(unwidened(func, subject));
        let mut cases = Vec::new();
        for case in func.cases(func.end_of(block)) {
            if func.outgoing(block)[case.successor as usize] != edge {
                continue;
            }
            if cases.len() == CASES_SHOWN {
                cases.push("...".to_owned());
                break;
            }
            let range = Range::unsigned(ty, case.low.into(), case.high.into());
            cases.push(describe(&range, ty, signed));
        }
        format!("{name} is {}", cases.join(" or "))
    }
}
