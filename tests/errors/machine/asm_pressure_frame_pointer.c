// There would be just enough registers, but the array takes one for the frame.
char too_many(long *p, int size) {
    volatile char bytes[size];
    bytes[0] = 0;
    __asm__ volatile("" : : "r"(p[0]), "r"(p[1]) : "rax", "rbx", "rcx", "rdx", "rsi", "rdi", "r8", "r9", "r10", "r11", "r12", "r13", "r14"); // error: impossible constraints
    return 0;
}
