void variable_immediate(int x) {
    __asm__ volatile("" : : "i"(x)); // error: impossible constraint in 'asm'
}
