//! The calling convention of `ms_abi`, said in terms of System V's.
//!
//! Every argument is one word. The first four go in `rcx`, `rdx`, `r8` and `r9`, or in `xmm0` to `xmm3`, and the rest
//! on the stack above four spare words. So the IR gets the words in the order in which System V would fill those
//! places, with unused operands between. The back end has only to preserve more registers.

use smallvec::smallvec;
use weft_ir::{self as ir, Signature, Value};

use super::abi::{Passing, Piece, direct_type};
use super::context::Lowerer;
use super::value::{Place, Rvalue};
use crate::types::{Class, Type, Types};

/// Where an operand of the IR comes from: a word, by its number.
#[derive(Clone, Copy)]
enum Operand {
    General(usize),
    Vector(usize),
    Unused,
}

fn operands(words: usize) -> impl Iterator<Item = Operand> {
    use Operand::{General, Unused, Vector};
    let general = [Unused, Unused, General(1), General(0), General(2), General(3)];
    general.into_iter().chain((0..4).map(Vector)).chain([Unused; 4]).chain((4..words).map(General))
}

/// How an argument or a result travels. In memory, it is reached through a pointer.
pub fn passing(types: &Types, ty: Type) -> Passing {
    match (direct_type(types, ty), types.size(ty)) {
        _ if types.class(ty) == Class::Void => Passing::Split(smallvec![]),
        (Some(scalar), _) if scalar.bits() <= 64 => Passing::Direct(scalar),
        (_, Some(bytes @ (1 | 2 | 4 | 8))) => {
            let ty = if bytes == 8 { ir::Type::I64 } else { ir::Type::I32 };
            Passing::Split(smallvec![Piece { ty, offset: 0, bytes: bytes as u8 }])
        }
        _ => Passing::Memory,
    }
}

fn as_integer(word: ir::Type) -> ir::Type {
    if word.is_float() { ir::Type::int(word.bits()) } else { word }
}

impl Lowerer<'_> {
    pub(super) fn call_microsoft(
        &mut self,
        callee: Value,
        ty: Type,
        arguments: &[(Rvalue, Type)],
        destination: Option<Place>,
    ) -> Rvalue {
        self.refuse_unusual(arguments.iter().map(|argument| argument.1).chain([ty]));
        let result = passing(self.types, ty);
        let home = self.result_home(&result, ty, destination);
        let mut words = Vec::from_iter(home.filter(|_| matches!(result, Passing::Memory)).map(|it| self.address(it)));
        for &(value, ty) in arguments {
            words.push(match passing(self.types, ty) {
                Passing::Direct(passed) => self.widen_passed(value.scalar(), ty, passed),
                Passing::Split(pieces) => self.split_into_pieces(value, ty, &pieces)[0],
                Passing::Memory => {
                    let copy = self.temporary(ty);
                    self.store(copy, ty, value);
                    self.address(copy)
                }
            });
        }
        // A float goes in both banks, as a variadic callee needs.
        let operands: Vec<Value> = operands(words.len())
            .map(|operand| match operand {
                Operand::General(n) if let Some(&word) = words.get(n) => {
                    let ty = as_integer(self.code.ty(word));
                    self.code.reinterpret(ty, word)
                }
                Operand::Vector(n) if let Some(&word) = words.get(n).filter(|&&it| self.code.ty(it).is_float()) => word,
                Operand::Vector(_) => self.code.undef(ir::Type::F64),
                _ => self.code.undef(ir::Type::I64),
            })
            .collect();
        let call =
            self.code.call(&Signature { results: result.result_types(), ..Signature::default() }, callee, &operands);
        self.call_result(call, &result, ty, home)
    }

    pub(super) fn receive_microsoft(&mut self, result: Type) {
        let (body, types) = (self.body, self.types);
        self.refuse_unusual(body.parameters.iter().map(|&local| body[local].ty).chain([result]));
        let hidden = matches!(self.result, Passing::Memory).then_some(ir::Type::PTR);
        let named = body.parameters.iter().map(|&local| passing(types, body[local].ty).result_types()[0]);
        let word_types: Vec<ir::Type> = hidden.into_iter().chain(named).collect();
        let mut words = vec![None; word_types.len()];
        for operand in operands(words.len()) {
            let (number, ty) = match operand {
                Operand::General(n) if let Some(&ty) = word_types.get(n) => (Some(n), as_integer(ty)),
                Operand::Vector(n) if let Some(&ty) = word_types.get(n).filter(|it| it.is_float()) => (Some(n), ty),
                Operand::Vector(_) => (None, ir::Type::F64),
                _ => (None, ir::Type::I64),
            };
            let parameter = self.next_parameter(ty);
            number.into_iter().for_each(|number| words[number] = Some(parameter));
        }
        let mut words = words.into_iter().flatten().zip(word_types);
        self.result_pointer = hidden.and_then(|_| words.next()).map(|(pointer, _)| pointer);
        for (&local, (word, word_type)) in body.parameters.iter().zip(words) {
            let (word, ty, place) = (self.code.reinterpret(word_type, word), body[local].ty, self.local_place(local));
            match passing(types, ty) {
                Passing::Direct(_) => {
                    let value = self.narrow_received(word, ty);
                    self.store_scalar(place, ty, value);
                }
                Passing::Split(pieces) => self.join_pieces_into(place, ty, &pieces, &[word]),
                Passing::Memory => {
                    let value = self.load(Place::untyped(word), ty);
                    self.store(place, ty, value);
                }
            }
            self.outline_variable(local, true);
        }
    }

    /// GCC has rules of its own for these, which Microsoft's compiler lacks.
    fn refuse_unusual(&mut self, mut passed: impl Iterator<Item = Type>) {
        let types = self.types;
        let is_wide =
            |ty| types.integer(ty).is_some_and(|it| it.bits > 64) || direct_type(types, ty) == Some(ir::Type::F128);
        if passed.any(|ty| is_wide(ty) || types.class(ty) == Class::Vector || types.size(ty) == Some(0)) {
            self.error("passing a vector, a 128-bit number or an empty structure under 'ms_abi' is not supported");
        }
    }
}
