//! The public interface, used as another crate would use it.

use std::process::Command;

use weft::{Builder, ErrorKind, Function, Module, Object, Op, Options, Point, Ranges, Severity, Type, Value};

fn options(flags: &[&str]) -> Options {
    Options::new(flags).unwrap()
}

fn from_c(source: &str, flags: &[&str]) -> Module {
    Module::from_c("unit.c", source, &options(flags)).unwrap()
}

fn output_of(modules: &[&Module], flags: &[&str]) -> String {
    let folder = tempfile::tempdir().unwrap();
    let objects: Vec<Object> = modules.iter().map(|module| module.object().unwrap()).collect();
    Object::link(&objects, folder.path().join("program"), &options(flags)).unwrap();
    String::from_utf8(Command::new(folder.path().join("program")).output().unwrap().stdout).unwrap()
}

fn values(function: Function<'_>) -> Vec<Value<'_>> {
    function.blocks().flat_map(|block| block.parameters().chain(block.instructions())).collect()
}

#[test]
fn the_object_is_the_commands() {
    for flags in [&["-O0"][..], &["-O2", "-fPIC", "-g"]] {
        let source = std::fs::read("examples/adpcm.c").unwrap();
        let object = Module::from_c("examples/adpcm.c", source, &options(flags)).unwrap().object().unwrap();
        let mut command = Command::new(env!("CARGO_BIN_EXE_weft"));
        assert!(
            object.bytes == command.args(flags).args(["-c", "examples/adpcm.c", "-o", "-"]).output().unwrap().stdout
        );
    }
}

#[test]
fn built_code_and_c_call_each_other() {
    let main = "#include <stdio.h>
        extern double total; double add_root(double);
        int main(void) { add_root(9); add_root(16); printf(\"%g\", total); }";
    for level in ["-O0", "-O2"] {
        let mut module = Module::new("built", &options(&[level]));
        let mut f = module.define("add_root", &[Type::F64], Some(Type::F64)).unwrap();
        let x = f.parameter(f.entry(), 0);
        let sqrt = f.function("sqrt");
        let total = f.variable("total");
        let root = f.call(sqrt, &[x], Some(Type::F64));
        let old = f.load(Type::F64, total);
        let sum = f.apply(Op::FAdd, &[old, root]);
        let done = f.block(&[Type::F64]);
        f.jump(done, &[sum]);
        f.switch_to(done);
        let sum = f.parameter(done, 0);
        let two = f.float(Type::F64, 2.0);
        let doubled = f.apply(Op::FMul, &[sum, two]);
        f.store(total, doubled);
        f.ret(Some(doubled));
        f.finish().unwrap();
        module.define_variable("total", 8, &0.5_f64.to_le_bytes()).unwrap();

        let read_back = Module::from_wir("built.wir", module.to_string(), &options(&[level])).unwrap();
        module.optimize().unwrap();
        for built in [&module, &read_back] {
            assert_eq!(output_of(&[&from_c(main, &[level]), built], &["-lm"]), "22");
        }
    }
}

#[test]
fn warnings_and_errors_are_values() {
    let source = "int f(void) {\n  int unused;\n  return 0;\n}";
    let module = from_c(source, &["-Wall"]);
    let [warning] = module.warnings() else { panic!("{:?}", module.warnings()) };
    assert_eq!(
        (warning.severity, warning.position.as_ref().unwrap().to_string()),
        (Severity::Warning, "unit.c:2:7".into())
    );
    assert_eq!(from_c(source, &[]).warnings(), []);
    let beyond = from_c("int a[4]; int f(int i) { return i > 5 ? a[i] : 0; }", &["-Wall"]);
    assert!(beyond.warnings()[0].message.contains("-Warray-bounds"));

    let error = Module::from_c("unit.c", source, &options(&["-Wall", "-Werror"])).unwrap_err();
    assert_eq!((error.kind(), error.diagnostics()[0].severity), (ErrorKind::Input, Severity::Error));
    let error = Module::from_wir("unit.wir", "wir 2\nnonsense", &options(&[])).unwrap_err();
    assert!(error.to_string().starts_with("unit.wir:2:1: error: "), "{error}");
    let banned = from_c("__attribute__((error(\"banned\"))) void g(void); void f(void) { g(); }", &[]);
    assert!(banned.object().unwrap_err().diagnostics()[0].message.contains("banned"));
}

#[test]
fn the_binutils_complaints_are_in_the_error() {
    let error = from_c("void f(void) { __asm__(\"no_such_instruction\"); }", &[]).object().unwrap_err();
    assert!(error.kind() == ErrorKind::System && error.to_string().contains("no_such_instruction"), "{error}");

    let folder = tempfile::tempdir().unwrap();
    let object = from_c("int absent(void); int main(void) { return absent(); }", &[]).object().unwrap();
    let error = Object::link(&[object], folder.path().join("program"), &options(&[])).unwrap_err();
    assert!(error.kind() == ErrorKind::System && error.to_string().contains("absent"), "{error}");
    assert_eq!(folder.path().read_dir().unwrap().count(), 0);
}

#[test]
fn deep_nesting_does_not_need_the_callers_stack() {
    let source = format!("int f(int x) {{ return {}x{}; }}", "(-".repeat(4000), ")".repeat(4000));
    assert!(!from_c(&source, &["-O2"]).object().unwrap().bytes.is_empty());
}

#[test]
fn flags_that_only_suit_the_command_are_refused() {
    for flag in ["-c", "a.c", "-oa.out", "-MD", "--help", "-v", "--stats", "-fopt-info", "-fmem-report", "-flto", "-Q!"]
    {
        assert_eq!(Options::new(&[flag]).unwrap_err().kind(), ErrorKind::Usage, "{flag}");
    }
    assert_eq!(from_c("", &[]).run_passes(&["absent"]).unwrap_err().kind(), ErrorKind::Usage);
}

#[test]
fn a_refused_function_leaves_the_module_usable() {
    let mut module = from_c("static int own(void) { return 1; } int (*taken)(void) = own;", &["-O2"]);
    let mut other = module.define("other", &[Type::I32], None).unwrap();
    let foreign_value = other.parameter(other.entry(), 0);
    let foreign_label = other.entry();
    drop(other);
    type Mistake<'a> = &'a dyn Fn(&mut Builder<'_>);
    let mistakes: [(&str, Mistake<'_>); 7] = [
        ("an operand is from another builder", &|f| f.ret(Some(foreign_value))),
        ("a label is from another builder", &|f| f.jump(foreign_label, &[])),
        ("no terminator", &|f| _ = f.string(b"text")),
        ("already ended", &|f| (0..2).for_each(|_| f.ret(None))),
        ("cannot be applied to 0 operands", &|f| _ = f.apply(Op::Add, &[])),
        ("'own' is static", &|f| _ = f.function("own")),
        ("both a function and a variable", &|f| _ = f.function("taken")),
    ];
    for (expected, make) in mistakes {
        let mut f = module.define("main", &[], None).unwrap();
        make(&mut f);
        let error = f.finish().unwrap_err();
        assert!(error.to_string().contains(expected), "{error}");
    }
    assert!(module.define("own", &[], None).is_err() && module.define("", &[], None).is_err());
    assert!(module.define_variable("taken", 8, &[]).is_err() && module.define_variable("small", 1, b"ab").is_err());

    let mut f = module.define("main", &[], None).unwrap();
    let puts = f.function("puts");
    let text = f.string(b"whole");
    f.call(puts, &[text], Some(Type::I32));
    f.ret(None);
    f.finish().unwrap();
    assert_eq!(output_of(&[&module], &[]), "whole\n");
}

/// Whatever is asked of a builder, the function is refused or it compiles.
#[test]
fn random_building_never_panics() {
    const OPS: [Op; 10] =
        [Op::Add, Op::SDiv, Op::Shl, Op::ULt, Op::FNeg, Op::Select, Op::PtrAdd, Op::SExt, Op::Bitcast, Op::Load];
    const TYPES: [Type; 8] = [Type::I1, Type::I8, Type::I64, Type::I128, Type::Ptr, Type::F64, Type::F80, Type::V128];
    let mut random = fastrand::Rng::with_seed(1);
    let mut accepted = 0;
    let levels = [options(&["--verify-each"]), options(&["-O2", "--verify-each"])];
    for round in 0..4000 {
        let mut module = Module::new("random", &levels[round % 2]);
        let ty = TYPES[random.usize(..TYPES.len())];
        let mut f = module.define("f", &[ty], Some(ty)).unwrap();
        let mut known = vec![f.parameter(f.entry(), 0), f.slot(random.u64(..20))];
        for _ in 0..random.usize(1..4) {
            let [a, b, c] = [(); 3].map(|()| known[random.usize(..known.len())]);
            let op = OPS[random.usize(..OPS.len())];
            let ty = TYPES[random.usize(..TYPES.len())];
            known.push(match random.u8(..6) {
                0 => f.apply(op, &[a, b, c][..random.usize(1..4)]),
                1 => f.convert(op, a, ty),
                2 => f.load(ty, a),
                3 => f.call(a, &[b, c], random.bool().then_some(ty)),
                4 => f.int(ty, random.i128(..)),
                _ => (f.store(a, b), c).1,
            });
        }
        f.ret(Some(known[random.usize(..known.len())]));
        if f.finish().is_ok() {
            accepted += 1;
            assert!(module.object().err().is_none_or(|error| error.kind() == ErrorKind::Input), "{module}");
        }
    }
    assert!(accepted > 100, "{accepted}");
}

/// Whatever is asked of the ranges, the answer is a result or an error.
#[test]
fn every_question_has_an_answer_or_is_refused() {
    let source = "void g(void); double h(double x) { return x * 2; }
        int f(int n, int *p) { int s = 0; for (int i = 0; i < n; i++) { if (p[i] > 3) g(); else s += i; } return s; }";
    let mut module = from_c(source, &[]);
    module.run_passes(&["scalars"]).unwrap();
    let f = module.function("f").unwrap();
    let h = module.function("h").unwrap();
    let mut all = [values(f), values(h)].concat();
    all.extend(all.clone().into_iter().flat_map(Value::operands).filter(|it| it.block().is_none()));
    let edges: Vec<_> = f.blocks().flat_map(|block| block.outgoing()).collect();
    let points = all.iter().map(|&it| Point::Before(it)).chain(f.blocks().map(Point::End));

    let mut ranges = Ranges::new(f);
    let mut answers = [0, 0];
    for point in points.chain(edges.iter().map(|&it| Point::On(it))) {
        for &value in &all {
            answers[usize::from(ranges.at(value, point).is_ok())] += 1;
            answers[usize::from(ranges.compare(Op::SLt, value, all[0], point).is_ok())] += 1;
        }
    }
    for pair in edges.iter().flat_map(|&first| edges.iter().map(move |&second| [first, second])) {
        assert_eq!(ranges.path(&pair).is_ok(), pair[0].target() == pair[1].source());
        if let Ok(Some(mut path)) = ranges.path(&pair) {
            all.iter().for_each(|&value| answers[usize::from(path.range(value).is_ok())] += 1);
        }
    }
    assert!(answers[0] > 0 && answers[1] > 0 && ranges.path(&[]).is_err());
    assert!(ranges.at(values(h)[0], Point::End(f.entry())).is_err());
}

#[test]
fn relations_hold_only_under_their_branch() {
    let mut module = from_c("int f(int a, int b) { if (a < b) return 1; return 0; }", &[]);
    module.run_passes(&["scalars"]).unwrap();
    let f = module.function("f").unwrap();
    let [a, b] = f.entry().parameters().collect::<Vec<_>>()[..] else { panic!("{f}") };
    let mut ranges = Ranges::new(f);
    let less = f.entry().outgoing().next().unwrap();
    assert_eq!(ranges.compare(Op::SLe, a, b, Point::End(f.entry())).unwrap(), None);
    assert_eq!(ranges.compare(Op::SLe, a, b, Point::On(less)).unwrap(), Some(true));
    assert_eq!(ranges.path(&[less]).unwrap().unwrap().compare(Op::Eq, a, b).unwrap(), Some(false));
    assert!(!ranges.at(a, Point::On(less)).unwrap().contains(i32::MAX.into()));
}

#[test]
fn a_module_may_be_shared_among_threads() {
    let module = from_c("int f(int x) { return x / 7; }", &["-O2"]);
    let objects = std::thread::scope(|scope| {
        [(); 2].map(|()| scope.spawn(|| module.object().unwrap().bytes)).map(|thread| thread.join().unwrap())
    });
    assert!(objects[0] == objects[1]);
}

#[test]
fn protections_reach_modules_that_were_built_or_read() {
    let build = |options: &Options| {
        let mut module = Module::new("nothing", options);
        let mut function = module.define("nothing", &[], None).unwrap();
        function.ret(None);
        function.finish().unwrap();
        module
    };
    let plain = build(&options(&["-O2"]));
    let signs: [(&str, &[u8]); 3] = [
        ("-fstack-protector-all", b"__stack_chk_fail"),
        // endbr64
        ("-fcf-protection", b"\xf3\x0f\x1e\xfa"),
        // push %rbp; mov %rsp, %rbp
        ("-fno-omit-frame-pointer", b"\x55\x48\x89\xe5"),
    ];
    for (flag, sign) in signs {
        let has_sign = |module: &Module| module.object().unwrap().bytes.windows(sign.len()).any(|part| part == sign);
        let protecting = options(&["-O2", flag]);
        assert!(!has_sign(&plain), "{flag}");
        assert!(has_sign(&build(&protecting)), "{flag}");
        assert!(has_sign(&Module::from_wir("nothing.wir", plain.to_string(), &protecting).unwrap()), "{flag}");
    }
}
