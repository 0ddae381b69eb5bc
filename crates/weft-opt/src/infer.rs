//! Mod/ref analysis: a function's summary, from one walk over its body and the summaries of its callees.
//!
//! ```text
//! func @set(%p: ptr) {             writes 4 bytes at offset 8 of argument 0, and does not keep it
//!     %x = load.i32 @limit         reads @limit
//!     store %p+8, %x               returns
//!     ret
//! }
//! ```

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

    // It starts from the best case, and each instruction can only make that worse.
    let parameter_count = func.parameters(func.entry()).len() as u32;
    let summary = Summary {
        convention: Some(func.signature.convention),
        ranges: Boundary::default(),
        reads: Regions::none(),
        writes: Regions::none(),
        borrowed_arguments: !u32::MAX.unbounded_shl(parameter_count),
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
        may_return: false,
    };

    for block in func.blocks() {
        for value in func.instructions(block) {
            inference.visit(value);
        }
        // A cycle may never end.
        if func.outgoing(block).iter().any(|&edge| func.target(edge) <= block) {
            inference.summary.returns = false;
        }
    }
    inference.conclude()
}

struct Inference<'a, 'cx> {
    func: &'a Function,
    cx: &'a Context<'cx>,
    aliases: Aliases<'cx>,
    summary: Summary,
    globals: Globals,
    may_unwind: bool,
    may_return: bool,
}

impl Inference<'_, '_> {
    fn conclude(self) -> (Summary, Globals) {
        let Inference { mut summary, globals, may_unwind, may_return, .. } = self;
        if !may_unwind {
            summary.attributes |= Attributes::NO_UNWIND;
        }
        if !may_return {
            summary.attributes |= Attributes::NO_RETURN;
            summary.returns = false;
        } else if summary.returns && summary.writes == Regions::none() {
            summary.attributes |= if summary.reads == Regions::none() { Attributes::CONST } else { Attributes::PURE };
        }
        (summary, globals)
    }

    #[inline]
    fn visit(&mut self, value: Value) {
        self.aliases.for_each_escape(self.func, value, |object| {
            if let Object::Argument(index) = object {
                self.summary.borrowed_arguments &= !1_u32.unbounded_shl(index);
            }
        });
        self.note_control(value);
        if self.summary.reads != Regions::Anything || self.summary.writes != Regions::Anything {
            self.note_memory(value);
        }
    }

    /// How the instruction may leave the function, or keep it from returning.
    #[inline]
    fn note_control(&mut self, value: Value) {
        let func = self.func;
        if self.summary.returns && (func.op(value) == Op::Trap || self.aliases.may_not_return(func, value)) {
            self.summary.returns = false;
        }
        match func.op(value) {
            Op::Return => self.may_return = true,
            Op::Call if !self.may_unwind => {
                self.may_unwind = !self.cx.summaries.call_has(func, value, Attributes::NO_UNWIND);
            }
            // It may hold a return or a call.
            Op::Asm => {
                self.may_return = true;
                self.may_unwind |= !func.is_pure_asm(value);
            }
            _ => {}
        }
    }

    fn note_memory(&mut self, value: Value) {
        let func = self.func;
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
                Effect::Gathers => self.give_up(Touch::Load),
                Effect::Scatters => self.give_up(Touch::Store),
                Effect::Pure | Effect::Volatile | Effect::Ordered => self.touch_anything(),
            },
            // It reads the rounding mode, which only what may write all memory can change.
            Op::Intrinsic if func.depends_on_rounding(func.instruction(value)) => self.give_up(Touch::Load),
            // Likewise a reserved register.
            Op::ReadRegister => self.give_up(Touch::Load),
            Op::Check | Op::BeginLifetime | Op::EndLifetime | Op::StackRestore => {}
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
                let bytes = match place.size {
                    Some(size) if is_direct => Some(Bytes { offset: place.offset, size }),
                    _ => None,
                };
                self.add(touch, Region::Argument(index, bytes));
            }
            Object::Symbol(_) | Object::Escaped | Object::Untraced => self.give_up(touch),
        }
    }

    fn call(&mut self, call: Value) {
        let func = self.func;
        let summaries = self.cx.summaries;
        let copies_arguments = !func.call_signature(call).by_value.is_empty();
        let callee = match summaries.of_callee(func, call) {
            Some(callee) if !copies_arguments => callee,
            _ => return self.touch_anything(),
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
