// The last call is a jump, unless the callee may use the caller's frame.
// asm-count(forward): ^call <= 0
// asm-count(through_pointer): ^call <= 0
// asm-count(lend): ^call >= 1
int next(int *);

int forward(int *p, int twice) { return twice ? next(p + 1) : next(p); }
int through_pointer(int (*callee)(int), int x) { return callee(x + 1); }
int lend(int x) { return next(&x); }
