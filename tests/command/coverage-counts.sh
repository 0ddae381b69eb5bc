# gcov gives each line the count that its comment names, at every level. `-` is a line without code.
# counts_hold SOURCE: compares gcov's listing with the comments.
counts_hold() {
    gcov -t "$1" | awk -F: '
        match($0, /\/\/ [-0-9]+$/) {
            wanted = substr($0, RSTART + 3); got = $1; gsub(/[ *]/, "", got); sub(/[#=]+/, "0", got)
            checked++
            if (got != wanted) { print "wrong count: " $0; wrong = 1 }
        }
        END { exit wrong || !checked }'
}
# check SOURCE FLAG...: builds and runs it once for each level.
check() {
    source=$1; shift
    for flags in -O0 '-O2 -g' '-O2 -fexceptions -flto'; do
        rm -f ./*.gcda
        weft --coverage --verify-each $flags "$@" -c "$source" -o "${source%.c}.o"
        weft --coverage $flags "$@" "${source%.c}.o" -o program
        ./program
        counts_hold "$source" || die "$source with $flags"
    done
}

cat >statements.c <<'.'
#include <stdarg.h>
#define TWICE(x) do { x; x; } while (0)
#define CHECK(condition) if (!(condition)) __builtin_abort()
volatile int sink;
static void early(int x)                            // 3
{                                                   // -
    if (x)                                          // 3
        return;                                     // 2
    sink++;                                         // 1
}                                                   // -
static int sum(int count, ...) {                    // 1
    va_list rest;                                   // -
    va_start(rest, count);                          // 1
    int total = 0;                                  // 1
    while (count--)                                 // 4
        total += va_arg(rest, int);                 // 3
    va_end(rest);                                   // 1
    return total;                                   // 1
}
static void loops(int n) {                          // 1
    for (int i = 0; i < n; i++) sink++;             // 11
    for (int i = 0;                                 // 1
         ;
         i++) {                                     // 10
        if (i == n)                                 // 11
            break;                                  // 1
        if (i & 1)                                  // 10
            continue;                               // 5
        TWICE(sink++);                              // 5
    }
    do                                              // -
        n -= 4;                                     // 3
    while (n > 0);                                  // 3
again:                                              // 3
    if (n++ < 0)                                    // 3
        goto again;                                 // 2
}                                                   // 1
static int choose(__int128 wide, int x) {           // 4
    switch (x) {                                    // 4
    case 0:                                         // 2
    case 1:                                         // -
        sink++;                                     // 2
    case 2:                                         // 3
        break;                                      // 3
    case 9:                                         // 0
        return 9;                                   // 0
    default: ;                                      // 4
    }
    switch (x) {
    case 0 ... 3: break;                            // 4
    default: (void)x, (void)0;                      // 0
    }
    switch (wide) {                                 // 4
    case 1: return 1;                               // 1
    default: return 0;                              // 3
    }
}
__attribute__((const, noinline)) static int constant(int x) {
    return x + 1;                                   // 2
}
int main(void) {                                    // 1
    early(0), early(1), early(2);
    CHECK(sum(3, 1, 2, 3) ==                        // 1
          sink * 0 + 6);                            // -
    loops(10);
    for (int i = 0; i < 4; i++) choose(i, i);
    sink = constant(1) + constant(1);
    _Complex double z = sink;
    z *= z;                                         // 1
}                                                   // -
.
check statements.c

# The graph is the same at every level and under the sanitizers, so one build's profile serves another.
graph() { gcov-dump -l statements.gcno | grep -v stamp | sort; }
weft --coverage -c statements.c; graph >plain
for flags in '-O2 -g' '-O1 -fsanitize=undefined,address' -fsanitize-coverage=trace-pc; do
    weft --coverage $flags -fkeep-static-functions -c statements.c
    graph | diff plain -
done

cat >jumps.c <<'.'
#include <setjmp.h>
#include <stdlib.h>
static jmp_buf back;
static void *frame[5];
volatile int sink;
static void thrower(int x) {                        // 4
    if (x & 1)                                      // 4
        longjmp(back, 1);                           // 2
}                                                   // 2
static void middle(int x) {
    thrower(x);                                     // 4
    sink++;                                         // 2
}
static void catcher(int x) {                        // 4
    if (!setjmp(back))                              // 4
        middle(x);                                  // 4
    else
        sink++;                                     // 2
    sink++;                                         // 4
}
__attribute__((noinline)) static void leap(void) { __builtin_longjmp(frame, 1); }
static void built_in(void) {                        // 1
    if (!__builtin_setjmp(frame))
        leap();                                     // 1
    else
        sink++;                                     // 1
}
static int interpret(const char *code) {            // 1
    static void *const labels[] = {&&add, &&twice, &&end};
    int value = 0;
    goto *labels[*code++];                          // 1
add:
    value++;                                        // 3
    goto *labels[*code++];                          // 3
twice:
    value *= 2;                                     // 2
    goto *labels[*code++];                          // 2
end:
    return value;                                   // 1
}
static void by_assembly(int x) {
    __asm__ goto("testl %0, %0; jnz %l1" :: "r"(x) : "cc" : other); // 3
    sink++;                                         // 1
    return;
other:
    sink--;                                         // 2
}
static void undo(int *x) { sink += *x; }            // 3
static void guarded(int x) {
    __attribute__((cleanup(undo))) int kept = x;
    if (x == 1)                                     // 3
        return;                                     // 1
    sink++;                                         // 2
}
static void stop(int x) {
    if (x == 2)                                     // 3
        exit(0);                                    // 1
}
int main(void) {
    for (int i = 0; i < 4; i++) catcher(i);
    built_in();
    interpret("\0\0\1\0\1\2");
    for (int i = 0; i < 3; i++) by_assembly(i), guarded(i);
    for (int i = 0; ; i++) {
        stop(i);                                    // 3
        sink++;                                     // 2
    }
}
.
check jumps.c

cat >processes.c <<'.'
#include <gcov.h>
#include <sys/wait.h>
#include <unistd.h>
volatile int sink;
static int split(void) {                            // 1
    sink++;                                         // 1
    int child = fork();
    sink++;                                         // 2
    return child;
}
static void forgotten(void) { sink++; }             // 0
int main(void) {                                    // 1
    sink++;                                         // 1
    if (split() == 0) {
        execl("./absent", "absent", (char *)0);     // 1
        sink++;                                     // 1
        execlp("true", "true", (char *)0);          // 1
        sink++;                                     // 0
    }
    wait(0);                                        // 1
    if (vfork() == 0)
        execlp("true", "true", (char *)0);          // 1
    wait(0);                                        // 1
    __gcov_dump();
    forgotten();
    __gcov_reset();
    sink++;                                         // 1
    return 0;
}
.
check processes.c -std=c11 -D_DEFAULT_SOURCE

cat >threads.c <<'.'
#include <pthread.h>
static void undo(int *x) { *x = 0; }
static void *work(void *argument) {                 // 4
    __attribute__((cleanup(undo))) int kept = 0;
    for (volatile int i = 0; i < 100000; i++)
        kept++;                                     // 400000
    if (argument)
        pthread_exit(0);                            // 3
    return 0;                                       // 1
}
int main(void) {
    pthread_t threads[4];
    for (long i = 0; i < 4; i++) pthread_create(&threads[i], 0, work, (void *)i);
    for (long i = 0; i < 4; i++) pthread_join(threads[i], 0);
}
.
check threads.c -pthread

# Runs add up, a shared library has counters of its own, and gcc's objects mix with ours.
cat >shared.h <<'.'
static inline int half(int x) {
    return x / 2;
}
.
cat >ours.c <<'.'
#include "shared.h"
static int unused(void) { return 1; }               // 0
int theirs(int), library(int);
int main(void) {                                    // 3
    return half(theirs(1) + library(1)) - 1;        // 3
}
#line 40 "grammar.y"
int generated(void) { return 0; }
.
printf '#include "shared.h"\nint theirs(int x) { return half(2 * x); } // 3\n' >theirs.c
echo 'int library(int x) { return x; } // 3' >library.c
weft --coverage -c ours.c
gcc --coverage -c theirs.c
weft --coverage -fPIC -c library.c
weft --coverage -shared library.o -o libcounted.so
weft --coverage ours.o theirs.o ./libcounted.so -o program
./program; ./program; ./program
for source in ours.c theirs.c library.c; do counts_hold $source; done
gcov -t ours.c theirs.c >listing 2>/dev/null; grep -Eq '^ +6: +2: +return x / 2' listing
has Source:grammar.y listing

# Branches are those of the source: not those of va_arg, and one for each operand of a condition.
cat >branches.c <<'.'
#include <stdarg.h>
static int first(int count, ...) { va_list rest; va_start(rest, count); return va_arg(rest, int); }
static int within(int x, int low, int high) { return x >= low && x <= high; }
static int least(int a, int b) { return a < b ? a : b; }
int main(void) { return first(1, 0) + within(0, 1, 2) + within(3, 1, 2) + within(4, 1, 2) + least(0, 1); }
.
weft --coverage branches.c -o branches; ./branches
prints '2 1 0 2' sh -c "gcov -t -b -c branches.c | awk '/^branch/ { print \$4 }' | xargs"
