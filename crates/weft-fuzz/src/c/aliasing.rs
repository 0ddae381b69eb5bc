//! Valid accesses to one piece of memory through pointers that look unrelated.

use super::body::Body;
use super::place::Place;
use super::types::Type;

/// Types of one size, each with the unsigned type that holds its bits.
const FAMILIES: [(&str, &[&str]); 2] = [
    ("unsigned", &["int", "float", "unsigned", "enum { ONLY }"]),
    ("word", &["long", "double", "long long", "void *", "float _Complex"]),
];

/// A pointer through which the memory is accessed.
#[derive(Clone)]
struct View {
    pointer: String,
    /// The name of a typedef.
    ty: String,
    may_alias: bool,
}

impl Body<'_> {
    /// Allocated memory takes the type of each store. It is read as that type, or as one that may alias any.
    pub fn retype_memory(&mut self) {
        let (bits, family) = self.dice.pick(&FAMILIES);
        let memory = self.name("memory");
        let allocate = self.visible(&self.program.allocators).unwrap_or("malloc");
        self.block("", |body| {
            body.line(format!("void *{memory} = {allocate}(8);"));
            let views: Vec<View> = (0..3).map(|_| body.declare_view(&memory, family)).collect();
            let [value, total] = ["bits", "total"].map(|stem| body.name(stem));
            body.line(format!("word {total} = 0;"));

            // The views through which the memory can be read. It has no value yet.
            let mut readable: Vec<&View> = Vec::new();
            for _ in 0..body.dice.within(4..=9) {
                let view = body.dice.any(&views).expect("there are views");
                let View { pointer, ty, .. } = view;
                let pun = format!("union {{ {bits} bits; {ty} value; }}");
                match (body.dice.below(5), body.dice.any(&readable)) {
                    (0 | 1, Some(View { pointer, ty, .. })) => {
                        let pun = format!("union {{ {ty} value; {bits} bits; }}");
                        body.line(format!("{total} = {total} * 31 + ({pun}){{*{pointer}}}.bits;"));
                        continue;
                    }
                    (2, Some(_)) => body.line(format!(
                        "{{ {ty} {value}; memcpy(&{value}, {memory}, sizeof {value}); memcpy({memory}, &{value}, sizeof {value}); }}"
                    )),
                    _ => body.line(format!("*{pointer} = ({pun}){{{}}}.value;", body.operand())),
                }
                // A store that may alias anything leaves the type open, as one of characters does.
                let keeps = |other: &View| view.may_alias && readable.iter().any(|it| it.pointer == other.pointer);
                readable = views.iter().filter(|it| it.may_alias || it.pointer == *pointer || keeps(it)).collect();
            }
            body.observe(total);
            body.line(format!("free({memory});"));
        });
    }

    fn declare_view(&mut self, memory: &str, family: &[&str]) -> View {
        let view = View { pointer: self.name("p"), ty: self.name("t"), may_alias: self.dice.one_in(3) };
        let View { pointer, ty, .. } = &view;
        let base = self.dice.pick(family).replace("ONLY", &self.name("only"));
        let attribute = if view.may_alias { "__attribute__((may_alias)) " } else { "" };
        match base.strip_prefix("enum ") {
            Some(enumerators) => self.line(format!("typedef enum {attribute}{enumerators} {ty};")),
            None if self.dice.one_in(2) => self.line(format!("typedef {base} {attribute}{ty};")),
            None => self.line(format!("typedef {base} {ty} {attribute};")),
        }
        let address = if self.dice.one_in(4) { memory.to_owned() } else { format!("hidden_address({memory})") };
        self.line(format!("{ty} *{pointer} = {address};"));
        view
    }

    /// Reads and writes one object alone, by constant and computed indices, so that the accesses often meet.
    pub fn work_on(&mut self, object: Place) {
        let others = std::mem::replace(&mut self.objects, vec![object.clone()]);
        let index = self.name("i");
        self.line(format!("word {index} = {};", object.scalar(self.dice).read()));
        self.objects.insert(0, Place::read_only(&index, Type::word()));
        for _ in 0..self.dice.within(2..=4) {
            self.assign();
        }
        self.observe(object.digest(self.dice));
        self.objects = others;
    }

    /// The end of one array may equal the start of another. Whether it does is unspecified, so both arms do the same.
    pub fn compare_neighbours(&mut self) {
        let [first, second, end] = ["v", "v", "end"].map(|stem| self.name(stem));
        let element = self.dice.pick(&["char", "int", "word"]);
        let ty = Type::integer(element).array(16);
        self.block("", |body| {
            for name in body.dice.shuffled([&first, &second]) {
                body.line(format!("{} = {};", ty.declare(name), body.initializer(&ty)));
            }
            body.line(format!("{element} *{end} = hidden_address({first} + 16);"));
            let stores = body.dice.shuffled([format!("{first}[15]"), format!("{end}[-1]")]);
            let arm = format!("{} = {}; {} = {};", stores[0], body.constant(), stores[1], body.constant());
            body.line(format!("if ({end} == {second}) {{ {arm} }} else {{ hidden_address({second}); {arm} }}"));
            body.block(format!("if ({first}[15] & 1)"), |body| body.observe(format!("(word){end}[-1]")));
            body.objects.extend([Place::variable(&first, ty.clone()), Place::variable(&second, ty)]);
            body.statements(2);
        });
    }
}
