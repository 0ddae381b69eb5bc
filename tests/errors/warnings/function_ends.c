// flags: -Wall -Wextra
int next(void);
_Noreturn void stop(void);

int either(int a) { if (a || !a) return 1; }
int apart(int a) { if (a < 5 && a > 9) next(); else return 1; }
int unequal(int a) { if (a != 1 || 2 != a) return 1; }
int ordered(int a, int b) { if (a < b || b <= a) return 1; }
int between(int a) { if (a > 0 && a < 10) return 1; } // warning: control reaches end of non-void function
int unordered(int a, int b) { if (a < b || a > b) return 1; } // warning: control reaches end of non-void function

_Noreturn void leaks(int a) { if (a) stop(); } // warning: 'noreturn' function does return
_Noreturn void stops(void) { stop(); }
_Noreturn void spins(void) { while (1) next(); }

int case_in_arm(int a) {
    switch (a) {
    case 0:
        if (next())
    default:
            return next();
    }
    return 0;
}

void switch_in_arm(int a) {
    if (next()) switch (a) {
    case 0: next(); // warning: this statement may fall through
    case 1: next();
    }
}
