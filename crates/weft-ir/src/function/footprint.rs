//! How much memory functions take, counted from their tables.

use super::body::{BlockData, Case, EdgeData, Function, SlotData};
use super::instruction::ValueData;
use crate::entities::Value;
use crate::opcode::Op;
use crate::signature::Signature;

/// In bytes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Usage {
    pub live: usize,
    /// Held, whether live, dead or never used.
    pub reserved: usize,
}

impl Usage {
    fn count<T>(&mut self, live: usize, reserved: usize) {
        self.live += live * size_of::<T>();
        self.reserved += reserved * size_of::<T>();
    }
}

#[derive(Clone, Debug, Default)]
pub struct Footprint {
    pub functions: usize,
    pub instructions: usize,
    /// Instructions, parameters and constants, with the operands that they hold themselves.
    pub values: Usage,
    /// Longer operand vectors, block parameters and edge arguments.
    pub operand_lists: Usage,
    pub blocks: Usage,
    /// With the blocks' lists of them.
    pub edges: Usage,
    /// Signatures, cases, slots, the index of constants, and each function's own record.
    pub tables: Usage,
    /// How many operand lists there are of each size class: up to 1, 2, 4, 8 and 16 entries, and longer.
    pub list_classes: [usize; 6],
}

impl Footprint {
    /// The function must be compact, which leaves its tables of values, blocks and edges no spare room.
    pub fn add(&mut self, func: &Function) {
        let (instructions, blocks) = (func.all_instructions().count(), func.blocks().count());
        (self.functions, self.instructions) = (self.functions + 1, self.instructions + instructions);
        let edges = || func.blocks().flat_map(|block| func.outgoing(block));
        let pooled = func.all_instructions().filter(|&value| func.op(value).arity().is_none());
        let lengths = (pooled.map(|value| func.operands(value).len()))
            .chain(func.blocks().map(|block| func.parameters(block).len()))
            .chain(edges().map(|&edge| func.arguments(edge).len()));
        for length in lengths.filter(|&length| length != 0) {
            self.operand_lists.count::<Value>(length.next_power_of_two(), 0);
            self.list_classes[(length.next_power_of_two().ilog2() as usize).min(5)] += 1;
        }
        self.operand_lists.count::<Value>(0, func.value_lists.capacity());
        let live_values = func.values.values().filter(|data| data.op != Op::Forward).count();
        self.values.count::<ValueData>(live_values, func.value_count());
        self.blocks.count::<BlockData>(blocks, func.block_count());
        self.edges.count::<EdgeData>(edges().count(), func.edge_count());
        self.edges.count::<u32>(2 * edges().count(), func.edge_lists.capacity());
        let cases = func.case_tables.iter().map(|cases| cases.len()).sum();
        self.tables.count::<Function>(1, 1);
        self.tables.count::<Case>(cases, cases);
        self.tables.count::<Signature>(func.signatures.len(), func.signatures.capacity());
        self.tables.count::<SlotData>(func.slots.len(), func.slots.len());
        self.tables.count::<u128>(func.wide_constants.len(), func.wide_constants.capacity());
        self.tables.count::<u8>(func.constants.len() * size_of::<Value>(), func.constants.allocation_size());
    }

    pub fn rows(&self) -> [(&'static str, Usage); 5] {
        let Footprint { values, operand_lists, blocks, edges, tables, .. } = *self;
        [
            ("values", values),
            ("operand lists", operand_lists),
            ("blocks", blocks),
            ("edges", edges),
            ("other tables", tables),
        ]
    }
}
