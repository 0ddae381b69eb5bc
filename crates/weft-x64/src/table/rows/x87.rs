//! Instructions on the x87 stack.

macro_rules! x87_rows { ([$next:ident $($later:ident)*] $($earlier:tt)*) => { $next! { [$($later)*] $($earlier)*
    X87Load "flds|fldl" [MEM] each([0, 0, 0xd9, 0xdd]).digit(0), NONE;
    X87Load80 "fldt" [MEM.size(10)] only(0xdb).digit(5), NONE;
    X87LoadInt "filds|fildl|fildq" [MEM] each([0, 0xdf, 0xdb, 0xdf]).digits([0, 0, 0, 5]), NONE;
    X87StoreKeeping "fsts|fstl" [MEM] each([0, 0, 0xd9, 0xdd]).digit(2), NONE;
    /// Pops, as do the next three.
    X87Store "fstps|fstpl" [MEM] each([0, 0, 0xd9, 0xdd]).digit(3), NONE;
    X87Store80 "fstpt" [MEM.size(10)] only(0xdb).digit(7), NONE;
    /// Rounds as the control word says.
    X87StoreInt "fistps|fistpl|fistpq" [MEM] each([0, 0xdf, 0xdb, 0xdf]).digits([0, 3, 3, 7]), NONE;
    X87StoreTruncated "fisttps|fisttpl|fisttpq" [MEM] each([0, 0xdf, 0xdb, 0xdd]).digit(1), NONE, SSE3;
    X87LoadControl "fldcw" [MEM.size(2)] only(0xd9).digit(5), NONE;
    X87StoreControl "fnstcw" [MEM.size(2)] only(0xd9).digit(7), NONE;
    X87LoadEnvironment "fldenv" [MEM.size(28)] only(0xd9).digit(4), NONE;
    X87StoreEnvironment "fnstenv" [MEM.size(28)] only(0xd9).digit(6), NONE;
    X87Zero "fldz" [] bytes(&[0xd9, 0xee]), NONE;
    X87One "fld1" [] bytes(&[0xd9, 0xe8]), NONE;
    /// Pushes a copy.
    X87Duplicate "fld" [ST] bytes(&[0xd9, 0xc0]), NONE;
    /// Copies the top there, and pops.
    X87Pop "fstp" [ST] bytes(&[0xdd, 0xd8]), NONE;
    X87Exchange "fxch" [ST] bytes(&[0xd9, 0xc8]), NONE;
    // Each computes `st(0) OP other`, or with an `r` the reverse. That is AT&T's reading; Intel's differs below the top.
    X87Add "fadd" [ST] bytes(&[0xd8, 0xc0]), NONE;
    X87Mul "fmul" [ST] bytes(&[0xd8, 0xc8]), NONE;
    X87Sub "fsub" [ST] bytes(&[0xd8, 0xe0]), NONE;
    X87SubFrom "fsubr" [ST] bytes(&[0xd8, 0xe8]), NONE;
    X87Div "fdiv" [ST] bytes(&[0xd8, 0xf0]), NONE;
    X87DivInto "fdivr" [ST] bytes(&[0xd8, 0xf8]), NONE;
    X87AddBelow "fadd %st," [ST] bytes(&[0xdc, 0xc0]), NONE;
    X87MulBelow "fmul %st," [ST] bytes(&[0xdc, 0xc8]), NONE;
    X87SubBelow "fsub %st," [ST] bytes(&[0xdc, 0xe0]), NONE;
    X87SubFromBelow "fsubr %st," [ST] bytes(&[0xdc, 0xe8]), NONE;
    X87DivBelow "fdiv %st," [ST] bytes(&[0xdc, 0xf0]), NONE;
    X87DivIntoBelow "fdivr %st," [ST] bytes(&[0xdc, 0xf8]), NONE;
    X87AddPop "faddp %st," [ST] bytes(&[0xde, 0xc0]), NONE;
    X87MulPop "fmulp %st," [ST] bytes(&[0xde, 0xc8]), NONE;
    X87SubPop "fsubp %st," [ST] bytes(&[0xde, 0xe0]), NONE;
    X87SubFromPop "fsubrp %st," [ST] bytes(&[0xde, 0xe8]), NONE;
    X87DivPop "fdivp %st," [ST] bytes(&[0xde, 0xf0]), NONE;
    X87DivIntoPop "fdivrp %st," [ST] bytes(&[0xde, 0xf8]), NONE;
    X87AddMemory "fadds|faddl" [MEM] each([0, 0, 0xd8, 0xdc]).digit(0), NONE;
    X87MulMemory "fmuls|fmull" [MEM] each([0, 0, 0xd8, 0xdc]).digit(1), NONE;
    X87SubMemory "fsubs|fsubl" [MEM] each([0, 0, 0xd8, 0xdc]).digit(4), NONE;
    X87SubFromMemory "fsubrs|fsubrl" [MEM] each([0, 0, 0xd8, 0xdc]).digit(5), NONE;
    X87DivMemory "fdivs|fdivl" [MEM] each([0, 0, 0xd8, 0xdc]).digit(6), NONE;
    X87DivIntoMemory "fdivrs|fdivrl" [MEM] each([0, 0, 0xd8, 0xdc]).digit(7), NONE;
    X87Negate "fchs" [] bytes(&[0xd9, 0xe0]), NONE;
    X87Abs "fabs" [] bytes(&[0xd9, 0xe1]), NONE;
    X87Round "frndint" [] bytes(&[0xd9, 0xfc]), NONE;
    X87Sqrt "fsqrt" [] bytes(&[0xd9, 0xfa]), NONE;
    /// Sets the flags as `Ucomis st(0), st(i)` would, and pops once.
    X87Compare "fucomip" [ST] bytes(&[0xdf, 0xe8]), SETS;
    /// The same, as `Comis`.
    X87CompareSignaling "fcomip" [ST] bytes(&[0xdf, 0xf0]), SETS;
    X87CompareKeeping "fucomi" [ST] bytes(&[0xdb, 0xe8]), SETS;
    X87CompareSignalingKeeping "fcomi" [ST] bytes(&[0xdb, 0xf0]), SETS;
}}}

pub(super) use x87_rows;
