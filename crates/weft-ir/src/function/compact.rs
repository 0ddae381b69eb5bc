//! Renumbering a function, which gives back the memory of all that was deleted.

use super::body::{EdgeData, Function, Label};
use super::instruction::ValueData;
use super::origins::Transplant;
use crate::entities::{Block, Edge, Slot, Value};
use crate::graph::reverse_postorder;
use cranelift_entity::EntityRef;
use cranelift_entity::packed_option::PackedOption;
use weft_ops::Op;

const LARGE: usize = 60_000;

struct Compactor<'a> {
    old: &'a Function,
    new: Function,
    values: Vec<PackedOption<Value>>,
    slots: Vec<PackedOption<Slot>>,
    /// Room for the list of values that is being renumbered.
    list: Vec<Value>,
}

impl Compactor<'_> {
    /// The new number of a value, which may have been replaced.
    #[inline(always)]
    fn value(&mut self, old: Value) -> Value {
        self.values[old.index()].expand().unwrap_or_else(|| self.replaced_or_constant(old))
    }

    fn replaced_or_constant(&mut self, old: Value) -> Value {
        let old = self.old.resolve(old);
        self.values[old.index()].expand().unwrap_or_else(|| self.constant(old))
    }

    #[inline]
    fn renumber_list(&mut self, old: impl Iterator<Item = Value>) {
        self.list.clear();
        for value in old {
            let new = self.value(value);
            self.list.push(new);
        }
    }

    fn copy_parameters(&mut self, block: Block, copy: Block) {
        if self.old.parameters(block).is_empty() {
            return;
        }
        self.list.clear();
        for (&parameter, index) in self.old.parameters(block).iter().zip(0..) {
            let twin = self.new.new_parameter(copy, self.old.ty(parameter), index);
            self.values[parameter.index()] = twin.into();
            self.list.push(twin);
        }
        self.new.blocks[copy].parameters = self.new.value_lists.list_of(&self.list);
    }

    /// Copies each record whole and mends its numbers, which costs half of what inserting the instruction would.
    fn copy_instructions(&mut self, block: Block, copy: Block) {
        let old = self.old;
        let mut previous = None;
        for value in old.instructions(block) {
            let mut data = old.values[value];
            if data.op.arity() != Some(3) {
                data.words[2] = Value::from_bits(self.new.import_instruction(old, value).aux);
            }
            if let Some(arity) = data.op.arity() {
                for operand in &mut data.words[..arity] {
                    *operand = self.value(*operand);
                }
            } else {
                self.renumber_list(old.stored_operands(value).iter().copied());
                *data.list_mut() = self.new.value_lists.list_of(&self.list);
            }

            let twin = self.new.values.push(ValueData {
                block: copy.into(),
                previous: previous.into(),
                next: None.into(),
                ..data
            });
            match previous {
                Some(previous) => self.new.values[previous].next = twin.into(),
                None => self.new.blocks[copy].first = twin.into(),
            }
            self.values[value.index()] = twin.into();
            previous = Some(twin);
        }
        self.new.blocks[copy].last = previous.into();
    }

    /// The new function has no index of edges to keep up, and no edits to count.
    #[inline]
    fn copy_edge(&mut self, edge: Edge, source: Block, target: Block) {
        let old = self.old;
        let mut data = EdgeData { source, target, ..old.edges[edge] };
        if old.arguments(edge).len() > 0 {
            self.renumber_list(old.arguments(edge));
            data.arguments = self.new.value_lists.list_of(&self.list);
        }

        let twin = self.new.edges.push(data);
        self.new.edge_lists.push(&mut self.new.blocks[source].outgoing, twin);
        self.new.edge_lists.push(&mut self.new.blocks[target].incoming, twin);
    }

    /// Constants are read from all over a function. Side by side, they stay in the processor's cache.
    fn gather_constants(&mut self, order: &[Block]) {
        let old = self.old;
        for value in order.iter().flat_map(|&block| old.instructions(block)) {
            for operand in old.operands(value).filter(|&operand| old.is_constant(operand)) {
                self.value(operand);
            }
        }
    }

    fn constant(&mut self, old: Value) -> Value {
        assert!(self.old.is_constant(old), "{old} is used where its definition does not reach");
        let mut key = self.new.import_key(self.old, old);
        if let Some((slot, _)) = self.old.as_slot_address(old) {
            let known = &mut self.slots[slot.index()];
            let slot = known.expand().unwrap_or_else(|| self.new.slots.push(self.old.slots[slot]));
            *known = slot.into();
            key.3 = slot.as_u32();
        }
        let new = self.new.add_constant(key);
        self.values[old.index()] = new.into();
        new
    }
}

impl Function {
    /// Whether its tables outgrow the processor's cache, so that their order decides what a walk costs.
    pub fn is_large(&self) -> bool {
        self.value_count() >= LARGE
    }

    /// Drops unreachable blocks, deleted values, and unused constants and slots, and numbers what is left
    /// in reverse postorder. Every number held outside becomes meaningless.
    pub fn compact(&mut self) {
        let order = reverse_postorder(self);
        let mut new = Function::new(self.target, self.symbol, self.signature.clone());
        new.flags = self.flags;
        new.features = self.features;
        new.code_options = self.code_options;
        new.sanitization = self.sanitization;
        new.optimization = self.optimization.take();
        new.profile = self.profile;
        new.restrict_parameters = self.restrict_parameters;
        new.values.reserve(self.values.values().filter(|data| data.op != Op::Forward).count());
        new.blocks.reserve_exact(order.len() - 1);
        new.edges.reserve_exact(order.iter().map(|&block| self.outgoing(block).len()).sum());
        let mut blocks: Vec<Option<Block>> = vec![None; self.block_count()];
        for &block in &order {
            blocks[block.index()] = Some(if block == self.entry() { new.entry() } else { new.add_block() });
        }
        let renumbered = |block: Block| blocks[block.index()].expect("a reachable block");
        let values = vec![None.into(); self.value_count()];
        let slots = vec![None.into(); self.slots.len()];
        let mut compactor = Compactor { old: self, new, values, slots, list: Vec::new() };
        if self.is_large() {
            compactor.gather_constants(&order);
        }
        for &block in &order {
            let copy = renumbered(block);
            compactor.copy_parameters(block, copy);
            compactor.copy_instructions(block, copy);
            for &edge in self.outgoing(block) {
                compactor.copy_edge(edge, copy, renumbered(self.target(edge)));
            }
        }

        let Compactor { mut new, values, slots, .. } = compactor;
        if self.origins.is_some() {
            let copies: Vec<Value> = new.all_instructions().take_while(|_| self.is_for_debugger()).collect();
            let value = &|old: Value| values[old.index()].expand();
            let slot = &|old: Slot| slots[old.index()].expand();
            new.adopt_origins(&Transplant { from: self, call: None, copies: &copies, value, slot });
        }
        let relabel = |label: &Label| Label { block: label.block.and_then(|block| blocks[block.index()]), ..*label };
        new.labels = self.labels.iter().map(relabel).collect();
        new.values.shrink_to_fit();
        new.value_lists.shrink_to_fit();
        new.edge_lists.shrink_to_fit();
        new.slots.shrink_to_fit();
        if let Some(rare) = &mut new.rare {
            rare.signatures.shrink_to_fit();
            rare.case_tables.shrink_to_fit();
        }
        new.revision.instructions = self.revision.instructions + 1;
        new.revision.graph = self.revision.graph + 1;
        new.pruned_graph = new.revision.graph;
        *self = new;
    }
}
