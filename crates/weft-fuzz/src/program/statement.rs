//! Random statements, but for loops and switches.

use weft_ir::{Access, Function, Instruction, Op, Signature, SlotData, Type, Value};

use super::body::{Body, SAFE_INDEXES, Storage};
use super::expression::is_ordinary;
use super::style::Statement;

/// Deeper loops would take too many steps.
const DEEPEST_LOOPS: u32 = 3;

impl Body<'_> {
    /// A few, fewer as the function's allowance runs out.
    pub fn statements(&mut self) {
        for _ in 0..self.pick(&[0, 1, 1, 1, 2, 2, 3, 5]) {
            self.statement();
        }
    }

    pub fn statement(&mut self) {
        if self.statements_left == 0 {
            return if self.random.bool() {
                self.set_flag()
            };
        }
        self.statements_left -= 1;
        match self.pick(&self.shared.style.statements) {
            statement if self.is_quiet && statement.writes_memory() => self.set_flag(),
            Statement::Loop | Statement::Tangle if self.loop_depth == DEEPEST_LOOPS => self.store(),
            Statement::Assign => {
                if let Some(variable) = self.writable_variable(|_| true) {
                    self.values[variable] = self.value(self.type_of(variable));
                }
            }
            Statement::SetFlag => self.set_flag(),
            Statement::Store => self.store(),
            Statement::BlockOperation => self.block_operation(),
            Statement::Atomic => self.atomic().into_iter().for_each(|old| self.keep(old)),
            Statement::Note => {
                let ty = self.number_type();
                let value = self.value(ty);
                self.note(value);
            }
            Statement::Call => self.random.choice(&self.shared.functions).into_iter().for_each(|it| self.call(it)),
            Statement::Fold => self.call_fold(),
            Statement::Idiom => self.idiom(),
            Statement::If => self.if_else(),
            Statement::GuardedIndex => self.guarded_index(),
            Statement::GuardedPointer => self.guarded_pointer(),
            Statement::Escape => self.escape(),
            Statement::Switch => self.switch(),
            Statement::Loop => self.counted_loop(),
            Statement::Sweep => self.sweep(),
            Statement::Tangle => self.tangle(),
            Statement::Scope => self.scope(),
            Statement::ArrayLoop if self.loop_depth > 0 => self.store(),
            Statement::ArrayLoop => self.array_loop(),
            Statement::Vectors => self.vectors(),
            Statement::ReuseCell => self.reuse_cell(),
            Statement::WriteBeforeEnd => self.write_before_end(),
            Statement::Unwind => self.unwind(),
            Statement::Check => self.check(),
        }
    }

    fn set_flag(&mut self) {
        if let Some(variable) = self.writable_variable(Type::is_int) {
            self.values[variable] = self.func.int(self.type_of(variable), self.random.i64(0..4));
        }
    }

    /// Puts a number in some variable.
    pub fn keep(&mut self, value: Value) {
        if let Some(variable) = self.writable_variable(|ty| ty != Type::PTR) {
            self.values[variable] = self.convert(value, self.type_of(variable));
        }
    }

    /// Makes a value, and the moment, count toward the program's result.
    pub fn note(&mut self, value: Value) {
        let digest = self.digest(value);
        let note = self.func.address(self.shared.note, 0);
        self.at().call(&Signature::returning(Type::I64), note, &[digest]);
    }

    fn call(&mut self, callee: &Function) {
        let types: Vec<Type> = callee.parameters(callee.entry()).iter().map(|&it| callee.ty(it)).collect();
        let is_restrict = |index: usize| callee.restrict_parameters >> index & 1 != 0;
        let arguments: Vec<Value> = (0..).zip(types).map(|(index, ty)| self.argument(ty, is_restrict(index))).collect();
        let address = self.func.address(callee.symbol, 0);
        for result in self.call_that_may_unwind(&callee.signature, address, &arguments) {
            self.keep(result);
        }
        for (_, &argument) in arguments.iter().enumerate().filter(|it| is_restrict(it.0)) {
            self.note(argument);
        }
    }

    /// A `restrict` parameter mostly gets a copy that nothing else points to. Otherwise the trial run is the judge.
    pub fn argument(&mut self, ty: Type, is_restrict: bool) -> Value {
        if !is_restrict || self.chance(25) {
            return if ty != Type::PTR && self.chance(30) { self.constant(ty) } else { self.value(ty) };
        }
        let size = SAFE_INDEXES * self.shared.pointee.bytes();
        let slot = self.func.slots.push(SlotData::new(size.into(), self.shared.pointee.bytes()));
        let copy = self.func.slot_address(slot, 0);
        let original = self.value(ty);
        let length = self.func.int(Type::I64, size.into());
        self.at().block_operation(Op::MemCopy, copy, original, length, Access::PLAIN);
        copy
    }

    pub fn results_of(&mut self, call: Value, signature: &Signature) -> Vec<Value> {
        match signature.results[..] {
            [_] => vec![call],
            _ => (0..).zip(&signature.results).map(|(index, &ty)| self.at().project(ty, call, index)).collect(),
        }
    }

    pub fn only_if(&mut self, condition: Value, then: impl FnOnce(&mut Self)) {
        let mut after = self.new_join();
        let inside = self.func.add_block();
        let [_, past] = self.at().branch(condition, inside, after.block);
        self.arrive(&mut after, past);
        self.block = inside;
        then(self);
        self.jump_to(&mut after);
        self.resume_at(after);
    }

    fn if_else(&mut self) {
        let mut otherwise = self.new_join();
        let mut after = self.new_join();
        let has_else = self.random.bool();
        for _ in 0..self.pick(&[1, 1, 1, 2, 3]) {
            let condition = self.condition();
            self.jump_if(condition, if has_else { &mut otherwise } else { &mut after });
        }
        self.statements();
        self.jump_to(&mut after);
        if has_else {
            self.resume_at(otherwise);
            self.statements();
            self.jump_to(&mut after);
        } else {
            self.func.remove_block(otherwise.block);
        }
        self.resume_at(after);
    }

    /// Accesses that would fault if they ran before their test.
    fn guarded_index(&mut self) {
        let index =
            self.any_variable(is_ordinary).map(|variable| self.values[variable]).expect("the first is ordinary");
        let is_safe = self.at().with_immediate(Op::ULt, index, SAFE_INDEXES.into());
        self.only_if(is_safe, |body| {
            body.indexes.push(index);
            let value = body.load();
            body.keep(value);
            body.statements();
            body.indexes.pop();
        });
    }

    fn guarded_pointer(&mut self) {
        let condition = self.condition();
        let pointer = self.value(Type::PTR);
        let null = self.func.int(Type::PTR, 0);
        let pointer = self.at().select(condition, pointer, null);
        self.statements();
        let exists = self.at().binary(Op::Ne, pointer, null);
        self.only_if(exists, |body| {
            let value = body.digest(pointer);
            body.keep(value);
        });
    }

    /// A conditional return, break or continue.
    fn escape(&mut self) {
        let condition = self.condition();
        let innermost = self.escapes.len() - 1;
        let target = self.random.usize(..=innermost).max(self.random.usize(..=innermost));
        let mut join = self.escapes.remove(target);
        self.jump_if(condition, &mut join);
        self.escapes.insert(target, join);
    }

    /// Statements with an array of their own.
    fn scope(&mut self) {
        let storage = self.pick(&[Storage::Slot, Storage::Slot, Storage::DynamicStack, Storage::Heap]);
        let is_dynamic = storage == Storage::DynamicStack;
        let stack = is_dynamic.then(|| self.at().emit(Instruction::new(Op::StackSave, Type::PTR), &[]));
        let array = self.local_array(false, storage);
        self.store();
        self.statements();
        let access = self.access(array.element, None);
        let first = self.at().load(array.element, array.base, 0, access);
        self.keep(first);
        self.arrays.pop();
        if storage == Storage::Heap {
            return self.release(array.base);
        }
        let (op, operand) = stack.map_or((Op::EndLifetime, array.base), |stack| (Op::StackRestore, stack));
        self.at().statement(op, &[operand]);
    }
}
