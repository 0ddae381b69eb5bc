// The parameters and results of recursive functions have ranges, which hold every value that can arise.
// run
#define APART __attribute__((noinline))
void dead_depth(void), dead_level(void), dead_mode(void), dead_answer(void), dead_height(void);
void live_bottom(void), live_top(void), live_far(void), live_wrapped(void);
static volatile int visits, five = 5;

APART static void descend(int depth) {
    if (depth < 0 || depth > 10) dead_depth();
    if (depth == 0) live_bottom();
    if (depth > 0) descend(depth - 1);
    visits++;
}

APART static void climb(int level) {
    if (level < 0 || level > 20) dead_level();
    if (level == 20) live_top();
    else climb(level + 1);
    visits++;
}

APART static int is_odd(int mode, unsigned n);

APART static int is_even(int mode, unsigned n) {
    if (mode > 3) dead_mode();
    int answer = n ? is_odd(mode, n - 1) : 1;
    visits++;
    return answer;
}

APART static int is_odd(int mode, unsigned n) {
    int answer = n ? is_even(mode, n - 1) : 0;
    visits++;
    return answer;
}

APART static int height(int n) {
    return n > 0 ? height(n - 1) + 1 : 0;
}

// It steps over the constant that it is compared with.
APART static void stride(int at, int left) {
    if (at == 20) return;
    if (at + left == 300) live_far(), visits += 1000;
    if (left) stride(at + 3, left - 1);
    visits++;
}

APART static signed char wrap(int n) {
    return n ? (signed char)(wrap(n - 1) + 30) : 0;
}

int main(void) {
    descend(10);
    climb(0);
    int answer = is_even(five & 3, five);
    if (answer < 0 || answer > 1) dead_answer();
    if (height(five) < 0) dead_height();
    stride(0, 20 * five);
    if (wrap(five) < 0) live_wrapped(), visits += 10000;
    return answer != 0 || visits != 11 + 21 + 6 + 101 + 1000 + 10000;
}
