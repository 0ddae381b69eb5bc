//! The `__atomic` and `__sync` builtins, all reduced to a few operations on integers and pointers.

use smallvec::SmallVec;
use weft_ir::Sanitizers;

use super::dispatch::{Call, Outcome};
use super::layer::Builtins;
use crate::builtin::{AtomicOp, Builtin};
use crate::check::builtin_names::{Atomic, RELEASE, SEQUENTIAL};
use crate::tree::{ExprId, ExprKind};
use crate::types::{Class, Type, TypeKind};

/// What each argument after the object's address is.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    /// A value to store or to combine; in a generic form, a pointer to it.
    Value,
    Expected,
    Weak,
    Order,
    /// Where a generic form puts the old contents.
    Result,
}

fn roles(builtin: Builtin, generic: bool) -> &'static [Role] {
    use Role::{Expected, Order, Result, Value, Weak};
    match (builtin, generic) {
        (Builtin::AtomicLoad, false) => &[Order],
        (Builtin::AtomicLoad, true) => &[Result, Order],
        (Builtin::AtomicExchange, true) => &[Value, Result, Order],
        (Builtin::AtomicCompareExchange, _) => &[Expected, Value, Weak, Order, Order],
        _ => &[Value, Order],
    }
}

fn result_type(builtin: Builtin, object: Type) -> Type {
    match builtin {
        Builtin::AtomicStore => Type::VOID,
        Builtin::AtomicCompareExchange => Type::BOOL,
        _ => object,
    }
}

impl Builtins<'_, '_> {
    pub fn atomic_builtin(&mut self, form: Atomic, call: Call) -> Outcome {
        let loc = call.loc;
        let order = |this: &mut Self, order: u8| this.core.body.constant(order.into(), Type::INT, loc);
        match form {
            Atomic::Direct(builtin) => self.direct_atomic(builtin, call),
            Atomic::Generic(builtin) => self.generic_atomic(builtin, call),
            Atomic::Sync(builtin, strength) => {
                self.remember_nand(builtin, call);
                let [object, value] = self.leading(call)?;
                let arguments = &[object, value, order(self, strength)];
                self.direct_atomic(builtin, Call { arguments, ..call })
            }
            Atomic::SyncRelease => {
                let [object] = self.leading(call)?;
                let arguments = &[object, self.core.body.constant(0, Type::INT, loc), order(self, RELEASE)];
                self.direct_atomic(Builtin::AtomicStore, Call { arguments, ..call })
            }
            Atomic::SyncCompareAndSwap { yields_value } => self.compare_and_swap(call, yields_value),
            Atomic::Synchronize => {
                let arguments = [order(self, SEQUENTIAL)];
                Some(self.core.body.operation(Builtin::AtomicThreadFence, &arguments, Type::VOID, loc))
            }
            Atomic::TestAndSet | Atomic::Clear => {
                self.exactly::<2>(call)?;
                let flag = self.object_argument(call, Type::UCHAR)?;
                let order = self.argument(call, 1, Type::INT)?;
                let sets = matches!(form, Atomic::TestAndSet);
                let arguments = [flag, self.core.body.constant(sets.into(), Type::UCHAR, loc), order];
                if !sets {
                    self.core.lint().check_memory_orders(Builtin::AtomicStore, &arguments, loc);
                    return Some(self.core.body.operation(Builtin::AtomicStore, &arguments, Type::VOID, loc));
                }
                let old = self.core.body.operation(Builtin::AtomicExchange, &arguments, Type::UCHAR, loc);
                Some(self.expressions().convert(old, Type::BOOL))
            }
            Atomic::LockFree { always } => self.lock_free(call, always),
        }
    }

    /// For `-Wsync-nand`.
    fn remember_nand(&mut self, builtin: Builtin, call: Call) {
        let name = match builtin {
            _ if self.core.context.dead => return,
            Builtin::AtomicFetchOp(AtomicOp::Nand) => "__sync_fetch_and_nand",
            Builtin::AtomicOpFetch(AtomicOp::Nand) => "__sync_nand_and_fetch",
            _ => return,
        };
        self.core.body.sync_nands.push((name, call.loc));
    }

    /// The first arguments of a `__sync` form, which ignores any more.
    fn leading<const N: usize>(&mut self, call: Call) -> Option<[ExprId; N]> {
        self.exactly(Call { arguments: &call.arguments[..N.min(call.arguments.len())], ..call })
    }

    /// The type of the object, after checking the number of arguments.
    fn atomic_object(&mut self, call: Call, count: usize) -> Option<Type> {
        if call.arguments.len() != count {
            return self.refuse_call(call, "incorrect number of arguments to function {}");
        }
        let pointee = self.core.unit.types.pointee(self.core.body.type_of(call.arguments[0]));
        match pointee.filter(|&ty| self.core.unit.types.is_complete(ty) && self.core.unit.types.size(ty) > Some(0)) {
            Some(ty) => Some(ty.unqualified()),
            None => self.refuse_call(call, "argument 1 of {} must be a pointer to a complete type of fixed size"),
        }
    }

    /// A value for an atomic object. Integers and pointers mix without a warning.
    fn atomic_operand(&mut self, call: Call, index: usize, object: Type) -> Outcome {
        let value = call.arguments[index];
        let converts = matches!(self.core.class_of(value), Class::Integer | Class::Pointer);
        if converts { Some(self.expressions().convert(value, object)) } else { self.argument(call, index, object) }
    }

    fn direct_atomic(&mut self, builtin: Builtin, call: Call) -> Outcome {
        let roles = roles(builtin, false);
        let object = self.atomic_object(call, roles.len() + 1)?;
        let computes = matches!(builtin, Builtin::AtomicFetchOp(_) | Builtin::AtomicOpFetch(_));
        if !matches!(self.core.unit.types.class(object), Class::Integer | Class::Pointer)
            || computes && self.core.unit.types.is_bool(object)
            || !computes && self.core.unit.types.is_wide_integer(object)
        {
            let operand = self.core.show(self.core.body.type_of(call.arguments[0]));
            return self.refuse_call(call, &format!("operand type {operand} is incompatible with argument 1 of {{}}"));
        }

        let mut arguments = SmallVec::<[ExprId; 6]>::from_slice(call.arguments);
        for (index, role) in (1..).zip(roles) {
            arguments[index] = match role {
                Role::Value => self.atomic_operand(call, index, object)?,
                Role::Expected | Role::Result => self.pointer_argument(call, index, object)?,
                Role::Weak => self.argument(call, index, Type::BOOL)?,
                Role::Order => self.argument(call, index, Type::INT)?,
            };
        }
        self.core.lint().check_memory_orders(builtin, &arguments, call.loc);
        Some(self.core.body.operation(builtin, &arguments, result_type(builtin, object), call.loc))
    }

    fn pointer_argument(&mut self, call: Call, index: usize, pointee: Type) -> Outcome {
        let any = self.argument(call, index, Type::VOID_POINTER)?;
        let ty = self.core.unit.types.pointer(pointee);
        Some(self.expressions().convert(any, ty))
    }

    /// The first argument, which alone may point into a named address space.
    fn object_argument(&mut self, call: Call, pointee: Type) -> Outcome {
        let space = self.core.unit.types.pointee_address_space(self.core.body.type_of(call.arguments[0]));
        if space.is_empty() {
            return self.pointer_argument(call, 0, pointee);
        }
        let pointer = self.core.unit.types.pointer(pointee.with(space));
        Some(self.expressions().convert(call.arguments[0], pointer))
    }

    fn generic_atomic(&mut self, builtin: Builtin, call: Call) -> Outcome {
        let roles = roles(builtin, true);
        let loc = call.loc;
        let object = self.atomic_object(call, roles.len() + 1)?;
        let size = self.core.unit.types.size(object)?;
        for (index, _) in (1..).zip(roles).filter(|(_, role)| !matches!(role, Role::Weak | Role::Order)) {
            let types = &self.core.unit.types;
            if types.pointee(self.core.body.type_of(call.arguments[index])).and_then(|ty| types.size(ty)) != Some(size)
            {
                return self.refuse_call(call, &format!("size mismatch in argument {} of {{}}", index + 1));
            }
        }

        let Some(integer) = self.core.unit.types.integer_of_size(size, false) else {
            return self.library_atomic(builtin, call, size);
        };
        let whole = self.core.unit.types.vary(integer, |variant| variant.may_alias = true);
        let mut arguments = vec![self.object_argument(call, whole)?];
        let mut destination = None;
        for (index, role) in (1..).zip(roles) {
            if matches!(role, Role::Value | Role::Result) {
                let buffer = self.buffer_type(call.arguments[index], integer);
                let pointer = self.pointer_argument(call, index, buffer)?;
                let place = self.expressions().dereference(pointer, loc);
                if *role == Role::Value {
                    arguments.push(self.expressions().value(place))
                } else {
                    destination = Some(place)
                }
            } else {
                arguments.push(call.arguments[index]);
            }
        }
        let result = self.direct_atomic(builtin, Call { arguments: &arguments, ..call })?;
        let Some(destination) = destination else { return Some(result) };
        let stored = self.expressions().assign(destination, result, loc);
        Some(self.expressions().convert(stored, Type::VOID))
    }

    /// The type as which a generic form reads or writes the value behind `pointer`. It assumes no alignment, but a
    /// sanitizer checks that of the pointer's type, unless the pointer is an address such as that of a packed member.
    fn buffer_type(&mut self, pointer: ExprId, integer: Type) -> Type {
        let is_address = matches!(self.core.body[pointer].kind, ExprKind::AddressOf(_));
        let is_checked = self.core.sanitizes(Sanitizers::ALIGNMENT) && !is_address;
        let types = &mut self.core.unit.types;
        let mut ty = integer;
        let mut align = 1;
        if is_checked && let Some(pointee) = types.pointee(self.core.body.type_of(pointer)) {
            align = types.align(pointee);
            // A report names this type.
            if matches!(types.kind(pointee), TypeKind::Int(_)) {
                ty = pointee.unqualified();
            }
        }
        types.vary(ty, |variant| {
            variant.may_alias = true;
            variant.align = Some(align);
        })
    }

    /// An operation on an object of an odd size, which libatomic does under a lock.
    fn library_atomic(&mut self, builtin: Builtin, call: Call, size: u64) -> Outcome {
        let mut arguments = vec![
            self.core.body.constant(size.into(), Type::ULONG, call.loc),
            self.argument(call, 0, Type::VOID_POINTER)?,
        ];
        for (index, role) in (1..).zip(roles(builtin, true)).filter(|(_, role)| **role != Role::Weak) {
            arguments.push(self.argument(
                call,
                index,
                if *role == Role::Order { Type::INT } else { Type::VOID_POINTER },
            )?);
        }
        let parameters: Vec<_> = arguments.iter().map(|&argument| self.core.body.type_of(argument)).collect();
        let name = self.core.text(call.name).to_owned();
        let function = self.library().support_function(&name, result_type(builtin, Type::VOID), &parameters, call.loc);
        Some(self.calls().call(function, &mut arguments, call.loc))
    }

    fn compare_and_swap(&mut self, call: Call, yields_value: bool) -> Outcome {
        let given = self.leading::<3>(call)?;
        let loc = call.loc;
        let call = Call { arguments: &given, ..call };
        let object = self.atomic_object(call, 3)?;
        let expected = self.atomic_operand(
            call,
            1,
            if self.core.unit.types.class(object).is_scalar() { object } else { Type::INT },
        )?;
        let (assignment, local) = self.core.body.stash(expected);
        let place = self.core.body.local_place(local, loc);
        let [strong, order] = [0, SEQUENTIAL].map(|value| self.core.body.constant(value.into(), Type::INT, loc));
        let arguments = &[given[0], self.expressions().address_of(place, loc), given[2], strong, order, order];
        let exchange = self.direct_atomic(Builtin::AtomicCompareExchange, Call { arguments, ..call })?;
        let done = self.core.body.sequence(assignment, exchange);
        let seen = self.core.body.local_value(local, loc);
        Some(if yields_value { self.core.body.sequence(done, seen) } else { done })
    }

    fn lock_free(&mut self, call: Call, always: bool) -> Outcome {
        let mut arguments = self.typed(call, [Type::ULONG, Type::VOID_POINTER])?;
        let types = &self.core.unit.types;
        let loc = call.loc;
        let pointee = types.pointee(self.core.body.type_of(call.arguments[1])).filter(|&ty| !types.is_void(ty));
        let is_aligned = |size: u128| {
            self.core
                .body
                .bits_of(arguments[1])
                .map_or(pointee.is_some_and(|ty| u128::from(types.align(ty)) >= size), |at| at % size == 0)
        };

        match self.core.body.bits_of(arguments[0]) {
            Some(size @ (1 | 2 | 4 | 8)) if is_aligned(size) => Some(self.core.body.constant(1, Type::BOOL, loc)),
            Some(_) if always => Some(self.core.body.constant(0, Type::BOOL, loc)),
            None if always => self.refuse_call(call, "non-constant argument 1 to {}"),
            _ => {
                let function = self.library().support_function(
                    "__atomic_is_lock_free",
                    Type::BOOL,
                    &[Type::ULONG, Type::VOID_POINTER],
                    loc,
                );
                Some(self.calls().call(function, &mut arguments, loc))
            }
        }
    }
}
