// A clobber may be a register's number in GCC's list.
__attribute__((noipa)) double sum(long a, long b, long c, long d, long e, double f) {
    __asm__ volatile("xorl %%edi, %%edi; xorl %%esi, %%esi; xorl %%edx, %%edx; xorl %%ecx, %%ecx\n"
                     "xorl %%r8d, %%r8d; xorl %%eax, %%eax; pxor %%xmm0, %%xmm0"
                     :
                     :
                     : "0", "1", "2", "4", "#5", "36", "20", "mm1");
    return a + b + c + d + e + f;
}

int main(void) { return sum(1, 2, 3, 4, 5, 6) != 21; }
