//! Renumbering a function, which gives back the memory of all that was deleted.

use super::body::{Function, Label, Position};
use super::origins::Transplant;
use crate::entities::{Block, Slot, Value};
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
}

impl Compactor<'_> {
    #[inline]
    fn value(&mut self, old: Value) -> Value {
        self.values[old.index()].expand().unwrap_or_else(|| self.constant(old))
    }

    /// Constants are read from all over a function. Side by side, they stay in the processor's cache.
    fn gather_constants(&mut self, order: &[Block]) {
        let old = self.old;
        for value in order.iter().flat_map(|&block| old.instructions(block)) {
            old.operands(value)
                .filter(|&operand| old.is_constant(operand))
                .for_each(|constant| _ = self.value(constant));
        }
    }

    fn constant(&mut self, old: Value) -> Value {
        assert!(self.old.is_constant(old), "{old} is used where its definition does not reach");
        let mut key = self.old.key(old);
        if let Some((slot, _)) = self.old.as_slot_address(old) {
            let known = &mut self.slots[slot.index()];
            let slot = known.expand().unwrap_or_else(|| self.new.slots.push(self.old.slots[slot]));
            (*known, key.3) = (slot.into(), slot.as_u32());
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
        new.optimization = self.optimization.take();
        new.restrict_parameters = self.restrict_parameters;
        new.values.reserve(self.values.values().filter(|data| data.op != Op::Forward).count());
        new.blocks.reserve_exact(order.len() - 1);
        new.edges.reserve_exact(order.iter().map(|&block| self.outgoing(block).len()).sum());
        let mut blocks: Vec<Option<Block>> = vec![None; self.block_count()];
        for &block in &order {
            blocks[block.index()] = Some(if block == self.entry() { new.entry() } else { new.add_block() });
        }
        let renumbered = |block: Block| blocks[block.index()].expect("a reachable block");
        let (values, slots) = (vec![None.into(); self.value_count()], vec![None.into(); self.slots.len()]);
        let mut compactor = Compactor { old: self, new, values, slots };
        if self.is_large() {
            compactor.gather_constants(&order);
        }
        let mut operands = Vec::new();
        for &block in &order {
            let copy = renumbered(block);
            operands.clear();
            for (&parameter, index) in self.parameters(block).iter().zip(0..) {
                let twin = compactor.new.new_parameter(copy, self.ty(parameter), index);
                compactor.values[parameter.index()] = twin.into();
                operands.push(twin);
            }
            compactor.new.blocks[copy].parameters = compactor.new.value_lists.list_of(&operands);
            for value in self.instructions(block) {
                operands.clear();
                operands.extend(self.operands(value).map(|operand| compactor.value(operand)));
                let instruction = compactor.new.import_instruction(self, value);
                let twin = compactor.new.insert(Position::End(copy), instruction, &operands, self.location(value));
                compactor.values[value.index()] = twin.into();
            }
            for &edge in self.outgoing(block) {
                operands.clear();
                operands.extend(self.arguments(edge).map(|argument| compactor.value(argument)));
                let twin = compactor.new.add_edge(copy, renumbered(self.target(edge)), &operands);
                compactor.new.set_probability(twin, self.known_probability(edge));
            }
        }
        let Compactor { mut new, values, slots, .. } = compactor;
        if self.origins.is_some() {
            let copies: Vec<Value> = new.all_instructions().take_while(|_| self.is_for_debugger()).collect();
            let (value, slot) = (&|old: Value| values[old.index()].expand(), &|old: Slot| slots[old.index()].expand());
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
        new.revision.graph = self.revision.graph + 1;
        new.pruned_graph = new.revision.graph;
        *self = new;
    }
}
