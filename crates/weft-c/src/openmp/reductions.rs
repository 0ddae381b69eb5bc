//! Reductions. Each thread gathers in a copy that starts at the operator's identity, and at last adds that to the
//! original. An array is reduced element by element.

use weft_ir::FunctionFlags;

use super::builder::{Builder, Operand};
use super::clauses::{Item, Reduction, Roles, Section};
use super::directive::Directive;
use super::vocabulary::Construct;
use crate::constant::{float, wide};
use crate::tree::{BinaryOp, CompareOp, ExprId, Initializer, List, LocalFlags, StmtKind};
use crate::types::{ArrayLength, Class, LocalId, Type};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Operator {
    Arithmetic(BinaryOp),
    All,
    Any,
    Least,
    Greatest,
}

impl Operator {
    /// The one that OpenMP itself defines under this name for a class of types.
    fn predefined(name: &str, class: Class) -> Option<Operator> {
        Some(match name {
            // The copies hold what has been subtracted from zero, so they are added.
            "+" | "-" if class.is_arithmetic() => Operator::Arithmetic(BinaryOp::Add),
            "*" if class.is_arithmetic() => Operator::Arithmetic(BinaryOp::Mul),
            "&" if class == Class::Integer => Operator::Arithmetic(BinaryOp::And),
            "|" if class == Class::Integer => Operator::Arithmetic(BinaryOp::Or),
            "^" if class == Class::Integer => Operator::Arithmetic(BinaryOp::Xor),
            "&&" if class.is_arithmetic() => Operator::All,
            "||" if class.is_arithmetic() => Operator::Any,
            "min" if class.is_real() => Operator::Least,
            "max" if class.is_real() => Operator::Greatest,
            _ => return None,
        })
    }
}

pub fn is_predefined(name: &str, class: Class) -> bool {
    Operator::predefined(name, class).is_some()
}

fn reduction_of(item: &Item) -> &Reduction {
    item.reduction.as_ref().expect("the variable is in a reduction clause")
}

impl Builder<'_, '_> {
    /// The type of the objects that are combined, with their qualifiers.
    pub fn reduced_type(&mut self, item: &Item) -> Type {
        let ty = self.object_type(item.variable.object);
        let pointee = self.types().pointee(ty).filter(|_| reduction_of(item).section.is_some());
        self.types().innermost(pointee.unwrap_or(ty))
    }

    /// Declares the copy, and gives it its first value.
    pub fn begin_reduction(&mut self, item: &mut Item) {
        match reduction_of(item).section {
            Some(section) => self.declare_section(item, section),
            None => item.copy = Some(self.declare_copy(item.variable)),
        }
        let reduction = reduction_of(item);
        self.each_element(item, |this, original, copy| this.initialize_element(reduction, original, copy));
    }

    /// The private elements get a buffer. The name stands for an array or a pointer that has them at their old indices.
    fn declare_section(&mut self, item: &mut Item, section: Section) {
        let element = self.reduced_type(item).unqualified();
        let count = self.element_count(item);
        let length = ArrayLength::Variable(self.variable(count));
        let buffer_type = self.types().array(element, length);
        let buffer = self.temporary(buffer_type);
        self.declare(buffer);
        item.reduction.as_mut().expect("it has a section").buffer = Some(buffer);

        let mut address = self.address_of_local(buffer);
        if let Some(offset) = section.offset_in_bytes {
            // As a number, since it lies outside the buffer.
            let number = self.convert(address, Type::ULONG);
            let start = self.binary(BinaryOp::Sub, number, offset);
            address = self.convert(start, Type::VOID_POINTER);
        }
        let ty = self.object_type(item.variable.object);
        let local = self.hide(item.variable, ty);
        if self.types().class(ty) == Class::Array {
            self.refer(local, address);
        } else {
            self.declare(local);
            self.set(local, address);
        }
    }

    fn refer(&mut self, local: LocalId, address: ExprId) {
        self.body().locals[local].flags |= LocalFlags::ADDRESS_TAKEN;
        self.emit(StmtKind::Refer { local, address });
    }

    fn element_count(&mut self, item: &Item) -> ExprId {
        let element = self.reduced_type(item);
        let element_size = self.types().size(element).unwrap_or(1).max(1);
        let size = match reduction_of(item).section {
            Some(section) => section.size_in_bytes,
            None => self.size_of(self.object_type(item.variable.object)),
        };
        self.binary(BinaryOp::Div, size, element_size)
    }

    fn is_single_object(&mut self, item: &Item) -> bool {
        let ty = self.object_type(item.variable.object);
        reduction_of(item).section.is_none() && self.types().class(ty) != Class::Array
    }

    /// Has `write` deal with the place of each element in the original, and with that in the copy.
    fn each_element(&mut self, item: &Item, write: impl FnOnce(&mut Self, ExprId, ExprId)) {
        let reduction = reduction_of(item);
        let original = self.object(item.variable.object);
        let copy = self.place(reduction.buffer.or(item.copy).expect("the copy has been declared"));
        if self.is_single_object(item) {
            return write(self, original, copy);
        }

        let mut start = original.value(self);
        if let Some(offset) = reduction.section.and_then(|section| section.offset_in_bytes) {
            let first = self.element(start, Type::CHAR, offset);
            start = self.address(first);
        }
        let copy_start = self.address(copy);
        let ty = self.reduced_type(item);
        let count = self.element_count(item);
        self.count_up_to(count, |this, index| {
            let original = this.element(start, ty, index);
            let copy = this.element(copy_start, ty, index);
            write(this, original, copy);
        });
    }

    fn operator(&mut self, reduction: &Reduction, ty: Type) -> Operator {
        Operator::predefined(&reduction.operator, self.types().class(ty)).expect("the parser has checked the clause")
    }

    fn initialize_element(&mut self, reduction: &Reduction, original: ExprId, copy: ExprId) {
        let ty = self.type_of(copy).unqualified();
        let Some(custom) = reduction.custom else {
            let operator = self.operator(reduction, ty);
            let identity = self.identity(operator, ty);
            return self.store(copy, identity);
        };

        let Some(initializer) = custom.initializer else {
            let zero = self.temporary(ty);
            let cleared = self.body().initializers.push(Initializer { clear: true, items: List::EMPTY });
            self.emit(StmtKind::Declare { local: zero, initializer: Some(cleared) });
            let zero = self.place(zero);
            return self.copy(copy, zero);
        };
        let block = self.block(|this| {
            this.refer_to(custom.omp_priv, copy);
            if custom.reads_original {
                this.refer_to(custom.omp_orig, original);
            }
            this.append(initializer);
        });
        self.append(block);
    }

    fn refer_to(&mut self, local: LocalId, place: ExprId) {
        let address = self.address(place);
        self.refer(local, address);
    }

    fn identity(&mut self, operator: Operator, ty: Type) -> ExprId {
        match operator {
            Operator::Arithmetic(BinaryOp::Mul) | Operator::All => self.constant(1, Type::INT),
            Operator::Arithmetic(BinaryOp::And) => self.constant(u128::MAX, Type::INT),
            Operator::Arithmetic(_) | Operator::Any => self.constant(0, Type::INT),
            Operator::Least | Operator::Greatest => {
                let (least, greatest) = self.extremes(ty);
                self.constant(if operator == Operator::Least { greatest } else { least }, ty)
            }
        }
    }

    /// The bits of the least and the greatest value of a real type.
    fn extremes(&mut self, ty: Type) -> (u128, u128) {
        if let Some(integer) = self.types().integer(ty) {
            let numbers = &self.types().numbers;
            return (numbers.bits(&wide::least(integer), integer), numbers.bits(&wide::greatest(integer), integer));
        }
        let format = self.types().float_format(ty).expect("the type is real");
        let mut greatest = float::infinity(format);
        if self.check.core.options.function_flags.contains(FunctionFlags::FINITE_MATH_ONLY) {
            // The extended format spells out the leading bit of its significand.
            greatest -= if format.bits() == 80 { (1 << 63) + 1 } else { 1 };
        }
        (greatest | format.sign_bit(), greatest)
    }

    /// At the end of the construct that owns the copies.
    pub fn finish_reductions(&mut self, directive: &Directive) {
        let items: Vec<&Item> = directive.clauses.with_role(Roles::REDUCTION).collect();
        let is_alone = matches!(directive.owner(), Construct::Simd | Construct::Loop);
        if let [only] = items[..]
            && !is_alone
            && reduction_of(only).custom.is_none()
            && self.is_single_object(only)
        {
            return self.each_element(only, |this, original, copy| {
                let operator = this.operator(reduction_of(only), this.type_of(copy));
                this.update_atomically(original, |this, old| this.combined(operator, old, copy));
            });
        }

        let needs_lock = !is_alone && !items.is_empty();
        if needs_lock {
            self.run("GOMP_atomic_start", &[]);
        }
        for item in items {
            self.each_element(item, |this, original, copy| this.combine_element(reduction_of(item), original, copy));
        }
        if needs_lock {
            self.run("GOMP_atomic_end", &[]);
        }
    }

    fn combine_element(&mut self, reduction: &Reduction, original: ExprId, copy: ExprId) {
        let Some(custom) = reduction.custom else {
            let operator = self.operator(reduction, self.type_of(copy));
            let result = self.combined(operator, original, copy);
            return self.store(original, result);
        };
        let block = self.block(|this| {
            this.refer_to(custom.omp_out, original);
            this.refer_to(custom.omp_in, copy);
            this.append(custom.combiner);
        });
        self.append(block);
    }

    fn combined(&mut self, operator: Operator, left: ExprId, right: ExprId) -> ExprId {
        let ty = self.type_of(right).unqualified();
        let promoted = self.types().promoted(ty);
        let left = self.convert(left, promoted);
        let right = self.convert(right, promoted);
        match operator {
            Operator::Arithmetic(op) => self.binary(op, left, right),
            Operator::All => self.both(left, right),
            Operator::Any => self.either(left, right),
            Operator::Least => self.minimum(right, left),
            Operator::Greatest => {
                let is_greater = self.compare(CompareOp::Gt, right, left);
                self.choose(is_greater, right, left)
            }
        }
    }
}
