// flags: -Wimplicit-fallthrough -Wreturn-type
// warnings
#include <assert.h>
#include <stdlib.h>
int use(int);
void comments(int a) {
    switch (a) {
    case 0: use(0);
        /* FALLTHRU */
    case 1: use(1);
        /* Else, falls through. */
    case 2: use(2);
        // intentional fall-through - it is needed
    case 3: use(3); // warn: implicit-fallthrough
        /* we fall through here */
    case 4: use(4); // warn: implicit-fallthrough
        /* fall Through */
    case 5: use(5);
        /*-fallthrough*/
    case 6: use(6); // warn: implicit-fallthrough
        /* no break */
    case 7: { use(7); /* fallthrough */ } // warn: implicit-fallthrough
    case 8: use(8); // warn: implicit-fallthrough
        /* fallthrough */
#if 1
#endif
    case 9: use(9);
        __attribute__((fallthrough));
    default: use(10);
    }
}
int statements(int a, int b) {
    switch (a) {
    case 0:
    case 1:
        if (b) // warn: implicit-fallthrough
            break;
    case 2:
        if (b) // warn: implicit-fallthrough
            use(1);
        else
            use(2);
    case 3:
        if (b)
            break;
        else
            use(2); // warn: implicit-fallthrough
    case 4:
        if (b) break; else return 1;
    case 5:
        while (use(b)) // warn: implicit-fallthrough
            use(1);
    case 6:
        do {
            use(1); // warn: implicit-fallthrough
        } while (0);
    case 7:
        switch (b) { // warn: implicit-fallthrough
        case 1: use(1);
        }
    case 8:
        assert(b);
    case 9:
        abort();
    case 10: {
        int c = use(1);
        use(c); // warn: implicit-fallthrough
    }
    case 11:
        for (;;)
            if (use(1)) break;
    case 12:
        use(1);
    case 13:
        break;
    case 14:
        use(1); // warn: implicit-fallthrough
    case 15:
        for (b = 0; b < 3; b++) // warn: implicit-fallthrough
            use(1);
    case 16: { // warn: implicit-fallthrough
        int c = use(1);
        if (c) return c;
    }
    case 17:
        use(1); // warn: implicit-fallthrough
    default:
        return 0;
    }
    return 1;
}
void inside(int a) {
    switch (a) {
    case 0:
        if (use(0))
    default:
            use(1);
    }
}
#define CASES(n) case n: use(n); /* fall through */ case n + 1: use(0);
void in_macro(int a) {
    switch (a) { CASES(1) }
}
int ends(int a) {
    if (a * 2 > 4) return 1;
} // warn: return-type
int never_ends(int a) {
    for (;;) use(a);
}
static int no_return(int a) {
    for (;;) use(a);
} // warn: return-type
int stops(int a) {
    if (a) return no_return(a);
    a ? abort() : exit(1);
}
int itself(int a) {
    if (a == a) return 1;
}
int covered(unsigned a) {
    if (a >= 0) return 1;
}
