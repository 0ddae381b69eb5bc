//! Sizes that are known only at run time: the answers to `__builtin_dynamic_object_size`.
//!
//! Beside each pointer on the way from the allocation to the question goes a pair of integers: its offset in its
//! object, and that object's size. A select or a block parameter gets one for each of the two.

use rustc_hash::FxHashMap;
use weft_ir::{Builder, Function, Op, Symbols, Type, Value};

use super::bounds::{POINTERS_FOLLOWED, Question, Size, bounds_parameter, member_room, size_of_object};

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
    let question = [question, question.of_object()].into_iter().find(|&it| is_traceable(func, symbols, it, pointer))?;
    let Extent { offset, size } = Tracer { func, symbols, question, extents: FxHashMap::default() }.extent(pointer);
    let mut code = Builder::before(func, value);
    let passed = code.binary(Op::UMin, offset, size);
    Some(code.binary(Op::Sub, size, passed))
}

fn is_traceable(func: &Function, symbols: &Symbols, question: Question, pointer: Value) -> bool {
    let (mut seen, mut waiting) = (Vec::new(), vec![pointer]);
    for _ in 0..POINTERS_FOLLOWED {
        let Some(pointer) = waiting.pop() else { return true };
        if seen.contains(&pointer) {
            continue;
        }
        seen.push(pointer);
        match func.op(pointer) {
            Op::Subobject if bounds_parameter(func, pointer) => {
                if !question.trusts_parameters {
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
            Op::PtrAdd if question.wants_member && func.as_i64(func.operand(pointer, 1)).is_some_and(|it| it < 0) => {
                return false;
            }
            Op::Subobject | Op::PtrAdd => waiting.push(func.operand(pointer, 0)),
            Op::Select => waiting.extend(func.operands(pointer).skip(1)),
            Op::Param => {
                let is_join = |&block: &_| block != func.entry() && !func.is_landing(block);
                let Some(block) = func.block_of(pointer).filter(is_join) else { return false };
                let edges = func.incoming(block).iter().take(POINTERS_FOLLOWED as usize);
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
                let [a, b] = [1, 2].map(|index| self.extent(self.func.operand(pointer, index)));
                let mut code = Builder::before(self.func, pointer);
                let offset = code.select(condition, a.offset, b.offset);
                Extent { offset, size: code.select(condition, a.size, b.size) }
            }
            Op::Param => self.join(pointer),
            _ => self.object(pointer),
        };
        self.extents.insert(pointer, extent);
        extent
    }

    fn join(&mut self, pointer: Value) -> Extent {
        let block = self.func.block_of(pointer).expect("a parameter has a block");
        let (edges, first) = (self.func.incoming(block).to_vec(), self.func.parameters(block).len());
        // A loop leads back here, and perhaps to the block's other parameters, so the edges get their room first.
        let [offset, size] = [(); 2].map(|()| self.func.add_parameter(block, Type::I64));
        for &edge in &edges {
            [offset, size].into_iter().for_each(|itself| self.func.push_argument(edge, itself));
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
        let offset = func.as_address(pointer).map(|it| it.1).or(func.as_slot_address(pointer).map(|it| it.1));
        let size = match size_of_object(func, self.symbols, pointer).expect("the pointer is traceable") {
            Size::Fixed(bytes) => func.constant(Type::I64, bytes.into()),
            Size::Product(factors) => {
                let one = func.int(Type::I64, 1);
                let mut code = Builder::before(func, pointer);
                factors.into_iter().fold(one, |product, factor| {
                    let factor = code.resize(Op::ZExt, Type::I64, factor);
                    code.binary(Op::Mul, product, factor)
                })
            }
        };
        Extent { offset: func.int(Type::I64, offset.unwrap_or(0)), size }
    }
}
