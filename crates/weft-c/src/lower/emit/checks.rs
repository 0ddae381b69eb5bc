//! Writing a check of undefined behaviour. `docs/sanitizers.md` says which there are.

use smallvec::SmallVec;
use weft_base::Loc;
use weft_ir::{self as ir, Check, Op, Reaction, Sanitizers, Signature, Test, Value};
use weft_pp::{FileId, Position};

use super::emitter::Emitter;
use crate::lower::code::RARELY;
use crate::lower::reports::fault::Fault;
use crate::lower::reports::sites::{Suspicion, Ticket};
use crate::lower::value::{Place, Rvalue};
use crate::types::Type;

impl Emitter<'_> {
    /// Whether any of these is on here.
    #[inline]
    pub fn sanitizes(&self, sanitizers: Sanitizers) -> bool {
        self.sanitizers.intersects(sanitizers)
    }

    /// Where a load belongs that is written at `operation`. A sanitizer that watches accesses names that line.
    #[inline]
    pub fn location_of_load(&self, operation: Loc) -> Loc {
        match self.attribution {
            Some(it) if it.operation == operation && self.code.watches_accesses() => it.reported_at,
            _ => operation,
        }
    }

    pub fn reaction(&self, sanitizer: Sanitizers) -> Reaction {
        self.source.options.sanitization.reaction(sanitizer)
    }

    /// For a check at the current place. See [`Sites::add`](crate::lower::reports::sites::Sites::add).
    pub fn ticket(&mut self, reaction: Reaction, alone: Option<Fault>, suspicions: &[Suspicion]) -> Ticket {
        let unknown = Position { file: FileId(0), line: 0, column: 0 };
        let keeps_place = suspicions.first().is_some_and(|first| first.fault.keeps_place_of_operator());
        let location = match self.attribution {
            Some(it) if it.operation == self.code.location && !keeps_place => it.reported_at,
            _ => self.code.location,
        };
        let sources = self.source.sources;
        let position = sources.position(sources.expansion_point(location)).unwrap_or(unknown);
        let builder = &mut *self.module;
        builder.sites.add(&mut builder.module.symbols, position, reaction, alone, suspicions)
    }

    pub fn emit_check(&mut self, ticket: Ticket, test: Test, operands: &[Value]) {
        let handler = match ticket.handler {
            Some(handler) => self.code.address(handler, 0),
            None => self.code.constant(ir::Type::PTR, 0),
        };
        let operands: SmallVec<[Value; 5]> = [handler].iter().chain(operands).copied().collect();
        let Ticket { reaction, site, line, .. } = ticket;
        self.code.emit(Check { test, reaction, site, line }.instruction(), &operands);
    }

    /// Reports the fault, with these values, if the `i1` is true.
    pub fn check(&mut self, sanitizer: Sanitizers, fails: Value, fault: Fault, values: &[Value]) {
        self.check_each(&[(sanitizer, fails)], fault, values);
    }

    /// The same for several reasons, which the optimizer may rule out one by one. They give a single report.
    pub fn check_each(&mut self, reasons: &[(Sanitizers, Value)], fault: Fault, values: &[Value]) {
        let mut shared: Option<Ticket> = None;
        for &(sanitizer, fails) in reasons {
            if self.code.as_bits(fails) == Some(0) || !self.code.is_reachable() {
                continue;
            }
            let reaction = self.reaction(sanitizer);
            let ticket = match shared {
                Some(ticket) if ticket.reaction == reaction => ticket,
                _ => self.ticket(reaction, None, &[fault.into()]),
            };
            shared = Some(ticket);

            let is_word = |&value: &Value| self.code.ty(value).is_int_or_ptr() && self.code.ty(value).bits() <= 64;
            match ticket.handler {
                None => self.emit_check(ticket, Test::Condition, &[fails]),
                Some(_) if values.iter().all(is_word) => {
                    let operands: SmallVec<[Value; 3]> = [fails].iter().chain(values).copied().collect();
                    self.emit_check(ticket, Test::Condition, &operands);
                }
                Some(handler) => self.call_handler_if(fails, handler, ticket.site, values),
            }
        }
    }

    /// For floats and wide integers, which a `check` does not carry.
    fn call_handler_if(&mut self, fails: Value, handler: ir::Symbol, site: u32, values: &[Value]) {
        let report = self.code.add_block();
        let onward = self.code.add_block();
        self.code.branch(fails, report.into(), onward.into(), RARELY);

        self.code.enter(report);
        let zero = self.code.int(ir::Type::I64, 0);
        let mut arguments = [self.code.int(ir::Type::I32, site.into()), zero, zero];
        for (argument, &value) in arguments[1..].iter_mut().zip(values) {
            *argument = self.as_reported(value);
        }
        let handler = self.code.address(handler, 0);
        self.code.call(&Signature::returning(ir::Type::I32), handler, &arguments);
        self.code.enter(onward);
    }

    /// The value's bits if they fit a word, and else its address.
    fn as_reported(&mut self, value: Value) -> Value {
        let bits = self.code.ty(value).bits();
        if bits <= 64 {
            let number = self.code.reinterpret(ir::Type::int(bits), value);
            return self.code.resize(number, ir::Type::I64, false);
        }
        let copy = self.code.slot(16, 16);
        self.store_bytes(Place::untyped(copy), value);
        self.code.convert(Op::PtrToInt, ir::Type::I64, copy)
    }

    pub fn check_non_null(&mut self, sanitizer: Sanitizers, pointer: Value, fault: Fault) {
        let is_literal = self.code.as_address(pointer).is_some_and(|(symbol, _)| self.module.literal(symbol).is_some());
        if self.code.ty(pointer) == ir::Type::PTR && !is_literal && self.code.as_slot_address(pointer).is_none() {
            let is_null = self.code.with_immediate(Op::Eq, pointer, 0);
            self.check(sanitizer, is_null, fault, &[]);
        }
    }

    /// `non_null` has a bit for each argument that must not be null if it is a pointer.
    pub fn check_arguments(&mut self, non_null: u32, arguments: &[(Rvalue, Type)]) {
        for (&(argument, _), position) in arguments.iter().zip(0..u32::BITS) {
            if let Rvalue::Scalar(pointer) = argument
                && non_null >> position & 1 != 0
            {
                self.check_non_null(Sanitizers::NONNULL_ATTRIBUTE, pointer, Fault::NullArgument(position + 1));
            }
        }
    }

    /// `__builtin_unreachable ()`.
    pub fn reach_unreachable(&mut self) {
        if self.sanitizes(Sanitizers::UNREACHABLE) {
            if self.reaction(Sanitizers::UNREACHABLE) != Reaction::Trap {
                let always = self.code.bool(true);
                self.check(Sanitizers::UNREACHABLE, always, Fault::Unreachable, &[]);
            }
            self.code.end_with(Op::Trap, &[]);
        } else {
            self.code.end_with(Op::Unreachable, &[]);
        }
    }
}
