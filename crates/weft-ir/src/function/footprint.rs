//! How much memory functions take, counted from their tables.

use super::body::{BlockData, Case, EdgeData, Function, Label, RareTables, Scaffolding, SlotData};
use super::instruction::ValueData;
use crate::entities::{Edge, Value};
use crate::pool::{Entry, LONGEST_EXACT};
use crate::signature::ByValue;
use crate::usage::Usage;
use weft_ops::Op;

#[derive(Clone, Debug, Default)]
pub struct Footprint {
    pub functions: usize,
    /// Without block parameters and constants.
    pub instructions: usize,
    /// Instructions, parameters and constants, with the operands that they hold themselves.
    pub values: Usage,
    /// Longer operand vectors, block parameters and edge arguments, with the buffers that all functions share.
    pub operand_lists: Usage,
    pub blocks: Usage,
    /// With the blocks' lists of them.
    pub edges: Usage,
    /// Signatures, cases, slots, labels, and each function's own record.
    pub tables: Usage,
    /// How many operand lists have each length from 1 up. The last figure counts all the longer ones.
    pub list_lengths: [usize; LONGEST_EXACT + 1],
    /// How often operand storage has grown so far, and how often into a buffer that had been given back.
    pub buffer_requests: usize,
    pub buffer_reuses: usize,
}

impl Footprint {
    /// The functions must be compact, which leaves their tables of values, blocks and edges no spare room.
    pub fn of(functions: &Vec<Function>) -> Footprint {
        let mut footprint = Footprint::default();
        let spares = Value::spares();
        footprint.operand_lists.count::<Value>(0, spares.cells());
        footprint.buffer_requests = spares.requests;
        footprint.buffer_reuses = spares.reuses;
        drop(spares);
        footprint.edges.count::<Edge>(0, Edge::spares().cells());
        footprint.tables.count_vec(functions);
        for func in functions {
            footprint.add_code(func);
            footprint.add_tables(func);
        }
        footprint
    }

    fn add_list(&mut self, length: usize, cells: usize) {
        self.operand_lists.count::<Value>(cells, 0);
        if length > 0 {
            self.list_lengths[(length - 1).min(LONGEST_EXACT)] += 1;
        }
    }

    fn add_code(&mut self, func: &Function) {
        let values = &func.value_lists;
        let edges = &func.edge_lists;
        self.functions += 1;
        for value in func.all_instructions() {
            self.instructions += 1;
            if func.op(value).arity().is_none() {
                self.add_list(func.operands(value).len(), values.cells_of(func.values[value].list()));
            }
        }
        for block in func.blocks() {
            let data = &func.blocks[block];
            self.blocks.count::<BlockData>(1, 0);
            self.add_list(func.parameters(block).len(), values.cells_of(&data.parameters));
            self.edges.count::<Edge>(edges.cells_of(&data.incoming) + edges.cells_of(&data.outgoing), 0);
            for &edge in func.outgoing(block) {
                self.edges.count::<EdgeData>(1, 0);
                self.add_list(func.arguments(edge).len(), values.cells_of(&func.edges[edge].arguments));
            }
        }
        let live_values = func.values.values().filter(|data| data.op != Op::Forward).count();
        self.values.count::<ValueData>(live_values, func.value_count());
        self.operand_lists.count::<Value>(0, values.reserved_cells());
        self.blocks.count::<BlockData>(0, func.block_count());
        self.edges.count::<EdgeData>(0, func.edge_count());
        self.edges.count::<Edge>(0, edges.reserved_cells());
    }

    fn add_tables(&mut self, func: &Function) {
        let tables = &mut self.tables;
        tables.count::<SlotData>(func.slots.len(), func.slots.len());
        tables.count_vec::<Label>(&func.labels);
        for signature in func.rare().signatures.iter().chain([&func.signature]) {
            tables.count_vec::<ByValue>(&signature.by_value);
        }
        if let Some(rare) = &func.rare {
            tables.count::<RareTables>(1, 1);
            tables.count_vec(&rare.wide_constants);
            tables.count::<u8>(rare.vector_constants.item_count(), rare.vector_constants.item_count());
            tables.count::<u16>(rare.shuffles.item_count(), rare.shuffles.item_count());
            tables.count_vec(&rare.signatures);
            tables.count_vec(&rare.case_tables);
            tables.count_vec(&rare.assembly);
            for cases in &rare.case_tables {
                tables.count::<Case>(cases.len(), cases.len());
            }
            for asm in &rare.assembly {
                tables.count_vec(&asm.template);
            }
        }
        if let Some(Scaffolding { constants, removed, incoming_places }) = func.scaffolding.as_deref() {
            tables.count::<Scaffolding>(0, 1);
            tables.count::<u8>(0, removed.capacity() + constants.as_ref().map_or(0, |it| it.allocation_size()));
            tables.count::<u32>(0, incoming_places.capacity());
        }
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_records_stay_small() {
        assert_eq!([size_of::<ValueData>(), size_of::<BlockData>(), size_of::<EdgeData>()], [32, 28, 16]);
    }
}
