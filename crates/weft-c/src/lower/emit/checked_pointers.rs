//! The checks of pointers. All that is asked of one pointer in `p[i].member` goes into one instruction.

use smallvec::SmallVec;
use weft_ir::{self as ir, PointerTests, Reaction, Sanitizers, Step, Test, Value};

use super::emitter::Emitter;
use crate::lower::reports::fault::{AccessKind, Fault};
use crate::lower::reports::sites::Suspicion;
use crate::types::Type;

/// Those that [`Emitter::check_pointer`] serves.
pub const OF_POINTERS: Sanitizers =
    Sanitizers::NULL.union(Sanitizers::ALIGNMENT).union(Sanitizers::POINTER_OVERFLOW).union(Sanitizers::OBJECT_SIZE);

/// A use of the object that a pointer leads to.
#[derive(Clone, Copy)]
pub struct Dereference {
    pub ty: Type,
    pub kind: AccessKind,
}

/// What is done with a pointer: it moves by `step` and is then dereferenced, and `offset` bytes further on lies `part`.
#[derive(Clone, Copy)]
pub struct PointerUse {
    pub pointer: Value,
    pub step: Option<Step>,
    pub dereference: Option<Dereference>,
    pub offset: i32,
    /// What is read or written there.
    pub part: Option<Part>,
}

#[derive(Clone, Copy)]
pub struct Part {
    pub ty: Type,
    pub kind: AccessKind,
    pub size: u64,
}

impl PointerUse {
    pub fn of(pointer: Value) -> PointerUse {
        PointerUse { pointer, step: None, dereference: None, offset: 0, part: None }
    }
}

impl Emitter<'_> {
    /// A move by `index` elements of the pointer type `ty`, which makes `bytes`.
    pub fn step_of(&mut self, index: Value, bytes: Value, ty: Type, subtract: bool) -> Step {
        let element = self.types.pointee(ty).filter(|&element| !self.source.has_varying_size(element));
        match element.map(|element| self.source.size(element)) {
            Some(scale @ (1 | 2 | 4 | 8)) if !subtract => Step { index, scale: scale as i64 },
            _ => Step { index: bytes, scale: 1 },
        }
    }

    /// For `pointer + index`.
    pub fn check_step(&mut self, pointer: Value, step: Step) {
        let pointer_use = match self.constant_bytes(step).map(i32::try_from) {
            Some(Ok(offset @ 0..)) => PointerUse { offset, ..PointerUse::of(pointer) },
            _ => PointerUse { step: Some(step), ..PointerUse::of(pointer) },
        };
        self.check_pointer(pointer_use, Sanitizers::POINTER_OVERFLOW);
    }

    fn constant_bytes(&self, step: Step) -> Option<i64> {
        Some(self.code.as_i64(step.index)?.wrapping_mul(step.scale))
    }

    /// Whether a step and the dereference after it may share a check. Those that trap have no handler to tell them apart.
    pub fn may_check_step_with_access(&self) -> bool {
        let reaction = self.reaction(Sanitizers::POINTER_OVERFLOW);
        self.sanitizes(Sanitizers::POINTER_OVERFLOW)
            && reaction != Reaction::Trap
            && (self.sanitizers & OF_POINTERS).iter().all(|sanitizer| self.reaction(sanitizer) == reaction)
    }

    /// Checks what those of `sanitizers` that are on have to say about the use.
    pub fn check_pointer(&mut self, pointer_use: PointerUse, sanitizers: Sanitizers) {
        let sanitizers = sanitizers & self.sanitizers & OF_POINTERS;
        if sanitizers.is_empty() || !self.code.is_reachable() {
            return;
        }
        for &reaction in Reaction::ALL {
            let alike = sanitizers.iter().filter(|&sanitizer| self.reaction(sanitizer) == reaction).collect();
            let tests = self.tests_for(pointer_use, alike);
            if tests != PointerTests::NONE {
                self.emit_pointer_check(pointer_use, tests, reaction);
            }
        }
    }

    fn tests_for(&self, pointer_use: PointerUse, sanitizers: Sanitizers) -> PointerTests {
        let mut tests = PointerTests::NONE;
        if let Some(Dereference { ty, .. }) = pointer_use.dereference {
            tests.null = sanitizers.contains(Sanitizers::NULL);
            if sanitizers.contains(Sanitizers::ALIGNMENT) {
                tests.align = self.types.align(ty).max(1);
            }
        }
        if sanitizers.contains(Sanitizers::POINTER_OVERFLOW) {
            let bytes = pointer_use.step.map_or(Some(0), |step| self.constant_bytes(step));
            tests.wraps_up = pointer_use.offset != 0 || bytes.is_none_or(|bytes| bytes > 0);
            tests.wraps_down = bytes.is_none_or(|bytes| !(0..=i32::MAX.into()).contains(&bytes));
        }
        if let Some(part) = pointer_use.part.filter(|_| sanitizers.contains(Sanitizers::OBJECT_SIZE)) {
            tests.size = u8::try_from(part.size).expect("a part is small");
        }
        tests
    }

    fn emit_pointer_check(&mut self, pointer_use: PointerUse, tests: PointerTests, reaction: Reaction) {
        let PointerUse { pointer, step, offset, .. } = pointer_use;
        let scale = step.map_or(0, |step| step.scale as i32);
        let wraps = tests.wraps_up || tests.wraps_down;

        let mut suspicions: SmallVec<[Suspicion; 3]> = SmallVec::new();
        if wraps && step.is_some() {
            suspicions.push(Fault::Step { scale }.into());
        }
        if let Some(Dereference { ty, kind }) = pointer_use.dereference.filter(|_| tests.null || tests.align > 1) {
            suspicions.push(Fault::Access { ty, kind, null: tests.null, align: tests.align, scale }.into());
        }
        if wraps && offset != 0 {
            suspicions.push(Suspicion { fault: Fault::Offset { scale }, offset });
        }
        let short =
            pointer_use.part.filter(|_| tests.size != 0).map(|Part { ty, kind, .. }| Fault::ShortObject { ty, kind });
        let ticket = self.ticket(reaction, short, &suspicions);

        let mut operands: SmallVec<[Value; 4]> = SmallVec::new();
        operands.extend([pointer, self.code.int(ir::Type::I64, offset.into())]);
        if let Some(step) = step {
            operands.extend([step.index, self.code.int(ir::Type::I64, step.scale)]);
        }
        self.emit_check(ticket, Test::Pointer(tests), &operands);
    }
}
