//! Declaring and initializing local variables.

use weft_ir::{self as ir, Access, Instruction, Op};

use super::lowerer::Lowerer;
use crate::builtin::Builtin;
use crate::lower::emit::register_variables;
use crate::lower::source::Source;
use crate::lower::value::{Place, Shape};
use crate::tree::{Expr, ExprId, ExprKind, InitializerId, LocalFlags};
use crate::types::LocalId;
use crate::unit::GlobalFlags;

impl Lowerer<'_> {
    pub(super) fn declare(&mut self, local: LocalId, initializer: Option<InitializerId>) {
        let variable = &self.body[local];
        if self.source.has_varying_size(variable.ty) {
            self.allocate_array(local);
        } else if (variable.flags.contains(LocalFlags::ADDRESS_TAKEN)
            || self.source.shape(variable.ty) == Shape::Memory)
            && !variable.flags.contains(LocalFlags::NONLOCAL)
        {
            self.lifetimes.begin(self.emit.local_slot(local));
        }
        if !self.emit.code.is_reachable() {
            return;
        }

        if let Some(byte) = self.source.options.variable_fill
            && !variable.flags.contains(LocalFlags::UNINITIALIZED)
        {
            // An initializer may leave padding, which is to be zero.
            self.fill_variable(local, if initializer.is_some() { 0 } else { byte });
        }
        if let Some(initializer) = initializer {
            self.full_expression(|this| this.initialize(local, initializer));
        } else if variable.register.is_some() {
            register_variables::begin(&mut self.emit, local);
        }
        self.outline.variable(&self.emit.code, local, initializer.is_some());
    }

    pub(super) fn allocate_array(&mut self, local: LocalId) {
        let size = self.emit.size_value(self.body[local].ty);
        self.outline.array_on_stack(&self.emit.code, size);

        let align = self.source.local_align(local).max(16);
        let memory = self.emit.code.emit(Instruction::new(Op::Alloca, ir::Type::PTR).with_aux(align), &[size]);
        let slot = self.emit.local_slot(local);
        self.emit.code.store(slot, 0, memory, Access::PLAIN);
        self.renew_jump_buffers();
    }

    /// For `-ftrivial-auto-var-init`.
    fn fill_variable(&mut self, local: LocalId, byte: u8) {
        let byte = self.emit.code.int(ir::Type::I8, byte.into());
        let place = self.emit.local_place(local);
        let size = self.emit.size_value(self.body[local].ty);
        let address = self.emit.address(place);
        self.emit.code.block_operation(Op::MemSet, address, byte, size, Access::PLAIN);
    }

    /// Gives the variable's place.
    pub(super) fn initialize(&mut self, local: LocalId, id: InitializerId) -> Place {
        let object = self.emit.local_place(local);
        let ty = self.body[local].ty;
        let initializer = self.body[id];
        let items = &self.body[initializer.items];
        if let Some(vector) = self.vector_of_items(ty, items) {
            self.emit.store(object, ty, vector);
            return object;
        }

        if initializer.clear {
            self.emit.clear(object, ty);
        }
        let is_hidden = self.is_hidden_from_initializer(local);
        for item in items {
            let place =
                Place { bit_field: item.bit_field, is_reversed: item.is_reversed, ..object.advanced(item.offset) };
            let item_type = self.body[item.value].ty;
            if !item.repeats.is_empty() {
                let value = self.value(item.value);
                self.emit.store_repeatedly(place, item_type, value, &self.body[item.repeats]);
            } else if is_hidden && self.may_build_in(local, item.offset, item.value) {
                self.evaluate_into(item.value, place);
            } else if !self.emit.sanitizers.is_empty()
                && item_type.unqualified() == ty.unqualified()
                && self.takes_value_directly(local)
            {
                let value = self.attributed(item.value, self.body[local].loc, Self::value);
                self.emit.store(place, item_type, value);
            } else {
                let value = self.value_to_store(item.value, item.bit_field);
                self.emit.store(place, item_type, value);
            }
        }
        object
    }

    /// Whether no pointer to the variable can exist while its initializer runs.
    fn is_hidden_from_initializer(&self, local: LocalId) -> bool {
        let variable = &self.body[local];
        // A compound literal in a loop's condition or step is evaluated again within one lifetime.
        let may_run_again = self.labels.may_come_back() || variable.name.is_none();
        let exposure = if may_run_again { LocalFlags::ADDRESS_TAKEN } else { LocalFlags::ADDRESS_TAKEN_EARLY };
        !variable.flags.intersects(exposure)
    }

    /// Whether a call in `value` may build its result at `offset` in a variable to which no pointer leads.
    ///
    /// The callee relies on its type's alignment. It may also write a part and then leave by `longjmp`, after which
    /// the variable must be as it was.
    pub(super) fn may_build_in(&self, local: LocalId, offset: u64, value: ExprId) -> bool {
        let expr = &self.body[value];
        let may_be_call = matches!(expr.kind, ExprKind::Call { .. } | ExprKind::Conditional { .. });
        if !may_be_call || self.source.shape(expr.ty) != Shape::Memory {
            return false;
        }

        let align = self.types.align(expr.ty);
        let is_aligned = self.source.local_align(local) >= align && offset.is_multiple_of(align.into());
        is_aligned && !self.calls_returns_twice.get_or_init(|| calls_returns_twice(&self.source))
    }
}

fn calls_returns_twice(source: &Source<'_>) -> bool {
    let returns_twice = |&id| source.unit.globals[id].flags.contains(GlobalFlags::RETURNS_TWICE);
    let is_builtin =
        |expr: &Expr| matches!(expr.kind, ExprKind::Builtin { builtin: Builtin::Setjmp | Builtin::Longjmp, .. });
    source.body.references.iter().any(returns_twice) || source.body.exprs.iter().any(is_builtin)
}
