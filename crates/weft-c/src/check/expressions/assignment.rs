//! Conversion as if by assignment, which initializers, arguments and `return` share.

use weft_base::Loc;
use weft_pp::{Name, Warning};

use super::layer::Expressions;
use crate::check::warnings::conversions::Blame;
use crate::library;
use crate::tree::{ExprId, ExprKind};
use crate::types::{Class, FieldId, IntKind, Qualifiers, Type, TypeKind};

/// Why a value is converted as if by assignment. Only messages depend on it.
#[derive(Clone, Copy)]
pub enum Purpose {
    Assignment,
    Initialization,
    Return,
    /// The position counts from one.
    Argument(usize, Option<Name>),
}

impl Expressions<'_, '_> {
    /// Converts an expression as if by assignment to an object of type `to`.
    #[inline]
    pub fn assigned(&mut self, id: ExprId, to: Type, purpose: Purpose) -> ExprId {
        self.assigned_to_field(id, to, None, purpose)
    }

    /// The same for an object that may be a bit-field. Only warnings depend on that.
    pub fn assigned_to_field(&mut self, id: ExprId, to: Type, bit_field: Option<FieldId>, purpose: Purpose) -> ExprId {
        let value = self.value(id);
        let from = self.core.body.type_of(value);
        let to = to.unqualified();
        self.core.lint().check_assigned_pointer(value, to);
        if from == to && bit_field.is_none() {
            return value;
        }

        let types = &self.core.unit.types;
        let loc = self.core.body.loc_of(value);
        match (types.class(from), types.class(to)) {
            (Class::Error, _) | (_, Class::Error) => return self.core.body.broken(loc),
            (Class::Void, _) if matches!(purpose, Purpose::Argument(..)) => {
                return self.core.invalid(loc, "invalid use of void expression");
            }
            (Class::Void, _) => return self.void_value(value),
            (source, target) if source.is_arithmetic() && target.is_arithmetic() => {
                let blame = if matches!(purpose, Purpose::Assignment | Purpose::Initialization) {
                    Blame::Start
                } else {
                    Blame::Operator
                };
                let width = bit_field.and_then(|field| types.fields[field].bits).map(|bits| bits.width);
                self.core.lint().check_assigned_number(value, to, width, blame);
            }
            (Class::Pointer | Class::NullPointer, Class::Integer) if types.is_bool(to) => {
                self.core.lint().check_condition(value, loc)
            }
            (_, Class::Pointer | Class::NullPointer) if self.is_null_constant(value) => {}
            (Class::Pointer, Class::Pointer) => {
                if self.core.options.plan9_extensions
                    && let Some(member) = self.pointer_to_embedded(value, to)
                {
                    return member;
                }
                self.check_pointer_order(value, to, purpose);
                self.check_pointer_assignment(value, to, purpose);
            }
            (Class::Integer, Class::Pointer) => self.warn_int_conversion(value, to, purpose, "pointer from integer"),
            (Class::Pointer, Class::Integer) => self.warn_int_conversion(value, to, purpose, "integer from pointer"),
            (Class::Vector, Class::Vector) if self.vectors_convert(value, to) => {}
            _ if types.compatible(from, to) => {}
            _ => {
                return self
                    .transparent_argument(value, to, purpose)
                    .unwrap_or_else(|| self.mismatch(value, to, purpose));
            }
        }
        self.convert(value, to)
    }

    /// Whether a vector converts without a cast: it has the type already, or is the mask that a comparison yields.
    fn vectors_convert(&self, value: ExprId, to: Type) -> bool {
        let types = &self.core.unit.types;
        let from = self.core.body.type_of(value);
        let is_mask = matches!(self.core.body[value].kind, ExprKind::Compare { .. });
        let is_lax = match (types.kind(from), types.kind(to)) {
            (TypeKind::Vector { element: a, .. }, TypeKind::Vector { element: b, .. }) => {
                self.core.options.lax_vector_conversions && types.integer(a).is_some() && types.integer(b).is_some()
            }
            _ => false,
        };
        types.compatible(from, to) || (is_mask || is_lax) && types.size(from) == types.size(to)
    }

    fn transparent_argument(&mut self, value: ExprId, union: Type, purpose: Purpose) -> Option<ExprId> {
        let types = &self.core.unit.types;
        let from = self.core.body.type_of(value);
        if !matches!(purpose, Purpose::Argument(..)) || !types.is_transparent_union(union) {
            return None;
        }
        let accepts = |member: Type| match (types.pointee(member), types.pointee(from)) {
            (Some(_), _) if self.is_null_constant(value) => true,
            (Some(a), Some(b)) => {
                types.is_void(a) || types.is_void(b) || types.compatible(a.unqualified(), b.unqualified())
            }
            _ => types.compatible(member.unqualified(), from),
        };
        let field = types.record(union)?.fields().find(|&field| accepts(types.fields[field].ty))?;
        let value = self.convert(value, types.fields[field].ty.unqualified());
        Some(self.union_holding(union, field, value))
    }

    fn mismatch(&mut self, value: ExprId, to: Type, purpose: Purpose) -> ExprId {
        let is_record = self.core.unit.types.class(to) == Class::Record;
        let from = self.core.show(self.core.body.type_of(value));
        let to = self.core.show(to);
        let loc = self.core.body.loc_of(value);
        let message = match purpose {
            Purpose::Assignment => format!("incompatible types when assigning to type {to} from type {from}"),
            Purpose::Initialization if is_record => "invalid initializer".to_owned(),
            Purpose::Initialization => format!("incompatible types when initializing type {to} using type {from}"),
            Purpose::Return => format!("incompatible types when returning type {from} but {to} was expected"),
            Purpose::Argument(..) => format!("incompatible type for {}", self.argument_text(purpose)),
        };
        self.core.error(loc, message);
        self.note_expected(loc, &from, &to, purpose);
        self.core.body.broken(loc)
    }

    fn argument_text(&self, purpose: Purpose) -> String {
        match purpose {
            Purpose::Argument(position, Some(name)) => format!("argument {position} of {}", self.core.quote(name)),
            Purpose::Argument(position, None) => format!("argument {position} of the function"),
            _ => String::new(),
        }
    }

    fn note_expected(&mut self, loc: Loc, from: &str, to: &str, purpose: Purpose) {
        if let Purpose::Argument(..) = purpose {
            self.core.note(loc, format!("expected {to} but argument is of type {from}"));
        }
    }

    /// Warns with the message that `phrase` makes of the words for the conversion.
    #[cold]
    fn warn_conversion(
        &mut self,
        warning: Warning,
        value: ExprId,
        to: Type,
        purpose: Purpose,
        phrase: impl Fn(&str) -> String,
    ) {
        if !self.core.wants(warning) {
            return;
        }

        let from = self.core.show(self.core.body.type_of(value));
        let to = self.core.show(to);
        let loc = self.core.body.loc_of(value);
        let loc = self.core.pp.sources.outside_system_macros(loc);
        let action = match purpose {
            Purpose::Assignment => format!("assignment to {to} from {from}"),
            Purpose::Initialization => format!("initialization of {to} from {from}"),
            Purpose::Return => format!("returning {from} from a function with return type {to}"),
            Purpose::Argument(..) => format!("passing {}", self.argument_text(purpose)),
        };
        self.core.warn(warning, loc, phrase(&action));
        self.note_expected(loc, &from, &to, purpose);
    }

    fn warn_int_conversion(&mut self, value: ExprId, to: Type, purpose: Purpose, what: &str) {
        let phrase = |action: &str| format!("{action} makes {what} without a cast");
        self.warn_conversion(Warning::IntConversion, value, to, purpose, phrase);
    }

    #[inline]
    fn check_pointer_order(&mut self, value: ExprId, to: Type, purpose: Purpose) {
        let types = &self.core.unit.types;
        let Some(target) = types.pointee(to).filter(|_| types.has_reversed) else { return };
        // Such functions as `memcpy` only move bytes.
        if let Purpose::Argument(_, Some(callee)) = purpose {
            let name = self.core.text(callee);
            if library::find(name).is_some() || name.starts_with("__builtin_") || name.starts_with("__atomic_") {
                return;
            }
        }

        if self.core.lint().changes_storage_order(value, target) {
            let phrase = |action: &str| format!("{action} with incompatible scalar storage order");
            self.warn_conversion(Warning::ScalarStorageOrder, value, to, purpose, phrase);
        }
    }

    fn refuse_other_address_space(&mut self, value: ExprId, purpose: Purpose) {
        let action = match purpose {
            Purpose::Assignment => "assignment".to_owned(),
            Purpose::Initialization => "initialization".to_owned(),
            Purpose::Return => "return".to_owned(),
            Purpose::Argument(..) => format!("passing {}", self.argument_text(purpose)),
        };
        let loc = self.core.body.loc_of(value);
        self.core.error(loc, format!("{action} from pointer to non-enclosed address space"));
    }

    fn check_pointer_assignment(&mut self, value: ExprId, to: Type, purpose: Purpose) {
        let from = self.core.body.type_of(value);
        let types = &mut self.core.unit.types;
        let Some(source) = types.pointee(from) else { return };
        let Some(target) = types.pointee(to) else { return };
        if types.address_space(source) != types.address_space(target) {
            return self.refuse_other_address_space(value, purpose);
        }
        let lost = (types.object_qualifiers(source) - types.object_qualifiers(target)) - Qualifiers::ATOMIC;
        let bare_source = types.without_qualifiers(source);
        let bare_target = types.without_qualifiers(target);
        if !(types.is_void(source) || types.is_void(target) || types.compatible(bare_source, bare_target)) {
            let unsigned = |ty: Type| match types.kind(types.underlying(ty)) {
                TypeKind::Int(kind) => Some::<IntKind>(kind.unsigned()),
                _ => None,
            };
            let both_enums = matches!((types.kind(source), types.kind(target)), (TypeKind::Enum(_), TypeKind::Enum(_)));
            if unsigned(source).is_none() || unsigned(source) != unsigned(target) || both_enums {
                let phrase =
                    |action: &str| format!("{action} from incompatible pointer type").replace(" from '", " with '");
                return self.warn_conversion(Warning::IncompatiblePointerTypes, value, to, purpose, phrase);
            }
            if lost.is_empty() {
                let phrase = |action: &str| format!("pointer targets in {action} differ in signedness");
                return self.warn_conversion(Warning::PointerSign, value, to, purpose, phrase);
            }
        }

        if !lost.is_empty() && self.core.unit.types.class(source) != Class::Function {
            let phrase =
                |action: &str| format!("{action} discards '{}' qualifier from pointer target type", lost.spelling());
            let is_array = self.core.unit.types.class(source) == Class::Array;
            let warning = if is_array { Warning::DiscardedArrayQualifiers } else { Warning::DiscardedQualifiers };
            self.warn_conversion(warning, value, to, purpose, phrase);
        }
    }

    /// The value of a union whose `field` holds `value`.
    pub fn union_holding(&mut self, union: Type, field: FieldId, value: ExprId) -> ExprId {
        let converted = self.assigned(value, self.core.unit.types.fields[field].ty, Purpose::Initialization);
        let loc = self.core.body.loc_of(value);
        let literal = self.objects().union_literal(union, field, converted, loc);
        self.value(literal)
    }
}
