//! A compiler for a tiny language, from its text to an executable.
//!
//! ```sh
//! cargo run --example tiny -- examples/primes.tiny primes && ./primes
//! ```
//!
//! Every value is a 64-bit integer, and a variable exists from its first assignment.
//!
//! ```text
//! function   = "fn" NAME "(" NAME,* ")" block
//! block      = "{" statement* "}"
//! statement  = "if" expression block ("else" block)? | "while" expression block
//!            | "return" expression ";" | "print" expression ";" | NAME "=" expression ";"
//! expression = operands joined by  == != < <=  + -  * / %
//! operand    = NUMBER | NAME | NAME "(" expression,* ")" | "(" expression ")"
//! ```

use std::collections::HashMap;
use std::error::Error;
use std::process::ExitCode;

use weft::{Builder, Label, Module, Object, Op, Operand, Options, Type};

type Outcome<T = ()> = Result<T, Box<dyn Error>>;

/// With their precedences; comparisons have the lowest.
#[rustfmt::skip]
const OPERATORS: [(&str, u8, Op); 9] = [
    ("==", 1, Op::Eq), ("!=", 1, Op::Ne), ("<", 1, Op::SLt), ("<=", 1, Op::SLe),
    ("+", 2, Op::Add), ("-", 2, Op::Sub),
    ("*", 3, Op::Mul), ("/", 3, Op::SDiv), ("%", 3, Op::SRem),
];

fn main() -> ExitCode {
    let [source, output] = &std::env::args().skip(1).collect::<Vec<_>>()[..] else {
        eprintln!("usage: tiny SOURCE EXECUTABLE");
        return ExitCode::FAILURE;
    };
    let compiled = std::fs::read_to_string(source).map_err(Into::into).and_then(|text| compile(source, &text, output));
    compiled.inspect_err(|error| eprintln!("{source}: {error}")).map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}

fn compile(name: &str, text: &str, output: &str) -> Outcome {
    let options = Options::new(&["-O2"])?;
    let mut module = Module::new(name, &options);
    let mut tokens = Tokens::new(text);
    while !tokens.peek().is_empty() {
        function(&mut module, &mut tokens)?;
    }

    let mut main = module.define("main", &[], Some(Type::I32))?;
    let callee = main.function(&symbol("main", 0));
    let result = main.call(callee, &[], Some(Type::I64));
    let status = main.convert(Op::Trunc, result, Type::I32);
    main.ret(Some(status));
    main.finish()?;

    Ok(Object::link(&[module.object()?], output, &options)?)
}

/// It cannot clash with the C library's names, and lets the linker refuse a call with too few or too many arguments.
fn symbol(name: &str, arguments: usize) -> String {
    format!("tiny.{name}.{arguments}")
}

fn function(module: &mut Module, tokens: &mut Tokens<'_>) -> Outcome {
    tokens.expect("fn")?;
    let name = tokens.name()?;
    tokens.expect("(")?;
    let mut parameters = Vec::new();
    while tokens.continues_list(parameters.len())? {
        parameters.push(tokens.name()?);
    }
    let code = module.define(&symbol(name, parameters.len()), &vec![Type::I64; parameters.len()], Some(Type::I64))?;
    let mut body = Body { code, tokens, variables: HashMap::new() };
    for (index, name) in parameters.into_iter().enumerate() {
        let argument = body.code.parameter(body.code.entry(), index);
        body.assign(name, argument);
    }
    body.block()?;
    let zero = body.code.int(Type::I64, 0);
    body.code.ret(Some(zero));
    Ok(body.code.finish()?)
}

/// Emits code as it parses.
struct Body<'a, 'text> {
    code: Builder<'a>,
    tokens: &'a mut Tokens<'text>,
    /// Each lives in a slot, which the optimizer turns into registers.
    variables: HashMap<&'text str, Operand>,
}

impl<'text> Body<'_, 'text> {
    fn assign(&mut self, name: &'text str, value: Operand) {
        let slot = *self.variables.entry(name).or_insert_with(|| self.code.slot(8));
        self.code.store(slot, value);
    }

    fn block(&mut self) -> Outcome {
        self.tokens.expect("{")?;
        while !self.tokens.eat("}") {
            self.statement()?;
        }
        Ok(())
    }

    fn statement(&mut self) -> Outcome {
        match self.tokens.name()? {
            "if" => return self.choice(),
            "while" => return self.repetition(),
            "return" => {
                let value = self.expression(0)?;
                self.code.ret(Some(value));
                let unreachable = self.code.block(&[]);
                self.code.switch_to(unreachable);
            }
            "print" => {
                let value = self.expression(0)?;
                let printf = self.code.function("printf");
                let format = self.code.string(b"%ld\n");
                self.code.call_variadic(printf, &[format, value], Some(Type::I32));
            }
            name => {
                self.tokens.expect("=")?;
                let value = self.expression(0)?;
                self.assign(name, value);
            }
        }
        self.tokens.expect(";")
    }

    fn choice(&mut self) -> Outcome {
        let join = self.code.block(&[]);
        self.guarded_block(join)?;
        if self.tokens.eat("else") {
            self.block()?;
        }
        self.code.jump(join, &[]);
        self.code.switch_to(join);
        Ok(())
    }

    fn repetition(&mut self) -> Outcome {
        let head = self.code.block(&[]);
        self.code.jump(head, &[]);
        self.code.switch_to(head);
        self.guarded_block(head)
    }

    /// A condition, and a block that leads to `next`. What is emitted afterwards runs if the condition is false.
    fn guarded_block(&mut self, next: Label) -> Outcome {
        let value = self.expression(0)?;
        let zero = self.code.int(Type::I64, 0);
        let condition = self.code.apply(Op::Ne, &[value, zero]);
        let if_true = self.code.block(&[]);
        let if_false = self.code.block(&[]);
        self.code.branch(condition, if_true, if_false);
        self.code.switch_to(if_true);
        self.block()?;
        self.code.jump(next, &[]);
        self.code.switch_to(if_false);
        Ok(())
    }

    fn expression(&mut self, above: u8) -> Outcome<Operand> {
        let mut left = self.operand()?;
        while let Some(&(_, precedence, op)) = OPERATORS.iter().find(|row| row.1 > above && self.tokens.eat(row.0)) {
            let right = self.expression(precedence)?;
            left = self.code.apply(op, &[left, right]);
            if precedence == 1 {
                left = self.code.convert(Op::ZExt, left, Type::I64);
            }
        }
        Ok(left)
    }

    fn operand(&mut self) -> Outcome<Operand> {
        if let Ok(number) = self.tokens.peek().parse::<i64>() {
            self.tokens.advance();
            return Ok(self.code.int(Type::I64, number.into()));
        } else if self.tokens.eat("(") {
            let value = self.expression(0)?;
            return self.tokens.expect(")").map(|()| value);
        }
        let name = self.tokens.name()?;
        if !self.tokens.eat("(") {
            let Some(&slot) = self.variables.get(name) else {
                return self.tokens.fail(&format!("'{name}' is not set"));
            };
            return Ok(self.code.load(Type::I64, slot));
        }
        let mut arguments = Vec::new();
        while self.tokens.continues_list(arguments.len())? {
            arguments.push(self.expression(0)?);
        }
        let callee = self.code.function(&symbol(name, arguments.len()));
        Ok(self.code.call(callee, &arguments, Some(Type::I64)))
    }
}

struct Tokens<'text> {
    /// With their lines.
    list: Vec<(usize, &'text str)>,
    next: usize,
}

impl<'text> Tokens<'text> {
    fn new(text: &'text str) -> Self {
        let mut list = Vec::new();
        for (number, line) in (1..).zip(text.lines()) {
            let mut rest = line.split('#').next().unwrap_or_default().trim();
            while let Some(first) = rest.chars().next() {
                let length = match rest.find(|it: char| !it.is_alphanumeric() && it != '_') {
                    Some(0) if ["==", "!=", "<="].iter().any(|pair| rest.starts_with(pair)) => 2,
                    Some(0) => first.len_utf8(),
                    word => word.unwrap_or(rest.len()),
                };
                list.push((number, &rest[..length]));
                rest = rest[length..].trim_start();
            }
        }
        Tokens { list, next: 0 }
    }

    /// Empty at the end.
    fn peek(&self) -> &'text str {
        self.list.get(self.next).map_or("", |token| token.1)
    }

    fn advance(&mut self) -> &'text str {
        let token = self.peek();
        self.next += 1;
        token
    }

    fn eat(&mut self, token: &str) -> bool {
        self.peek() == token && self.advance() == token
    }

    fn expect(&mut self, token: &str) -> Outcome {
        if self.eat(token) { Ok(()) } else { self.fail(&format!("expected '{token}'")) }
    }

    fn name(&mut self) -> Outcome<&'text str> {
        if self.peek().starts_with(char::is_alphabetic) { Ok(self.advance()) } else { self.fail("expected a name") }
    }

    /// Whether a list in parentheses has another item after this many.
    fn continues_list(&mut self, count: usize) -> Outcome<bool> {
        match self.eat(")") {
            false if count > 0 => self.expect(",").map(|()| true),
            has_ended => Ok(!has_ended),
        }
    }

    fn fail<T>(&self, message: &str) -> Outcome<T> {
        let line = self.list.get(self.next).or(self.list.last()).map_or(1, |token| token.0);
        Err(format!("line {line}: {message}").into())
    }
}

#[test]
fn the_sample_prints_its_primes() {
    let folder = tempfile::tempdir().unwrap();
    let program = folder.path().join("primes");
    compile("primes.tiny", include_str!("primes.tiny"), program.to_str().unwrap()).unwrap();
    let printed = String::from_utf8(std::process::Command::new(program).output().unwrap().stdout).unwrap();
    assert_eq!(printed.replace('\n', " "), "2 3 5 7 11 13 17 19 23 29 31 37 41 43 47 21 ");
}

#[test]
fn a_fault_has_its_line() {
    let error = compile("bad.tiny", "fn main() {\n  print x;\n}", "unwritten").unwrap_err();
    assert_eq!(error.to_string(), "line 2: 'x' is not set");
}
