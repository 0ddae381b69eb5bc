// flags: -O2
void forbidden(void) __attribute__((error("never")));
void discouraged(void) __attribute__((warning("seldom")));

void calls(int n) {
    int zero = 0;
    if (zero) forbidden();
    if (n) forbidden(); // error: call to 'forbidden' declared with attribute error: never
    discouraged(); // warning: call to 'discouraged' declared with attribute warning: seldom
}
