//! Removes the second names of values: copies, and the parameters of blocks with one way in.

use crate::flow::Arrivals;
use crate::mir::{Function, Opcode, Operand, Reg, Role};

pub struct Aliases(Vec<Reg>);

impl Aliases {
    /// Also turns undefined values into floating ones, which cost nothing to keep, and renames edge arguments.
    /// Operands of instructions are left for [`Aliases::resolve`].
    pub fn new(func: &mut Function, arrivals: &Arrivals) -> Aliases {
        let mut aliases = Aliases((0..func.virtuals.len()).map(Reg::from_index).collect());
        // Definitions come before uses in this order, so every chain is one link long.
        for block in func.blocks.keys() {
            if let [only] = arrivals.at(block) {
                let arguments = std::mem::take(&mut func.blocks[only.from].edges[only.edge as usize].arguments);
                for (parameter, argument) in
                    std::mem::take(&mut func.blocks[block].parameters).into_iter().zip(arguments)
                {
                    aliases.add(func, parameter, argument);
                }
            }
            for position in func.blocks[block].insts.clone() {
                let inst = func.code.insts[position as usize];
                if !inst.opcode.is_pseudo() {
                    continue;
                }
                match (inst.opcode, func.code.operands(inst)) {
                    (Opcode::COPY, &[Operand::Reg(to), Operand::Reg(from)]) => aliases.add(func, to, from),
                    (Opcode::BIND, &[Operand::Extra(undefined, Role::Def)]) => {
                        func.virtuals[undefined.index()].floating = Some(inst);
                        func.code.insts[position as usize].opcode = Opcode::COPY;
                    }
                    _ => {}
                }
            }
        }
        let arguments = func.blocks.values_mut().flat_map(|data| &mut data.edges).flat_map(|edge| &mut edge.arguments);
        for argument in arguments {
            *argument = aliases.resolve(*argument);
        }
        widen_arguments(func, arrivals);
        aliases
    }

    fn add(&mut self, func: &mut Function, name: Reg, of: Reg) {
        let value = self.resolve(of);
        self.0[name.index()] = value;
        debug_assert_eq!(func.virtuals[name.index()].class, func.virtuals[value.index()].class, "copy across classes");
        widen(func, value, name);
        func.virtuals[value.index()].is_confined |= func.virtuals[name.index()].is_confined;
    }

    #[inline]
    pub fn resolve(&self, name: Reg) -> Reg {
        self.0[name.index()]
    }
}

/// Makes `value` as wide as `reader`, and tells whether it grew. A floating value is as wide as its instruction.
fn widen(func: &mut Function, value: Reg, reader: Reg) -> bool {
    let wanted = func.virtuals[reader.index()].bytes;
    let data = &mut func.virtuals[value.index()];
    let grows = data.bytes < wanted && data.floating.is_none();
    if grows {
        data.bytes = wanted;
    }
    grows
}

fn widen_arguments(func: &mut Function, arrivals: &Arrivals) {
    let mut columns = vec![None; func.virtuals.len()];
    let mut pending = Vec::new();
    for (block, data) in &func.blocks {
        for (column, &parameter) in (0u32..).zip(&data.parameters) {
            columns[parameter.index()] = Some((block, column));
            pending.push(parameter);
        }
    }
    while let Some(parameter) = pending.pop() {
        let Some((block, column)) = columns[parameter.index()] else { continue };
        for arrival in arrivals.at(block) {
            let argument = func.blocks[arrival.from].edges[arrival.edge as usize].arguments[column as usize];
            if widen(func, argument, parameter) {
                pending.push(argument);
            }
        }
    }
}
