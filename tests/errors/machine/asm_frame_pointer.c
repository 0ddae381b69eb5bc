char last(int size) {
    volatile char bytes[size];
    __asm__ volatile("" : : : "rbp"); // error: 'rbp' cannot be clobbered
    return bytes[size - 1] = 0;
}
