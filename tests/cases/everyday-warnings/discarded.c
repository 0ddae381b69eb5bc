// flags: -Wunused -Wextra
// warnings
#include <string.h>
#define NOTHING(x) (x) // warn: unused-value
#define QUIET(x) ((void)(x))
int use(int);
volatile int port;
void values(int a, int *p, char *text) {
    a; // warn: unused-value
    0; // warn: unused-value
    a + 1; // warn: unused-value
    a == 1; // warn: unused-value
    (void)a;
    __sync_val_compare_and_swap(p, 1, 2);
    __atomic_test_and_set(text, 0);
    (long)a; // warn: unused-value
    NOTHING(a);
    QUIET(a);
    port;
    *p; // warn: unused-value
    *p++; // warn: unused-value
    p + use(1); // warn: unused-value
    a && use(1); // warn: unused-value
    a && !use(1); // warn: unused-value
    use(1) && a; // warn: unused-value
    a ? use(1) : 0;
    a ? 1 : 0; // warn: unused-value
    -use(1); // warn: unused-value
    (long)use(1);
    (int)use(1);
    (char)(a = 1);
    use; // warn: unused-value
    strlen(text); // warn: unused-value
    a, use(1); // warn: unused-value
    use(1), a; // warn: unused-value
    use(1), use(2);
    (void)a, use(1);
    use((1, a)); // warn: unused-value
    for (a; a < 3; a + 1) use(a); // warn: unused-value
    ({ use(1); a; });
    ({ a; });
}
void set_only(int parameter) { // warn: unused-but-set-parameter
    int plain; // warn: unused-but-set-variable
    int in_loop; // warn: unused-but-set-variable
    int after_comma; // warn: unused-but-set-variable
    int chained;
    int updated = 0;
    int array[2]; // warn: unused-but-set-variable
    volatile int shared; // warn: unused-but-set-variable
    static int kept; // warn: unused-but-set-variable
    struct { int n; } record; // warn: unused-but-set-variable
    int *through;
    int in_condition;
    plain = chained = 1;
    for (in_loop = 0; use(0);) use(1), after_comma = 1;
    updated += 1;
    array[0] = 1;
    shared = 1;
    kept = 1;
    record.n = 1;
    through = 0;
    *through = 1;
    parameter = 1;
    if ((in_condition = use(1))) use(2);
}
static const int constant = 1; // warn: unused-const-variable
static volatile int idle;
static int helper(void) { return 1; } // warn: unused-function
static int recursive(int n) { return n ? recursive(n - 1) : 0; } // warn: unused-function
static inline int inlined(void) { return 1; }
void declared(void) {
    extern int elsewhere; // warn: unused-variable
}
