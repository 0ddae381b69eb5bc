//! Compatible types and their composites.
//!
//! Cost: the comparison of two function types or two tagged types is remembered, so no shared part is visited twice.

use smallvec::SmallVec;

use super::kind::{ArrayLength, EnumId, RecordId, Signature, Type, TypeKind};
use super::record::Field;
use super::table::Types;

impl Types {
    pub fn compatible(&self, mut a: Type, mut b: Type) -> bool {
        loop {
            if a == b || a.is_error() || b.is_error() {
                return true;
            }
            if a.qualifiers() != b.qualifiers() {
                return false;
            }
            (a, b) = match (self.kind(a), self.kind(b)) {
                (TypeKind::Pointer(a), TypeKind::Pointer(b)) => (a, b),
                (TypeKind::Array { element: a, length: m }, TypeKind::Array { element: b, length: n }) => {
                    if matches!((m, n), (ArrayLength::Fixed(m), ArrayLength::Fixed(n)) if m != n) {
                        return false;
                    }
                    (a, b)
                }
                (TypeKind::Function(f), TypeKind::Function(g)) => {
                    return self
                        .remembered(a, b, || self.parameters_compatible(f, g) && self.compatible(f.result, g.result));
                }
                (TypeKind::Enum(_), other @ (TypeKind::Int(_) | TypeKind::Bool)) => {
                    return self.kind(self.underlying(a)) == other;
                }
                (other @ (TypeKind::Int(_) | TypeKind::Bool), TypeKind::Enum(_)) => {
                    return self.kind(self.underlying(b)) == other;
                }
                (TypeKind::Record(x), TypeKind::Record(y)) => {
                    let first = &self.records[x];
                    let second = &self.records[y];
                    return first.original == second.original
                        || self.compares_members
                            && first.tag.is_some()
                            && first.tag == second.tag
                            && self.remembered(a, b, || self.same_members(x, y));
                }
                (TypeKind::Enum(x), TypeKind::Enum(y)) => {
                    let first = &self.enums[x];
                    let second = &self.enums[y];
                    return first.original == second.original
                        || self.compares_members
                            && first.tag.is_some()
                            && first.tag == second.tag
                            && self.remembered(a, b, || self.same_enumerators(x, y));
                }
                (a, b) => return a == b,
            };
        }
    }

    /// Compares two types unless they are known to be compatible. A record may point to itself, so the parts are
    /// compared on the assumption that the wholes agree.
    fn remembered(&self, a: Type, b: Type, compare: impl FnOnce() -> bool) -> bool {
        if !self.compatible_pairs.borrow_mut().insert((a, b)) {
            return true;
        }
        let agree = compare();
        if !agree {
            // Other pairs may have rested on the assumption.
            self.compatible_pairs.take();
        }
        agree
    }

    /// Whether two records are complete, and agree in their layout and in the names and types of their members.
    pub fn same_members(&self, a: RecordId, b: RecordId) -> bool {
        let a = &self.records[a];
        let b = &self.records[b];
        a.complete
            && b.complete
            && a.is_reversed == b.is_reversed
            && (a.is_union, a.size, a.align, a.fields().len()) == (b.is_union, b.size, b.align, b.fields().len())
            && a.fields().zip(b.fields()).all(|(x, y)| self.same_member(&self.fields[x], &self.fields[y]))
    }

    fn same_member(&self, a: &Field, b: &Field) -> bool {
        if (a.name, a.offset, a.bits) != (b.name, b.offset, b.bits) {
            return false;
        }
        match (a.name, self.kind(a.ty), self.kind(b.ty)) {
            (None, TypeKind::Record(x), TypeKind::Record(y)) => {
                a.ty.qualifiers() == b.ty.qualifiers() && self.same_members(x, y)
            }
            _ => self.compatible(a.ty, b.ty),
        }
    }

    /// Whether two enumerations are complete, and have one underlying type and the same enumerators in any order.
    pub fn same_enumerators(&self, a: EnumId, b: EnumId) -> bool {
        let Some(x) = self.enums[a].underlying else { return false };
        let Some(y) = self.enums[b].underlying else { return false };
        let sorted = |id: EnumId| {
            let mut pairs: Vec<_> = self.enums[id].enumerators.iter().map(|it| (it.name.index(), it.value)).collect();
            pairs.sort_unstable();
            pairs
        };
        self.kind(x) == self.kind(y) && sorted(a) == sorted(b)
    }

    fn parameters_compatible(&self, f: Signature, g: Signature) -> bool {
        let unaffected_by_promotion = |signature: Signature| {
            !signature.variadic
                && self.parameters(signature).iter().all(|&ty| self.compatible(ty, self.promoted_argument(ty)))
        };
        match (f.prototyped, g.prototyped) {
            _ if f.convention != g.convention => false,
            (false, false) => true,
            (true, false) => unaffected_by_promotion(f),
            (false, true) => unaffected_by_promotion(g),
            (true, true) => {
                let first = self.parameters(f);
                let second = self.parameters(g);
                f.variadic == g.variadic
                    && first.len() == second.len()
                    && first.iter().zip(second).all(|(&a, &b)| {
                        self.compatible(a, b) || self.is_transparent_for(a, b) || self.is_transparent_for(b, a)
                    })
            }
        }
    }

    pub fn is_transparent_union(&self, ty: Type) -> bool {
        self.record(ty).is_some_and(|record| record.transparent || self.variant(ty).transparent)
    }

    fn is_transparent_for(&self, union: Type, member: Type) -> bool {
        self.is_transparent_union(union)
            && self.record(union).is_some_and(|record| {
                record.fields().any(|field| self.compatible(self.fields[field].ty.unqualified(), member))
            })
    }

    /// What two compatible types say between them.
    pub fn composite(&mut self, a: Type, b: Type) -> Type {
        if a == b {
            return a;
        }
        let composite = self.composite_kind(a, b);
        if self.variant(a).may_alias || self.may_alias(b) { self.aliasing(composite) } else { composite }
    }

    fn composite_kind(&mut self, a: Type, b: Type) -> Type {
        match (self.kind(a), self.kind(b)) {
            (TypeKind::Pointer(x), TypeKind::Pointer(y)) => match self.composite(x, y) {
                pointee if pointee == x => a,
                pointee => self.pointer(pointee).with(a.qualifiers()),
            },
            (TypeKind::Array { element: x, length: m }, TypeKind::Array { element: y, length: n }) => {
                let length = match (m, n) {
                    (ArrayLength::Fixed(_), _) | (_, ArrayLength::Unknown) => m,
                    (ArrayLength::Variable(_), ArrayLength::Unspecified | ArrayLength::Variable(_)) => m,
                    _ => n,
                };
                let element = self.composite(x, y);
                if (element, length) == (x, m) { a } else { self.array(element, length) }
            }
            (TypeKind::Function(f), TypeKind::Function(g)) => {
                if let Some(&known) = self.composites.get(&(a, b)) {
                    return known;
                }
                let result = self.composite(f.result, g.result);
                let signature = self.composite_parameters(f, g);
                let composite = if (result, signature) == (f.result, f) { a } else { self.function(result, signature) };
                self.composites.insert((a, b), composite);
                composite
            }
            _ => a,
        }
    }

    fn composite_parameters(&mut self, f: Signature, g: Signature) -> Signature {
        if !(f.prototyped && g.prototyped) {
            return if g.prototyped { g } else { f };
        }
        let mut merged = SmallVec::<[Type; 8]>::from_slice(self.parameters(f));
        for (index, parameter) in merged.iter_mut().enumerate() {
            *parameter = self.composite(*parameter, self.parameters(g)[index]);
        }
        if merged.as_slice() == self.parameters(f) {
            return f;
        }
        Signature { convention: f.convention, ..self.signature_of(&merged, f.variadic, true) }
    }
}
