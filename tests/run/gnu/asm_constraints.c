// Early clobbers, alternatives, and the letters that name only some registers.
#include <assert.h>
#define TEST __attribute__((noipa)) static

TEST long early_fixed(long x) { __asm__("incq %0; addq %1, %0" : "+&D"(x) : "r"(x)); return x; }
TEST long early_address(long *p) {
    long *q = p;
    __asm__("xorl %k0, %k0; addq %1, %0" : "+&D"(q) : "m"(*p));
    return (long)q;
}
TEST long early_variable(long x) {
    register long r __asm__("r10") = x;
    __asm__("negq %0; addq %1, %0" : "+&r"(r) : "r"(x));
    return r;
}
TEST double early_vector(double x) { __asm__("addsd %0, %0; addsd %1, %0" : "+&Yz"(x) : "x"(x)); return x; }
TEST long named_twice(long x) {
    register long r __asm__("r9") = x;
    __asm__("addq %1, %0" : "+r"(r) : "r"(r));
    return r;
}
TEST int alternatives(int a, int b) {
    int sum;
    __asm__("addl %2, %0" : [sum] "=&r,m"(sum) : "i,[sum]"(a), "i,r#m"(b) );
    return sum;
}
TEST int second_alternative(int a, int b) { __asm__("addl %1, %0" : "+m,r"(a) : "I,m"(b)); return a; }
TEST int high_bytes(int a, int b, int c, int d) {
    int w, x, y, z;
    __asm__("movb %h4, %h5; movzbl %h5, %0; movl $1, %1; movl $2, %2; movl $3, %3"
            : "=Q"(w), "=Q"(x), "=Q"(y), "=Q"(z) : "Q"(a), "Q"(b), "Q"(c), "Q"(d));
    return w + x + y + z;
}
TEST int legacy(int a) { __asm__("movzbl %h1, %0" : "=R"(a) : "Q"(a) : "rcx", "rdx", "rbx"); return a; }
TEST long either(long a) { __asm__("addq %1, %0" : "+ad"(a) : "A"(a + 1), "U"(a + 2)); return a; }
TEST float float_bits(void) { float f; __asm__("movl %1, %0" : "=r"(f) : "F"(1.5f)); return f; }
static int target = 9;
TEST int through_address(int *p) { int a, b; __asm__("movl %a2, %0; movl %a3, %1" : "=&r"(a), "=r"(b) : "p"(&target), "p"(p + 1)); return a + b; }
TEST int jumps(int x) {
    int doubled;
    __asm__ goto("leal (%q1,%q1), %0; testl %1, %1; js %l[negative]" : "=&r"(doubled) : "r"(x) : : negative);
    return doubled;
negative:
    return -doubled;
}
TEST long pushes(long x) {
    volatile long kept = x;
    __asm__ volatile("pushq $0; pushq $0; pushq $0; addq $24, %%rsp" : : : "redzone");
    return kept;
}

int main(void) {
    long seven = 7;
    assert(early_fixed(5) == 11 && early_address(&seven) == 7 && early_variable(4) == 0 && early_vector(2) == 6);
    assert(named_twice(4) == 8 && second_alternative(3, 6) == 9);
    assert(high_bytes(0x1200, 0, 0, 0) == 0x18 && legacy(0x3400) == 0x34 && either(1) == 3);
    assert(float_bits() == 1.5f && through_address((int[]){1, 2}) == 11);
    assert(jumps(3) == 6 && jumps(-4) == 8 && pushes(5) == 5 && alternatives(3, 4) == 7);
}
