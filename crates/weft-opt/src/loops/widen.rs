//! Induction variable widening: computes `int` counters in 64 bits, so that indexing by them needs no sign extension in
//! each iteration.
//!
//! ```text
//! head(%i: i32):                         head(%wide: i64):
//!     %index = sext.i64 %i         =>        %place = ptr_add %p, %wide
//!     %place = ptr_add %p, %index            %wide_next = add nsw %wide, 1
//!     %next = add nsw %i, 1                  %next = trunc.i32 %wide_next
//! ```
//!
//! A *web* is a set of 32-bit parameters and of sums and products that promise not to overflow, linked by their
//! operands. Each member's wide twin is then exactly its sign extension. So a web covers more than add-recurrences: an
//! index that steps only under a condition is widened too. A web is widened if it carries a value round a loop, and the
//! extensions that this saves run more often than those its inputs need.
//!
//! Cost: one walk to find the extensions, and the size of the webs.

use super::nest::{Nest, may_have_loop};
use crate::changed::Changed;
use crate::context::Context;
use crate::limits::loops::INVARIANT_DEPTH;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use weft_ir::{Block, Builder, Frequencies, Function, Instruction, Loop, Op, Promises, Type, Value};

pub fn widen_counters(func: &mut Function, cx: &mut Context<'_>) -> Changed {
    if !may_have_loop(func) {
        return Changed::Nothing;
    }
    let all_extensions = func.instructions_where(|op| matches!(op, Op::SExt | Op::ZExt));
    let mut extensions: Vec<Value> = all_extensions.filter(|&value| is_extension(func, value)).collect();
    if extensions.iter().all(|&extension| func.op(extension) != Op::SExt) {
        return Changed::Nothing;
    }
    let Some(nest) = Nest::prepare(func, cx) else { return Changed::Nothing };
    // Some may have been unreachable.
    extensions.retain(|&extension| func.block_of(extension).is_some());

    let frequencies = cx.analyses.frequencies(func);
    let mut webs = Webs { nest: &nest, frequencies: &frequencies, members: Vec::new(), numbers: FxHashMap::default() };
    let (signed, unsigned): (Vec<Value>, Vec<Value>) = extensions.into_iter().partition(|&it| func.op(it) == Op::SExt);
    for &extension in &signed {
        webs.grow(func, func.operand(extension, 0));
    }
    for &extension in &signed {
        webs.credit(func, extension, 1.0);
    }
    // What was free on a narrow result takes an instruction on the low half of a wide one.
    if (func.target.costs.extends_for_free)(Op::ZExt, Type::I32) {
        for &extension in &unsigned {
            webs.credit(func, extension, -1.0);
        }
    }

    let members = webs.choose(cx);
    if members.is_empty() {
        return Changed::Nothing;
    }
    let twins = make_wide_twins(func, &frequencies, &members);
    for &extension in &signed {
        if let Some(&twin) = twins.get(&func.operand(extension, 0)) {
            func.replace(extension, twin);
        }
    }
    replace_by_low_halves(func, &members, &twins);
    Changed::Instructions
}

/// Whether it extends something that could be in a web.
fn is_extension(func: &Function, value: Value) -> bool {
    matches!(func.op(value), Op::SExt | Op::ZExt)
        && func.ty(value) == Type::I64
        && func.ty(func.operand(value, 0)) == Type::I32
        && matches!(func.op(func.operand(value, 0)), Op::Param | Op::Add | Op::Sub | Op::Mul)
}

/// An operand of a member, or an argument for it.
struct Input {
    value: Value,
    needed_in: Block,
}

impl Input {
    /// The input's own block, if it is better extended at the end of that than where it is needed.
    fn colder_home(&self, func: &Function, frequencies: &Frequencies) -> Option<Block> {
        func.block_of(self.value).filter(|&home| frequencies.of(home) < frequencies.of(self.needed_in))
    }
}

fn inputs(func: &Function, member: Value) -> SmallVec<[Input; 4]> {
    let block = func.block_of(member).expect("a member is in a block");
    if func.op(member) == Op::Param {
        let along = |&edge| Input { value: func.argument_for(edge, member), needed_in: func.source(edge) };
        func.incoming(block).iter().map(along).collect()
    } else {
        func.operands(member).map(|value| Input { value, needed_in: block }).collect()
    }
}

struct Member {
    value: Value,
    /// The number of another member of its web; the web's representative names itself.
    link: usize,
    /// Of a representative: the extensions saved less those added, by frequency.
    balance: f32,
    /// Of a representative: whether a member is a parameter of a loop's header.
    is_carried: bool,
}

/// The webs, as a union-find over their members.
struct Webs<'a> {
    nest: &'a Nest,
    frequencies: &'a Frequencies,
    members: Vec<Member>,
    numbers: FxHashMap<Value, usize>,
}

impl Webs<'_> {
    /// Whether it is a parameter in a loop, or arithmetic there with an invariant that promises not to overflow.
    fn may_join(&self, func: &Function, value: Value) -> bool {
        let Some(home) = func.block_of(value).and_then(|block| self.nest.loops.of(block)) else { return false };
        match func.op(value) {
            Op::Param => true,
            Op::Add | Op::Sub | Op::Mul => {
                let is_invariant = |operand| self.seems_invariant(func, home, operand, INVARIANT_DEPTH);
                func.promises(value).contains(Promises::NSW) && func.operands(value).any(is_invariant)
            }
            _ => false,
        }
    }

    /// Whether it is outside the loop or likely to be hoisted, as is the start of a row whose length is in a structure.
    fn seems_invariant(&self, func: &Function, of: Loop, value: Value, depth: u32) -> bool {
        let is_outside = |operand| self.nest.is_outside(func, of, operand);
        match func.op(value) {
            _ if is_outside(value) => true,
            Op::Load => is_outside(func.operand(value, 0)),
            Op::Add | Op::Sub | Op::Mul | Op::Shl if depth > 0 => {
                func.operands(value).all(|operand| self.seems_invariant(func, of, operand, depth - 1))
            }
            _ => false,
        }
    }

    /// Such a load is likely to be hoisted, and otherwise extends at no cost.
    fn is_fixed_load(&self, func: &Function, value: Value) -> bool {
        let home = func.block_of(value).and_then(|block| self.nest.loops.of(block));
        func.op(value) == Op::Load && home.is_some_and(|of| self.seems_invariant(func, of, value, 0))
    }

    fn representative(&mut self, mut number: usize) -> usize {
        while self.members[number].link != number {
            let above = self.members[number].link;
            self.members[number].link = self.members[above].link;
            number = above;
        }
        number
    }

    /// The value's number. A new member is a web of its own.
    fn admit(&mut self, func: &Function, value: Value) -> usize {
        *self.numbers.entry(value).or_insert_with(|| {
            let is_in_header = func.block_of(value).is_some_and(|block| self.nest.loops.is_header(block));
            let is_carried = is_in_header && func.op(value) == Op::Param;
            let number = self.members.len();
            self.members.push(Member { value, link: number, balance: 0.0, is_carried });
            number
        })
    }

    /// Both are representatives.
    fn merge(&mut self, web: usize, other: usize) {
        if other != web {
            self.members[other].link = web;
            self.members[web].balance += self.members[other].balance;
            self.members[web].is_carried |= self.members[other].is_carried;
        }
    }

    /// Admits the root and all that it is computed from, as far as they may join. Any other input costs an extension.
    fn grow(&mut self, func: &Function, root: Value) {
        let mut next = self.members.len();
        if self.may_join(func, root) {
            self.admit(func, root);
        }

        while let Some(member) = self.members.get(next) {
            for input in inputs(func, member.value) {
                let web = self.representative(next);
                if self.may_join(func, input.value) {
                    let number = self.admit(func, input.value);
                    let other = self.representative(number);
                    self.merge(web, other);
                } else if !func.is_constant(input.value) && !self.is_fixed_load(func, input.value) {
                    let place = input.colder_home(func, self.frequencies).unwrap_or(input.needed_in);
                    self.members[web].balance -= self.frequencies.of(place);
                }
            }
            next += 1;
        }
    }

    /// Counts the instructions that widening saves for an extension of a member.
    fn credit(&mut self, func: &Function, extension: Value, saved: f32) {
        let Some(&number) = self.numbers.get(&func.operand(extension, 0)) else { return };
        let block = func.block_of(extension).expect("an extension is in a block");
        let web = self.representative(number);
        self.members[web].balance += saved * self.frequencies.of(block);
    }

    /// The members of the webs that are worth widening.
    fn choose(&mut self, cx: &mut Context<'_>) -> Vec<Value> {
        let mut decisions = vec![None; self.members.len()];
        let mut chosen = Vec::new();
        for number in 0..self.members.len() {
            let web = self.representative(number);
            let Member { balance, is_carried, .. } = self.members[web];
            if *decisions[web].get_or_insert_with(|| is_carried && balance > 0.0 && cx.spend("counters widened")) {
                chosen.push(self.members[number].value);
            }
        }
        chosen
    }
}

/// Computes each member a second time, in 64 bits. Returns the twins, by member.
fn make_wide_twins(func: &mut Function, frequencies: &Frequencies, members: &[Value]) -> FxHashMap<Value, Value> {
    // A web has cycles, so all the twins are made before any gets its inputs.
    let placeholder = func.undef(Type::I64);
    let mut twins = FxHashMap::default();
    for &member in members {
        let twin = match func.op(member) {
            Op::Param => func.add_parameter(func.block_of(member).expect("a member is in a block"), Type::I64),
            op => Builder::before(func, member).arithmetic(op, Promises::NSW, &[placeholder, placeholder]),
        };
        twins.insert(member, twin);
    }

    for &member in members {
        let twin = twins[&member];
        let block = func.block_of(member).expect("a member is in a block");
        for (index, input) in inputs(func, member).iter().enumerate() {
            let wide = twins.get(&input.value).copied().unwrap_or_else(|| extend(func, frequencies, input, twin));
            if func.op(member) == Op::Param {
                func.push_argument(func.incoming(block)[index], wide);
            } else {
                func.set_operand(twin, index, wide);
            }
        }
    }
    twins
}

/// The sign extension of an input from outside the web, for the twin `user`.
fn extend(func: &mut Function, frequencies: &Frequencies, input: &Input, user: Value) -> Value {
    if let Some(number) = func.as_i64(input.value) {
        return func.int(Type::I64, number);
    }
    if func.op(input.value) == Op::Undef {
        return func.undef(Type::I64);
    }

    let next = match input.colder_home(func, frequencies) {
        Some(home) => func.end_of(home),
        None if func.op(user) == Op::Param => func.end_of(input.needed_in),
        None => user,
    };
    Builder::before(func, next).convert(Op::SExt, Type::I64, input.value)
}

/// Whatever still uses a member gets the low half of its twin.
fn replace_by_low_halves(func: &mut Function, members: &[Value], twins: &FxHashMap<Value, Value>) {
    let mut joins = Vec::new();
    for &member in members {
        let twin = twins[&member];
        if func.op(member) != Op::Param {
            func.rewrite(member, Instruction::new(Op::Trunc, Type::I32), &[twin]);
            continue;
        }

        let block = func.block_of(member).expect("a member is in a block");
        let first = func.first(block).expect("a finished block");
        let low_half = Builder::before(func, first).convert(Op::Trunc, Type::I32, twin);
        func.replace(member, low_half);
        joins.push(block);
    }

    joins.sort_unstable();
    joins.dedup();
    for block in joins {
        func.retain_parameters(block, |_| true);
    }
}
