//! One loop, with its statements and the function around it.

use super::array::{Array, ELEMENTS, Element, Home};
use super::expression::{Scope, Variable};
use crate::dice::Dice;

const ARRAYS: usize = 4;

/// Heads that count `i` from 0 to just below `N`.
const RISING_HEADS: [&str; 6] = [
    "int i = 0; for (; i < N; i++)",
    "int i = 0; for (; i < N; i++)",
    "int i = 0; for (; i <= N - 1; i++)",
    "unsigned i = 0; for (; i < (unsigned)N; i++)",
    "word i = 0; for (; i != (word)N; i++)",
    "long i = 0; for (; i < N; i++)",
];
/// Heads that go through some of those values in other ways.
const OTHER_HEADS: [&str; 6] = [
    "int i = N - 1; for (; i >= 0; i--)",
    "word i = N; while (i--)",
    "int i = k; for (; i < N; i++)",
    "int i = 0; for (; i < N; i += 2)",
    "long i = N - 1; for (; i > 0; i -= 3)",
    "int i = 0; for (; i < N; i += step)",
];

pub(super) struct Kernel {
    seed: u64,
    dice: Dice,
    arrays: Vec<Array>,
    head: &'static str,
    stops_at_sentinel: bool,
    /// All that the loop assigns.
    variables: Vec<Variable>,
    /// Those of them that later statements may read.
    carried: Vec<Variable>,
}

impl Kernel {
    pub fn new(seed: u64) -> Kernel {
        let dice = Dice::new(seed);
        let elements = [dice.pick(&ELEMENTS), dice.pick(&ELEMENTS)];
        let element = || if dice.one_in(3) { elements[1] } else { elements[0] };
        let mut arrays: Vec<Array> = (0..ARRAYS).map(|index| Array::new(&dice, seed, index, element())).collect();

        let rises = !dice.one_in(4);
        let stops_at_sentinel = rises && dice.one_in(5);
        arrays[ARRAYS - 1].is_guarded = rises && dice.one_in(5);
        let head = dice.pick(if rises { &RISING_HEADS } else { &OTHER_HEADS });
        Kernel { seed, dice, arrays, head, stops_at_sentinel, variables: Vec::new(), carried: Vec::new() }
    }

    pub fn text(mut self) -> String {
        let seed = self.seed;
        let body = self.body();
        let fixed_n = if self.dice.one_in(4) { self.dice.pick(&[16, 64, 100, 256, 291]) } else { 0 };
        let bound = if fixed_n == 0 && self.dice.one_in(6) { "box->n" } else { "n" };
        let most = if fixed_n == 0 { "MOST_ITERATIONS".to_owned() } else { fixed_n.to_string() };
        let for_arrays = |part: &dyn Fn(&Array) -> String| self.arrays.iter().map(part).collect::<Vec<_>>();

        let mut text = format!("\n/* Seed {seed} */\n{}", for_arrays(&|array| array.definition(&most)).concat());
        let parameters = for_arrays(&Array::parameter).join(", ");
        text += &format!("static word run{seed}({parameters}, int n, int k, int step, struct Box *box) {{\n");
        if fixed_n != 0 {
            text += &format!("    n = {fixed_n};\n");
        }

        let mut result = if self.dice.one_in(2) { "(word)i" } else { "0ul" }.to_owned();
        for Variable { name, element, first } in &self.variables {
            text += &format!("    {} {name} = {first};\n", element.name);
            result = format!("({result} * 31 + {}({name}))", if element.is_real { "real_bits" } else { "" });
        }
        text += &format!("    {} {{\n{body}    }}\n    return {result};\n}}\n", self.head.replace('N', bound));

        let descriptions = for_arrays(&Array::description).join(", ");
        let stops = u8::from(self.stops_at_sentinel);
        text + &format!(
            "static const struct Kernel kernel{seed} = {{{seed}, run{seed}, {fixed_n}, {stops}, {{{descriptions}}}}};\n"
        )
    }

    fn body(&mut self) -> String {
        let mut statements = Vec::new();
        let is_pure_search = self.stops_at_sentinel && !self.dice.one_in(3);
        for _ in 0..if is_pure_search { 0 } else { self.dice.pick(&[1, 1, 1, 2, 2, 3]) } {
            statements.push(self.statement(false, 2));
        }
        if self.arrays[ARRAYS - 1].is_guarded && !is_pure_search {
            statements.push(format!("if ((int)i < k) {{ {} }}", self.statement(true, 1)));
        }
        if self.dice.one_in(if is_pure_search { 3 } else { 15 }) {
            statements.push(format!("if {} break;", self.scope(false).condition(0)));
        }
        let mut statements = self.dice.shuffled(statements);

        // The sentinel is the farthest element that the loop may touch.
        if self.stops_at_sentinel {
            let first = &self.arrays[0];
            let sentinel = first.at("i", if first.is_reversed { 0 } else { first.reach() });
            statements.insert(0, format!("if ({sentinel} {} SENTINEL) break;", self.dice.pick(&["==", "==", ">="])));
        }
        statements.iter().map(|statement| format!("        {statement}\n")).collect()
    }

    fn scope(&self, is_guarded: bool) -> Scope<'_> {
        Scope { dice: &self.dice, arrays: &self.arrays, carried: &self.carried, is_guarded }
    }

    fn variable(&mut self, element: Element) -> String {
        let name = format!("v{}", self.variables.len());
        self.variables.push(Variable { name: name.clone(), element, first: self.dice.pick(&["0", "1", "k", "-3"]) });
        name
    }

    fn any_element(&self) -> Element {
        self.arrays[self.dice.below(ARRAYS as u32) as usize].element
    }

    fn statement(&mut self, is_guarded: bool, depth: u32) -> String {
        match self.dice.below(15) {
            0..=2 if depth > 0 => {
                let condition = self.scope(is_guarded).condition(1);
                let then = self.statement(is_guarded, depth - 1);
                let otherwise = if self.dice.one_in(3) { self.statement(is_guarded, depth - 1) } else { String::new() };
                format!("if {condition} {{ {then} }} else {{ {otherwise} }}")
            }
            3..=5 => self.reduction(is_guarded),
            6 | 7 => self.selection(is_guarded),
            8 => self.recurrence(is_guarded),
            9 if self.dice.one_in(2) => self.stores_for_later(is_guarded),
            10 if depth > 1 => self.switch(is_guarded),
            _ => self.stores(is_guarded),
        }
    }

    fn switch(&mut self, is_guarded: bool) -> String {
        let value = self.scope(is_guarded).value(ELEMENTS[5], 1);
        let mask = self.dice.pick(&["", " & 3", " & 7", " & 0x1ff"]);
        let labels = ["case 0", "case 1", "case 2 ... 4", "case 6: case -1", "case 200 ... 300", "default"];

        let mut text = format!("switch ({value}{mask}) {{");
        for label in self.dice.shuffled(labels).into_iter().take(self.dice.within(2..=4) as usize) {
            let ending = if self.dice.one_in(5) { "" } else { " break;" };
            text += &format!(" {label}: {{ {} }}{ending}", self.statement(is_guarded, 0));
        }
        text + " }"
    }

    /// To one element, or to all the members of a structure.
    fn stores(&self, is_guarded: bool) -> String {
        let scope = self.scope(is_guarded);
        let writable = scope.usable_arrays().skip(self.stops_at_sentinel.into());
        let array = self.dice.any(writable).expect("the second array is not guarded");
        if array.stride < 2 || self.dice.one_in(4) {
            return format!("{} = {};", scope.element_of(array), scope.value(array.element, 2));
        }

        let are_alike = self.dice.one_in(2);
        let mut text = String::new();
        for member in self.dice.shuffled((0..array.stride).collect::<Vec<_>>()) {
            let target = array.at("i", member);
            let old = if array.element.is_real { target.clone() } else { format!("wrapping({target})") };
            let scaled = format!("{old} * {} + k", self.dice.within(2..=3));
            text += &format!("{target} = {}; ", if are_alike { scaled } else { scope.value(array.element, 1) });
        }
        text
    }

    /// To the element that the next iteration reads, or again and again to the first.
    fn stores_for_later(&self, is_guarded: bool) -> String {
        let scope = self.scope(is_guarded);
        let array = &self.arrays[self.dice.within(1..=2) as usize];
        let value = scope.value(array.element, 1);
        if self.dice.one_in(2) {
            return format!("{} = {value};", array.at("0", 0));
        }

        let other = &self.arrays[self.dice.within(1..=2) as usize];
        let earlier = if other.element.is_real || !array.element.is_real { array.at("i", 0) } else { "0".to_owned() };
        let statements =
            [format!("{} = {value};", array.at("i", array.stride)), format!("{} = {earlier};", other.at("i", 0))];
        self.dice.shuffled(statements).join(" ")
    }

    fn reduction(&mut self, is_guarded: bool) -> String {
        let element = if self.dice.one_in(2) { self.any_element() } else { self.dice.pick(&ELEMENTS) };
        let total = self.variable(element);
        let scope = self.scope(is_guarded);
        let step = || {
            let term = scope.value(element, 2);
            if element.is_real {
                format!("{total} {}= {term};", self.dice.pick(&["+", "+", "-", "*"]))
            } else {
                format!("{total} {}= (word){term};", self.dice.pick(&["+", "+", "+", "-", "^", "|", "&", "*"]))
            }
        };
        if self.dice.one_in(5) { format!("{} if {} {}", step(), scope.condition(0), step()) } else { step() }
    }

    fn selection(&mut self, is_guarded: bool) -> String {
        let element = self.any_element();
        let [key, payload] = [(); 2].map(|()| self.variable(element));
        let index = self.variable(self.dice.pick(&[ELEMENTS[5], ELEMENTS[8]]));
        let scope = self.scope(is_guarded);

        let mut updates = String::new();
        for update in [format!("{index} = i;"), format!("{payload} = {};", scope.value(element, 0))] {
            updates += self.dice.rarely(2, &update);
        }
        if self.dice.one_in(4) {
            return format!("if {} {{ {index} = i; {updates} }}", scope.condition(1));
        }

        let array = &self.arrays[0];
        let is_reloadable = self.head == RISING_HEADS[0] && array.home != Home::Boxed;
        if is_reloadable && self.dice.one_in(2) {
            self.variables.last_mut().expect("the index").first = "0";
            let [challenger, best] = ["i", &index].map(|counter| self.arrays[0].at(counter, 0));
            return format!("if (kept({challenger}) {} {best}) {index} = i;", self.scope(false).ordering());
        }
        let challenger = format!("{} x = {};", element.name, scope.value(element, 1));
        format!("{{ {challenger} if (x {} {key}) {{ {key} = x; {updates} }} }}", scope.ordering())
    }

    /// Stores with a variable that is assigned only afterwards.
    fn recurrence(&mut self, is_guarded: bool) -> String {
        let element = self.any_element();
        let next = self.scope(is_guarded).value(element, 1);
        let name = self.variable(element);
        self.carried.extend(self.variables.last().cloned());
        format!("{{ {} x = {next}; {} {name} = x; }}", element.name, self.stores(is_guarded))
    }
}
