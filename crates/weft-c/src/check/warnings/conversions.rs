//! Implicit conversions between arithmetic types that may change a value.

use weft_base::Loc;
use weft_pp::Warning;

use super::lint::Lint;
use super::shape::DEPTH;
use super::widths::holds;
use crate::constant::fold::Folder;
use crate::constant::wide;
use crate::tree::{BinaryOp, ExprFlags, ExprId, ExprKind, UnaryOp};
use crate::types::numbers::wrapped;
use crate::types::{Class, FloatKind, IntKind, Integer, Type, TypeKind};

/// What a value is converted to.
#[derive(Clone, Copy)]
struct Target {
    ty: Type,
    /// The values of an integer type, or of the bit-field that has it.
    range: Option<Integer>,
}

/// Which token of a converted expression a warning points at.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Blame {
    Start,
    Operator,
}

/// A conversion that may change the value of `culprit`.
struct Loss {
    warning: Warning,
    culprit: ExprId,
}

impl Lint<'_> {
    fn wants_conversions(&self) -> bool {
        self.wants(Warning::Conversion) || self.wants(Warning::SignConversion) || self.wants(Warning::FloatConversion)
    }

    /// For a number that is stored as if by assignment, perhaps in a bit-field of this `width`.
    pub fn check_assigned_number(&mut self, value: ExprId, to: Type, width: Option<u16>, blame: Blame) {
        let loc = self.body.loc_of(value);
        if self.kind_of(value) != TypeKind::Bool && self.unit.types.kind(to) == TypeKind::Bool {
            return self.check_condition(value, loc);
        }
        if self.wants(Warning::EnumConversion)
            && let TypeKind::Enum(target) = self.unit.types.kind(to)
            && let Some(source) = self.enumeration_of(value)
            && source != self.unit.types.enums[target].original
            && width.is_none()
        {
            let message = format!("implicit conversion from {} to {}", self.show_enumeration(source), self.show(to));
            self.warn(Warning::EnumConversion, loc, message);
        }

        let range = self.unit.types.integer(to).map(|it| Integer { bits: width.unwrap_or(it.bits), ..it });
        let loc = if blame == Blame::Start && self.wants_conversions() { self.first_token_of(value) } else { loc };
        self.check_conversion(value, Target { ty: to, range }, loc);
    }

    /// The place of an expression's first token, or of the operator in its first parentheses.
    fn first_token_of(&self, mut id: ExprId) -> Loc {
        while let Some(kind) = self.bare(id) {
            id = match kind {
                ExprKind::Unary { .. } | ExprKind::Builtin { .. } => break,
                _ if let Some(&first) = self.body.operands(id).first() => first,
                _ => break,
            };
        }
        self.body.loc_of(id)
    }

    /// For the operands of an arithmetic or a bitwise operator, which are brought to `common`.
    #[inline]
    pub fn check_operands(&mut self, op: BinaryOp, operands: [ExprId; 2], common: Type, loc: Loc) {
        self.check_double_promotion(operands, common, "to match other operand of binary expression", loc);
        if !self.wants_conversions() {
            return;
        }
        let range = self.unit.types.integer(common);
        if range.is_some_and(|range| self.shortened(op, operands, range, DEPTH).is_some()) {
            return;
        }
        for operand in operands {
            self.check_conversion(operand, Target { ty: common, range }, loc);
        }
    }

    /// For the arms of the `?:` whose colon is at `loc`.
    pub fn check_arms(&mut self, arms: [ExprId; 2], common: Type, loc: Loc) {
        self.check_repeated_arms(arms, loc);
        if !self.unit.types.class(common).is_arithmetic() {
            return;
        }
        self.check_chosen_signs(arms, common, loc);
        self.check_double_promotion(arms, common, "to match other result of conditional", loc);
        if self.wants_conversions() {
            for arm in arms {
                self.check_conversion(arm, Target { ty: common, range: self.unit.types.integer(common) }, loc);
            }
        }
    }

    #[inline]
    pub fn check_double_promotion<const N: usize>(&mut self, values: [ExprId; N], to: Type, why: &str, loc: Loc) {
        let real = |ty: Type| self.unit.types.float(self.unit.types.real_part(ty));
        if self.wants(Warning::DoublePromotion)
            && real(to) == Some(FloatKind::Double)
            && values.into_iter().any(|it| real(self.body.type_of(it)) == Some(FloatKind::Float))
        {
            self.warn_if_live(
                Warning::DoublePromotion,
                loc,
                format!("implicit conversion from 'float' to 'double' {why}"),
            );
        }
    }

    fn check_conversion(&mut self, value: ExprId, to: Target, loc: Loc) {
        if self.is_dead || self.body.flagged(value, ExprFlags::OVERFLOWED) || self.unit.types.is_bool(to.ty) {
            return;
        }
        let loss = if self.overflows(value, to) {
            Loss { warning: Warning::Overflow, culprit: value }
        } else if self.wants_conversions()
            && self.range_of(value).is_none_or(|from| Some(from) != to.range)
            && let Some(loss) = self.loss_in(value, to, DEPTH)
        {
            loss
        } else {
            return;
        };

        if self.wants(loss.warning) {
            let message = self.describe_loss(&loss, to);
            self.warn(loss.warning, self.pp.sources.outside_system_macros(loc), message);
        }
    }

    /// Whether a constant fits neither the signed nor the unsigned type of the target's width.
    fn overflows(&self, value: ExprId, to: Target) -> bool {
        let Some(range) = to.range else { return false };
        let Some(bits) = self.body.bits_of(value) else { return false };
        let Some(number) = self.number(value) else {
            let whole = self.folder().conversion(bits, self.body.type_of(value), Type::int(IntKind::Int128));
            return self.class_of(value) == Class::Float && whole.is_some_and(|it| !holds(range, it.bits as i128));
        };

        let is_narrowed = self.range_of(value).is_some_and(|from| from.bits != range.bits);
        let is_strict = range.signed && is_narrowed && self.wants(Warning::Pedantic);
        let types = &self.unit.types;
        let Some(from) = types.integer(self.body.type_of(value)) else { return false };
        let fits = |range: Integer| wide::fits(types, number as u128, from, range);
        !fits(range) && (is_strict || !fits(Integer { signed: !range.signed, ..range }))
    }

    fn folder(&self) -> Folder<'_> {
        Folder::for_code(&self.unit.types, false)
    }

    /// Looks into the operators whose result is no wider than their operands.
    fn loss_in(&self, value: ExprId, to: Target, depth: u32) -> Option<Loss> {
        let depth = depth.checked_sub(1)?;
        let either = |a: ExprId, b: ExprId| self.loss_in(a, to, depth).or_else(|| self.loss_in(b, to, depth));
        let is_shortened = self.narrowest(value) != self.range_of(value);
        let operands = match self.body[value].kind {
            _ if self.is_test(value) => return None,
            _ if is_shortened => None,
            ExprKind::Comma { right, .. } => return self.loss_in(right, to, depth),
            ExprKind::Conditional { then, otherwise, .. } => return either(then, otherwise),
            ExprKind::Binary { .. } if self.is_masked_to_fit(value, to) => return None,
            ExprKind::Binary { op: BinaryOp::And | BinaryOp::Or | BinaryOp::Xor, left, right } => {
                return either(left, right);
            }
            ExprKind::Binary { op: BinaryOp::Shl | BinaryOp::Shr, left: operand, .. }
            | ExprKind::Unary { op: UnaryOp::Negate | UnaryOp::Complement, operand } => Some([operand; 2]),
            ExprKind::Convert(inner)
                if self.class_of(inner) == Class::Float && self.class_of(value) == Class::Integer =>
            {
                Some([inner; 2])
            }
            ExprKind::Binary { op: BinaryOp::Div, .. } if self.class_of(value) == Class::Float => None,
            ExprKind::Binary { left, right, .. } => Some([left, right]),
            _ => None,
        };

        let warning = self.loss_by_type(value, to)?;
        let is_safe = |id: ExprId| self.is_safe_operand(value, id, to, depth);
        if operands.is_some_and(|operands| operands.into_iter().all(is_safe)) {
            // Only the promotions have made it wide.
            return Some(Loss { warning: Warning::ArithConversion, culprit: value }).filter(|_| self.wants(warning));
        }
        Some(Loss { warning, culprit: value })
    }

    fn is_safe_operand(&self, operation: ExprId, operand: ExprId, to: Target, depth: u32) -> bool {
        if self.loss_by_type(operand, to).is_none() || self.is_small_offset(operation, operand, to) {
            return true;
        }
        // Folding gathers the constants of `a + 1 + 2`, and leaves one operation.
        let has_constant = |id: ExprId| match self.body[id].kind {
            ExprKind::Binary { op: BinaryOp::Add | BinaryOp::Sub | BinaryOp::Mul, left, right } => {
                self.number(left).or(self.number(right)).is_some()
            }
            _ => false,
        };
        depth > 0
            && has_constant(operation)
            && has_constant(operand)
            && self.body.operands(operand).into_iter().all(|inner| self.is_safe_operand(operand, inner, to, depth - 1))
    }

    /// Whether `operand` is a negative constant in a `sum`, which is as safe as subtracting it.
    fn is_small_offset(&self, sum: ExprId, operand: ExprId, to: Target) -> bool {
        matches!(self.body[sum].kind, ExprKind::Binary { op: BinaryOp::Add | BinaryOp::Sub, .. })
            && self.number(operand).zip(to.range).is_some_and(|(value, range)| holds(range, value.saturating_neg()))
    }

    fn is_masked_to_fit(&self, value: ExprId, to: Target) -> bool {
        self.mask_of(value, DEPTH).zip(to.range).is_some_and(|(mask, range)| holds(range, mask))
    }

    /// The bits that an `&` with a constant leaves in a value.
    fn mask_of(&self, value: ExprId, depth: u32) -> Option<i128> {
        let ExprKind::Binary { op, left, right } = self.body[value].kind else { return None };
        let inner = || self.mask_of(left, depth.checked_sub(1)?);
        let count = || u32::try_from(self.number(right)?).ok().filter(|&count| count < 63);
        match op {
            BinaryOp::And => self.folded_number(right).or(self.folded_number(left)).filter(|&mask| mask >= 0),
            BinaryOp::Shl => inner()?.checked_mul(1 << count()?),
            BinaryOp::Shr => Some(inner()? >> count()?),
            // The remainder by a power of two is a mask too.
            BinaryOp::Rem if !self.may_be_negative(left) => self
                .number(right)
                .filter(|&divisor| divisor > 0 && divisor.count_ones() == 1)
                .map(|divisor| divisor - 1),
            _ => None,
        }
    }

    /// The warning that converting a value deserves, going by its type or, for a constant, by itself.
    fn loss_by_type(&self, value: ExprId, to: Target) -> Option<Warning> {
        let types = &self.unit.types;
        let warning = match (self.class_of(value), types.class(to.ty)) {
            (Class::Integer, Class::Integer) => self.integer_loss(value, to)?,
            (Class::Integer, Class::Float) => {
                let source = self.narrowest(value)?;
                let digits = self.digits_of(to.ty)?;
                Some(Warning::Conversion).filter(|_| source.bits - u16::from(source.signed) > digits)?
            }
            (Class::Float, Class::Integer) => Warning::FloatConversion,
            (Class::Float, Class::Float) => {
                let source = self.without_float_extensions(value);
                let is_narrowed = self.digits_of(self.body.type_of(source)) > self.digits_of(to.ty);
                Some(Warning::FloatConversion).filter(|_| is_narrowed)?
            }
            (Class::Complex, Class::Integer | Class::Float) => return Some(Warning::Conversion),
            _ => return None,
        };

        match self.folded_bits(value) {
            Some(bits) => self.constant_loss(bits, value, to),
            None => Some(warning),
        }
    }

    fn without_float_extensions(&self, value: ExprId) -> ExprId {
        match self.body[value].kind {
            ExprKind::Convert(inner)
                if self.is_cast(value) && self.digits_of(self.body.type_of(inner)).is_some_and(|it| it <= 24) =>
            {
                inner
            }
            _ => value,
        }
    }

    fn integer_loss(&self, value: ExprId, to: Target) -> Option<Warning> {
        let target = to.range?;
        let source = self.narrowest(value)?;
        let inner = self.without_conversions(value);
        let has_enumeration =
            [self.kind_of(inner), self.unit.types.kind(to.ty)].iter().any(|it| matches!(it, TypeKind::Enum(_)));
        if self.is_masked_to_fit(inner, to) || self.is_test(inner) || has_enumeration {
            None
        } else if target.bits < source.bits {
            Some(Warning::Conversion)
        } else if source.signed != target.signed && (source.signed || source.bits == target.bits) {
            Some(Warning::SignConversion)
        } else {
            None
        }
    }

    fn constant_loss(&self, bits: u128, value: ExprId, to: Target) -> Option<Warning> {
        let from = self.body.type_of(value);
        if let Some(target) = to.range
            && let Some(source) = self.unit.types.integer(from)
        {
            return match bits as i128 {
                _ if wide::fits(&self.unit.types, bits, source, target) => None,
                ..0 if !target.signed => Some(Warning::SignConversion),
                _ if target.signed && !source.signed => Some(Warning::SignConversion),
                _ => Some(Warning::Conversion),
            };
        }

        let there = self.folder().conversion(bits, from, to.ty)?;
        let back = self.folder().conversion(there.bits, to.ty, from)?;
        let is_zero = !self.folder().is_nonzero(bits, from);
        if back.bits == bits || is_zero { None } else { Some(Warning::FloatConversion) }
    }

    /// The bits in the significand of a floating type.
    fn digits_of(&self, ty: Type) -> Option<u16> {
        Some(match self.unit.types.float_format(ty)? {
            weft_ir::Type::I16 => 11,
            weft_ir::Type::F32 => 24,
            weft_ir::Type::F64 => 53,
            weft_ir::Type::F128 => 113,
            _ => 64,
        })
    }

    fn describe_loss(&self, loss: &Loss, to: Target) -> String {
        let from = self.show(self.body.type_of(loss.culprit));
        let target = match to.range {
            Some(range) if self.unit.types.integer(to.ty) != to.range => {
                format!("'{}:{}'", self.spell(to.ty), range.bits)
            }
            _ => self.show(to.ty),
        };

        if let Some(old) = self.number(loss.culprit)
            && let Some(source) = self.unit.types.integer(self.body.type_of(loss.culprit))
            && let Some(range) = to.range
        {
            let start = match loss.warning {
                _ if !range.signed => "unsigned conversion",
                Warning::Overflow => "overflow in conversion",
                _ => "conversion",
            };
            let old = self.unit.types.numbers.exact(old as u128, source);
            let new = wrapped(&old, range);
            return format!("{start} from {from} to {target} changes value from '{old}' to '{new}'");
        }
        match loss.warning {
            Warning::SignConversion => format!("conversion to {target} from {from} may change the sign of the result"),
            Warning::Overflow => format!("overflow in conversion from {from} to {target} changes value"),
            _ if self.body.bits_of(loss.culprit).is_some() => {
                format!("conversion from {from} to {target} changes value")
            }
            _ => format!("conversion from {from} to {target} may change value"),
        }
    }
}
