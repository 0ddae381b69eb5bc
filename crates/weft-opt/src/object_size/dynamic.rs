//! Sizes that are known only at run time: the answers to `__builtin_dynamic_object_size`.
//!
//! ```text
//! %p = call @allocate(%n)                %passed = umin %i, %n
//! %q = ptr_add %p, %i              =>    %room = sub %n, %passed
//! %room = object_size %q
//! ```
//!
//! Beside each pointer on the way from the allocation to the question goes a pair of integers: its offset in its
//! object, and that object's size. A select or a block parameter gets one for each of the two.

use rustc_hash::FxHashMap;
use weft_ir::{Builder, Function, Op, Symbols, Type, Value};

use super::bounds::{Inlining, Question, Size, bounds_parameter, member_room, size_of_object};
use crate::limits::memory::OBJECT_SIZE_POINTERS;
use crate::memory::split_address;

#[derive(Clone, Copy)]
struct Extent {
    offset: Value,
    size: Value,
}

/// Computes the exact answer before the question, if every way to its pointer starts at an object of known size.
pub fn compute(func: &mut Function, symbols: &Symbols, value: Value, question: Question) -> Option<Value> {
    let pointer = func.operand(value, 0);
    // Without its member's bounds, a pointer may be anywhere in a smaller object.
    if question.wants_least && question.wants_member {
        return None;
    }
    // Where the member cannot be followed, its object still bounds it.
    let mut questions = [question, question.of_object()].into_iter();
    let question = questions.find(|&question| is_traceable(func, symbols, question, pointer))?;

    let Extent { offset, size } = Tracer { func, symbols, question, extents: FxHashMap::default() }.extent(pointer);
    let mut code = Builder::before(func, value);
    let passed = code.binary(Op::UMin, offset, size);
    Some(code.binary(Op::Sub, size, passed))
}

fn is_traceable(func: &Function, symbols: &Symbols, question: Question, pointer: Value) -> bool {
    let mut seen = Vec::new();
    let mut waiting = vec![pointer];
    for _ in 0..OBJECT_SIZE_POINTERS {
        let Some(pointer) = waiting.pop() else { return true };
        if seen.contains(&pointer) {
            continue;
        }
        seen.push(pointer);
        match func.op(pointer) {
            Op::Subobject if bounds_parameter(func, pointer) => {
                if question.inlining == Inlining::MayGoOn {
                    return false;
                }
            }
            Op::Subobject if question.wants_member => {
                let is_bounded = member_room(func, pointer).is_some();
                if !is_bounded && !is_traceable(func, symbols, question.of_object(), pointer) {
                    return false;
                }
            }
            // A step back may lead out of a member, to the structure around it.
            Op::PtrAdd
                if question.wants_member && func.as_i64(func.operand(pointer, 1)).is_some_and(|step| step < 0) =>
            {
                return false;
            }
            Op::Subobject | Op::PtrAdd => waiting.push(func.operand(pointer, 0)),
            Op::Select => waiting.extend(func.operands(pointer).skip(1)),
            Op::Param => {
                let is_join = |&block: &_| block != func.entry() && !func.is_landing(block);
                let Some(block) = func.block_of(pointer).filter(is_join) else { return false };
                let edges = func.incoming(block).iter().take(OBJECT_SIZE_POINTERS as usize);
                waiting.extend(edges.map(|&edge| func.argument_for(edge, pointer)));
            }
            _ if size_of_object(func, symbols, pointer).is_some() => {}
            _ => return false,
        }
    }
    false
}

struct Tracer<'a> {
    func: &'a mut Function,
    symbols: &'a Symbols,
    question: Question,
    extents: FxHashMap<Value, Extent>,
}

impl Tracer<'_> {
    fn extent(&mut self, pointer: Value) -> Extent {
        if let Some(&extent) = self.extents.get(&pointer) {
            return extent;
        }
        let extent = match self.func.op(pointer) {
            Op::Subobject if bounds_parameter(self.func, pointer) => {
                Extent { offset: self.func.int(Type::I64, 0), size: self.func.operand(pointer, 1) }
            }
            Op::Subobject if self.question.wants_member && member_room(self.func, pointer).is_none() => {
                let question = self.question.of_object();
                Tracer { func: self.func, symbols: self.symbols, question, extents: FxHashMap::default() }
                    .extent(pointer)
            }
            Op::Subobject if self.question.wants_member => {
                let room = self.question.answer(self.func, self.symbols, pointer);
                let size =
                    room.map_or(self.func.operand(pointer, 1), |room| self.func.constant(Type::I64, room.into()));
                Extent { offset: self.func.int(Type::I64, 0), size }
            }
            Op::Subobject => self.extent(self.func.operand(pointer, 0)),
            Op::PtrAdd => {
                let (base, step) = self.func.operand_pair(pointer);
                let Extent { offset, size } = self.extent(base);
                Extent { offset: Builder::before(self.func, pointer).binary(Op::Add, offset, step), size }
            }
            Op::Select => {
                let condition = self.func.operand(pointer, 0);
                let if_true = self.extent(self.func.operand(pointer, 1));
                let if_false = self.extent(self.func.operand(pointer, 2));
                let mut code = Builder::before(self.func, pointer);
                let offset = code.select(condition, if_true.offset, if_false.offset);
                Extent { offset, size: code.select(condition, if_true.size, if_false.size) }
            }
            Op::Param => self.join(pointer),
            _ => self.object(pointer),
        };
        self.extents.insert(pointer, extent);
        extent
    }

    fn join(&mut self, pointer: Value) -> Extent {
        let block = self.func.block_of(pointer).expect("a parameter has a block");
        let edges = self.func.incoming(block).to_vec();
        let first = self.func.parameters(block).len();

        // A loop leads back here, and perhaps to the block's other parameters, so the edges get their room first.
        let offset = self.func.add_parameter(block, Type::I64);
        let size = self.func.add_parameter(block, Type::I64);
        for &edge in &edges {
            self.func.push_argument(edge, offset);
            self.func.push_argument(edge, size);
        }
        self.extents.insert(pointer, Extent { offset, size });

        for edge in edges {
            let incoming = self.extent(self.func.argument_for(edge, pointer));
            self.func.set_argument(edge, first, incoming.offset);
            self.func.set_argument(edge, first + 1, incoming.size);
        }
        Extent { offset, size }
    }

    fn object(&mut self, pointer: Value) -> Extent {
        let func = &mut *self.func;
        let (_, offset) = split_address(func, pointer);
        let size = match size_of_object(func, self.symbols, pointer).expect("the pointer is traceable") {
            Size::Fixed(bytes) => func.constant(Type::I64, bytes.into()),
            Size::Product(factors) => {
                let mut product = func.int(Type::I64, 1);
                let mut code = Builder::before(func, pointer);
                for factor in factors {
                    let factor = code.resize(Op::ZExt, Type::I64, factor);
                    product = code.binary(Op::Mul, product, factor);
                }
                product
            }
        };
        Extent { offset: func.int(Type::I64, offset), size }
    }
}
