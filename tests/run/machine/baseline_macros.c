// The instructions that every x86-64 processor has are announced without a flag, and no others are.
#if !__SSE__ || !__SSE2__ || !__SSE_MATH__ || !__SSE2_MATH__
#error "the baseline is not announced"
#endif
#if defined __SSE3__ || defined __POPCNT__ || defined __AVX__
#error "an optional feature is announced"
#endif

int main(void) {
    return !__builtin_cpu_supports("sse2");
}
