//! Choosing a program's types, and defining them in its header.

use std::rc::Rc;

use super::file::File;
use super::program::Program;
use super::types::{INTEGERS, Member, Record, Type};

impl Program {
    pub(super) fn define_types(&mut self) {
        self.types = vec![Type::word(), Type::integer(self.dice.pick(&INTEGERS))];
        let unusual = self.define_unusual_scalar();
        self.types.push(unusual);
        self.types.push(Type::integer("char").array(self.dice.pick(&[8, 13, 24, 64])));
        for _ in 0..self.dice.within(2..=4) {
            let ty = match self.dice.below(6) {
                0 => self.define_union(),
                1 | 2 => self.value_type().array(self.dice.pick(&[2, 3, 4, 9])),
                _ => self.define_structure(),
            };
            self.types.push(ty);
        }
    }

    pub(super) fn any_type(&self) -> Type {
        self.dice.pick(&self.types)
    }

    /// A type that can be assigned, passed and returned.
    pub(super) fn value_type(&self) -> Type {
        self.dice.any(self.types.iter().filter(|ty| !ty.is_array())).expect("word is among the types").clone()
    }

    fn define_unusual_scalar(&mut self) -> Type {
        let name = self.global_name("t");
        let base = self.dice.pick(&INTEGERS[2..]);
        let attribute = self.dice.pick(&["aligned(1)", "aligned(2)", "may_alias", "aligned(1), may_alias"]);
        let definition = match self.dice.below(8) {
            0 => return Type::integer(self.dice.pick(&["_Bool", "unsigned __int128"])),
            1 | 2 => return Type::Real(self.dice.pick(&["float", "double", "long double"])),
            3 => {
                let packed = self.dice.rarely(2, "__attribute__((packed)) ");
                format!("typedef enum {packed}{{ {name}_only = {} }} {name};", self.dice.pick(&[1, -1, 300, 70000]))
            }
            4 => format!("typedef {base} {name} __attribute__((mode({})));", self.dice.pick(&["QI", "HI", "SI", "DI"])),
            5 => format!("typedef {base} __attribute__(({attribute})) {name};"),
            6 => format!("typedef {base} {name} __attribute__(({attribute}));"),
            _ => format!("typedef {base} {name} __attribute__((aligned(1)));\ntypedef {base} {name};"),
        };
        self.write(File::Header, definition);
        Type::Integer(name)
    }

    fn define_union(&mut self) -> Type {
        let name = format!("union {}", self.global_name("u"));
        let size = self.dice.pick(&[8, 16, 24]);
        let mut members = Vec::new();
        for (element, element_size) in [("word", 8), ("int", 4), ("short", 2), ("unsigned char", 1)] {
            let ty = Type::integer(element);
            let ty = if size == element_size { ty } else { ty.array(size / element_size) };
            members.push(Member { name: self.local_name("m"), ty, is_addressable: false });
        }

        let members = self.dice.shuffled(members);
        let text: String = members.iter().map(|member| format!(" {};", member.ty.declare(&member.name))).collect();
        self.write(File::Header, format!("{name} {{{text} }};"));
        Type::Record(Rc::new(Record { name, is_union: true, members, downcast: None }))
    }

    fn define_structure(&mut self) -> Type {
        let tag = self.global_name("r");
        let name = format!("struct {tag}");
        let mut members = Vec::new();
        let text: String = (0..self.dice.within(2..=5)).map(|_| self.member(&mut members)).collect();

        let alignment = self.dice.pick(&[2, 4, 16, 32]);
        let layout = self.dice.below(10);
        let definition = match layout {
            0 => format!("struct __attribute__((packed)) {tag} {{{text} }};"),
            1 => format!("{name} {{{text} }} __attribute__((packed, aligned({alignment})));"),
            2 => format!("#pragma pack(push, {})\n{name} {{{text} }};\n#pragma pack(pop)", self.dice.pick(&[1, 2, 4])),
            3 => format!("{name} {{{text} }} __attribute__((aligned({alignment})));"),
            4 => format!("struct __attribute__((may_alias)) {tag} {{{text} }};"),
            _ => format!("{name} {{{text} }};"),
        };
        self.write(File::Header, definition);
        if layout <= 2 {
            for member in members.iter_mut() {
                member.is_addressable = false;
            }
        }

        let mut downcast = None;
        if members[0].is_addressable {
            let kind = self.dice.pick(&["static inline", "extern inline __attribute__((always_inline, gnu_inline))"]);
            self.write(File::Header, format!("{kind} {name} *{tag}_of(void *first) {{ return first; }}"));
            downcast = Some(format!("{tag}_of"));
        }
        Type::Record(Rc::new(Record { name, is_union: false, members, downcast }))
    }

    /// Adds one member or more, and returns their declaration.
    fn member(&self, members: &mut Vec<Member>) -> String {
        let name = self.local_name("m");
        let mut ty = self.any_type();
        let plain = ty.declare(&name);
        let (text, is_addressable) = match self.dice.below(12) {
            0 | 1 => {
                let (base, bits) = self.dice.pick(&[("int", 32), ("unsigned", 32), ("unsigned char", 8), ("long", 64)]);
                ty = Type::integer(base);
                (format!(" {base} {name} : {};{}", self.dice.within(1..=bits), self.dice.rarely(5, " int : 0;")), false)
            }
            2 => (format!(" {plain} __attribute__((packed));"), false),
            3 => (format!(" {plain} __attribute__((aligned({})));", self.dice.pick(&[2, 8, 16])), true),
            4 => {
                let first = members.len();
                let inner = self.member(members);
                for member in members[first..].iter_mut() {
                    member.is_addressable = false;
                }
                let [before, after] = [6, 3].map(|count| self.dice.rarely(count, " __attribute__((packed))"));
                (format!("{before} struct {{{inner} {plain}; }}{after};"), false)
            }
            _ => (format!(" {plain};"), true),
        };
        members.push(Member { name, ty, is_addressable });
        text
    }
}
