int main(void) {
    __builtin_cpu_init();
    __builtin_ia32_pause();
    return !__builtin_cpu_supports("sse2") || __builtin_cpu_supports("avx2") > __builtin_cpu_supports("avx");
}
