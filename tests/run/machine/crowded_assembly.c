/* Inline assembly that leaves no general register to spare, with values live across it. */
__attribute__((noinline)) static long rotate(long *v, long kept) {
  long a = v[0], b = v[1], c = v[2], d = v[3], e = v[4], f = v[5], g = v[6];
  long h = v[7], i = v[8], j = v[9], k = v[10], l = v[11], scratch;
  for (int round = 0; round < 3; round++)
    __asm__("mov %0,%12; mov %1,%0; mov %2,%1; mov %3,%2; mov %4,%3; mov %5,%4; mov %6,%5;"
            "mov %7,%6; mov %8,%7; mov %9,%8; mov %10,%9; mov %11,%10; mov %12,%11; xor %%ebx,%%ebx"
            : "+r"(a), "+r"(b), "+r"(c), "+r"(d), "+r"(e), "+r"(f), "+r"(g), "+r"(h), "+r"(i), "+r"(j), "+r"(k),
              "+r"(l), "=&r"(scratch)
            :
            : "rbx", "cc");
  long all[] = {a, b, c, d, e, f, g, h, i, j, k, l};
  for (int n = 0; n < 12; n++) v[n] = all[n];
  return kept + scratch;
}

int main(void) {
  long v[12];
  for (int n = 0; n < 12; n++) v[n] = n;
  if (rotate(v, 100) != 102) return 1;
  for (int n = 0; n < 12; n++)
    if (v[n] != (n + 3) % 12) return 2;
  return 0;
}
