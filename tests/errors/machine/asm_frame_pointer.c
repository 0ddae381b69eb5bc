char last(int size) {
    volatile char bytes[size];
    __asm__ volatile("xorl %%ebp, %%ebp" : : : "rbp"); // error: 'rbp' cannot be clobbered
    return bytes[size - 1] = 0;
}
