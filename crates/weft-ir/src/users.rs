//! Who uses each value: a flat index, built in two walks when a pass needs it and never updated.

use crate::entities::{Block, Edge, Value};
use crate::function::Function;
use cranelift_entity::EntityRef;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum User {
    /// Listed once for each operand that it uses the value as.
    Instruction(Value),
    /// The edge passes the value to this parameter of its target.
    Argument(Edge, Value),
}

impl User {
    /// The block in which, or at whose end, the value is needed.
    pub fn block(self, func: &Function) -> Option<Block> {
        match self {
            User::Instruction(user) => func.block_of(user),
            User::Argument(edge, _) => Some(func.source(edge)),
        }
    }
}

pub struct Users {
    starts: Vec<u32>,
    users: Vec<User>,
}

impl Users {
    pub fn new(func: &Function) -> Users {
        let mut starts = Users::counts(func);
        let mut total = 0;
        for start in &mut starts {
            total += *start;
            *start = total;
        }
        starts.push(total);
        let mut users = vec![User::Instruction(Value::new(0)); total as usize];
        Users::for_each(func, |value, user| {
            starts[value.index()] -= 1;
            users[starts[value.index()] as usize] = user;
        });
        Users { starts, users }
    }

    /// Only how often each value is used, by its number.
    pub fn counts(func: &Function) -> Vec<u32> {
        let mut counts = vec![0; func.value_count()];
        func.for_each_operand(|_, operand| counts[operand.index()] += 1);
        func.for_each_argument(|argument| counts[argument.index()] += 1);
        counts
    }

    /// Visits every use in the function without building an index.
    #[inline]
    pub fn for_each(func: &Function, mut visit: impl FnMut(Value, User)) {
        func.for_each_operand(|user, operand| visit(operand, User::Instruction(user)));
        for block in func.blocks() {
            let parameters = func.parameters(block);
            for &edge in if parameters.is_empty() { &[] } else { func.incoming(block) } {
                for (argument, &parameter) in func.arguments(edge).zip(parameters) {
                    visit(argument, User::Argument(edge, parameter));
                }
            }
        }
    }

    /// Empty for a value made after the index.
    #[inline]
    pub fn of(&self, value: Value) -> &[User] {
        match self.starts.get(value.index()..value.index() + 2) {
            Some(&[start, end]) => &self.users[start as usize..end as usize],
            _ => &[],
        }
    }
}
