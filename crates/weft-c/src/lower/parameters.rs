//! The callee's side of a call: how a function receives its parameters and hands back its result.

use smallvec::smallvec;
use weft_ir::{self as ir, Value};
use weft_target::{Convention, Passing};

use super::context::Lowerer;
use super::passing::{self, Classifier, Naming};
use super::pieces::PieceValues;
use super::value::{Place, Rvalue, Shape};
use crate::tree::ExprId;
use crate::types::{LocalId, Qualifiers, TypeKind};

impl Lowerer<'_> {
    /// The classifier has been asked about the result.
    pub(super) fn receive_parameters(&mut self, mut classifier: Classifier<'_>) {
        if self.result == Passing::ByReference {
            // The convention promises that the callee can reach the result in no other way.
            self.result_pointer = Some(self.next_restrict_parameter());
        }
        for &local in &self.body.parameters {
            let passing = classifier.argument(self.body[local].ty, Naming::Named);
            self.receive(local, passing, classifier.convention());
            self.outline_variable(local, true);
        }
        if let Some(refusal) = classifier.refusal {
            self.error(refusal);
        }
    }

    fn parameter_count(&self) -> u32 {
        self.code.parameters(self.code.entry()).len() as u32
    }

    fn next_parameter(&mut self, ty: ir::Type) -> Value {
        let entry = self.code.entry();
        self.code.add_parameter(entry, ty)
    }

    fn next_restrict_parameter(&mut self) -> Value {
        let bit = 1_u32.unbounded_shl(self.parameter_count());
        self.code.restrict_parameters |= bit;
        self.next_parameter(ir::Type::PTR)
    }

    fn receive(&mut self, local: LocalId, passing: Passing, convention: &Convention) {
        let ty = self.body[local].ty;
        match passing {
            Passing::Word(word) => {
                let is_restrict = ty.qualifiers().contains(Qualifiers::RESTRICT)
                    && matches!(self.types.kind(ty), TypeKind::Pointer(_));
                let parameter = if is_restrict { self.next_restrict_parameter() } else { self.next_parameter(word) };
                let value = self.narrow_from_word(parameter, ty);
                let place = self.local_place(local);
                self.store_scalar(place, ty, value);
            }
            Passing::Pieces(pieces) => {
                let values: PieceValues = pieces.iter().map(|piece| self.next_parameter(piece.ty)).collect();
                let place = self.local_place(local);
                self.join_pieces_into(place, ty, &pieces, &values);
            }
            Passing::OnStack => self.receive_on_stack(local, convention),
            Passing::ByReference => {
                let pointer = self.next_parameter(ir::Type::PTR);
                self.copy_parameter(local, pointer);
            }
        }
    }

    /// The variable stays in the caller's copy, if that is as good a home as a slot.
    fn receive_on_stack(&mut self, local: LocalId, convention: &Convention) {
        let ty = self.body[local].ty;
        let by_value = self.by_value(self.parameter_count(), ty, convention);
        self.code.signature.by_value.push(by_value);
        let pointer = self.next_restrict_parameter();

        let may_stay = self.local_align(local) <= by_value.align
            && !self.belongs_under_canary(ty)
            && self.size(passing::passed_type(self.types, ty)) == self.size(ty)
            && !matches!(self.shape(ty), Shape::Scalar(_));
        if may_stay {
            self.locals[local] = pointer.into();
            self.module.describer.leave_in_memory(local, pointer);
        } else {
            self.copy_parameter(local, pointer);
        }
    }

    fn copy_parameter(&mut self, local: LocalId, pointer: Value) {
        let ty = self.body[local].ty;
        let passed = passing::passed_type(self.types, ty);
        let copied = if self.size(passed) < self.size(ty) { passed } else { ty };

        let value = self.load(Place::untyped(pointer), copied);
        let place = self.local_place(local);
        self.store(place, copied, value);
    }

    pub(super) fn return_statement(&mut self, value: Option<ExprId>) {
        if !self.code.is_reachable() {
            return;
        }
        let location = self.code.location;
        let results = self.results(value);
        self.code.location = location;
        self.return_past_guards(&results);
    }

    fn results(&mut self, value: Option<ExprId>) -> PieceValues {
        if let Some(pointer) = self.result_pointer {
            if let Some(value) = value {
                self.evaluate_into(value, Place::untyped(pointer));
            }
            return PieceValues::new();
        }

        let ty = self.result_type;
        let value = value.map_or(Rvalue::Void, |value| self.value(value));
        match (value, &self.result) {
            (Rvalue::Void, result) => passing::result_types(result).iter().map(|&ty| self.code.undef(ty)).collect(),
            (_, &Passing::Word(word)) => smallvec![self.widen_to_word(value.scalar(), ty, word)],
            (_, Passing::Pieces(pieces)) => self.split_into_pieces(value, ty, &pieces.clone()),
            (_, Passing::OnStack | Passing::ByReference) => unreachable!("a result in memory has a pointer"),
        }
    }
}
