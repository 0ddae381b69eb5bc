// The clones of a function all mean the same, so the default serves for each.
__attribute__((target_clones("avx2", "sse4.2", "default"))) int twice(int x) { return 2 * x; }

int main(void) {
    int (*pointer)(int) = twice;
    return twice(1) + pointer(2) != 6;
}
