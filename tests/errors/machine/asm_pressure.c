void too_many(long *p) {
    __asm__ volatile("" : : "r"(p[0]), "r"(p[1]), "r"(p[2]) : "rax", "rbx", "rcx", "rdx", "rsi", "rdi", "r8", "r9", "r10", "r11", "r12", "r13", "r14"); // error: impossible constraints
}
