//! Sources, and the tokens, messages or text that they must give.

use std::path::Path;

use weft_pp::{Dialect, Host, Input, MacroFlag, Options, Preprocessor, PrintStyle, Standard, TokenKind};

const HOST: Host = Host {
    keywords: &["int"],
    header: |name| (name == "shipped.h").then_some("#define SHIPPED 1\nshipped\n"),
    has_builtin: |_, name| name == "__builtin_trap",
    has_attribute: |_, name| name == "packed",
};

fn options() -> Options {
    Options { freestanding: true, source_date: Some(951_827_696), ..Options::default() }
}

fn dialect(standard: Standard, gnu: bool) -> Options {
    Options { dialect: Dialect { standard, gnu }, ..options() }
}

/// The parser's tokens with a space between each two, and the diagnostics.
fn run(options: &Options, path: &Path, source: &[u8]) -> (String, String) {
    let mut pp = Preprocessor::new(options, HOST, path, source.to_vec());
    let mut words = Vec::new();
    loop {
        let token = pp.next_token();
        let parts = match token.kind {
            TokenKind::Eof => return (words.join(" "), pp.diagnostics.render(&pp.sources)),
            TokenKind::Pragma => [&[token], pp.pragma(token)].concat(),
            _ => vec![token],
        };
        words.extend(parts.into_iter().map(|part| String::from_utf8_lossy(pp.spelling(part)).into_owned()));
    }
}

fn print(options: &Options, style: PrintStyle, source: &str) -> String {
    String::from_utf8(Preprocessor::new(options, HOST, Path::new("t.c"), source.into()).print(style)).unwrap()
}

/// The source gives these tokens, silently; and so does its `-E` text.
#[track_caller]
fn gives_with(options: &Options, source: &str, tokens: &str) {
    let expected = (tokens.to_owned(), String::new());
    assert_eq!(run(options, Path::new("t.c"), source.as_bytes()), expected, "{source}");
    let text = print(options, PrintStyle::default(), source);
    let preprocessed = Options { input: Input::Preprocessed, ..options.clone() };
    assert_eq!(run(&preprocessed, Path::new("t.i"), text.as_bytes()), expected, "{text}");
}

#[track_caller]
fn gives(source: &str, tokens: &str) {
    gives_with(&options(), source, tokens);
}

fn messages(source: impl AsRef<[u8]>) -> String {
    run(&options(), Path::new("t.c"), source.as_ref()).1
}

#[track_caller]
fn says(source: impl AsRef<[u8]>, message: &str) {
    let said = messages(source);
    assert!(said.contains(message), "wanted {message}, but got:\n{said}");
}

#[test]
fn tokens_are_as_long_as_they_can_be() {
    gives("a+++++b<<=c...d..e->f", "a ++ ++ + b <<= c ... d . . e -> f");
    gives("1e+5 0x1p-2 1.2.x 0xe+1 .5f 1+2", "1e+5 0x1p-2 1.2.x 0xe+1 .5f 1 + 2");
    gives(r#"L'a' u8"b" U"\"" x"c" '\'' $d"#, r#"L'a' u8"b" U"\"" x "c" '\'' $d"#);
    gives("a/**/b/*/ */c// d\n/***/e", "a b c e");
    gives("gr\\u00f6\\U000000dfe größe", "größe größe");
    gives("%:define J(a) <:a%:%:a:>\nJ(x)", "<: xx :>");
}

#[test]
fn the_dialect_changes_tokens() {
    gives_with(&dialect(Standard::C23, false), "1'000 u8'a' a::b", "1'000 u8'a' a :: b");
    let (tokens, warnings) = run(&dialect(Standard::C23, false), Path::new("t.c"), b"??-");
    assert_eq!(tokens, "? ? -");
    assert!(warnings.contains("trigraph ??- ignored"));
    gives_with(&dialect(Standard::C99, false), "??=define A ??-??/\n1\nA u\"s\"", "~ 1 u \"s\"");
    gives_with(&dialect(Standard::C89, false), "a //* c */ b <: __STRICT_ANSI__ linux", "a / b < : 1 linux");
    assert!(run(&dialect(Standard::C89, false), Path::new("t.c"), b"// c").1.contains("not allowed in ISO C90"));
}

#[test]
fn files_as_people_save_them() {
    let clean = "#define TWO \\\n 2\n/* c */ TWO __LI\\\nNE__\n__LINE__\n";
    for source in [
        clean.to_owned(),
        clean.replace('\n', "\r\n"),
        clean.replace('\n', "\r"),
        clean.replace("\\\n", "\\ \t\n"),
        clean.replace("/* c */", "\x0c"),
        clean.trim_end().to_owned(),
        format!("\u{feff}{clean}"),
    ] {
        gives(&source, "2 3 5");
    }
    assert_eq!(run(&options(), Path::new("t.c"), b"a /* caf\xe9 */ b"), ("a b".into(), String::new()));
}

#[test]
fn near_misses_are_named() {
    says(b"\xff\xfei\0n\0t\0", "encoded as UTF-16");
    says(b"i\0n\0t\0", "encoded as UTF-16");
    says("return\u{a0}0;", "t.c:1:7: error: stray U+00A0 in program; this is a no-break space");
    says("\u{201c}hi\u{201d}", "curly quote");
    says("a \u{2013} b", "typographic dash");
    says(b"caf\xe9", "must be UTF-8");
    says("\"open\n", "missing terminating \" character");
    says("a\n/* open", "t.c:2:1: error: unterminated comment");
}

#[test]
fn control_characters_never_reach_the_terminal() {
    let said = messages("#line 1 \"\\033[2J\"\n#error \x1b[31m \u{202e} \u{9b}\n");
    assert!(said.contains("<U+001B>") && !said.contains(['\x1b', '\u{202e}', '\u{9b}']), "{said}");
}

#[test]
fn a_macro_is_not_expanded_within_itself() {
    gives("#define a b a\n#define b a b\na b", "a b a b a b");
    gives("#define f(x) x f\nf(1)(2) f(f)(3)", "1 f ( 2 ) f f ( 3 )");
    gives("#define id(x) x\n#define me me + 1\nid(id(me))", "me + 1");
    gives("#define f(a) a*g\n#define g(a) f(a)\nf(2)(9)", "2 * 9 * g");
}

#[test]
fn calls_and_arguments() {
    gives("#define f(a, b) [a|b]\nf((1,2),) f\n/* c */\n(,\n3) f", "[ ( 1 , 2 ) | ] [ | 3 ] f");
    gives("#define f() 1\n#define open f(\nopen ) f( )", "1 1");
    gives("#define f(a) a\nf(1\n#ifdef f\n2\n#undef f\n#endif\n) f(3)", "1 2 f ( 3 )");
    gives("#define f(a) a\nf\n#define b\n(1)", "f ( 1 )");
    gives("#define f(a, b) b a b\nf(__COUNTER__, __COUNTER__)", "0 1 0");
    let parameters: Vec<String> = (0..40).map(|index| format!("p{index}")).collect();
    gives(&format!("#define f({0}) p39 p0 p20\nf({0})", parameters.join(",")), "p39 p0 p20");
}

#[test]
fn stringifying() {
    let macros = "#define s(...) #__VA_ARGS__\n#define x(...) s(__VA_ARGS__)\n#define id(a) a\n#define none\n";
    gives(&format!("{macros}s(  a  +\n b/**/c ) s() s(\"\\n\", '\\'')"), r#""a + b c" "" "\"\\n\", '\\''""#);
    gives(&format!("{macros}x(a none b) x(a none+b) x(id( 1 )id(2) id()3) s(none)"), r#""a b" "a +b" "12 3" "none""#);
}

#[test]
fn pasting() {
    let macros = "#define j(a, b, c) a##b ## c\n#define one 1\n#define ab done\n";
    gives(&format!("{macros}j(a,b,) j(,,) j(,x,) j(1,,2) j(1,e,+) j(<,<,=) j(p q,r s,t)"), "done x 12 1e+ <<= p qr st");
    gives(&format!("{macros}j(one,,) j(one,_,one) j(L,,\"s\")"), "1 one_one L\"s\"");
    says(format!("{macros}j(+,-,)"), "pasting \"+\" and \"-\" does not give a valid preprocessing token");
    says(format!("{macros}j(/,/,)"), "pasting \"/\" and \"/\"");
}

#[test]
fn variable_arguments() {
    gives("#define f(a, ...) (a, ## __VA_ARGS__)\nf(1) f(1,) f(1,2,3)", "( 1 ) ( 1 , ) ( 1 , 2 , 3 )");
    gives("#define f(rest...) (0 , ##rest)\nf() f(1)", "( 0 ) ( 0 , 1 )");
    gives("#define none\n#define f(a, ...) a __VA_OPT__((,) a##a)\nf(x) f(x, none) f(x, 1)", "x x x ( , ) xx");
    gives("#define f(...) #__VA_OPT__(a  b) x ## __VA_OPT__(y z) ## w\nf() f(1)", "\"\" xw \"a b\" xy zw");
}

#[test]
fn adjacent_tokens_stay_apart_in_text() {
    gives(
        "#define id(a) a\n-id(-)id(>) id(1)id(.)id(a) id(L)\"s\" id(/)id(*) id(.)id(.). id(1e)+",
        "- - > 1 . a L \"s\" / * . . . 1e +",
    );
}

#[test]
fn conditions() {
    let holds = "1 + 2 * 3 == 7;-1 > 0u;-1 >> 1 == -1;1 << 63 < 0;(2 || 1 / 0) && !(0 && 1 % 0);-7 / 2 == -3;\
        (1 ? -1 : 0u) > 0;0 ? 0 : 0 ? 0 : 1;'a' == 97 && '\\377' < 0 && '\\n' == 10 && L'\\x100' == 256;nothing == 0;\
        0xffffffffffffffff > 0;010 == 8 && 0b11 == 3 && 1uLL;defined __FILE__ && !defined(nothing);(0, 1);\
        __has_include(<shipped.h>) && !__has_include(\"absent.h\");__has_builtin(__builtin_trap) && !__has_builtin(x);\
        __has_attribute(__packed__) && __has_attribute(gnu::packed) && !__has_attribute(other::packed);\
        __GNUC__ == 12 && __WEFT__ && __SIZEOF_LONG__ == 8 && __INT64_C(1) == 1";
    for condition in holds.split(';') {
        gives(&format!("#if {condition}\nyes\n#endif\n#if !({condition})\nno\n#endif"), "yes");
    }
}

#[test]
fn false_groups_are_passed() {
    gives(
        "#if 0\ndon't \"/*\"\n#if 1\n#else\n#bad\n#endif\n/*\n#endif */\n /**/ # elif 1\na\n#elif 1/0\n#else\nb\n#endif",
        "a",
    );
    gives("#ifdef x\n#elifndef x\na\n#endif", "a");
}

#[test]
fn faults_in_directives() {
    for (source, message) in [
        ("#if 1\n", "t.c:1:2: error: unterminated #if"),
        ("#endif", "#endif without #if"),
        ("#if 1\n#else\n#else\n#endif", "#else after #else"),
        ("#if\n#endif", "#if with no expression"),
        ("#if 1 2\n#endif", "missing binary operator before token \"2\""),
        ("#if (1\n#endif", "missing ')'"),
        ("#if 1/0\n#endif", "division by zero"),
        ("#if 1.5\n#endif", "not a valid integer constant"),
        ("#if defined\n#endif", "requires an identifier"),
        ("#define 1", "macro names must be identifiers"),
        ("#define f(a, a)", "duplicate macro parameter"),
        ("#define f(a,)", "expected a parameter name"),
        ("#define f(a) #b", "'#' is not followed by a macro parameter"),
        ("#define f a ##", "'##' cannot appear at either end"),
        ("#define f(a) a\nf(1, 2)", "passed 2 arguments, but takes just 1"),
        ("#define f(a) a\nf(1", "unterminated argument list"),
        ("#define a 1\n#define a 2", "t.c:2:9: warning: \"a\" redefined"),
        ("#include <absent.h>", "t.c:1:10: fatal error: absent.h: No such file or directory"),
        ("#include", "expects \"FILENAME\""),
        ("#inclde <x>", "invalid preprocessing directive #inclde"),
        ("#line x", "not a positive integer"),
        ("#pragma GCC poison gets\ngets", "poisoned \"gets\""),
    ] {
        says(source, message);
    }
    assert_eq!(messages("#define a( x ) x  +/**/1\n#define a(x) x + 1"), "");
}

#[test]
fn computed_macros() {
    gives(
        "#define L __LINE__\n\nL\n#line 70 \"a\\\\b/c\"\nL __FILE__ __FILE_NAME__ __BASE_FILE__",
        r#"3 70 "a\\b/c" "c" "t.c""#,
    );
    gives("__DATE__ __TIME__", "\"Feb 29 2000\" \"12:34:56\"");
}

#[test]
fn pragmas() {
    gives(
        "#define P(x) _Pragma(#x)\n#define swap(a, b) b a\nswap(P(pack(1)), a)\n#pragma weak w",
        "a #pragma pack ( 1 ) #pragma weak w",
    );
    gives("#define a 1\n#pragma push_macro(\"a\")\n#undef a\na\n#pragma pop_macro(\"a\")\na", "a 1");
    let source = "#pragma GCC diagnostic push\n#pragma GCC diagnostic error \"-Wcpp\"\n#warning a\n\
        #pragma GCC diagnostic ignored \"-Wcpp\"\n#warning b\n#pragma GCC diagnostic pop\n#warning c\n";
    let said = messages(source);
    assert!(said.contains("error: #warning a") && !said.contains("#warning b") && said.contains("warning: #warning c"));
}

#[test]
fn command_line_macros() {
    let define = |text: &str| MacroFlag::Define(text.into());
    let macros =
        vec![define("A"), define("B=x=y\nz"), define("F(a)=a a"), define("G"), MacroFlag::Undefine("G".into())];
    gives_with(&Options { macros, ..options() }, "A B F(2) G", "1 x = y 2 2 G");
}

#[test]
fn a_message_shows_its_line_and_its_macros() {
    let expected = "t.c:1:15: error: stray '@' in program\n    1 | #define inner @\n      |               ^\n\
        t.c:2:9: note: in expansion of macro 'inner'\n    2 |         inner;\n      |         ^~~~~\n";
    assert_eq!(messages("#define inner @\n\tinner;"), expected);
    assert!(messages(format!("{0}@{0}", " a".repeat(100_000))).len() < 1000);
}

#[test]
fn headers() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name: &str| folder.path().join(name);
    for (name, text) in [
        ("guarded.h", "/* c */\n#ifndef G\n#define G\nguarded\n#endif\n"),
        ("trailing.h", "#ifndef T\n#define T\n#endif\ntrailing\n"),
        ("other.h", "#if !defined O\n#define O\n#else\nother\n#endif\n"),
        ("once.h", "#pragma once\nonce __INCLUDE_LEVEL__"),
        ("a/x.h", "first\n#include_next <x.h>\n#include \"beside.h\""),
        ("a/beside.h", "beside"),
        ("b/x.h", "second\n#warning w"),
        ("data", "AB\0"),
        ("loop.h", "#include \"loop.h\""),
    ] {
        std::fs::create_dir_all(path(name).parent().unwrap()).unwrap();
        std::fs::write(path(name), text).unwrap();
    }
    let options = Options { user_folders: vec![path("a"), path("absent"), path("a"), path("b")], ..options() };
    let outcome = |source: &str| run(&options, &path("t.c"), source.as_bytes());
    let twice = |name: &str| outcome(&format!("#include \"{name}\"\n#include \"a/../{name}\"\n")).0;
    assert_eq!(
        ["guarded.h", "trailing.h", "other.h", "once.h"].map(twice),
        ["guarded", "trailing trailing", "other", "once 1"]
    );
    assert_eq!(outcome("#include \"guarded.h\"\n#undef G\n#include \"guarded.h\"").0, "guarded guarded");
    assert_eq!(outcome("#define H <shipped.h>\n#include H\nSHIPPED __LINE__").0, "shipped 1 3");
    assert_eq!(
        outcome("#embed \"data\" prefix(p) limit(1 + 2) suffix(s)\n#embed \"data\" limit(0) if_empty(e)").0,
        "p 65 , 66 , 0 s e"
    );
    assert!(outcome("#include \"loop.h\"").1.contains("nested too deeply"));
    let (tokens, said) = outcome("\n#include <x.h>");
    assert_eq!(tokens, "first second beside");
    assert!(
        said.starts_with("In file included from ") && said.contains("a/x.h:2,\n") && said.contains("t.c:2:\n"),
        "{said}"
    );
}

#[test]
fn text_keeps_lines_and_definitions() {
    let source = "#define f(a,  b) a  b\n  f(1,\n2) c\n#undef f\n#include <shipped.h>\nd";
    let text = print(&options(), PrintStyle { keep_definitions: true, ..PrintStyle::default() }, source);
    let expected = "# 1 \"t.c\"\n#define f(a,b) a b\n  1 2\n   c\n#undef f\n# 1 \"<built-in>\" 1 3 4\n\
        #define SHIPPED 1\nshipped\n# 6 \"t.c\" 2\nd\n";
    assert!(text.ends_with(expected), "{text}");
    let style = PrintStyle { no_line_markers: true, keep_comments: true, ..PrintStyle::default() };
    assert_eq!(print(&options(), style, "a /* b\n*/ c // d\n\n\ne"), "a /* b\n*/ c // d\ne\n");
    let assembly = Options { input: Input::Assembly, ..options() };
    assert_eq!(print(&assembly, style, "#define N 1\n# note\nmov $N, \\\n%eax"), " # note\nmov $1, %eax\n");
}

#[test]
fn a_false_group_ends_only_at_a_hash_that_starts_its_line() {
    for ending in ["#endif", " \t\x0c#endif", "/* a\nb */ /**/ #endif", "%:endif", "// a\n#endif", "it's\n#endif"] {
        gives(&format!("#if 0\nno\n{ending}\nyes"), "yes");
    }
    let hidden = ["a #else", "a /*\n*/ #else", "/*\n#else\n*/", "##else", "%:%:else", "\"\" #else", "R\"(\n#else\n)\""];
    for text in hidden {
        gives(&format!("#if 0\n{text}\nno\n#endif\nyes"), "yes");
    }
}

#[test]
fn a_faulty_definition_is_reported_even_if_unused() {
    says("#define f(a, a) 1", "duplicate macro parameter");
    says("#define f(a) 1 /* c\n */ # b", "'#' is not followed by a macro parameter");
    says("#define f 1 %:%:", "cannot appear at either end");
    says("#define f(...) __VA_OPT__ 1", "must be followed by an open parenthesis");
    says("#define f e\u{301}", "is not in NFC");
    gives("#define f(a) a /* # \n */ / 2 // #\nf(1)", "1 / 2");
}

#[test]
fn calls_within_an_expansion() {
    let macros = "#define S(...) #__VA_ARGS__\n#define X(...) S(__VA_ARGS__)\n#define f(a, b) [a b]a\n";
    gives(&format!("{macros}#define g X(f(,(1, 2)),f(3 4,) f(,))\ng"), r#""[ (1, 2)],[3 4 ]3 4 [ ]""#);
    gives("#define f(a, ...) a: __VA_ARGS__\n#define g f(1, 2, 3) f(4) f(5, g\ng 6)", "1 : 2 , 3 4 : 5 : g 6");
    says("#define f(a) a\n#define g f(1, 2)\ng", "passed 2 arguments, but takes just 1");
}

#[test]
fn runaway_expansions_are_refused() {
    let doubling: String = (0..40).map(|level| format!("#define A{} A{level} A{level}\n", level + 1)).collect();
    let deep = |open: &str| format!("{}1{}", open.repeat(100_000), ")".repeat(100_000));
    let sources = [
        format!("#define A0 {}\n{doubling}A40", "x ".repeat(1000)),
        format!("#define F(a) a\n{}", deep("F(")),
        format!("#define D(a) a a\n{}1{}", "D(".repeat(60), ")".repeat(60)),
        format!("#if {}\n#endif", deep("(")),
    ];
    let check = move || {
        for source in sources {
            let mut pp = Preprocessor::new(&options(), HOST, Path::new("t.c"), source.into());
            pp.skip_all();
            assert!(pp.diagnostics.render(&pp.sources).contains("the limit is"));
        }
    };
    let thread = std::thread::Builder::new().stack_size(weft_base::limits::FRONT_END_STACK_BYTES);
    thread.spawn(check).unwrap().join().unwrap();
}

#[test]
fn random_fragments_never_panic() {
    let pieces: Vec<&str> = "\n#define |\n#if |\n#else|\n#endif|\n#elif |\n#undef |\n#include |\n#line |\n# 1 |\n#pragma |\
        \n#embed |f|g|f(a) |g(a,...) |a|(|)|(|)|,|#|##|\n| |\\\n|\"|'|\"s\"|1|/*|*/|//|<|>|?|:|defined|__VA_ARGS__|\
        __VA_OPT__|_Pragma|__has_include|__has_attribute|__has_embed|__LINE__|GCC system_header|<shipped.h>|\\|é|\0|\r|%:"
        .split('|')
        .collect();
    let mut random = fastrand::Rng::with_seed(1);
    for round in 0..4000 {
        let source: String = (0..random.usize(..60)).map(|_| pieces[random.usize(..pieces.len())]).collect();
        let source = format!("{}{source}", ["", "#define f(a) a #a\n#define g(a,...) a##__VA_ARGS__ f(\n"][round % 2]);
        let input = [Input::C, Input::C, Input::Assembly][round % 3];
        let options = Options { no_predefined: true, input, ..options() };
        let survived = std::panic::catch_unwind(|| {
            run(&options, Path::new("t.c"), source.as_bytes());
            let style = PrintStyle { keep_comments: round % 5 == 0, keep_definitions: true, ..PrintStyle::default() };
            Preprocessor::new(&options, HOST, Path::new("t.c"), source.clone().into()).print(style);
        });
        assert!(survived.is_ok(), "{source:?}");
    }
}
