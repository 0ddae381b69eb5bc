//! The function that failed checks call: `i32 handler(i32 site, i64 a, i64 b)`.
//!
//! It goes through the sites of the check, and reports each fault that `a` and `b` show, once in the program's run. It
//! gives 1 if the check has reported a fault, now or before.

use weft_base::Loc;
use weft_ir::{
    Access, Attributes, Data, Definition, Function, Linkage, Op, Signature, Symbol, SymbolData, Type, Value,
};
use weft_pp::Preprocessor;

use super::sites::Table;
use super::templates::{self, TemplateWriter, site, template};
use crate::lower::code::Code;
use crate::lower::linking::ModuleBuilder;
use crate::options::Options;
use crate::types::Types;

/// The data that a handler works with.
struct Tables {
    sites: Symbol,
    templates: Symbol,
    /// A byte for each site, which is set once it has been reported.
    reported: Symbol,
}

impl ModuleBuilder {
    pub fn define_check_handlers(&mut self, types: &Types, options: &Options, pp: &Preprocessor) {
        for table in std::mem::take(&mut self.sites.tables) {
            let tables = self.define_tables(&table, types, pp);
            let mut func = Function::new(options.target, table.handler, Signature::returning(Type::I32));
            func.code_options.flags = options.code_options.flags;
            let entry = func.entry();
            let [site, a, b] = [Type::I32, Type::I64, Type::I64].map(|ty| func.add_parameter(entry, ty));

            let mut writer = Writer { code: Code::new(&mut func, Loc::NONE), tables, a, b };
            writer.write(site);
            self.define(func, None);
        }
    }

    fn define_tables(&mut self, table: &Table, types: &Types, pp: &Preprocessor) -> Tables {
        let templates = TemplateWriter::new(self, types, pp).table(&table.templates);
        let zeros = Data { size: table.sites.len() as u64, ..Data::default() };
        let mut define = |name: &str, attributes, contents| {
            let name = format!(".L{name}.{}", self.module.symbols.count());
            let definition = Definition::Data(Box::new(contents));
            let data =
                SymbolData { linkage: Linkage::Private, definition, align: 8, ..SymbolData::new(name, attributes) };
            self.module.symbols.add(data)
        };
        Tables {
            sites: define("sites", Attributes::READ_ONLY, templates::site_table(&table.sites)),
            templates: define("templates", Attributes::READ_ONLY, templates),
            reported: define("reported", Attributes::empty(), zeros),
        }
    }
}

/// One site, and what its template makes of the check's values.
#[derive(Clone, Copy)]
struct Case {
    site: Value,
    template: Value,
    first: Value,
    step: Value,
    second: Value,
}

struct Writer<'a> {
    code: Code<'a>,
    tables: Tables,
    a: Value,
    b: Value,
}

impl Writer<'_> {
    fn write(&mut self, first_site: Value) {
        let head = self.code.add_block();
        let report = self.code.add_block();
        let next = self.code.add_block();
        let done = self.code.add_block();
        let number = self.code.add_parameter(head, Type::I64);
        let answer = self.code.add_parameter(head, Type::I8);
        let first_site = self.code.convert(Op::ZExt, Type::I64, first_site);
        let no = self.code.int(Type::I8, 0);
        self.code.jump(head, &[first_site, no]);

        self.code.open(head);
        let case = self.read_case(number);
        let is_reported = self.element(self.tables.reported, number, 1);
        let was_reported = self.load(Type::I8, is_reported, 0);
        let is_first = self.code.with_immediate(Op::Eq, was_reported, 0);
        let is_fault = self.is_fault(case);
        let is_news = self.code.binary(Op::And, is_first, is_fault);
        self.code.branch(is_news, report.into(), next.into(), None);

        self.code.enter(report);
        let yes = self.code.int(Type::I8, 1);
        self.code.store(is_reported, 0, yes, Access::PLAIN);
        self.call_library(case);

        self.code.enter(next);
        let is_reported = self.load(Type::I8, is_reported, 0);
        let answer = self.code.binary(Op::Or, answer, is_reported);
        let word = self.load(Type::I8, case.site, site::TEMPLATE);
        let goes_on = self.code.with_immediate(Op::And, word, 1);
        let is_last = self.code.with_immediate(Op::Eq, goes_on, 0);
        self.code.exit_if(is_last, done.into(), None);
        let following = self.code.with_immediate(Op::Add, number, 1);
        self.code.jump(head, &[following, answer]);

        self.code.enter(done);
        let answer = self.code.convert(Op::ZExt, Type::I32, answer);
        self.code.end_with(Op::Return, &[answer]);
        self.code.finish();
    }

    fn load(&mut self, ty: Type, base: Value, offset: i32) -> Value {
        self.code.load(ty, base, offset, Access::PLAIN)
    }

    /// One of 32 bits, with its sign.
    fn load_number(&mut self, base: Value, offset: i32) -> Value {
        let number = self.load(Type::I32, base, offset);
        self.code.convert(Op::SExt, Type::I64, number)
    }

    fn load_truth(&mut self, base: Value, offset: i32) -> Value {
        let byte = self.load(Type::I8, base, offset);
        self.code.is_non_zero(byte)
    }

    fn element(&mut self, table: Symbol, number: Value, size: i64) -> Value {
        let start = self.code.address(table, 0);
        let bytes = self.code.with_immediate(Op::Mul, number, size);
        self.code.binary(Op::PtrAdd, start, bytes)
    }

    fn read_case(&mut self, number: Value) -> Case {
        let site = self.element(self.tables.sites, number, site::BYTES);
        let word = self.load_number(site, site::TEMPLATE);
        let template_number = self.code.with_immediate(Op::LShr, word, 1);
        let template = self.element(self.tables.templates, template_number, template::BYTES);

        let scale = self.load_number(template, template::SCALE);
        let scaled = self.code.binary(Op::Mul, self.b, scale);
        let first = self.code.binary(Op::Add, self.a, scaled);

        let stride = self.load_number(template, template::STRIDE);
        let strides = self.code.binary(Op::Mul, self.b, stride);
        let offset = self.load_number(site, site::OFFSET);
        let step = self.code.binary(Op::Add, strides, offset);

        let moved = self.code.binary(Op::Add, first, step);
        let wraps = self.load_truth(template, template::WRAPS);
        Case { site, template, first, step, second: self.code.select(wraps, moved, step) }
    }

    fn is_fault(&mut self, case: Case) -> Value {
        let is_certain = self.load_truth(case.template, template::IS_CERTAIN);

        let low_bits = self.load_number(case.template, template::LOW_BITS);
        let low_bits = self.code.binary(Op::And, case.first, low_bits);
        let is_misaligned = self.code.is_non_zero(low_bits);

        let tests_null = self.load_truth(case.template, template::NULL);
        let is_zero = self.code.with_immediate(Op::Eq, case.first, 0);
        let is_null = self.code.binary(Op::And, tests_null, is_zero);

        let tests_wrap = self.load_truth(case.template, template::WRAPS);
        let zero = self.code.int(Type::I64, 0);
        let steps_back = self.code.binary(Op::SLt, case.step, zero);
        let has_gone_back = self.code.binary(Op::ULt, case.second, case.first);
        let is_wrong_way = self.code.binary(Op::Xor, steps_back, has_gone_back);
        let has_wrapped = self.code.binary(Op::And, tests_wrap, is_wrong_way);

        let mut is_fault = is_certain;
        for other in [is_misaligned, is_null, has_wrapped] {
            is_fault = self.code.binary(Op::Or, is_fault, other);
        }
        is_fault
    }

    /// The library marks a record that it has reported, so it gets a copy.
    fn call_library(&mut self, case: Case) {
        let record = self.code.slot(template::RECORD_BYTES as u64, 8);
        let size = self.code.int(Type::I64, template::RECORD_BYTES.into());
        self.code.block_operation(Op::MemCopy, record, case.template, size, Access::PLAIN);
        let place = self.load(Type::I64, case.site, site::PLACE);
        self.code.store(record, template::PLACE, place, Access::PLAIN);

        let mask = self.load(Type::I64, case.template, template::FIRST_MASK);
        let first = self.code.binary(Op::And, case.first, mask);
        let mask = self.load(Type::I64, case.template, template::SECOND_MASK);
        let second = self.code.binary(Op::And, case.second, mask);

        let passes_place = self.load_truth(case.template, template::PASSES_PLACE);
        let details = self.code.displaced(record, template::DETAILS.into(), weft_ir::Promises::empty());
        let address_of_place = self.code.convert(Op::PtrToInt, Type::I64, record);
        let first = self.code.select(passes_place, address_of_place, first);
        let record = self.code.select(passes_place, details, record);

        let function = self.load(Type::PTR, case.template, template::FUNCTION);
        self.code.call(&Signature::default(), function, &[record, first, second]);
    }
}
