//! Computes `int` counters in 64 bits, so that indexing by them needs no sign extension in each round.
//!
//! A *web* is a set of 32-bit parameters and of sums and products that promise not to overflow, linked by their
//! operands. Each member's wide twin is then exactly its sign extension. A web is widened if it carries a
//! value round a loop, and the extensions that this saves run more often than those its inputs need.
//! Cost: one walk to find the extensions, and the size of the webs.

use super::nest::Nest;
use crate::changed::Changed;
use crate::context::Context;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use weft_ir::{Block, Builder, Frequencies, Function, Instruction, Op, Promises, Type, Value};

struct Member {
    value: Value,
    /// Another member of its web; the web's representative names itself.
    link: u32,
    /// Of a representative: the extensions saved less those added, by frequency.
    balance: f32,
    loops: bool,
}

struct Webs<'a> {
    nest: &'a Nest,
    frequencies: &'a Frequencies,
    members: Vec<Member>,
    numbers: FxHashMap<Value, u32>,
}

pub fn widen_counters(func: &mut Function, cx: &mut Context<'_>) -> Changed {
    let is_extension = |func: &Function, value| {
        matches!(func.op(value), Op::SExt | Op::ZExt)
            && func.ty(value) == Type::I64
            && func.ty(func.operand(value, 0)) == Type::I32
            && matches!(func.op(func.operand(value, 0)), Op::Param | Op::Add | Op::Sub | Op::Mul)
    };
    let extensions: Vec<Value> = func.all_instructions().filter(|&value| is_extension(func, value)).collect();
    let any_signed = extensions.iter().any(|&value| func.op(value) == Op::SExt);
    let Some(nest) = any_signed.then(|| Nest::prepare(func, cx)).flatten() else { return Changed::Nothing };
    let frequencies = cx.analyses.frequencies(func);
    let mut webs = Webs { nest: &nest, frequencies: &frequencies, members: Vec::new(), numbers: FxHashMap::default() };
    let (signed, unsigned): (Vec<Value>, Vec<Value>) =
        extensions.into_iter().filter(|&it| func.block_of(it).is_some()).partition(|&it| func.op(it) == Op::SExt);
    signed.iter().for_each(|&extension| webs.grow(func, func.operand(extension, 0)));
    // A zero extension of a 32-bit result is free, but not that of a wide one's low half.
    signed.iter().for_each(|&extension| webs.credit(func, extension, 1.0));
    unsigned.iter().for_each(|&extension| webs.credit(func, extension, -1.0));
    let chosen = webs.choose(cx);
    if chosen.is_empty() {
        return Changed::Nothing;
    }
    rewrite(func, &frequencies, &chosen, &signed);
    Changed::Instructions
}

/// The values that a member is computed from, each with the block where it is needed.
fn inputs(func: &Function, member: Value) -> SmallVec<[(Value, Block); 4]> {
    let block = func.block_of(member).expect("a member is in a block");
    if func.op(member) == Op::Param {
        func.incoming(block).iter().map(|&edge| (func.argument_for(edge, member), func.source(edge))).collect()
    } else {
        func.operands(member).map(|operand| (operand, block)).collect()
    }
}

/// Where an input is extended: at the end of this block, or if none, right where it is needed.
fn colder_home(func: &Function, frequencies: &Frequencies, input: Value, needed_in: Block) -> Option<Block> {
    func.block_of(input).filter(|&home| frequencies.of(home) < frequencies.of(needed_in))
}

impl Webs<'_> {
    fn may_join(&self, func: &Function, value: Value) -> bool {
        let is_in_loop = func.block_of(value).is_some_and(|block| self.nest.loops.of(block).is_some());
        let steps = |operand: Value| {
            let home = func.block_of(value).and_then(|block| self.nest.loops.of(block));
            home.is_some_and(|home| self.nest.is_outside(func, home, operand))
        };
        is_in_loop
            && match func.op(value) {
                Op::Param => true,
                Op::Add | Op::Sub | Op::Mul => {
                    func.promises(value).contains(Promises::NSW) && func.operands(value).any(steps)
                }
                _ => false,
            }
    }

    fn representative(&mut self, mut number: u32) -> usize {
        while self.members[number as usize].link != number {
            let above = self.members[number as usize].link;
            self.members[number as usize].link = self.members[above as usize].link;
            number = above;
        }
        number as usize
    }

    fn admit(&mut self, func: &Function, value: Value) -> u32 {
        *self.numbers.entry(value).or_insert_with(|| {
            let is_header = func.block_of(value).is_some_and(|block| self.nest.loops.is_header(block));
            let link = self.members.len() as u32;
            self.members.push(Member { value, link, balance: 0.0, loops: is_header && func.op(value) == Op::Param });
            link
        })
    }

    fn grow(&mut self, func: &Function, root: Value) {
        let mut next = self.members.len();
        if self.may_join(func, root) {
            self.admit(func, root);
        }
        while let Some(member) = self.members.get(next) {
            for (input, needed_in) in inputs(func, member.value) {
                let web = self.representative(next as u32);
                if self.may_join(func, input) {
                    let number = self.admit(func, input);
                    let other = self.representative(number);
                    if other != web {
                        self.members[other].link = web as u32;
                        self.members[web].balance += self.members[other].balance;
                        self.members[web].loops |= self.members[other].loops;
                    }
                } else if !func.is_constant(input) {
                    let place = colder_home(func, self.frequencies, input, needed_in).unwrap_or(needed_in);
                    self.members[web].balance -= self.frequencies.of(place);
                }
            }
            next += 1;
        }
    }

    fn credit(&mut self, func: &Function, extension: Value, sign: f32) {
        if let (Some(&number), Some(block)) = (self.numbers.get(&func.operand(extension, 0)), func.block_of(extension))
        {
            let web = self.representative(number);
            self.members[web].balance += sign * self.frequencies.of(block);
        }
    }

    fn choose(&mut self, cx: &mut Context<'_>) -> Vec<Value> {
        let mut verdicts = vec![None; self.members.len()];
        let mut chosen = Vec::new();
        for number in 0..self.members.len() {
            let web = self.representative(number as u32);
            let Member { balance, loops, .. } = self.members[web];
            if *verdicts[web].get_or_insert_with(|| loops && balance > 0.0 && cx.spend("counters widened")) {
                chosen.push(self.members[number].value);
            }
        }
        chosen
    }
}

fn rewrite(func: &mut Function, frequencies: &Frequencies, members: &[Value], extensions: &[Value]) {
    let all_inputs: Vec<_> = members.iter().map(|&member| inputs(func, member)).collect();
    let (placeholder, mut twins) = (func.undef(Type::I64), FxHashMap::default());
    for &member in members {
        let twin = match (func.op(member), func.block_of(member)) {
            (Op::Param, Some(block)) => func.add_parameter(block, Type::I64),
            (op, _) => Builder::before(func, member).arithmetic(op, Promises::NSW, &[placeholder, placeholder]),
        };
        twins.insert(member, twin);
    }
    for (&member, inputs) in members.iter().zip(all_inputs) {
        let (twin, block) = (twins[&member], func.block_of(member).expect("a member is in a block"));
        let is_parameter = func.op(member) == Op::Param;
        for (index, (input, needed_in)) in inputs.into_iter().enumerate() {
            let wide = match (twins.get(&input), func.as_i64(input)) {
                (Some(&twin), _) => twin,
                (_, Some(number)) => func.int(Type::I64, number),
                _ if func.op(input) == Op::Undef => placeholder,
                _ => {
                    let home = colder_home(func, frequencies, input, needed_in).or(is_parameter.then_some(needed_in));
                    let next = home.map_or(twin, |home| func.end_of(home));
                    Builder::before(func, next).convert(Op::SExt, Type::I64, input)
                }
            };
            if is_parameter {
                func.push_argument(func.incoming(block)[index], wide);
            } else {
                func.set_operand(twin, index, wide);
            }
        }
    }
    for &extension in extensions {
        if let Some(&twin) = twins.get(&func.operand(extension, 0)) {
            func.replace(extension, twin);
        }
    }
    let mut joins = Vec::new();
    for &member in members {
        match (func.op(member), func.block_of(member)) {
            (Op::Param, Some(block)) => {
                let first = func.first(block).expect("a finished block");
                let low_half = Builder::before(func, first).convert(Op::Trunc, Type::I32, twins[&member]);
                func.replace(member, low_half);
                joins.push(block);
            }
            _ => func.rewrite(member, Instruction::new(Op::Trunc, Type::I32), &[twins[&member]]),
        }
    }
    joins.sort_unstable();
    joins.dedup();
    joins.into_iter().for_each(|block| func.retain_parameters(block, |_| true));
}
