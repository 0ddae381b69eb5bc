# What the optimizer and the back end may do between two calling conventions.
cat >jumps.c <<'END'
#define MS __attribute__((ms_abi))
struct large { long a, b, c; };
MS long foreign(long), crowded(long, long, long, long, long);
long usual(long);
struct large make(long);
MS long foreign_to_foreign(long a) { return foreign(a + 1); }
MS long foreign_to_crowded(long a) { return crowded(a, a, a, a, a); }
MS long foreign_to_usual(long a) { return usual(a + 1); }
long usual_to_foreign(long a) { return foreign(a + 1); }
struct large same_result(long a) { return make(a + 1); }
struct large other_result(long a) { struct large made = {a}; usual(a); return made; }
MS static long small(long a, double b) { return a + b; }
long inlined(long a) { return small(a, 2); }
double kept(double a) { foreign(1); foreign(2); return a; }
END
weft -O2 -S jumps.c
body() { sed -n "/^$1:/,/\.size/p" jumps.s; }
for jumper in foreign_to_foreign same_result; do body $jumper | grep -q jmp; done
for caller in foreign_to_crowded foreign_to_usual usual_to_foreign other_result; do body $caller | grep -q call; done
test "$(body inlined | grep -c -e call -e jmp)" = 0
test "$(body kept | grep -c 'xmm.*(%rsp)\|(%rsp).*xmm')" = 0
body foreign_to_usual | grep -q 'cfi_offset %xmm15'

# This call reaches the registers of `ms_abi` through the other convention. Nothing that the callee's body says of its
# first parameter holds for the call's first argument.
cat >crossed.wir <<'END'
wir 2
declare @store internal
func @store(%to: ptr, %number: i64) convention "ms_abi" {
entry:
    %twice = add %number, %number
    store %to, %twice
    ret
}
func @main() -> i32 {
    slot $cell size 8 align 8
    slot $other size 8 align 8
entry:
    store $cell, i64 0
    call @store($other, i64 5, i64 21, $cell, i64 0, i64 0, i64 0, i64 0, i64 0, i64 0)
    %found = load.i64 $cell
    %wrong = ne %found, 42
    %status = zext.i32 %wrong
    ret %status
}
END
weft -O2 crossed.wir
./a.out

printf 'wir 2\nfunc @f() convention "pascal" {\nentry:\n    ret\n}\n' >unknown.wir
refuses 'no calling convention `pascal`' weft -c unknown.wir
printf 'wir 2\nfunc @f() convention "ms_abi" -> i64, i64 {\nentry:\n    ret 1, 2\n}\n' >results.wir
refuses 'more results than the calling convention allows' weft -c results.wir
printf 'wir 2\nfunc @f(%%p: ptr result) -> i64 {\nentry:\n    ret 1\n}\n' >pointer.wir
refuses 'a result pointer must be' weft -c pointer.wir

# Nor does such a call say anything of the callee's parameters.
cat >ranges.wir <<'END'
wir 2
declare @matched internal no_inline
declare @mismatched internal no_inline
func @matched(%x: i32) convention "ms_abi" -> i32 {
entry:
    ret %x
}
func @mismatched(%x: i32) convention "ms_abi" -> i32 {
entry:
    ret %x
}
func @f() -> i32 {
entry:
    %a = call @matched(i32 1) convention "ms_abi" -> i32
    %b = call @mismatched(i32 1, i32 2, i32 3, i32 4) -> i32
    %sum = add %a, %b
    ret %sum
}
END
weft -O2 --emit-ir ranges.wir -o ranges.out
sed -n '/^func @matched/,/^}/p' ranges.out >matched
has 'ret 1' matched
sed -n '/^func @mismatched/,/^}/p' ranges.out >mismatched
has 'ret %0' mismatched
