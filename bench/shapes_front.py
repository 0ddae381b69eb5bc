"""Shapes for `scaling --shapes` that aim at the preprocessor, the parser, lowering and the output."""

from collections.abc import Callable, Iterable

from shapes import RUN, program

SHAPES: dict[str, tuple[int, Callable[[int], str]]] = {}
Parts = tuple[Iterable[str], Iterable[str]]


def register(
    table: dict[str, tuple[int, Callable[[int], str]]], size: int
) -> Callable[[Callable[[int], Parts]], Callable[[int], Parts]]:
    """Add a generator of declarations and of the body of `run`, which has `x` and `y` to work on."""

    def add(parts: Callable[[int], Parts]) -> Callable[[int], Parts]:
        def generate(n: int) -> str:
            top, body = parts(n)
            return program([*top, RUN, "u32 x = draw(), y = round;", *body, "return (u64)x << 32 | y;", "}"])

        table[parts.__name__] = (size, generate)
        return parts

    return add


def rows(n: int, text: str) -> list[str]:
    """N copies of a line. `@` is the line's number, `$` the next, and `` ` `` one scattered over them all."""
    return [text.replace("@", str(i)).replace("$", str(i + 1)).replace("`", str(i * 7919 % n)) for i in range(n)]


def commas(n: int, text: str) -> str:
    return ",".join(rows(n, text))


@register(SHAPES, 5000)
def macro_chain(n: int) -> Parts:
    """Each macro names the next: N are being expanded at once."""
    return [*rows(n, "#define M@ M$"), *rows(n, "#define F@(a) F$(a)"), f"#define M{n} 1", f"#define F{n}(a) a"], [
        "x += M0 + F0(y);"
    ]


@register(SHAPES, 5000)
def macro_parameters(n: int) -> Parts:
    """One macro with N parameters."""
    wide = f"#define W({commas(n, 'p@')}) {commas(n, 'p`')}"
    return [wide, f"u32 t[] = {{ W({commas(n, '@')}) }};"], ["x += t[y];"]


@register(SHAPES, 5000)
def conditionals(n: int) -> Parts:
    """N `#elif`s, N nested `#if`s, N redefinitions, N pushed macros and N `#line`s."""
    top = ["#if 0", *rows(n, "#elif defined A@"), "#endif", *rows(n, "#ifndef B@"), *rows(n, "#endif")]
    top += rows(n, '#undef C\n#define C @\n#pragma push_macro("C")\n#pragma GCC diagnostic ignored "-Wunused"')
    return top, rows(n, '#line @1 "f@.c"\nx = x * 3 + y;')


@register(SHAPES, 5000)
def strings(n: int) -> Parts:
    """N adjacent literals, and N literals with a common ending."""
    top = ["const char s[] =", *rows(n, '"piece @"'), ";", "const char *t[] = {", *rows(n, '"@ common end",'), "};"]
    return top, [f"x += s[x % {n}] + *t[x % {n}];"]


@register(SHAPES, 3000)
def members(n: int) -> Parts:
    """A structure of N members, some in anonymous ones, set by designators in no order and copied whole."""
    top = ["struct S {", *rows(n, "u32 m@; struct { u32 b@ : 3; };"), "} g = {", *rows(n, ".m` = @, .b` = 1,"), "};"]
    body = ["struct S a = {", *rows(n, ".m` = x + @,"), "}, b = a;", *rows(n, "y = y * 3 + b.m@ + g.b`;")]
    return top, body


@register(SHAPES, 5000)
def designators(n: int) -> Parts:
    """Elements set backwards, scattered and twice over, with relocations."""
    top = ["u32 v;", "u32 *p[] = {", *reversed(rows(n, "[@ * 2] = &v,")), *rows(n, "[` * 2] = &v + 1,"), "};"]
    top += ["struct { u8 a; u32 b[2]; } q[] = {", *rows(n, "[`].b[1] = @,"), *rows(n, "[`] = { 1 },"), "};"]
    return top, [f"x += q[x % {n}].a + !p[x % {n}];"]


@register(SHAPES, 3000)
def type_chains(n: int) -> Parts:
    """Typedefs of typedefs, structures that point to the last, and enumerators defined by the last."""
    top = ["typedef u32 T0; struct S0 { int a; }; enum { E0 };"]
    top += rows(n, "typedef T@ T$; struct S$ { struct S@ *p; T$ (*f)(struct S@ *); }; enum { E$ = E@ + 1 };")
    top += rows(n, f"extern struct S{n} shared; T@ twice(T`);")
    return top, [f"x += (T{n})E{n};"]


@register(SHAPES, 1000)
def nested_types(n: int) -> Parts:
    """Structures and pointers N deep, each level of which is used."""
    top = ["struct S0 { u32 a; }; typedef u32 P0;", *rows(n, "struct S$ { struct S@ in; }; typedef P@ *P$;")]
    top += rows(n, "struct S@ s@; extern P@ p@; P@ p@; void f@(struct S@ v) { s@ = v; p@ = 0; }")
    return top, []


@register(SHAPES, 5000)
def enum_switch(n: int) -> Parts:
    """A switch with sparse cases and ranges over an enumeration of N."""
    top = [f"enum E {{ {commas(n, 'e@ = @ % 11 + @ * 37')} }};"]
    return top, [f"switch ((enum E)(x % {37 * n})) {{", *rows(n, "case e` ... e` + @ % 3: y += draw() + @; break;"), "}"]


@register(SHAPES, 1000)
def nested_scopes(n: int) -> Parts:
    """Blocks N deep, each of which hides a name and has an array."""
    return [], [*rows(n, "{ u32 z = draw(), a[2] = { z, x }; y += a[z & 1]; if (z == @) return y;"), "}" * n]


@register(SHAPES, 1000)
def cleanup_scopes(n: int) -> Parts:
    """N variables with cleanups, and after each a way out past them all."""
    step = "u32 c@ __attribute__((cleanup(done))) = draw(); if (c@ % 9999 == 1) goto out; if (c@ == @) return @;"
    return ["static void done(u32 *p) { note(*p); }"], ["{", *rows(n, step), "}", "out:"]


@register(SHAPES, 1000)
def varying_arrays(n: int) -> Parts:
    """N variable-length arrays in one scope, and after each a way out past them all."""
    step = "u8 a@[y + 1]; a@[y] = (u8)draw(); x += a@[round]; if (x % 9999 == 1) goto out; if (x == @) return @;"
    return [], ["{", *rows(n, step), "}", "out:"]


@register(SHAPES, 3000)
def many_arguments(n: int) -> Parts:
    """A function of N parameters, a call to it, and a variadic call with N structures."""
    top = [f"OPAQUE u32 wide({commas(n, 'u32 p@')}) {{ u32 s = 0;", *rows(n, "s = s * 3 + p`;"), "return s; }"]
    top += ["struct B { u64 a[3]; } b;", "OPAQUE u32 any(int n, ...) { return n; }"]
    return top, [f"y = wide({commas(n, 'x + @')}) + any(1, {commas(n, 'b')});"]


@register(SHAPES, 4000)
def long_expressions(n: int) -> Parts:
    """Sums, `&&`, `||` and commas of N terms, and N / 4 nested conditionals."""
    body = ["y += x", *rows(n, "+ (x >> @ % 31) * @"), ";", "y += x", *rows(n, "&& x != @ * 7"), ";"]
    body += ["if (!y", *rows(n, "|| draw() == @"), ") x++;", *rows(n, "x ^= x * 2 + @,"), "y +="]
    return [], [*body, *rows(n // 4, "x % 999 == @ ? y + @ :"), "1;"]


@register(SHAPES, 3000)
def many_statics(n: int) -> Parts:
    """N static locals of one name, compound literals, labels and statement expressions."""
    step = "{ static u32 s = @; y += s++ + ((u32[]){ x, @ })[x & 1] + ({ __label__ l; l: x >> 1; }); }"
    return [], rows(n, step)


@register(SHAPES, 3000)
def many_symbols(n: int) -> Parts:
    """N aliases in a chain, sections, constructors and thread-local variables."""
    top = ["u32 a0(void) { return 1; }", *rows(n, 'u32 a$(void) __attribute__((alias("a@")));')]
    top += rows(n, 'u32 v@ __attribute__((section(".data.s@"))) = @; __thread u32 t@;')
    top += rows(n, "__attribute__((constructor)) static void c@(void) { v@ += t`; }")
    return top, [f"y += a{n}() + v1;"]


@register(SHAPES, 3000)
def lazy_functions(n: int) -> Parts:
    """A chain of static functions and tables, each needed only by the next."""
    top = ["static u32 f0(u32 x) { return x; }"]
    top += rows(n, "static u32 (*const t@[])(u32) = { f@, f0 }; static u32 f$(u32 x) { return t@[x & 1](x / 2) + @; }")
    return top, [f"y += f{n}(x);"]
