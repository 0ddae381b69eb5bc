// flags: -fexceptions
void release(int *);

void bypassed(int early) {
    if (early) goto out; // error: jump into scope of variable with 'cleanup' under '-fexceptions' is not supported
    __attribute__((cleanup(release))) int held = 0;
out:;
}
