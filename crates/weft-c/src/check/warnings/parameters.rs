//! The bounds of array parameters: where two declarations of a function differ, and what they ask of its calls.

use weft_pp::{Name, Warning};

use super::lint::Lint;
use super::notes::{ArrayParameter, Bound};
use crate::check::syntax::{Declaration, SpecifierFlags};
use crate::contract::{Access, AccessMode, Contract, Elements, bit};
use crate::tree::{ExprId, ExprKind};
use crate::types::{ArrayLength, LocalId, Qualifiers};
use crate::unit::GlobalId;

impl Lint<'_> {
    pub fn note_array_parameter(&mut self, local: LocalId, length: ArrayLength, declaration: &Declaration) {
        let is_static = declaration.has(SpecifierFlags::STATIC_BOUND);
        self.notes.array_parameters.insert(local, ArrayParameter { length, is_static });
    }

    pub fn wants_bounds(&self) -> bool {
        self.wants(Warning::ArrayParameter) || self.wants(Warning::VlaParameter)
    }

    /// For a declaration of a function whose list of parameters is not at hand.
    pub fn skip_bounds(&mut self, name: Name) {
        self.notes.first_bounds.entry(name).or_default();
    }

    /// `sizes` are the assignments that evaluate the variable bounds.
    pub fn check_bounds(&mut self, name: Name, parameters: &[LocalId], sizes: &[ExprId], earlier: Option<GlobalId>) {
        let bounds = || parameters.iter().map(|&local| self.bound_of(local, parameters, sizes));
        let earlier = earlier.map(|id| &self.unit.globals[id]);
        let Some(earlier) = earlier.filter(|it| self.unit.types.signature(it.ty).is_some_and(|it| it.prototyped))
        else {
            if !self.notes.array_parameters.is_empty() {
                let bounds = bounds().collect();
                self.notes.first_bounds.insert(name, bounds);
            }
            return;
        };

        let previous = earlier.loc;
        let first = self.notes.first_bounds.get(&name).cloned().unwrap_or_else(|| vec![Bound::None; parameters.len()]);
        let now: Vec<Bound> = bounds().collect();
        for (index, (old, new)) in first.into_iter().zip(now).enumerate() {
            if let Some(warning) = self.mismatch(old, new) {
                let message = format!("argument {} of {} is declared {}", index + 1, self.quote(name), describe(new));
                self.warn(warning, self.body[parameters[index]].loc, message);
                self.note(previous, format!("previously declared {}", describe(old)));
            }
        }
    }

    /// What `restrict` and the bounds of arrays ask of a function's calls.
    pub fn contract_of(&self, parameters: &[LocalId], sizes: &[ExprId]) -> Contract {
        let mut contract = Contract::default();
        for (pointer, &local) in (0..u16::MAX).zip(parameters) {
            let ty = self.body[local].ty;
            let Some(pointee) = self.unit.types.pointee(ty) else { continue };
            if ty.qualifiers().contains(Qualifiers::RESTRICT) && !pointee.is_const() {
                contract.restricted |= bit(pointer.into());
            }

            let elements = match self.bound_of(local, parameters, sizes) {
                Bound::Constant { length, is_static } => {
                    if is_static {
                        contract.non_null |= bit(pointer.into());
                    }
                    Elements::Fixed(length)
                }
                Bound::Parameter(count) => Elements::Parameter(count as u16),
                Bound::None | Bound::Variable => continue,
            };
            contract.accesses.push(Access { pointer, mode: AccessMode::Unstated, elements });
        }
        contract
    }

    fn bound_of(&self, local: LocalId, parameters: &[LocalId], sizes: &[ExprId]) -> Bound {
        let Some(&ArrayParameter { length, is_static }) = self.notes.array_parameters.get(&local) else {
            return Bound::None;
        };
        match length {
            ArrayLength::Unknown | ArrayLength::Fixed(0) => Bound::None,
            ArrayLength::Fixed(length) => Bound::Constant { length, is_static },
            ArrayLength::Unspecified => Bound::Variable,
            ArrayLength::Variable(length) => {
                let source = sizes.iter().find_map(|&size| self.variable_copied_to(length, size));
                parameters.iter().position(|&it| Some(it) == source).map_or(Bound::Variable, Bound::Parameter)
            }
        }
    }

    fn variable_copied_to(&self, length: LocalId, assignment: ExprId) -> Option<LocalId> {
        let ExprKind::Assign { target, value } = self.body[assignment].kind else { return None };
        let ExprKind::Load(place) = self.body[self.without_conversions(value)].kind else { return None };
        match (self.body[target].kind, self.body[place].kind) {
            (ExprKind::Local(target), ExprKind::Local(source)) if target == length => Some(source),
            _ => None,
        }
    }

    fn mismatch(&self, old: Bound, new: Bound) -> Option<Warning> {
        let varies = |bound| matches!(bound, Bound::Parameter(_) | Bound::Variable);
        let is_static = |bound| matches!(bound, Bound::Constant { is_static: true, .. });
        match (old, new) {
            _ if old == new => None,
            (Bound::Constant { length: a, .. }, Bound::Constant { length: b, .. }) if a == b => None,
            (Bound::Parameter(_), Bound::Parameter(_)) => Some(Warning::VlaParameter),
            _ if varies(old) && varies(new) => None,
            _ if varies(old) || varies(new) => Some(Warning::VlaParameter),
            _ if is_static(old) || is_static(new) => Some(Warning::ArrayParameter),
            _ => Some(Warning::ArrayParameter).filter(|&it| self.pp.diagnostics.strictness(it) > 1),
        }
    }
}

fn describe(bound: Bound) -> String {
    match bound {
        Bound::None => "without a bound".to_owned(),
        Bound::Constant { length, .. } => format!("with the bound {length}"),
        Bound::Parameter(index) => format!("with argument {} as its bound", index + 1),
        Bound::Variable => "as a variable length array".to_owned(),
    }
}
