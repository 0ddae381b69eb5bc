// flags: -fexceptions
long double weigh(int *);

void weighed(void) {
    __attribute__((cleanup(weigh))) int held = 0; // error: a cleanup function of this type under '-fexceptions' is not supported
}
