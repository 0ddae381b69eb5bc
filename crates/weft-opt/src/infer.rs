//! A function's summary, from one walk over its body and the summaries of its callees.

use crate::context::Context;
use crate::memory::{Aliases, Object, Place};
use crate::options::Level;
use crate::summary::{Boundary, Region, Regions, Summary};
use weft_ir::{Attributes, Class, Function, Op, Value};

/// The function must be compact, so that only an edge to a lower number can close a cycle.
pub fn infer_summary(func: &Function, cx: &Context<'_>) -> Summary {
    let declared = cx.summaries.of(func.symbol);
    let is_trusted = cx.symbols.definition_is_final(func.symbol) && !cx.symbols[func.symbol].has(Attributes::OPAQUE);
    if !is_trusted || !cx.options.enables("summaries", Level::O1) || declared.returns {
        return declared.clone();
    }
    let summary = Summary {
        ranges: Boundary::default(),
        reads: Regions::none(),
        writes: Regions::none(),
        borrowed_arguments: u32::MAX,
        returns: true,
        ..*declared
    };
    let mut inference = Inference { func, cx, aliases: Aliases::new(func, cx), summary };
    let mut has_return = false;
    for block in func.blocks() {
        func.instructions(block).for_each(|value| inference.visit(value));
        inference.summary.returns &= func.outgoing(block).iter().all(|&edge| func.target(edge) > block);
        has_return |= func.op(func.end_of(block)) == Op::Return;
    }
    let mut summary = inference.summary;
    let parameters = func.parameters(func.entry()).len() as u32;
    summary.borrowed_arguments &= !u32::MAX.unbounded_shl(parameters);
    if !has_return && !inference.func.all_instructions().any(|value| func.op(value) == Op::Asm) {
        summary.attributes |= Attributes::NO_RETURN;
        summary.returns = false;
    } else if summary.returns && summary.writes == Regions::none() {
        summary.attributes |= if summary.reads == Regions::none() { Attributes::CONST } else { Attributes::PURE };
    }
    summary
}

struct Inference<'a, 'cx> {
    func: &'a Function,
    cx: &'a Context<'cx>,
    aliases: Aliases<'cx>,
    summary: Summary,
}

impl Inference<'_, '_> {
    fn visit(&mut self, value: Value) {
        let func = self.func;
        self.aliases.for_each_escape(func, value, |object| {
            if let Object::Argument(index) = object {
                self.summary.borrowed_arguments &= !1_u32.unbounded_shl(index);
            }
        });
        self.summary.returns &= func.op(value) != Op::Trap && !self.aliases.may_not_return(func, value);
        match func.op(value) {
            Op::Load | Op::Store | Op::MemCopy | Op::MemMove | Op::MemSet if func.access(value).volatile => {
                self.touch_anything()
            }
            Op::Load => self.touch(false, self.aliases.place(func, value)),
            Op::Store | Op::MemSet => self.touch(true, self.aliases.place(func, value)),
            Op::MemCopy | Op::MemMove => {
                self.touch(true, self.aliases.block_place(func, value, 0));
                self.touch(false, self.aliases.block_place(func, value, 1));
            }
            Op::Call => self.call(value),
            Op::EndLifetime | Op::StackRestore => {}
            Op::FrameAddress | Op::ReturnAddress => self.touch_anything(),
            op if op.class() == Class::Effect => self.touch_anything(),
            _ => {}
        }
    }

    fn touch_anything(&mut self) {
        (self.summary.reads, self.summary.writes) = (Regions::Anything, Regions::Anything);
    }

    fn regions(&mut self, writes: bool) -> &mut Regions {
        if writes { &mut self.summary.writes } else { &mut self.summary.reads }
    }

    fn touch(&mut self, writes: bool, place: Place) {
        let region = match place.object {
            Object::Slot(_) | Object::Fresh(_) => return,
            Object::Symbol(symbol) if !writes && self.cx.symbols[symbol].has(Attributes::READ_ONLY) => return,
            Object::Symbol(symbol) => Region::Symbol(symbol),
            Object::Argument(index) => {
                let is_direct = place.base == Some(self.func.parameters(self.func.entry())[index as usize]);
                Region::Argument(index, place.size.filter(|_| is_direct).map(|size| (place.offset, size)))
            }
            Object::Escaped | Object::Untraced => return *self.regions(writes) = Regions::Anything,
        };
        self.regions(writes).add(region);
    }

    fn call(&mut self, call: Value) {
        let callee = self.cx.summaries.of_callee(self.func, call);
        let Some(callee) = callee.filter(|_| self.func.call_signature(call).by_value.is_empty()) else {
            return self.touch_anything();
        };
        for (writes, regions) in [(false, &callee.reads), (true, &callee.writes)] {
            match regions {
                Regions::Only(all) => {
                    all.iter().for_each(|&it| self.touch(writes, self.aliases.region_place(self.func, call, it)))
                }
                Regions::Anything => *self.regions(writes) = Regions::Anything,
            }
        }
    }
}
