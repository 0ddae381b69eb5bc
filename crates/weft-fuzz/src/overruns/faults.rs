//! The statements that make one bad access if `fault` is 1, and none if it is 0.

use super::body::Body;
use super::objects::{Array, ELEMENTS, Storage};

/// Gives the kind of report that is due.
pub(super) fn plant(body: &mut Body<'_>) -> &'static str {
    match body.dice.below(9) {
        0 | 1 => overrunning_loop(body),
        2 => index_past_the_end(body),
        3 | 4 => short_structure(body),
        5 => use_after_free(body),
        6 => free_in_loop(body),
        _ => use_after_scope(body),
    }
}

fn overrunning_loop(body: &mut Body<'_>) -> &'static str {
    let array = body.dice.pick(&body.arrays);
    let Array { name, element, length, .. } = &array;
    let count = format!("{} + fault", body.number(*length));
    let each = body.access(&array, &format!("{name}[i]"));

    body.faulty_line(&match body.dice.below(5) {
        0 => format!("for (int i = 0, n = {count}; i < n; i++) {each}"),
        1 => format!("for (long i = {count} - 1; i >= 0; i--) {each}"),
        2 => format!("for (int i = 0, n = {count}; i < n && {name}[i] != 101; i++) sum++;"),
        3 if array.is_writable() => format!("for (int i = 0, n = {count}; i < n; i++) {name}[i] = 0;"),
        _ => format!("for (const {element} *p = {name}, *end = p + {count}; p != end; p++) sum += (long)*p;"),
    });
    array.overflow()
}

fn index_past_the_end(body: &mut Body<'_>) -> &'static str {
    let array = body.dice.pick(&body.arrays);
    let index = match array.storage {
        Storage::Heap if body.dice.one_in(3) => "-fault".to_owned(),
        _ => format!("{} + fault", body.number(array.length - 1)),
    };
    body.faulty_line(&body.access(&array, &format!("{}[{index}]", array.name)));
    array.overflow()
}

/// Accesses to each member of a structure, of which only the first few are allocated.
fn short_structure(body: &mut Body<'_>) -> &'static str {
    let dice = body.dice;
    let tag = format!("struct s{}", body.seed);
    let count = dice.within(2..=12);
    let members: String = (0..count).map(|number| format!("{} m{number}; ", dice.pick(&ELEMENTS))).collect();
    body.preamble += &format!("{tag} {{ {members}}};\n");

    // The structure may lie after a header, and so anywhere in a granule.
    let header = format!("{} * _Alignof({tag})", dice.below(3));
    let first_missing = dice.within(1..=count - 1);
    let size = format!("fault ? __builtin_offsetof({tag}, m{first_missing}) : sizeof({tag})");
    body.line(&format!("char *block = calloc(1, {header} + ({size}));"));
    body.line(&format!("{tag} *s = ({tag} *)(block + {header});"));

    let writable = body.arrays[0].clone();
    let mut has_failed = false;
    for number in dice.shuffled(Vec::from_iter(0..count)) {
        let statement = body.access(&writable, &format!("s->m{number}"));
        if number >= first_missing && !has_failed {
            body.faulty_line(&statement);
            has_failed = true;
        } else {
            body.line(&statement);
        }
    }
    body.line("free(block);");
    "heap-buffer-overflow"
}

/// The same element is used, and so checked, just before.
fn use_after_free(body: &mut Body<'_>) -> &'static str {
    let array = body.arrays[0].clone();
    let element = format!("a0[{}]", body.dice.below(array.length));
    body.preamble += &format!("static void release{}(void *p, int does) {{ if (does) free(p); }}\n", body.seed);

    body.line(&body.access(&array, &element));
    body.line(&if body.dice.one_in(2) {
        "if (fault) free(a0);".into()
    } else {
        format!("release{}(a0, fault);", body.seed)
    });
    body.faulty_line(&body.access(&array, &element));
    body.line("touch(a0);");
    "heap-use-after-free"
}

fn free_in_loop(body: &mut Body<'_>) -> &'static str {
    let array = body.arrays[0].clone();
    body.line(&body.access(&array, "a0[0]"));
    body.line("touch(a0);");
    body.line("sum += (long)a0[0];");
    body.line(&format!("for (int i = 0, n = {}; i < n; i++) {{", body.number(body.dice.within(3..=20))));
    body.faulty_line("    a0[0] = i;");
    body.line("    if (fault && i == 1) free(a0);");
    body.line("    if (never) touch(a0);");
    body.line("}");
    "heap-use-after-free"
}

fn use_after_scope(body: &mut Body<'_>) -> &'static str {
    let dice = body.dice;
    let inner = Array::new(dice, "inner".to_owned(), Storage::Stack);
    let element = inner.element;
    let choice = format!("{} inner[0] = 3; if (fault) p = inner; {}", inner.declaration(), dice.rarely(3, "touch(p);"));
    body.line(&format!("{element} outer = 2, *p = &outer;"));

    let statement = match dice.below(6) {
        0 => format!("{{ {choice} }}"),
        1 => format!("for (;;) {{ {choice} break; }}"),
        2 => format!("for (int i = 0; i < {}; i++) {{ {choice} if (!never) continue; }}", body.number(2)),
        3 => format!("{{ {choice} if (!never) goto out; }} out:;"),
        4 => format!(
            "switch (hide(1)) {{ case 0:; {} case 1: inner[0] = 3; if (fault) p = inner; }}",
            inner.declaration()
        ),
        _ => {
            let name = format!("choose{}", body.seed);
            body.preamble += &format!("INLINE {element} *{name}({element} *p, int fault) {{ {choice} return p; }}\n");
            format!("p = {name}(p, fault);")
        }
    };
    body.line(&statement);
    body.faulty_line(&body.access(&inner, "*p"));
    "stack-use-after-scope"
}
