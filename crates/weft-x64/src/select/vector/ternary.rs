//! `vpternlog`, which computes any function of three bits from its truth table.
//!
//! ```text
//! %t = xor %a, %b
//! %r = xor %t, %c            vpternlogd $0x96, %c, %b, %a
//! ```

use smallvec::{SmallVec, smallvec};
use weft_ir::{Op, Type, Value};
use weft_mach::Operand;

use super::mask_registers::has_mask_registers;
use super::operand;
use crate::select::parts::context::Context;
use crate::select::parts::opcodes::sized;
use crate::table::Op as X;
use crate::table::Width::{W32, W64};

/// The truth tables of the three inputs themselves.
const INPUT_TABLES: [u8; 3] = [0xf0, 0xcc, 0xaa];
/// How many operations one instruction stands for, at most.
const MOST_OPERATIONS: usize = 8;

/// Some `and`, `or` and `xor`, and the values that they read.
#[derive(Clone)]
struct Tree {
    operations: SmallVec<[Value; MOST_OPERATIONS]>,
    leaves: SmallVec<[Value; 4]>,
}

/// Selects a logical operation together with those that only it uses, if there are any, and says whether it did.
pub fn try_select(cx: &mut Context<'_>, value: Value) -> bool {
    let ty = cx.func.ty(value);
    if ty.bytes() < 16 || !has_mask_registers(cx.func, ty.divided_into(Type::I32)) {
        return false;
    }
    let mut tree = Tree::grow(cx, value);
    if tree.operations.len() < 2 || tree.leaves.is_empty() || tree.is_and_not(cx) {
        return false;
    }

    // The first input is overwritten, so it had better be one that dies here. Only the last can be in memory.
    tree.leaves.sort_by_key(|&leaf| {
        let is_in_memory = cx.func.is_constant(leaf) || operand::is_foldable(cx, leaf);
        (is_in_memory, cx.matcher.uses().count(leaf) > 1)
    });
    while tree.leaves.len() < INPUT_TABLES.len() {
        tree.leaves.insert(0, tree.leaves[0]);
    }
    let table = Operand::Imm(tree.truth_table(cx, value).into());

    let [first, second, third] = [0, 1, 2].map(|index| tree.leaves[index]);
    let form = sized(X::Vpternlog.of(if ty.lane().bytes() == 8 { W64 } else { W32 }), ty.bytes());
    let (form, third) =
        if third == second { (form, cx.reg(third).into()) } else { operand::or_broadcast(cx, third, form, 3) };
    let operands = [cx.reg(first).into(), cx.reg(second).into(), third, table];
    cx.define(value, form, &operands);
    true
}

/// The same bits before any cast that nothing else uses.
fn uncast(cx: &Context<'_>, value: Value) -> Value {
    let func = cx.func;
    let is_cast = func.op(value) == Op::VectorBitcast && func.ty(func.operand(value, 0)).is_vector();
    if is_cast && cx.matcher.is_absorbable(value) { func.operand(value, 0) } else { value }
}

fn is_all_ones(cx: &Context<'_>, value: Value) -> bool {
    cx.func.as_splat_bits(value) == Some(cx.func.ty(value).lane().mask())
}

impl Tree {
    fn grow(cx: &Context<'_>, root: Value) -> Tree {
        let mut tree = Tree { operations: SmallVec::new(), leaves: smallvec![root] }.taking_in(cx, root);
        while let Some(larger) = tree.larger(cx) {
            tree = larger;
        }
        tree
    }

    /// With more operations, and few enough leaves. Taking in one may add a leaf that the next removes again.
    fn larger(&self, cx: &Context<'_>) -> Option<Tree> {
        let fits = |tree: &Tree| tree.leaves.len() <= INPUT_TABLES.len();
        for first in self.with_one_more(cx) {
            if fits(&first) {
                return Some(first);
            }
            if let Some(second) = first.with_one_more(cx).find(fits) {
                return Some(second);
            }
        }
        None
    }

    fn with_one_more(&self, cx: &Context<'_>) -> impl Iterator<Item = Tree> {
        let can_take_in = |&leaf: &Value| {
            let is_logic = matches!(cx.func.lane_op(leaf), Some(Op::And | Op::Or | Op::Xor));
            is_logic && cx.matcher.is_absorbable(leaf) && self.operations.len() < MOST_OPERATIONS
        };
        self.leaves.iter().copied().filter(can_take_in).map(|leaf| self.taking_in(cx, leaf))
    }

    /// The tree in which this leaf is an operation.
    fn taking_in(&self, cx: &Context<'_>, operation: Value) -> Tree {
        let mut tree = self.clone();
        tree.operations.push(operation);
        tree.leaves.retain(|leaf| *leaf != operation);
        for operand in cx.func.operands(operation) {
            let leaf = uncast(cx, operand);
            if !tree.leaves.contains(&leaf) && !is_all_ones(cx, leaf) {
                tree.leaves.push(leaf);
            }
        }
        tree
    }

    /// Whether it is what `pandn` does, which overwrites nothing.
    fn is_and_not(&self, cx: &Context<'_>) -> bool {
        let [root, inner] = self.operations[..] else { return false };
        let is_complement = cx.func.lane_op(inner) == Some(Op::Xor) && is_all_ones(cx, cx.func.operand(inner, 1));
        cx.func.lane_op(root) == Some(Op::And) && is_complement
    }

    fn truth_table(&self, cx: &Context<'_>, value: Value) -> u8 {
        if !self.operations.contains(&value) {
            return self.leaves.iter().position(|&leaf| leaf == value).map_or(u8::MAX, |input| INPUT_TABLES[input]);
        }
        let [left, right] = [0, 1].map(|index| self.truth_table(cx, uncast(cx, cx.func.operand(value, index))));
        match cx.func.lane_op(value) {
            Some(Op::And) => left & right,
            Some(Op::Or) => left | right,
            _ => left ^ right,
        }
    }
}
