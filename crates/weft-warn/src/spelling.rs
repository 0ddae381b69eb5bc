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

/// The operator that holds of the operands in order, and the one that holds of them swapped.
fn relation(op: Op, holds: bool) -> Option<[&'static str; 2]> {
    Some(match (op, holds) {
        (Op::Eq | Op::FEq, true) | (Op::Ne | Op::FNe, false) => ["==", "=="],
        (Op::Eq | Op::FEq, false) | (Op::Ne | Op::FNe, true) => ["!=", "!="],
        (Op::SLt | Op::ULt | Op::FLt, true) => ["<", ">"],
        (Op::SLe | Op::ULe | Op::FLe, true) => ["<=", ">="],
        (Op::SLt | Op::ULt, false) => [">=", "<="],
        (Op::SLe | Op::ULe, false) => [">", "<"],
        _ => return None,
    })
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
            let span =
                |&(low, high): &(i128, i128)| if low == high { low.to_string() } else { format!("[{low}, {high}]") };
            spans.iter().map(span).collect::<Vec<_>>().join(" or ")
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
        self.spell(value, limits::SPELLED_DEPTH, self.is_signed(value), false)
    }

    /// An expression in quotes after a space, or nothing if that would tell nothing.
    pub fn quoted(&self, value: Value) -> String {
        let text = self.expression(value);
        if self.func.is_constant(value) || text.starts_with("...") { String::new() } else { format!(" '{text}'") }
    }

    fn spell(&self, value: Value, depth: u32, signed: bool, is_operand: bool) -> String {
        let func = self.func;
        let op = self.func.op(value);
        let enclosed = |text: String| if is_operand { format!("({text})") } else { text };
        if let Some(name) = self.name_of(value) {
            return name.into();
        }
        match op {
            Op::Const => self.constant(value, signed),
            _ if depth == 0 => "...".into(),
            Op::Call => func.callee(value).map_or("...".into(), |callee| {
                // The body of a fortified function has a number after its name.
                let name = self.symbols[callee].name.split('.').next().unwrap_or_default();
                format!("{name}({})", if func.operands(value).len() > 1 { "..." } else { "" })
            }),
            Op::Expect | Op::Subobject => self.spell(func.operand(value, 0), depth, signed, is_operand),
            _ if op.is_conversion() => self.spell(func.operand(value, 0), depth - 1, signed, is_operand),
            _ if op.is_test() => self.comparison(value, true, depth - 1).map_or("...".into(), enclosed),
            _ => operator(op).map_or("...".into(), |operator| {
                let signed = self.is_signed(value) && !matches!(op, Op::And | Op::Or);
                let [left, right] = [0, 1].map(|index| self.spell(func.operand(value, index), depth - 1, signed, true));
                enclosed(format!("{left} {operator} {right}"))
            }),
        }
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
        if matches!(op, Op::FLt | Op::FLe) && !holds {
            return Some(format!("!({})", self.comparison(test, true, depth)?));
        }
        let operators = relation(op, holds)?;
        let (left, right) = func.operand_pair(test);
        // Lowering turns `a > b` round, and a constant reads best on the right.
        let is_swapped = !func.is_constant(right) && (func.is_constant(left) || right < left);
        let (left, right) = if is_swapped { (right, left) } else { (left, right) };
        let signed = match op {
            Op::Eq | Op::Ne => self.is_signed(left),
            _ => matches!(op, Op::SLt | Op::SLe),
        };
        let side = |value| {
            let binds_loosely = matches!(func.op(value), Op::And | Op::Or | Op::Xor | Op::ZExt);
            self.spell(value, depth, signed, binds_loosely)
        };
        let left = side(left);
        let right = side(right);
        Some(format!("{left} {} {right}", operators[usize::from(is_swapped)]))
    }

    /// What the terminator of an edge tests.
    pub fn subject(&self, edge: Edge) -> Option<Value> {
        let func = self.func;
        let end = (edge.as_u32() < func.edge_count() as u32).then(|| func.end_of(func.source(edge)))?;
        matches!(func.op(end), Op::Branch | Op::Switch).then(|| func.operand(end, 0))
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

    fn cases(&self, edge: Edge, subject: Value) -> String {
        let func = self.func;
        let block = self.func.source(edge);
        let name = self.expression(subject);
        let ty = func.ty(subject);
        if func.outgoing(block)[0] == edge {
            return format!("{name} matches no case");
        }
        let signed = self.is_signed(unwidened(func, subject));
        let own =
            func.cases(func.end_of(block)).iter().filter(|it| func.outgoing(block)[it.successor as usize] == edge);
        let spelled = own.map(|case| describe(&Range::unsigned(ty, case.low.into(), case.high.into()), ty, signed));
        let mut cases: Vec<String> = spelled.take(CASES_SHOWN + 1).collect();
        if let Some(more) = cases.get_mut(CASES_SHOWN) {
            *more = "...".into();
        }
        format!("{name} is {}", cases.join(" or "))
    }
}
