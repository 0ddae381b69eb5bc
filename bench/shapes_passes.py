"""Shapes for `scaling --shapes` that aim at the optimizer and the back end."""

from collections.abc import Callable

from shapes_front import Parts, commas, register, rows

SHAPES: dict[str, tuple[int, Callable[[int], str]]] = {}


@register(SHAPES, 1000)
def loop_sequence(n: int) -> Parts:
    """N small loops in a row, with invariants, counters and promotable memory."""
    step = "for (u32 i = 0; i < (x & 7); i++) { g += a[i] * (y + @); a[i + 8] = x; } x = x * 5 + g;"
    return ["u32 g, a[16];"], rows(n, step)


@register(SHAPES, 300)
def loop_nest(n: int) -> Parts:
    """Loops N deep, each with an invariant and a way out of them all."""
    step = "for (int i@ = 0; i@ < one; i@++) { g += a[i@] + x * @; y += g; if (y == @) goto out;"
    return ["int one = 1; u32 g, a[2];"], [*rows(n, step), "}" * n, "out:"]


@register(SHAPES, 300)
def do_nest(n: int) -> Parts:
    """`do` loops N deep: each block is in the dominance frontier of all inside it."""
    return [], [*rows(n, "do { y = y * 3 + @;"), *rows(n, "x += y; } while (draw() == @);")]


@register(SHAPES, 1000)
def wide_loop(n: int) -> Parts:
    """One loop with N counters, invariants, arrays and globals."""
    body = [*rows(n, "int k@ = @ % 3;"), "for (u32 i = 0; i < (x & 7); i++) {"]
    body += [*rows(n, "g@ += a@[k@] + (x ^ @) * round; a`[i] = g@; k@ += 2;"), "}", *rows(n, "y += g@ + k@;")]
    return rows(n, "u32 g@, a@[20];"), body


@register(SHAPES, 1500)
def loop_exits(n: int) -> Parts:
    """One loop with N `continue`s and N `break`s."""
    step = "x = x * 5 + @; if (x % 4096 == 1) continue; if (x % 8192 == 2) break; y ^= x;"
    return [], ["for (int i = 0; i < 9; i++) {", *rows(n, step), "}"]


@register(SHAPES, 1500)
def backward_gotos(n: int) -> Parts:
    """N loops that overlap: each jumps back a few labels, or to the label half as far in."""
    return [], [
        f"l{i}: y += draw(); if (y % 8191 == 0) goto l{i // 2}; if (y % 16 == 1) goto l{max(i - 3, 0)};"
        for i in range(n)
    ]


@register(SHAPES, 1500)
def fallthrough(n: int) -> Parts:
    """A coroutine: N cases that fall into each other, some inside loops."""
    step = "case @: y = y * 3 + x; while (draw() % 4 == 0) { case -$: x ^= y >> 3; }"
    return [], [f"switch ((int)(x % {n}) - 9) {{", *rows(n, step), "}"]


@register(SHAPES, 1000)
def state_machine(n: int) -> Parts:
    """A switch in a loop whose N cases each name the next state."""
    step = "case @: y = y * 3 + @; state = draw() & 1 ? $ : `; break;"
    head = f"for (u32 state = round, fuel = {n}; fuel; fuel--) switch (state) {{"
    return [], [head, *rows(n, step), "default: state = 0; }"]


@register(SHAPES, 1000)
def switch_sequence(n: int) -> Parts:
    """N switches on one value."""
    return [], rows(n, "switch (x & 15) { case @ % 4: y += @; break; case 5: case 7: y *= 3; case 9: note(y); }")


@register(SHAPES, 1000)
def switch_variables(n: int) -> Parts:
    """N cases in a loop, each of which changes its own variable."""
    body = [*rows(n, "u32 v@ = @;"), f"for (int i = 0; i < {n}; i++) switch (draw() % {n}) {{"]
    return [], [*body, *rows(n, "case @: v@ += v`; break;"), "}", *rows(n, "note(v@);")]


@register(SHAPES, 1000)
def nested_ifs(n: int) -> Parts:
    """Conditions N deep, each with a variable that is read after them all."""
    body = [*rows(n, "u32 v@ = 0;"), *rows(n, "if (x > @) { v@ = draw();"), *rows(n, "} else y += @;")]
    return [], [*body, *rows(n, "note(v@);")]


@register(SHAPES, 2000)
def selects(n: int) -> Parts:
    """N clamps that become selects of selects."""
    return [], rows(n, "if (x > y + @) x -= y; if (x & 1) y = y < x ? y + @ : x;")


@register(SHAPES, 2000)
def constant_cascade(n: int) -> Parts:
    """Each branch folds only once the last has, through a variable and through memory."""
    step = "if (k == @ && a[@ % 2] == @) { k++; a[$ % 2] = k; } else { k = draw(); note(k); }"
    return [], ["u32 k = 0, a[2] = { 0 };", *rows(n, step), "y += k;"]


@register(SHAPES, 2000)
def shift_register(n: int) -> Parts:
    """A loop that passes one value down N variables, half of which are dead: a fact takes N rounds to settle."""
    body = [*rows(n + 1, "u32 v@ = 0, w@ = 0;"), "for (u32 i = 0; i < (x & 63); i++) {"]
    return [], [*body, *rows(n, "v@ = v$; w@ = w$;"), f"v{n} = i; }}", f"y += v0 + v{n - 3} + w0;"]


@register(SHAPES, 1500)
def pointer_chain(n: int) -> Parts:
    """N locals, each holding the address of the last, and a pointer stepped N times through joins."""
    body = ["void *p0 = &y;", *rows(n, "void *p$ = &p@;"), f"void *p = p{n};", *rows(n, "p = *(void **)p;")]
    body += ["*(u32 *)p += 1;", "u8 *q = bytes;", *rows(n, "if (draw() & 1) q++; *q += @ % 7; y += q[1];")]
    return [f"u8 bytes[{n + 2}];"], body


@register(SHAPES, 1500)
def struct_copies(n: int) -> Parts:
    """N structures, each copied from the last, passed by value and changed."""
    top = ["typedef struct { u32 a[12]; } S;", "OPAQUE S turn(S s) { s.a[0] += s.a[5]; return s; }"]
    step = "S s$ = @ % 4 ? s@ : turn(s@); s$.a[@ % 12] += x;"
    return top, ["S s0 = { { x } };", *rows(n, step), f"y += s{n}.a[x % 12];"]


@register(SHAPES, 1500)
def escaping_slots(n: int) -> Parts:
    """N locals whose addresses escape, half of them in scopes of their own."""
    step = "u32 v@ = x; use(&v@); { u32 t[4] = { v@ }; use(t); if (t[0] & 1) y += v@; }"
    return ["OPAQUE void use(u32 *p) { *p += draw(); }"], [*rows(n, step), *rows(n, "y += v`;")]


@register(SHAPES, 4000)
def byte_stores(n: int) -> Parts:
    """N stores of bytes to merge, N that are overwritten, and N loads to merge."""
    body = [*rows(n, "b[`] = (u8)x;"), *rows(n, "b[@] = @ % 251;"), "note(0);"]
    return [f"u8 b[{n}];"], [*body, *rows(n, "y ^= (u32)b[@] << @ % 4 * 8;")]


@register(SHAPES, 1500)
def loads_at_joins(n: int) -> Parts:
    """N globals, read before and after N diamonds that each store to one."""
    step = "if (x >> @ % 32 & 1) g@ = y; else g` += 1; y += g@;"
    return rows(n, "u32 g@;"), [*rows(n, "y += g@;"), *rows(n, step), *rows(n, "y ^= g`;")]


@register(SHAPES, 1500)
def far_uses(n: int) -> Parts:
    """N values made at the top, and each used in one arm far below."""
    return [], [*rows(n, "u32 v@ = x * @ + round;"), *rows(n, "if (draw() % 64 == 0) note(v`);")]


@register(SHAPES, 1500)
def bounds_checks(n: int) -> Parts:
    """N checks of one index and one pointer, with divisions and traps."""
    step = "if (i + @ >= size || !p) __builtin_trap(); y += p[i + @] / (i + $);"
    top = [f"u32 cells[{n + 8}], *volatile where = cells; volatile long room = {n + 8};"]
    return top, ["long i = x & 7, size = room; u32 *p = where;", *rows(n, step)]


@register(SHAPES, 1500)
def inline_sites(n: int) -> Parts:
    """One block with N calls to small functions with branches, and N to functions with one caller."""
    top = ["static inline u32 clamp(u32 a, u32 b) { if (a > b) return a - b; return a + 1; }"]
    top += rows(n, "static u32 f@(u32 a) { while (draw() & 1) a = a * 3 + @; note(a); return a; }")
    return top, rows(n, "x = clamp(x, y); y += f@(x);")


@register(SHAPES, 1000)
def forced_chain(n: int) -> Parts:
    """N functions that must be inlined, each calling the last between two calls."""
    head = "static inline __attribute__((always_inline)) u32"
    step = f"{head} f$(u32 a) {{ if (draw() == @) return a; a = f@(a + @); note(a); return a * 3; }}"
    return [f"{head} f0(u32 a) {{ return a; }}", *rows(n, step)], [f"y += f{n}(x);"]


@register(SHAPES, 1500)
def call_cycle(n: int) -> Parts:
    """N functions in one cycle, which pass a range along and each write a global."""
    step = "static u32 f@(u32 a, u32 b) { g@ += b; return a < 2 ? g` : f$(a / 2, b + 1) + f`(a / 64, 3); }"
    top = [*rows(n + 1, "static u32 g@, f@(u32, u32);"), *rows(n, step)]
    return [*top, f"static u32 f{n}(u32 a, u32 b) {{ return f0(a, b); }}"], ["y += f0(x & 0xffff, 0);"]


@register(SHAPES, 1500)
def range_chain(n: int) -> Parts:
    """N functions that stay apart, and carry a range down to the last and back up."""
    head = "__attribute__((noinline)) static u32"
    step = f"{head} f$(u32 a) {{ if (a > 1000000) note(@); return f@(a + 1) + 1; }}"
    return [f"{head} f0(u32 a) {{ return a; }}", *rows(n, step)], [f"y += f{n}(x & 7);"]


@register(SHAPES, 1000)
def small_cycles(n: int) -> Parts:
    """N pairs of functions that call each other, write through a pointer, and call the pair before."""
    one = "static void f$(u32 a, u32 *p) { if (a) { g@(a / 2, p); *p += @; } }"
    other = "static void g@(u32 a, u32 *p) { if (a > 1) f$(a / 2, p); else f@(a / 2, p); *p ^= a; }"
    top = ["static void f0(u32 a, u32 *p) { *p += a; }", *rows(n, f"static void g@(u32, u32 *); {one} {other}")]
    return top, ["u32 sum = 0;", f"f{n}(x & 0xff, &sum);", "y += sum;"]


@register(SHAPES, 1000)
def callbacks(n: int) -> Parts:
    """N recursive functions with a callback of their own, and one function that is given all N."""
    walk = "(u32 a, u32 (*visit)(u32)) { return a ? visit(a) ^ visit(NAME(a / 2, visit)) : 1; }"
    step = "static u32 c@(u32 a) { return a * 3 + @; } static u32 w@" + walk.replace("NAME", "w@")
    top = ["static u32 shared" + walk.replace("NAME", "shared"), *rows(n, step)]
    return top, [*rows(n, "y += w@(x & 15, c@) + shared(y & 15, c@);")]


@register(SHAPES, 1000)
def narrowed_tail_calls(n: int) -> Parts:
    """A function with N calls of itself whose results are narrowed, and one result that is wide."""
    step = "case @ + 1: return (unsigned char)(again(b, b / 2) + @);"
    return ["u32 again(u32 a, u32 b) { switch (a) {", *rows(n, step), "} return b; }"], ["y += again(x & 7, 0);"]


@register(SHAPES, 1000)
def returns_twice(n: int) -> Parts:
    """N calls of `setjmp`, with N values live across them."""
    step = "u32 v@ = draw(); if (setjmp(buffer)) return @;"
    return ["#include <setjmp.h>", "jmp_buf buffer;"], [*rows(n, step), *rows(n, "note(v`);")]


@register(SHAPES, 1000)
def wide_numbers(n: int) -> Parts:
    """N live values each of `long double` and `__int128`, across branches."""
    step = "long double f@ = draw() % 64; unsigned __int128 w@ = (unsigned __int128)draw() << @ % 90; if (f@ > 60) y++;"
    return [], [*rows(n, step), *rows(n, "y += (u32)f` + (u32)(w` >> 40);")]


@register(SHAPES, 1000)
def permutation(n: int) -> Parts:
    """A loop that shuffles N variables: one parallel move of N."""
    body = [*rows(n, "u32 v@ = draw();"), "for (u32 i = 0; i < (x & 7); i++) {", f"u32 {commas(n, 't@ = v`')};"]
    return [], [*body, *rows(n, "v@ = t@;"), "}", *rows(n, "note(v@);")]


@register(SHAPES, 3000)
def jump_cascade(n: int) -> Parts:
    """N jumps that are each just short enough until the next one grows."""
    step = [f"if (v == {i % 100}) goto l{i + 4}; l{i}: v += 1; v ^= 1;" for i in range(n)]
    return ["volatile u32 v;"], ["v = x;", *step, *(f"l{n + i}: note(v);" for i in range(4))]


@register(SHAPES, 3000)
def empty_blocks(n: int) -> Parts:
    """N jumps to jumps, written backwards, and N tests that enter the chain."""
    body = [*rows(n, "if (x % 65536 == @) goto l@;"), "goto l0;", *reversed(rows(n, "l@: goto l$;"))]
    return [], [*body, f"l{n}: y += 1;"]


@register(SHAPES, 2000)
def float_constants(n: int) -> Parts:
    """N different floating constants, and N barriers written as `asm`."""
    step = 'd = d * 0.5 + @.25; __asm__ volatile("" : "+r"(x) : : "memory");'
    return [], ["double d = x;", *rows(n, step), "y += (u32)d;"]


@register(SHAPES, 100)
def wide_vectors(n: int) -> Parts:
    """N statements on vectors of 256 bytes."""
    top = ["typedef unsigned char wide __attribute__((vector_size(256)));", "wide table[8];"]
    statements = [f"table[{i % 8}] = table[{i * 3 % 7}] + (table[{i * 5 % 8}] ^ {i % 256});" for i in range(n)]
    return top, ["table[0] += (unsigned char)x;", "table[1][y % 64] = y;", *statements, "x += table[y % 8][x % 64];"]


@register(SHAPES, 1000)
def packed_rows(n: int) -> Parts:
    """N adjacent stores in one block, whose values share loads, so that all their packs are one group."""
    statements = [f"to[{i}] = from[{i}] * from[{i % 8}] + from[{i ^ 1}];" for i in range(n)]
    return [f"float to[{n}], from[{n + 8}];"], ["from[x % 8] = y % 5;", *statements, f"x += to[y % {n}];"]


@register(SHAPES, 100)
def vector_loops(n: int) -> Parts:
    """N times a conditional store, a strided sum, the index of a minimum and a search, each in a loop of its own."""
    each = "for (int i = 0; i < 64; i++)"
    store = f"{each} if (keys[i] > @) marks[i] = x;"
    total = f"{each} x += pairs[2 * i] ^ pairs[2 * i + 1];"
    least = f"{{ int best = 0; {each} if (marks[i] < marks[best]) best = i; y += best; }}"
    search = f"{each} if (keys[i] == y) {{ x += i; break; }}"
    return ["unsigned keys[64], marks[64], pairs[128];"], rows(n, f"{store} {total} {least} {search} keys[x % 64] = y;")


@register(SHAPES, 200)
def column_nests(n: int) -> Parts:
    """N nests in a row, each of which sums the columns of a matrix."""
    inner = "for (int k = 0; k < 32; k++) s += m[k][j] * @;"
    step = f"for (int j = 0; j < 32; j++) {{ float s = 0; {inner} sums[j] = s; }} x += sums[y % 32];"
    return ["float m[32][32], sums[32];"], rows(n, step)


@register(SHAPES, 500)
def recurrences(n: int) -> Parts:
    """N loops each that carry a stored value, have a chosen bound and an invariant test, and compute a CRC."""
    carried = "for (u32 i = 1; i < (x < 9 ? x : 9); i++) { a[i] = a[i - 1] * 3 + @; if (y & 1) g ^= i; }"
    crc = "for (int i = 0; i < 8; i++) y = y & 1 ? y >> 1 ^ 0xa001 : y >> 1;"
    return ["u32 g, a[16];"], rows(n, f"{carried} {crc} x += a[y & 7] + g;")


@register(SHAPES, 1000)
def float_pairs(n: int) -> Parts:
    """A structure of two floats, passed by value through N inlined calls and N joins."""
    top = ["typedef struct { float x, y; } P;", "static P turn(P p, float by) { return (P){p.y + by, p.x}; }"]
    return top, ["P p = {x & 7, 1};", *rows(n, "if (draw() & 1) p = turn(p, @);"), "y += (u32)p.x;"]
