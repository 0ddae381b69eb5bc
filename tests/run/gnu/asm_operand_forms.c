// Casts, constant objects, wide flags and second bytes as operands, and templates that are not UTF-8.
#include <assert.h>
#define TEST __attribute__((noipa)) static

TEST int is_the_object(int *p, long *q) {
    void *same, *recast, *narrowed;
    __asm__("leaq %1, %0" : "=r"(same) : "m"((int)*p));
    __asm__("leaq %1, %0" : "=r"(recast) : "m"((char *)*q));
    __asm__("leaq %1, %0" : "=r"(narrowed) : "m"((unsigned)*p));
    return same == p && recast == q && narrowed == p;
}
TEST long as_pointer(long x) { __asm__("incq %0" : "+r"((char *)x)); return x; }

static const int seven = 7;
TEST int constant_object(void) { int x; __asm__("movl %1, %0" : "=r"(x) : "n"(seven + 1)); return x; }

TEST unsigned __int128 wide_flag(void) { unsigned __int128 carry; __asm__("stc" : "=@ccc"(carry)); return carry; }

TEST int turned(int x) { __asm__("xchgb %b0, %h0" : "+q"(x)); return x; }
TEST int turned_by_match(int x) { int y; __asm__("xchgb %b1, %h1" : "=r"(y) : "0"(x)); return y; }

TEST int jumps_without_registers(int x) {
    __asm__ goto("cmpl $0, %0; jz %l1" : : "m"(x) : "rax", "rbx", "rcx", "rdx", "rsi", "rdi", "r8", "r9", "r10", "r11",
                 "r12", "r13", "r14", "r15" : zero);
    return 2;
zero:
    return 1;
}

__asm__(".pushsection .rodata; outer_text: .ascii \"\xe9\xff\"; .popsection");
extern const unsigned char outer_text[];
TEST const unsigned char *inner_text(void) {
    const unsigned char *text;
    __asm__(".pushsection .rodata; 1: .ascii \"\xfe\x80\"; .popsection; leaq 1b(%%rip), %[it]" : [it] "=r"(text));
    return text;
}

int main(void) {
    int narrow = 0;
    long wide = 0;
    assert(is_the_object(&narrow, &wide) && as_pointer(4) == 5 && constant_object() == 8 && wide_flag() == 1);
    assert(turned(0x1234) == 0x3412 && turned_by_match(0x1234) == 0x3412);
    assert(jumps_without_registers(0) == 1 && jumps_without_registers(5) == 2);
    assert(outer_text[0] == 0xe9 && outer_text[1] == 0xff && inner_text()[0] == 0xfe && inner_text()[1] == 0x80);
}
