//! Writing the matcher: one function for each root operation, one block in it for each way to match a rule.
//!
//! The generated code calls a `Rewriter` and a `Root` that the including crate supplies.

use crate::parse::{Operation, Rule, Term};
use std::collections::BTreeMap;

pub fn generate(rules: &[Rule], is_commutative: impl Fn(&str) -> bool) -> String {
    let mut bodies: BTreeMap<&str, String> = BTreeMap::new();
    for rule in rules {
        for pattern in orders(&rule.pattern, &is_commutative) {
            bodies.entry(&rule.pattern.op).or_default().push_str(&attempt(rule, &pattern));
        }
    }
    let head = "(rw: &mut impl Rewriter, root: &Root) -> Option<Value>";
    let mut code = format!("pub fn rewrite{head} {{\nmatch root.instruction.op {{\n");
    code.extend(bodies.keys().map(|op| format!("Op::{op} => rewrite_{}(rw, root),\n", op.to_lowercase())));
    code += "_ => None,\n}\n}\n";
    code.extend(bodies.iter().map(|(op, body)| format!("fn rewrite_{}{head} {{\n{body}None\n}}\n", op.to_lowercase())));
    code
}

/// The pattern with its commutative operands in each order that can occur: constants stand on the right.
fn orders(operation: &Operation, is_commutative: &impl Fn(&str) -> bool) -> Vec<Operation> {
    let mut lists: Vec<Vec<Term>> = vec![Vec::new()];
    for operand in &operation.operands {
        let choices = match operand {
            Term::Operation(inner) => orders(inner, is_commutative).into_iter().map(Term::Operation).collect(),
            other => vec![other.clone()],
        };
        lists = lists
            .iter()
            .flat_map(|list| choices.iter().map(|it| [&list[..], std::slice::from_ref(it)].concat()))
            .collect();
    }
    if let [left, right @ (Term::Variable(_) | Term::Operation(_))] = &operation.operands[..]
        && left != right
        && is_commutative(&operation.op)
    {
        lists.extend(lists.clone().into_iter().map(|list| list.into_iter().rev().collect()));
    }
    lists.into_iter().map(|operands| Operation { operands, ..operation.clone() }).collect()
}

fn promise_set(promises: &[String]) -> String {
    let spell = |name: &String| match name.as_str() {
        "*" => "root.instruction.promises()".to_owned(),
        _ => format!("Promises::{}", name.to_uppercase()),
    };
    promises.iter().map(spell).reduce(|all, next| format!("{all} | {next}")).unwrap_or("Promises::empty()".to_owned())
}

#[derive(Default)]
struct Attempt {
    code: String,
    bound: Vec<String>,
    constants: Vec<String>,
    temporaries: usize,
}

fn attempt(rule: &Rule, pattern: &Operation) -> String {
    let mut attempt = Attempt::default();
    for (index, operand) in pattern.operands.iter().enumerate() {
        if let Term::Operation(inner) = operand {
            attempt.require(&format!("root.ops[{index}] == Op::{}", inner.op));
        } else if !matches!(operand, Term::Variable(_)) {
            attempt.require(&format!("root.ops[{index}] == Op::Const"));
        }
    }
    attempt.require_promises("root.instruction.promises()", pattern);
    for (index, operand) in pattern.operands.iter().enumerate() {
        attempt.recognize(operand, &format!("root.operands[{index}]"));
    }
    attempt.code += "let ty = root.instruction.ty;\n";
    if let Some(condition) = &rule.condition {
        attempt.require(condition);
    }
    attempt.require(&format!("rw.permits({:?})", rule.name));
    let result = attempt.build(&rule.result, "ty");
    format!("'rule: {{\n{}return Some({result});\n}}\n", attempt.code)
}

impl Attempt {
    fn require(&mut self, condition: &str) {
        self.code += &format!("if !({condition}) {{ break 'rule; }}\n");
    }

    fn require_promises(&mut self, actual: &str, operation: &Operation) {
        if !operation.promises.is_empty() {
            self.require(&format!("{actual}.contains({})", promise_set(&operation.promises)));
        }
    }

    fn temporary(&mut self, expression: &str) -> String {
        self.temporaries += 1;
        self.code += &format!("let t{} = {expression};\n", self.temporaries);
        format!("t{}", self.temporaries)
    }

    /// A name's second occurrence must equal its first.
    fn bind(&mut self, name: &str, expression: &str) {
        if self.bound.iter().any(|known| known == name) {
            self.require(&format!("{name} == {expression}"));
        } else {
            self.code += &format!("let {name} = {expression};\n");
            self.bound.push(name.to_owned());
        }
    }

    fn recognize(&mut self, term: &Term, value: &str) {
        match term {
            Term::Variable(name) => self.bind(name, value),
            Term::Constant(name) => {
                self.code += &format!("let Some(bits) = rw.bits({value}) else {{ break 'rule }};\n");
                self.bind(name, "bits");
                self.constants.push(name.clone());
            }
            Term::Literal(text) => {
                self.require(&format!("rw.bits({value}).is_some_and(|it| it == {})", literal(text, "it.ty")))
            }
            Term::Computed(code) => panic!("a pattern cannot compute {{{code}}}"),
            Term::Operation(operation) => {
                self.require(&format!("rw.func().op({value}) == Op::{}", operation.op));
                self.require_promises(&format!("rw.func().promises({value})"), operation);
                if let Some(name) = &operation.name {
                    self.bind(name, value);
                }
                for (index, operand) in operation.operands.iter().enumerate() {
                    let inner = self.temporary(&format!("rw.func().operand({value}, {index})"));
                    self.recognize(operand, &inner);
                }
            }
        }
    }

    /// Returns the name of the value. `ty` is what a literal or a conversion has unless something tells otherwise.
    fn build(&mut self, term: &Term, ty: &str) -> String {
        match term {
            Term::Variable(name) | Term::Constant(name) if !self.constants.contains(name) => name.clone(),
            Term::Variable(code) | Term::Constant(code) | Term::Computed(code) => {
                let bits = self.temporary(&format!("Bits::from({code})"));
                self.temporary(&format!("rw.constant({bits})"))
            }
            Term::Literal(text) => self.build(&Term::Computed(literal(text, ty)), ty),
            Term::Operation(operation) => {
                let is_literal = |operand: &Term| matches!(operand, Term::Literal(_));
                let built: Vec<Option<String>> = operation
                    .operands
                    .iter()
                    .map(|operand| (!is_literal(operand)).then(|| self.build(operand, ty)))
                    .collect();
                let sibling = built.iter().skip(usize::from(operation.op == "Select")).flatten().next();
                let literal_type = sibling.map_or(ty.to_owned(), |sibling| format!("rw.ty({sibling})"));
                let pairs = operation.operands.iter().zip(built);
                let operands: Vec<String> =
                    pairs.map(|(operand, built)| built.unwrap_or_else(|| self.build(operand, &literal_type))).collect();
                let converted = operation.type_of.as_ref().map_or(ty.to_owned(), |name| format!("rw.ty({name})"));
                let op = &operation.op;
                let promises = promise_set(&operation.promises);
                self.temporary(&format!("rw.build(Op::{op}, {converted}, {promises}, &[{}])", operands.join(", ")))
            }
        }
    }
}

fn literal(text: &str, ty: &str) -> String {
    format!("Bits::{}({ty}, {text})", if text.contains('.') { "float" } else { "int" })
}
