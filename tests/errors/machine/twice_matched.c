int f(int a, int b) {
    __asm__("" : "=r"(a) : "0"(a), "0"(b)); // error: impossible constraint
    return a;
}
