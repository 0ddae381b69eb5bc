//! Casts that lose a qualifier, an alignment or a function's type.

use std::mem::discriminant;

use weft_base::Loc;
use weft_pp::Warning;

use super::lint::Lint;
use crate::tree::{ExprId, ExprKind};
use crate::types::{Class, Qualifiers, Signature, Type, TypeKind};

impl Lint<'_> {
    pub fn check_cast(&mut self, value: ExprId, to: Type, loc: Loc) {
        let from = self.body.type_of(value);
        if self.wants(Warning::BadFunctionCast) {
            self.check_cast_call(value, to, loc);
        }
        let types = &self.unit.types;
        let Some((source, target)) = types.pointee(from).zip(types.pointee(to)) else { return };

        if let Some((source, target)) = types.signature(source).zip(types.signature(target))
            && self.wants(Warning::CastFunctionType)
            && !self.are_called_alike(source, target)
        {
            let message =
                format!("cast between incompatible function types from {} to {}", self.show(from), self.show(to));
            self.warn(Warning::CastFunctionType, loc, message);
        }
        if self.wants(Warning::CastQual) {
            self.check_cast_qualifiers(from, to, loc);
        }
        // Plain `-Wcast-align` is about processors that cannot load a misaligned value.
        if self.pp.diagnostics.strictness(Warning::CastAlign) > 1 && self.raises_alignment(source, target) {
            self.warn(Warning::CastAlign, loc, "cast increases required alignment of target type");
        }
        if matches!(self.pp.diagnostics.strictness(Warning::StrictAliasing), 1 | 2) {
            self.check_punning(value, target, loc);
        }
    }

    fn check_cast_call(&mut self, value: ExprId, to: Type, loc: Loc) {
        let target = self.unit.types.kind(to);
        if matches!(self.body[value].kind, ExprKind::Call { .. })
            && target != TypeKind::Void
            && discriminant(&target) != discriminant(&self.kind_of(value))
        {
            let from = self.show(self.body.type_of(value));
            let message = format!("cast from function call of type {from} to non-matching type {}", self.show(to));
            self.warn(Warning::BadFunctionCast, loc, message);
        }
    }

    fn raises_alignment(&self, source: Type, target: Type) -> bool {
        let types = &self.unit.types;
        let has_alignment = |ty: Type| types.class(ty) != Class::Function && types.is_complete(types.innermost(ty));
        has_alignment(source) && has_alignment(target) && types.align(target) > types.align(source)
    }

    /// Whether a call through either type passes the same things in the same places.
    fn are_called_alike(&self, a: Signature, b: Signature) -> bool {
        let types = &self.unit.types;
        let ends_at =
            |it: Signature, count: usize| it.prototyped && !it.variadic && types.parameters(it).len() == count;
        // `void (*)(void)` is the customary type for any function.
        if [a, b].into_iter().any(|it| types.is_void(it.result) && ends_at(it, 0)) {
            return true;
        }

        let passed_alike = |x: Type, y: Type| match (types.integer(x), types.integer(y)) {
            (Some(first), Some(second)) => {
                first == second || first.bits == second.bits && first.bits >= types.layout.int_bits.into()
            }
            _ => types.pointee(x).is_some() && types.pointee(y).is_some() || types.compatible(x, y),
        };
        let first = types.parameters(a);
        let second = types.parameters(b);
        let shared = first.len().min(second.len());
        let counts_differ = first.len() != second.len() && (ends_at(a, shared) || ends_at(b, shared));
        !counts_differ
            && passed_alike(a.result, b.result)
            && first.iter().zip(second).all(|(&x, &y)| passed_alike(x, y))
    }

    fn check_cast_qualifiers(&mut self, from: Type, to: Type, loc: Loc) {
        let types = &self.unit.types;
        let mut lost = Qualifiers::empty();
        let mut is_const_so_far = true;
        let mut opens_hole = false;
        let mut source = from;
        let mut target = to;
        while let Some(pair) = types.pointee(source).zip(types.pointee(target)) {
            (source, target) = pair;
            lost |= source.qualifiers() - types.object_qualifiers(target) - Qualifiers::ATOMIC;
            opens_hole |= !is_const_so_far && !(target.qualifiers() - source.qualifiers()).is_empty();
            is_const_so_far &= target.is_const();
        }

        if !lost.is_empty() {
            let message = format!("cast discards '{}' qualifier from pointer target type", lost.spelling());
            self.warn(Warning::CastQual, loc, message);
        } else if opens_hole && types.kind(source) == types.kind(target) {
            let cast = format!("cast from {} to {}", self.show(from), self.show(to));
            let message = format!("to be safe all intermediate pointers in {cast} must be 'const' qualified");
            self.warn(Warning::CastQual, loc, message);
        }
    }
}
