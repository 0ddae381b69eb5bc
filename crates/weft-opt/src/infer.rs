//! A function's summary, from one walk over its body and the summaries of its callees.

use crate::context::Context;
use crate::globals::{Full, Globals, Touch};
use crate::memory::{Aliases, End, Object, Place};
use crate::pass::Pass;
use crate::summary::{Boundary, Bytes, Region, Regions, Summary};
use weft_ir::{Attributes, Class, Definition, Function, Op, Value};
use weft_target::intrinsics::Effect;

/// The function must be compact, so that only an edge to a lower number can close a cycle.
pub fn infer_summary(func: &Function, cx: &Context<'_>) -> (Summary, Globals) {
    let declared = cx.summaries.of(func.symbol);
    let is_trusted = cx.symbols.definition_is_final(func.symbol) && !cx.symbols[func.symbol].has(Attributes::OPAQUE);
    if !is_trusted || !cx.options.enables(Pass::Summaries) || declared.returns {
        return (declared.clone(), Globals::default());
    }
    let summary = Summary {
        convention: Some(func.signature.convention),
        ranges: Boundary::default(),
        reads: Regions::none(),
        writes: Regions::none(),
        borrowed_arguments: u32::MAX,
        returns: true,
        ..*declared
    };
    let mut inference = Inference {
        func,
        cx,
        aliases: cx.analyses.aliases(func),
        summary,
        globals: Globals::default(),
        may_unwind: func.faults_unwind(),
    };
    let mut has_return = false;
    for block in func.blocks() {
        func.instructions(block).for_each(|value| inference.visit(value));
        inference.summary.returns &= func.outgoing(block).iter().all(|&edge| func.target(edge) > block);
        has_return |= func.op(func.end_of(block)) == Op::Return;
    }
    let Inference { mut summary, globals, may_unwind, .. } = inference;
    if !may_unwind {
        summary.attributes |= Attributes::NO_UNWIND;
    }
    let parameters = func.parameters(func.entry()).len() as u32;
    summary.borrowed_arguments &= !u32::MAX.unbounded_shl(parameters);
    if !has_return && !func.all_instructions().any(|value| func.op(value) == Op::Asm) {
        summary.attributes |= Attributes::NO_RETURN;
        summary.returns = false;
    } else if summary.returns && summary.writes == Regions::none() {
        summary.attributes |= if summary.reads == Regions::none() { Attributes::CONST } else { Attributes::PURE };
    }
    (summary, globals)
}

struct Inference<'a, 'cx> {
    func: &'a Function,
    cx: &'a Context<'cx>,
    aliases: Aliases<'cx>,
    summary: Summary,
    globals: Globals,
    may_unwind: bool,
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
        self.may_unwind |= match func.op(value) {
            Op::Call => !self.cx.summaries.call_has(func, value, Attributes::NO_UNWIND),
            // It may hold a call.
            Op::Asm => !func.is_pure_asm(value),
            _ => false,
        };
        match func.op(value) {
            Op::Load | Op::Store | Op::MemCopy | Op::MemMove | Op::MemSet if func.access(value).volatile => {
                self.touch_anything()
            }
            Op::Load => self.touch(Touch::Load, self.aliases.place(func, value)),
            Op::Store | Op::MemSet => self.touch(Touch::Store, self.aliases.place(func, value)),
            Op::MemCopy | Op::MemMove => {
                self.touch(Touch::Store, self.aliases.block_place(func, value, End::Destination));
                self.touch(Touch::Load, self.aliases.block_place(func, value, End::Source));
            }
            Op::Call => self.call(value),
            Op::EffectIntrinsic => match func.intrinsic_effect(value) {
                Effect::Reads { bytes } => self.touch(Touch::Load, self.aliases.intrinsic_place(func, value, bytes)),
                Effect::Writes { bytes } => self.touch(Touch::Store, self.aliases.intrinsic_place(func, value, bytes)),
                Effect::Pure | Effect::Volatile | Effect::Ordered => self.touch_anything(),
            },
            Op::EndLifetime | Op::StackRestore => {}
            Op::FrameAddress | Op::ReturnAddress => self.touch_anything(),
            op if op.class() == Class::Effect => self.touch_anything(),
            _ => {}
        }
    }

    fn touch_anything(&mut self) {
        self.give_up(Touch::Load);
        self.give_up(Touch::Store);
    }

    fn give_up(&mut self, touch: Touch) {
        *self.regions(touch) = Regions::Anything;
        self.globals.remove_all(touch);
    }

    fn regions(&mut self, touch: Touch) -> &mut Regions {
        match touch {
            Touch::Load => &mut self.summary.reads,
            Touch::Store => &mut self.summary.writes,
        }
    }

    fn add(&mut self, touch: Touch, region: Region) {
        self.regions(touch).add(region);
        if *self.regions(touch) == Regions::Anything {
            self.give_up(touch);
        }
    }

    fn touch(&mut self, touch: Touch, place: Place) {
        let symbols = self.cx.symbols;
        match place.object {
            Object::Slot(_) | Object::Fresh(_) => {}
            Object::Symbol(symbol) if touch == Touch::Load && symbols[symbol].has(Attributes::READ_ONLY) => {}
            Object::Symbol(symbol) if matches!(symbols[symbol].definition, Definition::Alias(_)) => self.give_up(touch),
            Object::Symbol(symbol) if self.globals.insert(symbol, touch).is_ok() => self.add(touch, Region::Globals),
            Object::Argument(index) => {
                let is_direct = place.base == Some(self.func.parameters(self.func.entry())[index as usize]);
                let bytes = place.size.filter(|_| is_direct).map(|size| Bytes { offset: place.offset, size });
                self.add(touch, Region::Argument(index, bytes));
            }
            Object::Symbol(_) | Object::Escaped | Object::Untraced => self.give_up(touch),
        }
    }

    fn call(&mut self, call: Value) {
        let (func, summaries) = (self.func, self.cx.summaries);
        let Some(callee) = summaries.of_callee(func, call).filter(|_| func.call_signature(call).by_value.is_empty())
        else {
            return self.touch_anything();
        };
        for (touch, regions) in [(Touch::Load, &callee.reads), (Touch::Store, &callee.writes)] {
            let Regions::Only(regions) = regions else {
                self.give_up(touch);
                continue;
            };
            for &region in regions {
                match region {
                    Region::Argument(index, bytes) => {
                        self.touch(touch, self.aliases.argument_place(func, call, index, bytes))
                    }
                    Region::Globals => match self.globals.include(summaries.globals(func, call), touch) {
                        Ok(()) => self.add(touch, Region::Globals),
                        Err(Full) => self.give_up(touch),
                    },
                }
            }
        }
    }
}
