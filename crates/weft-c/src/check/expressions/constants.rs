//! Where the checker needs a constant: it asks [`crate::constant`], and reports or builds a node for the answer.

use weft_base::Loc;
use weft_pp::Standard;

use super::layer::Expressions;
use crate::check::core::Core;
use crate::constant::text::{self, Answer};
use crate::constant::value::Value;
use crate::tree::{BinaryOp, ExprId, ExprKind, LocalFlags};
use crate::types::{Integer, Type};

impl Expressions<'_, '_> {
    /// The value of what should be an integer constant expression, or an error from `complaint`.
    pub fn integer_constant(&mut self, id: ExprId, complaint: impl FnOnce(&Core) -> String) -> Option<(u128, Integer)> {
        let value = self.value(id);
        let ty = self.core.body.type_of(value);
        let found = self.core.constants().required_integer(value).zip(self.core.unit.types.integer(ty));
        if found.is_none() && !ty.is_error() {
            self.core.error(self.core.body.loc_of(value), complaint(self.core));
        }
        found
    }

    /// The same as a signed number, which saturates.
    pub fn small_constant(&mut self, id: ExprId, complaint: impl FnOnce(&Core) -> String) -> Option<i128> {
        let (bits, int) = self.integer_constant(id, complaint)?;
        Some(if int.signed { bits as i128 } else { i128::try_from(bits).unwrap_or(i128::MAX) })
    }

    /// The value in a scalar that is a `constexpr` object or a member of one.
    pub fn constexpr_value(&self, place: ExprId) -> Option<u128> {
        if !self.core.since(Standard::C23) {
            return None;
        }
        let is_constexpr = match self.core.body[self.core.body.whole_object(place)].kind {
            ExprKind::Global(global) => self.core.history.is_constexpr(global),
            ExprKind::Local(local) | ExprKind::CompoundLiteral { local, .. } => {
                self.core.body[local].flags.contains(LocalFlags::CONSTEXPR)
            }
            _ => false,
        };
        if is_constexpr && self.core.class_of(place).is_scalar() { self.core.constants().bits_in(place) } else { None }
    }

    /// What stands for a call of a mathematical function in code, if its arguments are constants.
    pub fn constant_call(&mut self, name: &str, arguments: &[ExprId], result: Type, loc: Loc) -> Option<ExprId> {
        let folder = self.core.folder();
        let known = |&id: &ExprId| Some((folder.number(&self.core.body, id)?, self.core.body.type_of(id)));
        // Most calls end here, with nothing allocated.
        known(arguments.first()?)?;

        let arguments: Vec<(Value, Type)> = arguments.iter().map(known).collect::<Option<_>>()?;
        let value = folder.call(name, &arguments, result)?;
        self.number_node(value, result, loc)
    }

    /// What stands for complex floating arithmetic in code, if its operands are constants.
    pub fn constant_complex(&mut self, op: BinaryOp, [left, right]: [ExprId; 2], ty: Type, loc: Loc) -> Option<ExprId> {
        let types = &self.core.unit.types;
        types.float(types.real_part(ty))?;

        let folder = self.core.folder();
        let left = folder.number(&self.core.body, left)?;
        let right = folder.number(&self.core.body, right)?;
        let value = folder.complex(op, left, right, ty)?;
        self.number_node(value, ty, loc)
    }

    fn number_node(&mut self, value: Value, ty: Type, loc: Loc) -> Option<ExprId> {
        let part = self.core.unit.types.real_part(ty);
        match value {
            Value::Bits(bits) => Some(self.core.body.loose_constant(bits, part, loc)),
            Value::Complex(real, imaginary) => {
                let real = self.core.body.loose_constant(real, part, loc);
                let imaginary = self.core.body.loose_constant(imaginary, part, loc);
                Some(self.core.body.parent(ExprKind::Complex { real, imaginary }, ty, loc, [real, imaginary]))
            }
            Value::Address(..) | Value::Negated(..) | Value::Relative(..) => None,
        }
    }

    /// What stands for a call of a string, memory or character function, if its arguments are constants.
    pub fn fold_text_function(&mut self, name: &str, arguments: &[ExprId], result: Type, loc: Loc) -> Option<ExprId> {
        Some(match text::call(&self.core.constants(), name, arguments)? {
            Answer::Number(number) => self.core.body.constant(number as u128, result, loc),
            Answer::Position(None) => self.core.body.loose_constant(0, result, loc),
            Answer::Position(Some(offset)) => {
                let bytes = self.core.unit.types.pointer(Type::CHAR);
                let start = self.convert(arguments[0], bytes);
                let offset = self.core.body.constant(offset as u128, Type::LONG, loc);
                let found = self.pointer_add(start, offset, false, loc);
                self.convert(found, result)
            }
        })
    }
}
