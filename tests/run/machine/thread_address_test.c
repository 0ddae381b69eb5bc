// The linker rewrites the addition that finds an initial-exec variable, so a test must not rely on its flags.
// flags: -fPIC
__attribute__((tls_model("initial-exec"))) _Thread_local int counter;
long volatile seen;

__attribute__((noinline)) int after_equal(long one, long other) {
    if (one != other)
        return 7;
    long address = (long)&counter;
    seen = address;
    return address ? 0 : 3;
}

int main(void) { return after_equal(seen, seen); }
