//! The `asm` statement.

use weft_ir::{self as ir, InlineAsm, Op, Value};

use super::asm_goto::with_stubs;
use super::lowerer::Lowerer;
use crate::lower::emit::asm_operands::{Operands, matched_outputs};
use crate::lower::emit::register_variables;
use crate::lower::source::Source;
use crate::lower::value::Rvalue;
use crate::tree::{Asm, AsmOperand, ExprId};
use crate::types::LocalId;

/// The register variables that a statement has read, so that two mentions of one are seen to be one value.
#[derive(Default)]
struct ReadVariables(Vec<(LocalId, Rvalue)>);

impl ReadVariables {
    /// The value of an operand, for which `read` is called unless it is a register variable that has been read.
    fn value_of(&mut self, source: &Source<'_>, operand: ExprId, read: impl FnOnce() -> Rvalue) -> Rvalue {
        let Some((local, _)) = register_variables::named_by(source, operand) else { return read() };
        let ReadVariables(known) = self;
        if let Some(&(_, value)) = known.iter().find(|&&(other, _)| other == local) {
            return value;
        }

        let value = read();
        known.push((local, value));
        value
    }
}

impl Lowerer<'_> {
    pub(super) fn inline_asm(&mut self, asm: &Asm) {
        let location = self.emit.code.location;
        let operands = self.evaluate_operands(asm);
        let (mut described, mut inputs) = operands.describe();
        for input in &mut inputs {
            *input = self.emit.renewed(*input);
        }

        let mut template = asm.template.clone();
        if !asm.labels.is_empty() {
            template = with_stubs(self.source.options.target.assembly, asm, operands.count(), described.len());
            described.push(ir::AsmOperand {
                constraint: "rm".into(),
                ty: ir::Type::I32,
                is_output: true,
                in_memory: false,
            });
        }

        let touches_memory =
            described.iter().any(|operand| operand.in_memory) || asm.clobbers.iter().any(|name| name == "memory");
        let sets_global_register =
            asm.outputs.iter().any(|output| register_variables::global_named_by(&self.source, output.expr).is_some());
        let lowered = InlineAsm {
            template,
            pure: !asm.volatile && !touches_memory && !sets_global_register,
            verbatim: asm.basic,
            operands: described,
            clobbers: asm.clobbers.clone(),
        };
        self.emit.code.location = location;
        let results = self.emit.code.inline_asm_results(lowered, &inputs);

        operands.store_outputs(&mut self.emit, &results);
        if asm.volatile && asm.labels.is_empty() {
            self.landmarks.may_have_left(&self.emit.code);
        }
        if let Some(&stub_number) = results.last() {
            self.go_to_chosen_label(asm, stub_number);
        }
    }

    fn evaluate_operands(&mut self, asm: &Asm) -> Operands {
        let source = self.source;
        let mut operands = Operands::default();
        let mut variables = ReadVariables::default();

        for (number, output) in asm.outputs.iter().enumerate() {
            let place = self.place(output.expr);
            let ty = self.body[output.expr].ty;
            operands.add_output(&mut self.emit, constraint(&source, output), place, ty, is_matched(asm, number));
        }

        for input in &asm.inputs {
            let expr = &self.body[input.expr];
            if expr.kind.is_place() {
                let place = self.place(input.expr);
                operands.add_memory_input(&mut self.emit, constraint(&source, input), place, expr.ty);
            } else {
                let value = variables.value_of(&source, input.expr, || self.value(input.expr));
                operands.add_input(&mut self.emit, constraint(&source, input), value, expr.ty);
            }
        }

        for (number, output) in asm.outputs.iter().enumerate() {
            if output.constraint.contains('+') {
                operands.add_implied_input(&mut self.emit, number, is_matched(asm, number), |emit, place, ty| {
                    variables.value_of(&source, output.expr, || emit.load(place, ty))
                });
            }
        }
        operands
    }

    fn go_to_chosen_label(&mut self, asm: &Asm, stub_number: Value) {
        for (number, &label) in (1..).zip(&asm.labels) {
            let is_taken = self.emit.code.with_immediate(Op::Eq, stub_number, number);
            let taken = self.emit.code.add_block();
            let onward = self.emit.code.add_block();
            self.landmarks.decision(&self.emit.code, is_taken, self.emit.code.location);
            self.emit.code.branch(is_taken, taken.into(), onward.into(), None);

            self.emit.code.enter(taken);
            let destination = self.label_destination(label);
            self.go_to(destination);

            self.emit.code.enter(onward);
        }
    }
}

/// Whether an input asks to be in the same place as this output.
fn is_matched(asm: &Asm, output: usize) -> bool {
    asm.inputs.iter().any(|input| matched_outputs(&input.constraint).any(|number| number == output))
}

/// Without `=` and `+`. A register variable's register takes the place of letters that allow it; for others the value
/// is moved.
fn constraint(source: &Source<'_>, operand: &AsmOperand) -> String {
    let assembly = source.options.target.assembly;
    let text = &operand.constraint;
    let plain = text.replace(['=', '+'], "");
    let local = register_variables::named_by(source, operand.expr);
    let global = register_variables::global_named_by(source, operand.expr);
    let Some(register) = local.map(|(_, register)| register).or(global) else { return plain };

    // Nothing needs putting in the frame pointer that was just read from it.
    let is_frame = register == assembly.frame_pointer
        && local.is_some_and(|(local, _)| register_variables::mirrors_register(source, local));
    let has_its_place = text.contains('@') || matched_outputs(text).next().is_some();
    if is_frame || has_its_place || !(assembly.satisfies)(register, text) {
        return plain;
    }

    let early = if text.contains('&') { "&" } else { "" };
    format!("{early}{{{}}}", (assembly.register_name)(register))
}
