# Each decision that a profile changes, beside a twin that training treats otherwise.
cat >unit.c <<'.'
#include <stdio.h>
#define APART __attribute__((noipa))
#define MIX(x) x = x * 31 + (x >> 3); x ^= x << 5; x += x >> 7;
int data[4096], other[4096];
unsigned large(unsigned x) { MIX(x) MIX(x) MIX(x) MIX(x) MIX(x) MIX(x) MIX(x) MIX(x) return x; }
unsigned small(unsigned x) { MIX(x) return x; }
APART unsigned hot_call(unsigned x) { return large(x) + 1; }
APART unsigned rare_call(unsigned x) { return large(x) + 1; }
APART unsigned unreached_call(unsigned x, int never) { return never ? small(x) + 1 : x; }

int twice(int x) { return 2 * x; }
int negated(int x) { return -x; }
int squared(int x) { return x * x; }
int (*const methods[])(int) = { twice, negated, squared };
APART int one_target(int (*method)(int), int x) { return method(x) + 1; }
APART int many_targets(int (*method)(int), int x) { return method(x) + 1; }

#define CASES switch (k) { case 0: other[0]++; break; case 1: other[1]--; break; case 2: other[2] += 5; break; \
    case 3: other[3] *= 3; break; case 4: other[4] ^= 9; break; case 5: other[5] |= 2; break; case 7: other[7] >>= 1; }
APART void one_case(int k) { CASES }
APART void all_cases(int k) { CASES }
#define KINDS switch (c) { case 9: case 13: case 77: return other[8]++; case 40: case 90: return other[9]--; } return 0;
APART int one_value(int c) { KINDS }
APART int all_values(int c) { KINDS }

APART int even_branch(int x, int y) { if (x & 1) y = y * 9 + x; return y; }
APART int biased_branch(int x, int y) { if (x & 1) y = y * 9 + x; return y; }

APART void long_loop(int *to, int *from, int n) { for (int i = 0; i < n; i++) to[i] += from[i]; }
APART void short_loop(int *to, int *from, int n) { for (int i = 0; i < n; i++) to[i] += from[i]; }
APART void long_chain(volatile int *p, int n) { for (int i = 0; i < n; i++) *p = i; }
APART void short_chain(volatile int *p, int n) { for (int i = 0; i < n; i++) *p = i; }

#define MACHINE int sum = 0; for (;;) switch (*code++) { case 0: return sum; case 1: sum += other[1]; break; \
    case 2: sum ^= 77; break; case 3: sum = sum * 3 % 1001; break; case 4: sum -= other[2]; break; case 5: sum >>= 1; }
APART int hot_machine(const char *code) { MACHINE }
APART int rare_machine(const char *code) { MACHINE }

int main(int count, char **words) {
    unsigned sum = rare_call(1) + rare_machine("\1\2\3\4\5");
    for (int i = 0; i < 30000; i++) {
        sum += hot_call(i) + unreached_call(i, count > 1) + hot_machine("\1\2\3\4\5\3\2\1");
        sum += one_target(methods[count > 1], i) + many_targets(methods[i % 3], i);
        one_case(i % 16 && count == 1 ? 3 : i / 16 % 8);
        all_cases(i % 8);
        sum += one_value(i % 16 && count == 1 ? 77 : i / 16 % 100) + all_values(i % 100);
        sum += even_branch(i, 3) + biased_branch(i % 1000 == 0 || count > 1, 3);
        long_loop(data, other, 100), short_loop(data, other, count + 1);
        long_chain(data + 200, 100), short_chain(data + 201, 3 * count);
    }
    printf("%u %d %d\n", sum, data[1], other[3]);
}
.
weft -O2 -fwrapv -fprofile-generate -c unit.c; weft -fprofile-generate unit.o -o trained; ./trained >usual
quiet weft -O2 -fwrapv -fprofile-use --verify-each -c unit.c; weft unit.o -o program
weft -O0 -fwrapv unit.c -o plain; ./plain a b c d e f g h i >unusual
./program | cmp - usual; ./program a b c d e f g h i | cmp - unusual

# lines FUNCTION PATTERN: how many lines of its code match, in either part.
lines() {
    for name in $1 $1.cold; do objdump -d --no-show-raw-insn --disassemble=$name program; done | grep -cE -- "$2" || true
}
# only FUNCTION TWIN PATTERN
only() { [ "$(lines $1 "$3")" -gt 0 ] && [ "$(lines $2 "$3")" = 0 ] || die "'$3' should be in $1 and not in $2"; }

only rare_call hot_call '<large>'
[ "$(lines unreached_call '<small>')" = 1 ]
only one_target many_targets '<twice>'
only one_case all_cases 'cmp +\$0x3,'
weft -O2 -fwrapv -fprofile-use -fopt-info -S unit.c 2>remarks; [ "$(grep -c 'ahead of the switch' remarks)" = 1 ]
has "tested for 77 ahead of the switch" remarks
only even_branch biased_branch cmov
only long_loop short_loop paddd
[ "$(lines long_chain ',\(%rdi\)')" -gt 4 ]; [ "$(lines short_chain ',\(%rdi\)')" = 1 ]
[ "$(lines hot_machine 'jmp +\*')" -gt 3 ]; [ "$(lines rare_machine 'jmp +\*')" = 1 ]

weft -O2 -fwrapv -fprofile-use -fno-vpt -c unit.c; weft unit.o -o program
[ "$(lines one_target '<twice>')" = 0 ]
